"""The default method. `search` has its steps in order, and `constants` the numbers that affect its result."""

import math
from typing import Annotated, Literal

from numpy.random import Generator

import mxframe as mx
from mxframe.utils.text import counted
from mxframe_plugins.solvers.auto.search import Outcome, Search, Verdict
from mxframe_plugins.toolkit.description.encoding import Encoding
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.holdout.pairs import PairedTies

_VERDICTS = {
    Verdict.PREDICTS: "The network has real groups: they predict ties that were held out, "
    "{z:,.0f} standard errors beyond chance.",
    Verdict.BEATS_REWIRINGS: "The network has real groups: it is more modular than random ones with the same degrees.",
    Verdict.COMPRESSES: "The network has real but faint groups: they describe the ties better than the degrees do.",
    Verdict.ORDER: "The groups change in the order of the layers, and following them predicts ties better than fixed "
    "ones do. mx.track gives their history.",
    Verdict.TOO_SMALL: "The network is too small to tell groups from chance, so this is only its best partition.",
    Verdict.CHANCE: "The network is no more modular than chance.",
}


@mx.plugin
class Auto:
    """Find the communities that hold up on pairs of actors that were held out: their number, members and layers.

    A network that is no more modular than chance has no communities. Where ties are independent given the groups,
    the result is the shortest description by a block model, in which an actor may be in several communities or in
    none, and a community has layers of its own. Otherwise, as in most real networks, it is the partition of the
    actors whose communities recur best in halves of the pairs.

    Weights count if they help to predict. The direction of an edge is ignored, but a mutual tie weighs more than a
    one-way tie. `details` holds a `remark` in plain words, each layer's `relevance`, the `level` given, all
    `levels`, and `description_length` and `null_length` in bits.
    """

    k: Annotated[
        int | None,
        mx.Option("The number of communities, if you know it. They are given even for noise.", ge=1),
    ] = None
    level: Annotated[
        int | None,
        mx.Option("The level to give, from 0, the most detailed. Past the last, the broadest.", ge=0),
    ] = None
    model: Annotated[
        Literal["blocks", "pillars"] | None,
        mx.Option(
            "Skip the check of the block model: 'blocks' allows overlaps, and 'pillars' gives a partition."
        ),
    ] = None

    traits = mx.Traits(overlapping=True, partial=True, weighted=True, signed=True)
    libraries = ("scipy",)

    @mx.hookimpl
    def solve(self, network: mx.Multiplex, rng: Generator, note: mx.Note) -> mx.Communities:
        search = Search(network, rng, self.model, self.k)
        outcome = search.over_time(search.run(PairedTies.of(network)))
        level = outcome.default if self.level is None else min(self.level, len(outcome.levels) - 1)
        ties = network.positive_part().derived(Ties.of)
        lengths = [Encoding.of_communities(ties, found).bits if ties else 0.0 for found in outcome.levels]
        note(
            remark=_remark(outcome, level),
            description_length=lengths[level],
            null_length=ties.null_length.sum() / math.log(2) if ties else 0.0,
            relevance=dict(zip(network.layers, outcome.relevance.tolist(), strict=True)),
            level=level,
            levels=[
                {
                    "communities": len(found),
                    "description_length": bits,
                    "node": found.node,
                    "community": found.community,
                }
                for found, bits in zip(outcome.levels, lengths, strict=True)
            ],
        )
        return outcome.levels[level]


def _remark(outcome: Outcome, level: int) -> str:
    sentences = [_VERDICTS[outcome.verdict].format(z=outcome.z)]
    has_borders = level == outcome.default and len(outcome.found) > 1
    if outcome.verdict is Verdict.CHANCE:
        given = "These communities are only its best partition."
        sentences.append(
            given if len(outcome.found) else "For a partition regardless, give k or use glouvain."
        )
    elif outcome.recurrence is not None and outcome.verdict is Verdict.PREDICTS and has_borders:
        sentences.append(
            f"Their borders are {'firm' if outcome.firm else 'uncertain'}: two halves of the data agree on "
            f"{outcome.recurrence:.0%} of who is with whom."
        )
    if others := [
        f"level={at} has {counted(len(found), 'overlapping ' * found.overlapping + 'community')}"
        for at, found in enumerate(outcome.levels)
        if at != level
    ]:
        sentences.append(f"There are other scales: {', '.join(others)}.")
    return " ".join(sentences)
