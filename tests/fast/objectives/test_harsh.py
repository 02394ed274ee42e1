"""Instances harsher than the public strategies draw: several hard features at once, on every objective."""

import numpy as np
import pytest
import scipy.sparse as sp

from lassoproof import ConstrainedProblem, NotCertifiedError, Problem, ScaledProblem, ScoreProblem, certify, fast

QS = [1, 1, 2, 2, np.inf, np.inf, 1.5, 3, 1.01, 1 + 1e-6, 1 + 1e-9, 100, 1e6, 1.999]
RATIOS = [0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.3, 0.5, 0.9, 1, 1.1]
# Inside the domain, and still refused: at lam0 = 0 with column norms 1e9 apart, the gap stops at 2e-10.
KNOWN_REFUSALS = {"scaled-score": [3322]}


def harsh_design(rng):
    n, p = rng.integers(1, 13), rng.integers(1, 21)
    X = rng.normal(size=(n, p)) if rng.random() < 0.7 else rng.integers(-2, 3, size=(n, p)).astype(float)
    if rng.random() < 0.3:
        left, values, right = np.linalg.svd(X, full_matrices=False)
        X = left * np.geomspace(1, 10 ** -rng.uniform(1, 6), len(values)) @ right
    for _ in range(rng.integers(3)):
        nudge = rng.choice([0, 10.0 ** -rng.integers(2, 10)]) * rng.normal(size=n)
        X[:, rng.integers(p)] = X[:, rng.integers(p)] * rng.choice([1, -1, 3, 0]) + nudge
    return X * 10.0 ** (rng.choice([0, 4]) * rng.uniform(-1, 1, size=p) + rng.choice([0, 0, -8, 8]))


def harsh_problem(rng, form):
    X = harsh_design(rng)
    n, p = X.shape
    y = rng.normal(size=(n, 3) if form == "simultaneous" else n) * 10.0 ** rng.choice([0, 0, -8, 8])
    groups = rng.integers(max(1, p // rng.integers(1, 5)), size=p)
    weights = rng.choice([0, 1, 1, 1, 2, 0.1, np.inf], size=len(set(groups))) if rng.random() < 0.3 else None
    penalty = {"q": rng.choice(QS), "groups": groups, "weights": weights}
    a = rng.normal(size=p) * (rng.random(p) < rng.random()) + (np.arange(p) == 0)
    X = sp.csc_array(X) if rng.random() < 0.1 else X
    pose = {
        "scaled": lambda lam: ScaledProblem(X, y, lam),
        "score": lambda lam: ScoreProblem(X, a, lam),
        "scaled-score": lambda lam: ScoreProblem(X, a, lam0=lam),
    }.get(form, lambda lam: Problem(X, y, lam, **penalty))
    problem = pose(rng.choice(RATIOS) * pose(0).lam_max)
    if form == "constrained" and problem.in_guaranteed_domain():  # Its multiplier is then that lam.
        return ConstrainedProblem(X, y, problem.penalty.value(fast.solve(problem).coef), **penalty)
    return problem


def rounding_alone_is_felt(problem):
    """The manual's exception: a scaled objective moves by over the tolerance when b is rounded to float64."""
    if not problem.scaled:
        return False
    ulps = np.spacing(np.abs(fast.solve(problem, tol=1e-8).coef))
    return problem.column_norms @ ulps > 1e-10 * np.linalg.norm(problem.y)


@pytest.mark.parametrize("form", ["penalised", "simultaneous", "constrained", "scaled", "score", "scaled-score"])
@pytest.mark.parametrize("count", [500, pytest.param(5000, marks=pytest.mark.long)])
def test_each_is_certified_or_outside_the_domain(form, count):
    refused = []
    for seed in range(count):
        problem = harsh_problem(np.random.default_rng(seed), form)
        try:
            solution = fast.solve(problem)
        except NotCertifiedError:
            refused += [seed] * (problem.in_guaranteed_domain() and not rounding_alone_is_felt(problem))
            continue
        assert certify(problem, solution.coef, solution.dual, tol=1e-10).gap <= 1e-10, seed
        assert np.count_nonzero(problem.penalty.norms(solution.coef)) <= problem.max_active, seed
    assert refused == [seed for seed in KNOWN_REFUSALS.get(form, []) if seed < count]


def test_the_scaled_lasso_at_its_computed_lam_max(rng):
    """The answer is nearly zero there, so the Lasso's own gap barely feels an infeasible dual point."""
    for _ in range(200):
        X, y = rng.normal(size=(3, 1)) * [100, 0.1] + 1e-4 * rng.normal(size=(3, 2)), rng.normal(size=3)
        lam0 = ScaledProblem(X, y, 0).lam_max * (1 - 10 ** -rng.uniform(6, 9))
        assert fast.solve(ScaledProblem(X, y, lam0)).gap <= 1e-10
