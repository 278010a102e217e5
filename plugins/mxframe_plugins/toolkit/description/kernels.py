"""The compiled loops: the likelihood of the edges, and the two kinds of move that raise it.

A *cell* is one community in one layer. It holds the weight of the edges inside, and the sum and the sum of
squares of its members' degrees; a node in several communities gives each an equal share of its degree.
"""

import math
from typing import Any, NamedTuple

import numpy as np

import mxframe as mx
from mxframe_plugins.toolkit.compiling import inlined, lean_kernel, prefetch
from mxframe_plugins.toolkit.modularity.kernels import UNITS_IN_CACHE, Flags, Index

#: The fields of a cell.
INSIDE, VOLUME, SQUARES = range(3)
#: The fields of a layer: its volume; its assortativity; the edges in no community; the sum, and the sum of squares,
#: of their pairs' chances; how much more a node in no community puts into them; and the volume so boosted.
TOTAL, ASSORTATIVITY, OUTSIDE, CHANCE, CROWDING, BOOST, POOL = range(7)

#: A community's density above chance is expected to be its layer's usual one, give or take half.
_PRIOR_SHAPE = 4.0
#: The communities that an actor weighs up in one move, and that it can be in. The work grows with the square.
MOST_AT_ONCE = 4
_TINY = 1e-9
#: How many arcs ahead the far ends' communities are asked for.
_AHEAD = 24
#: A step is compiled anew for each literal number that it is given, so counters start from this instead.
_integer: Any = np.int64


class Arcs(NamedTuple):
    """Actor `i` has the nodes `nodes[i]:nodes[i + 1]`, and node `u` the arcs `starts[u]:starts[u + 1]`."""

    nodes: Index
    layer: Index
    degree: mx.Floats
    starts: Index
    #: The actor at the far end of each arc.
    neighbour: Index
    weight: mx.Floats


@inlined
def _without_repeats(density: float) -> float:
    """What an edge saves because no pair is tied twice: a Bernoulli less a Poisson log-likelihood."""
    if density >= 1:
        return 1.0
    return 1 + (1 - density) * math.log1p(-density) / density if density > _TINY else 0.0


@lean_kernel
def inside_score(inside: float, volume: float, squares: float, total: float, assortativity: float) -> float:
    """The log-likelihood of a cell's edges against chance, with its density integrated out."""
    products = volume * volume - squares
    if products < _TINY:
        return 0.0
    excess = assortativity * (total / volume - 1)
    expected = (1 + excess) * products / (2 * total)
    shape = _PRIOR_SHAPE * (1 + excess) ** 2 / (excess * excess + _TINY)
    fit = inside * math.log1p(excess) + (shape + inside) * math.log1p(
        (inside - expected) / (shape + expected)
    )
    density = 2 * inside * squares * (squares - volume) / (volume * volume * products)
    return fit - 0.5 * math.log1p(inside / shape) + inside * _without_repeats(density)


@lean_kernel
def outside_score(outside: float, chance: float, crowding: float) -> float:
    """The log-likelihood against chance of the edges in no community."""
    if outside < _TINY or chance < _TINY:
        return 0.0
    return outside * (math.log(outside / chance) + _without_repeats(outside * crowding / (chance * chance)))


@inlined
def _crowding_between(volume: float, squares: float, other_volume: float, other_squares: float) -> float:
    """What uniting two cells adds to `squares * (squares - volume) / 2`."""
    return squares * other_squares - (squares * other_volume + other_squares * volume) / 2


@lean_kernel
def score_cells(cells: mx.Floats, layers: mx.Floats, inside: mx.Floats, outside: mx.Floats) -> None:
    """Fill in the score of each cell, and of each layer's other edges."""
    for a in range(len(layers)):
        outside[a] = outside_score(layers[a, OUTSIDE], layers[a, CHANCE], layers[a, CROWDING])
    for c in range(len(cells)):
        for a in range(len(layers)):
            inside[c, a] = inside_score(
                cells[c, a, INSIDE], cells[c, a, VOLUME], cells[c, a, SQUARES],
                layers[a, TOTAL], layers[a, ASSORTATIVITY],
            )  # fmt: skip


