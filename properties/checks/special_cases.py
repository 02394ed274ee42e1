"""Problems whose answer is known in closed form, or is that of another problem."""

import math
from dataclasses import replace

import numpy as np
from hypothesis.strategies import SearchStrategy

from lassoproof import Problem
from lassoproof.arrays import Floats
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.cases import case_of
from lassoproof.properties.generation.source import Source
from lassoproof.properties.generation.strategies import orthonormal_problems
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.comparing import dense, solves
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.registry import holds, needs

CLOSED_FORMS = (1.0, 2.0, math.inf)


def _orthonormal_cases(subject: Subject) -> SearchStrategy[Case]:
    qs = [q for q in CLOSED_FORMS if q in subject.qs]
    problems = orthonormal_problems(qs=qs, groups=subject.names("groups"), weights=subject.names("weights"))
    return problems.map(lambda problem: case_of(problem, subject))


@holds(
    "orthonormal",
    source=Source("orthonormal", _orthonormal_cases, count=32),
    forms=("penalised", "path"),
    skip=lambda subject: None if set(subject.qs) & set(CLOSED_FORMS) else "there is no closed form at this q",
    corollary=True,
)
def orthonormal(trial: Trial) -> None:
    """Where XᵀX = nI, each group is z_j = X_jᵀy/n less its projection on the ℓq' ball of radius lam·w_j."""
    problem, penalty = trial.problem, trial.problem.penalty
    gram = dense(problem.X.T @ problem.X) / problem.n
    trial.assume(np.abs(gram - np.eye(problem.p)).max() < 1e-14, "the design is not orthonormal")
    z, expected = problem.response_correlation / problem.n, np.zeros(problem.p)
    for group, radius in enumerate(penalty.thresholds(problem.strength)):
        members = penalty.index == group
        expected[members] = z[members] - _projection(z[members], penalty.dual_q, radius)
    distance = np.sum((trial.fit().coef - expected) ** 2) / 2 / (problem.objective_at_zero or 1.0)
    trial.require(distance, 1.01 * trial.tolerance, "the squared distance from the closed form")


def _projection(z: Floats, norm: float, radius: float) -> Floats:
    """The nearest point to z in a ball of the ℓ1, ℓ2 or ℓ∞ norm."""
    if norm == math.inf:
        return np.clip(z, -radius, radius)
    if norm == 2:
        return z * min(1.0, radius / (float(np.linalg.norm(z)) or 1.0))
    threshold = np.max((np.cumsum(np.sort(np.abs(z))[::-1]) - radius) / np.arange(1, len(z) + 1), initial=0.0)
    return np.asarray(np.sign(z) * np.maximum(np.abs(z) - threshold, 0.0))


@holds("reduces-to-lasso", forms=("penalised", "path"), skip=needs("groups"), every=12, corollary=True)
def reduces_to_lasso(trial: Trial) -> None:
    """Groups of one column give the Lasso at any q, and so does q = 1 on any groups (Liu and Zhang, §1)."""
    problem = trial.problem
    lasso = Problem(problem.X, problem.y, problem.strength)
    fit = trial.fit(replace(trial.instance, groups=None, weights=None))
    solves(trial, fit, lasso, fit.coef, "as a Lasso, the answer on groups of one column")
    if 1.0 in trial.subject.qs:
        fit = trial.fit(replace(trial.instance, q=1.0, weights=None))
        solves(trial, fit, lasso, fit.coef, "as a Lasso, the answer at q = 1")
