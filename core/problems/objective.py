"""What the objectives share: a loss in the residual y − Xb, and an ℓ1-ℓq penalty at some strength."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lassoproof.arrays import Booleans, Design, Floats, column_norms, dense_columns, length, rank_cutoff, unit_columns
from lassoproof.immutable import Immutable, read_only
from lassoproof.penalties.group_norm import Penalty
from lassoproof.precise import precise_residual
from lassoproof.validation import as_shaped, checked_correlation

LARGEST_CONDITION = 1e6
SMALLEST_STRENGTH = 1e-6


class DualPoint(NamedTuple):
    """A θ whose correlation Xᵀθ has ‖X_jᵀθ‖_q' ≤ n·strength·w_j for every group."""

    theta: Floats
    correlation: Floats
    strength: float


class Objective(Immutable):
    """loss(y − Xb) + strength·Σ w_j ‖b_j‖_q. X is held, not copied, so leave it unchanged while the problem is in use.

    The loss is ‖r‖²/(2n) or, for a `scaled` objective, ‖r‖/√n, which is ‖r‖²/(2nσ) + σ/2 at the best σ.
    """

    X: Design
    y: Floats
    penalty: Penalty
    strength: float
    scaled: bool
    n: int
    p: int
    coef_shape: tuple[int, ...]
    response_correlation: Floats

    def __init__(self, X: Design, y: Floats, penalty: Penalty, strength: float, *, scaled: bool = False) -> None:
        n, p = X.shape
        self._set(X=X, y=read_only(y), penalty=penalty, strength=strength, scaled=scaled, n=n, p=p)
        self._set(coef_shape=(p, *y.shape[1:]), response_correlation=read_only(checked_correlation(X, y)))

    def __repr__(self) -> str:
        sizes = f"n={self.n}, p={self.p}, groups={len(self.penalty.labels)}, q={self.penalty.q:g}"
        return f"<{type(self).__name__}: {sizes}, {self._setting()}>"

    def _setting(self) -> str:
        return f"{'lam0' if self.scaled else 'lam'}={self.strength:g}"

    # The primal problem

    def residual(self, coef: Any) -> Floats:
        """y − Xb, in extended precision where large terms cancel."""
        coef = as_shaped("coef", coef, self.coef_shape)
        if (self.column_norms @ np.abs(coef)).sum() > 1e3 * length(self.y):
            return precise_residual(self.X, self.y, coef)
        return np.asarray(self.y - self.X @ coef)

    def residual_loss(self, residual: Floats) -> float:
        mean_square = float(np.vdot(residual, residual)) / self.n
        return math.sqrt(mean_square) if self.scaled else mean_square / 2

    def objective(self, coef: Any) -> float:
        """The value minimised, which is infinite if an excluded group is not zero."""
        coef = as_shaped("coef", coef, self.coef_shape)
        penalty = self.penalty.value(coef)
        return self.residual_loss(self.residual(coef)) + (self.strength * penalty if penalty < math.inf else penalty)

    @property
    def objective_at_zero(self) -> float:
        return self.residual_loss(self.y)

    def infeasibility(self, coef: Floats) -> float:
        """How far coef is from meeting the constraints, relative to their size."""
        return 0.0

    @property
    def max_active(self) -> int:
        """Some optimum has no more active groups than this (Liu and Zhang, section 2)."""
        return self.y.size

    # The dual problem

    @property
    def dual_design(self) -> Design:
        """X, with a further row for each equality constraint on b."""
        return self.X

    def with_multipliers(self, theta: Floats) -> Floats:
        """θ, with the best multiplier for each further row of `dual_design`."""
        return theta

    def dual_strengths(self, coef: Floats, theta: Floats) -> list[float]:
        """The strengths at which to seek a dual point near θ."""
        return [self.strength]

    def duality_gap(self, coef: Floats, residual: Floats, dual: DualPoint) -> float:
        """P(b) − D(θ), as a sum of terms that are each at least zero, so that none can hide another."""
        theta, shrink = dual.theta[: self.n], 1.0
        if self.scaled:  # D(θ) = ⟨θ, y⟩/n, for ‖θ‖ ≤ √n
            # With no correlation θ may grow towards the sphere, though not so far that its rounding would count.
            shrink = min(math.sqrt(self.n) / (length(theta) or 1.0), 1.0 if dual.correlation.any() else 2.0)
            loss_gap = self.residual_loss(residual) - shrink * float(theta @ residual) / self.n
        else:  # D(θ) = (‖y‖² − ‖y − θ‖²)/(2n)
            loss_gap = self.residual_loss(residual - theta)
        return abs(loss_gap) + float(self.slackness(coef, shrink * dual.correlation, dual.strength).sum())

    def slackness(self, coef: Floats, correlation: Floats, strength: float) -> Floats:
        """|strength·w_j ‖b_j‖_q − ⟨c_j, b_j⟩/n| for each of the penalty's finest groups: zero at an optimum."""
        penalty = self.penalty.finest
        norms = penalty.norms(coef)
        terms = np.where(norms > 0, penalty.thresholds(strength), 0.0) * norms
        return np.abs(terms - penalty.sums(correlation * coef) / self.n)

    # Where the problem lies

    @cached_property
    def column_norms(self) -> Floats:
        return column_norms(self.X)

    @cached_property
    def lam_max(self) -> float:
        """The least strength (lam, or lam0 if scaled) at which every penalised group is zero."""
        residual = self.y
        if (free := np.flatnonzero(self.penalty.weights[self.penalty.index] == 0)).size:
            block = unit_columns(dense_columns(self.X, free))[0]
            residual = residual - block @ np.linalg.lstsq(block, residual, rcond=rank_cutoff(block))[0]
        lam = self.penalty.least_lam(np.asarray(self.dual_design.T @ self.with_multipliers(residual))) / self.n
        return lam / self.residual_loss(residual) if self.scaled and lam else lam

    def in_guaranteed_domain(self) -> bool:
        """Whether lassoproof's solvers promise an answer. This takes a singular value decomposition of X."""
        weights = self.penalty.weights[self.penalty.index]
        # The unpenalised columns are fitted by least squares at every strength, so they count on their own too.
        conditioned = self._conditioned(weights < math.inf) and self._conditioned(weights == 0)
        return conditioned and (self.strength == 0 or self.strength >= SMALLEST_STRENGTH * self.lam_max)

    def _conditioned(self, columns: Booleans) -> bool:
        if not columns.any():
            return True
        block = unit_columns(dense_columns(self.X, np.flatnonzero(columns)))[0]
        values = np.linalg.svd(block, compute_uv=False)
        values = values[values > rank_cutoff(block) * values[0]]
        return bool(not values.size or values[0] <= LARGEST_CONDITION * values[-1])
