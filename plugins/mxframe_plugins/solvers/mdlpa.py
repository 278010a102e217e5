from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

import mxframe as mx
from mxframe.utils.arrays import offsets
from mxframe.utils.threads import share_out
from mxframe_plugins.toolkit.budgets import batches, map_jobs
from mxframe_plugins.toolkit.compiling import inlined, kernel, lean_kernel, prefetch
from mxframe_plugins.toolkit.graphs.neighbours import LayerSets, Union, layer_names, layers_in, union
from mxframe_plugins.toolkit.modularity.kernels import ARCS_PER_CALL, Index
from mxframe_plugins.toolkit.modularity.level import Edges, Rows, numbers

_TESTS_PER_BATCH = 1 << 24
#: Up to this many, starting a thread takes longer than drawing for a sweep.
_FEW_ACTORS = 10_000
#: How many actors ahead their memory is asked for.
_AHEAD = 4
#: Totals that differ by less than this share are tied.
_TIE = 1e-12
#: Added to every pull. A label that is on offer but does not pull can still win, so its total must differ from 0.
_NO_PULL = 1e-300


class _Pulls(NamedTuple):
    #: By arc from an actor to a neighbour: the number of the set of layers that join them, and the base pull.
    starts: Index
    neighbour: Index
    set_number: Index
    base: mx.Floats
    #: By number.
    sets: LayerSets


class _State(NamedTuple):
    labels: Index
    relevant: LayerSets
    #: How many neighbours under other labels must change before a visit could change the actor.
    slack: Index
    #: Room for `_best_labels`.
    totals: mx.Floats
    tied: Index


@mx.plugin
class MDLPA:
    """Propagate labels along the layers that are most relevant to each actor (MDLPA).

    Gives pillars, and `details["relevant_layers"]` names the layers behind each. Weights, directions and loops
    are ignored. Like any label propagation, it may flood a dense network, or large communities, with one label. No
    subsets of the layers are enumerated, so any number of layers will do. A sweep is linear in the edges, but
    larger networks need more sweeps (`details["sweeps"]`), so the time grows somewhat faster than the edges.

    Where the two public programs disagree, this counts neighbours, as multinet does, and recomputes each pull
    from its base value, as the author's program does. The paper's text was not checked.
    """

    traits = mx.Traits(pillar=True)
    paper = "Boutemine and Bouguessa, ACM Transactions on Knowledge Discovery from Data 11(4), 2017"

    max_sweeps: Annotated[int, mx.Option("Sweeps after which to stop, settled or not.", ge=1)] = 100

    @mx.hookimpl
    def solve(self, network: mx.Multiplex, rng: np.random.Generator, note: mx.Note) -> mx.Communities:
        pulls, relevant = initial_pulls(union(network))
        n = network.n_actors
        labels, slack = numbers(n), (np.diff(pulls.starts) == 0).astype(np.uint32)
        state = _State(labels, relevant, slack, np.zeros(n), np.empty_like(labels))
        sweeps, settled, calls = 0, False, len(pulls.base) // ARCS_PER_CALL + 1

        def draw() -> tuple[Index, mx.Floats]:
            return rng.permutation(n).astype(np.uint32), rng.random(n)

        def sweep(order: Index, draws: mx.Floats) -> bool:
            for some in np.array_split(order, calls):
                _sweep(pulls, state, some, draws)
                mx.progress()
            return _settled(pulls, state)

        drawn: Any = draw()
        while not settled and sweeps < self.max_sweeps:
            # A sweep cannot be shared out, but the next one's random numbers can be drawn meanwhile.
            steps: list[Any] = [partial(sweep, *drawn), draw]
            settled, drawn = (share_out if n > _FEW_ACTORS else map)(lambda step: step(), steps)
            mx.progress(sweeps := sweeps + 1)
        note(sweeps=sweeps, converged=settled)

        used, label = np.unique(labels, return_inverse=True)
        layers = np.zeros((len(used), relevant.shape[1]), dtype=np.uint64)
        np.bitwise_or.at(layers, label, relevant)
        return mx.Communities.from_actor_labels(
            network, label, {"relevant_layers": layer_names(network, layers)}
        )


