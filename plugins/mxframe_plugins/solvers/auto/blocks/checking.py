"""A check of the model, which says that nothing but degree sets apart nodes with the same communities.

In most real networks that is false: friends of friends become friends, and a tie in one layer comes with a tie
in another. Overlaps and layers' own communities then shorten the description by imitating those effects.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import marked, ratio, run_starts
from mxframe_plugins.solvers.auto.constants import MOST, SAMPLE, STANDARD_ERRORS
from mxframe_plugins.toolkit.description import counting
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.holdout.pairs import PairedTies

#: Few enough for Ctrl-C, even if they are hubs.
_TRIOS_PER_CALL = 500


def rests_on_repeats(pillars: Encoding, ties: PairedTies) -> bool:
    """Whether pillars that pay for themselves no longer do once each pair counts once.

    Ties that repeat across layers can be described as tiny communities, which leave `dependence` nothing to compare.
    """
    saved = pillars.edges_saving + pillars.actors_length
    # Inside real communities a pair is often tied twice, so repeats are measured between them.
    between = pillars.labels.take(ties.source) != pillars.labels.take(ties.target)
    between &= np.isin(ties.layer, pillars.ties.layers[pillars.relevant])
    distinct = ratio(np.count_nonzero(run_starts(ties.pair[between])), np.count_nonzero(between), 1)
    return bool(distinct < MOST and saved * distinct < pillars.actors_length < saved)


class Dependence(NamedTuple):
    """An estimate from 0 to 2, and its standard error."""

    mean: float = 0.0
    error: float = 0.0

    @property
    def least(self) -> float:
        return max(self.mean - STANDARD_ERRORS * self.error, 0.0)


def dependence(state: Encoding, rng: Generator) -> Dependence:
    """How much the edges depend on each other.

    The node at one end of an edge is compared with a twin that lacks the edge. Each comparison casts two votes:
    for the one with more neighbours in common with the far end, and for the one tied to it in more other layers. By
    the model the votes cancel out.
    """
    ties, arcs = state.ties, state.ties.arcs
    # Layers of noise would only dilute the votes.
    telling = (state.relevant | ~state.relevant.any()).take(arcs.layer)
    starts, counts = (
        arcs.starts[:-1][telling].astype(np.int64),
        np.diff(arcs.starts)[telling].astype(np.int64),
    )
    ends = np.cumsum(counts)
    drawn = rng.choice(ends[-1], min(ends[-1], SAMPLE), replace=False)
    at = np.searchsorted(ends, drawn, side="right")
    node, arc = np.flatnonzero(telling)[at], starts[at] + drawn - (ends - counts)[at]
    twin = _twins(state, node, arcs.weight[arc], rng)
    far = arcs.neighbour[arc]
    told = ties.node_actor[twin] != far
    counting.flag_untied(arcs, twin.astype(np.uint32), far, told)
    if not told.any():
        return Dependence()
    trios = np.column_stack([ties.node_actor[node], ties.node_actor[twin], far])[told]
    sums, workspace = np.empty((len(trios), 2, 4)), np.zeros(ties.n_actors)
    for first in range(0, len(trios), _TRIOS_PER_CALL):
        mx.progress()
        counting.compare(arcs, trios[first : first + _TRIOS_PER_CALL], workspace, sums[first:])
    total, to_far, mutual, common = sums.T
    # The ties among the three are left out: they differ by the choice of the comparison.
    share = (common - mutual * to_far[::-1]) / np.maximum(total - to_far - mutual, 1e-9)
    lead = (share[0] - share[1]).round(9)
    # Graded, since the sign alone is biased where the counts are small.
    votes = np.clip(lead * np.count_nonzero(lead) / max(np.abs(lead).sum(), 1e-9), -3, 3)
    votes += np.sign(to_far[0] - arcs.weight[arc[told]] - to_far[1])
    # A triangle takes part in several comparisons, the more so the more of the arcs were drawn.
    error = math.sqrt(np.square(votes).sum() * (1 + 3 * len(arc) / ends[-1])) / len(votes)
    return Dependence(float(votes.mean()), error)


def _twins(state: Encoding, node: mx.Ints, less: mx.Floats, rng: Generator) -> mx.Ints:
    """For each node, one in its layer with the same communities and about its degree without the edge, or itself."""
    arcs, cover = state.ties.arcs, state.cover
    kind = arcs.layer.astype(np.int64)
    for column in cover.member.T if len(cover) else ():
        community = column[state.ties.node_actor]
        kind += cover.keys[community] * cover.active[community, arcs.layer]
    kind = pd.factorize(kind)[0]
    # In a large network, most kinds have none of these nodes.
    alike = np.flatnonzero(marked(kind.take(node), len(kind)).take(kind))
    # One number orders the nodes by kind and then by degree, with ties in degree broken at random.
    key = kind * (2 * arcs.degree.max() + 4) + arcs.degree
    shaken = key.take(alike) + rng.uniform(-0.5, 0.5, len(alike))
    order = np.argsort(shaken, kind="stable")
    at = np.searchsorted(shaken[order], key[node] - less + rng.uniform(-0.5, 0.5, len(node)))
    twin = alike[order[np.clip(at - rng.integers(2, size=len(node)), 0, len(alike) - 1)]]
    return np.where(kind[twin] == kind[node], twin, node)
