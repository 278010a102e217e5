"""What a command writes: checked before the work, and kept apart from what it prints."""

from __future__ import annotations

import sys
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import mxframe as mx
from mxframe.utils.files import replaceable
from mxframe.utils.text import printable

Names = Sequence[str | None]

#: Keeps a command's outputs from being read until it ends.
reserved = ExitStack()


def check(
    inputs: Names, *, files: Names = (), tables: Names = (), results: Names = (), plot: str | None = None
) -> None:
    """Fail before the work, not after it, and never replace `inputs` or a file that is read from now on."""
    import pandas as pd

    names = [name for name in (*files, *tables, *results, plot) if name is not None]
    paths = [name if name == "-" else replaceable(name) for name in names]
    reserved.enter_context(mx.reserving(*(name for name in names if name != "-")))
    for file in filter(None, inputs):
        mx.check_input(Path(file).expanduser())
    if twice := [name for name, path in zip(names, paths, strict=True) if paths.count(path) > 1]:
        raise mx.OptionError(f"two outputs have the same name, and cannot both be written to {twice[0]}")
    if plot is not None:
        from mxframe.plot.saving import format_of

        format_of(plot)
    for name in _unusual(tables):
        _try_writing(
            pd.DataFrame({"trial": [0]}), name, "a table is written as .csv, .tsv, .xlsx or .parquet"
        )
    for name in _unusual(results):
        empty = mx.Multiplex.from_edges(pd.DataFrame(columns=["source", "target", "layer"]))
        advice = "communities are written as .csv, .tsv, .xlsx, .parquet, .json or .gexf"
        _try_writing(mx.Communities.from_nodes(empty, [], []), name, advice)


def _unusual(names: Names) -> list[str]:
    return [name for name in names if name and name != "-" and not name.endswith(".csv")]


def _try_writing(sample: Any, name: str, advice: str) -> None:
    """The formats themselves are the judge of a name."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        try:
            mx.write(sample, Path(folder, Path(name).name))
        except mx.OptionError:
            raise mx.OptionError(f"{name}: {advice}") from None


def write(data: Any, output: str | None, format: str | None = None, **settings: Any) -> None:
    """Write a file, if one is named, or, for `-`, to standard output: CSV unless `format` says otherwise."""
    from mxframe.utils.tables import joined

    if output is None:
        return
    data = data if isinstance(data, mx.Multiplex | mx.Communities) else joined(data)
    if output != "-":
        mx.write(data, output, format, **settings)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "output.csv")
        mx.write(data, path, format, **settings)
        with path.open("rb") as stream:
            if sys.stdout.isatty():
                print(*(printable(line.decode(errors="replace").rstrip("\r\n")) for line in stream), sep="\n")
            else:
                sys.stdout.buffer.writelines(stream)
                sys.stdout.flush()


def report(summary: str, *outputs: str | None) -> None:
    """Print a summary where it cannot mix with a table on standard output."""
    print(summary, file=sys.stderr if "-" in outputs else sys.stdout)


def what_was_read(file: str, data: mx.Multiplex | mx.Communities) -> list[str]:
    notes = data.notes if isinstance(data, mx.Multiplex) else ()
    headline = repr(data).partition(": ")[2].removesuffix(">")
    lines = [f"{file}: {headline}", *(f"Note: {note}" for note in notes)]
    return list(map(printable, lines))


def deliver(found: mx.Communities, file: str, output: str | None, *more: str) -> None:
    """Write a method's result if asked to, and say what was read, what was run and what was found."""
    write(found, output)
    method = printable(f"Method: {mx.pipeline(found.spec).label}, seed {found.seed}")
    report(
        "\n".join([*what_was_read(file, found.network), method, found.summary(), *map(printable, more)]),
        output,
    )
