"""Changes to whole communities of a cover: splitting by actors, splitting by layer, and withdrawing from layers.

Each proposer ranks its edits by a cheap promise. They are then tried in batches against the real objective.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import mxframe as mx
from mxframe.utils.arrays import ranges
from mxframe_plugins.solvers.auto.blocks.cutting import cut
from mxframe_plugins.solvers.auto.blocks.overlaps import move_memberships
from mxframe_plugins.solvers.auto.constants import (
    FEW_LAYERS,
    MOST,
    MOST_ROUNDS,
    NEGLIGIBLE,
    RECOVERED_BY_CHANCE,
)
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding

#: The promise of each edit, which is tried if positive, and the cover after the edits at given positions.
Proposal = tuple[mx.Floats, Callable[[mx.Ints], Cover]]


def edit(state: Encoding, rng: Generator) -> Encoding:
    """Apply the edits that shorten the description."""
    for _ in range(MOST_ROUNDS if len(state.cover) else 0):
        before = state
        state = _try(state, *_splits(state, rng))
        for layer in rng.permutation(state.ties.n_layers)[:FEW_LAYERS].tolist():
            if (state.living[:, layer] & (state.living.sum(axis=1) > 1)).any():
                state = _try(state, *_splits(state, rng, layer))
        state = _try(state, *_layer_splits(state))
        state = _try(state, *_withdrawals(state))
        if state.saving - before.saving <= NEGLIGIBLE * state.saving:
            break
    return state


def _try(best: Encoding, promise: mx.Floats, apply: Callable[[mx.Ints], Cover]) -> Encoding:
    """Apply ever more of the edits, the most promising first, until a batch fails."""
    order = np.argsort(-promise, kind="stable")[: np.count_nonzero(promise > 0)]
    if best.cover.sizes[order].sum() <= NEGLIGIBLE * best.ties.n_actors:
        return best
    accepted = order[:0]
    for batch in np.array_split(order, MOST_ROUNDS)[: len(order)]:
        found = _catch_up(Encoding(best.ties, apply(np.append(accepted, batch))), best.saving)
        if len(found.cover) and found.saving > best.saving:
            best, accepted = found, np.append(accepted, batch)
        elif len(batch) > 1:
            break
    return best


def _catch_up(state: Encoding, target: float) -> Encoding:
    """Move memberships while the pace, kept up for the rounds that are left, would reach the target."""
    best = state
    for left in reversed(range(MOST_ROUNDS)):
        before, state = state, move_memberships(state)
        best = max(best, state, key=lambda found: found.saving)
        pace, deficit = state.saving - before.saving, target - best.saving
        # A saving varies by about its root between samples of edges, so such a deficit earns a second move.
        hope = max(left * pace, math.sqrt(abs(target)) * (left == MOST_ROUNDS - 1))
        if state is before or (deficit > hope if deficit > 0 else pace <= NEGLIGIBLE * target):
            break
    return best


def _splits(state: Encoding, rng: Generator, layer: int | None = None) -> Proposal:
    """Cut a community up, in all its layers or in one.

    Parts that overlap look like one community until their shared actors can join both.
    """
    cover, living = state.cover, state.living
    affected = living if layer is None else living & (np.arange(state.ties.n_layers) == layer)
    parts = cut(state.ties, Cover(cover.member, affected), rng)
    actor, community = cover.pairs

    def apply(chosen: mx.Ints) -> Cover:
        active, parted = living.copy(), np.isin(community, chosen)
        active[chosen] &= ~affected[chosen]
        membership, where = _presences(state)
        kept = np.bincount(membership, active[community[membership], where], len(actor)) > 0
        pairs = (
            np.append(actor[kept], actor[parted]),
            np.append(community[kept], len(cover) + parts.part[parted]),
        )
        return Cover.of_pairs(len(cover.member), *pairs, np.vstack([active, affected[parts.whole]]))

    return parts.recovered - RECOVERED_BY_CHANCE, apply


def _layer_splits(state: Encoding) -> Proposal:
    """Part one layer of a community from its others, where different actors have ties in them."""
    cover, (membership, layer) = state.cover, _presences(state)
    actor, community = cover.pairs
    spread = np.bincount(membership, minlength=len(actor))
    # An actor is spared on one side if it has no tie in the layer, or ties nowhere else.
    cell = community[membership] * state.ties.n_layers + layer
    both = np.bincount(cell, spread[membership] > 1, cover.active.size).reshape(cover.active.shape)
    spared = np.where(cover.active & (both > 0), 1 - both / cover.sizes[:, None], 0)
    parting = spared.argmax(axis=1)

    def apply(chosen: mx.Ints) -> Cover:
        alone = np.zeros_like(cover.active)
        alone[chosen, parting[chosen]] = True
        whose = community[membership]
        renamed = whose + len(cover) * alone[whose, layer]
        return Cover.of_pairs(
            len(cover.member), actor[membership], renamed, np.vstack([cover.active & ~alone, alone])
        )

    return spared.max(axis=1) - (1 - MOST), apply


def _withdrawals(state: Encoding) -> Proposal:
    """Take a community off the layers where most of its nodes are in others too."""
    spare = state.shared - MOST

    def apply(chosen: mx.Ints) -> Cover:
        active = state.living.copy()
        active[chosen] &= spare[chosen] <= 0
        return state.cover.living_on(active)

    return spare.max(axis=1), apply


def _presences(state: Encoding) -> tuple[mx.Ints, mx.Ints]:
    """Each membership, with each of its community's layers in which the actor has a tie."""
    arcs, (actor, community) = state.ties.arcs, state.cover.pairs
    counts = np.diff(arcs.nodes)[actor].astype(np.int64)
    membership = np.arange(len(actor)).repeat(counts)
    layer = arcs.layer[ranges(arcs.nodes[actor].astype(np.int64), counts)].astype(np.int64)
    living = state.cover.active[community[membership], layer]
    return membership[living], layer[living]


def variants(state: Encoding) -> mx.Ints:
    """A label per community, shared by those on different layers that are one group with some turnover."""
    cover = state.cover
    first, second, shared = _intersections(cover)
    alike = shared > MOST * np.maximum(cover.sizes[first], cover.sizes[second])
    first, second, layers = first[alike], second[alike], np.packbits(state.living, axis=1)
    apart = ~(layers[first] & layers[second]).any(axis=1)
    links = sparse.csr_array((np.ones(apart.sum()), (first[apart], second[apart])), shape=(len(cover),) * 2)
    label: mx.Ints = connected_components(links, directed=False)[1]
    return label


def _intersections(cover: Cover) -> tuple[mx.Ints, mx.Ints, mx.Floats]:
    """The pairs of communities that share actors, and how many."""
    table = sparse.csr_array(
        (np.ones(len(cover.pairs[0])), cover.pairs), shape=(len(cover.member), len(cover))
    )
    shared = (table.T @ table).tocoo()
    once = shared.row < shared.col
    return shared.row[once], shared.col[once], shared.data[once]
