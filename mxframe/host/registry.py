"""Plugins by name, from entry points. Listing imports nothing; a class is loaded when it is asked for."""

import sys
import warnings
from functools import cache, lru_cache
from importlib import metadata
from typing import Any, NamedTuple

from mxframe.errors import MxframeWarning, OptionError, PluginError
from mxframe.host import plugins
from mxframe.host.hookspecs import KINDS, WRAPPER_GROUP
from mxframe.utils.text import did_you_mean, normalised

BUNDLED = "mxframe-networks"
_GROUPS = {name: kind.group for name, kind in KINDS.items()} | {"wrapper": WRAPPER_GROUP}


class Entry(NamedTuple):
    kind: str
    name: str
    distribution: str
    version: str
    point: metadata.EntryPoint
    module: str
    attribute: str

    @property
    def full_name(self) -> str:
        return f"{self.distribution}:{self.name}"

    @property
    def who(self) -> str:
        return f"the {self.kind} {self.name!r} of {self.distribution}"

    def target(self) -> Any:
        try:
            return self.point.load()
        except (Exception, SystemExit) as error:
            raise PluginError(f"{self.who} cannot be loaded: {type(error).__name__}: {error}") from error

    def load(self) -> type:
        cls: type = self.target()
        if plugins.kind_of(cls) != self.kind:
            hook = KINDS[self.kind].hooks[0]
            raise PluginError(
                f"{self.who} is not a class marked @mx.plugin with the hook {hook!r}: {self.point.value}"
            )
        return cls


def _target(point: metadata.EntryPoint) -> tuple[str, str]:
    """`point.module` parses on every use, and raises for a malformed entry, which must fail only when asked for."""
    module, _, attribute = point.value.partition("[")[0].partition(":")
    return module.strip(), attribute.strip()


@lru_cache(maxsize=1)
def _scan(_search_path: tuple[str, ...]) -> dict[str, tuple[Entry, ...]]:
    @cache
    def origin(distribution: metadata.Distribution) -> tuple[str, str]:
        fields = distribution.metadata
        return normalised(fields["Name"]), fields["Version"]

    points = metadata.entry_points()
    return {
        name: tuple(
            Entry(name, point.name, *origin(point.dist), point, *_target(point))
            for point in sorted(points.select(group=group), key=lambda point: (point.name, point.value))
            if point.dist is not None
        )
        for name, group in _GROUPS.items()
    }


def entries(kind: str | None = None, *, refresh: bool = False) -> list[Entry]:
    if kind is not None and kind not in KINDS:
        raise OptionError(f"unknown kind of plugin {kind!r}. {did_you_mean(kind, KINDS)}")
    if refresh:
        _scan.cache_clear()
    by_kind = _scan(tuple(sys.path))
    return [entry for each in ([kind] if kind else KINDS) for entry in by_kind[each]]


def wrappers() -> tuple[Entry, ...]:
    return _scan(tuple(sys.path))["wrapper"]


def matching(kind: str | None, name: str) -> list[Entry]:
    """The entries that `name` or `distribution:name` could mean."""
    distribution, _, short = name.rpartition(":")
    # A second scan finds a plugin that was installed while a notebook was running.
    for refresh in (False, True):
        found = [entry for entry in entries(kind, refresh=refresh) if entry.name == short]
        if found := [entry for entry in found if normalised(distribution) in ("", entry.distribution)]:
            return found
    return []


def kinds_of(name: str) -> list[str]:
    """The kinds of plugin that go by this name, the solver first."""
    if kind := plugins.kind_of(plugins.defined.get(name)):
        return [kind]
    return list(dict.fromkeys(entry.kind for entry in matching(None, name)))


def load(kind: str, name: str) -> type:
    """The plugin class of this kind and name."""
    if plugins.kind_of(cls := plugins.defined.get(name)) == kind and cls is not None:
        return cls
    found = matching(kind, name)
    if not found:
        if others := sorted(kinds_of(name)):
            raise OptionError(
                f"{name!r} is a {' and a '.join(others)}, not a {kind}{_USE.get(others[0], '')}"
            )
        raise OptionError(
            f"unknown {kind} {name!r}. {did_you_mean(name, dict.fromkeys(e.name for e in entries(kind)))}"
        )
    bundled = [entry for entry in found if entry.distribution == BUNDLED]
    if len(found) > 1:
        strangers = ", ".join(repr(entry.full_name) for entry in found if entry not in bundled)
        if not bundled:
            raise PluginError(f"several distributions have a {kind} {name!r}; ask for one of {strangers}")
        warnings.warn(
            f"using the bundled {kind} {name!r}; ask for {strangers} by that name",
            MxframeWarning,
            stacklevel=2,
        )
    return (bundled or found)[0].load()


_USE = {
    "flattener": "; give it as `flatten`",
    "detector": "; give it as `base`",
    "merger": "; give it as `merge`",
    "local": "; run it with `expand`",
}


def entry_of(cls: type) -> Entry | None:
    """The entry point of a class that is already loaded, if it has one."""
    for entry in entries(plugins.kind_of(cls)):
        if getattr(sys.modules.get(entry.module), entry.attribute, None) is cls:
            return entry
    return None


def name_of(cls: type) -> str:
    """The shortest name by which `load` gives this class."""
    entry = entry_of(cls)
    if entry is None:
        return plugins.path_of(cls)
    unrivalled = entry.distribution == BUNDLED or len(matching(entry.kind, entry.name)) == 1
    return entry.name if unrivalled else entry.full_name


@cache
def version(distribution: str) -> str:
    return metadata.version(distribution)


def versions(*classes: type) -> dict[str, str]:
    """The versions of mxframe, of these plugins, and of the libraries under them."""
    libraries = [BUNDLED, "numpy", *(name for cls in classes for name in getattr(cls, "libraries", ()))]
    own = {entry.distribution: entry.version for entry in map(entry_of, classes) if entry}
    return {name: version(name) for name in libraries} | own