class Pulls(NamedTuple):
    """The communities that one mover has ties to."""

    #: Per community: the ties, with the layers weighed by assortativity. Zero between moves.
    pull: mx.Floats
    #: The communities with a pull, and how far each is above chance.
    touched: mx.Ints
    surprise: mx.Floats
    #: The communities to choose among, and for each community a mark of its place in that list, or 0.
    listed: mx.Ints
    mark: mx.Ints

    @classmethod
    def of(cls, n_communities: int) -> "Pulls":
        (pull, surprise), (touched, mark) = (
            np.zeros((2, n_communities + 2), kind) for kind in (float, np.int64)
        )
        return cls(pull, touched, surprise, np.zeros(2 * MOST_AT_ONCE + 1, np.int64), mark)


@inlined
def _shortlist(
    pulls: Pulls, n_touched: int, least: float, bulk: mx.Floats, share: float, n_listed: int
) -> int:
    """Add the communities that pull most above chance to those listed, and count them all. Clears the pulls."""
    (pull, touched, surprise, listed, _), n_rivals = pulls, 0
    for t in range(n_touched):
        c = touched[t]
        if pull[c] > least:
            touched[n_rivals] = c
            surprise[n_rivals] = (pull[c] - share * bulk[c]) / math.sqrt(pull[c] + share * bulk[c])
            n_rivals += 1
        pull[c] = 0.0
    for _place in range(n_rivals if n_rivals < MOST_AT_ONCE else MOST_AT_ONCE):
        best, most = 0, -np.inf
        for t in range(n_rivals):
            if surprise[t] > most:
                best, most = t, surprise[t]
        listed[n_listed], surprise[best] = touched[best], -np.inf
        n_listed += 1
    return n_listed


class Partition(NamedTuple):
    """A label per actor, and the counts that a move must keep up to date."""

    label: mx.Ints
    #: Per community: its actors, their total mass, and its volume with the layers weighed by assortativity.
    size: mx.Ints
    mass: mx.Floats
    bulk: mx.Floats
    cells: mx.Floats
    layers: mx.Floats


class Pieces(NamedTuple):
    """Piece `p` has the actors `actors[bounds[p]:bounds[p + 1]]`. The rest is about the piece that moves."""

    bounds: Index
    actors: Index
    #: Per layer: the piece's own cell, then its ties to each listed community. Column 3 is for all the others.
    sums: mx.Floats
    #: The layers in which it has ties.
    used: mx.Ints

    @classmethod
    def of(cls, bounds: Index, actors: Index, n_layers: int) -> "Pieces":
        return cls(bounds, actors, np.zeros((n_layers, MOST_AT_ONCE + 5)), np.zeros(n_layers, np.int64))


@lean_kernel
def move_pieces(
    arcs: Arcs, mass: mx.Floats, pieces: Pieces, first: int, stop: int, partition: Partition, pulls: Pulls
) -> int:
    """Move each of some pieces to where the description is shortest. Counts the actors that moved."""
    (label, size, held_mass, bulk, _, layers), (bounds, actors, sums, used) = partition, pieces
    pull, touched, _, listed, place = pulls
    lifted, n_communities, total_bulk, moved = len(size), 0, _TINY, 0
    for c in range(lifted):
        n_communities += size[c] > 0
        total_bulk += bulk[c]
    for p in range(first, stop):
        own, n = label[actors[bounds[p]]], _integer(bounds[p + 1] - bounds[p])
        n_touched, pulled, piece_mass = _integer(0), 0.0, 0.0
        for at in range(bounds[p], bounds[p + 1]):
            label[actors[at]] = lifted
            piece_mass += mass[actors[at]]
        for at in range(bounds[p], bounds[p + 1]):
            _fetch(arcs, actors, at, label)
            for u in range(arcs.nodes[actors[at]], arcs.nodes[actors[at] + 1]):
                trust = layers[arcs.layer[u], ASSORTATIVITY] + _TINY
                pulled += trust * arcs.degree[u]
                for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                    far = np.uint32(label[arcs.neighbour[arc]])
                    touched[np.uint32(n_touched)] = far
                    n_touched += pull[far] == 0
                    pull[far] += trust * arcs.weight[arc]
        # An actor with no tie to its community must leave, even if staying in a large one is cheaper to say.
        stray = n == 1 and pull[own] == 0 and size[own] > 1
        least, pull[own], pull[lifted], listed[0] = pull[own] / 4, 0.0, 0.0, own
        n_listed, best = (
            _shortlist(pulls, n_touched, least, bulk, pulled / total_bulk, _integer(1)),
            _integer(0),
        )
        if n_listed > 1:
            for s in range(n_listed):
                place[listed[s]] = s + 1
            place[lifted] = -3
            n_used = _sum_piece(arcs, pieces, p, label, place)
            _shift(pieces, n_used, best, listed[best], np.float64(-1), partition)
            size[own] -= n
            held_mass[own] -= piece_mass
            most = -np.inf
            for s in range(n_listed):
                c = listed[s]
                place[c] = 0
                gain = _joining(pieces, n_used, s, c, partition)
                gain += math.lgamma(held_mass[c] + piece_mass + 1) - math.lgamma(held_mass[c] + 1)
                if size[c] == 0:
                    gain -= math.log((len(label) - n_communities + 1) / (n_communities * (n_communities - 1)))
                if gain > most + 1e-6 and not (stray and s == 0):
                    best, most = s, gain
            _shift(pieces, n_used, best, listed[best], np.float64(1), partition)
            size[listed[best]] += n
            held_mass[listed[best]] += piece_mass
            bulk[own] -= pulled
            bulk[listed[best]] += pulled
            n_communities -= size[own] == 0
            moved += n * (best > 0)
            for t in range(n_used):
                for field in range(sums.shape[1]):
                    sums[used[t], field] = 0.0
        for at in range(bounds[p], bounds[p + 1]):
            label[actors[at]] = listed[best]
    return moved


