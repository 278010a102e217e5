"""A network's ties, grouped by the pair of actors that they join, so that a pair is held out of all layers at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import blockwise, marked, run_starts
from mxframe_plugins.toolkit.graphs.neighbours import union
from mxframe_plugins.toolkit.modularity.kernels import Flags


class PairedTies(NamedTuple):
    """A row per pair of distinct actors and layer that ties them, sorted by `pair`. Opposite arcs add up."""

    source: mx.Ints
    target: mx.Ints
    layer: mx.Ints
    weight: mx.Floats
    pair: mx.Ints
    #: The bounds of `source` and `target`, of `layer`, and of `pair`.
    n_vertices: int
    n_layers: int
    n_pairs: int

    @classmethod
    def of(cls, network: mx.Multiplex) -> "PairedTies":
        joined = union(network)
        graph, pair, proper = joined.graph, joined.entry_pair.astype(np.int32), joined.edge_entry >= 0
        weight = np.bincount(joined.edge_entry[proper], network.edge_weight[proper], len(pair)).astype(float)
        rows = graph.source.take(pair), graph.target.take(pair), joined.layers, weight, pair
        return cls(*rows, network.n_actors, network.n_layers, graph.n_edges).only(weight != 0)

    @property
    def leads(self) -> Flags:
        """Flags the first row of each pair."""
        return run_starts(self.pair)

    @property
    def tied(self) -> Flags:
        """Flags the vertices that have a tie."""
        return marked(self.source, self.n_vertices) | marked(self.target, self.n_vertices)

    def only(self, kept: Flags) -> "PairedTies":
        """The flagged rows. Vertices, layers and pairs keep their numbers."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        columns = {name: getattr(self, name) for name in self._fields[:5]}
        taken: dict[str, Any] = {
            name: blockwise(each.take, each.dtype, rows) for name, each in columns.items()
        }
        return self._replace(**taken)

    def split(self, rng: Generator, share: float) -> Flags:
        """Flags the rows of a random share of the pairs."""
        chosen: Flags = (rng.random(self.n_pairs) < share).take(self.pair)
        return chosen

    def between(self, unit: mx.Ints) -> "PairedTies":
        """The ties between different units of vertices, with the units as vertices."""
        source, target = unit.take(self.source), unit.take(self.target)
        return self._replace(source=source, target=target, n_vertices=int(unit.max()) + 1).only(
            source != target
        )

    def among(self, members: Flags) -> "PairedTies":
        """With the flagged vertices numbered afresh. They include the ends of all ties."""
        if members.all():
            return self
        number = np.cumsum(members, dtype=np.int32) - 1
        source, target = number.take(self.source), number.take(self.target)
        return self._replace(source=source, target=target, n_vertices=int(number[-1]) + 1)

    def side_by_side(self, copies: int) -> "PairedTies":
        """So many copies, each with vertices and pairs of its own."""
        if copies == 1:
            return self
        copy = np.arange(copies, dtype=np.int32)[:, None]
        source, target = ((end + self.n_vertices * copy).ravel() for end in (self.source, self.target))
        pair = (self.pair + self.n_pairs * copy).ravel()
        rows = source, target, np.tile(self.layer, copies), np.tile(self.weight, copies), pair
        return PairedTies(*rows, copies * self.n_vertices, self.n_layers, copies * self.n_pairs)

    def summed(self) -> "PairedTies":
        """A row per pair, in one layer, with the sum of its weights."""
        leads = self.leads
        weight = np.add.reduceat(self.weight, np.flatnonzero(leads)) if len(leads) else self.weight
        pairs = self.only(leads)
        return pairs._replace(layer=np.zeros_like(pairs.layer), weight=weight, n_layers=1).only(weight != 0)
