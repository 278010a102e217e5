"""Whether communities are more than chance. `trials` has the tests, and `counting` their statistic."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import pack, totals, unpack
from mxframe.utils.text import counted
from mxframe_plugins.metrics.significance import trials
from mxframe_plugins.metrics.significance.counting import count
from mxframe_plugins.metrics.significance.similarities import similarity_layers
from mxframe_plugins.metrics.significance.trials import Tested, Verdict
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.modularity.kernels import Flags

#: With fewer pairs, or fewer neighbours per actor, too little is left of a network that is split.
_FEWEST_PAIRS, _FEWEST_NEIGHBOURS = 100, 4
#: Up to this many pairs the method is run more often: on three splits, or on rewirings.
_SMALL = 5000
_TRIALS = 3
#: The network and its rewirings together, by its size.
_FEWEST_RUNS, _MOST_RUNS = 40, 100

_GIVEN = (
    "The groups were tested on all the edges, against random networks with the same degrees. That holds only if "
    "they were not chosen from these edges, by a method or by eye."
)
_NO_METHOD = (
    "These communities were saved or merged without the method that found them, and the edges that chose them "
    "cannot test them. Name the `method`, or choose the test 'given' if they were not chosen from these edges."
)
_ONE_LAYER = (
    "The only layer has signs or looks like correlations or nearest neighbours, which form groups even in noise. "
    "Add a layer from separate measurements, or choose the test 'pairs' if its edges were observed one by one."
)
_NO_START = " It ran without `start` and `fixed`, which may have been chosen from these edges."


@mx.plugin
class Significance:
    """An effect and a corrected p-value for each community, against random networks with the same degrees.

    The method runs again without 30% of the pairs of actors, and its communities are tested on those pairs.
    Tiny and very sparse networks are compared with rewirings instead, layers of similarities are tested by the
    other layers, and given groups are tested on all the edges. The notes hold the same for the whole and for each
    layer; `mx.significance` gives them as tables. Directions and loops are ignored, and weights count by rank.
    """

    traits = mx.MetricTraits(overlapping=True, deterministic=False, signed=True)

    method: Annotated[
        str | None, mx.Option("A method, or the path of a spec, to run in place of the result's own.")
    ] = None
    test: Annotated[
        Literal["pairs", "layers", "rewiring", "given"] | None,
        mx.Option("The test; by default the one that suits the network and the communities."),
    ] = None
    rewirings: Annotated[
        int | None, mx.Option("How many networks to rewire; by default from 99 down to 39, by size.", ge=1)
    ] = None
    draw: Annotated[
        int, mx.Option("Which random splits and rewirings to use: the same number gives the same.", ge=0)
    ] = 0

    @mx.hookimpl
    def score(self, communities: mx.Communities, note: mx.Note) -> pd.DataFrame:
        # A stream of its own, as the network or the groups may have been drawn from the same seed.
        rng = np.random.default_rng([self.draw, len(communities.node), 1])
        test, remark, (whole, each, layers) = self._run(communities, rng)
        if test != "none":
            # One community of everything leaves nothing to count, and is no more than chance.
            whole = whole._replace(p=np.nan_to_num(whole.p, nan=1))
        # No part passes unless the whole does, so that noise has one chance in twenty of passing anywhere.
        note(test=test, remark=remark, effect=whole.effect[0], p=whole.p[0])
        note(layer_effect=layers.effect, layer_p=np.maximum(layers.p, whole.p))
        columns = {"effect": each.effect, "p": np.maximum(each.p, whole.p)}
        return pd.DataFrame(columns, pd.RangeIndex(len(communities), name="community"))

    def _run(self, found: mx.Communities, rng: Generator) -> tuple[str, str, Verdict]:
        network, method = found.network, self.method or found.spec
        ties = network.derived(PairedTies.of)
        if not len(found) or not len(ties.pair):
            return (
                "none",
                f"There are no {'edges' if len(found) else 'communities'} to test.",
                _untested(found, 1.0),
            )
        if self.test == "given" or not (self.test or method or _is_saved_result(found)):
            return "given", _GIVEN, trials.judged(count(found, ties, rng, clustered=True))
        if not method:
            if self.test:
                raise mx.UnsuitableError(f"the test {self.test!r} runs a method again, so give `method`")
            return "none", _NO_METHOD, _untested(found, np.nan)
        used = np.bincount(ties.layer, minlength=network.n_layers) > 0
        similar = used & (self.test == "layers" if self.test else similarity_layers(network))
        if similar.any() and used.sum() == 1:
            return "none", _ONE_LAYER, _untested(found, np.nan)

        spec = mx.pipeline(method).spec
        unguided = _without_start(spec)
        detect = _rerun(mx.pipeline(unguided), found.seed or 0)
        test = self.test or ("layers" if similar.any() else "rewiring" if _falls_apart(ties) else "pairs")
        if test == "rewiring":
            runs = min(max(100_000 // ties.n_pairs // 20 * 20, _FEWEST_RUNS), _MOST_RUNS)
            rewirings = self.rewirings or runs - 1
            remark = (
                f"The method was run on up to {counted(rewirings, 'rewired network')}, with the same degrees, "
                "and this result was set beside the best of each."
            )
            verdict = trials.against_rewirings(found, detect, rewirings, rng)
        else:
            folds = _folds(used, similar, _TRIALS if ties.n_pairs <= _SMALL and test == "pairs" else 1)
            remark = _how_held_out(len(folds), int(similar.sum()))
            work = zip(folds, rng.spawn(len(folds)), strict=True)
            large = network.n_edges > trials.FEW_EDGES
            verdict = trials.combined(
                map_jobs(lambda job: trials.held_out(found, detect, *job[0], job[1]), work, large=large)
            )
        if unguided != spec:
            remark += _NO_START
        if self.method or unguided != spec or ties.n_pairs <= _SMALL or not _is_plain_result(found):
            # The trials judge the method. What fails even on the edges that chose it must not pass by them.
            own = zip(verdict, count(found, ties, rng), strict=True)
            verdict = Verdict(*(part._replace(p=np.maximum(part.p, each.p)) for part, each in own))
        return test, remark, verdict


def _is_plain_result(found: mx.Communities) -> bool:
    """Just as its method gave it, with no community that fills half a layer. It passes on its own edges."""
    cells, nodes = totals(pack(found.layer, found.community))
    return bool(found.versions) and bool(
        (2 * nodes <= np.diff(found.network.node_offsets)[unpack(cells)[0]]).all()
    )


def _is_saved_result(found: mx.Communities) -> bool:
    """A consensus, or a table just as `to_frame` writes it: a row per node, and numbers from the largest on."""
    labels = found.details.get("labels", [None])
    numbered = "layer" in found.details.get("columns", ()) and list(map(str, labels)) == list(
        map(str, range(len(found)))
    )
    return numbered or "resample" in found.details


def _without_start(spec: dict[str, Any]) -> dict[str, Any]:
    """Communities to start from would carry the held-out edges into a trial."""
    solver = spec.get("method", {})
    if "start" not in solver.get("options", {}):
        return spec
    options = {name: value for name, value in solver["options"].items() if name not in ("start", "fixed")}
    return spec | {"method": solver | {"options": options}}


def _rerun(plan: mx.Pipeline, seed: int) -> trials.Detect:
    def detect(network: mx.Multiplex) -> mx.Communities:
        try:
            return mx.detect(network, plan, seed=seed)
        except (mx.DataError, mx.OptionError, mx.UnsuitableError) as error:
            raise mx.UnsuitableError(
                f"{plan.label} cannot be tested, as it fails on other edges: {error}"
            ) from error

    return detect


def _falls_apart(ties: PairedTies) -> bool:
    actors = np.count_nonzero(np.bincount(np.concatenate([ties.source, ties.target])))
    return ties.n_pairs < _FEWEST_PAIRS or ties.n_pairs < min(_FEWEST_NEIGHBOURS * int(actors) / 2, _SMALL)


def _folds(used: Flags, similar: Flags, splits: int) -> list[tuple[Flags, Flags]]:
    """For each trial, the layers to test and the layers to hide from the method."""
    turn = (np.cumsum(similar) - 1) % _TRIALS
    hidden = [similar & (turn == fold) for fold in range(min(int(similar.sum()), _TRIALS))]
    ordinary = [(used & ~similar, np.zeros_like(used))] * splits if (used & ~similar).any() else []
    return [*ordinary, *zip(hidden, hidden, strict=True)]


def _how_held_out(runs: int, similar: int) -> str:
    again = "again" if runs == 1 else f"{runs} more times"
    pairs = (
        f"The method was run {again} without {trials.HELD_OUT:.0%} of the pairs of actors, "
        "and its communities were tested on those pairs, against random networks with the same degrees."
    )
    layers = (
        f" Signs, correlations or nearest neighbours ({counted(similar, 'layer')} here) form groups even in noise, so "
        "such a layer was tested only on communities found without it. "
        "That holds if the layers were measured separately."
    )
    return pairs + (layers if similar else "")


def _untested(found: mx.Communities, p: float) -> Verdict:
    counts = 1, len(found), found.network.n_layers
    return Verdict(*(Tested(np.full(count, np.nan), np.full(count, p)) for count in counts))
