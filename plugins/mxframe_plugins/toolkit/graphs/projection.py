"""All layers as one undirected graph on the actors, without loops."""

import numpy as np

import mxframe as mx
from mxframe.utils.arrays import blockwise, pack, ranges, sealed
from mxframe.utils.threads import share_out

#: So many edges are sorted within the cache.
_PIECE = 1 << 17


def actor_ends(network: mx.Multiplex) -> list[mx.Ints]:
    """The actor at the source of each edge, and at its target."""
    ends = network.edge_source, network.edge_target
    return [blockwise(network.node_actor.take, np.int32, end) for end in ends]


def project(network: mx.Multiplex, edge_weight: mx.Floats | None) -> mx.Graph:
    """A pair weighs the sum of `edge_weight` over its edges or, given None, the number of its edges."""

    def graph_of(edges: mx.Ints | slice) -> mx.Graph:
        ends = (network.node_actor.take(end[edges]) for end in (network.edge_source, network.edge_target))
        weight = None if edge_weight is None else edge_weight[edges]
        return mx.Graph.from_edges(network.n_actors, next(ends), next(ends), weight).without_loops()

    if network.n_edges <= 2 * _PIECE or network.directed.any():
        return graph_of(slice(None))
    cuts = _cuts(network)
    pieces = share_out(lambda at: graph_of(ranges(cuts[at], cuts[at + 1] - cuts[at])), range(len(cuts) - 1))
    columns = zip(*((piece.source, piece.target, piece.weight) for piece in pieces), strict=True)
    source, target, weight = share_out(lambda parts: sealed(np.concatenate(parts)), list(columns))
    return mx.Graph(network.n_actors, source, target, weight)


def _cuts(network: mx.Multiplex) -> mx.Ints:
    """For evenly spaced actors, where their edges start in each layer.

    An undirected edge is listed under its lower actor, so all the edges of a pair lie between the same two cuts.
    """
    actors = np.linspace(0, network.n_actors, network.n_edges // _PIECE + 1).astype(np.int64)
    layer, actor = np.meshgrid(np.arange(network.n_layers), actors)
    nodes = np.searchsorted(pack(network.node_layer, network.node_actor), pack(layer, actor))
    return np.searchsorted(network.edge_source, nodes.astype(np.int32))


def summed(network: mx.Multiplex) -> mx.Graph:
    """A pair weighs the sum of its edges' own weights."""
    return project(network, network.edge_weight if network.weighted else None)
