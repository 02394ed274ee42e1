"""How the scaled, constrained and simultaneous objectives, and exact paths, stand to the penalised one."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lassoproof import Objective, Problem
from lassoproof.properties.forms import CONSTRAINED, PATHS
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.comparing import agree, dense, solves
from lassoproof.properties.judging.trial import Trial, Violation, require_answer
from lassoproof.properties.posing import problems_of, tuned_to
from lassoproof.properties.registry import holds, needs

LARGEST_BLOCK_DESIGN = 100_000
#: Each knot takes a certificate, and a path on a larger design has thousands.
LARGEST_EXACT_PATH = 20_000


def _penalised(problem: Objective, lam: float) -> Problem:
    penalty = problem.penalty
    return Problem(problem.X, problem.y, lam, q=penalty.q, groups=penalty.index, weights=penalty.weights)


@holds("scaled-fixed-point", forms=("scaled",), every=2, corollary=True)
def scaled_fixed_point(trial: Trial) -> None:
    """The answer is the Lasso at lam = σ·lam0, with σ = ‖y − Xb‖/√n its own (Bellec and Zhang, Proposition 2.4 (i))."""
    problem, fit = trial.problem, trial.fit()
    sigma = problem.residual_loss(problem.residual(fit.coef))
    trial.assume(sigma > 1e-3 * problem.objective_at_zero, "the fit interpolates")
    # At this σ the joint objective is the Lasso's over σ, so an error of ε there is at most σ·ε here.
    doubled = replace(fit, tolerance=2.01 * fit.tolerance)
    solves(trial, doubled, _penalised(problem, sigma * problem.strength), fit.coef, "as a Lasso at σ·lam0, the answer")


@holds("matches-penalised", forms=CONSTRAINED, every=12, corollary=True)
def matches_penalised(trial: Trial) -> None:
    """With the radius set to the penalty of a penalised optimum, the constrained answer has that optimum's fit."""
    problem = trial.problem
    penalised = _penalised(problem, 0.3 * problem.lam_max)
    best = trial.optimum(penalised).coef
    fit = trial.fit(tuned_to(trial.instance, problem.penalty.value(best)))
    agree(trial, fit, best, "from the penalised optimum's")


@holds("slack-constraint", forms=CONSTRAINED, every=4, corollary=True)
def slack_constraint(trial: Trial) -> None:
    """With a radius that least squares does not reach, the answer has the fit of least squares."""
    problem, penalty = trial.problem, trial.problem.penalty
    trial.assume(trial.case.family in ("ordinary", "ties", "data"), "least squares could hang on rounding")
    least_squares = np.asarray(np.linalg.lstsq(dense(problem.X), problem.y)[0], dtype=np.float64)
    fit = trial.fit(tuned_to(trial.instance, 2 * penalty.value(least_squares)))
    agree(trial, fit, least_squares, "from least squares")


@holds("block-design", forms=("simultaneous", "simultaneous-path"), every=4, corollary=True)
def block_design(trial: Trial) -> None:
    """The simultaneous Lasso is the ℓ1-ℓq regression of the stacked responses on X ⊗ I (Liu and Zhang, §1)."""
    problem, penalty, k = trial.problem, trial.problem.penalty, trial.problem.penalty.responses
    trial.assume(problem.n * problem.p * k**2 <= LARGEST_BLOCK_DESIGN, "the block design would be too large")
    X, groups = np.kron(dense(problem.X), np.eye(k)), np.repeat(penalty.index, k)
    block = Problem(X, problem.y.ravel(), problem.strength / k, q=penalty.q, groups=groups, weights=penalty.weights)
    fit = trial.fit()
    solves(trial, fit, block, fit.coef.ravel(), "on the block design, the answer")


def _no_knots(subject: Subject) -> str | None:
    linear = {1.0, math.inf} & set(subject.qs)
    return needs("knots")(subject) or (None if linear else "the path is piecewise linear only at q = 1 and ∞")


@holds("exact-path", forms=PATHS, skip=_no_knots, every=3, corollary=True)
def exact_path(trial: Trial) -> None:
    """At q = 1 and ∞ the path is piecewise linear: each knot is optimal, and so is a point between each two knots."""
    instance, problem = trial.instance, trial.problem
    trial.assume(instance.q in (1, math.inf), "q is neither 1 nor ∞")
    trial.assume(problem.y.size * math.prod(problem.coef_shape) <= LARGEST_EXACT_PATH, "the path has too many knots")
    arguments = replace(instance, lams=None).arguments(trial.solver.parameters, trial.solver.required)
    outcome = trial.solver.invoke(arguments | {"knots": True})
    require_answer(instance, outcome)
    lams = outcome.values.get("lams", np.empty(0))
    if lams.ndim != 1 or not lams.size or not (np.isfinite(lams).all() and lams[-1] >= 0 and all(np.diff(lams) < 0)):
        raise Violation("with `knots=True`, `lams` must come back as the falling lams of the knots")
    instance = tuned_to(instance, *lams)
    knots = trial.accept(trial.read(problems_of(instance), instance, outcome))
    top = replace(knots[0], problem=_penalised(problem, max(lams[0], problem.lam_max)))
    between = [
        replace(high, problem=_penalised(problem, (high.problem.strength + 2 * low.problem.strength) / 3), coef=coef)
        for high, low in pairwise(knots)
        for coef in [(high.coef + 2 * low.coef) / 3]
    ]
    for fit in [*knots, *trial.accept([top, *between])]:
        trial.require_right(fit, f"the path at lam = {fit.problem.strength:.6g}")
