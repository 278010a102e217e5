"""The arrays on which the kernels of `moves` work."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mxframe as mx
from mxframe_plugins.toolkit.modularity.kernels import ARCS_IN_CACHE, UNITS_IN_CACHE, Flags, Index
from mxframe_plugins.toolkit.modularity.level import Level, Members

UNUSED, ROOM = 0, 1
#: On a signed level, a unit also tries the communities of so many units to which it has no tie.
STRANGERS = 32


class Partition(NamedTuple):
    label: Index
    size: Index
    #: A stack of the labels that no unit has.
    unused: Index
    #: Each community's strength in each channel: a full table, or a hash table if there are `keys`.
    totals: mx.Floats
    keys: NDArray[np.uint64]
    #: At `UNUSED` the height of the stack, and at `ROOM` how many strengths may move before all is counted afresh.
    counts: mx.Ints
    #: Whether nothing is signed and each unit has one strength, so that `totals` is by community alone.
    plain: bool
    #: Whether the level outgrows the cache.
    large: bool

    @classmethod
    def blank(cls, level: Level, label: Index) -> "Partition":
        """A partition with these labels and no room, so that a kernel first fills it in."""
        n, n_strengths = len(label), len(level.strengths.column)
        # A table of every community in every layer is fastest, but with many sparse layers it must be hashed.
        slots, n_keys = n * len(level.coefficient), 0
        if slots > 8 * n_strengths + len(level.ties.column) + 2 * n:
            slots = n_keys = 1 << (3 * n_strengths + len(level.coefficient)).bit_length()
        size, unused, keys = np.empty(n, np.uint32), np.empty(n, np.uint32), np.empty(n_keys, np.uint64)
        plain = len(level.coefficient) == 1 and n_strengths == n and not level.signed
        large = n > UNITS_IN_CACHE and len(level.ties.column) > ARCS_IN_CACHE
        return cls(label, size, unused, np.empty(slots), keys, np.zeros(2, np.int64), plain, large)


class Queue(NamedTuple):
    """A ring of the units to visit."""

    units: Index
    #: By unit: how much its ties may change before it needs another visit. Negative if it is in the ring or fixed.
    slack: mx.Floats
    head: int
    length: int


class Candidates(NamedTuple):
    """Where the visited unit could go."""

    #: By tie, so with repeats.
    communities: Index
    ties: mx.Floats
    #: By community: the unit's ties to it, or minus infinity once it is ruled out. Zero between visits.
    pull: mx.Floats

    @classmethod
    def of(cls, n_units: int, most_ties: int) -> "Candidates":
        return cls(
            np.empty(most_ties + STRANGERS, np.uint32), np.empty(most_ties + STRANGERS), np.zeros(n_units)
        )


class Strands(NamedTuple):
    #: By unit.
    strand: Index
    members: Members
    fixed: Flags


class Offers(NamedTuple):
    """The visited strand's ties to other strands, summed by its unit and their community."""

    place: Index
    community: Index
    tie: mx.Floats
    #: By community, and zero between visits: a unit's ties to it, and what the units that prefer it would gain.
    pull: mx.Floats
    promise: mx.Floats


class Cut(NamedTuple):
    """The visited strand as a flow network. Arcs count from 2, and `arc ^ 1` is the opposite one."""

    #: By place in the strand: its unit, its score where it is and in the target, and the gain not yet cancelled.
    unit: Index
    staying: mx.Floats
    moving: mx.Floats
    excess: mx.Floats
    #: By place: its first arc, and the arc by which a search came to it, or 1 at the search's root.
    first: Index
    came_by: Index
    #: The places that searches have reached, in order.
    reached: Index
    #: By arc.
    following: Index
    head: Index
    coupling: mx.Floats
    room: mx.Floats
    #: By unit.
    place: Index

    @classmethod
    def of(cls, n_places: int, n_arcs: int, n_units: int) -> "Cut":
        unit, first, came_by, reached = np.zeros((4, n_places), np.uint32)
        staying, moving, excess = np.zeros((3, n_places))
        (following, head), (coupling, room) = np.zeros((2, n_arcs + 2), np.uint32), np.zeros((2, n_arcs + 2))
        place = np.zeros(n_units, np.uint32)
        return cls(
            unit, staying, moving, excess, first, came_by, reached, following, head, coupling, room, place
        )
