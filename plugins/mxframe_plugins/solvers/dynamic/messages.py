"""The compiled loops of belief propagation. The formulas are in docs/dynamic.md.

A node keeps a probability for a few groups, its slots. What is left over is spread over the other groups in
proportion to their shares, so that a message costs the same whatever the number of groups.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe_plugins.toolkit.compiling import inlined, kernel, lean_kernel, prefetch

Singles: TypeAlias = NDArray[np.float32]
Index: TypeAlias = NDArray[np.uint32]

#: A product of factors moves into a logarithm before it leaves these bounds, far inside those of a float.
_TINY, _HUGE = 1e-100, 1e100
#: A group this much less likely than by chance loses its slot. Leaving out one tie cannot make it count again.
_NEGLIGIBLE = 1e-10


class Ends(NamedTuple):
    """Each tie twice. Node `i` has the ends `start[i]:start[i + 1]`."""

    start: mx.Ints
    #: Per end: the node at the other end, that end's position, the kind of the tie, and the power of its factor.
    other: Index
    back: Index
    kind: NDArray[np.uint8]
    power: Singles
    #: Per node: its step, and its number of edges of each kind; for kind 0 it counts itself.
    step: mx.Ints
    degree: Singles
    #: Per kind: whether it joins nodes of different groups.
    repels: NDArray[np.bool_]


class Beliefs(NamedTuple):
    #: Per node: how many slots are in use, their groups, likeliest first, and their probabilities.
    used: mx.Ints
    group: Index
    chance: Singles
    #: Per end: the message that arrives, by the sender's slots; last, the other groups' probability over their share.
    message: Singles
    #: Per end: how much likelier the tie is than by chance, as predicted without it.
    odds: Singles
    #: Per step and kind: the degree that is believed to lie in each group, and its sum.
    volume: mx.Floats
    total: mx.Floats
    #: The group that stands for being in none, or -1.
    loose: int
    #: Imagined nodes per step, spread evenly over the groups. One keeps an empty group possible; many hold sizes equal.
    even: float = 1.0


class Rates(NamedTuple):
    """Per step and kind: the cohesion, or for kind 0 the probability to stay; and what the ties say of it."""

    value: mx.Floats
    #: Per step: the sum of the logarithms of the probabilities to stay, up to it.
    stayed: mx.Floats
    #: The sums of 1, u and u squared, where u = 1 - 1 / odds. Those of kind 0 are differences from step to step.
    sums: mx.Floats


class Scratch(NamedTuple):
    #: Per group: the product of the factors, in two parts, and its slot. Outside an update they are 0, 0 and -1.
    product: mx.Floats
    logarithm: mx.Floats
    slot: mx.Ints
    touched: Index
    #: Per end of one node: the factor for each of the sender's slots, over the last, which is for all other groups.
    factor: mx.Floats
    #: Per slot: the belief, the share, and a message being made.
    belief: mx.Floats
    share: mx.Floats
    out: mx.Floats


@kernel
def place_ends(ends: Ends, first: mx.Ints, second: mx.Ints, kind: NDArray[np.uint8]) -> mx.Ints:
    """Fill in `ends`, and return each tie's place among the ends of its first node."""
    free, place = ends.start[:-1].copy(), np.empty(len(first), np.uint32)
    for tie in range(len(first)):
        i, j = first[tie], second[tie]
        here, there = free[i], free[j]
        free[i], free[j], place[tie] = here + 1, there + 1, here
        ends.other[here], ends.back[here], ends.kind[here] = j, there, kind[tie]
        ends.other[there], ends.back[there], ends.kind[there] = i, here, kind[tie]
        ends.degree[i, kind[tie]] += 1
        ends.degree[j, kind[tie]] += 1
    for i in range(len(free)):
        ends.degree[i, 0] = 1
    return place  # type: ignore[return-value]


@lean_kernel
def begin(ends: Ends, beliefs: Beliefs, label: mx.Ints, trust: float) -> None:
    """Each node believes in its label with probability `trust`, and tells all its neighbours so."""
    k, width = beliefs.volume.shape[2], beliefs.group.shape[1]
    for i in range(len(label)):
        beliefs.used[i], beliefs.group[i, 0], beliefs.chance[i, 0] = 1, label[i], trust + (1 - trust) / k
        _count(ends, beliefs, i, 1.0)
    for i in range(len(label)):
        for end in range(ends.start[i], ends.start[i + 1]):
            chance = beliefs.chance[i, 0]
            if ends.kind[end] == 0 and ends.other[end] < i:
                chance /= _share(beliefs, ends.step[i], label[i])
            beliefs.message[ends.back[end], 0], beliefs.message[ends.back[end], width] = chance, 1 - trust


