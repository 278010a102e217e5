"""Reading a column of times: numbers, dates, or either as text."""

import re
from datetime import tzinfo
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from mxframe.data import names
from mxframe.errors import DataError, OptionError
from mxframe.utils.shared_settings import ignoring_warnings

#: Dates are counted in microseconds, which reach from before history to far past it.
SECOND = 10**6
#: Unix times beyond this, the year 5138, are more likely in milliseconds than in seconds.
_LATEST_SECOND = 10**11

_OFFSET = r"^.*\d:\d\d(?:[.,]\d+)?(?:\s*[AaPp][Mm])?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)


class Times(NamedTuple):
    """Plain numbers or, if `dated`, microseconds since 1970: in UTC where there is a `zone`, else by the clock."""

    values: NDArray[Any]
    dated: bool = False
    zone: tzinfo | None = None

    @classmethod
    def of(cls, dates: pd.DatetimeIndex) -> "Times":
        return cls(dates.as_unit("us").to_numpy("M8[us]").view(np.int64), True, dates.tz)

    def at(self, values: NDArray[Any]) -> "Times":
        """Other moments on the same scale."""
        return self._replace(values=values)

    def shown(self) -> Any:
        """As users see them: an index of numbers or of dates."""
        if not self.dated:
            return pd.Index(self.values)
        dates = pd.DatetimeIndex(self.values.view("M8[us]"))
        return dates if self.zone is None else dates.tz_localize("UTC").tz_convert(self.zone)


def read(column: pd.Series, time_format: str | None, timezone: str | None) -> Times:
    """The column's times. An error names the first row that has none."""
    _refuse(column, column.isna().to_numpy(), "is missing")
    if column.dtype.kind in "iufmM" and (time_format is None or column.dtype.kind in "mM"):
        times = _typed(pd.Index(column), column)
    else:
        try:
            codes, distinct = pd.factorize(column)
        except TypeError as error:
            raise DataError(f"a time must be a single value, such as a number or a date ({error})") from None
        first_rows = column.iloc[pd.Series(codes).drop_duplicates().index]
        times = _typed(_parsed(pd.Index(np.asarray(distinct)), first_rows, time_format), first_rows)
        times = times.at(times.values[codes])
    return times if timezone is None else _in_zone(times, timezone, column)


def look_like_unix(numbers: Any) -> bool:
    """Whether all these numbers are as large as the Unix times of the years since 1973."""
    return bool(((numbers >= 10**8) & (numbers <= _LATEST_SECOND)).all())


def readable(moments: pd.Series) -> pd.Index:
    """Times for a summary or a plot, where Unix seconds are better shown as dates in UTC."""
    unix = moments.dtype.kind in "if" and look_like_unix(moments)
    return pd.Index(pd.to_datetime(moments, unit="s", utc=True) if unix else moments)


def from_unix(times: Times) -> Times:
    """Seconds since 1970 as dates."""
    if np.abs(times.values).max(initial=0) > _LATEST_SECOND:
        raise OptionError(
            "the times are numbers too large to be seconds; give `window` as a number in their own unit, "
            "or make them dates, as with pd.to_datetime(times, unit='ms')"
        )
    whole = times.values.dtype.kind == "i"
    return Times(times.values * SECOND if whole else np.round(times.values * SECOND).astype(np.int64), True)


def _refuse(rows: pd.Series, wrong: Any, cause: str) -> None:
    if wrong.any():
        _refuse_row(rows, int(np.argmax(wrong)), cause)


def _refuse_row(rows: pd.Series, row: int, cause: str) -> NoReturn:
    shown = "" if cause == "is missing" else f" {str(rows.iloc[row])!r}"
    raise DataError(f"{names.place(rows.to_frame(), row)}: the time{shown} {cause}")


def _typed(values: pd.Index, rows: pd.Series) -> Times:
    if values.dtype.kind == "M":
        return Times.of(pd.DatetimeIndex(values))
    if values.dtype.kind == "m":
        values = pd.TimedeltaIndex(values).total_seconds()
    numbers = values.to_numpy(np.float64)
    _refuse(rows, ~(np.abs(numbers) < 2**62), "is infinite or too large")
    whole = values.dtype.kind in "iu" or bool((numbers == np.floor(numbers)).all())
    return Times(values.to_numpy(np.int64) if whole else numbers)


