import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from lassoproof import Problem, fast
from lassoproof.inference import paper
from lassoproof.properties import verify
from lassoproof.properties.checks import pivots

NAMES = ["pivot-distribution", "pivot-coverage", "pivot-agreement"]


def lasso(X, y, lam):
    return fast.solve(Problem(X, y, lam)).coef


def zeros(X, y, lam):
    return np.zeros(X.shape[1])


def twice_lam(X, y, lam):
    return lasso(X, y, 2 * lam)


def unpenalised(X, y, lam):
    return np.linalg.lstsq(X, y)[0]


def dusty(X, y, lam):
    """Right, but with no exact zero, as from an interior-point method."""
    return lasso(X, y, lam) + 1e-9


def along_a_path(X, y, lams):
    return fast.path(X, y, lams).coefs


def failed(solver, names=NAMES, **settings):
    report = verify(solver, properties=names, shrink=False, jobs=1, **settings)
    assert all(result.instances for result in report.results if result.name in names)
    assert {failure.kind for failure in report.failures} <= {"violation", "wrong"}
    return {result.name for result in report.results if result.status == "failed"}


@pytest.mark.parametrize("solver", ["fast", dusty, along_a_path])
def test_right_solvers_pass(solver):
    assert not failed(solver)


def test_a_loose_tolerance_causes_no_false_alarm():
    def loose(X, y, lam):
        return lasso(X, y, lam) * 0.97

    assert failed(loose, effort=0.2) == {"pivot-agreement"}
    assert not failed(loose, effort=0.2, tolerance=1e-2)


def test_without_the_adjustment_the_right_solver_fails(monkeypatch):
    monkeypatch.setattr(pivots, "_adjustment", lambda coef: 0)
    monkeypatch.setattr(pivots, "SCENARIOS", pivots.SCENARIOS[:1] * len(pivots.SCENARIOS))
    assert failed(lasso) == {"pivot-distribution", "pivot-coverage"}


@pytest.mark.parametrize("solver", [zeros, twice_lam])
def test_only_agreement_catches_a_larger_lam(solver):
    assert failed(solver) == {"pivot-agreement"}


@pytest.mark.parametrize("name", NAMES)
def test_each_property_alone_catches_a_broken_solver(name):
    assert failed(unpenalised, [name], effort=0.2) == {name}


def test_checking_a_solver_compiles_nothing():
    code = "import sys, lassoproof.properties.checks.intervals; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.long
@pytest.mark.parametrize("scenario", pivots.SCENARIOS, ids=str)
def test_the_margins_hold_for_the_optimum(scenario, rng):
    """With room for this measurement's own error, so that the stated chances of a false alarm are true."""
    runs, beta, values = 20_000, scenario.beta, []
    direction = scenario.direction(np.array([np.sign(beta), np.arange(scenario.p) == 0]))
    for _ in range(runs):
        X, y, _, _ = scenario.draw(rng)
        coef = lasso(X, y, paper.lasso_level(scenario.n, scenario.p, scenario.s))
        values.append(paper.studentised_pivot(paper.Fit(X, y, coef, np.count_nonzero(coef)), direction, beta))
    for pivot in np.transpose(values):
        distance = stats.kstest(pivot, stats.t(scenario.n).cdf).statistic
        covered = np.sum(np.abs(pivot) <= stats.t.ppf(0.975, scenario.n))
        print(f"{scenario}: distance {distance:.3f}, coverage {covered / runs:.3f}")
        assert distance + np.sqrt(np.log(2 / 1e-7) / (2 * runs)) <= pivots.DISTANCE_MARGIN
        assert stats.binom.sf(covered - 1, runs, pivots.LEAST_COVERAGE) < 1e-7


@pytest.mark.long
def test_pivots_that_cover_085_fail(monkeypatch):
    exact = paper.studentised_pivot
    monkeypatch.setattr(paper, "studentised_pivot", lambda *arguments: 1.4 * exact(*arguments))
    assert failed(lasso, ["pivot-coverage"]) == {"pivot-coverage"}
