import numpy as np
import pytest
from rational import exact, lasso_objective, lasso_optimum

from lassoproof import ConstrainedProblem, Penalty, Problem, ScaledProblem, ScoreProblem, certify, reduce_support
from lassoproof.precise import precise_correlation, precise_residual


@pytest.mark.parametrize("seed", range(60))
def test_the_gap_bounds_the_exact_error_and_is_tight_at_the_optimum(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(4, 3)), rng.normal(size=4)
    X[:, 1] = X[:, 0] + 10.0 ** -rng.integers(6) * X[:, 1]
    X *= 10.0 ** rng.integers(-3, 4, size=3)
    lam = Problem(X, y, 0).lam_max * rng.choice([0, 1e-6, 1e-3, 0.5])
    problem, optimum = Problem(X, y, lam), lasso_optimum(X, y, lam)
    assert certify(problem, optimum.astype(float)).gap <= 1e-10
    for noise in (1e-12, 1e-8, 1e-4, 1):
        coef = optimum.astype(float) * (1 + noise * rng.normal(size=3)) + noise * rng.normal(size=3)
        error = (lasso_objective(X, y, lam, coef) - lasso_objective(X, y, lam, optimum)) / problem.objective_at_zero
        for dual in (None, rng.normal(size=4), y - X @ optimum.astype(float)):
            certificate = certify(problem, coef, dual)
            assert certificate.gap >= error * (1 - 1e-9) - 1e-16
            assert certificate.kkt <= 1.01 * np.sqrt(certificate.gap) + certificate.gap + 1e-15


def test_a_rounded_optimum_certifies_where_its_own_residual_would_not():
    X, y = [[1, 1], [1, 1 + 1e-5]], [0, 1]
    assert certify(Problem(X, y, 1e-8), lasso_optimum(X, y, 1e-8).astype(float)).gap < 1e-20


def test_a_weak_direction_is_not_taken_for_rounding():
    problem = Problem([[1, 1], [1, 1 + 1e-13]], [0, 1], 0)
    assert not problem.in_guaranteed_domain()
    assert certify(problem, [0.25, 0.25]).gap == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(20))
def test_rounding_left_by_a_projection_is_no_dual_point(seed):
    """X spans everything, so the optimum is zero and the gap is the whole objective."""
    rng = np.random.default_rng(seed)
    problem = ScaledProblem(rng.normal(size=(2, 3)), rng.normal(size=2), 0)
    certificate = certify(problem, rng.normal(size=3), rng.normal(size=2) * 10.0 ** rng.integers(30))
    assert certificate.gap == pytest.approx(certificate.objective / problem.objective_at_zero)


def test_reducing_a_support_with_denormal_coefficients():
    problem = Problem([[1, 2, 3]], [1], 0, q=1.5)
    assert np.count_nonzero(reduce_support(problem, [1e-310, 0.5, -1e-320])) == 1


def test_the_kkt_residual_is_continuous():
    problem = Problem(np.eye(2), [1, 0.1], 0.25)
    assert certify(problem, [0.5, 1e-15]).kkt < 1e-14
    assert certify(problem, [0.5, 0.1]).kkt > 1e-2


@pytest.mark.parametrize(
    ("problem", "right", "wrong"),
    [
        (Problem(np.eye(2), [3, 4], 0.5, q=2, groups=[0, 0], weights=[1]), [2.4, 3.2], [2, 3]),
        (Problem(np.eye(2), [3, 1], 0.5, q=np.inf, groups=[0, 0]), [1, 1], [2, 1]),
        (Problem(np.eye(2), [1, 1], 0, weights=[1, np.inf]), [1, 0], [1, 1]),
        (Problem([[1]], [[3, 4]], 1, q=2, weights=[1]), [[2.4, 3.2]], [[2, 3]]),
        (Problem([[1]], [0], 1), [0], [1]),
        (ScaledProblem(np.eye(2), [1, 0], 0.1), [1, 0], [0.9, 0]),
        (ScaledProblem([[1]], [1], 1), [0.3], [2]),
        (ConstrainedProblem(np.eye(2), [2, 0], 1), [1, 0], [1.01, 0]),
        (ConstrainedProblem([[1], [3]], [2, 0], 1e9), [0.2], [0.19]),
        (ScoreProblem([[1, 1], [1, 0]], [1, 0], 0.25), [0, 0.5], [0.75, 0]),
    ],
    ids=repr,
)
def test_known_optima_pass_and_their_neighbours_fail(problem, right, wrong):
    assert certify(problem, right).gap < 1e-14
    assert certify(problem, wrong).gap > 1e-4


def test_a_wild_answer_has_an_infinite_gap():
    assert certify(Problem(np.eye(2), [1, 1], 0.1), [1e300, -1e300]).gap == np.inf


@pytest.mark.parametrize("q", [1 + 1e-9, 1e9])
@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_norms_survive_extreme_exponents(q, scale):
    penalty, values = Penalty(2, q, [0, 0]), np.array([3.0, -4.0]) * scale
    both = sorted([penalty.norms(values)[0], penalty.dual_norms(values)[0]])
    np.testing.assert_allclose(both, [4 * scale, 7 * scale], rtol=1e-8)


def test_precise_products_survive_cancellation(rng):
    X = rng.normal(size=(30, 8))
    coef = rng.normal(size=8) * 1e8
    y = X @ coef
    np.testing.assert_allclose(precise_residual(X, y, coef), (exact(y) - exact(X) @ exact(coef)).astype(float), 1e-12)
    theta = y + 1 - X @ np.linalg.lstsq(X, y + 1)[0]
    theta -= X @ np.linalg.lstsq(X, theta)[0]
    truth = (exact(X).T @ exact(theta)).astype(float)
    np.testing.assert_allclose(precise_correlation(X, np.arange(8), theta, 0 * theta), truth, 1e-11)


@pytest.mark.parametrize("seed", range(20))
def test_q_is_a_projection_within_the_bounds_of_2_21(seed):
    rng = np.random.default_rng(seed)
    a, h = rng.integers(-2, 3, size=8) + 3.0 * (np.arange(8) == seed % 8), rng.normal(size=8) * (rng.random(8) < 0.5)
    problem = ScoreProblem(rng.normal(size=(3, 8)), a, 0.1)
    Qh = problem.Q(h)
    assert problem.u @ a == pytest.approx(1)
    np.testing.assert_allclose(Qh, h - problem.u * (a @ h), atol=1e-14)
    np.testing.assert_allclose(problem.Q(Qh), Qh, atol=1e-14)
    assert np.count_nonzero(Qh) <= 1 + np.count_nonzero(h)
    assert np.abs(Qh).sum() <= 2 * np.abs(h).sum() + 1e-14


@pytest.mark.parametrize("q", [1, 2, np.inf])
@pytest.mark.parametrize("seed", range(10))
def test_reducing_the_support_keeps_the_fit_and_never_raises_the_penalty(q, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-1, 2, size=(3, 16))
    problem = Problem(X, np.ones(3), 0.1, q=q, groups=np.arange(16) // 2, weights=rng.integers(3, size=8))
    coef = rng.normal(size=16)
    reduced = reduce_support(problem, coef)
    assert np.count_nonzero(problem.penalty.norms(reduced)) <= 3
    np.testing.assert_allclose(X @ reduced, X @ coef, atol=1e-10)
    assert problem.penalty.value(reduced) <= problem.penalty.value(coef) + 1e-10
