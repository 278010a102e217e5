"""The distinct values of columns of text, found in steps that fit the cache and that Ctrl-C can come between."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import mxframe as mx
from mxframe.utils.arrays import offsets
from mxframe.utils.threads import share_out

#: The rows that are taken at a time, and those that are looked up in one table.
_PIECE, _BUCKET = 2**17, 2**20


class _Dealt(NamedTuple):
    """A piece of a column, in the order of the buckets."""

    values: pa.Array
    #: Where each bucket starts among the values.
    cuts: mx.Ints
    #: For each run of equal rows, where its value is and how long it is.
    place: mx.Ints
    lengths: mx.Ints


def pieces(text: pa.ChunkedArray) -> list[pa.Array]:
    """Short stretches that make up the column; at least one."""
    parts = [chunk[start : start + _PIECE] for chunk in text.chunks for start in range(0, len(chunk), _PIECE)]
    return parts or [pa.array([], text.type)]


def encoded(columns: Sequence[pa.ChunkedArray]) -> tuple[pa.Array, list[mx.Ints]]:
    """The distinct values of columns of one type, and each column as positions among them. A null is a value."""
    parts = [piece for column in columns for piece in pieces(column)]
    ends = np.cumsum([len(column) for column in columns])
    n_buckets = min(int(ends[-1]) // _BUCKET, 255)
    values, codes = _in_one_table(parts) if n_buckets < 2 else _in_buckets(parts, n_buckets)
    return values, np.split(codes, ends[:-1])


def _in_one_table(parts: Iterable[pa.Array]) -> tuple[pa.Array, mx.Ints]:
    text = pa.chunked_array(parts)
    if not len(text):
        return pa.array([], text.type), np.empty(0, np.int32)
    chunks = pc.dictionary_encode(text, null_encoding="encode").chunks
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def _in_buckets(parts: list[pa.Array], n_buckets: int) -> tuple[pa.Array, mx.Ints]:
    """Equal values fall into one bucket, so that each bucket can have a small table of its own."""
    dealt = share_out(lambda part: _dealt(part, n_buckets), parts)
    cuts = np.array([each.cuts for each in dealt])
    tables = share_out(
        lambda at: _in_one_table(each.values[each.cuts[at] : each.cuts[at + 1]] for each in dealt),
        range(n_buckets),
    )
    first_code = np.cumsum([0, *(len(values) for values, _ in tables)]).tolist()
    by_piece = [
        np.split(np.add(codes, first, out=codes), np.cumsum(sizes[:-1]))
        for (_, codes), first, sizes in zip(tables, first_code, np.diff(cuts).T, strict=False)
    ]
    codes, starts = np.empty(sum(map(len, parts)), np.int32), np.cumsum([0, *map(len, parts)])

    def collect(at: int) -> None:
        own = np.concatenate([bucket[at] for bucket in by_piece])
        codes[starts[at] : starts[at + 1]] = np.repeat(own.take(dealt[at].place), dealt[at].lengths)

    share_out(collect, range(len(parts)))
    return pa.concat_arrays([values for values, _ in tables]), codes


def _dealt(part: pa.Array, n_buckets: int) -> _Dealt:
    # Sorted columns repeat themselves, and a run is looked up once.
    runs = pc.run_end_encode(part)
    bucket = (_byte_sums(runs.values) % n_buckets).astype(np.uint8)
    order = np.argsort(bucket, kind="stable")
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    lengths = np.diff(runs.run_ends.to_numpy(), prepend=np.int32(0))
    return _Dealt(runs.values.take(order), offsets(bucket.astype(np.int32), n_buckets), place, lengths)


def _byte_sums(values: pa.Array) -> mx.Ints:
    """A crude hash, which only needs to spread the values."""
    _, bounds, content = values.cast(pa.large_string()).buffers()
    starts = np.frombuffer(bounds, np.int64, len(values) + 1)
    sums = np.add.reduceat(
        np.append(np.frombuffer(content, np.uint8, starts[-1]), np.uint8(0)), starts[:-1], dtype=np.uint8
    )
    # To `reduceat`, an empty stretch is its next byte.
    return np.where(starts[1:] > starts[:-1], sums, 0)