@lean_kernel
def update(ends: Ends, beliefs: Beliefs, rates: Rates, work: Scratch, nodes: mx.Ints) -> float:
    """Renew these nodes' beliefs and the messages that they send. Returns the probability that moved."""
    moved = 0.0
    for at, i in enumerate(nodes):
        _fetch(ends, beliefs, nodes[min(at + 1, len(nodes) - 1)])
        _count(ends, beliefs, i, -1.0)
        touched = _receive(ends, beliefs, rates, work, i)
        favourite, was = beliefs.group[i, 0], beliefs.chance[i, 0]
        rest, rest_share = _believe(ends, beliefs, work, i, touched)
        moved += abs(was - (work.belief[work.slot[favourite]] if work.slot[favourite] >= 0 else 0.0))
        _send(ends, beliefs, rates, work, i, rest, rest_share)
        for s in range(beliefs.used[i]):
            work.slot[beliefs.group[i, s]] = -1
        _count(ends, beliefs, i, 1.0)
    return moved


@lean_kernel
def favourites(ends: Ends, beliefs: Beliefs, label: mx.Ints) -> None:
    """For each end, the group that the node at the other end would choose without this tie."""
    for end in range(len(label)):
        j, best = ends.other[end], 0
        for s in range(1, beliefs.used[j]):
            if beliefs.message[end, s] > beliefs.message[end, best]:
                best = s
        label[end] = beliefs.group[j, best]


@inlined
def _fetch(ends: Ends, beliefs: Beliefs, i: int) -> None:
    """Ask for the scattered memory that the node's update will read and write."""
    width = beliefs.group.shape[1]
    for end in range(ends.start[i], ends.start[i + 1]):
        prefetch(beliefs.used, ends.other[end])
        prefetch(beliefs.group, ends.other[end] * width)
        prefetch(beliefs.message, ends.back[end] * (width + 1))
        prefetch(beliefs.message, ends.back[end] * (width + 1) + width)


@inlined
def _count(ends: Ends, beliefs: Beliefs, i: int, sign: float) -> None:
    t = ends.step[i]
    for kind in range(ends.degree.shape[1]):
        if ends.degree[i, kind]:
            for s in range(beliefs.used[i]):
                part = sign * ends.degree[i, kind] * beliefs.chance[i, s]
                beliefs.volume[t, kind, beliefs.group[i, s]] += part
                beliefs.total[t, kind] += part


@inlined
def _share(beliefs: Beliefs, t: int, group: int) -> float:
    """Of the step's nodes."""
    return float(
        (beliefs.volume[t, 0, group] + beliefs.even / beliefs.volume.shape[2])
        / (beliefs.total[t, 0] + beliefs.even)
    )


@inlined
def _multiply(work: Scratch, group: int, factor: float, power: float, touched: int) -> int:
    if work.product[group] == 0:
        work.product[group], work.touched[touched] = 1.0, group
        touched += 1
    if power < 1:
        work.logarithm[group] += power * np.log(factor)
    else:
        work.product[group] *= factor
        if not _TINY < work.product[group] < _HUGE:
            work.logarithm[group] += np.log(work.product[group])
            work.product[group] = 1.0
    return touched


@inlined
def _receive(ends: Ends, beliefs: Beliefs, rates: Rates, work: Scratch, i: int) -> int:
    """Multiply the factors of the node's ties, for each group that a message names. Returns how many there are."""
    t, width, loose = ends.step[i], beliefs.group.shape[1], beliefs.loose
    touched = _multiply(work, loose, 1.0, 1.0, 0) if loose >= 0 else 0
    for end in range(ends.start[i], ends.start[i + 1]):
        j, kind, row = ends.other[end], ends.kind[end], end - ends.start[i]
        rate, rest, total = rates.value[t, kind], beliefs.message[end, width], beliefs.total[t, kind] + 1
        unbound, spread = 0.0, 1.0
        if kind == 0:
            first, last = min(t, ends.step[j]), max(t, ends.step[j])
            rate = (
                rates.value[last, 0]
                if last - first == 1
                else np.exp(rates.stayed[last] - rates.stayed[first])
            )
        elif loose >= 0:
            unbound, spread = rest * _share(beliefs, t, loose), 1 - beliefs.volume[t, kind, loose] / total
            for s in range(beliefs.used[j]):
                if beliefs.group[j, s] == loose:
                    unbound = beliefs.message[end, s]
            unbound = min(unbound, 1.0)
        anywhere = 1 - rate * (1 - unbound)
        base = anywhere + rate * ((1 - unbound) if ends.repels[kind] else rest * spread)
        work.factor[row, width], scale = base, 1 / base
        for s in range(beliefs.used[j]):
            group, chance = beliefs.group[j, s], beliefs.message[end, s]
            if kind == 0:
                lift = chance if j > i else chance / _share(beliefs, t, group)
            elif group == loose:
                work.factor[row, s] = 1.0
                continue
            elif ends.repels[kind]:
                others = max(total * spread - beliefs.volume[t, kind, group], 1.0)
                lift = max(1 - unbound - chance, 0.0) * total * spread / others
            else:
                lift = chance * total * spread / (beliefs.volume[t, kind, group] + 1)
            work.factor[row, s] = (anywhere + rate * lift) * scale
            touched = _multiply(work, group, work.factor[row, s], ends.power[end], touched)
        if loose >= 0 and kind:
            touched = _multiply(work, loose, scale, ends.power[end], touched)
    return touched


