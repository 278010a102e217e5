"""Reading and writing through format plugins, and choosing the format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import attrs
import pandas as pd
import pyarrow

from mxframe.data.communities import Communities
from mxframe.data.network import Multiplex
from mxframe.errors import DataError, OptionError, PluginError, UnsuitableError
from mxframe.host import plugins, registry
from mxframe.host.calls import Call
from mxframe.host.steps import step
from mxframe.utils.files import atomic

_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
#: Up to this much, memory is quicker kept for the next file than given back.
_SPARE_BYTES = 2**26
_NOT_DATA = (".", "readme", "license", "licence")
_IN_WORDS = {"network": "a network", "communities": "communities", "frame": "a DataFrame"}
_WRITTEN = {Multiplex: "network", Communities: "communities", pd.DataFrame: "frame"}

_reserved: ContextVar[tuple[Path, ...]] = ContextVar("reserved", default=())


def read_file(
    path: str | os.PathLike[str], /, format: Any = None, network: Multiplex | None = None, **options: Any
) -> Any:
    if network is not None and not isinstance(network, Multiplex):
        raise DataError(f"`network` must be a Multiplex, not {type(network).__name__}")
    source, what = Path(path).expanduser(), "network" if network is None else "communities"
    source.stat()
    try:
        if format is None:
            source, format = _recognised(source, what, options)
        check_input(source)
        call = Call(step("format", format, **options))
        if "read" not in plugins.hooks_of(type(call.step)) or not _handles(type(call.step), "reads", what):
            raise UnsuitableError(f"{call.who} cannot read {_IN_WORDS[what]}")
        data = call("read", path=source, network=network)
    except DataError as error:
        raise DataError(f"{source}: {error}") from error.__cause__
    # Arrow would keep the memory in which it held the text, which is several times that of the network.
    if (pool := pyarrow.default_memory_pool()).max_memory() > _SPARE_BYTES:
        pool.release_unused()
    if not isinstance(data, Multiplex | Communities):
        raise call.broke_contract(data, "a Multiplex or Communities")
    return data


def write(
    data: Multiplex | Communities | pd.DataFrame,
    path: str | os.PathLike[str],
    format: Any = None,
    **options: Any,
) -> None:
    """Write a network, communities or a table to a file.

    A file that is already there is replaced only once the new one is complete.

    Parameters
    ----------
    data : Multiplex, Communities or pandas.DataFrame
        What to write. Of a DataFrame, the columns are written and the index is not.
    path : str or path
        Where to write. Communities in a ".json" file keep their network and how they were found.
    format : str or format, optional
        One of `mx.methods("format")`. By default the ending of the file's name chooses it.
    **options
        The format's options.

    Examples
    --------
    >>> teams = mx.read("office-teams.csv", network=mx.read("office.csv"))
    >>> mx.write(teams, "teams.csv")
    >>> mx.write(teams, "teams.json")
    >>> mx.read("teams.json") == teams
    True
    """
    what = next((word for cls, word in _WRITTEN.items() if isinstance(data, cls)), None)
    if what is None:
        raise DataError(
            f"expected a Multiplex, Communities or a DataFrame to write, not {type(data).__name__}"
        )
    call = Call(step("format", format or _for_writing(Path(path), what, options), **options))
    if "write" not in plugins.hooks_of(type(call.step)) or not _handles(type(call.step), "writes", what):
        raise UnsuitableError(f"{call.who} cannot write {_IN_WORDS[what]}")
    with atomic(path) as scratch:
        call("write", data=data, path=scratch)


@contextmanager
def reserving(*outputs: str | os.PathLike[str]) -> Iterator[None]:
    """Guard against a job that would overwrite its own input: inside the block, these files cannot be read.

    Parameters
    ----------
    *outputs : str or path
        The files that the job is going to write.

    Returns
    -------
    context manager
        For use in a `with` statement.

    Examples
    --------
    >>> with mx.reserving("office.csv"):
    ...     mx.read("office.csv")
    Traceback (most recent call last):
    mxframe.errors.OptionError: ...office.csv is also the input; write to another file
    """
    token = _reserved.set((*_reserved.get(), *(Path(output).expanduser() for output in outputs)))
    try:
        yield
    finally:
        _reserved.reset(token)


def check_input(path: str | os.PathLike[str]) -> None:
    """Raise `OptionError` if a file has been set aside for output by `mx.reserving`.

    A format calls this for each file that it reads besides the one it is given.

    Parameters
    ----------
    path : str or path
        The file that is about to be read.

    Examples
    --------
    >>> with mx.reserving("office-teams.csv"):
    ...     mx.check_input("office-teams.csv")
    Traceback (most recent call last):
    mxframe.errors.OptionError: office-teams.csv is also the input; write to another file
    """
    for output in _reserved.get():
        if output.exists() and os.path.exists(path) and output.samefile(path):
            raise OptionError(f"{output} is also the input; write to another file")


def _handles(cls: type, verb: str, what: str) -> bool:
    traits = getattr(cls, "traits", None)
    return what != "frame" if traits is None else what in getattr(traits, verb)


def _formats(verb: str, what: str) -> dict[str, type]:
    """A broken format is left out here: it fails when it is asked for by name."""
    loaded = {}
    for entry in registry.entries("format"):
        try:
            cls = entry.load()
        except PluginError:
            continue
        if _handles(cls, verb, what):
            loaded[registry.name_of(cls)] = cls
    return loaded


def _suffixes(cls: type) -> tuple[str, ...]:
    return getattr(getattr(cls, "traits", None), "suffixes", ())


def _by_suffix(path: Path, formats: dict[str, type]) -> dict[str, type]:
    name = (path.stem if path.suffix.lower() in _COMPRESSED else path.name).lower()
    return {key: cls for key, cls in formats.items() if name.endswith(_suffixes(cls))}


def _required(cls: type) -> set[str]:
    return {name for name, field in plugins.fields_of(cls).items() if field.default is attrs.NOTHING}


def _usable(formats: dict[str, type], options: dict[str, Any]) -> dict[str, type]:
    """One that needs an option which was not given cannot be meant, unless there is no other."""
    return {key: cls for key, cls in formats.items() if _required(cls) <= options.keys()}


def _candidates(path: Path, formats: dict[str, type], options: dict[str, Any]) -> dict[str, type]:
    """The name comes first; the content then settles between formats, or overrules a misleading name."""
    named = _by_suffix(path, formats) if path.is_file() else {}

    def claims(cls: type) -> bool:
        if "recognise" not in plugins.hooks_of(cls):
            return cls in named.values()
        try:
            return bool(Call(cls(**{name: options[name] for name in _required(cls)}))("recognise", path=path))
        except (OSError, UnicodeError):
            # A format that expects a text file is shown folders and binary files too.
            return False

    usable, others = _usable(named, options), _usable(formats, options)
    found = {key: cls for key, cls in usable.items() if claims(cls)}
    found = found or {key: cls for key, cls in others.items() if key not in named and claims(cls)}
    return found or usable or named


def _recognised(path: Path, what: str, options: dict[str, Any]) -> tuple[Path, type]:
    """The format, and what it is to read: the path or, for a folder that none claims, its only file of data."""
    formats = _formats("reads", what)
    found = _candidates(path, formats, options)
    if not found and path.is_dir():
        files = [file for file in sorted(path.iterdir()) if not file.name.lower().startswith(_NOT_DATA)]
        files = [file for file in files if file.is_file() and _by_suffix(file, formats)]
        if len(files) == 1:
            return _recognised(files[0], what, options)
        if files:
            raise DataError(f"it holds several files; choose one, such as {files[0].name}, or give `format`")
    if len(found) != 1 and options:
        # The options can say which is meant, such as those that only a table has.
        takers = {key: cls for key, cls in formats.items() if set(options) <= set(plugins.fields_of(cls))}
        of_files = {key: cls for key, cls in takers.items() if _suffixes(cls)}
        found = {key: found[key] for key in found if key in takers} or of_files or found
    if len(found) != 1 and path.is_file() and not path.stat().st_size:
        raise DataError("it is empty")
    if len(found) != 1:
        raise DataError(f"cannot tell its format; give `format` as one of {', '.join(found or formats)}")
    return path, next(iter(found.values()))


def _for_writing(path: Path, what: str, options: dict[str, Any]) -> type:
    formats = _formats("writes", what)
    named = _by_suffix(path, formats)
    named = _usable(named, options) or named
    if len(named) != 1:
        raise OptionError(
            f"{path}: its name does not tell the format; give `format` as one of {', '.join(named or formats)}"
        )
    return next(iter(named.values()))
