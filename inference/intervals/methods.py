"""What each way of estimating contrasts returns, and the two that need no estimated scores."""

import math
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from lassoproof.arrays import Floats
from lassoproof.inference import paper
from lassoproof.inference.intervals.initial import InitialFit

Rows: TypeAlias = "sp.csr_array[np.float64]"  # contrasts, a row each


class Estimates(NamedTuple):
    """A contrast that the design cannot separate from other coefficients has nan for its estimate."""

    estimate: Floats
    root: (
        Floats  # a row for each contrast, whose length is the standard error; jointly, root @ root.T is the covariance
    )
    df: Floats | float  # of the t or F distribution: for each contrast, or for all
    # A row for each contrast, of squared length the share of its variance that constant noise does not explain. The
    # products of the rows are that share of the correlations.
    uneven: Floats | None = None


class Method(Protocol):
    name: str
    coef: Floats  # the initial fit
    nu: float  # its degrees of freedom
    sigma: float  # the standard deviation of the noise
    df: float  # the degrees of freedom of sigma
    most_hypotheses: float  # in a joint test

    def separately(self, a: Rows) -> Estimates:
        """Each contrast as it would be estimated alone."""

    def jointly(self, a: Rows) -> Estimates:
        """Estimates that are linear in `a`, so that a joint test does not depend on how it is written."""


class LeastSquares:
    """With few columns the score can be orthogonal to all others, and the initial fit cancels. X has full rank."""

    name = "least squares"
    most_hypotheses = math.inf

    def __init__(self, X: Floats, y: Floats) -> None:
        n, p = X.shape
        basis, triangle = scipy.linalg.qr(X, mode="economic")
        self.basis: Floats = np.asarray(basis)
        self.inverse = scipy.linalg.solve_triangular(triangle, np.eye(p))
        projection = self.basis.T @ y
        residual = y - self.basis @ projection
        self.fit = InitialFit(self.inverse @ projection, residual, p, np.ones(p, dtype=bool), self.basis)
        self.coef, self.sigma, self.nu, self.df = self.fit.coef, self.fit.sigma, float(p), float(n - p)

    def separately(self, a: Rows) -> Estimates:
        return Estimates(np.asarray(a @ self.coef), self.sigma * np.asarray(a @ self.inverse) @ self.basis.T, self.df)

    jointly = separately


class KnownCovariance:
    """Bellec and Zhang (2.2), with the noise estimated from the residual."""

    name = "the de-biased Lasso with known Σ"

    def __init__(self, X: Floats, y: Floats, initial: InitialFit, Sigma: Floats) -> None:
        self.X, self.y, self.coef, self.Sigma = X, y, initial.coef, Sigma
        self.sigma, self.nu, self.df = initial.sigma, initial.nu, len(y) - 1.0
        self.most_hypotheses = self.df / 4

    def separately(self, a: Rows) -> Estimates:
        fit, direction = self._prepared(a)
        scores = direction.score(self.X)
        factor = paper.known_standard_error(fit, direction) / np.linalg.norm(scores, axis=1)
        return Estimates(paper.known_estimate(fit, direction), factor[:, None] * scores, self.df)

    def jointly(self, a: Rows) -> Estimates:
        """(2.2) with a matrix of scores Z = XΣ⁻¹aᵀ(aΣ⁻¹aᵀ)⁻¹, on which the residual is regressed."""
        fit, direction = self._prepared(a)
        scores = self.X @ np.linalg.solve(direction.a @ direction.precision_a.T, direction.precision_a).T
        inverse = np.linalg.pinv(scores)
        step = inverse @ fit.residual
        noise = paper.known_noise(fit, fit.residual @ scores @ step, len(step))
        return Estimates(a @ fit.coef + step / fit.adjustment, inverse * noise, self.df)

    def _prepared(self, a: Rows) -> tuple[paper.Fit, paper.Direction]:
        return paper.Fit(self.X, self.y, self.coef, self.nu), paper.Direction.of(a.toarray(), self.Sigma)
