"""A table as columns of text under its header, from delimited text, a workbook or Parquet."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import mxframe as mx
from mxframe.utils.threads import share_out
from mxframe_plugins.formats.common import cells, distinct, networkx_lists, parquet, separated, workbooks
from mxframe_plugins.formats.common.lines import Lines, split
from mxframe_plugins.formats.common.text import listed, read_text, suffix_of, uncompressed

MOST_COLUMNS, LONGEST_LINE = 16_384, 2**22
BINARY = (".xlsx", ".parquet")
SEPARATORS = {"tab": "\t", ";": ";", ",": ",", "|": "|", "space": None}
#: The first line of a KONECT file, which says what kind of graph it is.
KONECT = re.compile(r"% *(sym|asym|bip) +(\w+)\s*")

_LINES_SEARCHED = 40
_NOT_DATA = ("# ", "% ", "##", "%%", "sep=")

IsHeader = Callable[[Sequence[str]], object]


class Table(NamedTuple):
    frame: pd.DataFrame
    notes: list[str]
    #: What separated its values, if it was text, where a leading apostrophe guards a formula.
    separator: str = ""
    #: Whether no header was found, so that its first row may be data.
    bare: bool = False
    #: The first line of the text.
    opening: str = ""
    #: How errors name it, where it is one of several.
    place: str = ""

    @property
    def header(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def first(self) -> list[str]:
        """The header or, if there is none, the first row."""
        if not self.bare or not len(self.frame):
            return self.header
        return ["" if pd.isna(value) else value.strip() for value in self.frame.iloc[0]]

    def headed(self, header: Sequence[str]) -> "Table":
        return self._replace(frame=self.frame.set_axis(pd.Index(header, dtype=object), axis=1))

    def names(self, column: str | int) -> pd.Series:
        """The column with this name or position. What a spreadsheet has spoiled is refused."""
        return self.shared_names(column)[0]

    def shared_names(self, *columns: str | int) -> list[pd.Series]:
        """`names` for columns that name the same things."""
        raws = [self.frame.iloc[:, each] if isinstance(each, int) else self.frame[each] for each in columns]

        def prepare(values: pa.Array) -> pa.Array:
            if not self.separator:
                for raw in raws if cells.matches(values, cells.FLAW).any() else ():
                    cells.refuse_flaws(raw, cells.matches(raw, cells.FLAW))
                return values
            spoiled = rf"^\s*{cells.SPOILED}\s*$"
            for raw in raws if cells.matches(values, spoiled).any() else ():
                cause = "{} is a spreadsheet's error or a rounded number; if it is a name, put ' before it"
                cells.fail(raw, cells.matches(raw, spoiled), cause)
            return cells.unguarded(values)

        return cells.shared_names(raws, prepare)

    def values(self, column: str | int) -> pd.Series:
        """A column that holds no names, so that long numbers in it do no harm."""
        raw = self.frame.iloc[:, column] if isinstance(column, int) else self.frame[column]
        if self.separator or raw.dtype.kind in "iufM":
            return raw
        cells.refuse_flaws(raw, cells.starting(cells.texts(raw), cells.FLAW))
        whole = pc.replace_substring_regex(cells.texts(raw), f"{cells.FLAW}.*", "")
        return pd.Series(pd.arrays.ArrowExtensionArray(whole), raw.index, name=raw.name)


class Layout(NamedTuple):
    """The options that say how a table is laid out. With `columns`, no header is looked for."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    columns: Sequence[str] | None = None
    sheet: str | None = None
    skip: int | None = None


def read_tables(path: Path, is_header: IsHeader, layout: Layout) -> dict[str, Table]:
    """The rows under the first line that `is_header` accepts, or else all, less blank rows and comments.

    There is a table for each sheet that is not empty, under its title, or one under the name of the file.
    """
    if suffix_of(path) == ".xlsx":
        sheets = {title: rows for title, rows in workbooks.sheets(path, layout.sheet) if any(map(any, rows))}
        return {
            title: _sheet(rows, is_header, layout)._replace(place=f"sheet {title!r}" * (len(sheets) > 1))
            for title, rows in sheets.items()
        }
    if suffix_of(path) == ".parquet":
        return {uncompressed(path).stem: Table(parquet.frame(path), [])}
    table = _delimited(read_text(path, layout.encoding), is_header, layout)
    return {} if table is None else {uncompressed(path).stem: table}


