"""The proof that coefficients are optimal: a duality gap, and the residual of the KKT conditions."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lassoproof.arrays import Floats, length
from lassoproof.certificate.composite import kkt_residual, least_gap
from lassoproof.certificate.dual import DualSearch
from lassoproof.certificate.tightening import steps_for
from lassoproof.problems.objective import DualPoint, Objective
from lassoproof.problems.penalised import Problem
from lassoproof.validation import as_shaped


@dataclass(frozen=True, eq=False)
class Certificate:
    """How near to optimal some coefficients are proven to be. A large gap alone does not prove them wrong.

    Attributes
    ----------
    objective : float
        The objective at the coefficients.
    gap : float
        The larger of `infeasibility` and a bound on (P(b) − P*)/P(0), where P(0) is `problem.objective_at_zero`. If
        that is zero the bound is absolute. Coefficients outside their bounds are first moved onto them.
    kkt : float
        The worst relative violation of the KKT conditions. It is continuous in b, and at most about √gap.
    infeasibility : float
        The relative violation of the constraints.
    dual : ndarray
        The dual point behind the gap.

    Examples
    --------
    >>> from lassoproof import Problem, certify
    >>> proof = certify(Problem([[1, 0], [0, 1]], [3, 1], lam=0.5), [2, 0])
    >>> proof.objective, proof.gap < 1e-12
    (1.5, True)
    """

    objective: float
    gap: float
    kkt: float
    infeasibility: float
    dual: Floats = field(repr=False)


def certify(
    problem: Objective, coef: Any, dual: Any = None, *, intercept: float | None = None, tol: float = 1e-12
) -> Certificate:
    """Prove how near to optimal anyone's coefficients are.

    Parameters
    ----------
    problem : Objective
        The problem that they should solve.
    coef : array of shape `problem.coef_shape`
        The coefficients.
    dual : array with the shape of y, optional
        Where to start the search for a dual point, besides the coefficients' own residual. It is never trusted.
    intercept : float, optional
        The intercept that goes with them. By default it is the best for `coef`.
    tol : float, default 1e-12
        The search stops at the first dual point that proves this gap, so a larger `tol` saves time and never makes
        the gap too small.

    Returns
    -------
    Certificate

    Raises
    ------
    ValueError
        If an argument has the wrong shape or is not finite, or an intercept is given for a problem with none.
    NoOptimumError
        If the problem has an intercept and no best one, as when every label is the same.
    TooLargeError
        If a sparse X has too many unpenalised columns to hold dense.

    Examples
    --------
    >>> from lassoproof import Problem, certify
    >>> problem = Problem([[1, 0], [0, 1]], [3, -3], lam=0.5, positive=True)
    >>> certify(problem, [2, 0]).gap < 1e-12, round(certify(problem, [1, 0]).gap, 3)
    (True, 0.056)
    """
    coef = as_shaped("coef", coef, problem.coef_shape)
    guesses = [] if dual is None else [as_shaped("dual", dual, problem.y.shape)]
    if isinstance(problem, Problem) and problem.options:
        return _certify_with_options(problem, coef, guesses, intercept, tol)
    problem.intercept_for(coef, intercept)
    scale = problem.objective_at_zero or 1.0
    with np.errstate(all="ignore"):  # A wild answer may overflow; its gap is then infinite.
        objective, residual = problem.objective(coef), problem.residual(coef)
        gap, best = math.inf, DualPoint(problem.with_multipliers(np.zeros_like(residual)), np.zeros_like(coef), 0.0)
        if not objective < math.inf:
            return Certificate(math.inf, math.inf, math.inf, problem.infeasibility(coef), best.theta[: problem.n])
        sigma = problem.residual_loss(residual) if problem.scaled else 1.0
        guesses.append(residual / (sigma or 1.0))
        if problem.scaled:  # Where the fit interpolates, its residual is only rounding.
            guesses.append(np.zeros_like(residual))
        for point in _dual_points(problem, coef, guesses):
            if (bound := problem.duality_gap(coef, residual, point) / scale) < gap:
                gap, best = bound, point
            if gap <= tol:
                break
        if _has_invisible_column(problem):
            gap = math.inf
        infeasibility = problem.infeasibility(coef)
        kkt = _kkt_residual(problem, coef, residual, best, sigma)
    return Certificate(objective, max(gap, infeasibility), kkt, infeasibility, best.theta[: problem.n])


def _certify_with_options(
    problem: Problem, coef: Floats, guesses: list[Floats], intercept: float | None, tol: float
) -> Certificate:
    fit, h = problem.data_fit, problem.composite()
    with np.errstate(all="ignore"):
        given = problem.intercept_for(coef, intercept)
        objective = problem.objective(coef, given) if math.isfinite(given) else math.inf
        infeasibility, inside = problem.infeasibility(coef), h.separable.project(coef)
        if not objective < math.inf:
            return Certificate(math.inf, math.inf, math.inf, infeasibility, np.zeros(problem.n))
        given += float(fit.means @ (coef - inside))  # The move onto the bounds keeps the mean of η.
        gap, dual = least_gap(fit, h, inside, given, guesses, tol)
        kkt = kkt_residual(fit, h, inside, given)
    gap, kkt = (value if value < math.inf else math.inf for value in (gap, kkt))  # An overflow may have left NaN.
    return Certificate(objective, max(gap, infeasibility), kkt, infeasibility, dual)


def _has_invisible_column(problem: Objective) -> bool:
    """Whether an unpenalised column is so small that its products with y vanish, and any θ would seem feasible."""
    if problem.column_norms.min() > 1e-150:
        return False
    free = problem.penalty.thresholds(problem.strength)[problem.penalty.index] < 1e-290
    faint: Any = problem.X[:, np.flatnonzero(free & (problem.column_norms <= 1e-150))]
    sums = abs(faint).sum(axis=0)
    return bool(problem.y.any() and ((sums > 0) & (sums * length(problem.y) < 1e-290)).any())


def _dual_points(problem: Objective, coef: Floats, guesses: list[Floats]) -> Iterator[DualPoint]:
    """Feasible points, the cheapest first."""
    searches = []
    for guess in guesses:
        for strength in problem.dual_strengths(coef, guess):
            searches.append(DualSearch(problem, strength, guess))
            yield searches[-1].rescaled(coef)
    for search in searches:
        for step in steps_for(problem.penalty):
            yield from copy.copy(search).polished(coef, step)


def _kkt_residual(problem: Objective, coef: Floats, residual: Floats, dual: DualPoint, sigma: float) -> float:
    """With c = Xᵀ(y − Xb), an optimum has ‖c_j‖_q' ≤ n·lam·w_j and ⟨c_j, b_j⟩ = n·lam·w_j ‖b_j‖_q for every group."""
    penalty, n = problem.penalty.finest, problem.n
    lam, size = dual.strength * sigma, length(problem.y) or 1.0
    # The multipliers of any constraints are the dual point's.
    correlation = problem.dual_design.T @ np.concatenate([residual, sigma * dual.theta[n:]])
    columns = np.repeat(problem.column_norms, penalty.responses).reshape(coef.shape)
    excess = np.maximum(penalty.dual_norms(correlation) - n * penalty.thresholds(lam), 0.0)
    # Each term is measured against the most that a residual as large as y could make it.
    reach = size * penalty.dual_norms(columns)
    weight = size * np.maximum(size, penalty.sums(columns * np.abs(coef))) / n
    outside = np.divide(excess, reach, out=np.zeros_like(excess), where=reach > 0)
    return float(max(outside.max(), (problem.slackness(coef, correlation, lam) / weight).max()))
