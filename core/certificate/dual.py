"""Feasible dual points near a guess. Each is a lower bound on the optimum, however it was found."""

import math
from collections.abc import Iterator

import numpy as np

from lassoproof.arrays import (
    EPS,
    Booleans,
    Floats,
    column_norms,
    dense_columns,
    has_room,
    length,
    rank_cutoff,
    require_room,
    unit_columns,
)
from lassoproof.certificate.tightening import Step, Tight
from lassoproof.precise import precise_correlation, two_sum
from lassoproof.problems.objective import DualPoint, Objective


class DualSearch:
    """Moves a guess θ into {‖X_jᵀθ‖_q' ≤ n·strength·w_j}. θ is held as high + low, to twice float64's precision."""

    def __init__(self, problem: Objective, strength: float, guess: Floats) -> None:
        self.problem, self.strength = problem, strength
        self.X, self.penalty = problem.dual_design, problem.penalty.finest
        self.limits = problem.n * self.penalty.thresholds(strength)
        self.high = problem.with_multipliers(guess)
        self.low = np.zeros_like(self.high)
        self.orthogonal = False
        self.norms = problem.column_norms if self.X is problem.X else column_norms(self.X)
        self.sizes = self.penalty.dual_norms(np.repeat(self.norms, self.penalty.responses))

    def rescaled(self, coef: Floats) -> DualPoint:
        """The guess, made orthogonal to the unpenalised columns and then shrunk until it is feasible."""
        if not self._project_out_unpenalised():
            self.high, self.low = np.zeros_like(self.high), np.zeros_like(self.low)
        correlation = self._correlation(np.zeros_like(self.limits, dtype=bool))
        # Rounding in a float64 product counts against the point, unless it could be felt: then it is computed away.
        rounding, norms = self._rounding() * self.sizes, self.penalty.dual_norms(correlation)
        felt = (rounding > 1e-12 * self.limits) & (self.limits > 0)
        felt &= (norms + rounding >= self.limits) | (self.penalty.norms(coef) > 0)
        if felt.any():
            correlation = self._correlation(felt)
            norms = self.penalty.dual_norms(correlation)
        norms += np.where(felt, 0.0, rounding)
        over = ~(norms <= self.limits) & (self.limits > 0)
        shrink = float(np.min(self.limits[over] / norms[over], initial=1.0))
        return DualPoint(shrink * self.high, shrink * correlation, self.strength)

    def polished(self, coef: Floats, step: Step) -> Iterator[DualPoint]:
        """Points after least changes in θ that put the active and violated groups on their limits."""
        tight = self.sizes * self.penalty.norms(coef) > 1e-9 * length(self.problem.y)
        # Where more groups are tight than X has rank they cannot all be placed exactly, so later rounds aim inside.
        for attempt, margin in enumerate((0.0, 0.0, 0.0, 1.0, 30.0)):
            rounding = self._rounding()
            aims = np.maximum(self.limits - margin * rounding * self.sizes, 0.0)
            tight |= self.penalty.dual_norms(self._correlation(np.zeros_like(tight))) + rounding * self.sizes >= aims
            columns = np.flatnonzero(tight[self.penalty.index])
            if not columns.size or not has_room(self.X, len(columns)):
                return
            block = dense_columns(self.X, columns)
            correlation = self._correlation(tight)[columns]
            if not np.isfinite(correlation).all():
                return
            penalty, noise = self.penalty.restricted(columns), rounding * self.norms[columns, None]
            b, c = coef[columns].reshape(len(columns), -1), correlation.reshape(len(columns), -1)
            self._move(step(Tight(block, penalty, aims[tight], b, c, noise, attempt == 0)).reshape(self.high.shape))
            yield self.rescaled(coef)
        # A limit that is lost in rounding is taken as zero, so those columns too count at their numerical rank.
        if (lost := (self.limits > 0) & (self.limits < 1e3 * self._rounding() * self.sizes)).any():
            self.limits = np.where(lost, 0.0, self.limits)
            yield self.rescaled(coef)

    def _rounding(self) -> float:
        """The error to allow in a float64 product of θ with a unit vector."""
        return (2 + math.sqrt(len(self.high))) * EPS * length(self.high)

    def _correlation(self, precise: Booleans) -> Floats:
        """Xᵀθ, in extended precision for the chosen groups."""
        correlation = np.asarray(self.X.T @ self.high)
        columns = np.flatnonzero(precise[self.penalty.index])
        correlation[columns] = precise_correlation(self.X, columns, self.high, self.low)
        if self.orthogonal:
            correlation[self.limits[self.penalty.index] == 0] = 0.0
        return correlation

    def _move(self, step: Floats) -> None:
        self.high, self.low = two_sum(self.high, self.low + step)
        self.orthogonal = False

    def _project_out_unpenalised(self) -> bool:
        """Whether θ could be made orthogonal to the unpenalised columns, at their numerical rank."""
        columns = np.flatnonzero(self.limits[self.penalty.index] == 0)
        if not columns.size or not self.high.any():
            return True
        require_room(self.X, len(columns))
        block, scales = unit_columns(dense_columns(self.X, columns))
        inverse = np.linalg.pinv(block.T, rcond=rank_cutoff(block)) / scales
        size = min(length(self.high), math.sqrt(self.problem.n) if self.problem.scaled else length(self.problem.y))
        for _ in range(12):  # Each round gains the digits that the conditioning leaves.
            step = inverse @ precise_correlation(self.X, columns, self.high, self.low)
            self._move(-step)
            if length(step) <= 1e-17 * size:
                self.orthogonal = True
                break
        return self.orthogonal
