"""Rows that name the same pair: how they become one edge, and what the notes say of it."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mxframe.data.weights import signed_totals
from mxframe.utils.arrays import Floats, Ints, blockwise, locate, run_starts, sort_keys, totals

Repeats: TypeAlias = Literal["merge", "count", "sum", "last"]


def distinct_edges(
    tails: Ints,
    heads: Ints,
    weights: Floats | None,
    node_layer: Ints,
    directed: NDArray[np.bool_],
    repeats: Repeats,
) -> tuple[Ints, Ints, Floats, tuple[str, ...]]:
    """The sorted edges' sources, targets and weights, and notes on what was merged or dropped."""
    either_way = ~directed[node_layer] if directed.any() else None
    # Keys of 32 bits sort twice as fast.
    bits = len(node_layer).bit_length()
    dtype = np.int32 if 2 * bits + 1 < 32 else np.int64

    def arc_keys(tail: Ints, head: Ints) -> Ints:
        """An edge's key with one more bit, the lowest, for the way round in which its row gave the ends."""
        turned = tail > head if either_way is None else (tail > head) & either_way[tail]
        swap = (tail ^ head) * turned
        keys: Ints = np.left_shift(tail ^ swap, bits, dtype=dtype)
        keys |= head ^ swap
        keys <<= 1
        keys |= turned
        return keys

    def ends(keys: Ints) -> tuple[Ints, Ints]:
        source = blockwise(lambda some: some >> bits, np.int32, keys)
        return source, blockwise(lambda some: some & (2**bits - 1), np.int32, keys)

    arcs = blockwise(arc_keys, dtype, tails, heads)
    if weights is None and repeats in ("merge", "last"):
        arcs = _distinct(arcs)
        arcs >>= 1
        keys, n_arcs = _once_each(arcs), len(arcs)
        summed, how = np.ones(len(keys)), "each edge counts once"
    else:
        rows, backward = arcs >> 1, (arcs.astype(np.uint8) & 1).view(bool)
        if repeats == "last" and weights is not None:
            keys, last = np.unique(rows[::-1], return_index=True)
            summed, how = weights[::-1][last], "the last weight counts"
        else:
            (keys, summed), how = signed_totals(rows, weights), "their weights add up"
        n_arcs = len(_distinct(arcs) if len(keys) < len(rows) and backward.any() else keys)
    notes, opposite = [], n_arcs - len(keys)
    if repeated := len(tails) - n_arcs:
        notes.append(f"{repeated:,} repeated row(s) merged: {how}")
    if opposite:
        may_mirror = repeats == "count" or (repeats == "merge" and weights is not None)
        if may_mirror and opposite >= _fewest_edges(*ends(keys[summed != 0]), node_layer):
            back_keys, back_summed = totals(rows[backward], None if weights is None else weights[backward])
            back = np.zeros(len(keys))
            back[locate(keys, back_keys)] = back_summed
            if mirrored := _halve_mirrored(*ends(keys), summed, back, node_layer, len(directed)):
                how += f", but an edge counts once in the {mirrored:,} layer(s) listed in both directions"
        notes.append(
            f"{opposite:,} pair(s) of opposite arcs read as undirected edges: {how}; `directed` keeps them apart"
        )
    if weights is not None and not summed.all():
        notes.append(f"{np.count_nonzero(summed == 0):,} pair(s) of weight 0 dropped")
        keys, summed = keys[summed != 0], summed[summed != 0]
    return *ends(keys), summed, tuple(notes)


def _distinct(arcs: Ints) -> Ints:
    sort_keys(arcs)
    return _once_each(arcs)


def _once_each(in_order: NDArray[Any]) -> NDArray[Any]:
    is_first = run_starts(in_order)
    return in_order if is_first.all() else in_order[is_first]


def _fewest_edges(tails: Ints, heads: Ints, node_layer: Ints) -> int:
    """In any layer that has some, not counting loops. A layer listed in both directions has as many opposite arcs."""
    counts = np.bincount(node_layer[tails[tails != heads]])
    return int(counts[counts > 0].min(initial=len(tails)))


def _halve_mirrored(
    tails: Ints, heads: Ints, summed: Floats, back: Floats, node_layer: Ints, n_layers: int
) -> int:
    """Count each edge once in the layers where every edge weighs the same in both directions."""
    layer, proper = node_layer[tails], (tails != heads) & ((summed != 0) | (back != 0))
    uneven = proper & ~np.isclose(2 * back, summed, rtol=1e-9, atol=0)
    mirrored = np.bincount(layer[proper], minlength=n_layers) > 0
    mirrored[layer[uneven]] = False
    summed[proper & mirrored[layer]] /= 2
    return int(mirrored.sum())
