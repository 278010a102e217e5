"""The search among partitions of the actors: cut communities up, then move and merge the pieces."""

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.solvers.auto.blocks.cutting import cut
from mxframe_plugins.solvers.auto.constants import MOST_ROUNDS, NEGLIGIBLE, RECOVERED_BY_CHANCE
from mxframe_plugins.toolkit.description import kernels
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.modularity.level import Members, numbers


def best_partition(ties: Ties, rng: Generator, start: mx.Ints | None = None) -> Encoding:
    """The best pillars that the search meets, even if they save nothing. By default it starts from Louvain's."""
    if start is None:
        start = cut(ties, Cover.of_labels(np.zeros(ties.n_actors, dtype=np.int32), ties.n_layers), rng).part
    else:
        # A start is given for large networks, where modularity runs communities together.
        start = _divided(ties, Cover.of_labels(start, ties.n_layers), rng)
    best = settle(ties, start)
    for _ in range(MOST_ROUNDS):
        label = _divided(ties, best.cover, rng)
        if np.mean(label != best.labels) <= NEGLIGIBLE:
            break
        found = settle(ties, label)
        gain = found.edges_saving - best.edges_saving
        if gain > 0:
            best = found
        if gain <= max(1, NEGLIGIBLE * best.edges_saving):
            break
    return best


def _divided(ties: Ties, pillars: Cover, rng: Generator) -> mx.Ints:
    """The labels, with new ones for the parts of each community that has any."""
    parts, label = cut(ties, pillars, rng), pillars.member[:, 0]
    return np.where((parts.recovered > RECOVERED_BY_CHANCE).take(label), len(pillars) + parts.part, label)


def settle(ties: Ties, label: mx.Ints, sweeps: int = MOST_ROUNDS) -> Encoding:
    """Move actors and whole communities by turns, until next to nothing moves."""
    alone, few = Members(numbers(ties.n_actors + 1), numbers(ties.n_actors)), NEGLIGIBLE * ties.n_actors
    for at in range(sweeps):
        state = Encoding.of_labels(ties, label)
        label = state.labels.copy()
        moved = _sweep(state, label, alone)
        if at and moved <= few:
            # Nothing was left to merge in the last round.
            break
        if moved > few:
            moved = _sweep(state, label, alone)
        while (merged := _sweep(state, label, _communities(label))) > few:
            moved += merged
        if moved <= few:
            break
    return Encoding.of_labels(ties, label)


def _communities(label: mx.Ints) -> Members:
    """The communities as pieces, smallest first."""
    sizes = np.bincount(label)
    order = np.argsort(sizes, kind="stable")[np.count_nonzero(sizes == 0) :]
    place = np.empty(len(sizes), np.uint32)
    place[order] = numbers(len(order))
    return Members.of(place.take(label), len(order))


def _sweep(state: Encoding, label: mx.Ints, members: Members) -> int:
    """Move each piece once. This changes `label`, and spends `state` on following it."""
    ties, count = state.ties, len(state.cover)
    size, mass = np.bincount(label, minlength=count), np.bincount(label, ties.mass, count).astype(np.float64)
    partition = kernels.Partition(label, size, mass, state.bulk, state.cells, state.layers)
    pieces, pulls = kernels.Pieces.of(*members, ties.n_layers), kernels.Pulls.of(count)
    return sum(
        kernels.move_pieces(ties.arcs, ties.mass, pieces, first, stop, partition, pulls)
        for first, stop in ties.batches(len(members.starts) - 1)
    )
