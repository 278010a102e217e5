"""Rows of values between separators, as a frame of text that knows the line of each row."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import mxframe as mx
from mxframe.utils.threads import share_out
from mxframe_plugins.formats.common import cells
from mxframe_plugins.formats.common.lines import split
from mxframe_plugins.formats.common.text import count_lines, shown

_BLOCK = 2**23


def frame(text: bytearray, start: int, separator: str, header: Sequence[str], first: int) -> pd.DataFrame:
    """The rows from the byte `start` on, which opens the line `first`."""
    body = memoryview(text)[start:]
    if not (n_lines := count_lines(body)):
        return cells.frame_of_rows([], header, np.arange(0))
    cells.check_size(len(header), n_lines, len(body))
    try:
        parts = share_out(lambda part: _parsed(part, separator, len(header)), _stretches(text, start))
    except pa.ArrowInvalid as error:
        _row_starts(body, separator, first)
        raise mx.DataError(f"it cannot be read as a table: {error}") from None
    n_rows, uneven = 0, dict[int, str]()
    for part, odd in parts:
        uneven |= {n_rows + at: row for at, row in odd.items()}
        n_rows += part.num_rows + len(odd)
    table = pa.concat_tables([part for part, _ in parts])
    line = pd.RangeIndex(first, first + n_rows) if n_rows == n_lines else _row_starts(body, separator, first)
    if len(line) != n_rows:
        raise mx.DataError("its quotes do not pair up, so its rows cannot be told apart")
    if not uneven:
        return cells.frame(table.columns, header, line)
    rows = [split(row, separator) for row in uneven.values()]
    for at, row in zip(uneven, rows, strict=True):
        if any(row[len(header) :]) and not row[0].startswith(("# ", "% ")):
            raise mx.DataError(
                f"line {line[at]}: {len(row)} values for {len(header)} columns: {shown(uneven[at])}; "
                f"a name or a decimal comma with {separator!r} in it needs quotes"
            )
    even = cells.frame(table.columns, header, line.delete(list(uneven)))
    padded = cells.frame_of_rows(rows, header, line[list(uneven)]).astype(pd.ArrowDtype(pa.string()))
    return pd.concat([even, padded]).sort_index()


def _stretches(text: bytearray, start: int) -> list[memoryview]:
    """Parts that can be parsed alone. With quotes, the end of a line may not be the end of a row."""
    cuts = [start]
    if text.find(b'"', start) < 0:
        while 0 < (cut := text.find(b"\n", cuts[-1] + _BLOCK) + 1) < len(text):
            cuts.append(cut)
    return [memoryview(text)[part] for part in map(slice, cuts, [*cuts[1:], None])]


def _parsed(part: memoryview, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows of this width, and by their positions the text of the others."""
    positions = [str(position) for position in range(width)]
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(part)),
        # Only a single thread knows the number of a row.
        pyarrow.csv.ReadOptions(column_names=positions, use_threads=False, block_size=_BLOCK),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()), check_utf8=False),
    )
    return table, uneven


def _row_starts(body: memoryview, separator: str, first: int) -> pd.Index:
    """The line on which each row starts, where quotes span lines. Arrow would let an open quote eat the rest."""
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="\n"), delimiter=separator, strict=True
    )
    starts = [first]
    try:
        for _ in reader:
            starts.append(first + reader.line_num)
    except csv.Error as error:
        raise mx.DataError(
            f"line {starts[-1]}: a quote is not closed, or a value is too long ({error})"
        ) from None
    return pd.Index(starts[:-1])