def _parsed(distinct: pd.Index, rows: pd.Series, time_format: str | None) -> pd.Index:
    """Distinct values of any type as numbers or dates; `rows` has the first row of each."""
    if distinct.dtype.kind in "mM" or distinct.empty:
        return distinct if len(distinct) else pd.Index([], dtype=np.int64)
    if isinstance(distinct[0], pd.Period):
        return pd.PeriodIndex(distinct).to_timestamp()
    texts = distinct.astype(str).str.strip()
    _refuse(rows, texts == "", "is missing")
    if time_format == "excel":
        days = pd.Index(pd.to_numeric(texts, errors="coerce"))
        # Before March 1900, spreadsheets disagree on the day.
        _refuse(rows, ~((days > 60) & (days < 100_000)), "is not a spreadsheet's number for a date")
        return pd.to_datetime(np.round(days * 86_400), unit="s", origin="1899-12-30")
    if time_format is None and pd.notna(pd.to_numeric(texts[0], errors="coerce")):
        numbers = pd.Index(pd.to_numeric(texts, errors="coerce"))
        _refuse(rows, numbers.isna(), f"is not a number, as {texts[0]!r} is")
        return numbers
    zoned = np.asarray(texts.str.match(_OFFSET.replace("(Z", "(?:Z")))
    _refuse(rows, zoned != zoned[0], f"has {'no' if zoned[0] else 'a'} time zone, unlike {texts[0]!r}")
    dates = _dates(texts, rows, time_format)
    if not zoned[0]:
        return dates.tz_localize(None)
    zone = getattr(distinct[0], "tzinfo", None)
    if zone is None:
        offsets = texts.str.replace(_OFFSET, r"\1", regex=True).unique()
        zone = pd.Timestamp(f"2000-01-01 00:00 {offsets[0]}").tz if len(offsets) == 1 else "UTC"
    elif len({getattr(moment, "tzinfo", None) for moment in distinct.tolist()}) > 1:
        zone = "UTC"
    return dates.tz_convert(zone)


def _dates(texts: pd.Index, rows: pd.Series, time_format: str | None) -> pd.DatetimeIndex:
    """The one reading that fits every text, with those that name no zone taken as UTC."""
    try:
        readings = {
            pattern: pd.DatetimeIndex(pd.to_datetime(texts, format=pattern, errors="coerce", utc=True))
            for pattern in ([time_format] if time_format else _patterns(texts[0]))
        }
    except (ValueError, re.error) as error:
        raise OptionError(f"time_format {time_format!r} is not valid: {error}") from None
    advice = "give `time_format`, such as '%d/%m/%Y %H:%M'"
    if not readings:
        _refuse_row(rows, 0, f"is no number or date that can be recognised; {advice}")
    pattern, *others = sorted(readings, key=lambda each: readings[each].isna().sum())
    dates = readings[pattern]
    like = f"of the form {time_format!r}" if time_format else f"like the others; mend it, or {advice}"
    _refuse(rows, dates.isna(), f"is not a date {like}")
    for other in others:
        if not readings[other].hasnans:
            cause = f"could have the day or the month first; give `time_format` as {pattern!r} or {other!r}"
            _refuse(rows, dates != readings[other], cause)
    return dates


def _patterns(text: str) -> list[str]:
    """The formats that a date like this one could be in."""
    if re.match(r"\d{4}-\d\d|\d{8}T", text):
        return ["ISO8601"]
    if _MONTH_NAME.search(text) and re.search(r"\d{4}", text):
        return ["mixed"]
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    with ignoring_warnings(module=__name__):
        # pandas can guess the format of a morning only.
        guesses = [guess_datetime_format(re.sub("(?i)[ap]m", "AM", text), dayfirst=first) for first in orders]
    return list(dict.fromkeys(filter(None, guesses)))


def _in_zone(times: Times, timezone: str, rows: pd.Series) -> Times:
    try:
        zone = pd.Timestamp(0, tz=timezone).tz
    except (KeyError, ValueError, TypeError, OSError):
        raise OptionError(f"there is no time zone {timezone!r}; name one such as 'Europe/Paris'") from None
    if not times.dated:
        return from_unix(times)._replace(zone=zone)
    if times.zone is not None:
        return times._replace(zone=zone)
    dates = times.shown().tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    cause = f"came twice or never in {timezone}, as the clocks changed; add its offset, or give no `timezone`"
    _refuse(rows, dates.isna(), cause)
    return Times.of(dates)
