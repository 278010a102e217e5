"""The evidence: undirected ties without loops, weighted by what they are worth, and laid out by actor."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe.utils.arrays import blockwise, locate, rank
from mxframe_plugins.toolkit.description import counting
from mxframe_plugins.toolkit.description.kernels import Arcs, outside_score
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import Edges, Members, Rows, numbers, strengths_of

_ARCS_PER_CALL = 4_000_000
_GRAIN = 2.0**16


class Ties:
    """Some layers of a network, on the actors and nodes that have a tie in them. Both are numbered afresh."""

    def __init__(self, network: mx.Multiplex, layers: mx.Ints, actors: mx.Ints, arcs: Arcs) -> None:
        #: The network's position of each layer and actor.
        self.layers, self.actors = layers, actors
        self.network, self.arcs, self.n_actors, self.n_layers = network, arcs, len(actors), len(layers)
        self.node_actor = numbers(len(actors)).repeat(np.diff(arcs.nodes))
        #: An actor with less than one edge's worth of ties pays that much less for its community to be named.
        self.mass = np.minimum(np.bincount(self.node_actor, arcs.degree), 1)
        #: Per layer: the number of nodes, the sum of their degrees, and the sum of the squares.
        self.present, self.volume, self.squares = (self.per_layer(self.arcs.degree**k) for k in range(3))
        crowding = self.squares * (self.squares - self.volume) / (2 * self.volume**2)
        chance = (self.volume**2 - self.squares) / (2 * self.volume)
        #: Per layer: the score of its edges with no communities.
        self.null_score = np.array(list(map(outside_score, self.volume / 2, chance, crowding)))

    @classmethod
    def of(cls, network: mx.Multiplex) -> "Ties | None":
        """All layers that have a tie, if any has."""
        graphs = [_evidence(network.layer_graph(layer)) for layer in range(network.n_layers)]
        if not len(layers := np.flatnonzero([graph.n_edges for graph, _ in graphs])):
            return None
        degree = np.concatenate([degree for _, degree in graphs])
        tied = np.flatnonzero(degree)
        actors, actor = rank(network.node_actor.take(tied), network.n_actors)
        by_actor = Members.of(actor.astype(np.uint32), len(actors))
        order, position = tied.take(by_actor.rows), np.empty(len(degree), dtype=np.uint32)
        position[order] = numbers(len(order))
        edges = [
            Edges(graph.source, graph.target, graph.weight, position[first:])
            for (graph, _), first in zip(graphs, network.node_offsets, strict=False)
        ]
        starts, column, weight = Rows.linking(len(order), edges)
        mx.progress()
        place = locate(layers, np.arange(network.n_layers)).astype(np.uint32)
        layer = place.take(network.node_layer.take(order))
        neighbour = blockwise(actor.take(by_actor.rows).astype(np.uint32).take, np.uint32, column)
        return cls(
            network,
            layers,
            actors,
            Arcs(by_actor.starts, layer, degree.take(order), starts, neighbour, weight),
        )

    def only(self, layers: mx.Ints) -> "Ties":
        """The layers at these increasing positions among ours."""
        if len(layers) == self.n_layers:
            return self
        arcs, place = self.arcs, locate(layers, np.arange(self.n_layers))
        nodes = np.flatnonzero((place >= 0).take(arcs.layer))
        counts = np.bincount(self.node_actor.take(nodes), minlength=self.n_actors)
        starts = _starts(arcs.starts.take(nodes + 1) - arcs.starts.take(nodes))
        layer = place.astype(np.uint32).take(arcs.layer.take(nodes))
        copy = Arcs(
            _starts(counts[counts > 0]), layer, arcs.degree.take(nodes), starts,
            np.empty(starts[-1], np.uint32), np.empty(starts[-1]),
        )  # fmt: skip
        mx.progress()
        counting.copy_nodes(arcs, nodes.astype(np.uint32), _starts(counts > 0), copy)
        return Ties(self.network, self.layers[layers], self.actors[counts > 0], copy)

    def per_layer(self, values: mx.Floats | Flags) -> mx.Floats:
        """The sum of a value per node."""
        return np.bincount(self.arcs.layer, values, self.n_layers).astype(np.float64, copy=False)

    @property
    def null_length(self) -> mx.Floats:
        """The nats that each layer's edges take, given the degrees and no communities."""
        degree, edges = self.arcs.degree, self.volume / 2
        length = edges * (1 + np.log(self.volume)) - self.per_layer(degree * np.log(degree)) - self.null_score
        floored: mx.Floats = np.maximum(length, 1e-9)
        return floored

    def batches(self, count: int, arcs: int = _ARCS_PER_CALL) -> Iterator[tuple[int, int]]:
        """Ranges of `count` items that share all the arcs, each short enough to leave room for Ctrl-C."""
        step = max(count * arcs // len(self.arcs.weight), 1)
        for first in range(0, count, step):
            mx.progress()
            yield first, min(first + step, count)


def _starts(lengths: NDArray[Any]) -> Index:
    starts = np.zeros(len(lengths) + 1, np.uint32)
    np.cumsum(lengths, dtype=np.uint32, out=starts[1:])
    return starts


def _evidence(layer: mx.Graph) -> tuple[mx.Graph, mx.Floats]:
    """A layer with weights that count as evidence, and its degrees. Their unit is immaterial, and none dominates."""
    mx.progress()
    graph = layer.without_loops()
    if not graph.n_edges:
        return graph, _degrees(graph)
    if graph.directed or graph.weighted:
        # Scaled first, so that adding opposite arcs cannot overflow.
        scaled = np.maximum(graph.weight / graph.weight.max(), 1e-300)
        graph = mx.Graph.from_edges(graph.n_vertices, graph.source, graph.target, scaled)
        weight = _effective(np.log1p(graph.weight / np.median(graph.weight)))
        # A pair holds at most one edge's worth on average, so a nearly complete layer needs room above its mean.
        nodes = np.count_nonzero(_degrees(graph))
        room = max(nodes * (nodes - 1) / 4 / weight.sum(), 1 / weight.max())
        graph = _weighted(graph, weight * min(room, 1))
    # Past the root of the volume, a hub runs out of partners, and the rate d(i) d(j) / 2m overstates its ties.
    degree = _degrees(graph)
    if degree.max() <= (cutoff := np.sqrt(degree.sum())):
        return graph, degree
    factor = np.sqrt(cutoff / np.maximum(degree, cutoff))
    graph = _weighted(graph, graph.weight * factor.take(graph.source) * factor.take(graph.target))
    return graph, _degrees(graph)


def _effective(weight: mx.Floats) -> mx.Floats:
    """Scaled to sum to Kish's effective sample size: as many equal edges would be equally precise."""
    return weight * float(weight.sum() / np.square(weight).sum())


def _weighted(graph: mx.Graph, weight: mx.Floats) -> mx.Graph:
    # Sums of multiples of a power of two are exact, so rounding cannot depend on their order or their unit.
    return mx.Graph(
        graph.n_vertices, graph.source, graph.target, np.maximum(np.rint(weight * _GRAIN), 1) / _GRAIN
    )


def _degrees(graph: mx.Graph) -> mx.Floats:
    return strengths_of(graph.n_vertices, graph.source, graph.target, graph.weight)[0]