@inlined
def _fetch(arcs: Arcs, actors: Index, at: int, label: mx.Ints) -> None:
    """Ask for the memory of the next actors in stages, each of which tells where the next one is."""
    if len(label) > UNITS_IN_CACHE and at + 4 < len(actors):
        prefetch(arcs.nodes, actors[at + 4])
        prefetch(arcs.starts, arcs.nodes[actors[at + 3]])
        prefetch(arcs.layer, arcs.nodes[actors[at + 3]])
        prefetch(arcs.degree, arcs.nodes[actors[at + 3]])
        for offset in range(0, 48, 8):
            prefetch(arcs.neighbour, arcs.starts[arcs.nodes[actors[at + 2]]] + offset)
            prefetch(arcs.weight, arcs.starts[arcs.nodes[actors[at + 2]]] + offset)
        for arc in range(
            arcs.starts[arcs.nodes[actors[at + 1]]], arcs.starts[arcs.nodes[actors[at + 1] + 1]]
        ):
            prefetch(label, arcs.neighbour[arc])


@inlined
def _sum_piece(arcs: Arcs, pieces: Pieces, p: int, label: mx.Ints, place: mx.Ints) -> int:
    """Fill in a piece's sums, and count its layers."""
    (bounds, actors, sums, used), n_used = pieces, 0
    for at in range(bounds[p], bounds[p + 1]):
        for u in range(arcs.nodes[actors[at]], arcs.nodes[actors[at] + 1]):
            a = arcs.layer[u]
            if sums[a, VOLUME] == 0:
                used[n_used] = a
                n_used += 1
            sums[a, VOLUME] += arcs.degree[u]
            sums[a, SQUARES] += arcs.degree[u] * arcs.degree[u]
            for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                sums[a, np.uint32(3 + place[np.uint32(label[arcs.neighbour[arc]])])] += arcs.weight[arc]
    return n_used


@inlined
def _joining(pieces: Pieces, n_used: int, s: int, c: int, partition: Partition) -> float:
    """The gain in log-likelihood if a lifted piece joins community `c`, listed at `s`, up to a constant."""
    piece, cells, layers, gain = pieces.sums, partition.cells, partition.layers, 0.0
    for t in range(n_used):
        a = pieces.used[t]
        inside, volume, squares = cells[c, a, INSIDE], cells[c, a, VOLUME], cells[c, a, SQUARES]
        total, assortativity, ties = layers[a, TOTAL], layers[a, ASSORTATIVITY], piece[a, 4 + s]
        gain += inside_score(
            inside + ties + piece[a, INSIDE] / 2, volume + piece[a, VOLUME], squares + piece[a, SQUARES],
            total, assortativity,
        )  # fmt: skip
        gain -= inside_score(inside, volume, squares, total, assortativity)
        chance = layers[a, CHANCE] - volume * piece[a, VOLUME] / total
        crowding = _crowding_between(volume, squares, piece[a, VOLUME], piece[a, SQUARES]) / (total * total)
        gain += outside_score(layers[a, OUTSIDE] - ties, chance, layers[a, CROWDING] - crowding)
    return gain


