"""Names of actors and layers: integers or text, matched by their text."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mxframe.errors import DataError
from mxframe.utils.arrays import Ints, blockwise, can_change, each_column, frozen, marked, ranks, sealed
from mxframe.utils.frames import as_pandas
from mxframe.utils.text import did_you_mean

Name: TypeAlias = str | int

_TEXT = pd.Index([], dtype=str).dtype
_DIGITS = re.compile(r"(\d+)")
_YEAR_FIRST = re.compile(r"\D*\d{4}\D")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?: [\d:.]+)?")


def as_index(values: Iterable[Any]) -> pd.Index:
    """Names as an index of integers if all are whole numbers, else of text. A missing one is empty text."""
    if isinstance(values, pd.Index) and values.dtype == "str" and values.name is None and not values.hasnans:
        return values
    values = as_pandas(values)
    if not isinstance(values, pd.Index | pd.Series | np.ndarray):
        values = pd.Series([values] if isinstance(values, str) else list(values), dtype=object)
    # Left to guess what objects are, pandas 2 warns.
    dtype = object if pd.api.types.is_object_dtype(values) else None
    index = pd.Index(values, dtype, tupleize_cols=False).rename(None)
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(np.asarray(index))
    _refuse_rounded(index)
    kind = "mixed" if index.hasnans else index.inferred_type
    if kind == "integer" and (index.empty or max(-int(index.min()), int(index.max())) < 2**63):
        return index.astype(np.int64)
    if kind in ("floating", "mixed-integer-float"):
        # pandas turns a column of integers into floats once it has held a gap.
        numbers = index.to_numpy(dtype=float)
        if np.all((numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)):
            return index.astype(np.int64)
    if kind == "string":
        return index.astype(str)
    return pd.Index([_text(name) for name in index], dtype=str)


def _refuse_rounded(index: pd.Index) -> None:
    """Past a size, floats skip whole numbers, so a name held as one may be another's."""
    if index.dtype.kind == "f":
        floats = index.to_numpy(dtype=getattr(index.dtype, "numpy_dtype", index.dtype), na_value=np.nan)
    elif index.dtype == object and index.inferred_type not in ("string", "integer"):
        floats = np.array([name for name in index if isinstance(name, float | np.floating)], dtype=float)
    else:
        return
    digits = np.finfo(floats.dtype).nmant + 1
    if (rounded := np.isfinite(floats) & (np.abs(floats) >= 2**digits)).any():
        raise DataError(
            f"the name {floats[rounded][0]:.0f} is held as {floats.dtype}, which rounds whole numbers from "
            f"2^{digits} on, so it may stand for several; read the names again as text or as integers, with "
            "dtype=str or dtype='Int64'"
        )


def _text(name: Any) -> str:
    """A name reads the same whatever stands beside it: 1.0 is "1", and midnight is its date."""
    if pd.isna(name) is True:
        return ""
    if isinstance(name, float | np.floating) and float(name).is_integer():
        return str(int(name))
    if isinstance(name, datetime | np.datetime64):
        return str(pd.Timestamp(name)).removesuffix(" 00:00:00")
    return str(name)


def frozen_names(index: pd.Index) -> pd.Index:
    """`np.asarray` would hand out an index's own integers, to be sorted or shuffled in place."""
    if index.dtype.kind == "i" and can_change(numbers := np.asarray(index)):
        return pd.Index(frozen(numbers, np.int64), copy=False)
    return index


def for_lookups(index: pd.Index) -> pd.Index:
    """A copy that threads may share.

    pandas fills an index's hash table at the first lookup, and another thread would meanwhile read it half full.
    """
    # A shallow copy would share the table with every frame that was given these names.
    own = index.copy(deep=True)
    own.get_indexer(own[:1])
    return own


