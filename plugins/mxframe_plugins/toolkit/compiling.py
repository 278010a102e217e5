"""The decorators for compiled loops."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, cgutils, event
from numba.extending import intrinsic

import mxframe as mx

F = TypeVar("F", bound=Callable[..., Any])

_LEAN = {"_nrt": False, "no_cfunc_wrapper": True}
_ZERO_AND_ONE = np.array([0.0, 1.0])


def kernel(function: F) -> F:
    """Compile a loop with numba on first use, to run without the GIL.

    The machine code is cached where a folder is writable, and compiled again if the cache cannot be read. A cached
    kernel does not notice edits in another file, so kernels that call each other share a file.

    Parameters
    ----------
    function : callable
        A function of arrays and numbers. Its indices are not checked, and division by zero does not raise.

    Returns
    -------
    callable
        The compiled function, for use from Python and from other kernels.

    Examples
    --------
    >>> from mxframe_plugins.toolkit import kernel
    >>> @kernel
    ... def pairs(n):
    ...     return n * (n - 1) // 2
    >>> pairs(4)
    6
    """
    return _compiled(function)


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, which is costly for tuples of arrays."""
    return _compiled(function, **_LEAN)


def inlined(function: F) -> F:
    """A step of a lean kernel, never called from Python. LLVM inlines it, which compiles faster than if numba does."""
    return cast(
        F, numba.njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy", **_LEAN)(function)
    )


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        entry = builder.gep(data, [context.cast(builder, arguments[1], index, numba.intp)])
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        read, keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(entry, cgutils.voidptr_t), read, keep, as_data])

    return numba.void(array, index), generate


#: In a kernel, `prefetch(array, index)` starts to load an entry that is needed soon. Any index is harmless.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)


def _either(_: Any, condition: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return first(numba.boolean, first, first), generate


#: In a kernel, `either(condition, first, second)` picks one of two integers without a branch to mispredict.
either: Callable[[Any, Any, Any], Any] = intrinsic(_either)


@inlined
def indicator(condition: Any) -> Any:
    """1.0 or 0.0, looked up: LLVM would turn a product with a converted flag into a branch."""
    return _ZERO_AND_ONE[np.uint8(condition)]


def _compiled(function: F, **options: bool) -> F:
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _MendingCache(function)
    return cast(F, compiled)


class _LabelledFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Machine code is saved with what it was compiled from.

    numba writes the index first and reuses the files' names. After Ctrl-C, or while another process compiles, the
    index can therefore point to the code of an older source or of other types.
    """

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((self._version, self._source_stamp, key), code))

    def load(self, key: Any) -> Any:
        label, code = super().load(key) or (None, None)
        return code if label == (self._version, self._source_stamp, key) else None


class _MendingCache(caching.FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, except that an unreadable or mistaken entry is a miss."""

    _cache_file: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._cache_file._source_stamp
        self._cache_file = _LabelledFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # Unpickling damaged bytes can raise anything.
            self.flush()
            return None


class _WhileCompiling(event.Listener):  # type: ignore[misc]
    """Tells whoever watches the progress why the first run is slow. Loading from the cache is no event.

    The garbage collector is paused meanwhile, since it would spend an eighth of the time on the compiler's objects.
    """

    def on_start(self, compiling: Any) -> None:
        compiling.data["collecting"] = gc.isenabled()
        gc.disable()
        mx.progress(doing="compiling")

    def on_end(self, compiling: Any) -> None:
        if compiling.data.get("collecting"):
            gc.enable()


event.register("numba:compile", _WhileCompiling())
