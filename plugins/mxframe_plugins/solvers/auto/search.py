"""The steps of `auto` in their order: components, the test against chance, then the block model or the scale."""

import itertools
import math
from enum import Enum, auto
from typing import Literal, NamedTuple

import attrs
import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe.utils.arrays import main_labels, pack, ratio, totals, unpack
from mxframe_plugins.solvers.auto import blocks
from mxframe_plugins.solvers.auto.constants import (
    FEWEST_PAIRS,
    HOPELESS_DEPENDENCE,
    MOST,
    REPEATS,
    SAMPLE,
    SLIGHT,
    STANDARD_ERRORS,
)
from mxframe_plugins.solvers.auto.counts import crossing, with_count
from mxframe_plugins.solvers.auto.judging import Judge, beats_rewirings
from mxframe_plugins.solvers.auto.parts import Components, Part
from mxframe_plugins.solvers.auto.scales import Ladder, peaks, safest
from mxframe_plugins.solvers.dynamic.constants import FEWEST_TO_SHUFFLE
from mxframe_plugins.solvers.dynamic.order import ordered_communities
from mxframe_plugins.toolkit.description.kernels import ASSORTATIVITY
from mxframe_plugins.toolkit.description.ties import Ties
from mxframe_plugins.toolkit.holdout.pairs import PairedTies
from mxframe_plugins.toolkit.holdout.prediction import predict
from mxframe_plugins.toolkit.modularity.kernels import Flags

Model = Literal["blocks", "pillars"] | None


class Verdict(Enum):
    """What was found, the strongest evidence first."""

    PREDICTS = auto()
    BEATS_REWIRINGS = auto()
    COMPRESSES = auto()
    ORDER = auto()
    TOO_SMALL = auto()
    CHANCE = auto()


class Outcome(NamedTuple):
    #: Finest first.
    levels: list[mx.Communities]
    default: int
    verdict: Verdict
    #: How closely each layer follows the default level.
    relevance: mx.Floats
    #: The standard errors by which held-out ties favour communities.
    z: float = 0.0
    #: How well the default level recurs. None unless it was chosen by that.
    recurrence: float | None = None

    @property
    def found(self) -> mx.Communities:
        return self.levels[self.default]

    @property
    def firm(self) -> bool:
        """Whether there are communities, and the block model holds or most of an actor's fellows recur."""
        tested = self.verdict not in (Verdict.TOO_SMALL, Verdict.CHANCE)
        return tested and (self.recurrence is None or self.recurrence > 0.5)