@inlined
def _shift(pieces: Pieces, n_used: int, s: int, c: int, sign: float, partition: Partition) -> None:
    """Put a piece into community `c`, listed at `s`, or with a negative sign lift it out."""
    piece, cells, layers = pieces.sums, partition.cells, partition.layers
    for t in range(n_used):
        a = pieces.used[t]
        rest = cells[c, a, VOLUME] - (sign < 0) * piece[a, VOLUME]
        rest_squares = cells[c, a, SQUARES] - (sign < 0) * piece[a, SQUARES]
        crowding = _crowding_between(rest, rest_squares, piece[a, VOLUME], piece[a, SQUARES])
        layers[a, CROWDING] -= sign * crowding / (layers[a, TOTAL] * layers[a, TOTAL])
        cells[c, a, INSIDE] += sign * (piece[a, 4 + s] + piece[a, INSIDE] / 2)
        cells[c, a, VOLUME] += sign * piece[a, VOLUME]
        cells[c, a, SQUARES] += sign * piece[a, SQUARES]
        layers[a, OUTSIDE] -= sign * piece[a, 4 + s]
        layers[a, CHANCE] -= sign * rest * piece[a, VOLUME] / layers[a, TOTAL]


class Rates(NamedTuple):
    """What is held fixed while memberships move."""

    #: Per cell: whether the community lives there, its density over chance, and its volume.
    active: Flags
    density: mx.Floats
    volume: mx.Floats
    bulk: mx.Floats
    layers: mx.Floats


class Classes(NamedTuple):
    """`crowd` counts the actors with each set of communities, found by the sum of their `key`.

    A set of k communities that no one has yet counts as `novelty[k]` actors.
    """

    key: mx.Ints
    crowd: mx.Ints
    novelty: mx.Floats


class Choices(NamedTuple):
    """One actor's options. Each is a bit mask over those listed: first its own communities, then the candidates."""

    options: mx.Ints
    score: mx.Floats
    #: Per mask: the weight of a node's ties to actors with those communities. `masks` lists those in use.
    ties: mx.Floats
    masks: mx.Ints

    @classmethod
    def blank(cls) -> "Choices":
        n_options, n_masks = (MOST_AT_ONCE + 1) ** 2, 4**MOST_AT_ONCE + 1
        return cls(
            np.zeros(n_options, np.int64), np.zeros(n_options), np.zeros(n_masks), np.zeros(n_masks, np.int64)
        )


@lean_kernel
def move_memberships(
    arcs: Arcs, mass: mx.Floats, member: mx.Ints, first: int, stop: int,
    rates: Rates, classes: Classes, pulls: Pulls, choices: Choices,
) -> int:  # fmt: skip
    """Let each actor join, leave or exchange one community. Returns the number of actors that changed."""
    (pull, touched, _, listed, bit), bulk, layers = pulls, rates.bulk, rates.layers
    total_bulk, changed = _TINY, 0
    for c in range(len(bulk)):
        total_bulk += bulk[c]
    for i in range(first, stop):
        k, n_touched, pulled, held = _integer(0), _integer(0), 0.0, 0.0
        for u in range(arcs.nodes[i], arcs.nodes[i + 1]):
            trust = layers[arcs.layer[u], ASSORTATIVITY] + _TINY
            pulled += trust * arcs.degree[u]
            for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                if arc + _AHEAD < len(arcs.neighbour):
                    prefetch(member, arcs.neighbour[arc + _AHEAD] * MOST_AT_ONCE)
                for slot in range(MOST_AT_ONCE):
                    if member[arcs.neighbour[arc], slot] < 0:
                        break
                    far = np.uint32(member[arcs.neighbour[arc], slot])
                    touched[np.uint32(n_touched)] = far
                    n_touched += pull[far] == 0
                    pull[far] += trust * arcs.weight[arc]
        while k < MOST_AT_ONCE and member[i, k] >= 0:
            c = listed[k] = member[i, k]
            held, pull[c], k = pull[c] if pull[c] > held else held, 0.0, k + 1
        n_listed = _shortlist(pulls, n_touched, held / 10, bulk, pulled / total_bulk, k)
        if k == 1 and n_listed == 1 and held > pulled / 2:
            continue
        for s in range(n_listed):
            bit[listed[s]] = 1 << s
        n_options = _list_options(choices, k, n_listed)
        for u in range(arcs.nodes[i], arcs.nodes[i + 1]):
            _score_node(arcs, u, member, rates, pulls, choices, k, n_listed, n_options)
        best = _best_option(listed, choices, classes, mass[i], k, n_listed, n_options)
        changed, k = changed + (best != (1 << k) - 1), _integer(0)
        for slot in range(MOST_AT_ONCE):
            member[i, slot] = -1
        for s in range(n_listed):
            bit[listed[s]] = 0
            if best >> s & 1:
                member[i, k], k = listed[s], k + 1
    return changed


