"""From points to labels, by scikit-learn's k-means."""

from typing import Annotated

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

import mxframe as mx
from mxframe.utils.shared_settings import serial_blas
from mxframe.utils.threads import thread_count
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.stopping import stoppable

Restarts = Annotated[int, mx.Option("Runs of k-means, of which the tightest is kept.", ge=1)]

#: Lengths below this share of the largest are rounding.
RESOLUTION = 2.0**-20
_MOST_ITERATIONS = 100
_FEWEST_ENTRIES_FOR_THREADS = 100_000
#: With more multiplications in each iteration, a run would keep Ctrl-C waiting.
_MOST_STEPS_IN_A_MOMENT = 50_000_000
_OPENMP = ThreadpoolController().select(user_api="openmp")


def k_means(points: mx.Floats, k: int, restarts: int, rng: Generator) -> mx.Ints:
    """Divide points into at most `k` tight groups.

    Points that are equal but for rounding stay together, so there may be fewer than `k` groups. Ctrl-C stops the
    search, and the number of threads does not change its result.

    Parameters
    ----------
    points : ndarray
        A row for each point.
    k : int
        The most groups.
    restarts : int
        Runs from different k-means++ starts. The one with the least sum of squared distances is kept.
    rng : numpy.random.Generator
        Draws the starts.

    Returns
    -------
    ndarray
        A label from 0 to `k - 1` for each point.

    Examples
    --------
    >>> from mxframe_plugins.toolkit import k_means
    >>> labels = k_means(np.array([[0.0], [0.1], [5.0]]), 2, 10, np.random.default_rng(0))
    >>> (labels == labels[0]).tolist()
    [True, True, False]
    """
    if points.ndim != 2 or not np.isfinite(points).all():
        raise mx.DataError("k-means needs a table of finite numbers, with a row for each point")
    if k < 2 or not points.any():
        return np.zeros(len(points), dtype=np.int64)
    grid = np.rint(points / np.abs(points).max() / RESOLUTION).astype(np.int32)
    place: mx.Ints = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(grid, copy=False), index=False))[0]
    _, first, copies = np.unique(place, return_index=True, return_counts=True)
    if len(first) <= k:
        return place
    grid = grid[first].astype(np.float64)
    long = grid.size * k > _MOST_STEPS_IN_A_MOMENT
    shares = np.array_split(rng.integers(2**32, size=restarts), min(thread_count(), restarts))
    with serial_blas():
        runs = map_jobs(
            lambda seeds: stoppable(_tightest, grid, copies, k, seeds, long=long),
            shares,
            large=grid.size >= _FEWEST_ENTRIES_FOR_THREADS,
        )
    return min(runs, key=lambda run: run[0])[1][place]


def _tightest(points: mx.Floats, copies: mx.Ints, k: int, seeds: mx.Ints) -> tuple[np.float32, mx.Ints]:
    """The first best run's sum of squared distances, in single precision so that rounding breaks no tie, and labels."""

    def run(seed: int) -> tuple[np.float32, mx.Ints]:
        mx.progress()
        fit = KMeans(k, n_init=1, max_iter=_MOST_ITERATIONS, random_state=seed).fit(
            points, sample_weight=copies
        )
        return np.float32(fit.inertia_), fit.labels_.astype(np.int64)

    # scikit-learn's own threads add up the centres in whatever order they finish. The limit is this thread's alone.
    with _OPENMP.limit(limits=1):
        return min(map(run, seeds.tolist()), key=lambda each: each[0])
