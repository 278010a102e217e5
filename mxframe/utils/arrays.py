"""Array routines for the data types, the studies and any plugin."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mxframe.errors import DataError
from mxframe.utils.threads import share_out, thread_count

T = TypeVar("T")
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]

#: Temporary arrays of this length stay in the cache, and are not asked of the system afresh.
_BLOCK = 1 << 17


def frozen(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous read-only array: one layout, so that a kernel compiles once. A copy, if `values` can change."""
    array = np.ascontiguousarray(values, dtype=dtype)
    is_new = isinstance(values, np.ndarray) and array is not values and array.base is None
    return sealed(array if is_new or not can_change(array) else array.copy())


def sealed(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array of one's own read-only, so that `frozen` need not copy it."""
    array.flags.writeable = False
    return array


def can_change(array: NDArray[Any]) -> bool:
    """Whether the array is writable, or a view of one that is."""
    return array.flags.writeable or (isinstance(array.base, np.ndarray) and can_change(array.base))


def frozen_ints(values: ArrayLike) -> Ints:
    return frozen(values, np.int32)


def frozen_floats(values: ArrayLike) -> Floats:
    return frozen(values, np.float64)


def positions(values: ArrayLike, bound: int, what: str) -> Ints:
    """Check that the values are integers in [0, bound), since kernels index with them unchecked."""
    return checked_positions(values, bound, what).astype(np.int64, copy=False)


def checked_positions(values: ArrayLike, bound: int, what: str) -> Ints:
    """`positions`, except that 32-bit integers are not widened."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise DataError(
            f"{what} must be a flat sequence of integers, not {array.dtype} of shape {array.shape}"
        )
    if array.size and (array.min() < 0 or array.max() >= bound):
        wrong = array[(array < 0) | (array >= bound)][0]
        raise DataError(f"{what} must be from 0 to {bound - 1}, but one is {wrong}")
    return array if array.dtype == np.int32 else array.astype(np.int64, copy=False)


def reals(values: ArrayLike, what: str) -> Floats:
    """As floats, refusing what NumPy would cut down to a float: complex numbers and times."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "cmM":
            return array.astype(np.float64, copy=False)
        cause = f"they are {array.dtype}"
    except (ValueError, TypeError, OverflowError) as error:
        cause = str(error)
    raise DataError(f"{what} must be real numbers: {cause}")


def blockwise(function: Callable[..., Any], dtype: DTypeLike, *columns: NDArray[Any]) -> NDArray[Any]:
    """`function(*columns)` for a function that treats each row alone: in blocks and on threads, if they are long."""
    if (length := len(columns[0])) <= 2 * _BLOCK:
        return np.asarray(function(*columns), dtype)
    result = np.empty(length, dtype)

    def fill(starts: NDArray[Any]) -> None:
        for start in starts.tolist():
            result[start : start + _BLOCK] = function(*(column[start : start + _BLOCK] for column in columns))

    starts = np.arange(0, length, _BLOCK)
    share_out(fill, np.array_split(starts, min(thread_count(), len(starts))))
    return result


def each_column(function: Callable[[NDArray[Any]], T], columns: Sequence[NDArray[Any]]) -> list[T]:
    """`function` of each column: on threads, if several are long."""
    if sum(len(column) > 2 * _BLOCK for column in columns) < 2:
        return [function(column) for column in columns]
    return share_out(function, columns)


def sort_keys(keys: NDArray[Any]) -> None:
    """Sort integers in place, on threads if there are many."""
    if len(keys) > 2 * _BLOCK and (threads := min(thread_count(), len(keys) // _BLOCK)) > 1:
        parts = [keys]
        while len(parts) < threads:
            share_out(lambda part: part.partition(len(part) // 2), parts)
            parts = [half for part in parts for half in np.split(part, [len(part) // 2])]
        share_out(np.ndarray.sort, parts)
    else:
        keys.sort()


def rank(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's position among them. Keys lie in [0, bound)."""
    distinct, (position,) = ranks([keys], bound)
    return distinct, position


def ranks(columns: Sequence[Ints], bound: int, dtype: DTypeLike = np.int64) -> tuple[Ints, list[Ints]]:
    """`rank` for the keys of several columns together. A column that is its own ranks is returned as it is."""
    lengths = list(map(len, columns))
    if bound > 8 * sum(lengths) + 1024:
        distinct, position = np.unique(np.concatenate(columns), return_inverse=True)
        return distinct, np.split(position.astype(dtype, copy=False), np.cumsum(lengths[:-1], dtype=int))
    # An array for each column, since threads that wrote to one would fight over its cache lines.
    distinct = reduce(np.logical_or, each_column(lambda keys: marked(keys, bound), columns)).nonzero()[0]
    if len(distinct) == bound:
        return distinct, list(columns)
    position = np.empty(bound, dtype=dtype)
    position[distinct] = np.arange(len(distinct))
    return distinct, [blockwise(position.take, dtype, keys) for keys in columns]


def marked(keys: Ints, bound: int) -> NDArray[np.bool_]:
    """Which numbers in [0, bound) are among the keys."""
    seen = np.zeros(bound, dtype=bool)
    for start in range(0, len(keys), _BLOCK):
        seen[keys[start : start + _BLOCK].astype(np.intp, copy=False)] = True
    return seen


def pack(high: NDArray[np.integer[Any]], low: NDArray[np.integer[Any]]) -> Ints:
    """One sortable key for each pair."""
    keys: Ints = np.left_shift(high, 32, dtype=np.int64)
    keys |= low
    return keys


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    return blockwise(lambda some: some >> 32, np.int32, keys), keys.astype(np.int32)


def narrow_keys(high: Ints, low: Ints) -> tuple[NDArray[Any], Callable[[NDArray[Any]], tuple[Ints, Ints]]]:
    """`pack` in 32 bits where the pairs fit, which sort twice as fast, and the `unpack` that goes with it."""
    least, most = (int(high.min()), int(high.max())) if len(high) else (0, 0)
    bits = int(low.max(initial=0)).bit_length()
    if (most - least) << bits >= 2**32:
        return blockwise(pack, np.int64, high, low), unpack
    keys = (high - least).astype(np.uint32) << bits
    keys |= low.astype(np.uint32)
    return keys, lambda some: (
        (some >> bits).astype(np.int32) + least,
        (some & (2**bits - 1)).astype(np.int32),
    )


def locate(sorted_keys: Ints, keys: Ints) -> Ints:
    """Each key's position among the sorted keys, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    position = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[position] == keys, position, -1)


def run_starts(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Flags the first of each run of equal values."""
    is_first = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return is_first


def totals(keys: Ints, weights: Floats | None = None) -> tuple[Ints, Floats]:
    """The distinct keys in order, with their summed weights or counts, whatever the input order."""
    if weights is None or len(keys) <= 8 * _BLOCK:
        return _totals(keys, weights)
    # Sorting all at once would outgrow the cache and keep Ctrl-C waiting, so each range of keys is taken alone.
    least, most = int(keys.min()), int(keys.max())
    shift = max((most - least).bit_length() - 7, 0)
    count = (most >> shift) - (least >> shift) + 1

    def dealt(start: int) -> list[list[NDArray[Any]]]:
        rows = slice(start, start + 4 * _BLOCK)
        bucket = ((keys[rows] >> shift) - (least >> shift)).astype(np.uint8)
        order, cuts = np.argsort(bucket, kind="stable"), np.cumsum(np.bincount(bucket, minlength=count))[:-1]
        return [np.split(column[rows].take(order), cuts) for column in (keys, weights)]

    blocks = share_out(dealt, range(0, len(keys), 4 * _BLOCK))
    ranged = share_out(
        lambda at: _totals(*(np.concatenate([block[column][at] for block in blocks]) for column in (0, 1))),
        range(count),
    )
    distinct, summed = map(np.concatenate, zip(*ranged, strict=True))
    return distinct, summed


def _totals(keys: Ints, weights: Floats | None) -> tuple[Ints, Floats]:
    if weights is None:
        sort_keys(keys := keys.copy())
    else:
        order = np.argsort(keys)  # ties are harmless: equal keys are sorted by weight below
        keys, weights = keys[order], weights[order]
    boundary = np.append(run_starts(keys), True)
    if boundary.all():
        return keys, np.ones(len(keys)) if weights is None else weights
    bounds = boundary.nonzero()[0]
    starts = bounds[:-1]
    if weights is None:
        return blockwise(keys.take, keys.dtype, starts), blockwise(
            np.subtract, np.float64, bounds[1:], starts
        )
    counts = np.diff(bounds)
    # A sum of three or more floats depends on their order.
    many = ranges(starts[counts > 2], counts[counts > 2])
    weights[many] = weights[many][np.lexsort((weights[many], keys[many]))]
    with np.errstate(over="ignore"):
        return keys[starts], np.add.reduceat(weights, starts)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each pair, concatenated."""
    before = np.cumsum(counts) - counts
    positions: Ints = np.repeat(starts - before, counts) + np.arange(counts.sum())
    return positions


def offsets(groups: Ints, count: int) -> Ints:
    """Where each group starts once sorted, and where the last one ends."""
    return frozen(np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=count))]), np.int64)


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One number for each unordered pair, which sorts by the lower end and then by the higher."""
    return blockwise(lambda u, v: pack(np.minimum(u, v), np.maximum(u, v)), np.int64, first, second)


def number_rows(columns: Iterable[NDArray[Any]]) -> Ints:
    """Number the distinct rows of a table of integers from 0."""
    numbers, *others = (pd.factorize(column)[0] for column in columns)
    for other in others:
        numbers = pd.factorize(numbers * len(other) + other)[0]
    return np.asarray(numbers, dtype=np.int32)


def main_labels(n_owners: int, owner: Ints, label: Ints, weight: Floats | None = None) -> Ints:
    """For each owner, the label with most of its rows or of their weight: the lowest on a tie, and -1 if none."""
    main = np.full(n_owners, -1)
    main[owner] = label
    if (main[owner] == label).all():
        return main
    pairs, pair = np.unique(pack(owner, label), return_inverse=True)
    owner, label = unpack(pairs[np.argsort(-np.bincount(pair, weight), kind="stable")])
    owners, first = np.unique(owner, return_index=True)
    main[owners] = label[first]
    return main


def ratio(part: Any, whole: Any, otherwise: float = 0.0) -> Floats:
    """The quotients, with `otherwise` where the whole is not positive."""
    quotient: Floats = np.full(np.broadcast(part, whole).shape, float(otherwise))
    np.divide(part, whole, out=quotient, where=np.asarray(whole) > 0)
    return quotient
