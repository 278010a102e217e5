"""Each point's nearest neighbours.

Points are rounded to whole numbers, small enough for every distance to be computed exactly. Ties then fall the
same way on every processor.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from mxframe.data.features.views import Matrix
from mxframe.utils.arrays import Floats, Ints, offsets
from mxframe.utils.progress import progress
from mxframe.utils.shared_settings import serial_blas
from mxframe.utils.swig import restore_infomap_types
from mxframe.utils.threads import thread_map

#: Comparing all pairs of more points than this takes longer than building an index.
MOST_EXACT = 20_000
#: In so few dimensions a k-d tree is exact, and quick at any size.
_TREE_DIMENSIONS = 6
#: Two points this far from the origin have a squared distance that a double, or a single, holds exactly.
_DOUBLE_RADIUS, _SINGLE_RADIUS = 2**25, 2**11
_ROWS_AT_ONCE = 1024
#: Candidates for each neighbour, where hubs are to be passed over.
_CANDIDATES = 3

Search = Callable[[slice], tuple[Floats, Ints]]


def nearest(points: Matrix, count: int, rng: Generator, *, discount_hubs: bool) -> Ints:
    """For each point, `count` others, nearest first. Ties are broken at random.

    In many dimensions a few central points are near to everything. `discount_hubs` measures the way to a point
    against that point's own distance from its neighbours (local scaling).
    """
    n = points.shape[0]
    order = rng.permutation(n)
    points = _rounded(points[order])
    distance, found = _others(points, min(count * (_CANDIDATES if discount_hubs else 1), n - 1))
    if discount_hubs:
        # One step of the grid keeps the reach of a point among its copies above zero.
        reach = distance[:, :count].mean(axis=1) + 1
        found = np.take_along_axis(
            found, np.argsort(distance**2 / reach[found], axis=1, kind="stable"), axis=1
        )
    found = found[:, :count]
    _spread_among_copies(found, points, np.flatnonzero(distance[:, count - 1] == 0), rng)
    return order[found][np.argsort(order, kind="stable")]


def _lengths(points: Matrix) -> Floats:
    lengths: Floats = np.sqrt((points * points).sum(axis=1))
    return lengths


def _rounded(points: Matrix) -> Matrix:
    if not isinstance(points, np.ndarray) and points.shape[1] <= _TREE_DIMENSIONS:
        points = points.toarray()
    if isinstance(points, np.ndarray):
        points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    points = points / (abs(points).max() or 1)
    # A power of two keeps the equal distances of whole numbers equal.
    points = points * (_DOUBLE_RADIUS / 2 ** np.ceil(np.log2(_lengths(points).max() or 1)))
    return np.rint(points) if isinstance(points, np.ndarray) else points.rint()


def _others(points: Matrix, count: int) -> tuple[Floats, Ints]:
    """The distances to each point's nearest others, and their positions."""
    n, dimensions = points.shape
    approximate = isinstance(points, np.ndarray) and n > MOST_EXACT and dimensions > _TREE_DIMENSIONS
    search = (_approximate if approximate else _exact)(points, count + 1)

    def others(first: int) -> tuple[Floats, Ints]:
        progress()
        distance, found = search(slice(first, first + _ROWS_AT_ONCE))
        own = found == np.arange(first, first + len(found))[:, None]
        order = np.lexsort((found, distance, own))[:, :count]
        return np.take_along_axis(distance, order, axis=1), np.take_along_axis(found, order, axis=1)

    with serial_blas():
        distances, positions = zip(*thread_map(others, range(0, n, _ROWS_AT_ONCE)), strict=True)
    return np.concatenate(distances), np.concatenate(positions)


def _exact(points: Matrix, count: int) -> Search:
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import ThreadpoolController

    algorithm = "kd_tree" if points.shape[1] <= _TREE_DIMENSIONS else "brute"
    index = NearestNeighbors(n_neighbors=count, algorithm=algorithm).fit(points)
    openmp = ThreadpoolController().select(user_api="openmp")

    def search(rows: slice) -> Any:
        # Which of several equally near points is kept would depend on how the library shares out the work.
        with openmp.limit(limits=1):
            return index.kneighbors(points[rows])

    return search


def _approximate(points: Floats, count: int) -> Search:
    """Candidates from a navigable small-world graph, which is the same on every run if one thread builds it."""
    import faiss
    from threadpoolctl import ThreadpoolController

    restore_infomap_types()
    centred = points - np.median(points, axis=0)
    # The scale is that of the bulk, so that a few outliers do not squeeze it into one cell of the grid.
    radius = np.quantile(_lengths(centred), 0.99) or 1
    coarse = np.rint(centred * (_SINGLE_RADIUS / radius)).astype(np.float32)
    index, openmp = faiss.IndexHNSWFlat(points.shape[1], 16), ThreadpoolController().select(user_api="openmp")
    index.hnsw.efSearch = max(64, 2 * count)
    with openmp.limit(limits=1):
        for first in range(0, len(points), _ROWS_AT_ONCE):
            progress(first, len(points))
            index.add(coarse[first : first + _ROWS_AT_ONCE])
    exact = _exact(points, count)

    def search(rows: slice) -> tuple[Floats, Ints]:
        with openmp.limit(limits=1):
            found = index.search(coarse[rows], count)[1]
        distance = np.stack([_lengths(points[column] - points[rows]) for column in found.T], axis=1)
        # Among many copies of one point, the index may reach too few.
        return exact(rows) if (found < 0).any() else (distance, found)

    return search


def _spread_among_copies(found: Ints, points: Matrix, crowded: Ints, rng: Generator) -> None:
    """Let points with more copies than neighbours draw among them, since all would otherwise choose the same few."""
    if not len(crowded):
        return
    # Whole numbers times random ones, in arithmetic that wraps, tell different points apart.
    digest = points[crowded].astype(np.int64) @ rng.integers(2**63, size=points.shape[1])
    group, count = pd.factorize(digest)[0], found.shape[1]
    members, starts = crowded[np.argsort(group, kind="stable")], offsets(group, group.max() + 1)
    for copies in np.split(members, starts[1:-1]):
        if len(copies) > count:
            steps = 1 + rng.choice(len(copies) - 1, count, replace=False)
            found[copies] = copies[(np.arange(len(copies))[:, None] + steps) % len(copies)]
