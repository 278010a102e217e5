"""Columns of text as names, weights and attributes. A frame's index holds the place that errors name."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import mxframe as mx
from mxframe.utils.arrays import blockwise
from mxframe_plugins.formats.common import distinct
from mxframe_plugins.formats.common.text import shown

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
#: `#tag` may be an actor; `# words` is a comment.
COMMENT = r"^\s*(?:[#%]+(?:\s|$))"
MOST_BLANK_CELLS = 50_000_000

#: In a cell of a typed file, this stands between the value, if it has one, and why it is no name. Text never holds it.
FLAW = "\0"
#: What a spreadsheet leaves in text for a formula that failed, and for a number too long to show.
SPOILED = r"(?:#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|\d(?:[.,]\d+)?[eE]\+\d\d)"

_NO_NUMBER = ("NA", "NaN", "nan", "N/A", "#N/A")

# What a spreadsheet would run, and what would be read back as a comment. Numbers and @handles are neither.
_RISKY = r"^'*\s*(?:[-+=@]|[#%]+(?:\s|$))"
_HARMLESS = rf"^'*(?:{NUMBER}|[-+]|@[\pL\pN_.@-]*)$"


def check_size(n_columns: int, n_rows: int, n_bytes: int) -> None:
    """A small file of many columns and many short rows would fill the memory with blanks."""
    if n_columns * n_rows > max(MOST_BLANK_CELLS, 2 * n_bytes):
        raise mx.LimitError(
            f"{n_rows:,} rows by {n_columns:,} columns are mostly blank; the limit is {MOST_BLANK_CELLS:,} such cells"
        )


def frame(columns: Iterable[Any], names: Sequence[Any], places: Any, unit: str = "line") -> pd.DataFrame:
    """Arrow columns as a frame, without a copy."""
    arrays = {position: pd.arrays.ArrowExtensionArray(column) for position, column in enumerate(columns)}
    table = pd.DataFrame(arrays, index=pd.Index(places, name=unit), copy=False)
    table.columns = pd.Index(names, dtype=object, tupleize_cols=False)
    return table


def frame_of_rows(
    rows: Sequence[Sequence[Any]], names: Sequence[Any], places: Any, unit: str = "line"
) -> pd.DataFrame:
    """Rows of text as a frame; short rows are filled with blanks."""
    columns = ([row[at] if at < len(row) else None for row in rows] for at in range(len(names)))
    return frame([pa.array(column, pa.large_string()) for column in columns], names, places, unit)


def texts(values: Any) -> pa.ChunkedArray:
    """Any column as Arrow text."""
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
    array = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    return array if array.type == pa.string() else array.cast(pa.large_string())


def fail(column: pd.Series | pd.DataFrame, wrong: Any, cause: str) -> None:
    """Raise for the first flagged row, if there is one. `{}` in the cause stands for its value."""
    if (wrong := np.asarray(wrong)).any():
        row = int(wrong.argmax())
        value = shown(column.iloc[row]) if isinstance(column, pd.Series) else ""
        raise mx.DataError(f"{column.index.name} {column.index[row]}: {cause.replace('{}', value)}")


def matches(values: Any, pattern: str) -> Any:
    return np.asarray(pc.match_substring_regex(texts(values), pattern).fill_null(False))


def among(values: pa.ChunkedArray, choices: Sequence[str | None]) -> Any:
    return np.asarray(pc.is_in(values, pa.array(choices, values.type)))


def starting(values: Any, *starts: str) -> Any:
    return np.logical_or.reduce(
        [np.asarray(pc.starts_with(values, start).fill_null(False)) for start in starts]
    )


def trimmed(values: Any) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(texts(values))


def tidy(values: Any) -> pa.Array:
    """Names as they are read: trimmed, with plain spaces, and with each accent in its composed form."""
    text = trimmed(values).combine_chunks()
    foreign = pc.invert(pc.string_is_ascii(text)).fill_null(False)
    if not pc.any(foreign).as_py():
        return text
    # Arrow's own normaliser decomposes but does not compose.
    composed = [
        unicodedata.normalize("NFC", name).replace("\xa0", " ") for name in text.filter(foreign).to_pylist()
    ]
    return pc.replace_with_mask(text, foreign, pa.array(composed, text.type))


def _needs_guard(values: pa.Array) -> Any:
    return (matches(values, _RISKY) & ~matches(values, _HARMLESS)) | matches(values, f"^'*{SPOILED}$")


def guarded(values: pa.Array) -> pa.Array:
    """With an apostrophe before each formula, so that a spreadsheet shows it as text."""
    return pc.if_else(_needs_guard(values), pc.utf8_replace_slice(values, 0, 0, "'"), values)


def unguarded(values: pa.Array) -> pa.Array:
    """The inverse of `guarded`, for values from delimited text."""
    # The parser leaves the quotes on a value that has a space before them.
    if pc.any(pc.match_substring(values, '"')).as_py():
        values = pc.replace_substring_regex(values, r'^\s+"(.*)"\s*$', r"\1")
    marked = starting(values, "'")
    if not marked.any():
        return values
    return pc.if_else(marked & _needs_guard(values), pc.utf8_slice_codeunits(values, 1), values)


def names(column: pd.Series, prepare: Callable[[pa.Array], pa.Array] | None = None) -> pd.Series:
    """A categorical column of tidy names; a blank is missing. Each distinct value is looked at once."""
    return shared_names([column], prepare)[0]


def shared_names(
    columns: Sequence[pd.Series], prepare: Callable[[pa.Array], pa.Array] | None = None
) -> list[pd.Series]:
    """`names` for columns that name the same things. They have the same categories, which are sorted."""
    text = [texts(column) for column in columns]
    if len({each.type for each in text}) > 1:
        text = [each.cast(pa.large_string()) for each in text]
    raw, codes = distinct.encoded(text)
    clean = tidy(prepare(raw) if prepare else raw).fill_null("")
    # The blank, if there is one, sorts first and so becomes -1.
    has_blank = bool(pc.any(pc.equal(pc.binary_length(clean), 0)).as_py())
    lookup = pc.rank(clean, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    example = np.empty(lookup.max(initial=-1) + 1, dtype=np.int64)
    example[lookup] = np.arange(len(lookup))
    lookup -= has_blank
    categories = pd.Index(clean.take(example[has_blank:]).to_numpy(zero_copy_only=False), dtype=str)
    kind = pd.CategoricalDtype(categories)
    return [
        pd.Series(
            pd.Categorical.from_codes(blockwise(lookup.take, np.int32, own), dtype=kind, validate=False),
            column.index,
            name=column.name,
            copy=False,
        )
        for column, own in zip(columns, codes, strict=True)
    ]


def rows_where(column: pd.Series, flags: Any) -> Any:
    """From a flag for each category of a categorical column to a flag for each row."""
    return np.append(np.asarray(flags, dtype=bool), False)[column.cat.codes.to_numpy()]


def refuse_flaws(column: pd.Series, flawed: Any) -> None:
    if flawed.any():
        raise mx.DataError(column.iloc[flawed.argmax()].partition(FLAW)[2])


def numbers(
    column: pd.Series, what: str = "weight", *, decimal: str | None = None, blank: float = np.nan
) -> pd.Series:
    """A column of floats. `decimal` is given by the formats that have that option."""
    values = pc.utf8_trim(texts(column), ' \t\n\xa0"')
    values = pc.if_else(pc.equal(values, ""), None, values)
    if decimal == ",":
        fail(column, matches(values, r"\."), f"the {what} {{}} has a point, but `decimal` is a comma")
        values = pc.replace_substring(values, ",", ".")
    try:
        floats = values.cast(pa.float64())
    except pa.ArrowInvalid:
        wrong = np.asarray(values.is_valid()) & ~matches(values, rf"(?i)^(?:{NUMBER}|nan|[-+]?inf)$")
        cause = f"the {what} {{}} is not a number"
        if matches(values, r"^[-+]?[\d.]*,\d")[wrong.argmax()]:
            advice = "for decimal commas, give `decimal=,`" if decimal else "before decimals, a point"
            cause += f"; write no thousands separators and, {advice}"
        fail(column, wrong, cause)
        raise
    return pd.Series(np.asarray(floats.fill_null(blank)), column.index, name=column.name)


def moments(column: pd.Series, *, parse: bool) -> Any:
    """Numbers and ISO dates are parsed here, where millions take seconds. `from_events` judges any other text."""
    if column.dtype.kind == "M":
        return pa.array(column).to_pandas().array
    text = pc.utf8_trim(texts(column), ' "')
    if parse and len(text) and not text.null_count:
        for kind in (pa.int64(), pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                # A cast that fails goes through every row, so one row is tried first.
                text[:1].cast(kind)
                offset = (
                    re.search(r"[-+]\d\d(:?\d\d)?$", text[0].as_py()) if getattr(kind, "tz", None) else None
                )
                if offset and pc.all(pc.ends_with(text, offset[0])).as_py():
                    kind = pa.timestamp("us", pd.Timestamp(text[0].as_py()).tz)
                return text.cast(kind).to_pandas().array
    return text.to_pandas().array


def measured(column: pd.Series, name: str, *, whole: bool) -> pd.Series:
    """An attribute that is declared to be a number. R and multinet write NA for one that is missing."""
    given = column.mask(among(trimmed(column), ["NA", "NaN", ""]))
    if whole and (matches(given, r"^-?\d+$") | given.isna().to_numpy()).all():
        try:
            return given.astype(pd.ArrowDtype(pa.int64())).astype("Int64")
        except pa.ArrowInvalid:
            # Past 64 bits it is an identifier, which a float would round.
            return given.astype(object)
    return numbers(given, f"{name} value")


def attribute(column: pd.Series, decimal: str = ".") -> pd.Series:
    """Numbers if every value is plainly one, else text: `09` is a padded number, but `007` and `+44` are codes."""
    text = (column if isinstance(column.dtype, pd.CategoricalDtype) else names(column)).astype(object)
    given = text.mask(text.isin(_NO_NUMBER)).dropna()
    plain = rf"^-?(?:0\d?|[1-9]\d{{0,14}}|\d{{0,15}}[{decimal}]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+)$"
    if given.empty or not matches(given, plain).all():
        return text.mask(text == "#N/A").infer_objects()
    values = numbers(text.mask(text.isin(_NO_NUMBER)), decimal=decimal)
    if not matches(given, r"^-?\d+$").all():
        return values
    return values.astype("Int64") if values.nunique() == given.nunique() else text.infer_objects()
