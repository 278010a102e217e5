"""Who is next to whom: the union of the layers, the layers behind each of its edges, and neighbour lists."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe.utils.arrays import (
    number_rows,
    offsets,
    pack,
    pair_keys,
    run_starts,
    sealed,
    sort_keys,
    unpack,
)
from mxframe_plugins.toolkit.graphs.projection import Selection, by_pairs

#: A row per set of layers, in which bit `a % 64` of word `a // 64` stands for layer `a`.
LayerSets: TypeAlias = NDArray[np.uint64]

_MOST_SET_BYTES = 4 * 2**30


class Adjacency(NamedTuple):
    """Vertex `v` meets `neighbour[i]` by edge `edge[i]`, for `i` in `offsets[v]:offsets[v + 1]`."""

    offsets: mx.Ints
    neighbour: mx.Ints
    edge: mx.Ints


def arcs_by_tail(n_vertices: int, tail: mx.Ints, head: mx.Ints, edge: mx.Ints) -> Adjacency:
    """Group arcs by their tails, keeping their order within each group."""
    sort_keys(keys := pack(tail, np.arange(len(tail))))
    order = keys.astype(np.int32)
    return Adjacency(offsets(tail, n_vertices), head.take(order), edge.take(order))


def adjacency(graph: mx.Graph) -> Adjacency:
    """The neighbours, in increasing order, of each vertex of an undirected graph without loops."""
    tail, head = np.concatenate([graph.target, graph.source]), np.concatenate([graph.source, graph.target])
    return arcs_by_tail(graph.n_vertices, tail, head, np.tile(np.arange(graph.n_edges, dtype=np.int32), 2))


def degrees(graph: mx.Graph) -> mx.Ints:
    """The number of edges at each vertex."""
    return np.bincount(np.concatenate([graph.source, graph.target]), minlength=graph.n_vertices)


def subgraph(graph: mx.Graph, edges: mx.Ints | NDArray[np.bool_]) -> mx.Graph:
    """The same vertices with only the flagged edges, or those at these increasing positions."""
    return mx.Graph(graph.n_vertices, graph.source[edges], graph.target[edges], graph.weight[edges])


@attrs.frozen(eq=False, slots=False)
class Union:
    """The pairs of distinct actors that some layer joins, in either direction."""

    #: A vertex per actor and an edge per pair, whose weight is the number of layers that join it.
    graph: mx.Graph
    n_layers: int
    #: The layers of pair `e` are `layers[layer_offsets[e]:layer_offsets[e + 1]]`, in increasing order.
    layer_offsets: mx.Ints
    layers: mx.Ints
    _n_edges: int
    #: The network's edges in the order of `layers`, less loops, and which of them starts an entry there.
    _edges: mx.Ints
    _new_entry: NDArray[np.bool_]

    @cached_property
    def edge_entry(self) -> mx.Ints:
        """For each edge of the network, its position in `layers`; -1 for a loop. Opposite arcs share one."""
        entry = np.full(self._n_edges, -1, dtype=np.int32)
        entry[self._edges] = np.cumsum(self._new_entry, dtype=np.int32) - 1
        return entry

    @cached_property
    def adjacency(self) -> Adjacency:
        return adjacency(self.graph)

    @cached_property
    def layer_sets(self) -> LayerSets:
        """The layers of each pair, as bits."""
        pairs, words = self.graph.n_edges, max(1, -(-self.n_layers // 64))
        if pairs * words * 8 > _MOST_SET_BYTES:
            raise mx.LimitError(
                f"the layer sets of {pairs:,} pairs of actors in {self.n_layers:,} layers would take more than "
                f"{_MOST_SET_BYTES >> 30} GB; keep fewer layers with `network.select`"
            )
        sets = np.zeros(pairs * words, dtype=np.uint64)
        word = self.entry_pair * words + (self.layers >> 6)
        np.add.at(sets, word, np.uint64(1) << (self.layers & 63).astype(np.uint64))
        return sets.reshape(pairs, words)

    @cached_property
    def set_numbers(self) -> mx.Ints:
        """A number for each pair, which it shares with the pairs that have the same layers."""
        return number_rows(self.layer_sets.T)

    @property
    def entry_pair(self) -> mx.Ints:
        """The pair behind each entry of `layers`."""
        return np.repeat(np.arange(self.graph.n_edges), np.diff(self.layer_offsets))


def union(network: mx.Multiplex) -> Union:
    """The union graph. `network.derived(union)` keeps it for later calls."""
    edge_layer, positions = network.edge_layer, np.arange(network.n_edges, dtype=np.int32)

    def columns(edges: Selection, source: mx.Ints, target: mx.Ints) -> tuple[NDArray[Any], ...]:
        keys = pair_keys(source, target)
        # The edges come layer by layer, so a stable sort leaves each pair's layers in order. It merges sorted runs.
        order = np.argsort(keys, kind="stable")
        if not (proper := source != target).all():
            order = order[proper.take(order)]
        keys, edge = keys.take(order), positions[edges].take(order)
        layers, new_pair = edge_layer.take(edge), run_starts(keys)
        new_entry = new_pair | run_starts(layers)
        if not new_entry.all():
            keys, layers, new_pair = keys[new_entry], layers[new_entry], new_pair[new_entry]
        starts = np.flatnonzero(np.append(new_pair, True))
        return (
            *unpack(keys.take(starts[:-1])),
            np.diff(starts).astype(float),
            layers,
            new_pair,
            edge,
            new_entry,
        )

    source, target, count, layers, new_pair, edge, new_entry = by_pairs(network, columns)
    graph = mx.Graph(network.n_actors, sealed(source), sealed(target), sealed(count))
    starts = np.flatnonzero(np.append(new_pair, True))
    return Union(graph, network.n_layers, starts, layers, network.n_edges, edge, new_entry)


def node_graph(network: mx.Multiplex) -> mx.Graph:
    """All layers side by side as one undirected graph on the nodes, without loops. Opposite arcs add up."""
    edges = network.edge_source, network.edge_target, network.edge_weight
    return mx.Graph(network.n_nodes, *edges, bool(network.directed.any())).undirected().without_loops()


def walkable_arcs(network: mx.Multiplex, directed: bool) -> tuple[mx.Ints, mx.Ints, mx.Ints]:
    """The tail, head and edge of each step between two nodes: both ways, except in `directed` layers."""
    edges = np.flatnonzero(network.edge_source != network.edge_target)
    both_ways = edges[~network.directed[network.edge_layer[edges]]] if directed else edges
    tail = np.concatenate([network.edge_source[edges], network.edge_target[both_ways]])
    head = np.concatenate([network.edge_target[edges], network.edge_source[both_ways]])
    return tail, head, np.concatenate([edges, both_ways])


def layers_in(sets: LayerSets) -> tuple[mx.Ints, mx.Ints]:
    """The sorted pairs of a row and a layer that its set holds."""
    octets = np.ascontiguousarray(sets, dtype="<u8").view(np.uint8).ravel()
    filled = np.flatnonzero(octets != 0)
    bits = np.flatnonzero(np.unpackbits(octets.take(filled), bitorder="little").view(bool))
    return np.divmod(filled.take(bits >> 3) << 3 | bits & 7, 64 * sets.shape[1])


def layer_names(network: mx.Multiplex, sets: LayerSets) -> list[list[mx.Name]]:
    """The names of the layers in each set."""
    row, layer = layers_in(sets)
    names = [network.layers[position] for position in layer.tolist()]
    cuts = np.searchsorted(row, np.arange(len(sets) + 1)).tolist()
    return [names[part] for part in map(slice, cuts, cuts[1:])]
