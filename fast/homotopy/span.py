"""The QR factors of a set of columns that changes by one column at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr_delete, solve_triangular

from lassoproof.arrays import Floats, length

#: A sum below this share of the size of its terms is rounding.
NOISE = 3e-14


@dataclass(frozen=True, eq=False)
class Span:
    """Q R is the matrix of the columns named by `keys`, each divided by its entry of `sizes`."""

    Q: Floats
    R: Floats
    keys: tuple[int, ...] = ()
    sizes: tuple[float, ...] = ()
    #: Whether a column added since the last removal lay in the span of the others, but for rounding.
    singular: bool = False

    @staticmethod
    def empty(rows: int) -> "Span":
        return Span(np.zeros((rows, 0)), np.zeros((0, 0)))

    def add(self, key: int, column: Floats, size: float) -> "Span":
        inside, outside = self._split(column / size)
        distance, k = length(outside), len(self.keys)
        singular = self.singular or distance <= NOISE * (1 + length(self._solve(inside)))
        Q, R = np.empty((len(column), k + 1), order="F"), np.zeros((k + 1, k + 1), order="F")
        Q[:, :k], Q[:, k] = self.Q, outside / (distance or 1.0)
        R[:k, :k], R[:k, k], R[k, k] = self.R, inside, distance or NOISE
        return Span(Q, R, (*self.keys, key), (*self.sizes, size), singular)

    def remove(self, key: int) -> "Span":
        place, k = self.keys.index(key), len(self.keys) - 1
        Q, R = qr_delete(self.Q, self.R, place, which="col", check_finite=False)
        keys, sizes = self.keys[:place] + self.keys[place + 1 :], self.sizes[:place] + self.sizes[place + 1 :]
        # From a square Q, SciPy returns the full factors.
        return Span(np.asarray(Q[:, :k], np.float64), np.asarray(R[:k], np.float64), keys, sizes)

    def least_squares(self, y: Floats) -> tuple[Floats, Floats]:
        """The coefficient of each column, and the residual."""
        inside, outside = self._split(y)
        return self._solve(inside) / np.array(self.sizes), outside

    def _split(self, vector: Floats) -> tuple[Floats, Floats]:
        """vector = Q·inside + outside. The second pass makes `outside` orthogonal to Q however short it is."""
        inside = self.Q.T @ vector
        outside = vector - self.Q @ inside
        rest = self.Q.T @ outside
        return inside + rest, outside - self.Q @ rest

    def _solve(self, inside: Floats) -> Floats:
        return np.asarray(solve_triangular(self.R, inside, check_finite=False), dtype=np.float64)
