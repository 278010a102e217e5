"""Leiden's pass for layers: actors, and then ever larger groups of them, move over any set of layers."""

import numpy as np
from numpy.random import Generator

import mxframe as mx
from mxframe_plugins.toolkit.compiling import lean_kernel
from mxframe_plugins.toolkit.modularity import kernels, leiden
from mxframe_plugins.toolkit.modularity.kernels import Flags, Index
from mxframe_plugins.toolkit.modularity.level import Level, Members, constant
from mxframe_plugins.toolkit.modularity.visiting import move_strands


def improve(network: mx.Multiplex, level: Level, label: Index, fixed: Flags, rng: Generator) -> Index:
    """One pass from the given labels, on the level of the nodes with all their couplings. The objective never falls.

    Strands move. Then the stretches of a strand in one community are joined into the well-knit parts of that
    community, and each part, layer by layer, is a strand of the next level.
    """
    label, layer, below = label.copy(), network.node_layer, []
    strand = network.node_actor.astype(np.uint32)
    n_strands = kernels.renumber(strand, network.n_actors)
    while True:
        move_strands(level, label, strand, leiden.visiting_order(n_strands, rng), fixed)
        kernels.renumber(label, level.n_units)
        stretch, member = distinct(strand, 2 * label + fixed)
        part, n_strands = leiden.refined(
            level.merged(stretch, len(member)), label[member], fixed[member], rng
        )
        strand = part.take(stretch)
        unit, member = distinct(strand, layer)
        if len(member) == level.n_units:
            break
        below.append(unit)
        level = level.merged(unit, len(member))
        label, layer, fixed, strand = label[member], layer[member], fixed[member], strand[member]
    for unit in reversed(below):
        label = label.take(unit)
    return label


def distinct(first: Index, second: Index | mx.Ints) -> tuple[Index, mx.Ints]:
    """A number for each distinct pair, and one position of each."""
    n_firsts, second = int(first.max()) + 1, second.astype(np.uint32, copy=False)
    group, latest = np.empty(len(first), np.uint32), np.zeros((2, int(second.max()) + 1), np.uint32)
    _name_pairs(*Members.of(first, n_firsts), constant(second), latest[0], latest[1], group)
    return group, leiden.one_of_each(group, kernels.renumber(group, len(group)))


@lean_kernel
def _name_pairs(starts: Index, rows: Index, second: Index, seen_by: Index, name: Index, group: Index) -> None:
    """Name each pair after its first position. The positions of each first value are listed as in `Members`."""
    for value in range(len(starts) - 1):
        for member in range(starts[value], starts[value + 1]):
            other = second[rows[member]]
            name[other] = name[other] if seen_by[other] == value + 1 else rows[member]
            group[rows[member]], seen_by[other] = name[other], value + 1