def initial_pulls(pairs: Union) -> tuple[_Pulls, LayerSets]:
    """The base pulls, and each actor's relevant layers."""
    graph, number = pairs.graph, pairs.set_numbers
    n, example = graph.n_vertices, np.empty(number.max(initial=-1) + 1, dtype=np.intp)
    example[number] = np.arange(len(number))
    sets = pairs.layer_sets.take(example, axis=0)
    owner, layers = layers_in(sets)
    starts, neighbour, base = Rows.linking(
        n, [Edges(graph.source, graph.target, number.astype(float), numbers(n))]
    )
    # The numbers travelled as the arcs' values, whose memory the pulls then take over.
    pulls = _Pulls(starts, neighbour, base.astype(np.uint32), base, sets)
    relevant, listed = np.zeros((n, sets.shape[1]), dtype=np.uint64), (offsets(owner, len(sets)), layers)

    def weigh(actors: tuple[int, int]) -> None:
        mx.progress()
        _weigh_neighbours(pulls, *listed, *actors, relevant)

    map_jobs(weigh, batches(np.diff(starts).astype(np.int64) ** 2, _TESTS_PER_BATCH), large=True)
    return pulls, relevant


@kernel
def _weigh_neighbours(
    pulls: _Pulls, layer_offsets: mx.Ints, layers: mx.Ints, first: int, stop: int, relevant: LayerSets
) -> None:
    """A neighbour's base pull is the share of neighbours whose layers lie within its own.

    The relevant layers are the sets whose neighbours pull most together. The distinct sets around an actor are
    listed under their first layer, since only a set that starts in one of another's layers can lie within it.
    """
    starts, _, set_number, base, sets = pulls
    count, within = np.zeros(len(sets), dtype=np.int64), np.zeros(len(sets), dtype=np.int64)
    newest, older = np.zeros(64 * sets.shape[1], dtype=np.int64), np.zeros(len(sets), dtype=np.int64)
    distinct = np.empty(len(sets) + 1, dtype=np.uint32)
    for actor in range(first, stop):
        n_distinct, best = 0, 0
        for arc in range(starts[actor], starts[actor + 1]):
            distinct[n_distinct] = set_number[arc]
            n_distinct += count[set_number[arc]] == 0
            count[set_number[arc]] += 1
        for number in distinct[:n_distinct]:
            # Lists hold number + 1, so that 0 ends them.
            lowest = layers[layer_offsets[number]]
            older[number], newest[lowest] = newest[lowest], number + 1
        for number in distinct[:n_distinct]:
            for entry in range(layer_offsets[number], layer_offsets[number + 1]):
                other = newest[layers[entry]] - 1
                while other >= 0:
                    outside = np.uint64(0)
                    for word in range(sets.shape[1]):
                        outside |= sets[other, word] & ~sets[number, word]
                    within[number] += count[other] * (outside == 0)
                    other = older[other] - 1
            best = max(best, count[number] * within[number])
        for arc in range(starts[actor], starts[actor + 1]):
            base[arc] = within[set_number[arc]] / (starts[actor + 1] - starts[actor])
        for number in distinct[:n_distinct]:
            if count[number] * within[number] == best:
                for word in range(sets.shape[1]):
                    relevant[actor, word] |= sets[number, word]
            count[number] = within[number] = newest[layers[layer_offsets[number]]] = 0


