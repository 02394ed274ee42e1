"""The deterministic theorems hold for right answers, and each one catches a wrong solver."""

import itertools

import numpy as np
import pytest

from lassoproof import Problem, fast
from lassoproof.properties import verify
from lassoproof.properties.checks.theorems_riesz import sparse_eigenvalues

THEOREMS = ["witness", "basic-inequality", "cone", "false-positives", "prediction-bound"]


def right(X, y, lam, groups=None, q=1):
    return fast.solve(Problem(X, y, lam, q=q, groups=groups)).coef


def lasso_path(X, y, lams):
    return fast.path(X, y, lams).coefs


def barely_right(X, y, lam, groups=None, q=1):
    """No exact zeros, and as far from the optimum as the default tolerance allows."""
    problem, coef = Problem(X, y, lam, q=q, groups=groups), right(X, y, lam, groups, q)
    step = np.cos(np.arange(len(coef)))
    while problem.objective(coef + step) - problem.objective(coef) > 0.99e-6 * problem.objective_at_zero:
        step *= 0.7
    return coef + step


def zeros(X, y, lam):
    return np.zeros(X.shape[1])


def small_lam(X, y, lam):
    return right(X, y, lam / 10)


def twice_lam(X, y, lam):
    return right(X, y, 2 * lam)


def least_squares(X, y, lam):
    return np.linalg.lstsq(X, y)[0]


def check(solver, names):
    report = verify(solver, properties=names, shrink=False, jobs=1)
    return report, {result.name: result for result in report.results if result.name in names}


@pytest.mark.parametrize("solver", [right, lasso_path, barely_right])
def test_right_answers_pass_on_many_instances_that_meet_the_conditions(solver):
    report, results = check(solver, THEOREMS)
    assert report.passed, report
    for name in THEOREMS:
        assert results[name].counts["passed"] >= 20, (name, results[name].counts)
        assert results[name].counts["unmet"] > 0, name


@pytest.mark.parametrize(
    ("name", "solver"),
    [
        ("witness", zeros),
        ("witness", small_lam),
        ("basic-inequality", zeros),
        ("cone", least_squares),
        ("false-positives", small_lam),
        ("prediction-bound", twice_lam),
    ],
)
def test_each_theorem_catches_a_broken_solver(name, solver):
    report, results = check(solver, [name])
    assert results[name].status == "failed"
    assert report.exit_status == 1


def test_sparse_eigenvalues_are_the_extremes_over_every_set_that_the_paper_allows(rng):
    X = rng.standard_normal((12, 6))
    gram, S, m = X.T @ X / 12, np.arange(6) < 2, 2
    sets = [A for size in range(1, 7) for A in itertools.combinations(range(6), size) if (~S[list(A)]).sum() <= m]
    spectra = [np.linalg.eigvalsh(gram[np.ix_(A, A)]) for A in sets]
    expected = min(values[0] for values in spectra), max(values[-1] / values[0] for values in spectra)
    assert sparse_eigenvalues(gram, S, m) == pytest.approx(expected)
