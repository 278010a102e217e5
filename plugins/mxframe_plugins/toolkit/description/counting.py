"""The compiled loops that count what a cover's description depends on."""

import math

import numpy as np

import mxframe as mx
from mxframe_plugins.toolkit.compiling import either, indicator, lean_kernel, prefetch
from mxframe_plugins.toolkit.description.kernels import INSIDE, SQUARES, VOLUME, Arcs
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import Rows

#: How many arcs ahead the far ends' communities are asked for.
_AHEAD = 24


@lean_kernel
def tally(
    arcs: Arcs, member: mx.Ints, active: Flags, first: int, stop: int,
    cells: mx.Floats, whole: mx.Floats, sharing: mx.Floats, count: mx.Ints, held_by: mx.Ints,
) -> None:  # fmt: skip
    """Add some actors to the cells.

    `whole` gets each cell's sum of undivided degrees and of degree times share, `count` each node's number of
    communities, and `sharing` each layer's log-likelihood of dividing degrees and edges among communities.
    `held_by` is for each community's last node.
    """
    width = member.shape[1]
    for i in range(first, stop):
        for u in range(arcs.nodes[i], arcs.nodes[i + 1]):
            a, degree, k, only = arcs.layer[u], arcs.degree[u], 0, 0
            for slot in range(width):
                c = member[i, slot]
                if c >= 0 and active[c, a]:
                    held_by[c], k, only = u + 1, k + 1, c
            count[u] = k
            for slot in range(width):
                c = member[i, slot]
                if c >= 0 and active[c, a]:
                    cells[c, a, VOLUME] += degree / k
                    cells[c, a, SQUARES] += (degree / k) * (degree / k)
                    whole[c, a, 0] += degree
                    whole[c, a, 1] += degree * degree / k
            if k == 1:
                inside = 0.0
                for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                    if arc + _AHEAD < len(arcs.neighbour):
                        prefetch(member, arcs.neighbour[arc + _AHEAD] * width)
                    shares = member[arcs.neighbour[arc], 0] == only
                    for slot in range(1, width):
                        shares |= member[arcs.neighbour[arc], slot] == only
                    inside += arcs.weight[arc] * indicator(shares)
                cells[only, a, INSIDE] += inside / 2
            elif k > 1:
                for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                    j, shared = arcs.neighbour[arc], 0
                    for slot in range(width):
                        shared += member[j, slot] >= 0 and held_by[member[j, slot]] == u + 1
                    if shared:
                        sharing[a] += arcs.weight[arc] * math.log(math.sqrt(shared) / k)
                        for slot in range(width):
                            if member[j, slot] >= 0 and held_by[member[j, slot]] == u + 1:
                                cells[member[j, slot], a, INSIDE] += arcs.weight[arc] / (2 * shared)


@lean_kernel
def count_covered(member: mx.Ints, active: Flags, covered: mx.Floats) -> None:
    """Count, for each layer, the actors that some community expects to have ties there."""
    for i in range(len(member)):
        for a in range(len(covered)):
            for slot in range(member.shape[1]):
                c = member[i, slot]
                if c < 0 or active[c, a]:
                    covered[a] += c >= 0
                    break


