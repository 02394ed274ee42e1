import numpy as np
import pytest
import scipy.sparse as sp

from lassoproof import Problem, fast
from lassoproof.inference import degrees_of_freedom

GROUPS = np.array([0, 1, 2, 3, 4, 5] * 3 + [6, 0])


@pytest.mark.parametrize("q", [1, 1.3, 1.5, 2, 3, 8, np.inf])
@pytest.mark.parametrize("weights", [None, [0, 1, 2, 1, 0.5, np.inf, 1]])
@pytest.mark.parametrize("n", [12, 30])
def test_nu_is_the_trace_by_finite_differences(rng, q, weights, n):
    X, y = rng.standard_normal((n, 20)) * rng.uniform(0.5, 2, 20), rng.standard_normal(n)
    lam, step = 0.3 * Problem(X, y, 1, q=q, groups=GROUPS).lam_max, 1e-4

    def problem(y):
        return Problem(X, y, lam, q=q, groups=GROUPS, weights=weights)

    def fitted(y):
        return X @ fast.solve(problem(y), tol=1e-13).coef

    trace = sum((fitted(y + step * e) - fitted(y - step * e)) @ e for e in np.eye(n)) / (2 * step)
    assert trace > 1
    assert degrees_of_freedom(problem(y), fast.solve(problem(y)).coef) == pytest.approx(trace, abs=5e-3)


def test_for_the_lasso_nu_is_the_rank_of_the_active_columns(rng):
    X = rng.standard_normal((10, 4)) * [1e-8, 1, 1e8, 1]
    problem = Problem(sp.csc_array(X[:, [0, 1, 2, 3, 1]]), rng.standard_normal(10), 0.1)
    assert degrees_of_freedom(problem, np.array([1.0, 2, -1, 0, 0])) == 3
    assert degrees_of_freedom(problem, np.array([1.0, 1, -1, 0, 1])) == 3
    assert degrees_of_freedom(problem, np.zeros(5)) == 0


def test_on_an_orthonormal_design_nu_is_yuan_and_lin_s():
    y, lam = np.array([3.0, 4, 12, 0.1]), 0.5
    problem = Problem(2 * np.eye(4), y, lam, q=2, groups=[0, 0, 0, 1], weights=[1, 1])
    shrinkage = 1 - lam / np.linalg.norm(y[:3] / 2)
    assert degrees_of_freedom(problem, np.append(shrinkage * y[:3] / 2, 0)) == pytest.approx(1 + 2 * shrinkage)


def test_several_responses_are_refused():
    with pytest.raises(ValueError, match="one response"):
        degrees_of_freedom(Problem(np.eye(3), np.ones((3, 2)), 0.1), np.zeros((3, 2)))


def test_options_that_change_the_trace_are_refused():
    with pytest.raises(ValueError, match="without l1_ratio"):
        degrees_of_freedom(Problem(np.eye(2), [3.0, 0.5], 0.5, l1_ratio=0.5), np.ones(2))
