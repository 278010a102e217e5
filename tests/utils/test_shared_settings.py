"""Two threads overlap so that the first to come is the first to leave, which undoes a plain save and restore."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import matplotlib
import pytest
from matplotlib.artist import Artist
from threadpoolctl import threadpool_info, threadpool_limits

import mxframe as mx
from mxframe.utils.shared_settings import ignoring_warnings, serial_blas

#: How long a thread waits for one that may rightly be kept out.
PATIENCE = 0.2


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def overlapping(work):
    """`work(pause)` on two threads. The first pauses until the second does, and the second until the first is done."""
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        try:
            return work(lambda: (first_in.set(), second_in.wait(PATIENCE)))
        finally:
            first_out.set()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(first)
        assert first_in.wait(60)
        second = work(lambda: (second_in.set(), first_out.wait(60)))
        return running.result(), second


def test_blas_stays_serial_until_the_last_user_leaves_and_is_then_restored():
    import faiss  # noqa: F401 - It brings a BLAS whose limit is each thread's own.

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        first = ExitStack()
        other.submit(first.enter_context, serial_blas()).result()
        with serial_blas():
            other.submit(first.close).result()
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_warnings_are_not_left_silenced():
    def work(pause):
        with ignoring_warnings(message="noise"):
            pause()

    before = list(warnings.filters)
    overlapping(work)
    assert warnings.filters == before


def test_other_warnings_are_still_heard():
    with pytest.warns(mx.MxframeWarning), ignoring_warnings(module="openpyxl"):
        warnings.warn("heard", mx.MxframeWarning, stacklevel=1)


def test_pictures_saved_at_once_are_alike_and_leave_matplotlib_as_it_was(tmp_path):
    def work(pause):
        pauses = [pause]

        class Pausing(Artist):
            def draw(self, _):
                if pauses:
                    pauses.pop()()

        path = tmp_path / f"{threading.get_ident()}.svg"
        mx.plot.save(lambda _, ax: ax.add_artist(Pausing()), None, path)
        return path.read_text("utf-8")

    first, second = overlapping(work)
    assert first == second
    assert matplotlib.rcParams["svg.hashsalt"] is None
