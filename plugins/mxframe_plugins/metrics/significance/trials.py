"""The tests. Each judges communities of its own finding, whose p-values then pass to the result's."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse

import mxframe as mx
from mxframe.utils.arrays import locate, main_labels, pair_keys, ratio
from mxframe.utils.chance import corrected
from mxframe_plugins.metrics.significance.counting import Counts, count
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.holdout.strata import rewire, with_ties
from mxframe_plugins.toolkit.modularity.kernels import Flags

Detect: TypeAlias = Callable[[mx.Multiplex], mx.Communities]

HELD_OUT = 0.3
_BATCH = 10
#: On up to this many, a run is mostly Python, and threads would slow each other down.
FEW_EDGES = 5000


class Tested(NamedTuple):
    """Effects and corrected p-values; NaN where there was nothing to test."""

    effect: mx.Floats
    p: mx.Floats


class Verdict(NamedTuple):
    whole: Tested
    communities: Tested
    layers: Tested


def judged(counts: Counts) -> Verdict:
    """For ties that had no part in choosing the communities."""
    whole, communities, layers = (
        Tested(part.effect, corrected(np.where(np.isnan(part.effect), np.nan, part.p))) for part in counts
    )
    # One real community among many false ones is lost in the sum, so the whole has two chances.
    best = np.fmin.reduce(np.concatenate([whole.p, communities.p]))
    return Verdict(whole._replace(p=np.minimum([2 * best], 1)), communities, layers)


def held_out(found: mx.Communities, detect: Detect, tested: Flags, hidden: Flags, rng: Generator) -> Verdict:
    """Detect without some pairs and without the `hidden` layers; test on those pairs in the `tested` layers."""
    network = found.network
    ties = network.derived(PairedTies.of)
    held = ties.only(ties.split(rng, HELD_OUT))
    keys = pair_keys(network.node_actor[network.edge_source], network.node_actor[network.edge_target])
    unseen = hidden[network.edge_layer] | (locate(pair_keys(held.source, held.target), keys) >= 0)
    trained = _carried(detect(network.with_edge_weights(network.edge_weight * ~unseen)), network, hidden)
    counts = count(trained, held.only(tested[held.layer]), rng, clustered=bool(hidden.any()))
    return _matched(judged(counts), trained, found)


def _carried(trained: mx.Communities, network: mx.Multiplex, hidden: Flags) -> mx.Communities:
    """On the whole network. In a hidden layer, an actor joins the community in which it has most edges."""
    ends = np.concatenate([trained.network.edge_source, trained.network.edge_target])
    degree = np.bincount(ends, minlength=network.n_nodes)[trained.node]
    seen = ~hidden[trained.layer]
    main = main_labels(
        network.n_actors, trained.actor[seen], trained.community[seen], degree[seen].astype(float)
    )
    added = np.flatnonzero(hidden[network.node_layer] & (main[network.node_actor] >= 0))
    labels = np.concatenate([trained.community[seen], main[network.node_actor[added]]])
    return mx.Communities.from_nodes(network, np.concatenate([trained.node[seen], added]), labels)


def against_rewirings(found: mx.Communities, detect: Detect, rewirings: int, rng: Generator) -> Verdict:
    """Rank the method's result among its results on rewired networks, all treated alike."""
    network = found.network
    observed = detect(with_ties(network, network.derived(PairedTies.of))).on(network)

    def measured(communities: mx.Communities, generator: Generator) -> Counts:
        return count(communities, PairedTies.of(communities.network), generator)

    runs, large = [measured(observed, rng)], network.n_edges > FEW_EDGES
    for start in range(0, rewirings, _BATCH):
        mx.progress(start, rewirings, doing="rewirings")
        generators = rng.spawn(min(_BATCH, rewirings - start))
        runs += map_jobs(lambda own: measured(detect(rewire(network, own)), own), generators, large=large)
        # Once a tenth of all have done as well, more could not make the result pass (Besag and Clifford).
        if sum(run.whole.excess[0] >= runs[0].whole.excess[0] for run in runs[1:]) > rewirings / 10:
            break
    parts = []
    for by_run in zip(*runs, strict=True):
        if by_run[0] is runs[0].communities:
            usual = ratio(sum(each.excess.sum() for each in by_run), sum(each.room.sum() for each in by_run))
            scores = [ratio(each.excess - usual * each.room, np.sqrt(each.room.clip(0))) for each in by_run]
        else:
            excess = np.array([each.excess for each in by_run])
            usual = ratio(excess[1:].sum(axis=0), sum(each.room for each in by_run[1:]))
            scores = list(ratio(excess - excess.mean(axis=0), excess.std(axis=0).round(9)))
        # Against the best of each rewiring, which corrects for the number of tests (Westfall and Young).
        best = np.sort([each.max(initial=-np.inf) for each in scores[1:]])
        p = (len(runs) - np.searchsorted(best, scores[0] - 1e-9)) / len(runs)
        effect = ratio(by_run[0].effect - usual, 1 - usual)
        parts.append(Tested(effect, np.where(np.isnan(by_run[0].effect), np.nan, p)))
    return _matched(Verdict(*parts), observed, found)


def _matched(verdict: Verdict, trained: mx.Communities, found: mx.Communities) -> Verdict:
    """A community passes when half of it lies in communities that pass and are like it.

    Like it are those at most three times its size that have a third of their nodes in it, or three times the
    share that chance would put there.

    The result has seen the held-out ties, so it could pick its luckiest match. That does no harm, as the p-values
    were corrected for all the trained communities before the match was made.
    """
    own, theirs = (
        sparse.csr_array(
            (np.ones(len(each.node)), (each.node, each.community)), (found.network.n_nodes, len(each))
        )
        for each in (found, trained)
    )
    shared = (own.T @ theirs).tocoo()
    columns = {"own": shared.row, "other": shared.col, "nodes": shared.data}
    table = pd.DataFrame(
        columns | {name: each[shared.col] for name, each in verdict.communities._asdict().items()}
    )
    size, other_size = found.sizes[shared.row], trained.sizes[shared.col]
    # Methods lump small groups together, and differently on other edges, so a lesser overlap may count too.
    enough = np.where(3 * size >= other_size, np.minimum(1 / 3, 3 * size / found.network.n_nodes), 1)
    table = (
        table[shared.data >= enough * other_size].dropna().sort_values(["own", "p", "other"], kind="stable")
    )
    covered = 2 * table.groupby("own")["nodes"].cumsum() >= found.sizes[table["own"]]
    p = table[covered].groupby("own")["p"].first().reindex(range(len(found)), fill_value=1.0).to_numpy()
    nodes, effect = (
        np.bincount(table["own"], each, len(found))
        for each in (table["nodes"], table["nodes"] * table["effect"])
    )
    return verdict._replace(communities=Tested(ratio(effect, nodes * (2 * nodes >= found.sizes), np.nan), p))


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    """The mean effects, and the least p-values times the number of trials (Bonferroni)."""
    parts = []
    for by_trial in zip(*verdicts, strict=True):
        effect, p = np.array(by_trial).swapaxes(0, 1)
        mean = ratio(np.nansum(effect, axis=0), (~np.isnan(effect)).sum(axis=0), np.nan)
        parts.append(Tested(mean, np.minimum(len(verdicts) * np.fmin.reduce(p), 1)))
    return Verdict(*parts)
