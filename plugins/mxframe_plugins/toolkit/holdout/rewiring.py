"""Random networks with the same degrees, in which each pair keeps its layers and weights."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import mxframe as mx
from mxframe_plugins.toolkit.compiling import inlined, lean_kernel
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity.kernels import Flags

#: A sweep tries to swap each pair twice, so hardly one in ten thousand is left untried.
_SWEEPS = 5
_PAIRS_PER_CALL = 1_000_000


def rewired(ties: PairedTies, rng: Generator) -> PairedTies:
    """Swap the ends of pairs, never making a loop or tying a pair twice.

    A pair swaps with others from one of its layers, drawn at random. So every actor keeps its number of neighbours,
    and a layer keeps its own hubs.
    """
    firsts = np.flatnonzero(ties.leads)
    counts = np.diff(firsts, append=len(ties.pair))
    home = ties.layer[firsts + rng.integers(counts)]
    order, sizes = np.argsort(home, kind="stable"), np.bincount(home)
    ends = np.array([ties.source[firsts[order]], ties.target[firsts[order]]], dtype=np.int64)
    start, size = (np.cumsum(sizes) - sizes).repeat(sizes), sizes.repeat(sizes)
    for _ in range(_SWEEPS if len(firsts) else 0):
        partner, side = start + rng.integers(size), rng.integers(2, size=len(size))
        # A sweep makes at most two new pairs for each that there is, so the table never fills up.
        slots = 1 << (4 * len(size)).bit_length()
        table = np.zeros(slots, np.uint64), np.zeros(slots, bool)
        for step, given in ((_enter, ()), (_swap, (partner, side))):
            for first in range(0, len(size), _PAIRS_PER_CALL):
                mx.progress()
                step(ends, first, min(first + _PAIRS_PER_CALL, len(size)), *table, *given)
    source, target = np.empty((2, len(order)), dtype=ties.source.dtype)
    source[order], target[order] = ends
    return ties._replace(source=source.repeat(counts), target=target.repeat(counts))


@lean_kernel
def _enter(ends: mx.Ints, first: int, stop: int, keys: NDArray[np.uint64], tied: Flags) -> None:
    for pair in range(first, stop):
        _set(keys, tied, ends[0, pair], ends[1, pair], True)


@lean_kernel
def _swap(
    ends: mx.Ints,
    first: int,
    stop: int,
    keys: NDArray[np.uint64],
    tied: Flags,
    partner: mx.Ints,
    side: mx.Ints,
) -> None:
    """Try once to turn each pair a-b and its partner c-d into a-d and c-b. The lower end of a pair comes first."""
    for pair in range(first, stop):
        other = partner[pair]
        a, b, c, d = ends[0, pair], ends[1, pair], ends[side[pair], other], ends[1 - side[pair], other]
        if a != d and c != b and not tied[_slot(keys, _key(a, d))] and not tied[_slot(keys, _key(c, b))]:
            for one, two, is_tied in ((a, b, False), (c, d, False), (a, d, True), (c, b, True)):
                _set(keys, tied, one, two, is_tied)
            ends[0, pair], ends[1, pair] = min(a, d), max(a, d)
            ends[0, other], ends[1, other] = min(c, b), max(c, b)


@inlined
def _set(keys: NDArray[np.uint64], tied: Flags, one: int, other: int, is_tied: bool) -> None:
    """Keys are never taken out. Numba's own set would search for ever once removals have marked all its slots."""
    key = _key(one, other)
    slot = _slot(keys, key)
    keys[slot], tied[slot] = key, is_tied


@inlined
def _slot(keys: NDArray[np.uint64], key: Any) -> Any:
    """Where a key is, or would go."""
    mask = np.uint64(len(keys) - 1)
    slot = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32) & mask
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def _key(one: int, other: int) -> Any:
    """A pair of different vertices as one number, which is never 0."""
    return np.uint64(min(one, other) << 32 | max(one, other))
