"""How well a partition predicts ties that had no part in choosing it."""

from typing import NamedTuple

import numpy as np

import mxframe as mx
from mxframe.utils.arrays import ranks, ratio
from mxframe_plugins.toolkit.holdout.pairs import PairedTies


class Prediction(NamedTuple):
    """Sums over each layer's ties. A negative tie counts for the partition when it lies between communities."""

    #: The weight inside communities, less what the degrees alone would put there.
    excess: mx.Floats
    #: The greatest excess that there could be.
    room: mx.Floats
    #: The variance of the excess by chance.
    variance: mx.Floats
    #: The excess in standard errors: of each layer, and of all together.
    layer_z: mx.Floats
    z: float


def predict(held: PairedTies, label: mx.Ints) -> Prediction:
    """Set the ties inside communities beside those of random networks with the same degrees in each layer."""
    size, negative = np.abs(held.weight), held.weight < 0
    kind, n_kinds = 2 * held.layer.astype(np.int64) + negative, 2 * held.n_layers
    first, second = label.take(held.source), label.take(held.target)
    total, inside, squares, cubes = (
        np.bincount(kind, values, n_kinds).astype(float)
        for values in (size, size * (first == second), size**2, size**2 * size)
    )
    bound = int(label.max(initial=0)) + 1
    cells, ends = ranks([kind * bound + first, kind * bound + second], n_kinds * bound)
    volume = np.add(*(np.bincount(cell, size, len(cells)) for cell in ends))
    volumes = np.bincount(cells // bound, volume**2, n_kinds)
    # The chance that two different ends of ties lie in one community.
    chance = ratio(volumes - 2 * squares, 4 * total**2 - 2 * squares).clip(0, 1)
    spread = chance * (1 - chance)

    def by_layer(values: mx.Floats) -> mx.Floats:
        return values[::2] + values[1::2]

    is_negative = np.arange(n_kinds) % 2 == 1
    excess = by_layer((inside - chance * total) * np.where(is_negative, -1, 1))
    room = by_layer(np.where(is_negative, chance, 1 - chance) * total)
    variance = by_layer(spread * squares)
    # A pair's ties fall inside or outside together, so they are one observation.
    pair = np.cumsum(held.leads) - 1
    pair_spread, pair_size = (
        np.bincount(pair, values) for values in (size * np.sqrt(spread).take(kind), size)
    )
    typical = ratio((pair_size**2 * pair_size).sum(), np.square(pair_size).sum())
    return Prediction(
        excess,
        room,
        variance,
        _standardised(excess, variance, ratio(by_layer(cubes), by_layer(squares))),
        float(_standardised(excess.sum(), np.square(pair_spread).sum(), typical)),
    )


def _standardised(excess: mx.Floats, variance: mx.Floats, typical_weight: mx.Floats) -> mx.Floats:
    """As in Bernstein's inequality, whose second term allows for the long tail where few ties are expected."""
    return ratio(excess, np.sqrt(variance + np.abs(excess) * typical_weight / 3))
