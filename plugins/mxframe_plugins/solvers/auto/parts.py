"""The parts of a network that are searched one at a time."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import rank, ratio
from mxframe_plugins.solvers.auto.constants import FEWEST_PAIRS, REPEATS, SAMPLE, SLIGHT, STANDARD_ERRORS
from mxframe_plugins.solvers.auto.judging import Judge
from mxframe_plugins.solvers.auto.scales import Ladder, Scale
from mxframe_plugins.toolkit.compiling import lean_kernel
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import constant, numbers


class Part:
    """Some ties, and what has been worked out about them. In `ties` their actors are numbered afresh."""

    def __init__(self, given: PairedTies, rng: Generator) -> None:
        self.given, self._rng, self.actors = given, rng, given.tied
        self.ties = given.among(self.actors)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.ties, self._rng)

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(self.judge, self._rng)

    @cached_property
    def scales(self) -> list[Scale]:
        return self.ladder.scales()

    @property
    def has_hubs(self) -> bool:
        """Whether an actor runs out of partners, which a block model can mistake for faint groups."""
        pairs = self.ties.only(self.ties.leads)
        return bool(np.bincount(np.append(pairs.source, pairs.target)).max() ** 2 > 2 * len(pairs.pair))

    def within(self, rows: Flags) -> "Part":
        """The flagged ties, as a part of this one."""
        return Part(self.ties.only(rows), self._rng)

    def piece(self) -> "Part | None":
        """A few whole communities, on which a wrong model fails at little cost. None if there is little to save."""
        label = self.judge.together.label
        first, second = label.take(self.ties.source), label.take(self.ties.target)
        inside = np.bincount(first[first == second], minlength=label.max() + 1)
        # The densest that fit the sample come first, as stars would show nothing; then the smallest that do not fit.
        density = ratio(inside, np.bincount(label))
        order = np.argsort(np.where(inside > SAMPLE, inside, -density), kind="stable")
        taken = np.zeros(len(order), dtype=bool)
        taken[order[: np.searchsorted(np.cumsum(inside[order]), SAMPLE // 2) + 1]] = True
        rows = taken.take(first) & taken.take(second)
        return Part(self.given.only(rows), self._rng) if 4 * np.count_nonzero(rows) < len(rows) else None

    def by_actor(self, label: mx.Ints) -> mx.Ints:
        """Labels of the part's actors as labels of all, with -1 for the others."""
        labels = np.full(len(self.actors), -1)
        labels[self.actors] = label
        return labels


class Components:
    """The connected components of the summed layers, numbered from the one with the most tied pairs."""

    def __init__(self, ties: PairedTies, rng: Generator) -> None:
        self._ties, self._rng, root = ties, rng, numbers(ties.n_vertices)
        _connect(constant(ties.source), constant(ties.target), root)
        roots, label = rank(root.view(np.int32), ties.n_vertices)
        sizes = np.bincount(label.take(ties.source[ties.leads]), minlength=len(roots))
        order = np.argsort(-sizes, kind="stable")
        #: The number of tied pairs in each.
        self.sizes = sizes[order][: np.count_nonzero(sizes)]
        #: The component of each actor, or -1 if it has no tie.
        self.label = np.where(sizes > 0, np.argsort(order, kind="stable"), -1).take(label)

    @property
    def large(self) -> mx.Ints:
        """Those that are large enough to test, or no slivers beside the largest."""
        return np.flatnonzero(self.sizes >= min(FEWEST_PAIRS, SLIGHT * self.sizes[0]))

    def part(self, components: mx.Ints) -> Part:
        chosen = np.isin(self.label, components)
        whole = (chosen | (self.label < 0)).all()
        return Part(self._ties if whole else self._ties.only(chosen.take(self._ties.source)), self._rng)

    def worth_searching(self) -> list[mx.Ints]:
        """Those near the largest, and those whose own groups predict held-out pairs: a few alone, the rest as one."""
        chosen = np.flatnonzero(2 * self.sizes >= self.sizes[0])
        if len(others := self.large[len(chosen) :]):
            part = self.part(others)
            pairs = part.ties.summed()
            pairs = pairs._replace(
                layer=self.label[part.actors].take(pairs.source), n_layers=int(others[-1]) + 1
            )
            chosen = np.append(chosen, np.flatnonzero(Judge(pairs, self._rng).alone > STANDARD_ERRORS))
        return np.split(chosen, range(1, min(len(chosen), REPEATS)))


@lean_kernel
def _connect(source: Index, target: Index, root: Index) -> None:
    """Point each vertex to the lowest one in its component. SciPy would first build and transpose a matrix."""
    for tie in range(len(source)):
        one, other = source[tie], target[tie]
        while root[one] != root[other]:
            if root[one] < root[other]:
                one, other = other, one
            # Rem's method: the path with the higher parent is spliced into the other.
            root[one], one = root[other], root[one]
    for vertex in range(len(root)):
        root[vertex] = root[root[vertex]]
