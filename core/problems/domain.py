"""Where the solvers promise an answer."""

import math

import numpy as np

from lassoproof.arrays import Floats, rank_cutoff, unit_columns

LARGEST_CONDITION = 1e6
SMALLEST_STRENGTH = 1e-6
#: The most that the condition number may be, times the largest ratio of a column's norm to its norm once centred.
LARGEST_CANCELLATION = 1e10
#: The largest offset of a loss that is not quadratic, in absolute value.
LARGEST_OFFSET = 30.0


def condition(block: Floats) -> float:
    """The ratio of the extreme non-zero singular values of the columns, each scaled to norm 1."""
    if not block.size:
        return 1.0
    block = unit_columns(block)[0]
    if not np.isfinite(block).all():
        return math.inf
    values = np.linalg.svd(block, compute_uv=False)
    values = values[values > rank_cutoff(block) * values[0]]
    return float(values[0] / values[-1]) if values.size else 1.0