def only(found: dict[str, Table]) -> Table:
    """The one with a header, or else the first."""
    headed = {title: table for title, table in found.items() if not table.bare}
    if len(headed) > 1:
        raise mx.DataError(f"several sheets hold such a table: {listed(headed)}; choose one with `sheet`")
    if not found:
        raise mx.DataError("it is empty")
    return next(iter((headed or found).values()))


def no_header(table: Table, advice: str) -> mx.DataError:
    said = "".join(f"{note}, so " for note in table.notes if "stands above" in note)
    return mx.DataError(f"{said}no header was recognised; the first row is {listed(table.first)}. {advice}")


def separator_of(
    line: str, accept: IsHeader, delimiter: str | None = None
) -> tuple[str | None, list[str]] | None:
    """The first separator that splits the line into fields that are accepted, and those fields."""
    for separator in [SEPARATORS[delimiter]] if delimiter else SEPARATORS.values():
        if (separator is None or separator in line) and accept(fields := split(line, separator)):
            return separator, fields
    return None


def fields_of(line: str, delimiter: str | None = None) -> tuple[str | None, list[str]]:
    """A line of unknown content, split at the first separator that it holds."""
    if delimiter is None and re.fullmatch(r"[^\s,]+ +[^\s,]+ +\d+,\d+", line.strip()):
        # The comma is a decimal mark.
        delimiter = "space"
    return separator_of(line, lambda fields: len(fields) > 1, delimiter) or (None, [line.strip()])


def _skipped(above: Iterable[Sequence[str]], header: Sequence[str]) -> tuple[bool, list[str]]:
    """Whether all above the header is a title, and a note. Rows as full as the header are data."""
    rows = [row for row in above if any(row) and not row[0].startswith(("#", "%"))]
    for row in rows:
        if sum(map(bool, row)) >= max(sum(map(bool, header)), 2):
            return False, [f"{listed(row)} stands above what looks like a header, {listed(header)}"]
    return True, [f"{len(rows)} line(s) above the header skipped"] if rows else []


def _unnamed(first: Sequence[str], layout: Layout) -> list[str]:
    """The columns of a table with no header."""
    width = max((at + 1 for at, value in enumerate(first) if value), default=1)
    return list(layout.columns or (f"column {at + 1}" for at in range(width)))


def _top_lines(text: bytearray, skip: int) -> tuple[list[str], list[int]]:
    """The lines that are searched for a header, and where each starts. Comments and blank lines count for little."""
    top: list[str] = []
    starts, searched = [0], 0.0
    while searched < _LINES_SEARCHED + skip and starts[-1] < len(text):
        starts.append(text.index(b"\n", starts[-1]) + 1)
        if starts[-1] - starts[-2] > LONGEST_LINE:
            raise mx.LimitError(f"line {len(top) + 1} is longer than the limit, {LONGEST_LINE:,} bytes")
        top.append(line := text[starts[-2] : starts[-1] - 1].decode())
        searched += 1 if line.strip(" \t,;") and not line.lstrip().startswith(_NOT_DATA) else 0.04
    return top, starts


def _delimited(text: bytearray, is_header: IsHeader, layout: Layout) -> Table | None:
    top, starts = _top_lines(text, layout.skip or 0)
    delimiter = layout.delimiter or ("space" if KONECT.fullmatch(top[0]) else None)
    filled = [at for at, line in enumerate(top) if line.strip(" \t,;")]
    data = [at for at in filled if not top[at].lstrip().startswith(_NOT_DATA) and top[at].strip(" #%")]
    if layout.skip:
        filled = data = data[layout.skip :]
    if not (data := data or filled):
        return None
    if not layout.columns and (pattern := networkx_lists.pattern_of(top[data[0]])):
        lines = Lines.of(memoryview(text)[starts[data[0]] :], data[0] + 1)
        return Table(networkx_lists.frame(lines, pattern), [], " ")
    # Where no header is found, the table starts under any title: a line without the separator of the rest.
    mark = fields_of(top[data[-1]], delimiter)[0]
    marked = [at for at in data if len(top[at].split(mark, 1)) > 1]
    start = marked[0] if len(marked) >= len(data) / 2 and marked == data[-len(marked) :] else data[0]
    separator, first = fields_of(top[start], delimiter)
    header, bare = _unnamed(first, layout), True
    notes = [f"{data.index(start)} line(s) above the table skipped"] if start > data[0] else []
    # A header may be written as a comment, but a comment that only mentions the columns must not win.
    for at in [] if layout.columns else [*data, *reversed([at for at in filled if at < data[0]])]:
        if found := separator_of(top[at] if at in data else top[at].lstrip("#% "), is_header, delimiter):
            above = [top[before] for before in filled if before < at]
            titled, notes = _skipped(
                [split(line, found[0]) for line in above] if found[0] else _spaced(above, found[1]), found[1]
            )
            if titled:
                (separator, header), start, bare = found, at + 1, False
            break
    at, named = (start, first) if bare else (start - 1, header)
    if not layout.columns and _has_row_names(top[at], named, [top[n] for n in data if n > at], separator):
        header, start, bare = ["", *named], at + 1, False
    if len(header) > MOST_COLUMNS:
        raise mx.LimitError(f"the table has {len(header):,} columns; the limit is {MOST_COLUMNS:,}")
    if separator is None:
        lines = Lines.of(memoryview(text)[starts[start] :], start + 1)
        frame = lines[~lines.matching(cells.COMMENT)].fields(header, optional=len(header) - 1)
    else:
        frame = separated.frame(text, starts[start], separator, header, start + 1)
    return _without_gaps(Table(frame, notes, separator or " ", bare, top[0]))


