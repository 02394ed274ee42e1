"""The terms that act on each coefficient alone: an ℓ1 term, a ridge term and bounds."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Floats, Integers


class Separable(NamedTuple):
    """Σ slope_i |b_i| + ridge_i b_i²/2, for lower ≤ b ≤ upper."""

    slopes: Floats
    ridges: Floats
    lower: Floats
    upper: Floats

    def restricted(self, columns: Integers) -> "Separable":
        return Separable(*(field[columns] for field in self))

    def project(self, coef: Floats) -> Floats:
        """The nearest coefficients within the bounds."""
        return np.minimum(np.maximum(coef, self.lower), self.upper) + 0.0  # Adding zero turns −0 into 0.

    def values(self, coef: Floats) -> Floats:
        """Each coefficient's term, whatever the bounds."""
        return np.asarray((self.slopes + self.ridges * np.abs(coef) / 2) * np.abs(coef))

    def beyond_slopes(self, correlation: Floats) -> tuple[Floats, Floats]:
        """How much of each correlation the slope does not hold back, and how far the bound lets b go that way."""
        room = np.where(correlation > 0, self.upper, -self.lower)
        return np.where(room > 0, np.maximum(np.abs(correlation) - self.slopes, 0.0), 0.0), room

    def conjugates(self, pulls: Floats, room: Floats) -> Floats:
        """The most that pull·t − ridge·t²/2 can be for 0 ≤ t ≤ room."""
        best = np.minimum(np.divide(pulls, self.ridges, out=np.full_like(pulls, math.inf), where=self.ridges > 0), room)
        finite = np.where(best < math.inf, best, 0.0)
        return np.where((best == math.inf) & (pulls > 0), math.inf, finite * (pulls - self.ridges * finite / 2))
