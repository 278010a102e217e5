"""The block model: overlapping communities with layers of their own, by the shortest description of the network."""

import math

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.solvers.auto.blocks.checking import Dependence, dependence, rests_on_repeats
from mxframe_plugins.solvers.auto.blocks.edits import variants
from mxframe_plugins.solvers.auto.blocks.views import Fit, each_alone, fit_pillars, with_views
from mxframe_plugins.solvers.auto.constants import SLIGHT
from mxframe_plugins.toolkit.description.cover import Cover
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.holdout.pairs import PairedTies

__all__ = ["Fit", "fit_blocks", "memberships", "nested"]


def fit_blocks(
    ties: Ties, rng: Generator, check: PairedTies | None, start: mx.Ints | None, hopeless: float
) -> tuple[Fit, float]:
    """The shortest description found, and the dependence that it leaves among the same ties in `check`.

    Where that is `hopeless`, the search ends early.
    """
    fit = fit_pillars(ties, rng, start)
    if check and rests_on_repeats(fit.pillars, check):
        return fit, math.inf
    first = _left_over(fit, rng) if check else Dependence()
    if first.least > hopeless and not _lies_between_layers(ties, rng, min(hopeless, SLIGHT)):
        return fit, first.least
    if (best := with_views(fit, rng)) is fit.best:
        return fit, first.least
    fit = fit._replace(best=best)
    second = _left_over(fit, rng) if check else first
    # Many overlaps leave few twins to compare. A check that failed is not passed by losing its power.
    return fit, (second._replace(error=min(first.error, second.error)) if first.least else second).least


def _lies_between_layers(ties: Ties, rng: Generator, tolerance: float) -> bool:
    """Whether the dependence goes once layers have communities of their own."""
    return ties.n_layers > 1 and dependence(each_alone(ties, rng), rng).least <= tolerance


def _left_over(fit: Fit, rng: Generator) -> Dependence:
    return dependence(fit.best if len(fit.best.cover) else fit.pillars, rng)


def nested(fit: Fit, broader: mx.Ints) -> bool:
    """Whether pillars within these broader groups of actors describe the ties about as well as the overlaps do."""
    best = fit.best
    cover = Cover.joined([fit.pillars.cover, Cover.of_labels(broader, best.ties.n_layers)])
    return Encoding(best.ties, cover).saving > best.saving - math.sqrt(abs(best.saving))


def memberships(state: Encoding) -> tuple[mx.Ints, mx.Ints]:
    """Each community's nodes: those of its actors in its layers. Variants of one community are given as one."""
    network, cover = state.ties.network, state.cover
    # The last row is for the -1 of an empty slot.
    living = np.zeros((len(cover) + 1, network.n_layers), dtype=bool)
    living[:-1, state.ties.layers] = state.living
    of_actor, nodes, communities = np.full(network.n_actors, -1, dtype=np.int32), [], []
    for column in cover.member.T:
        of_actor[state.ties.actors] = column
        community = of_actor[network.node_actor]
        nodes.append(np.flatnonzero(living[community, network.node_layer]))
        communities.append(community[nodes[-1]])
    return np.concatenate(nodes), variants(state)[np.concatenate(communities)]
