"""Liu and Zhang's deterministic arguments. S is the set of groups on which the true β is not zero, and h = b − β.

Each bound is widened by just what an answer that is `allowance` above the optimum can add to it.
"""

import math
from functools import partial

import numpy as np

from lassoproof import Problem
from lassoproof.arrays import dense_columns, length
from lassoproof.properties.generation.theorem_models import FORMS, SPARSE_MODELS, reason_to_skip
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.registry import holds

_theorem = partial(holds, source=SPARSE_MODELS, forms=FORMS, skip=reason_to_skip, corollary=True)


@_theorem("witness")
def witness(trial: Trial) -> None:
    """Where the primal-dual witness succeeds, the answer selects just the true groups (Liu and Zhang (21), (22))."""
    problem, penalty = trial.problem, trial.problem.penalty
    true = penalty.norms(trial.case.extras["beta"]) > 0
    inside = true[penalty.index]
    X_S = dense_columns(problem.X, np.flatnonzero(inside))
    trial.assume(true.any() and np.linalg.matrix_rank(X_S) == X_S.shape[1], "X_S does not have full rank")

    on_support = Problem(
        X_S, problem.y, problem.strength, q=penalty.q, groups=penalty.index[inside], weights=penalty.weights[true]
    )
    found = trial.optimum(on_support)
    pulls = penalty.dual_norms(np.asarray(problem.X.T @ found.dual)) / problem.n
    slack = np.subtract(penalty.thresholds(problem.strength), pulls)[~true]
    trial.assume(on_support.penalty.norms(found.coef).all(), "the witness is zero on a true group")
    trial.assume((slack > 0).all(), "the witness is not strictly dual feasible")

    # Both the slack's cost and ‖r − θ‖²/(2n) are terms of the duality gap at the witness's θ.
    fit = trial.fit()
    gap = fit.allowance + found.gap * problem.objective_at_zero
    trial.require(float(slack @ penalty.norms(fit.coef)[~true]), gap, "the objective spent on false groups")
    reach = 2 * math.sqrt(2 * problem.n * gap) + length(np.asarray(problem.X @ (fit.coef * ~inside)))
    dropped = (penalty.norms(fit.coef) == 0)[penalty.index][inside]
    trial.require(length(found.coef[dropped]), reach / np.linalg.norm(X_S, -2), "the witness on the groups left out")


@_theorem("basic-inequality")
def basic_inequality(trial: Trial) -> None:
    """With lam at twice the noise, ‖Xh‖²/n + lam·pen(h off S) ≤ 3 lam·pen(h on S) (behind Liu and Zhang's (R3))."""
    prediction, off, on = _errors(trial)
    trial.require(prediction + off - 3 * on, 2 * trial.fit().allowance, "the excess over the basic inequality")


@_theorem("cone")
def cone(trial: Trial) -> None:
    """With lam at twice the noise, pen(h off S) ≤ 3 pen(h on S) (behind Liu and Zhang's (R2))."""
    _, off, on = _errors(trial)
    trial.require(off - 3 * on, 2 * trial.fit().allowance, "the excess over the cone condition")


def _errors(trial: Trial) -> tuple[float, float, float]:
    """‖Xh‖²/n, then lam Σ w_j ‖h_j‖_q off S and on S, provided that lam ≥ 2 max_j ‖X_jᵀε‖_q' / (n w_j)."""
    problem, penalty, beta = trial.problem, trial.problem.penalty, trial.case.extras["beta"]
    thresholds = penalty.thresholds(problem.strength)
    noise = penalty.dual_norms(np.asarray(problem.X.T @ problem.residual(beta))) / problem.n
    trial.assume((thresholds >= 2 * noise).all(), "lam is below twice the noise")
    h, true = trial.fit().coef - beta, penalty.norms(beta) > 0
    terms = thresholds * penalty.norms(h)
    return length(problem.X @ h) ** 2 / problem.n, terms[~true].sum(), terms[true].sum()
