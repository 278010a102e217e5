from collections.abc import Iterator
from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import mxframe as mx
from mxframe.utils.arrays import ratio
from mxframe.utils.shared_settings import serial_blas
from mxframe_plugins.solvers.lart.merging import best_level
from mxframe_plugins.solvers.lart.walks import distances, supra_matrix
from mxframe_plugins.toolkit.graphs.neighbours import Union, union


@mx.plugin
class LART:
    """Merge the nodes from which random walks end alike, where walks change layer most where layers agree.

    Locally adaptive random transitions: nodes that a walk can step between are merged by average linkage, and
    the level with the best multislice modularity is kept. Each connected component is cut on its own. For the
    walks every actor is padded into every layer; the padding is no part of the modularity or the result. Loops
    are ignored.

    How nodes of different layers are compared, and that only adjacent clusters merge, are unconfirmed. The
    survey's many singletons came from a port that differs in both. Nodes of low degree lie far from all others
    and merge last, so where degrees vary widely the best level can leave most nodes alone.

    Memory grows with the square, and time with the cube, of the largest component's actors times the layers.
    Past `max_nodes` the method refuses.
    """

    traits = mx.Traits(deterministic=True, objective="modularity")
    paper = "Kuncheva and Montana, ASONAM 2015"
    libraries = ("scipy",)

    steps: Annotated[int, mx.Option("The length of the walks; the paper suggests three per layer.", ge=1)] = 9
    epsilon: Annotated[
        float, mx.Option("The weight added for staying put and for changing layer.", ge=1e-12, le=1e12)
    ] = 1.0
    gamma: Annotated[
        float, mx.Option("The resolution of the modularity that picks the level.", ge=0, le=1e12)
    ] = 1.0
    omega: Annotated[float, mx.Option("The coupling of that modularity.", ge=0, le=1e12)] = 1.0
    max_nodes: Annotated[
        int, mx.Option("The most actors times layers in a component; each pair of them takes 20 bytes.", ge=1)
    ] = 6000

    @mx.hookimpl
    def solve(self, network: mx.Multiplex) -> mx.Communities:
        pairs = network.derived(union)
        component = connected_components(pairs.graph.to_scipy(), directed=False)[1]
        self._require_budget(int(np.bincount(component).max(initial=0)), network.n_layers)
        volume = 2.0 * np.bincount(pairs.layers, minlength=network.n_layers)
        null = ratio(self.gamma, volume)
        labels, unused = network.node_actor.astype(np.int64), network.n_actors
        with serial_blas():
            for actors, edges in padded_components(pairs, component):
                nodes, which = network.nodes_of(actors)
                places = network.node_layer[nodes] * len(actors) + which
                apart = distances(supra_matrix(edges, len(actors), self.epsilon), len(actors), self.steps)
                found = best_level(apart, edges, places, null, self.omega)
                labels[nodes] = unused + found[places]
                unused += len(found)
        return mx.Communities.from_node_labels(network, labels)

    def _require_budget(self, n_actors: int, n_layers: int) -> None:
        if n_actors > 1 and (size := n_actors * n_layers) > self.max_nodes:
            raise mx.LimitError(
                f"lart would need about {20 * size**2 / 1e9:,.1f} GB for a component of {n_actors:,} actors in "
                f"{n_layers:,} layers, {size:,} nodes against max_nodes={self.max_nodes:,}; raise max_nodes, "
                "select fewer layers, or use infomap"
            )


def padded_components(pairs: Union, component: mx.Ints) -> Iterator[tuple[mx.Ints, sparse.csr_array]]:
    """The actors of each component that has an edge, and its edges between the nodes `layer * actors + actor`."""
    source, target = (
        end.repeat(np.diff(pairs.layer_offsets)) for end in (pairs.graph.source, pairs.graph.target)
    )
    order = np.argsort(component[source], kind="stable")
    for edges in np.split(order, np.flatnonzero(np.diff(component[source[order]], prepend=-1)))[1:]:
        actors, ends = np.unique([source[edges], target[edges]], return_inverse=True)
        ends, size = ends.reshape(2, -1) + pairs.layers[edges] * len(actors), pairs.n_layers * len(actors)
        yield (
            actors,
            sparse.csr_array((np.ones(ends.size), (ends.ravel(), ends[::-1].ravel())), shape=(size, size)),
        )
