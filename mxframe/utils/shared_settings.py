"""Settings of the whole process. If threads each saved and restored one, the last might restore another's change."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import OpenBLASController, ThreadpoolController, get_cached_controller

_filtering = threading.RLock()
_counting = threading.Lock()
_limits = ExitStack()
_users = 0


@contextmanager
def ignoring_warnings(*, message: str = "", module: str = "") -> Iterator[None]:
    """One thread at a time ignores the warnings that match these patterns."""
    with _filtering, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message, module=module)
        yield


@contextmanager
def serial_blas() -> Iterator[None]:
    """Dense linear algebra on one thread: BLAS splits its sums by thread, and rounding can then change a result."""
    blas = get_cached_controller().select(user_api="blas")
    # MKL, and builds on OpenMP, have a limit for each thread.
    own = blas.select(internal_api="mkl", threading_layer="openmp")
    others = [each.filepath for each in blas.lib_controllers if each not in own.lib_controllers]
    with own.limit(limits=1), _serial_for_all(blas.select(filepath=others)):
        yield


@contextmanager
def _serial_for_all(libraries: ThreadpoolController) -> Iterator[None]:
    """The first of several concurrent users sets the limit, and the last restores it."""
    global _users
    with _counting:
        if not _users:
            with _in_control():
                _limits.callback(libraries.limit(limits=1).restore_original_limits)
        _users += 1
    try:
        yield
    finally:
        with _counting:
            _users -= 1
            if not _users:
                with _in_control():
                    _limits.close()


@contextmanager
def _in_control() -> Iterator[None]:
    """threadpoolctl ignores every thread but the one that last took control of OpenBLAS."""
    OpenBLASController.clear_controlling_thread(force=True)
    try:
        yield
    finally:
        OpenBLASController.clear_controlling_thread()
