import math
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from mxframe.utils.processes import CallError, CrashError, Stopwatch, Worker


def sleep(before, compiling, running):
    from numba.core.compiler_lock import global_compiler_lock

    time.sleep(before)
    with (stopwatch := Stopwatch(limited=True)).running():
        with global_compiler_lock:
            time.sleep(compiling)
        time.sleep(running)
    return stopwatch.seconds


@pytest.fixture
def worker():
    with closing(Worker({"GREETING": "hello"})) as worker:
        yield worker


def test_the_end_of_a_compilation_that_began_earlier_does_not_stop_the_clock():
    from numba.core.compiler_lock import global_compiler_lock

    global_compiler_lock.acquire()
    with (stopwatch := Stopwatch()).running():
        global_compiler_lock.release()
        time.sleep(0.02)
    assert stopwatch.seconds > 0.01


def test_a_worker_outlives_an_error_but_not_a_crash(worker):
    with pytest.raises(CallError, match="ValueError"):
        worker.call(math.sqrt, -1)
    assert worker.call(os.getenv, "GREETING") == "hello"
    with pytest.raises(CrashError, match="status 7"):
        worker.call(os._exit, 7)
    assert not worker.alive


def test_a_timeout_counts_neither_starting_nor_compiling(worker):
    assert worker.call(sleep, 0.6, 0.6, 0, timeout=0.5) < 0.5
    with pytest.raises(TimeoutError):
        worker.call(sleep, 0, 0, 600, timeout=0.1)
    assert not worker.alive


@pytest.mark.skipif(sys.platform != "linux", reason="signals")
@pytest.mark.parametrize(("brief", "work"), [(False, "time.sleep(90)"), (True, "sum(range(10**10))")])
def test_a_worker_ends_with_a_caller_that_is_killed(brief, work):
    work = f"import os, time; os.kill(os.getppid(), 9); {work}"
    code = (
        f"from mxframe.utils.processes import Worker; Worker({{}}, brief={brief}).call(exec, {work!r}, {{}})"
    )
    # The worker shares the pipe of standard error, which closes only once both have ended.
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30).returncode == -9
