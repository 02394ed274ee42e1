"""Scores for a contrast whose columns depend a little on many others, on which y depends too.

The nodewise Lasso shrinks each such dependence, and the initial fit shrinks y's. The bias is the sum of the products,
and can be several standard errors. Refitting the score by least squares removes it, but widens the interval by up to
two times. So a score is refitted only where the data hint at shared columns.
"""

import math

import numpy as np
import scipy.linalg

from lassoproof.arrays import Booleans, Floats, Integers
from lassoproof.inference.intervals.initial import InitialFit

# The mean and standard deviation of (|Z| − 1)₊² for a standard normal Z.
_EXCESS_MEAN, _EXCESS_SD = 0.15068, 0.49674
# The evidence, in standard deviations, at which the refit starts, and how much more completes it. About a quarter of
# unconfounded columns pass: a needless refit only costs width, where a missed one misleads. That cost grows with p/n,
# and so does the start.
_START, _RAMP = (0.2, 0.8), 0.25
# The refit misses some confounders, whose bias has the same sign as what it removed. So the score goes past it.
_FULL = 1.15


class Confounding:
    """Looks at X less its first principal `component`, on which every score is exact anyway."""

    def __init__(self, X: Floats, fit: InitialFit, component: Floats) -> None:
        self.columns = np.ascontiguousarray(X.T)
        self.rest = self.columns - np.outer(component @ X, component)
        self.lengths = np.maximum(np.linalg.norm(self.rest, axis=1), 1e-6)
        self.free = fit.free
        # Each column's t statistic for y is (fitted + unfitted) / length.
        self.fitted = fit.coef * self.lengths**2 / fit.sigma
        self.unfitted = self.rest @ fit.residual / (fit.adjustment * fit.sigma)
        self.start = float(np.clip(math.log2(X.shape[1] / (1.5 * len(X))), *_START))

    def share(self, own: Integers, a: Floats) -> Floats:
        """How far to move each contrast's score towards its refit. Its entries `a` lie on the columns `own`.

        The evidence is a weighted sum, over the other columns, of the excess in their squared correlation with the
        contrast's least-squares score on `own`.
        """
        z, slopes, outside = self._partial_correlations(own, a)
        # How much a column may matter to y, beside `own`. With no sign, the choice cannot follow the estimate's noise.
        t = (self.fitted + self.unfitted - (self.unfitted[own][:, None] @ slopes)[:, 0]) / self.lengths
        weights = (outside & ~self.free) * (0.5 + t**2)
        excess = np.vecdot(np.maximum(np.abs(z) - 1, 0) ** 2 - _EXCESS_MEAN, weights)
        evidence = excess / (_EXCESS_SD * np.maximum(np.linalg.norm(weights, axis=1), 1e-6))
        return np.asarray(_FULL * np.clip((evidence - self.start) / _RAMP, 0, 1))

    def _partial_correlations(self, own: Integers, a: Floats) -> tuple[Floats, Floats, Booleans]:
        """For each contrast and column: that z-score, its slopes on `own`, and whether they leave any of it."""
        (count, size), n = own.shape, self.rest.shape[1]
        products = (self.rest[own.ravel()] @ self.rest.T).reshape(count, size, -1)
        inverse = np.linalg.inv(np.take_along_axis(products, own[:, None], axis=2) + 1e-10 * n * np.eye(size))
        slopes = inverse @ products
        unexplained = self.lengths**2 - np.einsum("ijk,ijk->ik", products, slopes)
        outside = unexplained > 1e-6 * n
        variance = np.vecdot(a, (inverse @ a[..., None])[..., 0])[:, None] * np.where(outside, unexplained, 1)
        z = (a[:, None] @ slopes)[:, 0] * np.sqrt(max(n - size - 2, 0) / variance)
        return z, slopes, outside

    def refit(self, columns: Integers, scores: Floats, selected: Integers, spanned: float) -> Floats:
        """Each column's least-squares score on the others that are most correlated with its nodewise score.

        Those are the ones that the nodewise Lasso `selected`, and the next to enter, up to a quarter of the rows. A
        column gets nan if they leave less than `spanned` of it.
        """
        p, n = self.columns.shape
        refits = np.empty_like(scores)
        for row, (j, count) in enumerate(zip(columns, selected, strict=True)):
            closeness = np.abs(self.columns @ scores[row])
            closeness[j] = -1
            count = min(max(count, int(min(n / 4, 6 * math.sqrt(n))), 1), p - 1)
            others, x = self.columns[np.argpartition(closeness, -count)[p - count :]], self.columns[j]
            factor = scipy.linalg.cho_factor(others @ others.T + 1e-10 * n * np.eye(count), check_finite=False)
            residual = x - scipy.linalg.cho_solve(factor, others @ x, check_finite=False) @ others
            refits[row] = residual / (residual @ x) if residual @ residual > n * spanned**2 else np.nan
        return refits
