"""The leading eigenpairs of a symmetric matrix, by SciPy's ARPACK.

ARPACK follows one vector, so it can miss the copies of a repeated eigenvalue, which equal components give. It is
therefore run again on what is orthogonal to the vectors found, until nothing larger is left there.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, aslinearoperator, eigsh

import mxframe as mx
from mxframe.utils.shared_settings import serial_blas
from mxframe_plugins.toolkit.stopping import stoppable

_LARGEST_SOLVED_DIRECTLY = 400
_LARGEST_SOLVED_IN_A_MOMENT = 1500
_TOLERANCE = 1e-3
#: Eigenvalues below this share of the matrix's scale are rounding.
_ZERO = 1e-5
_MOST_RESTARTS = 1000
#: A restart takes about size * count**2 steps and cannot be interrupted, so many pairs are sought in batches.
_STEPS_PER_RESTART = 200_000_000


class Eigenpairs(NamedTuple):
    """The values, largest first, and a column of `vectors` for each."""

    values: mx.Floats
    vectors: mx.Floats


def leading_eigenpairs(
    matrix: sparse.sparray | mx.Floats | LinearOperator, count: int, rng: np.random.Generator
) -> Eigenpairs:
    """Find the largest positive eigenvalues of a symmetric matrix, and their vectors.

    A repeated eigenvalue is returned as often as it occurs. Those of 0 or less are left out, since a graph's
    null vectors are arbitrary; add a multiple of the identity to get them. Ctrl-C stops the search, and the
    number of threads does not change its result.

    Parameters
    ----------
    matrix : sparse matrix, array or LinearOperator
        Real and symmetric. Symmetry is not checked.
    count : int
        The most pairs to return.
    rng : numpy.random.Generator
        Draws the starting vectors.

    Returns
    -------
    values : ndarray
        Largest first, to about three digits or better.
    vectors : ndarray
        An orthonormal column for each value.

    Raises
    ------
    mxframe.DataError
        If the matrix is not square or not finite.
    mxframe.LimitError
        If the search does not converge.

    Examples
    --------
    >>> from scipy import sparse
    >>> from mxframe_plugins.toolkit import leading_eigenpairs
    >>> triangle = np.ones((3, 3)) - np.eye(3)
    >>> values, vectors = leading_eigenpairs(sparse.block_diag([triangle] * 2), 3, np.random.default_rng(0))
    >>> values.round(3), vectors.shape
    (array([2., 2.]), (6, 2))
    """
    operator, size = aslinearoperator(matrix), matrix.shape[0]
    if operator.shape != (size, size):
        raise mx.DataError(f"eigenpairs need a square matrix, not one of shape {operator.shape}")
    with serial_blas():
        # The root mean square of the eigenvalues, roughly.
        scale = float(np.linalg.norm(operator @ rng.standard_normal(size))) / math.sqrt(size or 1)
        if not math.isfinite(scale):
            raise mx.DataError("eigenpairs need a finite matrix, but this one holds NaN or infinity")
        if count < 1 or not scale:
            return Eigenpairs(np.empty(0), np.empty((size, 0)))
        if size > max(_LARGEST_SOLVED_DIRECTLY, 3 * count):
            return _by_deflation(operator, count, scale, rng)
        pairs = stoppable(np.linalg.eigh, operator @ np.eye(size), long=size > _LARGEST_SOLVED_IN_A_MOMENT)
        return _largest(Eigenpairs(*pairs), count, scale)


def symmetric_operator(size: int, product: Callable[[mx.Floats], mx.Floats]) -> LinearOperator:
    """A matrix known by its product with a vector, or with several as columns."""
    return LinearOperator((size, size), matvec=product, matmat=product, dtype=np.float64)


def _by_deflation(operator: LinearOperator, count: int, scale: float, rng: np.random.Generator) -> Eigenpairs:
    size = operator.shape[0]
    found = Eigenpairs(np.empty(0), np.empty((size, 0)))
    batch, missed = math.isqrt(_STEPS_PER_RESTART // size) + 1, 0
    while True:
        # Once there are enough, one more pair is the check. Where one was missed, more may be.
        wanted = min(count - len(found.values) or 1 + missed, count, batch)
        values, vectors = _beyond(operator, found.vectors, wanted, scale, rng)
        to_beat = found.values[-1] * (1 + _TOLERANCE) if len(found.values) == count else 0.0
        better = values > max(to_beat, _ZERO * found.values.max(initial=scale))
        if not better.any():
            return found
        missed += int(better.sum()) if to_beat else 0
        both = Eigenpairs(
            np.append(found.values, values[better]), np.hstack([found.vectors, vectors[:, better]])
        )
        found = _largest(both, count, scale)


def _beyond(
    operator: LinearOperator, known: mx.Floats, count: int, scale: float, rng: np.random.Generator
) -> Eigenpairs:
    """ARPACK's leading pairs among the vectors orthogonal to the `known` ones."""
    # Its tolerance is relative to each eigenvalue but fails near 0, so the matrix is scaled and shifted.
    shift = _ZERO / _TOLERANCE

    def outside(vectors: mx.Floats) -> mx.Floats:
        return vectors - known @ (known.T @ vectors) if known.size else vectors

    def product(vector: mx.Floats) -> mx.Floats:
        mx.progress()
        return outside(operator @ outside(vector)) / scale + shift * vector

    shifted = symmetric_operator(len(known), product)
    try:
        values, vectors = eigsh(shifted, count, which="LA", tol=_TOLERANCE, maxiter=_MOST_RESTARTS, rng=rng)
    except ArpackError as error:
        raise mx.LimitError(
            f"the leading eigenvectors of a matrix of {len(known):,} rows did not converge ({error}); "
            "ask for fewer, or narrow the range of the weights"
        ) from error
    return Eigenpairs((values - shift) * scale, outside(vectors))


def _largest(pairs: Eigenpairs, count: int, scale: float) -> Eigenpairs:
    order = np.argsort(-pairs.values, kind="stable")[:count]
    order = order[pairs.values[order] > _ZERO * pairs.values.max(initial=scale)]
    return Eigenpairs(pairs.values[order], pairs.vectors[:, order])
