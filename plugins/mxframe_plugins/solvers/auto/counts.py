"""A given number of communities: each partition that has enough is merged down to it, and the best is taken."""

import math

import numpy as np

import mxframe as mx
from mxframe.utils.arrays import number_rows
from mxframe_plugins.solvers.auto.constants import MOST, MOST_ROUNDS, REPEATS, SLIGHT
from mxframe_plugins.solvers.auto.halves import agreement
from mxframe_plugins.solvers.auto.partitions import at_resolution
from mxframe_plugins.solvers.auto.parts import Part
from mxframe_plugins.solvers.auto.scales import Ladder, Scale, safest


def with_count(part: Part, k: int) -> Scale:
    """The best scale with exactly `k` communities, which is at most the number of vertices."""
    ladder, scales = part.ladder, [scale for scale in part.scales if not scale.is_sketch]
    n, finest = ladder.whole.n_units, scales[0]
    while finest.n_communities < k:
        # The null model of negative ties may hold vertices together at any resolution.
        finest = (
            ladder.at(2 * finest.resolution)[0]
            if finest.resolution < n * n
            else finest._replace(label=np.arange(n))
        )
        scales = [finest, *scales]
    if below := [scale for scale in scales if scale.n_communities < k]:
        # Greedy merges are poorer than the optimiser's, so the resolution is brought close first.
        low, high = below[0].resolution, min(scale.resolution for scale in scales if scale.n_communities >= k)
        for _ in range(MOST_ROUNDS // 2):
            scales = [middle := ladder.at(math.sqrt(low * high))[0], *scales]
            low, high = (middle.resolution, high) if middle.n_communities < k else (low, middle.resolution)

    enough = sorted(
        (scale for scale in scales if scale.n_communities >= k), key=lambda scale: scale.n_communities
    )
    return safest([_merged_down(ladder, scale, k) for scale in enough[:MOST_ROUNDS]])


def crossing(part: Part, layers: mx.Ints) -> Scale | None:
    """The actors that each of these layers' own clear groups keep together, if they are few.

    In the sum, the ties of the layers that cannot tell two groups apart outvote the one that can.
    """
    rows = []
    # Clear groups hold over a wide range of resolutions, so a few near the best are enough.
    resolution = max(
        part.scales, key=lambda scale: (scale.score, -abs(math.log(scale.resolution)))
    ).resolution
    for layer in layers if 1 < len(layers) <= REPEATS else []:
        alone = part.within(part.ties.layer == layer)
        near = alone.ladder.at(2 * resolution, resolution, resolution / 2)
        if clear := [scale for scale in near if scale.recurrence > MOST]:
            best = max(clear, key=lambda scale: scale.score)
            rows.append([alone.by_actor(label) for label in (best.label, *best.halves)])
    if len(rows) < 2:
        return None
    label, *halves = (number_rows(labels) for labels in zip(*rows, strict=True))
    # Slivers are the actors that some layer misplaces. At a resolution of the number of cells they merge first.
    sizes = np.bincount(label)
    cells = int(np.count_nonzero(sizes > max(SLIGHT * sizes.max(), 1)))
    return (
        _merged_down(part.ladder, Scale(cells, label, halves, agreement(halves[0], halves[1])), cells)
        if cells
        else None
    )


def _merged_down(ladder: Ladder, scale: Scale, k: int) -> Scale:
    """Merge the communities whose union costs least, in rounds that each make up to half of the merges left."""
    level = ladder.whole
    group = label = np.unique(scale.label, return_inverse=True)[1]
    while (count := int(group.max()) + 1) > k:
        # Kept high, the resolution would merge the smallest, whatever their ties. So it falls once there are fewer
        # communities than the scale's effective number, in which slivers do not count.
        resolution = scale.resolution * min(count * scale.breadth, 1)
        level = at_resolution(level.merged(group.astype(np.uint32), count), resolution)
        strength = np.zeros((count, len(level.coefficient)))
        strength[np.arange(count).repeat(np.diff(level.strengths.starts)), level.strengths.column] = (
            level.strengths.value
        )
        first = np.arange(count).repeat(np.diff(level.ties.starts))
        second, gain = level.ties.column.astype(np.int64), level.ties.value.copy()
        if level.signed or not len(gain):
            # Separate components are joined last, the weakest first. Negative ties can draw any two together.
            weakest = np.argsort(strength[:, 0], kind="stable")
            first, second = np.append(first, weakest[:-1]), np.append(second, weakest[1:])
            gain = np.append(gain, np.zeros(count - 1))
        gain -= (strength[first] * strength[second] * level.coefficient).sum(axis=1)
        best = np.argsort(-gain, kind="stable")[: (count - k + 1) // 2]
        group, free, size = np.arange(count), np.ones(count, dtype=bool), strength.sum(axis=1)
        for pair in zip(first[best].tolist(), second[best].tolist(), strict=True):
            other, one = sorted(pair, key=size.__getitem__)
            # Slivers hardly change what they join, so a hub can take many in one round.
            if free[other] and (free[one] or (group[one] == one and size[other] < SLIGHT * size[one])):
                group[other], free[one], free[other] = one, False, False
        group = np.unique(group, return_inverse=True)[1]
        label = group[label]
    return ladder.relabelled(scale, label)
