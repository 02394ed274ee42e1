"""Block coordinate descent on a model, with Anderson's extrapolation.

For the move Δ so far, d is −ZΔ and `lean` is ⟨d, ones⟩. The model's downward slope is then c + Zᵀd − lean·leans.
"""

import numpy as np

from lassoproof.arrays import Floats, Integers
from lassoproof.fast.composite.model import LocalModel, products
from lassoproof.fast.composite.terms import Terms, coordinate_map, group_map, penalty_value
from lassoproof.fast.jit import kernel, leaf
from lassoproof.fast.kernels.acceleration import anderson_step
from lassoproof.fast.kernels.columns import (
    Columns,
    add_column,
    add_fit,
    add_whole_fit,
    column_dot,
    stay_interruptible,
)
from lassoproof.fast.simd.lanes import part
from lassoproof.fast.simd.vectors import add, assign, clear, dot

DEPTH = 5  # The sweeps between one extrapolation and the next.
ROWS_A_STEP = 200  # A step through a Gram matrix costs about as much as one on this many rows.


@kernel
def sweep_until(
    model: LocalModel,
    terms: Terms,
    chosen: Integers,
    enough: float,
    most: int,
    x: Floats,
    vectors: Floats,
    work: Floats,
) -> int:
    """Sweep from Δ = 0 until a move is `enough` times the first, or `most` times. Returns how many times that was."""
    d, fit = part(vectors[0], 0, model.Z.n), part(vectors[1], 0, model.Z.n)
    moves, ends, lean, first = np.empty((DEPTH, len(x))), np.empty((DEPTH, len(x))), 0.0, 0.0
    clear(d)
    for count in range(most):
        row = count % DEPTH
        assign(moves[row], x)
        lean, moved = _sweep(model, terms, chosen, x, d, lean, work)
        first = max(first, moved)
        if not moved > enough**2 * first:
            return count + 1
        assign(ends[row], x)
        add(moves[row], -1.0, x)
        if row == DEPTH - 1 and count + 1 < most:
            anderson_step(moves, ends)
            lean = _step_if_lower(model, terms, ends[-1], ends[0], x, d, lean, fit)
        stay_interruptible(model.Z, count + 1)
    return most


@leaf
def _sweep(
    model: LocalModel, terms: Terms, chosen: Integers, x: Floats, d: Floats, lean: float, work: Floats
) -> tuple[float, float]:
    """Step on each chosen group in turn. Returns the new lean, and the squared length of the moves."""
    Z, moved = model.Z, 0.0
    for g in chosen:
        if terms.limits[g] > 0:
            lean, square = _group_step(model, terms, g, x, d, lean, work)
            moved += square
            continue
        for j in range(terms.starts[g], terms.starts[g + 1]):
            pull = model.c[j] + column_dot(Z, j, d) - lean * model.leans[j] + Z.squares[j] * x[j]
            new = coordinate_map(terms, j, pull, Z.squares[j]) if Z.squares[j] > 0 else 0.0
            if new != x[j]:
                change, x[j] = new - x[j], new
                add_column(d, -change, Z, j)
                lean, moved = lean - change * model.leans[j], moved + Z.squares[j] * change**2
    return lean, moved


@leaf
def _group_step(
    model: LocalModel, terms: Terms, g: int, x: Floats, d: Floats, lean: float, work: Floats
) -> tuple[float, float]:
    """Proximal gradient steps on a group. If the model proves steeper than a step allowed for, the next is shorter.

    Through the group's Gram matrix a step does not read the columns, so several are taken.
    """
    Z, first, last = model.Z, terms.starts[g], terms.starts[g + 1]
    slopes, pulls, curvatures, new, move, pending = work[3], work[4], work[5], work[6], work[7], work[10]
    size, moves = last - first, part(move, first, last)
    narrow, opening = 1 < size <= model.grams.shape[1], 0.0
    products(Z, first, last, d, part(pulls, first, last))
    for j in range(first, last):
        slopes[j], pending[j] = model.c[j] + pulls[j] - lean * model.leans[j], 0.0
    for attempt in range(40):
        for j in range(first, last):
            curvatures[j], new[j] = model.factors[g] * Z.squares[j], x[j]
            pulls[j] = slopes[j] + curvatures[j] * x[j]
            if not curvatures[j] > 0:
                curvatures[j], pulls[j] = 1.0, 0.0
        # A rough map will do: its error is of second order in the move.
        group_map(terms, g, pulls, curvatures, 1e-2, new, work[8], work[9], work)
        square = along = bend = 0.0
        for j in range(first, last):
            move[j], x[j] = new[j] - x[j], new[j]
            pending[j] += move[j]
            along, square = along + move[j] * model.leans[j], square + curvatures[j] * move[j] ** 2
        if not square:
            break
        lean, opening = lean - along, max(opening, square)
        if not narrow:
            _subtract_fit(d, Z, first, last, moves)
            products(Z, first, last, d, part(pulls, first, last))
        for j in range(first, last):
            fall = dot(moves, model.grams[j]) if narrow else slopes[j] - (model.c[j] + pulls[j] - lean * model.leans[j])
            bend, slopes[j] = bend + fall * move[j], slopes[j] - fall
        if bend > 1.5 * square and model.factors[g] < size:
            model.factors[g] = min(model.factors[g] * bend / square, float(size))
        elif not narrow or square < 0.01 * opening or attempt * ROWS_A_STEP > Z.n:
            break
    if narrow and opening:
        _subtract_fit(d, Z, first, last, part(pending, first, last))
    return lean, opening


@leaf
def _subtract_fit(d: Floats, Z: Columns, first: int, last: int, move: Floats) -> None:
    add_fit(d, -1.0, Z, first, last, move)


@leaf
def _step_if_lower(
    model: LocalModel, terms: Terms, step: Floats, new: Floats, x: Floats, d: Floats, lean: float, fit: Floats
) -> float:
    """Take the step with the coefficients that are off zero and their bounds, if that lowers the model's objective."""
    gain = along = 0.0
    for j in range(len(x)):
        new[j] = x[j]
        if x[j] and terms.lower[j] < x[j] < terms.upper[j]:
            new[j] = min(max(x[j] + step[j], terms.lower[j]), terms.upper[j])
            if terms.slopes[j] > 0 and (new[j] > 0) != (x[j] > 0):
                new[j] = 0.0
        step[j] = new[j] - x[j]
        if step[j]:
            gain, along = gain + model.c[j] * step[j], along + model.leans[j] * step[j]
    clear(fit)
    add_whole_fit(fit, 1.0, model.Z, step)
    before = penalty_value(terms, x)
    gain += dot(d, fit) - lean * along - (dot(fit, fit) - along**2) / 2 + (before - penalty_value(terms, new))
    # Near the optimum the gain is below the rounding in its terms, and the step is still worth taking.
    if not gain > -1e-15 * before:
        return lean
    add(d, -1.0, fit)
    assign(x, new)
    return lean - along
