"""The arrays that a network is made of, finding one's way in them, and when two networks are the same."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mxframe.data import attributes, names
from mxframe.data.graph import Graph
from mxframe.data.names import Name
from mxframe.utils.arrays import (
    Floats,
    Ints,
    frozen,
    frozen_floats,
    frozen_ints,
    locate,
    offsets,
    pack,
    positions,
    ranges,
)


def _frozen_flags(values: ArrayLike) -> NDArray[np.bool_]:
    return frozen(values, np.bool_)


@attrs.frozen(eq=False, repr=False, slots=False)
class Structure:
    """What a `Multiplex` holds, apart from the ways to build, change and convert one.

    Actors are in the order in which they were declared, or else sorted.
    The arrays are read-only positions: nodes sorted by layer and then actor, and distinct edges between *nodes*,
    sorted by their ends and so grouped by layer. An undirected edge is held once, with `edge_source <= edge_target`.
    """

    actor_names: pd.Index = attrs.field(converter=names.frozen_names)
    layer_names: pd.Index = attrs.field(converter=names.frozen_names)
    #: One flag per layer.
    directed: NDArray[np.bool_] = attrs.field(converter=_frozen_flags)
    #: Whether the order of the layers was declared or is settled by their names, rather than a guess.
    ordered: bool
    node_actor: Ints = attrs.field(converter=frozen_ints)
    node_layer: Ints = attrs.field(converter=frozen_ints)
    edge_source: Ints = attrs.field(converter=frozen_ints)
    edge_target: Ints = attrs.field(converter=frozen_ints)
    edge_weight: Floats = attrs.field(converter=frozen_floats)
    #: What was merged or dropped while the network was built.
    notes: tuple[str, ...] = ()
    _tables: attributes.Tables = attrs.field(factory=attributes.Tables)

    @cached_property
    def actors(self) -> tuple[Name, ...]:
        """The names of the actors, in order."""
        return tuple(self.actor_names.tolist())

    @cached_property
    def layers(self) -> tuple[Name, ...]:
        """The names of the layers, in order."""
        return tuple(self.layer_names.tolist())

    @property
    def n_actors(self) -> int:
        """The number of actors, including any that are in no layer."""
        return len(self.actor_names)

    @property
    def n_layers(self) -> int:
        """The number of layers."""
        return len(self.layer_names)

    @property
    def n_nodes(self) -> int:
        """The number of nodes. An actor counts once for each layer that it is in."""
        return len(self.node_actor)

    @property
    def n_edges(self) -> int:
        """The number of edges in all the layers. An undirected edge counts once."""
        return len(self.edge_source)

    @cached_property
    def weighted(self) -> bool:
        """Whether some edge has a weight other than 1."""
        return bool((self.edge_weight != 1).any())

    @cached_property
    def signed(self) -> bool:
        """Whether some edge has a negative weight."""
        return bool(self.edge_weight.min(initial=0) < 0)

    @cached_property
    def node_offsets(self) -> Ints:
        """Layer `a` holds the nodes `node_offsets[a]:node_offsets[a + 1]`."""
        return offsets(self.node_layer, self.n_layers)

    @cached_property
    def edge_offsets(self) -> Ints:
        """Layer `a` holds the edges `edge_offsets[a]:edge_offsets[a + 1]`."""
        return frozen(np.searchsorted(self.edge_source, self.node_offsets.astype(np.int32)), np.int64)

    @property
    def edge_layer(self) -> Ints:
        """The position of each edge's layer."""
        return np.repeat(np.arange(self.n_layers, dtype=np.int32), np.diff(self.edge_offsets))

    @cached_property
    def actor_offsets(self) -> Ints:
        """Actor `i` has the nodes `actor_nodes[actor_offsets[i]:actor_offsets[i + 1]]`, in layer order."""
        return offsets(self.node_actor, self.n_actors)

    @cached_property
    def actor_nodes(self) -> Ints:
        """The positions of all the nodes, grouped by actor as `actor_offsets` says."""
        return frozen_ints(np.argsort(self.node_actor, kind="stable"))

    @cached_property
    def _node_keys(self) -> Ints:
        return pack(self.node_layer, self.node_actor)

    @cached_property
    def _actor_lookup(self) -> pd.Index:
        return names.for_lookups(self.actor_names)

    @cached_property
    def _layer_lookup(self) -> pd.Index:
        return names.for_lookups(self.layer_names)

    def find_actors(self, actors: Name | Iterable[Name], *, strict: bool = True) -> Ints:
        """Look actors up by name.

        Parameters
        ----------
        actors : str, int or a list of them
            The names.
        strict : bool
            True refuses an unknown name, and False gives -1 for it.

        Returns
        -------
        numpy.ndarray of int
            Their positions in the network's `actors`.
        """
        return names.find(self._actor_lookup, actors, "actor" if strict else None)

    def find_layers(self, layers: Name | Iterable[Name], *, strict: bool = True) -> Ints:
        """Look layers up by name.

        Parameters
        ----------
        layers : str, int or a list of them
            The names.
        strict : bool
            True refuses an unknown name, and False gives -1 for it.

        Returns
        -------
        numpy.ndarray of int
            Their positions in the network's `layers`.
        """
        return names.find(self._layer_lookup, layers, "layer" if strict else None)

    def find_nodes(self, actor: Ints, layer: Ints) -> Ints:
        """Look nodes up by their actor and layer.

        Parameters
        ----------
        actor, layer : numpy.ndarray of int
            Positions in `actors` and in `layers`, pair by pair.

        Returns
        -------
        numpy.ndarray of int
            The position of each node, or -1 where the actor is not in the layer.
        """
        return locate(self._node_keys, pack(layer, actor))

    def find_edges(self, source: Ints, target: Ints) -> Ints:
        """Look edges up by their ends.

        Parameters
        ----------
        source, target : numpy.ndarray of int
            The positions of nodes, pair by pair. In an undirected layer their order does not matter.

        Returns
        -------
        numpy.ndarray of int
            The position of each edge, or -1 where there is none.
        """
        swap = (source > target) & ~np.append(self.directed[self.node_layer], False)[source]
        wanted = pack(np.where(swap, target, source), np.where(swap, source, target))
        return locate(pack(self.edge_source, self.edge_target), wanted)

    def nodes_of(self, actors: ArrayLike) -> tuple[Ints, Ints]:
        """List the nodes of some actors, in all their layers.

        Parameters
        ----------
        actors : array-like of int
            Positions in the network's `actors`.

        Returns
        -------
        node, entry : numpy.ndarray of int
            The position of each node, and which entry of the argument it came from.
        """
        chosen = positions(actors, self.n_actors, "actors")
        starts = self.actor_offsets[chosen]
        counts = self.actor_offsets[chosen + 1] - starts
        return self.actor_nodes[ranges(starts, counts)], np.repeat(np.arange(len(chosen)), counts)

    def layer_graph(self, position: int, *, all_actors: bool = False) -> Graph:
        """Take one layer as a graph.

        Parameters
        ----------
        position : int
            The layer's position in `layers`.
        all_actors : bool
            Make a vertex for each of the network's actors. By default the vertices are the layer's nodes,
            in order.

        Returns
        -------
        Graph
            With the layer's weights and directions.
        """
        positions([position], self.n_layers, "layers' positions")
        edges = slice(*self.edge_offsets[position : position + 2])
        first, stop = self.node_offsets[position : position + 2].tolist()
        source, target = self.edge_source[edges], self.edge_target[edges]
        rest = self.edge_weight[edges], bool(self.directed[position])
        if all_actors:
            return Graph(self.n_actors, self.node_actor[source], self.node_actor[target], *rest)
        return Graph(stop - first, source - first, target - first, *rest)

    @property
    def attributes(self) -> pd.DataFrame:
        """A copy of the actors' attributes, indexed by actor."""
        return attributes.view(self._tables.actors, self.actor_names.rename("actor"))

    @property
    def windows(self) -> pd.DataFrame | None:
        """A copy of each layer's `start` and `end`, indexed by layer; None if the layers are not spans of time."""
        table = self._tables.windows
        return None if table is None else attributes.view(table, self.layer_names.rename("layer"))

    @property
    def node_attributes(self) -> pd.DataFrame:
        """A copy of the nodes' attributes, row for row with `nodes_frame()`."""
        return attributes.view(self._tables.nodes, pd.RangeIndex(self.n_nodes))

    @property
    def edge_attributes(self) -> pd.DataFrame:
        """A copy of the edges' attributes, row for row with `to_frame()`."""
        return attributes.view(self._tables.edges, pd.RangeIndex(self.n_edges))

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return (
            self.directed,
            self.node_actor,
            self.node_layer,
            self.edge_source,
            self.edge_target,
            self.edge_weight,
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the actors and layers in their order, the nodes and the edges; attributes are no part of it."""
        digest = hashlib.sha256(json.dumps([self.actors, self.layers, self.ordered, self.n_nodes]).encode())
        for array in self._arrays():
            digest.update(array.data)
        return digest.hexdigest()

    def same_positions(self, other: Structure) -> bool:
        """Whether the networks are equal and have their actors in one order, so that arrays fit both.

        Parameters
        ----------
        other : Multiplex
            Any network.

        Returns
        -------
        bool

        Examples
        --------
        >>> import mxframe as mx
        >>> first, second = (mx.Multiplex.from_layers([np.eye(2)], actors=order) for order in ([1, 2], [2, 1]))
        >>> first == second, first.same_positions(second)
        (True, False)
        """
        return self is other or (
            names.same_names(self.actor_names, other.actor_names)
            and names.same_names(self.layer_names, other.layer_names)
            and all(map(np.array_equal, self._arrays(), other._arrays()))
        )

    def __eq__(self, other: object) -> bool:
        """The same layers in order, directions, nodes, edges and weights, with the actors matched by name."""
        if not isinstance(other, Structure) or self._size() != other._size():
            return False
        if self is other or names.same_names(self.actor_names, other.actor_names):
            return self.same_positions(other)
        if not (
            names.same_names(self.layer_names, other.layer_names) and all(self.directed == other.directed)
        ):
            return False
        actor = self.find_actors(other.actor_names, strict=False)
        node = self.find_nodes(actor[other.node_actor], other.node_layer)
        edge = self.find_edges(node[other.edge_source], node[other.edge_target])
        matched = all((found >= 0).all() for found in (actor, node, edge))
        return matched and np.array_equal(self.edge_weight[edge], other.edge_weight)

    def __hash__(self) -> int:
        return hash(self._size())

    def _size(self) -> tuple[int, int, int, int]:
        return self.n_actors, self.n_layers, self.n_nodes, self.n_edges