@lean_kernel
def induce(
    arcs: Arcs, actor: Index, row_of: mx.Ints, bounds: Index, active: Flags, first: int, stop: int,
    rows: Rows, strength: mx.Floats, placed: Index,
) -> None:  # fmt: skip
    """Write some rows of the graph on the memberships of a few communities, which holds the ties inside each.

    All memberships are numbered by community. `actor` has their actors, and `row_of` is laid out like a cover's
    `member`. These communities' run from one of the `bounds` to the next, and in `rows` from 0. `placed` comes
    zeroed, and serves to add up repeats.
    """
    starts, column, value = rows
    c, width = 0, row_of.shape[1]
    for row in range(first, stop):
        at = row + bounds[0]
        while at >= bounds[c + 1]:
            c += 1
        if at + 4 < len(actor):
            prefetch(arcs.nodes, actor[at + 4])
            prefetch(arcs.starts, arcs.nodes[actor[at + 3]])
            prefetch(arcs.layer, arcs.nodes[actor[at + 3]])
            for offset in range(0, 48, 8):
                prefetch(arcs.neighbour, arcs.starts[arcs.nodes[actor[at + 2]]] + offset)
                prefetch(arcs.weight, arcs.starts[arcs.nodes[actor[at + 2]]] + offset)
        begin = end = count = starts[row]
        for u in range(arcs.nodes[actor[at]], arcs.nodes[actor[at] + 1]):
            if active[c, arcs.layer[u]]:
                for arc in range(arcs.starts[u], arcs.starts[u + 1]):
                    for slot in range(width):
                        # Written at once and kept only if inside: a branch here would be mispredicted often.
                        far = row_of[arcs.neighbour[arc], slot]
                        column[end], value[end] = far - bounds[0], arcs.weight[arc]
                        end = np.uint32(end + ((far >= bounds[c]) & (far < bounds[c + 1])))
        for entry in range(begin, end):
            other, weight, value[entry] = column[entry], value[entry], 0.0
            is_new = placed[other] <= begin
            count = np.uint32(count + is_new)
            placed[other] = following = either(is_new, count, placed[other])
            column[following - 1] = other
            value[following - 1] += weight
            strength[row] += weight
        starts[row + 1] = count


@lean_kernel
def weigh_inside(rows: Rows, label: Index, inside: mx.Floats) -> None:
    """Add up each row's entries in the columns that share its label."""
    for row in range(len(label)):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            inside[row] += rows.value[entry] * indicator(label[rows.column[entry]] == label[row])


@lean_kernel
def copy_nodes(arcs: Arcs, nodes: Index, renamed: Index, copy: Arcs) -> None:
    """Fill in the arcs of a copy that has only these nodes, and its actors renamed."""
    for at in range(len(nodes)):
        shift = np.int64(copy.starts[at]) - np.int64(arcs.starts[nodes[at]])
        for arc in range(arcs.starts[nodes[at]], arcs.starts[nodes[at] + 1]):
            copy.neighbour[arc + shift], copy.weight[arc + shift] = (
                renamed[arcs.neighbour[arc]],
                arcs.weight[arc],
            )


@lean_kernel
def compare(arcs: Arcs, trios: Index, to_far: mx.Floats, sums: mx.Floats) -> None:
    """For each trio of two rivals and a far actor, sum each rival's ties in all layers.

    The four sums are of all its ties, those to the far actor, those to the other rival, and of each tie times the far
    actor's to the same neighbour. `to_far` comes zeroed, with a place for each actor.
    """
    for at in range(len(trios)):
        far = trios[at, 2]
        for arc in range(arcs.starts[arcs.nodes[far]], arcs.starts[arcs.nodes[far + 1]]):
            to_far[arcs.neighbour[arc]] += arcs.weight[arc]
        for side in range(2):
            actor, rival, total, mutual, common = trios[at, side], trios[at, 1 - side], 0.0, 0.0, 0.0
            for arc in range(arcs.starts[arcs.nodes[actor]], arcs.starts[arcs.nodes[actor + 1]]):
                total += arcs.weight[arc]
                common += arcs.weight[arc] * to_far[arcs.neighbour[arc]]
                if arcs.neighbour[arc] == rival:
                    mutual += arcs.weight[arc]
            sums[at, side, 0], sums[at, side, 1] = total, to_far[actor]
            sums[at, side, 2], sums[at, side, 3] = mutual, common
        for arc in range(arcs.starts[arcs.nodes[far]], arcs.starts[arcs.nodes[far + 1]]):
            to_far[arcs.neighbour[arc]] = 0.0


@lean_kernel
def flag_untied(arcs: Arcs, node: Index, actor: Index, untied: Flags) -> None:
    """Clear the flag of each node that has an arc to its actor here."""
    for at in range(len(node)):
        for arc in range(arcs.starts[node[at]], arcs.starts[node[at] + 1]):
            untied[at] &= arcs.neighbour[arc] != actor[at]
