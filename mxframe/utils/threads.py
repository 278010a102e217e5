"""Work on threads, which stop when their caller is interrupted."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from mxframe.errors import OptionError
from mxframe.utils.progress import AbandonedError, progress, setting, stopping, watch

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """How many threads a step may use: `MXFRAME_THREADS`, else the usable cores; 1 inside `thread_map`."""
    if stopping.get() is not None:
        return 1
    if given := os.environ.get("MXFRAME_THREADS"):
        if not given.isdecimal() or int(given) < 1:
            raise OptionError(f"MXFRAME_THREADS must be an integer of at least 1, not {given!r}")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`[function(item) for item in items]`, on threads.

    Give each item a generator spawned beforehand, so that the result does not depend on the number of threads.
    """
    work = list(items)
    threads = min(thread_count(), len(work))
    if threads < 2:
        return [function(item) for item in work]
    waiting, stops = iter(range(len(work))), [threading.Event() for _ in work]
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}
    reporting = threading.Lock()

    def serve() -> None:
        for at in waiting:
            try:
                with setting(stopping, stops[at]):
                    result = function(work[at])
                with reporting:
                    results[at] = result
                    progress(len(results), len(work))
            except (Exception, AbandonedError) as error:
                # Earlier items go on, so that the error is the one that a plain loop would raise.
                errors[at] = error
                abandon(at)

    def abandon(first: int) -> None:
        deque(waiting, maxlen=0)
        for stop in stops[first:]:
            stop.set()

    # The caller works too: if it slept, two new threads would often share one core for their first milliseconds.
    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            helpers = [pool.submit(copy_context().run, serve) for _ in range(threads - 1)]
            serve()
            for helper in helpers:
                helper.result()
        finally:
            abandon(0)
    if errors:
        raise errors[min(errors)]
    return [results[at] for at in range(len(work))]


def share_out(function: Callable[[T], R], shares: Sequence[T]) -> list[R]:
    """`thread_map` for the shares of one short step, which are not worth reporting as progress."""
    if len(shares) == 1:
        return [function(shares[0])]
    with watch(None):
        return thread_map(function, shares)
