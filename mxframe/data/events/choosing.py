"""Choosing the length of the windows by how well the groups in them predict held-out events.

A pair is held out with all its events, so a burst of repeats cannot predict itself: only shared company can. In
each window the other pairs give every actor a direction, which it shares with its group. A length scores by how
much closer the two ends of a held-out event lie than one of them and a decoy, an actor active at about that time.
Too short a window shows no groups, and too long a one blurs those that change.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mxframe.data.events import windows
from mxframe.data.events.times import SECOND, Times, look_like_unix
from mxframe.errors import LimitError
from mxframe.utils.arrays import (
    Floats,
    Ints,
    locate,
    pack,
    pair_keys,
    ranges,
    rank,
    ranks,
    ratio,
    run_starts,
    totals,
    unpack,
)
from mxframe.utils.progress import progress
from mxframe.utils.threads import share_out

MOST_CHOSEN = 2_000
#: Below this many partners for each actor, a window's graph falls into pieces smaller than any group.
_FEWEST_PARTNERS = 2.5
#: Below this share of a window between an actor's first and last event, it is seen on one or two occasions. Its
#: company is then a gathering, whose members predict each other well and need not be a group.
_LEAST_SPREAD = 0.5
#: A history needs steps: fewer windows are made only of a log too thin for more.
_FEWEST_WINDOWS = 5
#: The shortest length within this share of the best score is taken, as the real windows will have the held-out
#: pairs too, and a method can draw on the neighbouring ones.
_TOLERANCE = 0.1
_FOLDS, _TRIALS = 5, 20_000
#: A decoy is sought this often, among this many trials to either side.
_DECOY_DRAWS, _DECOY_REACH = 20, 50
#: A long log is judged on this many stretches of this many events.
_STRETCHES, _STRETCH = 6, 50_000
#: Windows are taken together until they hold this many events.
_BATCH = 2**16
_DIMENSIONS, _SWEEPS = 16, 10

_CLOCK = [
    *(f"{n}{unit}" for unit in ("us", "ms") for n in (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    *(f"{n}{unit}" for unit in ("s", "min") for n in (1, 2, 5, 10, 20, 30)),
    *["1h", "2h", "3h", "6h", "12h", "1D", "2D", "4D", "1W", "2W", "1M", "2M", "3M", "6M"],
    *(f"{n}Y" for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
]


class _Log(NamedTuple):
    """Events between two actors, in order of time."""

    times: Times
    pair: Ints
    fold: NDArray[np.uint8]


class _Trials(NamedTuple):
    """Held-out events, in order of time."""

    times: Times
    pair: Ints
    fold: NDArray[np.uint8]
    #: Three rows: an end, the other end, and a decoy for the other end, or the first again if none was found.
    actors: Ints


def choose(times: Times, source: Ints, target: Ints) -> windows.Window:
    """The shortest round length that predicts about as well as any. The order of the events does not matter."""
    lengths = _lengths(times)
    proper = np.flatnonzero(source != target)
    # Where no length gives actors enough partners, the longest that leaves a history is the best there is.
    fallback = [each for at, each in enumerate(lengths) if not at or lengths[each] >= _FEWEST_WINDOWS][-1]
    if len(lengths) == 1 or not len(proper):
        return fallback
    proper = proper[np.argsort(times.values[proper])]  # ties are harmless: they are always taken together
    pair = pair_keys(source[proper], target[proper])
    log = _Log(times.at(times.values[proper]), pair, _fold(pair))
    trials, first = _trials(log), times.values.min()

    gains: dict[windows.Window, Floats] = {}
    for length, filled in lengths.items():
        if gains and filled < _FEWEST_WINDOWS:
            break
        progress(doing="choosing the window")
        starts, ends = windows.bounds(trials.times, windows.length_of(length), first)
        window = np.searchsorted(starts, trials.times.values, side="right") - 1
        used, window = rank(window, len(starts))
        graphs = _Graphs.of(log, starts[used], ends[used])
        if not gains:
            shortest = filled, graphs.partners
        if graphs.spread < _LEAST_SPREAD and graphs.partners < 2 * shortest[1]:
            # Any shorter windows passed only because each held a single gathering.
            gains.clear()
        elif gains or graphs.partners >= _FEWEST_PARTNERS:
            gains[length] = _gains(graphs, trials, window)
            if 4 * filled <= shortest[0] and _past_the_best(list(gains.values()), trials.pair):
                break
    if not gains:
        return fallback
    best = max(gains.values(), key=np.mean)
    return next(length for length, gain in gains.items() if not _worse(gain, best, trials.pair))


def _lengths(times: Times) -> dict[windows.Window, int]:
    """Round lengths and the windows that they fill, from at most `MOST_CHOSEN` down to one or two."""
    distinct = np.sort(pd.unique(times.values))
    if len(distinct) == 1:
        return {"1D" if times.dated else 1: 1}
    sample = times.at(np.append(distinct[:: len(distinct) // (10 * MOST_CHOSEN) + 1], distinct[-1]))
    finest = np.diff(distinct).min()
    lengths: dict[windows.Window, int] = {}
    for length in _round_lengths(times, distinct):
        try:
            starts, ends = windows.bounds(sample, windows.length_of(length), distinct[0])
        except LimitError:
            continue
        filled = len(np.unique(np.searchsorted(starts, sample.values, side="right")))
        # Lengths within the times' resolution, as all up to a day are for dates, cut alike; the last says most.
        if (ends - starts).min() <= finest * (1 + 1e-6):
            lengths.clear()
        if filled <= MOST_CHOSEN:
            lengths[length] = filled
        if filled == 1 or (ends - starts).min() > distinct[-1] - distinct[0]:
            break
    return lengths


def _round_lengths(times: Times, distinct: NDArray[Any]) -> Iterator[windows.Window]:
    if times.dated or look_like_unix(distinct):
        yield from _CLOCK[
            _CLOCK.index("1s") if (distinct % (SECOND if times.dated else 1) == 0).all() else 0 :
        ]
        return
    for power in count(int(np.floor(np.log10(np.median(np.diff(distinct)))))):
        yield from (windows.length_of(f"{digit}e{power}").count for digit in (1, 2, 5))


def _trials(log: _Log) -> _Trials:
    moments, rows = log.times.values, np.arange(min(len(log.pair), _STRETCHES * _STRETCH))
    if len(rows) < len(moments):
        firsts = ((np.arange(_STRETCHES) + 0.5) * len(moments) / _STRETCHES - _STRETCH / 2).astype(np.int64)
        starts = np.searchsorted(moments, moments[firsts])
        stops = np.searchsorted(moments, moments[firsts + _STRETCH - 1], side="right")
        starts[1:] = np.maximum(starts[1:], stops[:-1])
        rows = ranges(starts, stops - starts)
    # Each fold costs a fit, so no more are used than fill the trials.
    held = np.cumsum(np.bincount(log.fold[rows], minlength=_FOLDS))
    rows = rows[log.fold[rows] <= np.searchsorted(held, _TRIALS)]
    rows = rows[np.lexsort((pd.util.hash_array(log.pair[rows]), moments[rows]))]

    # A pair with n events enters about √n times, so that a few busy pairs do not decide alone.
    rng = np.random.default_rng(0)
    _, pair, repeats = np.unique(log.pair[rows], return_inverse=True, return_counts=True)
    chance = 1 / np.sqrt(repeats[pair])
    draw = rng.random(len(rows)) / chance
    rows = rows[draw <= max(min(1, _TRIALS / chance.sum()), draw.min())]
    ends = rng.permuted(np.stack(unpack(log.pair[rows])), axis=0)
    # The decoy's pair is held out as well, or it could look closer for the very tie that was fitted.
    decoy = ends[0]
    for _ in range(_DECOY_DRAWS):
        near = np.arange(len(rows)) + rng.integers(-_DECOY_REACH, _DECOY_REACH + 1, len(rows))
        other = ends[1, near.clip(0, len(rows) - 1)]
        fits = (_fold(pair_keys(ends[0], other)) == log.fold[rows]) & (other != ends).all(axis=0)
        decoy = np.where(fits, other, decoy)
    return _Trials(log.times.at(moments[rows]), log.pair[rows], log.fold[rows], np.vstack([ends, decoy]))


def _fold(pair: Ints) -> NDArray[np.uint8]:
    return np.asarray(pd.util.hash_array(pair) % _FOLDS, dtype=np.uint8)


class _Graphs(NamedTuple):
    """Some windows side by side, as one graph."""

    #: The sorted keys of window and actor.
    nodes: Ints
    #: Two rows of positions in `nodes`.
    ends: Ints
    weight: NDArray[np.float32]
    fold: NDArray[np.uint8]
    #: The share of its window's events that a node's own span, on average over the ends of the ties.
    spread: float

    @classmethod
    def of(cls, log: _Log, starts: NDArray[Any], ends: NDArray[Any]) -> "_Graphs":
        firsts, stops = np.searchsorted(log.times.values, [starts, ends])
        batch = (np.cumsum(stops - firsts) - (stops - firsts)) // _BATCH
        batches = np.split(np.arange(len(batch)), np.flatnonzero(run_starts(batch))[1:])
        nodes, ties, weights, folds, spreads = zip(
            *share_out(lambda some: _side_by_side(log, some, firsts[some], stops[some]), batches), strict=True
        )
        before = np.cumsum([0, *map(len, nodes)]).tolist()
        joined = np.hstack([own + first for own, first in zip(ties, before, strict=False)])
        spread = sum(spreads) / joined.size
        return cls(np.concatenate(nodes), joined, np.concatenate(weights), np.concatenate(folds), spread)

    @property
    def partners(self) -> float:
        return self.ends.size / len(self.nodes)


def _side_by_side(log: _Log, numbers: Ints, firsts: Ints, stops: Ints) -> tuple[Any, ...]:
    """The fields of `_Graphs` for the windows with these numbers and events; the spread is yet a sum."""
    sizes = stops - firsts
    events, window = ranges(firsts, sizes), np.repeat(np.arange(len(sizes)), sizes)
    actors = unpack(log.pair[events])
    n_actors = int(actors[1].max()) + 1
    keys, ends = ranks([window * n_actors + each for each in actors], len(sizes) * n_actors)
    node_window, actor = np.divmod(keys, n_actors)
    pairs, counts = totals(pack(*ends))
    ties = np.stack(unpack(pairs))

    # The share of its window's events that come between a node's first and its last; 1 if all come at once.
    order = np.maximum.accumulate(np.arange(len(events)) * run_starts(log.times.values[events]))
    first, last = np.full(len(keys), len(events)), np.zeros(len(keys), dtype=order.dtype)
    for node in ends:
        np.minimum.at(first, node, order)
        np.maximum.at(last, node, order)
    after = np.cumsum(sizes)
    spread = ratio(last - first, (order[after - 1] - (after - sizes))[node_window], 1)
    weight, fold = np.sqrt(counts, dtype=np.float32), _fold(pack(*actor[ties]))
    return pack(numbers[node_window], actor), ties, weight, fold, spread[ties].sum()


def _gains(graphs: _Graphs, trials: _Trials, window: Ints) -> Floats:
    """For each trial, how much closer the true partner lies than the decoy; 0 if the window lacks one of them."""
    nodes = np.stack([locate(graphs.nodes, pack(window, actors)) for actors in trials.actors])
    fair = (nodes >= 0).all(axis=0) & (trials.actors[2] != trials.actors[0])
    gains = np.zeros(len(window))

    def judge(fold: int) -> None:
        tried = fair & (trials.fold == fold)
        own, partner, decoy = _directions(graphs, graphs.fold != fold)[nodes[:, tried]]
        known = partner.any(axis=1) & decoy.any(axis=1)
        gains[tried] = known * (own * (partner - decoy)).sum(axis=1)

    share_out(judge, np.unique(trials.fold).tolist())
    return gains


def _directions(graphs: _Graphs, kept: NDArray[np.bool_]) -> NDArray[np.float32]:
    """A unit vector per node, turned again and again towards its partners' and away from its window's mean.

    This is label propagation with directions for labels, which needs no number of groups and breaks no ties.
    """
    from scipy import sparse

    n = len(graphs.nodes)
    ties = sparse.csr_array((graphs.weight[kept], tuple(graphs.ends[:, kept])), (n, n))
    ties = ties + ties.T
    strength, window = ties.sum(axis=1), unpack(graphs.nodes)[0]
    share = strength / np.maximum(np.bincount(window, strength), 1)[window]
    mean = sparse.csr_array((share.astype(np.float32), (window, np.arange(n))))
    # A pull towards its own direction keeps two partners from swapping theirs for ever.
    ties = ties + sparse.diags_array(np.sqrt(strength) / 2)
    vectors = np.random.default_rng(0).standard_normal((n, _DIMENSIONS), dtype=np.float32)
    for sweep in range(_SWEEPS):
        progress(doing="choosing the window")
        vectors -= (mean @ vectors)[window]
        # The two sides of a bipartite group still swap directions, so the last sweep meets the one before halfway.
        vectors = ties @ vectors + (strength[:, None] * vectors if sweep == _SWEEPS - 1 else 0)
        vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-20)[:, None]
    return vectors


def _error(gains: Floats, pair: Ints) -> float:
    """The standard error of the mean, given that the trials of one pair rise and fall together."""
    return float(np.sqrt(np.square(totals(pair, gains - gains.mean())[1]).sum()) / len(gains))


def _worse(gains: Floats, other: Floats, pair: Ints) -> bool:
    """Whether the other is better by more than chance and by enough to matter. Without groups, neither is."""
    lead = other.mean() - gains.mean()
    return _shows_groups(other, pair) and lead > max(_TOLERANCE * other.mean(), _error(other - gains, pair))


def _shows_groups(gains: Floats, pair: Ints) -> bool:
    return bool(gains.mean() > 3 * _error(gains, pair))


def _past_the_best(gains: list[Floats], pair: Ints) -> bool:
    """Whether groups have shown, and the last two lengths brought nothing more."""
    if len(gains) < 3:
        return False
    best = max(gains[:-2], key=np.mean)
    return _shows_groups(best, pair) and not any(_worse(best, later, pair) for later in gains[-2:])
