"""What optimality implies. Throughout, ε is the tolerance times the objective at zero, and b* is an optimum."""

import math
from dataclasses import replace

import numpy as np

from lassoproof import reduce_support
from lassoproof.arrays import dense_columns, length, unit_columns
from lassoproof.properties.forms import PENALISED, WITH_LAM
from lassoproof.properties.judging.comparing import agree
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.judging.verdicts import kkt_bound
from lassoproof.properties.own_solvers import OwnSolver
from lassoproof.properties.posing import times, tuned_to
from lassoproof.properties.registry import holds


@holds("kkt", corollary=True, traits=("quadratic",))
def kkt(trial: Trial) -> None:
    """With c = Xᵀ(y − Xb)/n, each group has ‖c_j‖_q' ≤ lam·w_j and ⟨c_j, b_j⟩ = lam·w_j ‖b_j‖_q (Liu and Zhang, §2)."""
    for fit in trial.fits():
        trial.require(fit.certificate.kkt, 2 * kkt_bound(trial.tolerance), "the relative KKT residual")


@holds("matches-reference", every=3, corollary=True, traits=())
def matches_reference(trial: Trial) -> None:
    """The objective, the fitted values and, for lam > 0, the penalty are those of the exact reference."""
    fit = trial.fit()
    problem, best, epsilon = fit.problem, trial.optimum(fit.problem).coef, 2 * fit.allowance
    agree(trial, fit, best, "from the reference's")
    if problem.strength and not problem.scaled and "plain" in trial.traits:
        # The fitted values move by √(2nε) at most, which bounds the change in the loss, and so that in the penalty.
        bound = 2 * epsilon + 2 * math.sqrt(epsilon * problem.residual_loss(problem.residual(best)))
        distance = problem.strength * abs(problem.penalty.value(fit.coef) - problem.penalty.value(best))
        scale = problem.objective_at_zero or 1.0
        trial.require(distance / scale, bound / scale, "the relative difference from the reference's penalty")


@holds("unique-coefficients", forms=PENALISED, every=12, corollary=True)
def unique_coefficients(trial: Trial) -> None:
    """Where the columns that an optimum can use are independent, the coefficients are those of the reference."""
    trial.assume(trial.problem.objective_at_zero > 0, "y is zero")
    fit = trial.fit()
    problem, penalty, best = fit.problem, fit.problem.penalty.finest, trial.optimum(fit.problem)
    # A group whose correlation is below its limit is zero in every optimum, and costs P(b) − P* its slack times ‖b_j‖.
    limits = penalty.thresholds(problem.strength)
    slack = limits - penalty.dual_norms(np.asarray(problem.X.T @ best.dual)) / problem.n
    idle = (limits > 0) & (slack >= 1e-3 * limits) & (penalty.norms(best.coef) == 0)
    used = np.flatnonzero(~idle[penalty.index])
    trial.assume(0 < len(used) <= problem.n, "the optimum is zero, or not provably unique")
    block, norms = unit_columns(dense_columns(problem.X, used))
    least = np.linalg.svd(block, compute_uv=False)[-1]
    trial.assume(least > 1e-6, "the optimum is zero, or not provably unique")

    stray = idle & (penalty.norms(fit.coef) > 0)
    cost = slack[stray] @ penalty.norms(fit.coef)[stray] / problem.objective_at_zero
    trial.require(cost, 2 * trial.tolerance, "the cost of the groups that should be zero")
    # ‖X(b − b*)‖ ≤ √tolerance·‖y‖, and on the used columns ‖Xh‖ is at least the least singular value times ‖h‖.
    outside = length(problem.X @ (fit.coef.T * idle[penalty.index]).T) / length(problem.y)
    distance = length((fit.coef - best.coef)[used].T * norms) / length(problem.y)
    bound = (2 * math.sqrt(trial.tolerance) + outside) / least
    trial.require(distance, bound, "the relative distance from the reference's coefficients")


@holds("active-groups", every=2, corollary=True)
def active_groups(trial: Trial) -> None:
    """Some optimum has at most n active groups: Carathéodory's steps take the answer to one (Liu and Zhang, §2)."""
    fit = trial.fit()
    problem = fit.problem
    trial.assume(len(problem.penalty.labels) > problem.max_active, "there are no more groups than the bound allows")
    # Ours promise to meet the bound as returned. A right answer from another solver need not.
    coef = fit.coef if isinstance(trial.solver, OwnSolver) else reduce_support(problem, fit.coef)
    extra = np.count_nonzero(problem.penalty.norms(coef)) - problem.max_active
    trial.require(max(int(extra), 0), 0, "the number of active groups past the bound")
    trial.require_right(fit if np.array_equal(coef, fit.coef) else replace(fit, coef=coef), "the reduced answer")


@holds("lam-max", forms=WITH_LAM, every=12, corollary=True)
def lam_max(trial: Trial) -> None:
    """The penalised groups are zero above lam_max, and not all zero below it."""
    problem, penalty = trial.problem, trial.problem.penalty
    top = problem.lam_max
    most = problem.column_norms.max() * (math.sqrt(problem.n) if problem.scaled else length(problem.y)) / problem.n
    trial.assume(top > 1e-9 * most, "lam_max is zero")
    # P(b) − P* is at least (lam − lam_max) times the penalty of b.
    above = trial.fit(tuned_to(trial.instance, 1.05 * top))
    cost = 0.05 * top * penalty.value(above.coef) / problem.objective_at_zero
    trial.require(cost, 2 * trial.tolerance, "the cost of the coefficients above lam_max")
    below = trial.fit(tuned_to(trial.instance, 0.95 * top))
    if penalty.value(below.coef) == 0:  # Zero may yet be within the tolerance.
        trial.require_right(below, "zero below lam_max")


@holds("monotone-path", forms=WITH_LAM, every=12, corollary=True)
def monotone_path(trial: Trial) -> None:
    """As lam falls, the penalty never falls and the loss never rises."""
    problem = trial.problem
    trial.assume(problem.strength > 0, "lam is zero")
    if trial.instance.lams is None:
        high, low = trial.fit(times(trial.instance, 2.0)), trial.fit()
    else:
        high, low = trial.fits(tuned_to(trial.instance, 2 * problem.strength, problem.strength))
    # Add P_lam(low) ≤ P_lam(high) + ε to P_2lam(high) ≤ P_2lam(low) + ε, with ε doubled for a broken constraint.
    scale, epsilon = problem.objective_at_zero or 1.0, 2 * trial.tolerance
    fall = problem.strength * (problem.penalty.value(high.coef) - problem.penalty.value(low.coef))
    trial.require(max(fall, 0.0) / scale, 2 * epsilon, "the relative fall in the penalty as lam halves")
    rise = problem.residual_loss(problem.residual(low.coef)) - problem.residual_loss(problem.residual(high.coef))
    trial.require(max(rise, 0.0) / scale, 3 * epsilon, "the relative rise in the loss as lam halves")
