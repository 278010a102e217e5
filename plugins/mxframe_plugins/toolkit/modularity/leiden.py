"""Louvain's and Leiden's passes over the levels of one problem."""

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.toolkit.modularity import kernels
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import Level, numbers
from mxframe_plugins.toolkit.modularity.visiting import move_units

_EVERYWHERE = numbers(0)
_SHUFFLED_RUNS = 128
_LONGEST_RUN = 64


def coarsened(level: Level, rng: Generator) -> Index:
    """Louvain's pass with no needless descent: the quickest fair labels, for a start that will be improved anyway."""
    return improve(level, numbers(level.n_units), rng, refine=False, descend=False)


def improve(
    level: Level,
    label: Index,
    rng: Generator,
    *,
    refine: bool,
    descend: bool = True,
    fixed: Flags | None = None,
    moved: bool = False,
) -> Index:
    """One pass from the given labels, which are below the number of units. The objective never falls.

    Units move; then each community or, with `refine`, each well-knit part of one becomes a unit of the next
    level. Without `refine`, units move once more on the way back down: at every level with `descend`, and else where
    their moves were cut short. Fixed units stay together or apart as they are, and need `refine`. `moved` leaves out
    the first moves.
    """
    label = label.copy()
    below: list[tuple[Level | None, Index]] = []
    fixed = np.zeros(level.n_units, dtype=bool) if fixed is None else fixed
    while True:
        cut_short = bool(below or not moved) and move(level, label, fixed, rng)
        n_groups = kernels.renumber(label, level.n_units)
        if n_groups == level.n_units:
            break
        group = label
        if refine:
            group, n_groups = refined(level, label, fixed, rng)
            if n_groups == level.n_units:
                break
        below.append((level if (descend or cut_short) and not refine else None, group))
        member = one_of_each(group, n_groups)
        level, label, fixed = level.merged(group, n_groups), label[member], fixed[member]
    for finer, group in reversed(below):
        label = label.take(group)
        if finer is not None:
            move(finer, label, np.zeros(len(label), dtype=bool), rng)
    return label


def refined(level: Level, label: Index, fixed: Flags, rng: Generator) -> tuple[Index, int]:
    """The well-knit parts of the communities, and their number."""
    part = numbers(level.n_units)
    # A fixed unit stays alone, or those who joined it could never leave.
    move(level, part, fixed, rng, within=np.where(fixed, part + np.uint32(level.n_units), label))
    return part, kernels.renumber(part, level.n_units)


def one_of_each(group: Index, n_groups: int) -> mx.Ints:
    member = np.empty(n_groups, dtype=np.intp)
    member[group] = np.arange(len(group))
    return member


def move(
    level: Level,
    label: Index,
    fixed: Flags,
    rng: Generator,
    within: Index = _EVERYWHERE,
    sweeps: int | None = None,
) -> bool:
    """Move units in place until none or hardly any gains, and return whether the moves were cut short."""
    return move_units(level, label, visiting_order(level.n_units, rng), fixed, within, sweeps)


def visiting_order(n: int, rng: Generator) -> Index:
    """Short runs of consecutive units in random order: as good as a full shuffle, and it reads memory in order."""
    run = min(max(n // _SHUFFLED_RUNS, 1), _LONGEST_RUN)
    order = numbers(n)
    if run == 1:
        rng.shuffle(order)
        return order
    runs = order[: n - n % run].reshape(-1, run)
    runs[:] = runs.take(rng.permutation(len(runs)), axis=0)
    return order
