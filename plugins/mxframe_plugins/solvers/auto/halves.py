"""Random halves of the actors, and how far the communities found in one recur in the other."""

import math

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import pack, totals, unpack
from mxframe_plugins.solvers.auto.constants import FEWEST_PAIRS, REPEATS, SAMPLE
from mxframe_plugins.solvers.auto.partitions import at_resolution, map_levels, partition, problem
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity import leiden
from mxframe_plugins.toolkit.modularity.kernels import Flags
from mxframe_plugins.toolkit.modularity.level import Level, numbers


class Halves:
    """Each half is partitioned on the pairs within it. The pairs between the halves then place the other actors.

    Halves of the pairs would hold the same actors, so an accident of who is near whom would recur in both.
    """

    def __init__(self, pairs: PairedTies, rng: Generator) -> None:
        self._rng, self._n = rng, pairs.n_vertices
        splits = math.ceil(REPEATS * SAMPLE / max(len(pairs.pair), FEWEST_PAIRS))
        # Splits side by side cost one run. Negative ties would draw their communities together, though.
        signed = pairs.weight.min(initial=0) < 0
        batches, copies = (min(splits, REPEATS), 1) if signed else (1, splits)
        pairs, copy = pairs.side_by_side(copies), np.arange(copies).repeat(self._n)
        #: Entries 0 and 1 make up one batch of splits, and so on.
        self._within: list[Level] = []
        self._others: list[tuple[Flags, Level]] = []
        for _ in range(batches):
            first = rng.permuted(np.tile(np.arange(self._n) % 2 == 0, (copies, 1)), axis=1).ravel()
            near, far = first.take(pairs.source), first.take(pairs.target)
            # At resolution 0 an actor goes where most of its weight is.
            between = at_resolution(problem(pairs.only(near != far)), 0)
            for members, rows in ((first, near & far), (~first, ~(near | far))):
                self._within.append(problem(pairs.only(rows).among(members), copy[members]))
                self._others.append((members, between))
        #: An actor with no tie to the other half cannot recur.
        self.ceiling = np.count_nonzero(np.diff(between.ties.starts)) / len(copy)

    def at(self, resolution: float) -> tuple[list[mx.Ints], float]:
        """A label for every actor from each half of one split, and the agreement between halves in all splits."""

        def extended(at: int, rng: Generator) -> mx.Ints:
            members, between = self._others[at]
            label, positions = numbers(len(members)), np.flatnonzero(members)
            label[positions] = positions.take(partition(at_resolution(self._within[at], resolution), rng))
            leiden.move(between, label, members, rng, sweeps=1)
            return label.view(np.int32)

        labels = map_levels(extended, self._within, self._rng)
        # Only fellows within a half count. A tie between the halves placed both its ends, and would confirm itself.
        agreements = [
            agreement(2 * first + members, 2 * second + members, self._n / 2)
            for first, second, (members, _) in zip(labels[::2], labels[1::2], self._others[::2], strict=True)
        ]
        return [label[: self._n] for label in labels[:2]], float(np.mean(agreements))


def agreement(first: mx.Ints, second: mx.Ints, n: float | None = None) -> float:
    """The share of an actor's fellows that it keeps in the other partition, averaged and corrected for chance.

    The labels may be those of several networks side by side, of `n` actors each.
    """
    cells, shared = totals(pack(first, second))
    kept, chance, pairs = 0.0, 0.0, shared * (shared - 1)
    for label, owner in zip((first, second), unpack(cells), strict=True):
        fellows = np.bincount(label) - 1.0
        kept += float((pairs / np.maximum(fellows, 1).take(owner)).sum())
        chance += float((fellows * (fellows + 1)).sum()) / (n or len(label))
    return max((kept - chance) / (2 * len(first) - chance), 0.0)