@inlined
def _list_options(choices: Choices, k: int, n_listed: int) -> int:
    """Every way to leave at most one of `k` communities and join at most one other. Staying comes first."""
    n_options, now = 0, (1 << k) - 1
    for leave in range(k, -1, -1):
        for join in range(k - 1, n_listed):
            if leave < k or join < k or k < MOST_AT_ONCE:
                choices.options[n_options] = (now & ~(1 << leave)) | ((1 << join) if join >= k else 0)
                choices.score[n_options] = 0.0
                n_options += 1
    return n_options


@inlined
def _score_node(
    arcs: Arcs,
    u: int,
    member: mx.Ints,
    rates: Rates,
    pulls: Pulls,
    choices: Choices,
    k: int,
    n_listed: int,
    n_options: int,
) -> None:
    """Add the log-likelihood of one node's ties to the score of each option."""
    (active, rate, volume, _, layers), (options, score, ties, masks) = rates, choices
    listed, bit = pulls.listed, pulls.mark
    a, degree, n_masks, live, k_now = arcs.layer[u], arcs.degree[u], 0, 0, 0
    for s in range(n_listed):
        live |= active[listed[s], a] << s
        k_now += s < k and active[listed[s], a]
    background = layers[a, OUTSIDE] / layers[a, CHANCE]
    for arc in range(arcs.starts[u], arcs.starts[u + 1]):
        mask, k_far = 0, 0
        for slot in range(MOST_AT_ONCE):
            c = member[arcs.neighbour[arc], slot]
            if c < 0:
                break
            if active[c, a]:
                mask, k_far = mask | bit[c], k_far + 1
        masks[n_masks] = mask
        n_masks += ties[mask] == 0
        ties[mask] += arcs.weight[arc]
        if mask and k_far > 1:
            divided = arcs.weight[arc] * math.log(k_far)
            for o in range(n_options):
                score[o] -= (mask & options[o] > 0) * divided
    for o in range(n_options):
        chosen, k_new, inner, covered = options[o] & live, 0, 0.0, 0.0
        for s in range(n_listed):
            if chosen >> s & 1:
                others = volume[listed[s], a] - (degree / k_now if s < k else 0.0)
                k_new, inner, covered = (
                    k_new + 1,
                    inner + rate[listed[s], a] * others,
                    covered + others,
                )
        outer = background if k_new else background * layers[a, BOOST]
        rest, log_outer = layers[a, POOL] - covered - degree, math.log(outer)
        expected = (inner / k_new if k_new else 0.0) + (outer * rest if rest > 0 else 0.0)
        score[o] -= degree * expected / layers[a, TOTAL]
        for t in range(n_masks):
            summed = 0.0
            for s in range(n_listed if chosen & masks[t] else 0):
                summed += (chosen & masks[t]) >> s & 1 and rate[listed[s], a]
            score[o] += ties[masks[t]] * (math.log(summed / k_new) if summed else log_outer)
    for t in range(n_masks):
        ties[masks[t]] = 0.0


@inlined
def _best_option(
    listed: mx.Ints, choices: Choices, classes: Classes, mass: float, k: int, n_listed: int, n_options: int
) -> int:
    """The best option once naming its set of communities is paid for. The actor joins that set's class."""
    (key, crowd, novelty), options = classes, choices.options
    own_key, wrap = 0, len(crowd) - 1
    for s in range(k):
        own_key += key[listed[s]]
    crowd[own_key & wrap] -= 1
    best, best_key, most = options[0], own_key, -np.inf
    for o in range(n_options):
        k_new, new_key = 0, 0
        for s in range(n_listed):
            k_new += options[o] >> s & 1
            new_key += (options[o] >> s & 1) * key[listed[s]]
        value = choices.score[o] + mass * math.log(crowd[new_key & wrap] + novelty[k_new])
        if value > most + 1e-6:
            best, best_key, most = options[o], new_key, value
    crowd[best_key & wrap] += 1
    return int(best)
