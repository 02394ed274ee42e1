import numpy as np
import pytest
from with_options import drawn

from lassoproof import Problem, certify, fast


def solved(loss, count):
    for problem in (drawn(loss, seed) for seed in range(10**6, 10**6 + count)):
        if problem.in_guaranteed_domain() and problem.objective_at_zero:
            yield problem, fast.solve(problem)


@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.long)])
def test_the_gap_bounds_the_true_error_and_is_close_to_it(loss, count, rng):
    for problem, best in solved(loss, count):
        scale, spreads = problem.objective_at_zero, problem.data_fit.spreads
        unit = (scale**0.5 if loss == "squared" else 1.0) / np.where(spreads > 0, spreads, np.inf)
        slack = 1e-10 + 1e-14 * abs(problem.objective_floor) / scale
        for size in (1e-13, 1e-6, 0.1):
            coef = problem.composite().separable.project(best.coef + size * unit * rng.standard_normal(problem.p))
            error = (problem.objective(coef) - best.objective) / scale
            proof = certify(problem, coef, tol=1e-11)
            assert error - slack <= proof.gap <= 1.01 * error + 2 * slack, problem
            assert proof.kkt <= 2 * proof.gap**0.5 + 1e-7, problem
        for dual in (best.dual, 3 * best.dual, rng.standard_normal(problem.n)):
            assert certify(problem, coef, dual, tol=1.0).gap >= error - slack, problem


def test_a_wrong_intercept_counts():
    problem = Problem([[0], [2]], [1, 5], 1.0, fit_intercept=True)
    assert certify(problem, [1]).gap < 1e-12
    proof = certify(problem, [1], intercept=2.1)
    assert (proof.gap, proof.kkt) == pytest.approx((0.0025, 0.05))


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_bound_may_be_broken_by_rounding_and_no_more(scale):
    problem = Problem(scale * np.diag([1.0, 1, 0]), [3, -3, 0], scale / 3, positive=True)
    assert certify(problem, np.array([2, -1e-17, 0]) / scale).gap < 1e-12
    for wrong in ([2, -1e-3, 0], [2, 0, -1e-3]):
        proof = certify(problem, np.array(wrong) / scale)
        assert proof.gap == proof.infeasibility > 1e-4


@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
def test_a_wild_answer_has_a_large_gap(loss):
    problem = Problem([[1, 2], [0, 1], [3, 1]], [1, 0, 1], 0.1, loss=loss, groups=[0, 0], fit_intercept=True)
    for size in (1e3, 1e150, 1e308):
        assert certify(problem, [size, -size]).gap > 1
