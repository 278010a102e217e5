"""Partitions of the actors by modularity, on ties that are normalised so that hubs do not outvote the rest."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import ratio
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity import leiden
from mxframe_plugins.toolkit.modularity.level import Edges, Level, Rows, numbers, strengths_of

_ARCS_WORTH_A_THREAD = 30_000


def strengths(ties: PairedTies, weight: mx.Floats) -> mx.Floats:
    return strengths_of(ties.n_vertices, ties.source, ties.target, weight)[0]


def normalised(ties: PairedTies) -> PairedTies:
    """Each weight over the roots of its ends' strengths."""
    factor = np.sqrt(ratio(1, strengths(ties, np.abs(ties.weight))))
    return ties._replace(weight=ties.weight * factor.take(ties.source) * factor.take(ties.target))


def problem(ties: PairedTies, part: mx.Ints | None = None) -> Level:
    """Modularity at resolution 1, in Gómez's form if there are signs. Each `part` has its own null model."""
    n, signed = ties.n_vertices, bool(ties.weight.min(initial=0) < 0)
    channels = []
    for weight in [ties.weight.clip(min=0), -ties.weight.clip(max=0)] if signed else [ties.weight]:
        strength = strengths(ties, weight)
        total = strength.sum() if part is None else np.bincount(part, strength).take(part)
        channels.append(ratio(strength, np.sqrt(total)))
    rows = Rows.linking(n, [Edges(ties.source, ties.target, ties.weight, numbers(n))])
    return Level(rows, Rows.dense(np.array(channels), n), np.array([1.0, -1.0][: len(channels)]), signed)


def at_resolution(level: Level, resolution: float) -> Level:
    """Only the expected positive ties are scaled, so that a higher resolution always divides."""
    return level._replace(coefficient=np.where(level.coefficient > 0, resolution, level.coefficient))


def partition(level: Level, rng: Generator) -> mx.Ints:
    """Louvain's labels."""
    return leiden.improve(level, numbers(level.n_units), rng, refine=False).view(np.int32)


def partitions(levels: Sequence[Level], rng: Generator) -> list[mx.Ints]:
    return map_levels(lambda at, rng: partition(levels[at], rng), levels, rng)


def map_levels(
    solve: Callable[[int, Generator], mx.Ints], levels: Sequence[Level], rng: Generator
) -> list[mx.Ints]:
    """`solve` for each level's position, with a generator of its own."""
    large = len(levels[0].ties.column) >= _ARCS_WORTH_A_THREAD
    return map_jobs(lambda job: solve(*job), enumerate(rng.spawn(len(levels))), large=large)


def polished(level: Level, label: mx.Ints, resolution: float, rng: Generator) -> mx.Ints:
    """After Leiden's refinement, which also parts a community that is not connected."""
    level = at_resolution(level, resolution)
    return leiden.improve(level, label.astype(np.uint32), rng, refine=True).view(np.int32)
