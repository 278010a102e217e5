"""All layers as one undirected graph on the actors, without loops."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe.utils.arrays import blockwise, pack, ranges, sealed
from mxframe.utils.threads import share_out

Selection: TypeAlias = mx.Ints | slice

#: So many edges are sorted within the cache.
_PIECE = 1 << 17


def actor_ends(network: mx.Multiplex) -> list[mx.Ints]:
    """The actor at the source of each edge, and at its target."""
    ends = network.edge_source, network.edge_target
    return [blockwise(network.node_actor.take, np.int32, end) for end in ends]


def project(network: mx.Multiplex, edge_weight: mx.Floats | None) -> mx.Graph:
    """A pair weighs the sum of `edge_weight` over its edges or, given None, the number of its edges."""

    def columns(edges: Selection, source: mx.Ints, target: mx.Ints) -> tuple[mx.Ints, mx.Ints, mx.Floats]:
        weight = None if edge_weight is None else edge_weight[edges]
        graph = mx.Graph.from_edges(network.n_actors, source, target, weight).without_loops()
        return graph.source, graph.target, graph.weight

    source, target, weight = by_pairs(network, columns)
    return mx.Graph(network.n_actors, source, target, weight)


def by_pairs(
    network: mx.Multiplex, columns: Callable[[Selection, mx.Ints, mx.Ints], Sequence[NDArray[Any]]]
) -> Sequence[NDArray[Any]]:
    """`columns(edges, source, target)` for pieces of the network, on threads, with the results put end to end.

    A piece has all the edges of its pairs of actors, in order, and its pairs sort before those of the next piece.
    """

    def of_piece(edges: Selection) -> Sequence[NDArray[Any]]:
        source, target = (
            network.node_actor.take(end[edges]) for end in (network.edge_source, network.edge_target)
        )
        return columns(edges, source, target)

    if network.n_edges <= 2 * _PIECE or network.directed.any():
        return of_piece(slice(None))
    cuts = _cuts(network)
    pieces = share_out(lambda at: of_piece(ranges(cuts[at], cuts[at + 1] - cuts[at])), range(len(cuts) - 1))
    return share_out(lambda parts: sealed(np.concatenate(parts)), list(zip(*pieces, strict=True)))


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
