"""The ℓ1-ℓq regression on a user's data: with an intercept, sample weights and scaling, on the user's scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof import Penalty, Problem, Solution, fast
from lassoproof.arrays import Design, Floats
from lassoproof.inference.standardise import standardise
from lassoproof.validation import as_design, as_response, as_shaped, require_finite


@dataclass(frozen=True, eq=False)
class Sample:
    """Validated rows. Their weights are relative, and None stands for equal ones."""

    X: Design
    y: Floats
    weight: Floats | None = None

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None) -> "Sample":
        X = as_design(X)
        require_finite("X", X)
        y = as_response(y, X.shape[0])
        if sample_weight is None:
            return cls(X, y)
        weight = as_shaped("sample_weight", sample_weight, y.shape)
        if (weight < 0).any():
            raise ValueError(f"sample_weight must be at least 0, but it has {weight.min()}")
        return cls(X, y, weight)

    def rows(self, index: Any) -> "Sample":
        return Sample(self.X[index], self.y[index], None if self.weight is None else self.weight[index])


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`coef` and `intercept` are on the user's scale. `solution` is that of `problem`, which the solver was given."""

    coef: Floats
    intercept: float
    problem: Problem
    solution: Solution


@dataclass(frozen=True, eq=False)
class Prepared:
    """A problem without an intercept, and what takes its coefficients back to the user's scale."""

    X: Design
    y: Floats
    penalty: dict[str, Any]
    x_mean: Floats
    x_scale: Floats
    y_mean: float

    def problem(self, lam: float) -> Problem:
        return Problem(self.X, self.y, lam, **self.penalty)

    def solve(self, lam: float, tol: float) -> FittedModel:
        problem = self.problem(lam)
        solution = fast.solve(problem, tol=tol)
        coef, intercept = self._restore(solution.coef)
        return FittedModel(coef, float(intercept), problem, solution)

    def path(self, lams: Floats, tol: float) -> tuple[Floats, Floats]:
        """A row of coefficients, and an intercept, for each of `lams`."""
        return self._restore(fast.path(self.X, self.y, lams, tol=tol, **self.penalty).coefs)

    def _restore(self, solved: Floats) -> tuple[Floats, Floats]:
        p = len(self.x_scale)
        coef = solved[..., :p] / self.x_scale
        # Past column p stands the coefficient of the column of ones, if there is one.
        return coef, self.y_mean - coef @ self.x_mean + solved[..., p:].sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Model:
    """Minimise Σ s_i (y_i − c − x_i·b)² / (2 Σ s_i) + lam Σ w_j ‖D_j b_j‖_q over c and b.

    The s_i are the sample weights, and D holds the columns' standard deviations if `standardize`, or else ones.
    """

    q: float = 2.0
    groups: Any = None
    weights: Any = None
    fit_intercept: bool = True
    standardize: bool = True

    def prepare(self, sample: Sample) -> Prepared:
        if sample.weight is not None:
            if not sample.weight.any():
                raise ValueError("sample_weight is zero in every row of a fit; at least one weight must be positive")
            # A column must count as constant even if it varies in rows of no weight.
            sample = sample if sample.weight.all() else sample.rows(np.flatnonzero(sample.weight))
        share = None if sample.weight is None else sample.weight / sample.weight.mean()
        data = standardise(sample.X, sample.y, share, center=self.fit_intercept, scale=self.standardize)
        X, penalty = data.X, {"q": self.q, "groups": self.groups, "weights": self.weights}
        if self.fit_intercept and not isinstance(X, np.ndarray):
            # A sparse X is not centred, so an unpenalised column of ones carries the intercept.
            ones = np.ones(len(data.y)) if share is None else np.sqrt(share)
            rest = Penalty(X.shape[1], **penalty)
            penalty |= {"groups": np.append(rest.index, len(rest.labels)), "weights": np.append(rest.weights, 0.0)}
            X = sp.csc_array(sp.hstack([X, sp.csc_array(ones[:, None])]))
        return Prepared(X, data.y, penalty, data.x_mean, data.x_scale, float(data.y_mean))
