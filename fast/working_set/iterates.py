"""The kernels' solutions, and how they become rows of a `Path`."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Floats, Integers
from lassoproof.fast.jit import entry
from lassoproof.fast.simd.vectors import clear
from lassoproof.solution import Path


class Iterate(NamedTuple):
    """A solution of ‖y − Xb‖²/2 + n_lam·Σ w_j ‖b_j‖_q. This is n times the paper's objective, with n_lam = n·lam."""

    n_lam: float
    coef: Floats  # p × k
    theta: Floats  # The dual point, response by response.
    gap: float
    square: float  # ‖y − Xb‖²
    penalty: float
    shrink: float  # The factor that makes θ feasible.
    active: float = math.inf  # At least the number of groups that are not zero.


class Iterates(NamedTuple):
    """The solutions at a run of n_lams, a row each."""

    columns: Integers
    measures: Floats  # A `Iterate`'s gap, square, penalty, shrink and active.
    thetas: Floats
    coefs: Floats  # For `columns`.

    def first(self, count: int) -> "Iterates":
        return Iterates(self.columns, self.measures[:count], self.thetas[:count], self.coefs[:count])

    def write(self, path: Path, start: int, n: int, scale: float) -> slice:
        """Fill in the path's rows from `start`, with gaps over `scale`, and return those rows."""
        rows = slice(start, start + len(self.coefs))
        gaps, squares, penalties = self.measures.T[:3]
        _scatter(self.coefs, self.columns, path.coefs[rows].reshape(len(gaps), -1), path.coefs[0, 0].size)
        path.objectives[rows], path.gaps[rows] = squares / (2 * n) + path.lams[rows] * penalties, gaps / scale
        return rows

    def one(self, row: int, n_lam: float, p: int) -> Iterate:
        values = self.coefs[row].reshape(len(self.columns), -1)
        coef = np.zeros((p, values.shape[1]))
        coef[self.columns] = values
        return Iterate(n_lam, coef, self.thetas[row], *self.measures[row].tolist())


@entry
def _scatter(coefs: Floats, columns: Integers, out: Floats, k: int) -> None:
    """Write each row of coefficients for `columns` as a row for all the columns."""
    for row in range(len(out)):
        clear(out[row])
        for t in range(k):
            for j in range(len(columns)):
                out[row, np.uintp(columns[j] * k + t)] = coefs[row, np.uintp(j * k + t)]
