"""Excel workbooks, through openpyxl, which parses their XML with defusedxml."""

import datetime
import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

import mxframe as mx
from mxframe.utils.shared_settings import ignoring_warnings
from mxframe.utils.text import did_you_mean
from mxframe_plugins.formats.common.cells import FLAW
from mxframe_plugins.formats.common.text import check_expansion, read_bytes

#: The limits of a sheet, and ours on the cells in it.
MOST_ROWS, LONGEST_TEXT, MOST_CELLS = 1_048_576, 32_767, 50_000_000


@contextmanager
def _parsing() -> Iterator[None]:
    """openpyxl raises whatever its parsers do, and warns about styles, which mean nothing here."""
    try:
        with ignoring_warnings(module="openpyxl"):
            yield
    except (mx.MxframeError, MemoryError):
        raise
    except Exception as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise mx.DataError(f"it cannot be read as an Excel workbook: {cause}") from None


def sheets(path: Path, chosen: str | None) -> Iterator[tuple[str, list[list[str]]]]:
    """The title and the rows, as text, of the chosen sheet or else of each."""
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    with _parsing():
        check_expansion(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
        book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
    if chosen is not None and chosen not in book.sheetnames:
        raise mx.DataError(f"it has no sheet {chosen!r}. {did_you_mean(chosen, book.sheetnames)}")
    for sheet in book.worksheets:
        if chosen in (None, sheet.title):
            yield sheet.title, _rows(sheet)


def _rows(sheet: Any) -> list[list[str]]:
    """Through openpyxl's own parser, since its streaming sheets hide merged cells and formulas."""
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):  # type: ignore[misc]
        def parse_cell(self, element: Any) -> Any:
            return super().parse_cell(element) | {"formula": element.find(FORMULA_TAG) is not None}

    rows: list[list[str]] = []
    book, n_cells = sheet.parent, 0

    def fill(row: int, column: int, values: list[str]) -> None:
        nonlocal n_cells
        if row > MOST_ROWS or (n_cells := n_cells + column + len(values)) > MOST_CELLS:
            raise mx.LimitError(f"a sheet may have {MOST_ROWS:,} rows and {MOST_CELLS:,} cells; use CSV")
        rows.extend([] for _ in range(row - len(rows)))
        rows[row - 1] += [""] * (column - len(rows[row - 1]))
        rows[row - 1][column : column + len(values)] = values

    with _parsing(), sheet._get_source() as source:
        parser = Parser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for number, found in parser.parse():
            if texts := {cell["column"]: text for cell in found if (text := _text(cell))}:
                fill(number, 0, [texts.get(at + 1, "") for at in range(max(texts))])
        for span in parser.merged_cells.mergeCell if parser.merged_cells else ():
            value = (
                rows[span.min_row - 1][span.min_col - 1 : span.min_col] if span.min_row <= len(rows) else []
            )
            # It covers its rows but not its columns, so that a title across a table stays one value.
            for number in range(span.min_row, min(span.max_row, len(rows)) + 1):
                fill(number, span.min_col - 1, value)
    return rows


def _text(cell: dict[str, Any]) -> str:
    value = cell["value"]
    if cell["data_type"] == "e":
        return _flawed("", cell, f"holds the error {value}")
    if value is None and cell["formula"] and cell["data_type"] != "str":
        return _flawed("", cell, "is a formula with no stored value; save the workbook from a spreadsheet")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and abs(value) >= 10**15:
        return _flawed(value, cell, "is a number, which a spreadsheet rounds to 15 digits; store ids as text")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value).strip()


def _flawed(value: object, cell: dict[str, Any], cause: str) -> str:
    from openpyxl.utils import get_column_letter

    return f"{value}{FLAW}cell {get_column_letter(cell['column'])}{cell['row']} {cause}"


def write_sheet(table: pd.DataFrame, stream: IO[bytes], title: str) -> None:
    """Text is stored as text, even where it starts with `=`."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(table) >= MOST_ROWS:
        raise mx.UnsuitableError(
            f"a sheet holds {MOST_ROWS - 1:,} rows, not {len(table):,}; write CSV or Parquet"
        )
    for _, column in table.select_dtypes("category").items():
        for name in map(str, column.cat.categories):
            if len(name) > LONGEST_TEXT or ILLEGAL_CHARACTERS_RE.search(name):
                raise mx.UnsuitableError(f"a cell cannot hold the name {name[:60]!r}; write JSON")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)

    def cell(value: Any) -> Any:
        # openpyxl would round a float to 16 digits, and take text for a formula or an error code.
        value = str(value) if isinstance(value, float) and math.isinf(value) else value
        made = WriteOnlyCell(sheet, repr(value) if isinstance(value, float) else value)
        if isinstance(value, str | float):
            made.data_type = "s" if isinstance(value, str) else "n"
        return made

    sheet.append([cell(name) for name in table.columns])
    for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
        sheet.append([cell(value) for value in row])
    book.save(stream)
