"""Which actors a method embeds together, and how many communities it looks for among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import mxframe as mx
from mxframe.utils.shared_settings import serial_blas
from mxframe.utils.threads import thread_map

T = TypeVar("T")

_MOST_AT_ONCE = 50
_COMMUNITIES_PER_PART = 20
_MOST_ENTRIES = 500_000_000

K = Annotated[
    int | None,
    mx.Option(
        "The number of communities. By default it is Louvain's, and a component that Louvain leaves whole stays "
        f"so. Past {_MOST_AT_ONCE}, the network is then cut along Louvain's communities into `parts`, each solved "
        "alone; a given k is always sought in one piece.",
        ge=1,
    ),
]


class Part(NamedTuple):
    """Row `i` of one embedding is `actors[i]`."""

    k: int
    actors: mx.Ints
    #: Louvain's label for each row, if k was estimated.
    guide: mx.Ints | None = None


class Clustering(NamedTuple):
    """A label below k for each row of a part, and what is worth noting if there is no other part."""

    labels: mx.Ints
    details: dict[str, Any]


class Plan(NamedTuple):
    """An actor is in one of the `parts`, or has a label of 0 or more in `settled`, or has no node."""

    network: mx.Multiplex
    parts: list[Part]
    settled: mx.Ints

    @classmethod
    def of(
        cls, network: mx.Multiplex, k: int | None, rng: Generator, graph: Callable[[], mx.Graph] | None = None
    ) -> Plan:
        """Without `k`, Louvain estimates it on the actors' `graph`, by default the flattened network."""
        if k is None:
            return cls(network, *_estimate(graph() if graph else mx.flatten(network), rng))
        require_room(network, "k", k)
        actors = np.flatnonzero(np.diff(network.actor_offsets))
        parts = [Part(min(k, len(actors)), actors)] if len(actors) else []
        return cls(network, parts, np.full(network.n_actors, -1))

    def solve_parts(self, solve: Callable[[Part, Generator], T], rng: Generator) -> list[T]:
        jobs = zip(self.parts, rng.spawn(len(self.parts)), strict=True)
        with serial_blas():
            return thread_map(lambda job: solve(*job), jobs)

    def pillars(
        self, cluster: Callable[[Part, Generator], Clustering], rng: Generator, note: mx.Note
    ) -> mx.Communities:
        labels, unused = self.settled.copy(), self.network.n_actors
        results = self.solve_parts(cluster, rng)
        for part, result in zip(self.parts, results, strict=True):
            labels[part.actors] = unused + result.labels
            unused += part.k
        found = mx.Communities.from_actor_labels(self.network, labels)
        note(k=len(found), parts=len(results), **(results[0].details if len(results) == 1 else {}))
        return found


def _estimate(graph: mx.Graph, rng: Generator) -> tuple[list[Part], mx.Ints]:
    """The parts and the settled labels.

    Each component would take an eigenvector of its own, so small ones are settled beforehand. And k vectors cost
    k squared for each actor, so hundreds of communities are shared out among parts.
    """
    parts, settled = [], np.full(graph.n_vertices, -1)
    pending = [(np.arange(graph.n_vertices), graph, graph.to_scipy())]
    while pending:
        actors, graph, matrix = pending.pop()
        guide = mx.partition(graph, "louvain", seed=rng)[1]
        _, first, guide = np.unique(guide, return_index=True, return_inverse=True)
        component = connected_components(matrix, directed=False)[1]
        divided = np.bincount(component[first])[component] > 1
        settled[actors[~divided]] = actors[first[guide[~divided]]]
        rows = np.flatnonzero(divided)
        communities, guide = np.unique(guide[rows], return_inverse=True)
        if len(communities) > _MOST_AT_ONCE:
            share = guide % -(-len(communities) // _COMMUNITIES_PER_PART)
            for own in np.split(rows[np.argsort(share, kind="stable")], np.bincount(share).cumsum()[:-1]):
                inner = matrix[own][:, own]
                upper = sparse.triu(inner, format="coo")
                pending.append(
                    (actors[own], mx.Graph.from_edges(len(own), upper.row, upper.col, upper.data), inner)
                )
        elif len(rows):
            parts.append(Part(len(communities), actors[rows], guide))
    return parts, settled


def require_room(network: mx.Multiplex, option: str, columns: int) -> None:
    """Refuse an embedding whose vectors, one set for each layer, would exhaust memory."""
    most = _MOST_ENTRIES // (network.n_nodes + 4 * network.n_actors + 1)
    if min(columns, network.n_actors) > most:
        raise mx.LimitError(
            f"{option}={columns:,} is too many for a network of {network.n_nodes:,} nodes, whose embedding would "
            f"take several GB; set it to at most {most:,}, or leave it unset"
        )
