"""The reference against answers that owe nothing to the certificate."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rational import exact
from scipy.optimize import brentq, linprog

from lassoproof import ConstrainedProblem, Problem, ScaledProblem, ScoreProblem, reference

N, GROUPS = 12, np.repeat([2, 0, 1], 3)
SCORES = np.array([3.0, -2.5, 0.5, 0.2, -0.1, 0.0, -4.0, 1.0, 2.0])


@pytest.fixture
def orthonormal(rng):
    """X and y with XᵀX/n = I and Xᵀy/n = SCORES."""
    basis = np.sqrt(N) * np.linalg.qr(rng.standard_normal((N, 10))).Q
    return basis[:, :9], basis @ np.append(SCORES, 1.0)


def proximal(z, lam, q):
    """The minimiser of ½‖z − b‖² + lam·‖b‖_q, by scalar formulas."""
    if q == 1:
        return np.sign(z) * np.maximum(np.abs(z) - lam, 0)
    if np.linalg.norm(z, 1 if q == np.inf else q / (q - 1)) <= lam:
        return np.zeros_like(z)
    if q == np.inf:
        cap = brentq(lambda cap: np.maximum(np.abs(z) - cap, 0).sum() - lam, 0, 10, xtol=1e-15)
        return np.clip(z, -cap, cap)

    def sizes(norm):
        return [brentq(lambda b, c=c: b + lam * (b / norm) ** (q - 1) - c, 0, c, xtol=1e-15) for c in np.abs(z)]

    return np.sign(z) * sizes(brentq(lambda norm: np.linalg.norm(sizes(norm), q) - norm, 1e-3, 10, xtol=1e-15))


@pytest.mark.parametrize("q", [1, 1.2, 1.5, 2, 3, 10, np.inf])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-8, 1e8), (1e8, 1e-8)])
def test_orthonormal_designs_have_the_closed_form(orthonormal, q, x_unit, y_unit):
    X, y = orthonormal
    expected = np.concatenate([proximal(z, 0.7 * 3 ** (1 - 1 / q), q) for z in SCORES.reshape(3, 3)])
    coef = reference.solve(Problem(X * x_unit, y * y_unit, 0.7 * x_unit * y_unit, q=q, groups=GROUPS)).coef
    assert_allclose(coef * x_unit / y_unit, expected, atol=1e-12)
    assert_array_equal(coef == 0, expected == 0)


def test_the_constrained_form_projects_onto_the_ball(orthonormal):
    ball = reference.solve(ConstrainedProblem(*orthonormal, 2.0, q=2, groups=np.zeros(9), weights=[1]))
    assert_allclose(ball.coef, 2 * SCORES / np.linalg.norm(SCORES), atol=1e-13)
    assert_allclose(reference.solve(ConstrainedProblem(*orthonormal, 3.5)).coef, proximal(SCORES, 2, 1), atol=1e-13)


@pytest.mark.parametrize("q", [1, 2, 3, np.inf])
def test_the_extremes_of_the_radius(orthonormal, q):
    def solve(radius):
        return reference.solve(ConstrainedProblem(*orthonormal, radius, q=q, groups=GROUPS, weights=[1, 1, 0])).coef

    assert_allclose(solve(1e12), SCORES, atol=1e-13)
    assert_allclose(solve(0)[:3], SCORES[:3], atol=1e-13)
    assert not solve(0)[3:].any()


def test_the_scaled_lasso_is_its_fixed_point(orthonormal):
    sigma = brentq(lambda s: 1 + (np.minimum(np.abs(SCORES), 0.3 * s) ** 2).sum() - s**2, 0.5, 10, xtol=1e-15)
    solution = reference.solve(ScaledProblem(*orthonormal, 0.3))
    assert solution.sigma == pytest.approx(sigma, rel=1e-13)
    assert_allclose(solution.coef, proximal(SCORES, 0.3 * sigma, 1), atol=1e-13)


def test_a_scaled_lasso_that_interpolates_is_basis_pursuit(rng):
    X, y = rng.standard_normal((8, 30)), rng.standard_normal(8)
    parts = linprog(np.ones(60), A_eq=np.hstack([X, -X]), b_eq=y).x
    solution = reference.solve(ScaledProblem(X, y, 0.01))
    assert solution.sigma < 1e-14
    assert_allclose(solution.coef, parts[:30] - parts[30:], atol=1e-10)


def test_the_score_for_one_coefficient_is_the_nodewise_lasso(rng):
    X = rng.standard_normal((10, 15))
    nodewise = reference.solve(Problem(np.delete(X, 4, axis=1), X[:, 4], 0.1)).coef
    assert nodewise.any()
    assert_allclose(reference.solve(ScoreProblem(X, np.eye(15)[4], 0.1)).coef, np.insert(nodewise, 4, 0), atol=1e-13)


@pytest.mark.parametrize("q", [1, 1.5, 2, np.inf])
def test_the_simultaneous_lasso_is_the_block_design_problem(rng, q):
    X, Y = rng.standard_normal((8, 5)), rng.standard_normal((8, 3))
    block = Problem(np.kron(np.eye(3), X), Y.T.ravel(), 0.2 / 3, q=q, groups=np.tile(np.arange(5), 3))
    expected = reference.solve(block).coef.reshape(3, 5).T
    assert_allclose(reference.solve(Problem(X, Y, 0.2, q=q)).coef, expected, atol=1e-12)


def rational_solve(A, b):
    """Gauss-Jordan elimination, or None if A is singular."""
    rows = np.column_stack([A, b])
    for i in range(len(b)):
        pivots = i + np.flatnonzero(rows[i:, i])
        if not pivots.size:
            return None
        rows[[i, pivots[0]]] = rows[[pivots[0], i]]
        row = rows[i] / rows[i, i]
        rows -= np.outer(rows[:, i], row)
        rows[i] = row
    return rows[:, -1]


def rational(values):
    return exact(np.asarray(values, dtype=float))


def rational_objective(problem, coef):
    residual = rational(problem.y) - rational(problem.X) @ coef
    sizes, index = np.abs(coef), problem.penalty.index
    penalty = sum(int(w) * sizes[index == j].max() for j, w in enumerate(problem.penalty.weights))
    return residual @ residual / (2 * problem.n) + Fraction(problem.strength) * penalty


def rational_minimum(problem):
    """The least objective at q = ∞, which includes the Lasso, over the stationary points of all the penalty's faces."""
    X, y, index = rational(problem.X), rational(problem.y), problem.penalty.index
    values = []
    for signs in product((0, 1, -1), repeat=problem.p):
        # In each group, the coefficients with a sign share the largest size, and the others are free.
        signs = np.array(signs)
        groups = np.unique(index[signs != 0])
        free = np.isin(index, groups) & (signs == 0)
        face = np.hstack([signs[:, None] * (index[:, None] == groups), np.eye(problem.p, dtype=int)[:, free]])
        costs = np.append(problem.penalty.weights[groups], np.zeros(free.sum()))
        if face.size:
            A = X @ face
            point = rational_solve(A.T @ A, A.T @ y - problem.n * Fraction(problem.strength) * rational(costs))
            values += [] if point is None else [rational_objective(problem, face @ point)]
    return min([*values, y @ y / (2 * problem.n)])


