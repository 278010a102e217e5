import threading

import pytest

import mxframe as mx
from mxframe.utils.threads import thread_count, thread_map


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("MXFRAME_THREADS", "2")


def test_results_and_progress_keep_their_order():
    both, reports = threading.Barrier(2, timeout=10), []

    def work(item):
        both.wait()
        return item, thread_count()

    with mx.watch(reports.append):
        assert thread_map(work, range(6)) == [(item, 1) for item in range(6)]
    assert [report.done for report in reports] == [1, 2, 3, 4, 5, 6]
    assert thread_count() == 2


def test_the_error_is_that_of_the_first_item_even_if_a_later_one_fails_sooner():
    failed, begun = threading.Event(), []

    def work(item):
        begun.append(item)
        if item == 0:
            failed.wait(10)
            threading.Event().wait(0.05)
            mx.progress()
        failed.set()
        raise KeyError(item)

    with pytest.raises(KeyError, match="0"):
        thread_map(work, range(5))
    assert sorted(begun) == [0, 1]


def test_an_interrupt_of_the_caller_stops_the_other_thread():
    both, finished = threading.Barrier(2, timeout=10), []

    def work(item):
        both.wait()
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        for _ in range(2000):
            mx.progress()
            threading.Event().wait(0.005)
        finished.append(item)

    with pytest.raises(KeyboardInterrupt):
        thread_map(work, range(2))
    assert not finished
