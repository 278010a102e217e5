"""Settings of the whole process. If threads each saved and restored one, the last might restore another's change."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import OpenBLASController, threadpool_limits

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
    """Dense linear algebra on one thread: BLAS splits its sums by thread, and rounding can then change a result.

    The first of several concurrent users sets the limit, and the last restores it.
    """
    global _users
    with _counting:
        if not _users:
            with _in_control():
                _limits.callback(threadpool_limits(1, "blas").restore_original_limits)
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
