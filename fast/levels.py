"""The compiled solver's entry: a run of levels on one block of columns, each started from those before."""

import numpy as np

from lassoproof.arrays import Floats, Integers
from lassoproof.fast.columns import Columns, Groups, add_whole_fit, stay_interruptible
from lassoproof.fast.descent import descend, scratch_for
from lassoproof.fast.jit import borrowed, entry, leaf
from lassoproof.fast.vectors import assign, dot

MEASURES = 5  # How many numbers of a row come before θ.


@entry
def solve_levels(
    X: Columns,
    groups: Groups,
    y: Floats,
    levels: Floats,
    tol: float,
    reduction: float,
    coef: Floats,
    theta: Floats,
    R: Floats,
    members: Integers,
    size: int,
) -> tuple[Floats, int, Floats]:
    """`descend` at each level. Returns the Lasso's factor, its size, and a row for each level.

    A row holds the `Gap`'s proven, square, penalty, shrink and active, then θ, then the coefficients.
    """
    X, groups, y, coef, theta, members = borrowed((X, groups, y, coef, theta, members))
    rows, step = np.empty((len(levels), MEASURES + len(y) + len(coef))), np.empty(len(coef))
    scratch, spent = scratch_for(groups, y, coef), 0.0
    for i in range(len(levels)):
        # On the Lasso's old support one Newton step is exact. Where that costs many sweeps, extrapolate instead.
        newton_first = size > 0 and (i < 2 or size * size < len(X.values))
        if i >= 2 and not newton_first:
            stretch = (levels[i] - levels[i - 1]) / (levels[i - 1] - levels[i - 2])
            if 0 < stretch < 2:
                _continue_line(X, groups, rows[i - 2, MEASURES + len(y) :], stretch, coef, theta, step)
        R, size, spent, gap = descend(
            X, groups, y, levels[i], tol, reduction, coef, theta, R, members, size, spent, newton_first, scratch
        )
        rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3] = gap.proven, gap.square, gap.penalty, gap.shrink
        rows[i, 4] = gap.active
        assign(rows[i, MEASURES : MEASURES + len(y)], theta)
        assign(rows[i, MEASURES + len(y) :], coef)
        stay_interruptible(X, i)
    return R, size, rows


@leaf
def _continue_line(
    X: Columns, groups: Groups, before: Floats, stretch: float, coef: Floats, theta: Floats, step: Floats
) -> None:
    """Go on along the line from `before` to `coef`. A group that would pass through zero stops there."""
    for g in range(len(groups.weights)):
        at = slice(groups.starts[g] * X.responses, groups.starts[g + 1] * X.responses)
        b, old, move = coef[at], before[at], step[at]
        passes = (1 + stretch) * dot(b, b) <= stretch * dot(b, old)
        for i in range(len(b)):
            move[i] = -b[i] if passes or b[i] == 0 else stretch * (b[i] - old[i])
            b[i] += move[i]
    add_whole_fit(theta, -1.0, X, step)
