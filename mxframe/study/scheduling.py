"""Running a study's jobs: from the cache, in this process, on local cores or on a Dask cluster."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager, nullcontext
from contextvars import copy_context
from numbers import Integral, Real
from typing import Any, TypedDict

from threadpoolctl import threadpool_limits

import mxframe as mx
from mxframe.host.registry import BUNDLED
from mxframe.study import workers
from mxframe.study.cache import Cache
from mxframe.study.jobs import Job, Run, Setting, in_words, perform, scored
from mxframe.utils.processes import pickled
from mxframe.utils.shared_settings import serial_blas
from mxframe.utils.text import did_you_mean
from mxframe.utils.threads import thread_count, thread_map

MOST_RUNS = 100_000


class Scale(TypedDict, total=False):
    """The keywords that every study takes. None of them changes a result."""

    #: How many runs at a time; -1 for one per core.
    n_jobs: int | None
    #: The seconds after which a run is stopped.
    timeout: float | None
    #: A folder that keeps finished runs.
    cache: str | os.PathLike[str] | None
    #: A Dask client, or the address of a scheduler.
    client: Any
    #: Whether to show a bar on standard error.
    progress: bool


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    """A count of seeds, from 0, or the seeds themselves."""
    if _whole(seeds):
        check_size(int(seeds))  # type: ignore[arg-type]
        given: list[Any] = list(range(seeds))  # type: ignore[arg-type]
    else:
        given = list(seeds) if isinstance(seeds, Iterable) else []
    if not given or not all(_whole(seed) and seed >= 0 for seed in given) or len(set(given)) < len(given):
        raise mx.OptionError(
            f"seeds must be a count of at least 1, or a list of distinct integers of 0 or more, not {seeds!r}"
        )
    return [int(seed) for seed in given]


def check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise mx.LimitError(f"the study has {runs:,} runs; the limit is {MOST_RUNS:,}. Split it into several")


def taken_scale(keywords: dict[str, Any]) -> Any:
    """Move the keywords of `Scale` out of those given."""
    return {key: keywords.pop(key) for key in Scale.__annotations__ if key in keywords}


def check_scale(scale: Mapping[str, Any]) -> None:
    for key in scale.keys() - Scale.__annotations__:
        raise mx.OptionError(f"a study has no option {key!r}. {did_you_mean(key, Scale.__annotations__)}")
    if (n_jobs := scale.get("n_jobs")) is not None and not (_whole(n_jobs) and n_jobs):
        raise mx.OptionError(f"n_jobs must be a number of processes, or -1 for all cores, not {n_jobs!r}")
    if (timeout := scale.get("timeout")) is not None and not (
        isinstance(timeout, Real) and float(timeout) > 0
    ):
        raise mx.OptionError(f"timeout must be a number of seconds above 0, not {timeout!r}")


def _whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def run_all(settings: Sequence[Setting], jobs: Sequence[Job], scale: Scale) -> list[Run]:
    """A run for each job, in order."""
    check_scale(scale)
    folder = scale.get("cache")
    cache = None if folder is None else Cache(folder, [setting.network for setting in settings])
    keys = [cache and cache.key(job) for job in jobs]
    stored = {index: run for index, key in enumerate(keys) if cache and key and (run := cache.load(key))}
    # Scores are never stored, so another truth or metric neither repeats a run nor meets an old score.
    runs = dict(thread_map(lambda at: (at, scored(settings[jobs[at].subject], stored[at])), stored))
    waiting = {index: job for index, job in enumerate(jobs) if index not in runs}
    with (
        _bar() if scale.get("progress") else nullcontext(),
        closing(_finished(settings, waiting, scale)) as finished,
    ):
        mx.progress(len(runs), len(jobs), doing="runs")
        for index, run in finished:
            runs[index] = run
            if cache and (key := keys[index]):
                cache.save(key, jobs[index], run)
            mx.progress(len(runs), len(jobs), doing="runs")
    return [runs[index] for index in range(len(jobs))]


@contextmanager
def _bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display:
        line = display.add_task("runs", total=None)
        with mx.watch(lambda event: display.update(line, completed=event.done, total=event.total)):
            yield


def _finished(
    settings: Sequence[Setting], jobs: dict[int, Job], scale: Scale
) -> Generator[tuple[int, Run], None, None]:
    """The runs as they finish. Only bundled methods, which stop at their own budgets, run in this process."""
    steps = [
        *settings[0].metrics.values(),
        *(step for job in jobs.values() for step in job.plan.steps.values()),
    ]
    origins = {cls: mx.describe(cls).distribution for cls in set(map(type, steps))}
    apart = dict(jobs)
    # The cache is keyed on the files, and this process may still run code from before an edit to them.
    if scale.get("timeout") is None and scale.get("cache") is None and _serial(scale):
        # Workers have one BLAS thread, and sums differ in their last digits with the number of threads.
        with serial_blas(), threadpool_limits(1, "openmp"):
            for index, job in jobs.items():
                if all(origins[type(step)] == BUNDLED for step in job.plan.steps.values()):
                    yield index, _here(settings[job.subject], apart.pop(index))
    if apart:
        yield from _in_workers(settings, apart, scale, origins)


def _here(setting: Setting, job: Job) -> Run:
    """A run's own progress would make the study's jump about, so only word of compiling is passed on."""
    outer = copy_context()

    def forward(event: mx.Progress) -> None:
        if event.task[-1:] == ("compiling",):
            outer.copy().run(mx.progress, doing="compiling")

    with mx.watch(forward):
        return perform(setting, job)


def _serial(scale: Scale) -> bool:
    # Without joblib loaded, no `parallel_config` can be in force.
    if scale.get("n_jobs") is None and "joblib" in sys.modules:
        return scale.get("client") is None and sys.modules["joblib"].Parallel().n_jobs == 1
    return scale.get("client") is None and scale.get("n_jobs") in (None, 1)


def _in_workers(
    settings: Sequence[Setting], jobs: dict[int, Job], scale: Scale, origins: dict[type, str | None]
) -> Iterator[tuple[int, Run]]:
    """`origins` has the distribution of each plugin in the study."""
    import joblib

    loose = [cls for cls, origin in origins.items() if origin is None]
    parcels = []
    for index, job in jobs.items():
        try:
            parcels.append((index, job.subject, pickled(job, loose)))
        except Exception as error:
            yield index, Run("failed", f"it cannot be sent to a worker process: {in_words(error)}")

    backend = joblib.parallel.get_active_backend()[0]
    client = scale.get("client") or getattr(backend, "client", None)
    asked = scale.get("n_jobs") or joblib.Parallel().n_jobs
    at_once = min(len(jobs), asked if asked > 0 else max(1, joblib.cpu_count() + 1 + asked))
    threads = 1 if client else max(1, thread_count() // at_once)
    fresh = set(origins.values()) != {BUNDLED} or scale.get("cache") is not None
    needed = {
        subject: pickled(settings[subject], loose) for subject in {job.subject for job in jobs.values()}
    }
    shipment = workers.Shipment(needed, scale.get("timeout"), threads, fresh)
    with ExitStack() as stack:
        if client:
            finished = _cluster().start(stack, client, backend, shipment, parcels)
        else:
            # Each thread only waits for a worker process.
            pool = ThreadPoolExecutor(at_once)
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(workers.end, shipment.token)
            workers.begin(shipment)
            finished = as_completed(pool.submit(workers.run, shipment.token, each) for each in parcels)
        for future in finished:
            index, run, caught = future.result()
            for message in caught:
                warnings.warn(message, mx.MxframeWarning, stacklevel=2)
            yield index, run


def _cluster() -> Any:
    try:
        from mxframe.study import cluster
    except ImportError:
        raise mx.OptionError(
            'a cluster needs Dask: in mxframe\'s folder, run pip install ".[dask]"'
        ) from None
    return cluster
