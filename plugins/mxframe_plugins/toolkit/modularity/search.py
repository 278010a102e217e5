"""The search for the maximum of multislice modularity.

Moving single nodes from scratch builds pillars first and never leaves them. So there are two starts, the best
pillars and the best of each layer alone. Both are improved by moving strands, and each layer against all others.
Where they end apart, the better takes what it can from the other, and from further searches, until two agree.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import attrs
import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.toolkit.budgets import map_jobs
from mxframe_plugins.toolkit.modularity import kernels, leiden, strands
from mxframe_plugins.toolkit.modularity.coupling import Categorical, Tally
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import Edges, Level, numbers
from mxframe_plugins.toolkit.modularity.multislice import Multislice, Terms
from mxframe_plugins.toolkit.modularity.relabel import carried_over_gaps
from mxframe_plugins.toolkit.modularity.sweeping import sweep_layers

T = TypeVar("T")

_EDGES_WORTH_A_THREAD = 30_000
#: With fewer nodes plus edges, a search costs so little that it takes no short cuts.
_SMALL = 10_000
#: From this many actors, speed comes first.
_MANY_ACTORS = 10_000
_TOLERANCE = 1e-4
_ROUGH_TOLERANCE = 0.001
_HASTY_TOLERANCE = 0.01
#: The pillars are polished only if a first trial gains this much, and get rivals only if polishing gains the second.
_WORTH_POLISH, _WORTH_RIVALS = 3e-4, 1e-3
#: A hasty search refines the pillars only if this share of the actors would rather be elsewhere.
_IN_DOUBT = 1e-3
_MOST_ROUNDS = 50
_MOST_RIVALS = 8
#: The nodes plus edges that all rivals may have together.
_RIVALS_SIZE = 300_000
#: Categorical coupling is listed pair by pair if that multiplies the size of the problem by no more than this.
_LISTED_GROWTH = 8
#: The layers' own partitions are pursued if they gain this share of the coupling that they lose.
_PROMISING = 0.75
#: Pillars suit a layer if they reach this share of the modularity that it has once its nodes move freely.
_SUITED = 0.95


class Found(NamedTuple):
    label: Index
    terms: Terms
    value: float


_value = operator.attrgetter("value")


def maximise(
    objective: Multislice,
    rng: Generator,
    *,
    pillars: bool = False,
    restarts: int = 1,
    tolerance: float | None = None,
    rough: bool = False,
    start: Index | None = None,
    fixed: Flags | None = None,
) -> tuple[Index, float]:
    """The best labels of several searches, and their modularity. A `rough` search is a cheaper one, for trials."""
    network = objective.network
    if not network.n_nodes:
        return numbers(0), 0.0
    size = network.n_nodes + network.n_edges
    thorough = tolerance is not None or (size < _SMALL and not rough)
    hasty = not thorough and network.n_actors >= _MANY_ACTORS
    search = _Search(
        objective,
        fixed=np.zeros(network.n_nodes, dtype=bool) if fixed is None else fixed,
        tolerance=tolerance or (_HASTY_TOLERANCE if hasty else _ROUGH_TOLERANCE if rough else _TOLERANCE),
        thorough=thorough,
        hasty=hasty,
        rivals=_MOST_RIVALS if thorough else 0 if hasty or rough else min(_RIVALS_SIZE // size, _MOST_RIVALS),
        listed=not isinstance(objective.coupling, Categorical)
        or objective.coupling.total <= 2 * _LISTED_GROWTH * max(size, _SMALL),
    )
    job = search.from_scratch if start is None else partial(search.from_labels, start)
    if pillars:
        job = partial(search.as_pillars, objective.pillar_level(), start)
    best = max(_run(network, [job] * restarts, rng), key=_value)
    if objective.ordinal and objective.omega and not pillars:
        label = carried_over_gaps(network, best.label, search.fixed)
        return label, objective.value(objective.terms(label))
    return best.label, best.value


def _run(network: mx.Multiplex, jobs: Sequence[Callable[[Generator], T]], rng: Generator) -> list[T]:
    calls = [partial(job, spawned) for job, spawned in zip(jobs, rng.spawn(len(jobs)), strict=True)]
    return map_jobs(operator.call, calls, large=network.n_edges >= _EDGES_WORTH_A_THREAD)


@attrs.frozen
class _Search:
    objective: Multislice
    fixed: Flags
    tolerance: float
    #: Whether to take no short cuts, and whether to leave out all steps but the most rewarding.
    thorough: bool
    hasty: bool
    #: How many other results the best one may be crossed with.
    rivals: int
    #: Whether all coupled pairs may be listed, as moving strands needs.
    listed: bool

    def from_scratch(self, rng: Generator) -> Found:
        objective, level = self.objective, self.objective.pillar_level()
        actor_label = leiden.coarsened(level, rng)
        pillars = self._lifted(actor_label)
        jobs: list[Callable[[Generator], tuple[Found, bool]]] = [
            partial(self._from_pillars, level, actor_label, pillars),
            partial(self._second_start, pillars),
        ]
        (tied, settled), (free, tried) = _run(objective.network, jobs, rng)
        gain = objective.layer_part(free.terms) - objective.layer_part(tied.terms)
        loss = objective.omega * (tied.terms.coupled - free.terms.coupled)
        if not ((tried and gain > _PROMISING * loss) or (self.rivals and not settled)):
            return tied
        free = self._polished(free if tried else self._layers_alone(rng), rng)

        def afresh() -> Found:
            if free.value > tied.value:
                return self._polished(self._layers_alone(rng), rng)
            return self.from_labels(objective.lifted(leiden.coarsened(level, rng)), rng)

        return self._bred(tied, free, afresh, rng)

    def from_labels(self, label: Index, rng: Generator) -> Found:
        found = self._scored(label)
        # A start may name its communities differently in each layer, which only a sweep mends.
        return self._polished(self._swept(found, rng) if self.hasty else found, rng)

    def as_pillars(self, level: Level, start: Index | None, rng: Generator) -> Found:
        """Leiden's passes over whole actors, until one gains little."""
        network = self.objective.network
        fixed = np.bincount(network.node_actor, self.fixed, network.n_actors) > 0
        if start is None:

            def trial(own_rng: Generator) -> tuple[Index, Found]:
                label = leiden.improve(level, numbers(level.n_units), own_rng, refine=False)
                return label, self._lifted(label)

            # Where groups shade into each other, chance sets the borders and no later pass redraws them.
            label, found = max(_run(network, [trial] * 2, rng), key=lambda tried: tried[1].value)
        else:
            label = _by_actor(network, start, self.fixed)
            found = self._lifted(label)
        for _ in range(_MOST_ROUNDS):
            label = leiden.improve(level, label, rng, refine=True, fixed=fixed)
            before, found = found.value, self._lifted(label)
            if found.value - before < min(self.tolerance, 0.001):
                break
        return found

    def _from_pillars(
        self, level: Level, actor_label: Index, found: Found, rng: Generator
    ) -> tuple[Found, bool]:
        """The pillars refined and then left, and whether they were settled: so good that little else was tried."""
        objective, before, label = self.objective, found.value, actor_label.copy()
        if self.hasty:
            leiden.move(level, label, np.zeros(len(label), dtype=bool), rng)
        # Leiden's pass costs as much as all before it, and mends only communities whose borders are in doubt.
        if not self.hasty or (label != actor_label).mean() > _IN_DOUBT:
            label = leiden.improve(level, label, rng, refine=True, moved=self.hasty)
        if (label != actor_label).any():
            found = self._lifted(label)
        hoped = found.value
        if isinstance(objective.coupling, Categorical) and hoped - before < _WORTH_POLISH:
            left, hoped = self._left_pillars(found, rng)
            found = max(found, left, key=_value)
            if hoped - before < _WORTH_POLISH and not self.thorough:
                return found, True
        found = self._moved(found, rng)
        if self.thorough or (found.value - before >= _WORTH_POLISH and not self.hasty):
            found = self._polished(found, rng)
        return found, found.value - before < _WORTH_RIVALS and not self.thorough

    def _left_pillars(self, pillars: Found, rng: Generator) -> tuple[Found, float]:
        """A quick trial of pillars under categorical coupling. Returns the result, and the value that it hoped for.

        Each node is tied to a fixed stand-in for its pillar, by what it would lose if the smaller half of its actor's
        nodes left together. If hardly any leaves even so, moving strands would find little.
        """
        objective, label = self.objective, pillars.label
        others = objective.coupling.per_node
        hold = objective.omega * np.minimum(others // 2 + 1, others)
        # Most nodes are plainly better off where they are, and count as part of the stand-in.
        free = objective.leads(label) + hold < (np.inf if self.thorough else 0)
        nodes, n_anchors = np.flatnonzero(free), int(label.max()) + 1
        units, unit, hold = numbers(n_anchors + len(nodes)), label.copy(), hold[nodes]
        unit[nodes] = units[n_anchors:]
        level = objective.level(unit, len(units), Edges(unit[nodes], label[nodes], hold, units), free)
        moved = np.concatenate([units[:n_anchors], label[nodes]])
        leiden.move(level, moved, units < n_anchors, rng)
        if not (gone := moved[n_anchors:] != label[nodes]).any():
            return pillars, pillars.value
        lost, label = 2 * hold[gone].sum(), moved.take(unit)
        kernels.renumber(label, len(units))
        left = self._scored(label)
        gain = objective.layer_part(left.terms) - objective.layer_part(pillars.terms) - lost
        return left, pillars.value + gain / objective.total

    def _second_start(self, pillars: Found, rng: Generator) -> tuple[Found, bool]:
        """The layers alone and true; or `pillars` and false, if no layer shows a reason to leave them."""
        objective = self.objective
        tried = self.thorough or _may_split(objective, pillars) or _cuts_across(objective, pillars, rng)
        return self._layers_alone(rng) if tried else pillars, tried

    def _layers_alone(self, rng: Generator) -> Found:
        """Each layer's own partition, with matched labels."""
        objective, network = self.objective, self.objective.network
        label = numbers(network.n_nodes)
        for layer, (first, stop) in enumerate(pairwise(network.node_offsets.tolist())):
            label[first:stop] = first + leiden.coarsened(objective.layer_level(layer, stop - first), rng)
        return self._scored(sweep_layers(objective, label, self.fixed, Tally.of(network), None))

    def _bred(self, best: Found, rival: Found, afresh: Callable[[], Found], rng: Generator) -> Found:
        """Cross the better of two results with the other, and then with new ones, until a rival is as good."""
        for generation in range(self.rivals):
            rival = afresh() if generation else rival
            best, rival = sorted((best, rival), key=_value, reverse=True)
            if best.value - rival.value < max(self.tolerance, _TOLERANCE):
                break
            best = self._crossed(best, rival, rng)
        return max(best, rival, key=_value)

    def _crossed(self, best: Found, rival: Found, rng: Generator) -> Found:
        """`best`, improved by moving as wholes the sets of nodes that both results keep together."""
        cell, member = strands.distinct(best.label, rival.label)
        label = best.label[member]
        kernels.renumber(label, len(cell))
        level = (self.objective.node_level.merged if self.listed else self.objective.level)(cell, len(member))
        child = self._scored(leiden.improve(level, label, rng, refine=True).take(cell))
        return self._polished(child, rng) if child.value > best.value else best

    def _polished(self, found: Found, rng: Generator) -> Found:
        """Move strands until that gains little, then sweep the layers, and go on if that gains more."""
        for _ in range(_MOST_ROUNDS):
            before, found = found.value, self._moved(found, rng)
            if found.value - before < self.tolerance and self.listed and not self.hasty:
                found = self._swept(found, rng)
            if found.value - before < self.tolerance:
                break
        return found

    def _moved(self, found: Found, rng: Generator) -> Found:
        objective = self.objective
        if not self.listed:
            return self._scored(_move_together(objective, self._swept(found, rng).label, self.fixed, rng))
        return self._scored(
            strands.improve(objective.network, objective.node_level, found.label, self.fixed, rng)
        )

    def _swept(self, found: Found, rng: Generator) -> Found:
        others = Tally.of(self.objective.network, found.label)
        return self._scored(sweep_layers(self.objective, found.label, self.fixed, others, rng))

    def _lifted(self, actor_label: Index) -> Found:
        label = self.objective.lifted(actor_label)
        terms = self.objective.pillar_terms(label)
        return Found(label, terms, self.objective.value(terms))

    def _scored(self, label: Index) -> Found:
        terms = self.objective.terms(label)
        return Found(label, terms, self.objective.value(terms))


def _by_actor(network: mx.Multiplex, label: Index, fixed: Flags) -> Index:
    """A label per actor: that of its fixed nodes, or else of its first node."""
    of_actor = numbers(network.n_actors) + np.uint32(len(label))
    actors, first = np.unique(network.node_actor, return_index=True)
    of_actor[actors] = label[first]
    of_actor[network.node_actor[fixed]] = label[fixed]
    if (torn := fixed & (of_actor[network.node_actor] != label)).any():
        name = network.actors[network.node_actor[torn.argmax()]]
        raise mx.OptionError(f"actor {name!r} is fixed in several communities, so it cannot be a pillar")
    kernels.renumber(of_actor, len(label) + network.n_actors)
    return of_actor


def _may_split(objective: Multislice, pillars: Found) -> bool:
    """Whether splitting pillars in some layer could save more of the null model than half the coupling it cuts."""
    network = objective.network
    coupling = objective.omega * np.bincount(
        network.node_layer, objective.coupling.per_node, network.n_layers
    )
    return bool((np.abs(objective.layer_weights) * objective.gamma * pillars.terms.expected > coupling).any())


def _cuts_across(objective: Multislice, pillars: Found, rng: Generator) -> bool:
    """Whether the layer that the pillars suit least does much better once its nodes move freely."""
    suited = objective.layer_fit(pillars.terms.inside, pillars.terms.expected)
    layer = int(np.where(objective.volume > 0, suited, np.inf).argmin())
    first, stop = objective.network.node_offsets[layer : layer + 2].tolist()
    label = pillars.label.copy()
    kernels.renumber(own := label[first:stop], len(label))
    leiden.move(objective.layer_level(layer, stop - first), own, np.zeros(stop - first, dtype=bool), rng)
    return bool(suited[layer] <= _SUITED * objective.layer_values(label)[layer])


def _move_together(objective: Multislice, label: Index, fixed: Flags, rng: Generator) -> Index:
    """Improve the labels by moving, as one unit, an actor's nodes that lie in one community."""
    unit = Tally.of(objective.network, 2 * label + fixed).slot
    n_units = kernels.renumber(unit, len(unit))
    member = leiden.one_of_each(unit, n_units)
    level = objective.level(unit, n_units)
    return leiden.improve(level, label[member], rng, refine=True, fixed=fixed[member]).take(unit)
