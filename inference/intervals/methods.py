"""What each way of estimating contrasts returns, and the two that need no estimated scores."""

import math
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import Floats, length, rank_cutoff
from lassoproof.inference import paper
from lassoproof.inference.intervals.initial import InitialFit

#: Contrasts, a row each.
Rows: TypeAlias = "sp.csr_array[np.float64]"


class Estimates(NamedTuple):
    """A contrast that the design cannot separate from other coefficients has nan for its estimate."""

    estimate: Floats
    #: A row for each contrast: the covariance of the estimates is `root @ root.T`.
    root: Floats


class Method(Protocol):
    #: The initial fit, its degrees of freedom, and the level of the noise.
    coef: Floats
    nu: float
    sigma: float
    #: The degrees of freedom of the t and F distributions.
    df: float

    def separately(self, a: Rows) -> Estimates:
        """Each contrast as it would be estimated alone."""

    def jointly(self, a: Rows) -> Estimates:
        """Estimates that are linear in `a`, so that a joint test does not depend on how it is written."""


class LeastSquares:
    """With few columns the score can be orthogonal to all others. The initial fit then cancels, and t is exact."""

    def __init__(self, X: Floats, y: Floats) -> None:
        left, values, right = np.linalg.svd(X, full_matrices=False)
        kept = values > rank_cutoff(X) * values[0]
        self.inverse, self.null_space = right[kept].T / values[kept], right[~kept].T
        projection = left[:, kept].T @ y
        self.coef = self.inverse @ projection
        self.nu = float(kept.sum())
        self.df = len(y) - self.nu
        self.sigma = length(y - left[:, kept] @ projection) / math.sqrt(self.df) if self.df else math.nan

    def separately(self, a: Rows) -> Estimates:
        estimable = (np.abs(a @ self.null_space) < 1e-8).all(axis=1)
        return Estimates(np.where(estimable, a @ self.coef, np.nan), self.sigma * (a @ self.inverse))

    jointly = separately


class KnownCovariance:
    """Bellec and Zhang (2.2), with the noise estimated from the residual."""

    def __init__(self, X: Floats, y: Floats, initial: InitialFit, Sigma: Floats) -> None:
        self.X, self.y, self.coef, self.Sigma = X, y, initial.coef, Sigma
        self.sigma, self.nu, self.df = initial.sigma, initial.nu, len(y) - 1.0

    def separately(self, a: Rows) -> Estimates:
        fit, direction = self._prepared(a)
        scores = direction.score(self.X)
        factor = paper.known_standard_error(fit, direction) / np.linalg.norm(scores, axis=1)
        return Estimates(paper.known_estimate(fit, direction), factor[:, None] * scores)

    def jointly(self, a: Rows) -> Estimates:
        """(2.2) with a matrix of scores Z = XΣ⁻¹aᵀ(aΣ⁻¹aᵀ)⁻¹, on which the residual is regressed."""
        fit, direction = self._prepared(a)
        scores = self.X @ np.linalg.solve(direction.a @ direction.precision_a.T, direction.precision_a).T
        inverse = np.linalg.pinv(scores)
        step = inverse @ fit.residual
        noise = paper.known_noise(fit, fit.residual @ scores @ step, len(step))
        return Estimates(a @ fit.coef + step / fit.adjustment, inverse * noise)

    def _prepared(self, a: Rows) -> tuple[paper.Fit, paper.Direction]:
        return paper.Fit(self.X, self.y, self.coef, self.nu), paper.Direction.of(a.toarray(), self.Sigma)
