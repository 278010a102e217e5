"""How actors move between communities from one layer to the next."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from scipy import sparse

import mxframe as mx
from mxframe.data.events.times import readable
from mxframe.plot import style

#: Of layers without an order, the largest are shown; of a sequence, evenly spaced ones.
MOST_LAYERS, MOST_STEPS = 12, 300
_MOST_NAMES = 24
_BAR = 0.07
#: A ribbon thinner than this share of the plot's height could not be seen.
_THINNEST = 5e-4
_MARKERS = {"birth": "*", "death": "X", "merge": ">", "split": "<"}


def flows(
    found: mx.Communities | mx.History,
    ax: Axes | None = None,
    *,
    layers: mx.Name | Iterable[mx.Name] | None = None,
    labels: style.Labels = None,
) -> Axes:
    """A bar of communities per layer, and ribbons for the actors that neighbouring layers share.

    The part of a bar with no ribbon is absent from the neighbouring layer. A node in several communities is
    shared out among them. Layers that are windows of time stand on a time axis, gaps included.

    Parameters
    ----------
    found : Communities or History
        A result, or its history from `mx.track`, which gives the lasting communities and marks their events.
    ax : matplotlib.axes.Axes, optional
        The axes to draw into; by default, those of a new figure.
    layers : str or list, optional
        The bars and their order. By default, all of a sequence up to 300, and otherwise the 12 largest.
    labels : dict, list or pandas.Series, optional
        Names for the communities, by number or in order.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> _, truth = mx.generate("stream")
    >>> ax = mx.plot.flows(mx.track(truth), Figure().subplots())
    """
    history = found if isinstance(found, mx.History) else None
    result = style.communities(found) if history is None else history.tracked
    network = result.network
    shown, left_out = _shown(network, layers, network.ordered if history is None else history.ordered)
    ax = style.axes(ax, float(np.clip(2 + 1.7 * len(shown), 6, 12)), 5)
    if not len(shown) or not network.n_nodes:
        return style.nothing(ax, "There are no nodes to show.")
    shares = style.node_shares(result)
    sizes = np.array([shares[slice(*network.node_offsets[at : at + 2])].sum(axis=0) for at in shown])
    moves = [_moves(network, shares, *pair) for pair in pairwise(shown)]
    order = _stacking(sum(moves, np.zeros((sizes.shape[1],) * 2)))
    tallest = max(sizes.sum(axis=1).max(), 1)
    spaced = (sizes + 0.02 * tallest * (sizes > 0))[:, order]
    tops = np.empty_like(sizes)
    tops[:, order] = spaced.cumsum(axis=1) - spaced - spaced.sum(axis=1, keepdims=True) / 2
    reach = max(spaced.sum(axis=1).max(), 1) / 2

    timed = network.windows is not None and bool((np.diff(shown) > 0).all())
    lefts, rights = _time_axis(ax, network, shown) if timed else _layer_axis(ax, network.layer_names[shown])
    at, colour = np.nonzero(sizes)
    heights = tops[at, colour], tops[at, colour] + sizes[at, colour]
    bars = np.array([[lefts[at], rights[at], rights[at], lefts[at]], np.repeat(heights, 2, axis=0)]).T
    _fill(ax, bars, colour, zorder=3)
    _ribbons(ax, moves, rights[:-1], lefts[1:], tops, order, _THINNEST * tallest)

    ax.set(ylim=(reach, -reach * 1.1), yticks=[])
    if len(shown) <= _MOST_NAMES:
        for x, y, count in zip((lefts + rights) / 2, tops.min(axis=1), sizes.sum(axis=1), strict=True):
            style.write(ax, x, y - 0.015 * reach, f"{count:,.0f}", va="bottom", size=8)
        scale = "The numbers count each layer's actors."
    else:
        scale = f"The tallest bar is {tallest:,.0f} actors."
    keys = [] if history is None else _mark_events(ax, history, shown, (lefts, rights), tops + sizes / 2)
    style.unframed(ax)
    style.legend(ax, result, keys, labels=labels)
    style.caption(ax, left_out, scale)
    return ax


def _shown(network: mx.Multiplex, layers: Any, ordered: bool) -> tuple[mx.Ints, str]:
    if layers is not None or not ordered:
        return style.chosen_layers(network, layers, MOST_LAYERS)
    stride = max(-(-network.n_layers // MOST_STEPS), 1)
    left_out = f"One layer in {stride:,} is shown, of {network.n_layers:,}." if stride > 1 else ""
    return np.arange(0, network.n_layers, stride), left_out


def _moves(network: mx.Multiplex, shares: sparse.csr_array, layer: int, following: int) -> mx.Floats:
    """The actors that go from each class to each class."""
    here = np.arange(*network.node_offsets[layer : layer + 2])
    there = network.find_nodes(network.node_actor[here], np.full(len(here), following))
    # A node in the same two communities on both sides has not moved.
    before, after = shares[here[there >= 0]], shares[there[there >= 0]]
    staying = before.minimum(after)
    gone, come = before - staying, after - staying
    moving = (gone.T @ (come / np.maximum(come.sum(axis=1), 1e-12)[:, None])).toarray()
    return np.asarray(moving + np.diag(staying.sum(axis=0)))


def _stacking(moved: mx.Floats) -> mx.Ints:
    """The classes from top to bottom, chained so that those which trade most actors lie side by side."""
    traded = np.triu((moved + moved.T)[: style.SMALLER, : style.SMALLER], 1)
    chains = {each: [each] for each in range(style.SMALLER)}
    pairs = np.argsort(-traded, axis=None, kind="stable")[: np.count_nonzero(traded)]
    for one, other in zip(*np.divmod(pairs, style.SMALLER), strict=True):
        upper, lower = chains[one], chains[other]
        if upper is not lower and one in (upper[0], upper[-1]) and other in (lower[0], lower[-1]):
            chain = (upper if upper[-1] == one else upper[::-1]) + (
                lower if lower[0] == other else lower[::-1]
            )
            chains.update(dict.fromkeys(chain, chain))
    order = dict.fromkeys(each for chain in chains.values() for each in chain)
    return np.array([*order, style.SMALLER, style.UNASSIGNED])


def _layer_axis(ax: Axes, names: pd.Index) -> tuple[mx.Floats, mx.Floats]:
    """Label the axis, and return each bar's left and right side."""
    places = np.arange(len(names), dtype=np.float64)
    named = slice(None, None, -(-len(names) // _MOST_NAMES))
    slanted = max(len(style.short(name)) for name in names) * len(names[named]) > 11 * style.inches(ax)[0]
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    style.label_ticks(ax.xaxis, places[named], names[named], size=9, **slant)
    ax.set_xlim(-0.2, len(names) - 0.8)
    half = _BAR if len(names) <= MOST_LAYERS else 2 * _BAR
    return places - half, places + half


def _time_axis(ax: Axes, network: mx.Multiplex, shown: mx.Ints) -> tuple[mx.Floats, mx.Floats]:
    """As `_layer_axis`, with each bar over the first half of its window, so that it starts when the window does."""
    assert network.windows is not None
    start, end = (readable(network.windows[side]).take(shown) for side in ("start", "end"))
    if isinstance(start, pd.DatetimeIndex):
        untyped: Any = dates
        locator = untyped.AutoDateLocator(start.tz)
        ax.xaxis.set(major_locator=locator, major_formatter=untyped.ConciseDateFormatter(locator, start.tz))
        starts, ends = (untyped.date2num(side.to_numpy("M8[us]")) for side in (start, end))
    else:
        ax.xaxis.set_major_locator(
            ticker.MaxNLocator(8, integer=start.dtype.kind == "i", steps=[1, 2, 5, 10])
        )
        ax.ticklabel_format(axis="x", style="plain", useOffset=False)
        starts, ends = start.to_numpy(np.float64), end.to_numpy(np.float64)
    ax.tick_params(axis="x", labelsize=9)
    rights = (starts + ends) / 2
    margin = 0.01 * (rights.max() - starts.min())
    ax.set_xlim(starts.min() - margin, rights.max() + margin)
    return starts, rights


def _ribbons(
    ax: Axes,
    moves: list[mx.Floats],
    lefts: mx.Floats,
    rights: mx.Floats,
    tops: mx.Floats,
    order: mx.Ints,
    thinnest: float,
) -> None:
    if not moves:
        return
    moving, tops = np.array(moves)[:, order][:, :, order], tops[:, order]
    starts = tops[:-1, :, None] + moving.cumsum(axis=2) - moving
    ends = tops[1:, None, :] + moving.cumsum(axis=1) - moving
    drawn = np.nonzero(moving > thinnest)
    step, source, _ = drawn
    along = np.linspace(0, 1, 30 if len(moves) < _MOST_NAMES else 8)
    x = lefts[step, None] + np.outer((rights - lefts)[step], along)
    y = starts[drawn][:, None] + np.outer((ends - starts)[drawn], (1 - np.cos(np.pi * along)) / 2)
    shapes = np.stack(
        [np.hstack([x, x[:, ::-1]]), np.hstack([y, y[:, ::-1] + moving[drawn][:, None]])], axis=2
    )
    # Across a gap, such as a night, nothing was seen, so the ribbons fade.
    gap = rights - lefts > 3 * np.median(rights - lefts)
    _fill(ax, shapes, order[source], alpha=np.where(gap[step], 0.12, 0.45) if len(step) else None)


def _fill(ax: Axes, shapes: Any, classes: mx.Ints, **look: Any) -> None:
    ax.add_collection(
        PolyCollection(shapes, facecolors=np.array(style.COLOURS)[classes], linewidths=0, **look)
    )


def _mark_events(
    ax: Axes, history: mx.History, shown: mx.Ints, sides: tuple[mx.Floats, mx.Floats], middles: mx.Floats
) -> list[Line2D]:
    """A marker where each event happens, on the community that it makes or ends."""
    events, keys = history.events, []
    if len(shown) < 2 or (np.diff(shown) <= 0).any():
        return []
    layer = history.network.find_layers(events["layer"])
    events = events.assign(bar=np.searchsorted(shown, layer))[(layer > shown[0]) & (layer <= shown[-1])]
    for kind, marker in _MARKERS.items():
        chosen = events[events["event"] == kind]
        if len(chosen):
            # What dies has no bar in the layer of the event, so it is marked at the right side of the bar before.
            earlier = kind == "death"
            bar = chosen["bar"].to_numpy() - earlier
            pairs = zip(chosen["before"], chosen["after"], strict=True)
            made = [max(set(after) - set(before) or after or before) for before, after in pairs]
            community = np.minimum(made, style.SMALLER)
            look: dict[str, Any] = {
                "color": "black",
                "markeredgecolor": "white",
                "markersize": 13 if marker == "*" else 9,
            }
            keys += ax.plot(
                sides[earlier][bar], middles[bar, community], marker, label=kind, zorder=4, **look
            )
    return keys
