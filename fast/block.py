"""Some groups of X, copied so that each column is contiguous, and the state of the solve on them."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Design, Floats, Integers
from lassoproof.fast.columns import Columns, Groups
from lassoproof.fast.curvature import WIDEST, measure
from lassoproof.fast.grouping import NONE, columns_of, grouping
from lassoproof.fast.jit import entry
from lassoproof.fast.levels import MEASURES, solve_levels
from lassoproof.fast.store import Store
from lassoproof.fast.vectors import aligned, clear
from lassoproof.penalty import Penalty
from lassoproof.solution import Path

_NO_FACTOR = np.empty((0, 0))


class Fit(NamedTuple):
    """A solution of ‖y − Xb‖²/2 + level·Σ w_j ‖b_j‖_q. This is n times the paper's objective, with level = n·lam."""

    level: float
    coef: Floats  # p × k
    theta: Floats  # The dual point, response by response.
    gap: float
    square: float  # ‖y − Xb‖²
    penalty: float
    shrink: float  # The factor that makes θ feasible.
    active: float = math.inf  # At least the number of groups that are not zero.


class Fits(NamedTuple):
    """The solutions at a run of levels, a row each."""

    columns: Integers
    measures: Floats  # A `Fit`'s gap, square, penalty, shrink and active.
    thetas: Floats
    coefs: Floats  # For `columns`.

    def first(self, count: int) -> "Fits":
        return Fits(self.columns, self.measures[:count], self.thetas[:count], self.coefs[:count])

    def write(self, path: Path, start: int, n: int, scale: float) -> slice:
        """Fill in the path's rows from `start`, with gaps over `scale`, and return those rows."""
        rows = slice(start, start + len(self.coefs))
        gaps, squares, penalties = self.measures.T[:3]
        _scatter(self.coefs, self.columns, path.coefs[rows].reshape(len(gaps), -1), path.coefs[0, 0].size)
        path.objectives[rows], path.gaps[rows] = squares / (2 * n) + path.lams[rows] * penalties, gaps / scale
        return rows

    def one(self, row: int, level: float, p: int) -> Fit:
        values = self.coefs[row].reshape(len(self.columns), -1)
        coef = np.zeros((p, values.shape[1]))
        coef[self.columns] = values
        return Fit(level, coef, self.thetas[row], *self.measures[row].tolist())


@entry
def _scatter(coefs: Floats, columns: Integers, out: Floats, k: int) -> None:
    """Write each row of coefficients for `columns` as a row for all the columns."""
    for row in range(len(out)):
        clear(out[row])
        for t in range(k):
            for j in range(len(columns)):
                out[row, np.uintp(columns[j] * k + t)] = coefs[row, np.uintp(j * k + t)]


class Block:
    """`chosen` are the groups that it holds, and `columns` their columns. All other coefficients are zero."""

    X: Columns
    groups: Groups

    def __init__(self, X: Design, y: Floats, penalty: Penalty) -> None:
        self.store, self.penalty, self.grouping, self.k = Store(X), penalty, grouping(penalty), penalty.responses
        self.n, self.p = X.shape
        rotated = penalty.q == 2 and len(self.grouping.order)
        self.width = min(int(penalty.sizes.max()), WIDEST) if rotated else 1
        self.chosen = self.columns = NONE
        self.restart(y)

    def restart(self, y: Floats) -> None:
        """Keep the columns, and begin again from zero for another response."""
        self.y, self.theta, self.coef = y.T.flatten(), aligned(y.size), np.zeros((len(self.columns), self.k))
        self.theta[:] = self.y
        self.trend, self.reached, self.stride = np.empty(self.coef.size), math.nan, math.nan
        self.R, self.members, self.size = _NO_FACTOR, np.empty(min(self.n, self.p), np.intp), 0

    def solve(self, levels: Floats, tol: float, reduction: float = 0.0) -> Fits:
        """The solutions on these groups, starting from the last one."""
        state = self.coef.ravel(), self.theta, self.R, self.members, self.size, self.trend, self.reached, self.stride
        self.R, self.size, self.stride, rows = solve_levels(self.X, self.groups, self.y, levels, tol, reduction, *state)
        self.reached, middle = float(levels[-1]), MEASURES + len(self.y)
        return Fits(self.columns, rows[:, :MEASURES], rows[:, MEASURES:middle], rows[:, middle:])

    def go_back(self, fits: Fits, levels: Floats, row: int) -> None:
        """Return to one of the solutions that `solve` has just given, with the trend towards the next."""
        if row + 1 < len(levels):
            self.coef.ravel()[:], self.theta[:] = fits.coefs[row], fits.thetas[row]
            self.trend = fits.coefs[row + 1] - fits.coefs[row]
            self.reached, self.stride = float(levels[row]), float(levels[row + 1] - levels[row])

    def needed(self) -> Integers:
        """The groups that must stay: the active ones, and those in the Lasso's factor."""
        if not len(self.chosen):
            return NONE
        used = self.coef.ravel() != 0
        used[self.members[: self.size]] = True
        return np.compress(np.logical_or.reduceat(used, self.groups.starts[:-1] * self.k), self.chosen)

    def change(self, staying: Integers, joining: Integers) -> None:
        """Keep the groups at the rising places `staying`, and add the groups `joining` after them."""
        kept = columns_of(NONE, self.groups.starts, staying)[0] if len(staying) else NONE
        self.chosen = np.concatenate([self.chosen[staying], joining]) if len(staying) else joining
        self.columns, starts = columns_of(self.grouping.order, self.grouping.starts, self.chosen)
        m, k = len(self.columns), self.k
        coef, trend, sizes = np.zeros((m, k)), np.zeros(m * k), np.empty(len(self.chosen))
        measures = squares, lengths, curvatures, bases = [np.empty(m * each) for each in (1, k, k, self.width)]
        if len(kept):
            old = self.X.squares, self.X.lengths, self.groups.curvatures, self.groups.bases
            for target, source in zip((coef, trend, *measures), (self.coef, self.trend, *old), strict=True):
                target.reshape(m, -1)[: len(kept)] = source.reshape(len(self.coef), -1).take(kept, axis=0)
            sizes[: len(staying)] = self.groups.sizes[staying]
            self.members[: self.size] = kept.searchsorted(self.members[: self.size])
            del self.X  # It must not outlive the store's buffer.
        self.coef, self.trend = coef, trend
        self.X = Columns(*self.store.hold(self.columns, kept), squares, lengths, self.n, k)
        weights = self.grouping.weights[self.chosen]
        self.groups = Groups(starts, weights, self.penalty.q, self.penalty.dual_q, sizes, curvatures, bases)
        measure(self.X, self.groups, len(staying))
