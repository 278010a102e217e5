"""One level of the optimiser: units, the ties between them, and their strengths in the null model."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe.utils.threads import share_out, thread_count
from mxframe_plugins.toolkit.compiling import either, lean_kernel, prefetch
from mxframe_plugins.toolkit.modularity import kernels
from mxframe_plugins.toolkit.modularity.kernels import Index

_ARCS_WORTH_A_THREAD = 100_000
#: How many edges, or rows, ahead their memory is asked for.
_AHEAD = 16


def numbers(count: int) -> Index:
    return np.arange(count, dtype=np.uint32)


def constant(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view with unsigned indices, so that a kernel sees one type whoever made the array."""
    if array.dtype.kind == "i":
        array = array.view(np.uint32) if array.itemsize == 4 else array.astype(np.uint32)
    view = array.view()
    view.flags.writeable = False
    return view


def shares(count: int, n_arcs: int, threads: int = 1) -> list[slice]:
    """Equal ranges of items that share these arcs, a kernel call each, and as many for each thread."""
    calls = threads * (n_arcs // (threads * kernels.ARCS_PER_CALL) + 1)
    return [slice(count * call // calls, count * (call + 1) // calls) for call in range(calls)]


def threads_for(n_arcs: int, n_units: int = 0) -> int:
    """Each thread keeps a number per unit, and must have enough arcs to pay for that and for its start."""
    most = n_arcs // (_ARCS_WORTH_A_THREAD + 2 * n_units)
    return min(most, thread_count()) if most > 1 else 1


class Edges(NamedTuple):
    """Undirected edges, which may repeat. `unit` gives the unit of each end."""

    source: NDArray[np.integer[Any]]
    target: NDArray[np.integer[Any]]
    weight: mx.Floats
    unit: Index


class Rows(NamedTuple):
    """A sparse matrix by rows."""

    starts: Index
    column: Index
    value: mx.Floats

    @classmethod
    def linking(cls, n_units: int, parts: Sequence[Edges]) -> "Rows":
        """The symmetric matrix of the edges between different units."""
        n_edges = sum(len(part.weight) for part in parts)
        threads = threads_for(2 * n_edges, n_units)
        pieces = [
            Edges(*map(constant, (part.source[some], part.target[some], part.weight[some], part.unit)))
            for part in parts
            for some in shares(len(part.weight), 2 * len(part.weight), threads)
            if some.stop > some.start
        ]
        if n_units**2 < n_edges:
            return cls._summing(n_units, pieces)
        # Each thread takes a run of pieces and fills its own stretch of every row, so rows keep the edges' order.
        runs: list[list[Edges]] = [[] for _ in range(threads)]
        before = 0
        for edges in pieces:
            runs[(2 * before + len(edges.weight)) * threads // (2 * n_edges)].append(edges)
            before += len(edges.weight)
        starts, cursors = np.zeros(n_units + 1, np.uint32), np.zeros((threads, n_units), np.uint32)

        def over_edges(step: Callable[..., None], *more: Any) -> None:
            def run(thread: int) -> None:
                for edges in runs[thread]:
                    mx.progress()
                    step(*edges, cursors[thread], *more)

            share_out(run, range(threads))

        over_edges(_count_arcs)
        _start_rows(cursors, starts)
        rows = cls(starts, np.empty(starts[-1], dtype=np.uint32), np.empty(starts[-1]))
        over_edges(_place_arcs, rows.column, rows.value)
        return rows

    @classmethod
    def _summing(cls, n_units: int, pieces: Sequence[Edges]) -> "Rows":
        """Where edges outnumber the pairs of units, a full table sums the repeats."""
        table = np.zeros((n_units, n_units))
        for edges in pieces:
            mx.progress()
            _tabulate(edges, table)
        table += table.T
        np.fill_diagonal(table, 0.0)
        row, column = table.nonzero()
        starts = np.searchsorted(row, np.arange(n_units + 1))
        return cls(starts.astype(np.uint32), column.astype(np.uint32), table[row, column])

    @classmethod
    def dense(cls, columns: mx.Floats, n_rows: int) -> "Rows":
        """The matrix with these columns. Rows past their end are empty."""
        width, length = columns.shape
        starts = np.minimum(numbers(n_rows + 1), length) * np.uint32(width)
        column = np.empty((length, width), dtype=np.uint32)
        column[:] = numbers(width)
        return cls(starts, column.ravel(), columns.T.flatten())

    def added(self, group: Index, n_groups: int, width: int | None = None) -> "Rows":
        """The sum of each group's rows. Without a `width`, columns are grouped too and the diagonal is dropped."""
        size = n_groups if width is None else width
        members, rename = Members.of(group, n_groups), group if width is None else numbers(width)

        def add(piece: tuple[int, int, int]) -> Rows:
            mx.progress()
            first, stop, most = piece
            # Memory that is never touched costs nothing.
            sums = np.zeros(stop - first + 1, np.uint32), np.empty(most + 1, np.uint32), np.empty(most + 1)
            count = _add_rows(*self, *sums, *members, rename, np.zeros(size, np.uint32), first, width is None)
            return Rows(sums[0], sums[1][:count], sums[2][:count])

        n_arcs = len(self.column)
        n_pieces = len(shares(n_groups, n_arcs, threads_for(n_arcs, size)))
        if n_pieces == 1:
            return add((0, n_groups, n_arcs))
        # Groups differ much in size, so the ranges are evened out by their arcs.
        before = np.append(0, np.bincount(group, np.diff(self.starts), n_groups).cumsum()).astype(np.int64)
        cuts = [*np.searchsorted(before, np.arange(n_pieces) * n_arcs // n_pieces).tolist(), n_groups]
        pieces = [(first, stop, int(before[stop] - before[first])) for first, stop in pairwise(cuts)]
        return Rows._stacked(dict(enumerate(share_out(add, pieces))))

    @classmethod
    def _stacked(cls, parts: dict[int, "Rows"]) -> "Rows":
        """The parts 0, 1, ... below each other. Each is let go once it is copied, so that memory holds it once."""
        lengths = [np.diff(part.starts) for part in parts.values()]
        starts = np.concatenate([numbers(1), *lengths]).cumsum(dtype=np.uint32)
        cuts = np.cumsum([0, *(len(part.column) for part in parts.values())])
        rows = cls(starts, np.empty(cuts[-1], np.uint32), np.empty(cuts[-1]))

        def copy(at: int) -> None:
            mx.progress()
            _, rows.column[cuts[at] : cuts[at + 1]], rows.value[cuts[at] : cuts[at + 1]] = parts.pop(at)

        share_out(copy, list(parts))
        return rows


class Members(NamedTuple):
    """Group g has the rows `rows[starts[g]:starts[g + 1]]`, in increasing order."""

    starts: Index
    rows: Index

    @classmethod
    def of(cls, group: Index, n_groups: int) -> "Members":
        members = cls(np.zeros(n_groups + 1, np.uint32), np.empty(len(group), np.uint32))
        _list_members(group, *members)
        return members


class Level(NamedTuple):
    """Two units in one community score their tie, less `coefficient[k]` times their strengths in each channel k."""

    ties: Rows
    strengths: Rows
    coefficient: mx.Floats
    #: Whether a tie, or the sum over channels, may be negative. The search then takes no short cuts.
    signed: bool = False

    @property
    def n_units(self) -> int:
        return len(self.ties.starts) - 1

    def merged(self, group: Index, n_groups: int) -> "Level":
        strengths = self.strengths.added(group, n_groups, len(self.coefficient))
        return Level(self.ties.added(group, n_groups), strengths, self.coefficient, self.signed)


def strengths_of(
    n: int, source: mx.Ints, target: mx.Ints, weight: NDArray[np.floating] | None
) -> tuple[mx.Floats, mx.Floats]:
    """Out- plus in-strength, so that a loop counts twice, and out- less in-strength."""
    leaving, entering = (
        np.bincount(end, weight, n).astype(np.float64, copy=False) for end in (source, target)
    )
    return leaving + entering, leaving - entering


@lean_kernel
def _tabulate(edges: Edges, table: mx.Floats) -> None:
    for edge in range(len(edges.source)):
        table[edges.unit[edges.source[edge]], edges.unit[edges.target[edge]]] += edges.weight[edge]


@lean_kernel
def _count_arcs(source: Index, target: Index, _: mx.Floats, unit: Index, degree: Index) -> None:
    """Add the edges between different units to the degrees of both."""
    for edge in range(len(source)):
        u, v = unit[source[edge]], unit[target[edge]]
        degree[u] += u != v
        degree[v] += u != v


@lean_kernel
def _start_rows(cursors: Index, starts: Index) -> None:
    """Turn each thread's degrees into the places at which it starts to write."""
    place = 0
    for unit in range(cursors.shape[1]):
        for thread in range(cursors.shape[0]):
            cursors[thread, unit], place = place, place + cursors[thread, unit]
        starts[unit + 1] = place


@lean_kernel
def _place_arcs(
    source: Index,
    target: Index,
    weight: mx.Floats,
    unit: Index,
    cursor: Index,
    column: Index,
    value: mx.Floats,
) -> None:
    """Write the edges between different units into the rows of both."""
    for edge in range(len(source)):
        if edge + 2 * _AHEAD < len(source):
            prefetch(cursor, unit[target[edge + 2 * _AHEAD]])
            soon = cursor[unit[target[edge + _AHEAD]]]
            prefetch(column, soon)
            prefetch(value, soon)
        u, v = unit[source[edge]], unit[target[edge]]
        if u != v:
            here, there = cursor[u], cursor[v]
            cursor[u], cursor[v] = here + 1, there + 1
            column[here], column[there] = v, u
            value[here] = value[there] = weight[edge]


@lean_kernel
def _list_members(group: Index, starts: Index, rows: Index) -> None:
    for row in range(len(group)):
        starts[group[row]] += 1
    for later in range(1, len(starts)):
        starts[later] += starts[later - 1]
    for row in range(len(group) - 1, -1, -1):
        starts[group[row]] -= 1
        rows[starts[group[row]]] = row


@lean_kernel
def _add_rows(*flat: Any) -> Any:
    """Write the sums of the rows of consecutive groups, and return the number of their entries.

    Flat arguments cost less to pass than named tuples do. `place` has each new column's last entry, from 1.
    """
    starts, column, value, sum_starts, sum_column, sum_value = flat[:6]
    member_starts, member, rename, place, first_group, drop_diagonal = flat[6:]
    count = np.uint32(0)
    for at in range(len(sum_starts) - 1):
        group = first_group + at
        begin, end, dropped = count, count, np.uint32(group if drop_diagonal else -1)
        for step in range(member_starts[group], member_starts[group + 1]):
            if step + _AHEAD < len(member):
                prefetch(starts, member[step + _AHEAD])
                for offset in range(0, 48, 8):
                    prefetch(column, starts[member[step + _AHEAD // 2]] + offset)
                    prefetch(value, starts[member[step + _AHEAD // 2]] + offset)
                if len(rename) > kernels.UNITS_IN_CACHE:
                    for entry in range(starts[member[step + 1]], starts[member[step + 1] + 1]):
                        prefetch(rename, column[entry])
            for entry in range(starts[member[step]], starts[member[step] + 1]):
                # Written at once and kept only if wanted: a branch here would be mispredicted half the time.
                renamed = rename[column[entry]]
                sum_column[end], sum_value[end] = renamed, value[entry]
                end = np.uint32(end + (renamed != dropped))
        # Repeats are added up in place. All between the sums and the entry being read is zero.
        for entry in range(begin, end):
            renamed, weight, sum_value[entry] = sum_column[entry], sum_value[entry], 0.0
            is_new = place[renamed] <= begin
            count = np.uint32(count + is_new)
            place[renamed] = following = either(is_new, count, place[renamed])
            sum_column[np.uint32(following - 1)] = renamed
            sum_value[np.uint32(following - 1)] += weight
        sum_starts[at + 1] = count
    return count
