"""Run one command of mxframe, and list where Ctrl-C would have waited longest. Linux only.

python tests/benchmarks/waits.py detect edges.csv -o found.csv

The main thread hears a signal only between Python's steps, so a timer keeps sending it a harmless one. It then waits
for each worker thread to end its task or report progress, so the time between those moments counts too. A thread that
only waits for a study's worker process is listed as well, though Ctrl-C ends that process at once.
"""

import signal
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mxframe.cli import run
from mxframe.utils import progress, threads

START, TICK = time.perf_counter(), 0.02
waits, last_heard = [], threading.local()


def heard(frame, otherwise="a step outside mxframe"):
    now = time.perf_counter()
    before, last_heard.at = getattr(last_heard, "at", now), now
    if now - before > 5 * TICK:
        ours = [each for each in traceback.extract_stack(frame) if "mxframe" in each.filename]
        place = " > ".join(f"{Path(each.filename).name}:{each.lineno}" for each in ours[-4:])
        waits.append((now - before, before - START, place or otherwise))


class Listening:
    """Stands in for the variable by which `progress` learns that it should stop."""

    def __init__(self, variable):
        self.variable = variable

    def get(self):
        if threading.current_thread() is not threading.main_thread():
            heard(sys._getframe(1))
        return self.variable.get()


def submit(pool, *call, plain=ThreadPoolExecutor.submit):
    def task():
        last_heard.at = time.perf_counter()
        result = call[0](*call[1:])
        heard(sys._getframe(), f"the end of {getattr(call[min(1, len(call) - 1)], '__qualname__', 'a task')}")
        return result

    return plain(pool, task)


if __name__ == "__main__":
    progress.stopping, ThreadPoolExecutor.submit = Listening(threads.stopping), submit
    signal.signal(signal.SIGALRM, lambda _, frame: heard(frame))
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    status = run()
    signal.setitimer(signal.ITIMER_REAL, 0)
    for seconds, moment, place in sorted(waits, reverse=True)[:15]:
        print(f"{seconds:.2f} s from {moment:.1f} s on, until {place}", file=sys.stderr)
    print(f"longest wait {max(waits, default=[TICK])[0]:.2f}", file=sys.stderr)
    sys.exit(status)
