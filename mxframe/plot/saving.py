"""Plots as files, drawn without pyplot and so without a screen."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import mxframe as mx
from mxframe.plot import style
from mxframe.utils.files import atomic
from mxframe.utils.shared_settings import ignoring_warnings

FORMATS = ("png", "svg", "pdf")
_MISSING_LETTERS = "Glyph .* missing|Matplotlib currently does not support"


def save(plot: Callable[..., Axes], data: Any, path: str | os.PathLike[str], **options: Any) -> None:
    """Draw one plot straight into a file, with no window.

    Parameters
    ----------
    plot : callable
        One of the functions of `mx.plot`, such as `mx.plot.layers`.
    data : object
        What that function takes first, such as `Communities`.
    path : str or path
        A name that ends in ".png", ".svg" or ".pdf".
    **options
        The function's other arguments.

    Examples
    --------
    >>> teams = mx.read("office-teams.csv", network=mx.read("office.csv"))
    >>> mx.plot.save(mx.plot.memberships, teams, "teams.png")
    """
    content = rendered(plot, data, format_of(path), **options)
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def format_of(path: str | os.PathLike[str]) -> str:
    if (format := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise mx.OptionError(f"{path}: a plot is written as .png, .svg or .pdf")
    return format


def rendered(plot: Callable[..., Axes], data: Any, format: str, **options: Any) -> bytes:
    figure, stream = Figure(layout="constrained", label=style.TO_FIT), io.BytesIO()
    plot(data, ax=figure.subplots(), **options)
    # An SVG keeps its text as text, so the viewer's fonts supply the letters that matplotlib's lack.
    with ExitStack() as settings:
        if format == "svg":
            # Threads take turns at the warnings, and so at matplotlib's settings too.
            settings.enter_context(ignoring_warnings(message=_MISSING_LETTERS))
            settings.enter_context(matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mxframe"}))
        figure.savefig(
            stream,
            format=format,
            dpi=150,
            bbox_inches="tight",
            metadata={"Date": None} if format == "svg" else None,
        )
    return stream.getvalue()
