"""Departures from disjoint pillars: actors in several communities or in none, and communities off some layers."""

import math

import numpy as np

from mxframe_plugins.solvers.auto.constants import MOST_ROUNDS, NEGLIGIBLE
from mxframe_plugins.toolkit.description import kernels
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.kernels import (
    ASSORTATIVITY,
    BOOST,
    CHANCE,
    MOST_AT_ONCE,
    OUTSIDE,
    POOL,
    TOTAL,
)


def loosen(pillars: Encoding) -> Encoding:
    """The best cover met on the way from a partition, or no communities if none saves anything."""
    best = state = on_related_layers(pillars)
    for _ in range(MOST_ROUNDS):
        before, state = state, _drop_cells(move_memberships(state))
        best = max(best, state, key=lambda found: found.saving)
        if state.saving - before.saving <= max(1, NEGLIGIBLE * state.saving):
            break
    if best.edges_saving > 0:
        return best
    return Encoding(pillars.ties, Cover.empty(pillars.ties.n_actors, pillars.ties.n_layers))


def on_related_layers(pillars: Encoding) -> Encoding:
    """Pillars, less single actors and the layers unrelated to them."""
    if not pillars.unrelated.any() and pillars.cover.sizes.min() > 1:
        return pillars
    return Encoding(pillars.ties, pillars.cover.living_on(pillars.living & ~pillars.unrelated))


def move_memberships(state: Encoding) -> Encoding:
    """Let each actor join, leave or exchange a community once. The description may well get longer."""
    ties, cover = state.ties, state.cover
    if not len(cover) or cover.member.shape[1] > MOST_AT_ONCE:
        return state
    member = np.full((ties.n_actors, MOST_AT_ONCE), -1, dtype=np.int32)
    member[:, : cover.member.shape[1]] = cover.member
    crowd = np.zeros(8 << ties.n_actors.bit_length(), dtype=np.int32)
    slot, crowds = np.unique(cover.keys[cover.member].sum(axis=1) % len(crowd), return_counts=True)
    crowd[slot] = crowds
    # A new set is as likely as the classes so far are many, halved for each community in it.
    novelty = len(slot) / np.array(
        [2.0 ** (abs(k - 1) + 1) * max(math.comb(len(cover), k), 1) for k in range(MOST_AT_ONCE + 1)]
    )
    layers = state.layers.copy()
    layers[:, [OUTSIDE, CHANCE]] += 0.5
    usual = 1 + layers[:, ASSORTATIVITY] * (layers[:, TOTAL] / np.maximum(state.volume, 1e-9) - 1)
    rate = (state.inside + 2) / (state.chance + 2 / usual)
    rates = kernels.Rates(cover.active, rate, state.volume.copy(), state.bulk, layers)
    classes = kernels.Classes(cover.keys, crowd, novelty)
    workspace = kernels.Pulls.of(len(cover)), kernels.Choices.blank()
    changed = sum(
        kernels.move_memberships(ties.arcs, ties.mass, member, first, stop, rates, classes, *workspace)
        for first, stop in ties.batches(ties.n_actors)
    )
    return Encoding(ties, Cover(member, cover.active).living_on(cover.active)) if changed else state


def _drop_cells(state: Encoding) -> Encoding:
    """Take communities off the layers where their nodes do better in none."""
    total, outside, chance, boost, pool = state.layers.T[[TOTAL, OUTSIDE, CHANCE, BOOST, POOL]]
    background = (outside + 0.5) / (chance + 0.5)
    reach = background * state.volume * (pool - state.volume) / total
    on = state.cell_scores - reach - state.inside
    off = state.inside * np.log(background) + state.volume * np.log(boost)
    off -= boost * reach + background * boost**2 * state.chance
    if not (idle := state.living & (on < off)).any():
        return state
    found = Encoding(state.ties, state.cover.living_on(state.cover.active & ~idle))
    return found if found.saving > state.saving else state
