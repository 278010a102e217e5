"""The choice of scale: partitions over a range of resolutions, scored by how well they recur in halves of the data."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import main_labels, ratio
from mxframe_plugins.solvers.auto.constants import MODULARITY_POWER, MOST, MOST_ROUNDS, SLIGHT
from mxframe_plugins.solvers.auto.halves import Halves, agreement
from mxframe_plugins.solvers.auto.judging import Judge
from mxframe_plugins.solvers.auto.partitions import (
    at_resolution,
    normalised,
    partitions,
    polished,
    problem,
    strengths,
)


class Scale(NamedTuple):
    resolution: float
    #: A label per vertex.
    label: mx.Ints
    #: The same from each half of one split.
    halves: list[mx.Ints]
    recurrence: float
    #: The score if the communities recurred in full.
    bound: float = 0.0
    #: The chance that two ends of ties lie in one community.
    breadth: float = 1.0

    @property
    def score(self) -> float:
        """Fragments recur a little at any scale. So unless most fellows recur, fewer communities are preferred."""
        return float(self.recurrence * self.bound * self.breadth ** max(0.5 - self.recurrence, 0))

    @property
    def recurs(self) -> bool:
        """Whether most of an actor's fellows recur."""
        return self.recurrence > 0.5

    @property
    def is_sketch(self) -> bool:
        """Whether a half's labels stand in for those of the whole, which cost four times as much."""
        return self.label is self.halves[0]

    @property
    def n_communities(self) -> int:
        return int(np.count_nonzero(np.bincount(self.label)))


class Ladder:
    """The summed layers, each as far as it is trusted, whole and in halves."""

    def __init__(self, judge: Judge, rng: Generator) -> None:
        ties, self._rng = judge.together.ties, rng
        ties = ties._replace(weight=ties.weight * judge.trust.take(ties.layer))
        self.pairs = normalised(ties.summed())
        self.whole, self._strength = problem(self.pairs), strengths(self.pairs, np.abs(self.pairs.weight))
        self._halves = Halves(self.pairs, rng)

    def scales(self) -> list[Scale]:
        """Finest first. Those that neither recur nor come near the best are left as sketches."""
        found = {scale.resolution: scale for scale in self._survey()}
        while True:
            best = max(found.values(), key=lambda scale: scale.score)
            # The survey's steps are long, so the best is looked at more closely.
            step = round(2 * math.log2(best.resolution))
            beside = [] if best.is_sketch else [2 ** ((step + side) / 2) for side in (-1, 1)]
            found |= {each: self._sketch(each) for each in beside if each not in found}
            hopeful = [
                scale
                for scale in found.values()
                if scale.is_sketch
                and (scale.recurs or 2 * scale.score >= best.score or scale.resolution in beside)
            ]
            if not hopeful:
                return sorted(found.values(), key=lambda scale: -scale.resolution)
            found |= {scale.resolution: scale for scale in self._completed(hopeful)}

    def at(self, *resolutions: float) -> list[Scale]:
        return self._completed(list(map(self._sketch, resolutions)))

    def relabelled(self, scale: Scale, label: mx.Ints) -> Scale:
        """The same halves with other labels for the whole."""
        breadth = float(np.square(ratio(np.bincount(label, self._strength), self._strength.sum())).sum())
        bound = max((1 - breadth) * self._modularity(label), 0) ** MODULARITY_POWER
        return scale._replace(label=label, bound=bound, breadth=breadth)

    def _survey(self) -> list[Scale]:
        """Sketches on both sides of 1, until nothing more merges or no score could be near the best."""
        found = [self._sketch(1.0)]

        def promise() -> float:
            return float(
                self._halves.ceiling * found[-1].bound / max(*(scale.score for scale in found), 1e-9)
            )

        # A dense network goes from one group to none within a factor of 2. Far from 1, groups hold for longer.
        factors = [2.0, *(2.0**power for power in range(2, len(self._strength).bit_length() + 2, 2))]
        for factor in factors:
            found.append(self._sketch(factor))
            if promise() <= 1:
                break
        for factor in factors:
            found.append(self._sketch(1 / factor))
            if promise() <= 0.5 or self._all_merged(found[-1].label):
                break
        return found

    def _sketch(self, resolution: float) -> Scale:
        halves, recurrence = self._halves.at(resolution)
        return self.relabelled(Scale(resolution, halves[0], halves, recurrence), halves[0])

    def _completed(self, sketches: list[Scale]) -> list[Scale]:
        labels = partitions([at_resolution(self.whole, scale.resolution) for scale in sketches], self._rng)
        return list(map(self.relabelled, sketches, labels))

    def finished(self, scale: Scale) -> mx.Ints:
        """The labels after a last pass. An actor left alone, as by a hub, joins its strongest tie's community."""
        label, pairs = polished(self.whole, scale.label, scale.resolution, self._rng), self.pairs
        near, far = np.append(pairs.source, pairs.target), np.append(pairs.target, pairs.source)
        weight = np.tile(pairs.weight, 2)
        for _ in range(MOST_ROUNDS):
            alone = np.bincount(label).take(label) == 1
            if not len(rows := np.flatnonzero(alone.take(near) & ~alone.take(far) & (weight > 0))):
                break
            joined = main_labels(len(label), near[rows], label.take(far[rows]), weight[rows])
            label = np.where(joined < 0, label, joined)
        return label

    def _all_merged(self, label: mx.Ints) -> bool:
        apart = label.take(self.pairs.source) != label.take(self.pairs.target)
        return not (apart & (self.pairs.weight > 0)).any()

    def _modularity(self, label: mx.Ints) -> float:
        pairs, (_, channel, strength) = self.pairs, self.whole.strengths
        width = len(self.whole.coefficient)
        sums = np.bincount(label.repeat(width) * width + channel, strength).reshape(-1, width)
        inside = 2 * pairs.weight[label.take(pairs.source) == label.take(pairs.target)].sum()
        expected = (np.square(sums).sum(axis=0) * self.whole.coefficient).sum()
        return float(ratio(inside - expected, self._strength.sum()))


def safest(scales: list[Scale]) -> Scale:
    """The scale that agrees most with the good ones. Neighbours often score alike, and chance would pick among them."""
    if not (good := [scale for scale in scales if not scale.is_sketch and scale.score > 0]):
        return min(scales, key=lambda scale: abs(math.log(scale.resolution)))
    shared = np.eye(len(good))
    for one, other in itertools.combinations(range(len(good)), 2):
        shared[one, other] = shared[other, one] = agreement(good[one].label, good[other].label)
    central = int((shared * np.square([scale.score for scale in good])).sum(axis=1).argmax())
    # Clear groups come out at many resolutions, also at some where the halves have lost them.
    alike = itertools.compress(good, shared[central] > 1 - SLIGHT)
    return good[central]._replace(recurrence=max(scale.recurrence for scale in alike))


def peaks(scales: list[Scale], best: Scale) -> list[Scale]:
    """`best`, and the scales that score more than their neighbours and in which most fellows recur."""
    scores = [0.0, *(scale.score for scale in scales), 0.0]
    found = [
        scale
        for scale, before, after in zip(scales, scores, scores[2:], strict=False)
        if before <= scale.score >= after and scale.recurs
    ]
    distinct = [best]
    for scale in sorted(found, key=lambda scale: -scale.score):
        if all(
            scale.n_communities != other.n_communities and agreement(scale.label, other.label) < MOST
            for other in distinct
        ):
            distinct.append(scale)
    return sorted(distinct, key=lambda scale: -scale.resolution)
