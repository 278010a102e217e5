"""Time and peak memory of jobs, each in a process that can be stopped. Linux only."""

import ctypes
import gc
import multiprocessing
import os
import re
import signal
import subprocess
import time
import warnings
from pathlib import Path

_REPEAT_FOR_SECONDS = 0.6


def _megabytes(field, process="self"):
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def measure(job, seconds=_REPEAT_FOR_SECONDS):
    """The best time of the runs that fit into a moment, the memory that the first one added, and its result."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = _megabytes("VmRSS"), []
    while sum(times) < seconds and len(times) < 10:
        start = time.perf_counter()
        latest = job()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            result, memory = latest, _megabytes("VmHWM") - before
    return {"seconds": min(times), "MB": memory}, result


def isolated(work, cases, timeout, warm_up=lambda: None):
    """`work(case)`, a dict, for each case. One that fails or runs out of time gives a `note` instead."""
    context, rows = multiprocessing.get_context("fork"), []

    def serve(pipe, remaining):
        os.setpgrp()
        warnings.simplefilter("ignore")
        pipe.send(_attempt(warm_up))
        for case in remaining:
            pipe.send(_attempt(work, case))

    while len(rows) < len(cases):
        ours, theirs = context.Pipe()
        worker = context.Process(target=serve, args=(theirs, cases[len(rows) :]))
        worker.start()
        theirs.close()
        try:
            ours.recv()
            while len(rows) < len(cases):
                if not ours.poll(timeout):
                    rows.append({"seconds": timeout, "note": "cut off"})
                    break
                rows.append(ours.recv())
        except EOFError:
            rows.append({"note": "crashed"})
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
            worker.join()
    return rows


def _attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return {"note": f"{type(error).__name__}: {error}"[:100]}


def command(arguments, timeout, repeats=1):
    """The best time and the peak memory of a command, and the longest wait that `waits.py` reports."""
    best, peak = float("inf"), 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            # The peak that the system reports at exit would include the memory of this process at the fork.
            while process.poll() is None:
                peak = max(peak, _megabytes("VmHWM", process.pid))
                time.sleep(0.004)
                if time.perf_counter() - start > timeout:
                    process.kill()
                    return {"seconds": timeout, "note": "cut off"}
            if process.returncode:
                return {"note": process.stderr.read().decode().strip()[-100:]}
            wait = re.search(rb"longest wait (\S+)", process.stderr.read())
        best = min(best, time.perf_counter() - start)
    return {"seconds": best, "MB": peak} | ({"wait for Ctrl-C": float(wait[1])} if wait else {})