def _has_row_names(line: str, header: list[str], below: list[str], separator: str | None) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no title."""
    if not below or len(split(below[0], separator)) != len(header) + 1:
        return False
    rows = [split(each, separator) for each in below]
    names = [row[0] for row in rows]
    if any(len(row) != len(header) + 1 or not row[-1] for row in rows) or len(set(names)) < len(names):
        return False
    if names == header[: len(names)] and len(names) > 1:
        return True
    counted = names == [str(at + 1) for at in range(len(names))] and not header[0].isdigit()
    quoted = all(each.startswith('"') for each in [line, *below])
    # With commas, the extra value may be the decimals of a weight.
    return (counted and quoted) if separator == "," else (counted or quoted)


def _spaced(above: Sequence[str], header: Sequence[str]) -> list[list[str]]:
    """Where spaces separate, a title has words too; only a row of just the header's width could be data."""
    return [row if len(row := line.split()) == len(header) else [line.strip()] for line in above]


def _without_gaps(table: Table) -> Table:
    """Leave out blank rows, comments and copies of the header, which all show in the first column."""
    frame, header = table.frame, table.header

    def is_suspect(piece: pa.Array) -> Any:
        opening = cells.trimmed(piece)
        return cells.among(opening, ["", None, header[0]]) | cells.starting(opening, "#", "%")

    flags = share_out(is_suspect, distinct.pieces(cells.texts(frame.iloc[:, 0])))
    suspects = np.flatnonzero(np.concatenate(flags))
    if not len(suspects):
        return table
    rows = [cells.trimmed(column) for _, column in frame.iloc[suspects].items()]
    blank = np.logical_and.reduce([cells.among(column, ["", None]) for column in rows])
    copy = ~blank & np.logical_and.reduce(
        [cells.among(c, [name]) for c, name in zip(rows, header, strict=True)]
    )
    comment = cells.matches(rows[0], cells.COMMENT) & bool(table.separator)
    keep = np.ones(len(frame), dtype=bool)
    keep[suspects[blank | copy | comment]] = False
    counts = {"repeated header(s)": copy.sum(), "comment line(s)": (comment & ~copy).sum()}
    notes = [f"{count:,} {what} skipped" for what, count in counts.items() if count]
    return table._replace(frame=frame if keep.all() else frame[keep], notes=table.notes + notes)


def _sheet(rows: list[list[str]], is_header: IsHeader, layout: Layout) -> Table:
    margin = min(next(at for at, value in enumerate(row) if value) for row in rows if any(row))
    rows = [row[margin:] for row in rows] if margin else rows
    filled = [at for at, row in enumerate(rows) if any(row)][layout.skip :] or [len(rows) - 1]
    header, start, bare, notes = _unnamed(max(rows, key=len), layout), filled[0], True, list[str]()
    for at in [] if layout.columns else filled[:_LINES_SEARCHED]:
        if is_header(rows[at]):
            titled, notes = _skipped(rows[start:at], rows[at])
            if titled:
                # Titles that are merged down two rows show twice, and the lower row is the fuller.
                at += any(row[:2] == rows[at][:2] and bool(is_header(row)) for row in rows[at + 1 : at + 2])
                header, start, bare = rows[at], at + 1, False
            break
    cells.check_size(len(header), len(rows), 0)
    frame = cells.frame_of_rows(rows[start:], header, np.arange(start, len(rows)) + 1, "row")
    return _without_gaps(Table(frame, notes, bare=bare))
