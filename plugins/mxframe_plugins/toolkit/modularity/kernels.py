"""What all the optimiser's kernels share. Indices are unsigned, which spares a test on each access."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mxframe_plugins.toolkit.compiling import either, lean_kernel

Index: TypeAlias = NDArray[np.uint32]
Flags: TypeAlias = NDArray[np.bool_]

#: Short enough for Ctrl-C even when every arc misses the cache.
ARCS_PER_CALL = 8_000_000
#: A level with no more units, or no more arcs, is read from the cache: asking for memory ahead would only cost time.
UNITS_IN_CACHE, ARCS_IN_CACHE = 60_000, 500_000


def renumber(label: Index, bound: int) -> int:
    """Rename labels below `bound` to 0, 1, ... in order of appearance, and return how many there are."""
    return _renumber(label, np.zeros(bound, np.uint32))


@lean_kernel
def _renumber(label: Index, number: Index) -> int:
    count = 0
    for unit in range(len(label)):
        old = label[unit]
        count += number[old] == 0
        number[old] = either(number[old] == 0, np.uint32(count), number[old])
        label[unit] = number[old] - 1
    return count
