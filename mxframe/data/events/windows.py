"""The length of a window, and where windows of that length start and end."""

import re
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mxframe.data.events.times import SECOND, Times, from_unix
from mxframe.errors import LimitError, OptionError
from mxframe.utils.shared_settings import ignoring_warnings

Window: TypeAlias = str | float | timedelta | np.timedelta64
Bounds: TypeAlias = tuple[NDArray[Any], NDArray[Any]]

MOST_WINDOWS = 50_000

_HOUR, _DAY = 3600 * SECOND, 86_400 * SECOND
_MONTHS = {"M|MS|ME|(?i:mo|months?)": 1, "Q|QS|QE|(?i:quarters?)": 3, "YS|YE|(?i:y|years?)": 12}


class Length(NamedTuple):
    """So many of the times' own "units", of "microseconds", of "weeks" from Monday, or of calendar "months"."""

    count: Any
    unit: str


def length_of(window: Window) -> Length:
    try:
        length = _length(window)
        if 0 < length.count < (12 * 10_000 if length.unit in ("weeks", "months") else 2**62):
            return length
    except (ValueError, TypeError, OverflowError):
        pass
    raise OptionError(
        f"window must be a positive number or a length such as '20min', '1h', '1D', '1W' or '3M', not {window!r}"
    )


def _length(window: Any) -> Length:
    if isinstance(window, pd.offsets.BaseOffset):
        window = window.freqstr
    if isinstance(window, str):
        window = window.strip()
        for pattern, months in _MONTHS.items():
            if found := re.fullmatch(rf"(\d*) *(?:{pattern})", window):
                return Length(int(found[1] or 1) * months, "months")
        if found := re.fullmatch(r"(\d*) *(?:w|weeks?)", window, re.IGNORECASE):
            return Length(int(found[1] or 1), "weeks")
        window = float(window) if re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", window) else window
    if isinstance(window, bool):
        raise TypeError
    if isinstance(window, Real) and not isinstance(window, np.timedelta64):
        return Length(int(float(window)) if float(window).is_integer() else float(window), "units")
    with ignoring_warnings(module=__name__):  # pandas frowns on "1d" and "1H", which are clear enough.
        span = pd.Timedelta(f"1{window}" if isinstance(window, str) and window.isalpha() else window)
    return Length(span // pd.Timedelta(1, "us"), "microseconds")


def bounds(times: Times, length: Length, first: Any) -> Bounds:
    """The starts and ends, in order, of windows that cover these times. `first` is the log's earliest time."""
    if times.dated:
        if length.unit == "units":
            length = length_of(f"{length.count:f}s")
        return _by_the_clock(times, length, first)
    if length.unit == "units":
        return _multiples(times.values, length.count)
    # Numbers with a length such as "1h" are Unix times, and their windows stay numbers.
    earliest = from_unix(times.at(np.array([first]))).values[0]
    starts, ends = _by_the_clock(from_unix(times), length, earliest)
    whole = length.unit != "microseconds" or length.count % SECOND == 0
    return (starts // SECOND, ends // SECOND) if whole else (starts / SECOND, ends / SECOND)


def check_count(count: int) -> None:
    if count > MOST_WINDOWS:
        raise LimitError(
            f"the events fall into {count:,} windows, and the limit is {MOST_WINDOWS:,}; "
            "give a longer `window`, or none to have one chosen"
        )


def _occupied(positions: NDArray[Any], margin: int) -> NDArray[Any]:
    """The distinct positions in order, with `margin` neighbours on each side."""
    distinct = pd.unique(positions)
    check_count(len(distinct))
    return np.unique(np.add.outer(distinct, np.arange(-margin, margin + 1)))


def _multiples(values: NDArray[Any], step: float) -> Bounds:
    if isinstance(step, int):
        starts = _occupied((values // step).astype(np.int64), 0) * step
        return starts, starts + step
    if np.abs(values).max() > step * 2**50:
        raise LimitError(f"a window of {step:g} is below the precision of the times; give a longer one")
    # 0.3 / 0.1 falls short of 3, so the neighbours stand by, and the bounds are rounded as a user writes them.
    positions, digits = _occupied(np.floor(values / step), 1), -int(Decimal(repr(step)).as_tuple().exponent)
    return np.round(positions * step, digits), np.round((positions + 1) * step, digits)


def _by_the_clock(times: Times, length: Length, first: int) -> Bounds:
    start = _on_the_wall(times.at(np.array([first])))[0]
    midnight = start // _DAY * _DAY
    if length.unit == "microseconds" and length.count <= _HOUR:
        # Short windows go by elapsed time, so that an hour which the clocks repeat is not folded onto itself.
        origin = midnight + first - start
        starts = origin + _occupied((times.values - origin) // length.count, 0) * length.count
        return starts, starts + length.count
    # After the clocks go back, a moment can belong to the window after the one that its reading suggests.
    wall, margin = _on_the_wall(times), int(times.zone is not None)
    if length.unit == "months":
        months = wall.view("M8[us]").astype("M8[M]").view(np.int64)
        firsts = _occupied(months // length.count, margin) * length.count
        pair = [
            each.view("M8[M]").astype("M8[us]").view(np.int64) for each in (firsts, firsts + length.count)
        ]
    else:
        step = length.count * 7 * _DAY if length.unit == "weeks" else length.count
        # Day 0 was a Thursday.
        origin = midnight - (midnight // _DAY + 3) % 7 * _DAY * (length.unit == "weeks")
        starts = origin + _occupied((wall - origin) // step, margin) * step
        pair = [starts, starts + step]
    return _off_the_wall(pair[0], times), _off_the_wall(pair[1], times)


def _on_the_wall(times: Times) -> NDArray[np.int64]:
    """What the local clock read."""
    return times.values if times.zone is None else Times.of(times.shown().tz_localize(None)).values


def _off_the_wall(readings: NDArray[np.int64], times: Times) -> NDArray[np.int64]:
    """The first moment at which the local clock had reached each reading."""
    if times.zone is None:
        return readings
    dates, earlier = Times(readings, dated=True).shown(), np.ones(len(readings), dtype=bool)
    return Times.of(dates.tz_localize(times.zone, ambiguous=earlier, nonexistent="shift_forward")).values


def layer_names(starts: pd.Index) -> pd.Index:
    """Each window's start, as briefly as tells them all apart."""
    if not isinstance(starts, pd.DatetimeIndex):
        return starts
    wall = starts.tz_localize(None)
    parts = {"D": "%Y-%m-%d", "min": " %H:%M", "s": ":%S", "us": ".%f"}
    needed = next(at for at, unit in enumerate(parts) if (wall.floor(unit) == wall).all())
    pattern = "".join(list(parts.values())[: needed + 1])
    return starts.strftime(pattern + "%z" * (not wall.is_unique or not wall.is_monotonic_increasing))
