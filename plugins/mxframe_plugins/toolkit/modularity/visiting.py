"""The rounds in which units or strands are visited, in calls short enough to interrupt."""

import itertools

import numpy as np

import mxframe as mx
from mxframe.utils.threads import share_out
from mxframe_plugins.toolkit.modularity.kernels import ARCS_PER_CALL, Flags, Index
from mxframe_plugins.toolkit.modularity.level import Level, Members, numbers, threads_for
from mxframe_plugins.toolkit.modularity.moves import grant_wishes, visit_strands, visit_units
from mxframe_plugins.toolkit.modularity.workspaces import Candidates, Cut, Offers, Partition, Queue, Strands

#: With so many ties per unit, a first sweep from singletons unsettles nearly all.
_MANY_TIES = 16
#: Moves stop early if a sweep, of at least so many arcs, leaves so many units waiting for each that it moved.
_ALWAYS_READ, _UNSETTLED_PER_MOVE = 200_000, 16
#: Units choose at the same time in batches of this part of a sweep, if that is so many arcs or more.
_BATCHES, _ARCS_WORTH_A_BATCH = 16, 400_000
#: From singletons, further sweeps only let borders creep, or let the first large community flood the others before they
#: have formed. Merging first lets all grow at one pace.
_SWEEPS_FROM_SINGLETONS = 2
_NOBODY = numbers(0)


def move_units(
    level: Level, label: Index, order: Index, fixed: Flags, within: Index, sweeps: int | None
) -> bool:
    """Move units in place, first in this order, until none or hardly any gains, or all arcs are read `sweeps` times.

    A unit is visited again once its neighbours' moves may have used up the lead of its community.
    Given `within`, this is Leiden's refinement: only units that are still alone move, and only to others with the
    same `within`. Returns whether the moves were cut short.
    """
    n = level.n_units
    if n_fixed := int(np.count_nonzero(fixed)):
        order[: n - n_fixed] = order[~fixed.take(order)]
    visits = _Visits(level, label, order, n - n_fixed, within)
    sweep = len(level.ties.column) + n
    alone = not (n_fixed or len(within)) and bool((label == numbers(n)).all())
    # Where all start alone and have many ties, the first sweep unsettles nearly all: finding out whom would not pay.
    blind = alone and sweep > _MANY_TIES * n
    most = sweeps or (_SWEEPS_FROM_SINGLETONS if alone else None)
    for number in itertools.count(1):
        arcs = sweep if sweeps or blind else max(sweep, _ALWAYS_READ)
        moves = visits.read(arcs, blind, last=bool(len(within)) or number == sweeps)
        # On a dense level a few moves unsettle everyone, again and again, for next to no gain.
        futile = visits.length > _UNSETTLED_PER_MOVE * moves
        if blind and moves:
            visits.slack[:], visits.head, visits.length, blind = -np.inf, 0, n, False
        if futile or not visits.length or number == most:
            break
    return bool(visits.length) and not futile


class _Visits:
    """The queue of a level's units, as in `Queue`, and what the kernels need to work it off."""

    def __init__(self, level: Level, label: Index, order: Index, length: int, within: Index) -> None:
        n, n_arcs = level.n_units, len(level.ties.column)
        self.units, self.slack, self.head, self.length = order, np.full(n, -np.inf), 0, length
        self._level, self._partition, self._within = level, Partition.blank(level, label), within
        self._shared = *level.ties, *level.strengths, level.coefficient, level.signed, *self._partition
        # Whether there are batches depends on the level alone, so the result is the same on any number of threads.
        self._batch = 0 if len(within) else min((n_arcs + n) // _BATCHES, ARCS_PER_CALL)
        if self._batch < _ARCS_WORTH_A_BATCH:
            # No row is longer than all together, and memory that is never touched costs nothing.
            self._batch, self._candidates = 0, [Candidates.of(n, n_arcs)]
        else:
            # A unit may be queued again before its wish is granted, so the ring needs a spare slot.
            self.units, self._cost = np.append(order, order[:1]), np.diff(level.ties.starts) + 1
            self._candidates = [
                Candidates.of(n, int(self._cost.max())) for _ in range(threads_for(self._batch))
            ]
            # With no arcs to read, this only fills in the partition, which threads cannot do together.
            self._one_by_one(0, False)

    def read(self, arcs: int, blind: bool, last: bool) -> int:
        """Visit units until so many arcs are read or none waits, and return the number of moves."""
        moves = 0
        while self.length and arcs > 0:
            mx.progress()
            if self._batch and self.length * _BATCHES >= len(self.units):
                read, moved = self._together(min(arcs, self._batch), blind)
            else:
                read = min(arcs, ARCS_PER_CALL)
                moved = self._one_by_one(read, not (blind or last))
            arcs, moves = arcs - read, moves + moved
        return moves

    def _one_by_one(self, arcs: int, queueing: bool) -> int:
        queue = self.units, self.slack, self.head, self.length
        self.head, self.length, moves = visit_units(
            *self._shared, *queue, *self._candidates[0], self._within, _NOBODY, queueing, arcs
        )
        return moves

    def _together(self, arcs: int, blind: bool) -> tuple[int, int]:
        """A batch chooses, on threads, while nobody moves. Returns the numbers of arcs read and of moves then made."""
        n, threads = len(self.units), len(self._candidates)
        units = self.units[self.head : self.head + min(self.length, n // _BATCHES + 1)]
        reach = self._cost.take(units).cumsum(dtype=np.int64)
        units = units[: np.searchsorted(reach, arcs) + 1]
        read, wishes = int(reach[len(units) - 1]), np.empty_like(units)
        cuts = np.searchsorted(reach, np.arange(threads + 1) * read // threads, "right").tolist()

        def choose(thread: int) -> None:
            queue = units, self.slack, cuts[thread], cuts[thread + 1] - cuts[thread]
            visit_units(*self._shared, *queue, *self._candidates[thread], _NOBODY, wishes, False, read)

        share_out(choose, range(threads))
        self.head, self.length = (self.head + len(units)) % n, self.length - len(units)
        restless = np.flatnonzero(wishes != self._partition.label.take(units))
        queue = Queue(self.units, self.slack, self.head, self.length)
        self.length, moves = grant_wishes(
            self._level, self._partition, queue, units.take(restless), wishes.take(restless), blind
        )
        return read, moves


def move_strands(level: Level, label: Index, strand: Index, order: Index, fixed: Flags) -> None:
    """Move stretches of strands in place, first in this order, until none gains. `strand` has that of each unit."""
    n, n_strands = level.n_units, len(order)
    strands = Strands(strand, Members.of(strand, n_strands), fixed)
    most_units = int(np.bincount(strand).max())
    most_arcs = int(np.bincount(strand, np.diff(level.ties.starts)).max())
    (place, community), (pull, promise) = np.zeros((2, most_arcs + 1), np.uint32), np.zeros((2, n))
    offers = Offers(place, community, np.empty(most_arcs + 1), pull, promise)
    cut, partition = Cut.of(most_units, most_arcs, n), Partition.blank(level, label)
    queue = Queue(order, np.full(n_strands, -np.inf), 0, n_strands)
    while queue.length:
        mx.progress()
        head, length = visit_strands(level, partition, queue, strands, offers, cut, ARCS_PER_CALL)
        queue = Queue(order, queue.slack, head, length)
