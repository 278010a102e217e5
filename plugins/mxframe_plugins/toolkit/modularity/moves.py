"""The optimiser's inner loops: moving single units between communities, and moving stretches of strands.

A strand is an actor, or a group of actors, with at most one unit in each layer. The coupling can hold each of these
units in place although several would gain by moving together. For one target community, the best set of them to
move is a minimum cut (the expansion move of Boykov, Veksler and Zabih 2001), whatever the coupling.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe_plugins.toolkit.compiling import either, indicator, inlined, lean_kernel, prefetch
from mxframe_plugins.toolkit.modularity.kernels import Index
from mxframe_plugins.toolkit.modularity.level import Level, Rows
from mxframe_plugins.toolkit.modularity.workspaces import (
    ROOM,
    STRANGERS,
    UNUSED,
    Candidates,
    Cut,
    Offers,
    Partition,
    Queue,
    Strands,
)

_TOLERANCE = 1e-11
#: How far ahead in the queue memory is asked for.
_AHEAD = 4
#: The communities that a strand tries, besides a new one.
_TARGETS = 4
#: Makes an unsigned index fit a variable that also holds plain integers.
_signed: Any = np.int64


@lean_kernel
def visit_units(*flat: Any) -> tuple[int, int, int]:
    """Visit units until so many arcs are read. Returns the queue's head and length, and the number of moves.

    Given `wishes`, nobody moves: choices are noted by their place in the queue, so threads may share the level.
    The arguments are flat since, on a small level, passing named tuples from Python costs more than the visit.
    """
    level = Level(Rows(flat[0], flat[1], flat[2]), Rows(flat[3], flat[4], flat[5]), flat[6], flat[7])
    partition = Partition(flat[8], flat[9], flat[10], flat[11], flat[12], flat[13], flat[14], flat[15])
    queue = Queue(flat[16], flat[17], flat[18], flat[19])
    candidates = Candidates(flat[20], flat[21], flat[22])
    within, wishes, queueing, arcs = flat[23:]
    head, length, moves = queue.head, queue.length, 0
    while True:
        if partition.counts[ROOM] <= 0:
            _take_stock(level, partition)
        if not length or arcs <= 0:
            return head, length, moves
        if partition.large and length > 2 * _AHEAD and head + 2 * _AHEAD < len(queue.units):
            _fetch(level, partition, queue.units, head)
        at, unit = head, queue.units[head]
        head, length = head + 1 if head + 1 < len(queue.units) else 0, length - 1
        own = partition.label[unit]
        if len(within) and partition.size[own] > 1:
            continue
        arcs -= 1 + _signed(level.ties.starts[unit + 1] - level.ties.starts[unit])
        best, lead = _choose(level, partition, candidates, within, unit)
        queue.slack[unit] = lead if lead > 0 and not level.signed else 0.0
        if len(wishes):
            wishes[at] = best
        elif best != own:
            _relabel(level, partition, unit, best)
            moves += 1
            if queueing:
                length = _queue_neighbours(level, partition, queue, unit, own, head, length)


@lean_kernel
def grant_wishes(
    level: Level, partition: Partition, queue: Queue, units: Index, wishes: Index, blind: bool
) -> tuple[int, int]:
    """Make, in order, the moves that still gain after those before them. Returns the queue's length, and their number.

    A `blind` sweep checks no gain and queues nobody, since all will be visited again.
    """
    length, moves = queue.length, 0
    for at in range(len(units)):
        unit, wish, own = units[at], wishes[at], partition.label[units[at]]
        if partition.large and not blind and at + 2 * _AHEAD < len(units):
            _fetch(level, partition, units, at)
        if at + 1 < len(units):
            prefetch(partition.size, wishes[at + 1])
            _fetch_totals(partition.totals, len(level.coefficient), wishes[at + 1])
        if partition.size[wish] == 0:
            wish = partition.unused[partition.counts[UNUSED] - 1] if partition.size[own] > 1 else own
        if wish != own and (blind or _gains(level, partition, unit, wish)):
            _relabel(level, partition, unit, wish)
            moves += 1
            if partition.counts[ROOM] <= 0:
                _take_stock(level, partition)
            if not blind:
                length = _queue_neighbours(level, partition, queue, unit, own, queue.head, length)
        elif not blind and queue.slack[unit] >= 0:
            queue.units[(queue.head + length) % len(queue.units)], queue.slack[unit] = unit, -1.0
            length += 1
    return length, moves


@inlined
def _gains(level: Level, partition: Partition, unit: Any, community: Any) -> Any:
    starts, neighbour, weight = level.ties
    own, lost, won = partition.label[unit], 0.0, 0.0
    for arc in range(starts[unit], starts[unit + 1]):
        lost += weight[arc] * indicator(partition.label[neighbour[arc]] == own)
        won += weight[arc] * indicator(partition.label[neighbour[arc]] == community)
    here = _expected(level, partition, unit, own, 1.0)
    there = _expected(level, partition, unit, community, 0.0)
    return won - there - lost + here > _TOLERANCE * (abs(lost) + abs(here) + abs(there))


@inlined
def _fetch(level: Level, partition: Partition, units: Index, at: int) -> None:
    """Ask for the memory of the units after `at` in three stages, each of which tells where the next one is."""
    following, soon, later = units[at + 1], units[at + _AHEAD], units[at + 2 * _AHEAD]
    starts, neighbour, weight = level.ties
    prefetch(starts, later)
    prefetch(level.strengths.starts, later)
    prefetch(partition.label, later)
    for offset in range(0, 48, 8):
        prefetch(neighbour, starts[soon] + offset)
        prefetch(weight, starts[soon] + offset)
    prefetch(level.strengths.column, level.strengths.starts[soon])
    prefetch(level.strengths.value, level.strengths.starts[soon])
    prefetch(partition.size, partition.label[following])
    _fetch_totals(partition.totals, len(level.coefficient), partition.label[following])
    for arc in range(starts[following], starts[following + 1]):
        prefetch(partition.label, neighbour[arc])


@inlined
def _fetch_totals(totals: mx.Floats, width: int, community: Any) -> None:
    prefetch(totals, community * width)
    prefetch(totals, (community + 1) * width - 1)


@inlined
def _take_stock(level: Level, partition: Partition) -> None:
    """Fill in a partition from its labels. Doing so again clears the hash table's dead keys, and rounding."""
    for slot in range(len(partition.totals)):
        partition.totals[slot] = 0.0
    for slot in range(len(partition.keys)):
        partition.keys[slot] = 0
    for community in range(len(partition.label)):
        partition.size[community] = 0
    for unit in range(len(partition.label)):
        partition.size[partition.label[unit]] += 1
        _count(level, partition, np.uint32(unit), partition.label[unit], 1.0)
    n_unused = 0
    for community in range(len(partition.label)):
        partition.unused[n_unused] = community
        n_unused += partition.size[community] == 0
    partition.counts[UNUSED], partition.counts[ROOM] = n_unused, len(level.strengths.column) + 1