@inlined
def _believe(ends: Ends, beliefs: Beliefs, work: Scratch, i: int, touched: int) -> tuple[float, float]:
    """Give the slots to the likeliest groups. Returns the probability and the share of all the others."""
    t, width, k = ends.step[i], beliefs.group.shape[1], beliefs.volume.shape[2]
    top = 0.0 if touched < k else -np.inf
    for n in range(touched):
        top = max(top, work.logarithm[work.touched[n]])
    used, rest, rest_share, unnamed = 0, 0.0, 0.0, 1.0
    for n in range(touched):
        group = work.touched[n]
        share = _share(beliefs, t, group)
        belief = share * work.product[group]
        if work.logarithm[group] != top:
            belief *= np.exp(work.logarithm[group] - top)
        work.product[group] = work.logarithm[group] = 0.0
        unnamed -= share
        if used < width:
            used += 1
        elif belief > work.belief[used - 1]:
            rest, rest_share = rest + work.belief[used - 1], rest_share + work.share[used - 1]
        else:
            rest, rest_share = rest + belief, rest_share + share
            continue
        s = used - 1
        while s > 0 and belief > work.belief[s - 1]:
            work.belief[s], work.share[s] = work.belief[s - 1], work.share[s - 1]
            beliefs.group[i, s] = beliefs.group[i, s - 1]
            s -= 1
        work.belief[s], work.share[s], beliefs.group[i, s] = belief, share, group
    if touched < k:
        rest, rest_share = rest + unnamed * np.exp(-top), rest_share + unnamed
    whole = rest
    for s in range(used):
        whole += work.belief[s]
    while used > 1 and work.belief[used - 1] < _NEGLIGIBLE * whole * work.share[used - 1]:
        used -= 1
        rest, rest_share = rest + work.belief[used], rest_share + work.share[used]
    beliefs.used[i] = used
    for s in range(used):
        work.belief[s] /= whole
        beliefs.chance[i, s], work.slot[beliefs.group[i, s]] = work.belief[s], s
    return rest / whole, rest_share


@inlined
def _send(
    ends: Ends, beliefs: Beliefs, rates: Rates, work: Scratch, i: int, rest: float, rest_share: float
) -> None:
    """Each message is the belief less the whole factor of its own tie, which also gives that tie's odds."""
    t, width, used = ends.step[i], beliefs.group.shape[1], beliefs.used[i]
    thin = rest / rest_share if rest_share > 0 else 0.0
    for end in range(ends.start[i], ends.start[i + 1]):
        j, kind, row, back = ends.other[end], ends.kind[end], end - ends.start[i], ends.back[end]
        base = work.factor[row, width]
        for s in range(used):
            work.out[s] = work.belief[s]
        for s in range(beliefs.used[j]):
            slot = work.slot[beliefs.group[j, s]]
            if slot >= 0:
                work.out[slot] /= work.factor[row, s]
        if beliefs.loose >= 0 and kind and work.slot[beliefs.loose] >= 0:
            work.out[work.slot[beliefs.loose]] *= base
        whole = rest
        for s in range(used):
            whole += work.out[s]
        scale, backwards = 1 / whole, kind == 0 and j < i
        for s in range(used):
            beliefs.message[back, s] = (
                work.out[s] * scale / work.share[s] if backwards else work.out[s] * scale
            )
        # The rest still holds this tie's own evidence, so it may never speak for a group: that would echo.
        beliefs.message[back, width], beliefs.odds[end] = min(thin * scale, 1.0), base * scale
        if kind or backwards:
            u, power = 1 - whole / base, ends.power[end]
            if kind:
                _add(rates, t, kind, power / 2, power / 2 * u, power / 2 * u * u)
            else:
                # All the steps that a link spans answer to it at once.
                gap = t - ends.step[j]
                _add(rates, ends.step[j] + 1, 0, 1.0, u, gap * u * u)
                _add(rates, t + 1, 0, -1.0, -u, -gap * u * u)


@inlined
def _add(rates: Rates, t: int, kind: int, count: float, first: float, second: float) -> None:
    rates.sums[t, kind, 0] += count
    rates.sums[t, kind, 1] += first
    rates.sums[t, kind, 2] += second
