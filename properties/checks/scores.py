"""Properties of the Q-restricted score Lasso, Bellec and Zhang (2.20)-(2.22). The coefficients are γ = Qb."""

import math
from dataclasses import replace

import numpy as np

from lassoproof import Problem, ScaledProblem, ScoreProblem
from lassoproof.arrays import dense_columns, length
from lassoproof.properties.checks.equivariance import same_answer
from lassoproof.properties.forms import SCORES
from lassoproof.properties.judging.comparing import solves
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.posing import times
from lassoproof.properties.registry import holds


def _score(trial: Trial) -> ScoreProblem:
    assert isinstance(trial.problem, ScoreProblem)
    return trial.problem


@holds("score-constraint", forms=SCORES, corollary=True)
def score_constraint(trial: Trial) -> None:
    """γ is in the range of Q: aᵀγ = 0 (Bellec and Zhang, (2.20))."""
    trial.require(trial.problem.infeasibility(trial.fit().coef), trial.tolerance, "the relative size of aᵀγ")


@holds("score-kkt-bound", forms=SCORES, corollary=True)
def score_kkt_bound(trial: Trial) -> None:
    """The score r = z − Xγ has ‖QᵀXᵀr‖_∞ ≤ 2n·lam, with lam = σ·lam0 if scaled (Bellec and Zhang, (2.24))."""
    problem, fit = _score(trial), trial.fit()
    trial.assume(problem.objective_at_zero > 0, "z is zero")
    residual = problem.residual(fit.coef)
    correlation = np.asarray(problem.X.T @ residual) - problem.a * (problem.z @ residual)  # XQ = X − zaᵀ
    lam = problem.strength * (problem.residual_loss(residual) if problem.scaled else 1.0)
    # An answer within the tolerance has r within √(2·tolerance)·‖z‖ of a vector that meets the bound.
    reach = length(problem.z) * (problem.column_norms + length(problem.z) * np.abs(problem.a))
    excess = np.maximum(np.abs(correlation) - 2 * problem.n * lam, 0.0) / np.where(reach > 0, reach, 1.0)
    trial.require(excess.max(), 2 * math.sqrt(trial.tolerance), "the relative excess of ‖QᵀXᵀr‖_∞ over 2n·lam")


@holds("score-scale", forms=SCORES, every=4, corollary=True)
def score_scale(trial: Trial) -> None:
    """With a times c, the answer at lam/|c|, or at the same lam0, is γ/c."""
    problem, c = _score(trial), -8.0
    trial.assume(problem.objective_at_zero > 0, "z is zero")
    changed = times(replace(trial.instance, a=c * problem.a), 1.0 if problem.scaled else 1 / abs(c))
    same_answer(trial, changed, "after scaling a", lambda gamma: c * gamma)


@holds("nodewise", forms=SCORES, every=4, corollary=True)
def nodewise(trial: Trial) -> None:
    """With a = e_j, γ is the Lasso of column j on the other columns (Bellec and Zhang, (2.30))."""
    problem = _score(trial)
    trial.assume(problem.p > 1, "there is no other column")
    j, others = problem.j, np.delete(np.arange(problem.p), problem.j)
    e_j = (np.arange(problem.p) == j).astype(float)
    fit = trial.fit(times(replace(trial.instance, a=e_j), 1.0 if problem.scaled else abs(problem.a[j])))
    trial.require(abs(fit.coef[j]), trial.tolerance, "the coefficient of column j itself")
    x_j = dense_columns(problem.X, np.array([j]))[:, 0]
    lasso = (ScaledProblem if problem.scaled else Problem)(problem.X[:, others], x_j, fit.problem.strength)
    solves(trial, replace(fit, tolerance=4 * fit.tolerance), lasso, fit.coef[others], "as a nodewise Lasso, the answer")
