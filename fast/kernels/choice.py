"""Which groups the next sweeps work on."""

import math

import numpy as np

from lassoproof.arrays import Floats, Integers
from lassoproof.fast.jit import leaf
from lassoproof.fast.simd.lanes import spans, zeros


@leaf
def choose(excess: Floats, active: int, settled: bool, chosen: Integers) -> tuple[int, int]:
    """List the worst violators, and the active groups unless they are `settled`. Count the list, and all violators."""
    floor = 0.0
    violators, total = _above(excess, floor)
    count = violators
    while count > 2 * (16 + active):  # Raise the bar to the mean of those above it.
        above, higher = _above(excess, total / count)
        if not 0 < above < count:
            break
        floor, count, total = total / count, above, higher
    count = 0
    for at in spans(len(excess)):
        if np.count_nonzero(excess[at] > floor):
            for g in range(at.start, at.stop):
                chosen[count] = g
                count += excess[g] > floor and not (settled and violators > 0 and excess[g] == math.inf)
    return count, violators


@leaf
def _above(excess: Floats, floor: float) -> tuple[int, float]:
    """The number and the sum of the finite entries above the floor."""
    count, total = 0, zeros()
    for at in spans(len(excess)):
        finite = np.where(excess[at] < math.inf, excess[at], 0.0)
        count, total = count + int(np.count_nonzero(finite > floor)), total + np.where(finite > floor, finite, 0.0)
    return count, np.sum(total)