@lean_kernel
def _sweep(pulls: _Pulls, state: _State, order: Index, draws: mx.Floats) -> None:
    """Each actor takes a best label, and the layers that are relevant to its carriers and join it to them."""
    labels, relevant, slack, _, tied = state
    for position in range(len(order)):
        if position + 2 * _AHEAD < len(order):
            _fetch(pulls, state, draws, order[position + _AHEAD], order[position + 2 * _AHEAD])
        actor = order[position]
        if slack[actor]:
            continue
        n_tied, slack[actor] = _best_labels(pulls, state, actor)
        old, label = labels[actor], tied[int(draws[actor] * n_tied)]
        changed, labels[actor] = label != old, label
        for word in range(relevant.shape[1]):
            theirs = joining = np.uint64(0)
            for arc in range(pulls.starts[actor], pulls.starts[actor + 1]):
                carries = np.uint64(labels[pulls.neighbour[arc]] == label)
                theirs |= relevant[pulls.neighbour[arc], word] * carries
                joining |= pulls.sets[pulls.set_number[arc], word] * carries
            changed |= relevant[actor, word] != theirs & joining
            relevant[actor, word] = theirs & joining
        if changed:
            for arc in range(pulls.starts[actor], pulls.starts[actor + 1]):
                other = pulls.neighbour[arc]
                unmoved = (labels[other] != old) & (labels[other] != label) & (slack[other] > 0)
                slack[other] = (slack[other] - 1) * unmoved


@inlined
def _fetch(pulls: _Pulls, state: _State, draws: mx.Floats, soon: Any, later: Any) -> None:
    """Ask for the memory of actors that come next, in random order."""
    prefetch(state.slack, later)
    prefetch(pulls.starts, later)
    if not state.slack[soon]:
        prefetch(draws, soon)
        for arc in range(pulls.starts[soon], pulls.starts[soon] + 48, 8):
            prefetch(pulls.neighbour, arc)
            prefetch(pulls.set_number, arc)
            prefetch(pulls.base, arc)


@lean_kernel
def _settled(pulls: _Pulls, state: _State) -> bool:
    """Whether every actor has one of its best labels."""
    for actor in range(len(state.labels)):
        if not state.slack[actor]:
            content = False
            for position in range(_best_labels(pulls, state, np.uint32(actor))[0]):
                content |= state.tied[position] == state.labels[actor]
            if not content:
                return False
    return True


@inlined
def _best_labels(pulls: _Pulls, state: _State, actor: Any) -> tuple[int, int]:
    """Put the labels that pull the actor most in `tied`. Returns their number and the actor's slack.

    A neighbour's pull is its base pull times the Jaccard index of its relevant layers and the joining ones.
    `totals` is left all 0.
    """
    labels, relevant, _, totals, tied = state
    arcs = range(pulls.starts[actor], pulls.starts[actor + 1])
    # Short loops first, in which the processor waits for many neighbours at once.
    for arc in arcs:
        prefetch(relevant, pulls.neighbour[arc] * relevant.shape[1])
        prefetch(totals, labels[pulls.neighbour[arc]])
    best, second, strongest, n_tied = 0.0, 0.0, 0.0, 0
    for arc in arcs:
        neighbour, number, base, both, either = (
            pulls.neighbour[arc],
            pulls.set_number[arc],
            pulls.base[arc],
            0,
            0,
        )
        for word in range(relevant.shape[1]):
            both += _count_bits(relevant[neighbour, word] & pulls.sets[number, word])
            either += _count_bits(relevant[neighbour, word] | pulls.sets[number, word])
        totals[labels[neighbour]] = total = totals[labels[neighbour]] + base * both / either + _NO_PULL
        best, strongest = total if total > best else best, base if base > strongest else strongest
    for arc in arcs:
        label = labels[pulls.neighbour[arc]]
        total, totals[label], tied[n_tied] = totals[label], 0.0, label
        is_best = total > best * (1 - _TIE)
        n_tied, total = n_tied + is_best, total * (not is_best)
        second = total if total > second else second
    # A neighbour that changes adds no more than its base pull to a rival.
    return n_tied, 0 if n_tied > 1 else 1 + int((best * (1 - 2 * _TIE) - second) / strongest)


@inlined
def _count_bits(word: np.uint64) -> int:
    # The compiler knows this loop, and makes it one instruction.
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count
