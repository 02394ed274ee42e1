"""The Lasso's exact finish: Newton's method on the non-zero coefficients, with their signs held.

`members[:size]` are linearly independent columns, in the order of the factor R. θ follows each step, and is never
recomputed from the rounded coefficients, so it ends as a dual point that is exact to its own rounding.
"""

import math

import numpy as np

from lassoproof.arrays import Floats, Integers
from lassoproof.fast.jit import kernel
from lassoproof.fast.kernels.cholesky import solve_lower, solve_upper
from lassoproof.fast.kernels.columns import Columns, add_whole_fit, column_dots, stay_interruptible
from lassoproof.fast.kernels.members import first_zero, join_all, leave
from lassoproof.fast.simd.lanes import spans
from lassoproof.fast.simd.vectors import aligned_rows, assign, clear, support


@kernel
def finish_lasso(
    X: Columns, limits: Floats, coef: Floats, theta: Floats, R: Floats, members: Integers, size: int
) -> int:
    """Go to the minimum over the coefficients that keep their signs, and return how many those are."""
    work, moved = aligned_rows(2, len(R)), np.empty(len(coef))
    z, step = work[0], work[1]
    clear(z)
    for place in range(size - 1, -1, -1):
        if coef[members[place]] == 0:
            size = leave(R, members, size, place, z)
    if support(coef) > size:
        size = join_all(X, limits, coef, theta, R, members, size)

    # The step is R⁻¹z, where Rᵀz is the objective's downward slope.
    column_dots(X, members[:size], theta.reshape(1, len(theta)), work)
    for place in range(size):
        z[place] -= math.copysign(limits[members[place]], coef[members[place]])
    solve_lower(R, size, work[:1])
    clear(moved)
    while size:
        assign(step, z)
        solve_upper(R, size, step)
        length, blocker = first_zero(limits, coef, members[:size], step, 1.0)
        for place in range(size):
            j = members[place]
            move = -coef[j] if place == blocker else length * step[place]
            coef[j] += move
            moved[j] += move
        if blocker < 0:
            break
        for at in spans(size):
            z[at] *= 1 - length
        size = leave(R, members, size, blocker, z)
        stay_interruptible(X, size)
    add_whole_fit(theta, -1.0, X, moved)
    return size