@inlined
def _choose(
    level: Level, partition: Partition, candidates: Candidates, within: Index, unit: Any
) -> tuple[Any, float]:
    """A unit's best community, and by how much at least it is the best."""
    best = own = partition.label[unit]
    count, inside, outside = _gather(level.ties, partition.label, candidates, within, unit)
    to_beat, signed = 0.0, level.signed
    if partition.size[own] > 1:
        expected = _expected(level, partition, unit, own, 1.0)
        to_beat = inside - expected + _TOLERANCE * (abs(inside) + abs(expected))
        if to_beat < 0:
            best, to_beat = partition.unused[partition.counts[UNUSED] - 1], 0.0
    # Unless the level is signed the null model only subtracts, so most candidates need no look at it.
    if outside <= to_beat and not signed:
        return best, to_beat - outside
    communities, ties, pull = candidates
    if partition.large:
        for step in range(count):
            prefetch(pull, communities[step])
            _fetch_totals(partition.totals, len(level.coefficient), communities[step])
    for step in range(count):
        pull[communities[step]] += ties[step]
    plain, factor, second = partition.plain, 0.0, 0.0
    if plain:
        factor = level.coefficient[0] * level.strengths.value[unit] * (1 + _TOLERANCE)
    elif signed:
        count = np.uint32(_add_strangers(partition.label, communities, within, unit, _signed(count)))
    elif count:
        _strongest_first(candidates, count)
    for step in range(count):
        community = communities[step]
        # A community that is listed again has nothing left to offer.
        gain, pull[community] = pull[community], -np.inf if signed else 0.0
        if plain:
            gain -= factor * partition.totals[community]
        elif gain > to_beat or signed:
            expected = _expected(level, partition, unit, community, 0.0)
            gain -= expected + _TOLERANCE * abs(expected)
        loser = gain if gain < to_beat else to_beat
        second = loser if loser > second else second
        best, to_beat = either(gain > to_beat, community, best), gain if gain > to_beat else to_beat
    if signed:
        for step in range(count):
            pull[communities[step]] = 0.0
    return best, to_beat - second