def factorize(*columns: pd.Series | None) -> tuple[pd.Index, list[Ints]]:
    """The distinct names in all the columns, and each column as positions among them (-1 if missing).

    The positions may be a read-only view of the column, so they must be copied before they are kept.
    """
    filled = {at: column for at, column in enumerate(columns) if column is not None and len(column)}
    distinct, positions = _factorized(list(filled.values())) if filled else (as_index([]), [])
    coded = dict(zip(filled, positions, strict=True))
    return distinct, [coded.get(at, np.empty(0, dtype=np.int64)) for at in range(len(columns))]


def _factorized(columns: list[pd.Series]) -> tuple[pd.Index, list[Ints]]:
    if all(isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" for column in columns):
        numbers = [column.to_numpy(np.int64) for column in columns]
        # Read without a sign, a negative number is larger than any other.
        if (largest := max(each_column(lambda values: int(values.view(np.uint64).max()), numbers))) < 2**63:
            distinct, positions = ranks(numbers, largest + 1, np.int32)
            index = pd.Index(frozen(distinct, np.int64), np.int64, copy=False)
            return index, [sealed(codes.view()) for codes in positions]
    if _share_names(columns):
        codes = [sealed(column.array.codes.astype(np.int32, copy=False).view()) for column in columns]
        return columns[0].dtype.categories.rename(None), codes
    found, own_codes = zip(*map(_coded, columns), strict=True)
    if len({names.dtype for names in found if len(names)}) > 1:
        found = tuple(names.astype(str) for names in found)
    first, *others = [names for names in found if len(names)] or found
    pooled = first.append(others)
    if pooled.dtype.kind != "i" and (empty := pooled == "").any():
        pooled = pooled.where(~empty)
    merged, distinct = pd.factorize(pooled)
    tables = np.split(merged, np.cumsum([len(names) for names in found[:-1]], dtype=int))
    return as_index(distinct), [
        blockwise(np.append(table, -1).astype(np.int32).take, np.int32, codes)
        for table, codes in zip(tables, own_codes, strict=True)
    ]


def _share_names(columns: list[pd.Series]) -> bool:
    """Whether the columns are codes already, for one list of names that are all in use, as those of a file are."""
    known, *others = (getattr(column.dtype, "categories", None) for column in columns)
    if known is None or any(other is not known for other in others):
        return False
    if known.dtype != _TEXT or known.inferred_type != "string" or "" in known:
        return False
    # The last place is for the code -1.
    used = each_column(
        lambda codes: marked(codes, len(known) + 1), [column.array.codes for column in columns]
    )
    return bool(np.logical_or.reduce(used)[:-1].all())


def _coded(column: pd.Series) -> tuple[pd.Index, Ints]:
    """One column's distinct names, and each row's position among them."""
    try:
        codes, distinct = pd.factorize(column)
        is_categorical = isinstance(distinct, pd.CategoricalIndex)
        return as_index(distinct.categories.take(distinct.codes) if is_categorical else distinct), codes
    except TypeError as error:
        raise DataError(f"a name must be a single value, such as text or an integer ({error})") from None
    except DataError as error:
        raise DataError(error if column.name is None else f"column {column.name!r}: {error}") from None


def of_vertices(values: Iterable[Any]) -> pd.Index:
    """Names that must all be there, and differ."""
    vertices = as_index(values)
    if vertices.dtype.kind != "i" and (empty := vertices == "").any():
        raise DataError(f"the name of vertex {empty.argmax()} is missing or empty")
    if vertices.has_duplicates:
        raise DataError(f"several vertices are named {str(vertices[vertices.duplicated()][0])!r}")
    return vertices


def in_order_of_appearance(first: pd.Index, *others: pd.Index) -> tuple[pd.Index, list[Ints]]:
    """All the names, beginning with the distinct `first`, and each of the others as positions among them."""
    if not others:
        return first, []
    distinct, columns = factorize(*(index.to_series() for index in (first, *others)))
    order = pd.unique(np.concatenate(columns))
    return reordered(distinct, order, *columns[1:])


def reordered(index: pd.Index, order: Ints, *columns: Ints) -> tuple[pd.Index, list[Ints]]:
    """The names in this order, and columns of positions that still point at the same names."""
    if (order[1:] > order[:-1]).all():
        return index, list(columns)
    new_position = np.empty(len(order), dtype=np.int32)
    new_position[order] = np.arange(len(order))
    return index[order], [blockwise(new_position.take, np.int32, codes) for codes in columns]


def actor_order(names: pd.Index) -> Ints:
    """Numerals by value, so that 7 and "7" sort alike; other names by their text."""
    # The names are distinct, so there are no ties.
    order: Ints = np.arange(len(names)) if names.is_monotonic_increasing else names.argsort()
    if names.dtype.kind == "i":
        return order
    try:
        int(names[0])
        values = names.to_numpy(dtype=object).astype(np.int64)
    except (ValueError, OverflowError, IndexError):
        return order
    return order[np.argsort(values[order], kind="stable")]


def layer_order(names: pd.Index) -> tuple[Ints, bool]:
    """The natural order (2 before 10), and whether the names settle it as a sequence."""
    texts = [str(name) for name in names]
    keys: list[Any]
    try:
        keys = [(float(text), text) for text in texts]
        settled = bool(np.isfinite([value for value, _ in keys]).all())
    except ValueError:
        settled = False
    if not settled:
        pieces = [_DIGITS.split(text) for text in texts]
        keys = [
            ([(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)], text)
            for parts, text in zip(pieces, texts, strict=True)
        ]
        # t1, t2 and 2024-01, 2024-02 are sequences; jan, feb and 01/02/2024 could run in any order.
        alike = len({tuple(parts[::2]) for parts in pieces}) == 1
        settled = alike and (len(pieces[0]) <= 3 or all(_YEAR_FIRST.match(text) for text in texts))
        settled = settled or all(map(_MOMENT.fullmatch, texts))
    return np.array(sorted(range(len(texts)), key=keys.__getitem__), dtype=np.int64), settled


def same_names(first: pd.Index, second: pd.Index) -> bool:
    if first.dtype != second.dtype:
        first, second = first.astype(str), second.astype(str)
    return bool(first.equals(second))


def find(known: pd.Index, wanted: Any, what: str | None) -> Ints:
    """The position of each wanted name. An unknown one is -1, or an error if `what` says what it names."""
    wanted = as_pandas(wanted)
    if not hasattr(wanted, "dtype") or not pd.api.types.is_list_like(wanted):
        wanted = list(wanted) if pd.api.types.is_list_like(wanted) else [wanted]
    found: Ints
    if isinstance(wanted, list) and set(map(type, wanted)) == {int if known.dtype.kind == "i" else str}:
        # Already names of the right type, as in a local query, which must not pay for a conversion.
        found = known.get_indexer(wanted)
    else:
        names, (codes,) = factorize(pd.Series(wanted, dtype=object if isinstance(wanted, list) else None))
        if len(names) and names.dtype != known.dtype:
            names = names.astype(str)
            known = known.astype(str) if known.dtype.kind == "i" else known
        found = np.append(known.get_indexer(names), -1)[codes]
    if what and (found < 0).any():
        name = str(list(wanted)[np.argmax(found < 0)])
        raise DataError(f"the network has no {what} {name!r}. {did_you_mean(name, known)}")
    return found


def place(frame: pd.DataFrame, position: int | np.integer[Any]) -> str:
    """How a message points at a row: by its label, as `line 7` if the index is named `line`."""
    index = frame.index
    if index.name is None and (index.nlevels > 1 or index.has_duplicates):
        return f"the row at position {position}"
    return f"{index.name or 'row'} {index[position]}"


def require_columns(frame: pd.DataFrame, *columns: Any) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"expected a data frame, of pandas, polars or the like, not {type(frame).__name__}")
    for column in columns:
        if column not in frame.columns:
            raise DataError(f"the table has no column {column!r}. {did_you_mean(column, frame.columns)}")
        if list(frame.columns).count(column) > 1:
            raise DataError(f"the table has several columns named {column!r}")