@attrs.frozen
class Search:
    network: mx.Multiplex
    rng: Generator
    model: Model = None
    k: int | None = None

    def over_time(self, outcome: Outcome) -> Outcome:
        """Communities that change from layer to layer instead, if the layers' order shows in the data."""
        found, network = outcome.found, self.network
        if self.k or self.model or not network.ordered:
            return outcome
        # Of a few layers whose ties depend on each other, any one may resemble its neighbours most, time or not.
        # And where one has communities of its own, the likeness of the others is no sign of an order.
        few = network.windows is None and network.n_layers < FEWEST_TO_SHUFFLE
        if few and (outcome.recurrence is not None or _has_a_layer_apart(found)):
            return outcome
        # An actor with more communities than any of its nodes changes between layers. Pillars need that few do.
        most = np.zeros(network.n_actors, dtype=found.counts.dtype)
        np.maximum.at(most, network.node_actor, found.counts)
        changes = np.bincount(found.actor_memberships()[0], minlength=network.n_actors) > most
        static = len(found) and changes.mean() < MOST
        pillars = main_labels(network.n_actors, found.actor, found.community) if static else None
        if (moving := ordered_communities(network, pillars, self.rng)) is None:
            return outcome
        return Outcome([moving], 0, Verdict.ORDER, moving.details["cohesion"])

    def run(self, ties: PairedTies) -> Outcome:
        """The communities of some of the network's layers."""
        if self.k and self.k > (tied := np.count_nonzero(ties.tied)):
            raise mx.UnsuitableError(f"k={self.k:,} is more than the {tied:,} actors that have ties")
        if not len(ties.pair):
            return self._single(np.full(self.network.n_actors, -1), Verdict.CHANCE, ties)
        components = Components(ties, self.rng)
        groups = components.worth_searching()
        largest = components.part(groups[0])
        # Many layers can tie nearly every pair of a few actors, which makes the test no stronger.
        too_small = components.sizes.sum() < FEWEST_PAIRS or np.sum(components.label >= 0) < FEWEST_PAIRS // 4
        outcome = self._of_part(largest, too_small=bool(too_small))
        if len(components.sizes) > 1:
            others = [self._of_part(components.part(group), too_small=False) for group in groups[1:]]
            outcome = self._of_components(components, groups, [outcome, *others], ties)
        if self.k is None:
            return outcome
        part = largest if len(components.large) == 1 else components.part(components.large)
        return self._with_count(
            outcome, part if self.k <= part.ties.n_vertices else Part(ties, self.rng), self.k
        )

    def _of_part(self, part: Part, *, too_small: bool) -> Outcome:
        if part.judge.z > STANDARD_ERRORS:
            verdict = Verdict.PREDICTS
        elif beats_rewirings(part.ties, self.rng):
            verdict = Verdict.BEATS_REWIRINGS
        elif too_small:
            verdict = Verdict.TOO_SMALL
        else:
            # Small groups in dense noise are lost with a quarter of the pairs, but can still shorten the description.
            nothing = self._single(np.full(self.network.n_actors, -1), Verdict.CHANCE, part.given)
            checked = self if self.model == "pillars" else attrs.evolve(self, model=None)
            return (None if part.has_hubs else checked._by_blocks(part, Verdict.COMPRESSES)) or nothing
        return self._by_blocks(part, verdict) or self._by_recurrence(part, verdict)

    def _of_components(
        self, components: Components, groups: list[mx.Ints], outcomes: list[Outcome], ties: PairedTies
    ) -> Outcome:
        """A component is one community, unless it has firm groups of its own or the others are slivers beside it.

        `outcomes` are those of the `groups` of components. The levels are those of the first.
        """
        first = outcomes[0]
        verdict = min((outcome.verdict for outcome in outcomes), key=lambda verdict: verdict.value)
        if verdict is Verdict.CHANCE:
            # The spread of a large random component would hide small ones that are far from random.
            others = ties.only((components.label > 0).take(ties.source))
            if not any(beats_rewirings(each, self.rng) for each in (ties, others)):
                return first
            verdict = Verdict.BEATS_REWIRINGS
        divided = [outcome.firm for outcome in outcomes]
        divided[0] |= bool(len(first.found) and components.sizes[1] < SLIGHT * components.sizes[0])

        def whole(flags: Flags) -> mx.Communities:
            return self._pillars(np.where(flags, components.label, -1), _layers_of(ties))

        searched = np.concatenate([groups[0], *itertools.compress(groups, divided)])
        rest = [whole(~np.isin(components.label, searched))]
        rest += [outcome.found for outcome in itertools.compress(outcomes[1:], divided[1:])]
        levels = [level for level in first.levels if len(level) > 1 or divided[0]]
        if divided[0]:
            return first._replace(levels=[_joined(level, *rest) for level in levels], verdict=verdict)
        levels = [_joined(level, *rest) for level in [*levels, whole(components.label == 0)]]
        z = max(outcome.z for outcome in outcomes)
        return Outcome(levels, len(levels) - 1, verdict, _relevance(ties, components.label), z)

    def _by_blocks(self, part: Part, verdict: Verdict) -> Outcome | None:
        """The shortest description if the block model holds, below its pillars and any groups of those."""
        network = self.network
        if self.model == "pillars" or network.signed or (part.judge.weights_help and not self.model):
            return None
        # A piece was chosen by its ties, which makes them slightly dependent. The whole must then show none at once.
        piece = None if self.model else part.piece()
        if (doubt := self._fit(piece, HOPELESS_DEPENDENCE)[1] if piece else 0) > SLIGHT:
            return None
        fit, left = self._fit(part, 0 if doubt else HOPELESS_DEPENDENCE)
        if fit is None or left or not len(fit.best.cover):
            return None
        ties, found = fit.best.ties, mx.Communities.from_nodes(network, *blocks.memberships(fit.best))
        relevance = np.zeros(network.n_layers)
        relevance[ties.layers] = fit.best.layers[:, ASSORTATIVITY] * fit.best.relevant
        labels = [fit.pillars.labels] if found.overlapping and fit.pillars.edges_saving > 0 else []
        between = part.ties.between(fit.pillars.labels)
        if len(between.pair) and (judge := Judge(between, self.rng)).together.prediction.z > STANDARD_ERRORS:
            scales = Ladder(judge, self.rng).scales()
            labels += [each.label.take(fit.pillars.labels) for each in peaks(scales, safest(scales))]
        others = [self._pillars(part.by_actor(label), relevance > 0) for label in labels]
        # Overlaps can imitate groups within groups. The pillars are then one of those two scales.
        nested = (
            found.overlapping
            and fit.pillars.edges_saving > 0
            and not self.model
            and (np.median(found.counts) > 1 or any(blocks.nested(fit, label) for label in labels[1:]))
        )
        return Outcome([found, *others], int(nested), verdict, relevance, part.judge.z)

    def _fit(self, part: Part, hopeless: float) -> tuple[blocks.Fit | None, float]:
        network, checked = self.network, not self.model
        kept = part.actors[network.node_actor] & _layers_of(part.ties)[network.node_layer]
        weights = (kept[network.edge_source] & kept[network.edge_target]).astype(float)
        if not checked and part.judge.weights_help:
            weights *= network.edge_weight
        if not np.array_equal(weights, network.edge_weight):
            network = network.with_edge_weights(weights)
        ties = network.derived(Ties.of)
        if ties is None:
            return None, math.inf
        # In a large network the judge's communities spare a run of Louvain's method.
        start = part.judge.together.label if len(part.ties.pair) > REPEATS * SAMPLE else None
        return blocks.fit_blocks(ties, self.rng, part.ties if checked else None, start, hopeless)

    def _by_recurrence(self, part: Part, verdict: Verdict) -> Outcome:
        """Pillars at the scale that recurs best. Layers unrelated to them may have communities of their own."""
        ladder, trust = part.ladder, part.judge.trust
        # Where held-out pairs show nothing, halves cannot choose a scale either.
        scales = part.scales if verdict is Verdict.PREDICTS else ladder.at(1.0)
        scales = peaks(scales, best := safest(scales))
        default = sum(scale.resolution > best.resolution for scale in scales)
        labels, layers = [ladder.finished(scale) for scale in scales], _layers_of(part.ties)
        apart = (trust < SLIGHT * trust.max())[part.ties.layer]
        crossed = crossing(part, np.unique(part.ties.layer[~apart])) if best.recurrence > MOST else None
        if crossed and crossed.recurrence > MOST and crossed.n_communities > best.n_communities:
            default = sum(scale.n_communities > crossed.n_communities for scale in scales)
            scales.insert(default, crossed)
            labels.insert(default, crossed.label)
        relevance = _relevance(part.judge.together.ties, labels[default])
        own = None
        if apart.any():
            rest = part.given.only(apart)
            own = attrs.evolve(self, k=None).run(rest)
            if own.firm:
                layers[rest.layer], relevance[rest.layer] = False, own.relevance[rest.layer]
            else:
                own = None
        levels = [self._pillars(part.by_actor(label), layers) for label in labels]
        if own:
            levels = [_joined(level, own.found) for level in levels]
        return Outcome(levels, default, verdict, relevance, part.judge.z, scales[default].recurrence)

    def _with_count(self, outcome: Outcome, part: Part, k: int) -> Outcome:
        fits = len(outcome.found) == k
        # Communities of single layers may number k by accident, where k is meant for the actors.
        crossed = None if fits and outcome.found.pillar else crossing(part, np.unique(part.ties.layer))
        crossed = crossed if crossed and crossed.n_communities == k else None
        if fits and not crossed:
            return outcome._replace(levels=[outcome.found], default=0)
        scale = crossed or with_count(part, k)
        found = self._pillars(part.by_actor(scale.label), _layers_of(part.ties))
        relevance = _relevance(part.judge.together.ties, scale.label)
        return Outcome([found], 0, outcome.verdict, relevance, outcome.z, scale.recurrence)

    def _single(self, label: mx.Ints, verdict: Verdict, ties: PairedTies) -> Outcome:
        found = self._pillars(label, _layers_of(ties))
        return Outcome(
            [found], 0, verdict, _relevance(ties, label) if len(found) else np.zeros(ties.n_layers)
        )

    def _pillars(self, label: mx.Ints, layers: Flags) -> mx.Communities:
        network = self.network
        return mx.Communities.from_node_labels(
            network, np.where(layers.take(network.node_layer), label.take(network.node_actor), -1)
        )


def _has_a_layer_apart(found: mx.Communities) -> bool:
    """Whether some layers share communities, and another shares none of its own."""
    community, layer = unpack(totals(pack(found.community, found.layer))[0])
    shares = np.bincount(layer, np.bincount(community).take(community) > 1)[np.unique(layer)] > 0
    return bool(shares.any() and not shares.all())


def _layers_of(ties: PairedTies) -> Flags:
    """The layers with one of these ties."""
    return np.bincount(ties.layer, minlength=ties.n_layers) > 0


def _relevance(ties: PairedTies, label: mx.Ints) -> mx.Floats:
    prediction = predict(ties, label.clip(min=0))
    return np.where(prediction.layer_z > STANDARD_ERRORS, ratio(prediction.excess, prediction.room), 0.0)


def _joined(*several: mx.Communities) -> mx.Communities:
    firsts = np.cumsum([0, *map(len, several)])
    labels = np.concatenate([each.community + first for each, first in zip(several, firsts, strict=False)])
    return mx.Communities.from_nodes(
        several[0].network, np.concatenate([each.node for each in several]), labels
    )