@inlined
def _strongest_first(candidates: Candidates, count: Any) -> None:
    """Put first the community that pulls most, since it mostly rules out the rest."""
    communities, _, pull = candidates
    strongest, first = 0.0, np.uint32(0)
    for step in range(count):
        total = pull[communities[step]]
        first = either(total > strongest, np.uint32(step), first)
        strongest = total if total > strongest else strongest
    communities[0], communities[first] = communities[first], communities[0]


@inlined
def _gather(
    ties: Rows, label: Index, candidates: Candidates, within: Index, unit: Any
) -> tuple[Any, float, float]:
    """List a unit's ties to other communities. Returns their number, and the sums of those inside and outside."""
    starts, neighbour, weight = ties
    own, count, total, outside = label[unit], np.uint32(0), 0.0, 0.0
    for arc in range(starts[unit], starts[unit + 1]):
        community, tie = label[neighbour[arc]], weight[arc]
        wanted = within[neighbour[arc]] == within[unit] if len(within) else community != own
        # Written at once and kept only if wanted: a branch here would be mispredicted half the time.
        candidates.communities[count], candidates.ties[count] = community, tie
        count, total, outside = np.uint32(count + wanted), total + tie, outside + indicator(wanted) * tie
    return count, total - outside, outside


@inlined
def _add_strangers(label: Index, communities: Index, within: Index, unit: Any, count: int) -> int:
    """A null model that attracts draws together units that no tie joins, so a spread of others is tried too."""
    n = len(label)
    for step in range(n if n < STRANGERS else STRANGERS):
        stranger = (unit + step * (n // STRANGERS + (n < STRANGERS))) % n
        communities[count] = label[stranger]
        allowed = len(within) == 0 or within[stranger] == within[unit]
        count += allowed and label[stranger] != label[unit]
    return count


@inlined
def _expected(level: Level, partition: Partition, unit: Any, community: Any, member: float) -> Any:
    """The ties that the null model expects between a unit and the others in a community. `member` is 1 or 0."""
    starts, channel, strength = level.strengths
    if partition.plain:
        return level.coefficient[0] * strength[unit] * (partition.totals[community] - member * strength[unit])
    expected = 0.0
    for entry in range(starts[unit], starts[unit + 1]):
        total = partition.totals[
            _slot(partition.keys, community * np.uint32(len(level.coefficient)) + channel[entry])
        ]
        others = total - strength[entry] if member else total
        expected += level.coefficient[channel[entry]] * strength[entry] * others
    return expected


@inlined
def _count(level: Level, partition: Partition, unit: Any, community: Any, sign: float) -> None:
    """Add a unit's strengths to a community's, or take them away."""
    starts, channel, strength = level.strengths
    if partition.plain:
        partition.totals[community] += sign * strength[unit]
        return
    for entry in range(starts[unit], starts[unit + 1]):
        key = community * np.uint32(len(level.coefficient)) + channel[entry]
        slot = _slot(partition.keys, key)
        partition.totals[slot] += sign * strength[entry]
        if len(partition.keys):
            partition.keys[slot] = key + 1


@inlined
def _slot(keys: NDArray[np.uint64], key: Any) -> Any:
    """Where a key's total is, or would go. The hash table holds each key plus 1, and probes linearly."""
    if len(keys) == 0:
        return key
    stored, mask = np.uint64(key + 1), np.uint64(len(keys) - 1)
    slot = ((stored * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    while keys[slot] != stored and keys[slot] != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def _relabel(level: Level, partition: Partition, unit: Any, new: Any) -> None:
    old, partition.label[unit], counts = partition.label[unit], new, partition.counts
    _count(level, partition, unit, old, -1.0)
    _count(level, partition, unit, new, 1.0)
    counts[ROOM] -= _signed(level.strengths.starts[unit + 1] - level.strengths.starts[unit])
    counts[UNUSED] -= partition.size[new] == 0
    partition.size[new] += 1
    partition.size[old] -= 1
    if partition.size[old] == 0:
        partition.unused[counts[UNUSED]] = old
        counts[UNUSED] += 1


@inlined
def _queue_neighbours(
    level: Level, partition: Partition, queue: Queue, unit: Any, left: Any, head: int, length: int
) -> int:
    """Queue the neighbours that a move may have unsettled, and return the queue's length."""
    ties, label = level.ties, partition.label
    n, joined = len(queue.units), label[unit]
    tail = head + length if head + length < n else head + length - n
    if partition.large:
        for arc in range(ties.starts[unit], ties.starts[unit + 1]):
            prefetch(queue.slack, ties.column[arc])
    for arc in range(ties.starts[unit], ties.starts[unit + 1]):
        other = ties.column[arc]
        # The tie may go to the neighbour's second best, and counts twice if its own community loses it too.
        before, community = queue.slack[other], label[other]
        after = before - abs(ties.value[arc]) * ((community != joined) + (community == left) + level.signed)
        wanted = (before >= 0) & (after < 0)
        # The ring is never full here, so the slot at its tail is free to be written in vain.
        queue.units[tail], queue.slack[other] = other, after
        length += wanted
        tail += wanted
        tail = 0 if tail == n else tail
    return length


@lean_kernel
def visit_strands(
    level: Level, partition: Partition, queue: Queue, strands: Strands, offers: Offers, cut: Cut, arcs: int
) -> tuple[int, int]:
    """Visit strands until so many arcs are read, and return the queue's head and length."""
    head, length, counts = queue.head, queue.length, partition.counts
    while length and arcs > 0:
        if counts[ROOM] <= 0:
            _take_stock(level, partition)
        strand = queue.units[head]
        head, length = head + 1 if head + 1 < len(queue.units) else 0, length - 1
        queue.slack[strand] = 0.0
        n_places, n_offers, n_arcs, read = _survey(level, partition, strands, offers, cut, strand)
        arcs -= read
        tries, restless = _TARGETS, False
        for place in range(n_places):
            restless |= cut.staying[place] < 0
        while counts[ROOM] > 0 and (tries or restless):
            target = _most_promising(offers, n_offers) if tries else -1
            tries = tries - 1 if target >= 0 else 0
            if target < 0:
                if not (restless and counts[UNUSED]):
                    break
                target, restless = _signed(partition.unused[counts[UNUSED] - 1]), False
            elif partition.size[target] == 0:
                continue
            _price(level, partition, strands, offers, cut, np.uint32(target), (n_places, n_offers, n_arcs))
            arcs -= n_offers + n_arcs
            for step in range(_cut(cut, n_places)):
                place = cut.reached[step]
                unit, cut.staying[place] = cut.unit[place], cut.moving[place]
                _relabel(level, partition, unit, np.uint32(target))
                length = _queue_strands(
                    level.ties, partition.label, queue, strands.strand, unit, head, length
                )
        for offer in range(n_offers):
            offers.promise[offers.community[offer]] = 0.0
    return head, length


@inlined
def _survey(
    level: Level, partition: Partition, strands: Strands, offers: Offers, cut: Cut, strand: Any
) -> tuple[int, int, int, int]:
    """List a strand's units, offers and arcs. Returns their numbers, and that of the ties read."""
    starts, neighbour, weight = level.ties
    n_places, n_offers, n_arcs, read = _signed(0), 0, _signed(2), 0
    for member in range(strands.members.starts[strand], strands.members.starts[strand + 1]):
        place, unit = n_places, strands.members.rows[member]
        cut.unit[place], cut.place[unit], cut.first[place] = unit, place, 0
        own, listed = partition.label[unit], n_offers
        for tie in range(starts[unit], starts[unit + 1]):
            other = neighbour[tie]
            community = partition.label[other]
            offers.community[n_offers] = community
            if strands.strand[other] != strand:
                n_offers += offers.pull[community] == 0
                offers.pull[community] += weight[tie]
                continue
            if community != own:
                n_offers += 1
                offers.promise[community] += weight[tie]
            if other < unit:
                _link(cut, n_arcs, place, _signed(cut.place[other]), weight[tie])
                _link(cut, n_arcs + 1, _signed(cut.place[other]), place, weight[tie])
                n_arcs += 2
        staying = cut.staying[place] = offers.pull[own] - _expected(level, partition, unit, own, 1.0)
        for offer in range(listed, n_offers):
            community = offers.community[offer]
            pull, offers.pull[community] = offers.pull[community], 0.0
            offers.place[offer], offers.tie[offer] = place, pull
            if community != own and pull != 0 and (pull > staying or level.signed):
                gain = pull - _expected(level, partition, unit, community, 0.0) - staying
                offers.promise[community] += gain if gain > 0 else 0.0
        n_places, read = n_places + 1, read + 1 + _signed(starts[unit + 1] - starts[unit])
    return n_places, n_offers, n_arcs, read


@inlined
def _link(cut: Cut, arc: int, tail: int, head: int, coupling: float) -> None:
    cut.following[arc], cut.first[tail] = cut.first[tail], arc
    cut.head[arc], cut.coupling[arc] = head, coupling


@inlined
def _most_promising(offers: Offers, n_offers: int) -> int:
    """The community with the most promise, which is then struck off; or -1."""
    best, most = np.int64(-1), 0.0
    for offer in range(n_offers):
        if offers.promise[offers.community[offer]] > most:
            best, most = np.int64(offers.community[offer]), offers.promise[offers.community[offer]]
    if best >= 0:
        offers.promise[best] = 0.0
    return int(best)


@inlined
def _price(
    level: Level,
    partition: Partition,
    strands: Strands,
    offers: Offers,
    cut: Cut,
    target: Any,
    counts: tuple[int, int, int],
) -> None:
    """Set the flow network: moving a set of units to the target gains their excess, less the arcs that leave it."""
    n_places, n_offers, n_arcs = counts
    for place in range(n_places):
        cut.moving[place] = -_expected(level, partition, cut.unit[place], target, 0.0)
    for offer in range(n_offers):
        if offers.community[offer] == target:
            cut.moving[offers.place[offer]] += offers.tie[offer]
    for place in range(n_places):
        unit, moving, staying = cut.unit[place], cut.moving[place], cut.staying[place]
        held = strands.fixed[unit] or partition.label[unit] == target
        cut.excess[place] = -np.inf if held else moving - staying - _TOLERANCE * (abs(moving) + abs(staying))
        cut.came_by[place] = 0
    for arc in range(2, n_arcs):
        tail, coupling = cut.head[arc ^ 1], cut.coupling[arc]
        here, there = partition.label[cut.unit[tail]], partition.label[cut.unit[cut.head[arc]]]
        # A coupling between two communities is gained if both ends move: half by each, and cut if only one does.
        share = 0.0 if here == target or there == target else 1.0 if here == there else 0.5
        cut.room[arc] = share * coupling
        cut.excess[tail] += (1 - share) * (1 - _TOLERANCE) * coupling


@inlined
def _cut(cut: Cut, n_places: int) -> int:
    """Cancel gains against losses along the arcs. What a gain that is left can reach should move.

    Returns the number of these places, which are the first in `reached`.
    """
    n_moving = 0
    for root in range(n_places):
        while cut.excess[root] > 0 and not cut.came_by[root]:
            cut.reached[n_moving], cut.came_by[root] = root, 1
            done, count, loser = n_moving, n_moving + 1, -1
            while done < count and loser < 0:
                arc, done = cut.first[cut.reached[done]], done + 1
                while arc and loser < 0:
                    place = cut.head[arc]
                    if cut.room[arc] > 0 and not cut.came_by[place]:
                        cut.reached[count], cut.came_by[place], count = place, arc, count + 1
                        loser = _signed(place) if cut.excess[place] < 0 else -1
                    arc = cut.following[arc]
            if loser < 0:
                n_moving = count
                break
            _push(cut, root, loser)
            for step in range(n_moving, count):
                cut.came_by[cut.reached[step]] = 0
    return n_moving


@inlined
def _push(cut: Cut, root: int, loser: int) -> None:
    """Send as much as fits along the path that the search found."""
    amount, place = cut.excess[root] if cut.excess[root] < -cut.excess[loser] else -cut.excess[loser], loser
    while place != root:
        arc = cut.came_by[place]
        amount, place = cut.room[arc] if cut.room[arc] < amount else amount, _signed(cut.head[arc ^ 1])
    cut.excess[root] -= amount
    cut.excess[loser] += amount
    place = loser
    while place != root:
        arc = cut.came_by[place]
        cut.room[arc] -= amount
        cut.room[arc ^ 1] += amount
        place = _signed(cut.head[arc ^ 1])


@inlined
def _queue_strands(
    ties: Rows, label: Index, queue: Queue, strand: Index, unit: Any, head: int, length: int
) -> int:
    """Queue the strands that a unit's move may have unsettled, and return the queue's length."""
    for arc in range(ties.starts[unit], ties.starts[unit + 1]):
        other = ties.column[arc]
        unsettled = (label[other] != label[unit]) == (ties.value[arc] > 0)
        if unsettled and queue.slack[strand[other]] >= 0:
            queue.units[(head + length) % len(queue.units)], queue.slack[strand[other]] = strand[other], -1.0
            length += 1
    return length
