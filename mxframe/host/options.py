"""Options, declared once as annotated fields: their validation, parsing and help."""

import json
import operator
import os
import reprlib
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import attrs

from mxframe.data.details import FrozenDict
from mxframe.errors import OptionError
from mxframe.utils.text import Text, did_you_mean

_BOUNDS = {
    "ge": (operator.ge, "at least"),
    "gt": (operator.gt, "above"),
    "le": (operator.le, "at most"),
    "lt": (operator.lt, "below"),
}
_WORDS = {bool: "true or false", int: "an integer", float: "a number", str: "text", NoneType: "none"}
_KEYWORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}


@attrs.frozen
class Option:
    """The help and bounds of a plugin's option, attached to its type with `typing.Annotated`.

    The type is made of bool, int, float, str, None, `Literal`, unions, tuples and `Mapping[str, ...]`, so
    that every value can be saved as JSON.

    Parameters
    ----------
    help : str
        A sentence for `mx.describe` and the command line.
    ge, gt, le, lt : float, optional
        Each number in the value must be at least, above, at most or below this.
    convert : callable, optional
        Runs before the checks, to turn a richer object into a value of the type.
    sweep : tuple
        The values that `mx.sweep` tries when it is given none.

    Examples
    --------
    >>> from typing import Annotated
    >>> @mx.plugin
    ... class Dealt:
    ...     k: Annotated[int, mx.Option("The number of communities.", ge=1)] = 2
    ...
    ...     @mx.hookimpl
    ...     def solve(self, network):
    ...         return mx.Communities.from_actor_labels(network, np.arange(network.n_actors) % self.k)
    >>> Dealt(k=0)
    Traceback (most recent call last):
    mxframe.errors.OptionError: ...
    """

    help: str = ""
    ge: float | None = attrs.field(default=None, kw_only=True)
    gt: float | None = attrs.field(default=None, kw_only=True)
    le: float | None = attrs.field(default=None, kw_only=True)
    lt: float | None = attrs.field(default=None, kw_only=True)
    convert: Callable[[Any], Any] | None = attrs.field(default=None, kw_only=True)
    sweep: tuple[Any, ...] = attrs.field(default=(), kw_only=True)


class _MismatchError(Exception):
    pass


@attrs.frozen(eq=False, slots=False)
class Field:
    """One option of one plugin. Calling it validates a value and returns its immutable form."""

    owner: str
    name: str
    type: Any
    option: Option
    #: `attrs.NOTHING` if the option must be given.
    default: Any

    @classmethod
    def declared(cls, owner: str, name: str, hint: Any, default: Any) -> "Field":
        annotation, *extras = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        return cls(
            owner, name, annotation, next((e for e in extras if isinstance(e, Option)), Option()), default
        )

    @property
    def help(self) -> str:
        return self.option.help

    @property
    def bounds(self) -> dict[str, float]:
        return {key: limit for key in _BOUNDS if (limit := getattr(self.option, key)) is not None}

    @property
    def allowed(self) -> str:
        bounds = [f"{_BOUNDS[key][1]} {limit:g}" for key, limit in self.bounds.items()]
        return _in_words(self.type) + (f" ({' and '.join(bounds)})" if bounds else "")

    def __call__(self, value: Any) -> Any:
        return self._checked_default if value is self.default else self._checked(value)

    @cached_property
    def _checked_default(self) -> Any:
        return self._checked(self.default)

    def _checked(self, value: Any) -> Any:
        for candidate in _readings(str(value)) if isinstance(value, Text) else [value]:
            try:
                return self._fit(
                    self.option.convert(candidate) if self.option.convert else candidate, self.type
                )
            except _MismatchError:
                continue
        message = f"option {self.name!r} of {self.owner} must be {self.allowed}, not {reprlib.repr(value)}"
        if isinstance(value, str) and get_origin(self.type) is Literal:
            message += f". {did_you_mean(value, get_args(self.type))}"
        raise OptionError(message)

    def _fit(self, value: Any, hint: Any) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        # NumPy and pandas values become Python's, unless a union has yet to choose how to read them.
        if hasattr(value, "tolist") and origin not in (Union, UnionType):
            value = value.to_dict() if origin is Mapping and hasattr(value, "to_dict") else value.tolist()
        if origin in (Union, UnionType):
            # A Series is both a sequence and a mapping; its labels must win over its order.
            for member in sorted(arguments, key=_is_not_mapping):
                try:
                    return self._fit(value, member)
                except _MismatchError:
                    continue
        elif origin is Literal:
            if any(value == choice and type(value) is type(choice) for choice in arguments):
                return value
        elif origin is tuple:
            if isinstance(value, list | tuple | range):
                hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
                if len(hints) == len(value):
                    return tuple(map(self._fit, value, hints))
        elif origin is Mapping:
            if isinstance(value, Mapping):
                return FrozenDict((str(key), self._fit(item, arguments[1])) for key, item in value.items())
        elif hint in (int, float):
            number = isinstance(value, Integral if hint is int else Real) and not isinstance(value, bool)
            if (
                number
                and abs(value) <= sys.float_info.max
                and all(_BOUNDS[key][0](value, limit) for key, limit in self.bounds.items())
            ):
                return hint(value)
        elif hint is str and isinstance(value, os.PathLike):
            return os.fspath(value)
        elif isinstance(value, hint):
            return value
        raise _MismatchError


def _is_not_mapping(hint: Any) -> bool:
    return get_origin(hint) is not Mapping


def _readings(text: str) -> list[Any]:
    """What typed text might mean: JSON or a keyword, itself, `a,b` for a list, `a:1,b:2` for a mapping."""

    def scalar(part: str) -> Any:
        for parse in (json.loads, float):
            try:
                return parse(part)
            except ValueError:
                continue
        return _KEYWORDS.get(part.lower(), part)

    parts = [part.strip() for part in text.split(",")]
    readings = [scalar(text), text, [scalar(part) for part in parts], parts]
    if all(":" in part for part in parts):
        readings.append({key: scalar(item) for key, _, item in (part.rpartition(":") for part in parts)})
    return readings


def _in_words(hint: Any) -> str:
    """Raises TypeError for a type that options cannot have."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(map(_in_words, arguments))
    if origin is Literal:
        return " or ".join(map(repr, arguments))
    if origin is tuple:
        return f"[{', '.join('...' if item is ... else _in_words(item) for item in arguments)}]"
    if origin is Mapping and arguments[0] is str:
        return f"{{name: {_in_words(arguments[1])}}}"
    if hint in _WORDS:
        return _WORDS[hint]
    raise TypeError(hint)
