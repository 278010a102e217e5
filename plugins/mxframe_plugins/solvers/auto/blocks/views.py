"""Which layers share their communities.

A *view* is a group of layers with one set of communities.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.solvers.auto.blocks import edits
from mxframe_plugins.solvers.auto.blocks.overlaps import loosen
from mxframe_plugins.solvers.auto.blocks.pillars import best_partition, settle
from mxframe_plugins.solvers.auto.constants import FEW_LAYERS, MOST_ROUNDS
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties

_ARCS_WORTH_A_THREAD = 100_000


class Fit(NamedTuple):
    """The shortest description found of some layers, and the shortest by pillars."""

    best: Encoding
    pillars: Encoding


def with_views(together: Fit, rng: Generator) -> Encoding:
    """The shortest description found once layers may have communities of their own. One may span several views."""
    views = _arrange(together, {}, rng, MOST_ROUNDS // 2)
    return views[0].best if len(views) == 1 else edits.edit(_joined(views, together.best.ties), rng)


def fit_pillars(ties: Ties, rng: Generator, start: mx.Ints | None = None) -> Fit:
    pillars = best_partition(ties, rng, start)
    return Fit(loosen(pillars), pillars)


def each_alone(ties: Ties, rng: Generator) -> Encoding:
    """A few of the largest layers, each with communities of its own."""
    few = ties.only(np.sort(np.argsort(-ties.volume, kind="stable")[:FEW_LAYERS]))
    return _joined([fit_pillars(few.only(np.array([layer])), rng) for layer in range(few.n_layers)], few)


def _arrange(together: Fit, alone: dict[int, Fit], rng: Generator, depth: int) -> list[Fit]:
    """One view, or several if that is shorter. `alone` keeps the fits of single layers for reuse."""
    edited, ties = together._replace(best=edits.edit(together.best, rng)), together.best.ties
    if ties.n_layers == 1 or not depth:
        return [edited]
    names = ties.layers.tolist()

    def own_fit(job: tuple[int, Generator]) -> Fit | None:
        layer, rng = job
        if names[layer] in alone:
            return alone[names[layer]]
        single = ties.only(np.array([layer]))
        return fit_pillars(single, rng) if _may_differ(together, layer, single) else None

    jobs = list(enumerate(rng.spawn(ties.n_layers)))
    fits = map_jobs(own_fit, jobs, large=len(ties.arcs.weight) > _ARCS_WORTH_A_THREAD)
    own = {layer: fit for layer, fit in enumerate(fits) if fit is not None}
    alone.update({names[layer]: fit for layer, fit in own.items()})
    groups = _group_layers(together.best, {layer: fit.best for layer, fit in own.items()})
    if len(groups) == 1:
        return [edited]
    views = []
    for group in groups:
        fit = own[group[0]] if len(group) == 1 and group[0] in own else fit_pillars(ties.only(group), rng)
        views += _arrange(fit, alone, rng, depth - 1)
    return views if _joined(views, ties).saving > edited.best.saving else [edited]


def _may_differ(together: Fit, layer: int, single: Ties) -> bool:
    """Whether a layer is worth a search of its own: it follows the pillars little, or a few moves suit it better."""
    best, pillars = together
    if best.unrelated[layer] or pillars.faint[layer]:
        return True
    start = pillars.labels[np.searchsorted(pillars.ties.actors, single.actors)]
    return _pays(settle(single, start, sweeps=1), pillars, layer, share=0.5)


def _pays(own: Encoding, together: Encoding, layer: int, share: float = 1.0) -> bool:
    """Whether a layer's own communities gain this share of what it costs to list them beside the shared ones."""
    gain = own.layer_savings[0] - max(together.layer_savings[layer], 0)
    both = Cover.joined([together.cover, _carried(own, together.ties)])
    return bool(gain > share * max(both.actors_length(together.ties.mass) - together.actors_length, 0))


def _group_layers(together: Encoding, own: Mapping[int, Encoding]) -> list[mx.Ints]:
    """The layers content with the shared communities, groups of others that are alike, and the remainder."""
    ties, left, saves = together.ties, together.unrelated.copy(), np.zeros(together.ties.n_layers)
    for layer, found in own.items():
        saves[layer] = found.layer_savings[0]
        # A layer of noise can look faintly relevant, where actors who are in no other layer are placed to suit it.
        left[layer] |= _pays(found, together, layer) if len(found.cover) else together.faint[layer]
    groups = [np.flatnonzero(~left)]
    for leader in sorted(own, key=lambda layer: -own[layer].edges_saving):
        if left[leader] and len(own[leader].cover):
            left[leader] = False
            followers = np.flatnonzero(
                left & (_savings_elsewhere(own[leader], ties) > saves / 2) if left.any() else []
            )
            if len(followers) == ties.n_layers - 1:
                return list(np.arange(ties.n_layers)[:, None])
            left[followers] = False
            groups.append(np.sort(np.append(followers, leader)))
    return [group for group in [*groups, np.flatnonzero(left)] if len(group)]


def _savings_elsewhere(found: Encoding, ties: Ties) -> mx.Floats:
    """What the communities of some layers would save on each of more layers."""
    cover = _carried(found, ties)
    return Encoding(ties, Cover(cover.member, np.ones_like(cover.active))).layer_savings


def _joined(views: Sequence[Fit], ties: Ties) -> Encoding:
    return Encoding(ties, Cover.joined([_carried(view.best, ties) for view in views]))


def _carried(found: Encoding, ties: Ties) -> Cover:
    """The cover of some layers, as a cover of more."""
    member = np.full((ties.n_actors, found.cover.member.shape[1]), -1, dtype=np.int32)
    member[np.searchsorted(ties.actors, found.ties.actors)] = found.cover.member
    active = np.zeros((len(found.cover), ties.n_layers), dtype=bool)
    active[:, np.searchsorted(ties.layers, found.ties.layers)] = found.living
    return Cover(member, active)