@pytest.mark.parametrize("groups", [[0, 1, 2, 3], [0, 1, 0, 1], [0, 0, 0, 1]])
def test_small_integer_designs_in_exact_arithmetic(rng, groups):
    for n, lam in product((1, 2, 3, 5), (0, 2**-20, 0.125, 0.5)):
        problem = Problem(rng.integers(-2, 3, (n, 4)), rng.integers(-2, 3, n), lam, q=np.inf, groups=groups)
        excess = rational_objective(problem, rational(reference.solve(problem).coef)) - rational_minimum(problem)
        assert 0 <= excess <= 1e-15


@pytest.mark.parametrize("lam", [0, 1e-8, 1e-6])
def test_nearly_collinear_columns_in_exact_arithmetic(lam):
    problem = Problem([[1, 1], [1, 1 + 1e-5]], [1, 2], lam)
    excess = rational_objective(problem, rational(reference.solve(problem).coef)) - rational_minimum(problem)
    assert 0 <= excess <= 1e-15


def test_inputs_that_break_published_solvers(published_failures):
    for name, problem, expected in published_failures:
        allowed = 1e-12 * problem.objective_at_zero
        assert reference.solve(problem).objective == pytest.approx(problem.objective(expected), abs=allowed), name


def test_glmnets_published_solution(dataset):
    data = dataset("glmnet_quickstart")
    assert_allclose(reference.solve(Problem(data["X"], data["y"], 0.04)).coef, data["beta_cvx"], rtol=0, atol=1e-9)
