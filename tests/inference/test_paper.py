import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from lassoproof import Problem, fast, reference
from lassoproof.inference import paper
from lassoproof.inference.scenarios import Scenario

SCENARIO = Scenario(30, 40, 3, rho=0.6)


@pytest.fixture
def draw(rng):
    return SCENARIO.draw(rng)


@pytest.fixture
def fit(draw, rng):
    """The formulas hold for any coefficients."""
    return paper.Fit(draw.X, draw.y, rng.standard_normal(40), 7)


def test_the_formulas_load_no_solver():
    code = (
        "import sys, lassoproof.inference.paper, lassoproof.inference.freedom, lassoproof.inference.scenarios;"
        "sys.exit(any(name in sys.modules for name in ('numba', 'sklearn', 'cvxpy')))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_default_constants_give_the_level_of_theorem_2_1():
    assert paper.lasso_level(200, 300, 20, 3.0) == pytest.approx(1.01 * 3 * np.sqrt(2 * np.log(120) / 200))
    assert paper.lasso_level(8, 2, 16 / np.e, eta2=0.5, eta3=0.25) == pytest.approx(2.5 * 0.5)


def test_the_estimators_for_known_sigma_are_as_printed(fit, rng):
    X, b, r, n = fit.X, fit.coef, fit.y - fit.X @ fit.coef, 30
    a, inverse = rng.standard_normal(40), np.linalg.inv(SCENARIO.Sigma)
    direction = SCENARIO.direction(a)
    z0, u = X @ inverse @ a / (a @ inverse @ a), a / (a @ a)
    assert paper.known_estimate(fit, direction) == pytest.approx(a @ b + z0 @ r / (z0 @ z0 * (1 - 7 / n)))
    assert paper.known_estimate(fit, direction, u) == pytest.approx(a @ b + z0 @ r / (z0 @ X @ u * (1 - 7 / n)))
    vector = b + inverse @ X.T @ r / (n - 7)
    assert paper.plug_in_estimate(fit, SCENARIO.direction(np.eye(40))) == pytest.approx(vector)
    assert paper.plug_in_estimate(fit, direction) == pytest.approx(a @ vector)
    assert direction.information(2.0) == pytest.approx(1 / (4 * a @ inverse @ a))


@pytest.mark.parametrize("nu", [0, 4.5, 29])
def test_the_pivot_is_t_n_plus_the_remainder(draw, rng, nu):
    fit = paper.Fit(draw.X, draw.y, rng.standard_normal(40), nu)
    direction = SCENARIO.direction(rng.standard_normal((5, 40)))
    parts = paper.t_statistic(draw.X, draw.noise, direction, 1.5) + paper.remainder(fit, direction, draw.beta, 1.5)
    assert paper.pivot(fit, direction, draw.beta, 1.5) == pytest.approx(parts)


def test_t_n_has_the_t_distribution(rng):
    scenario = Scenario(3, 5, 1, rho=0.7, correlation="equi")
    direction = scenario.direction(np.arange(5.0))
    draws = (scenario.draw(rng) for _ in range(5000))
    values = [paper.t_statistic(X, 2 * noise, direction, 2.0) for X, _, _, noise in draws]
    assert stats.kstest(values, stats.t(3).cdf).pvalue > 1e-6 > stats.kstest(values, stats.norm.cdf).pvalue


@pytest.mark.parametrize("solve", [fast.solve, reference.solve])
@pytest.mark.parametrize("tau", [None, 0.7])
def test_the_restricted_score_is_as_printed(fit, rng, solve, tau):
    X, a = fit.X, rng.standard_normal(40)
    gamma = solve(paper.score_problem(X, a, A=0.5, tau=tau)).coef
    j = np.argmax(np.abs(a))
    u = np.eye(40)[j] / a[j]
    Q = np.eye(40) - np.outer(u, a)
    score = X @ u - X @ Q @ gamma
    expected = a @ fit.coef + score @ fit.residual / ((1 - 7 / 30) * (score @ X @ u))
    assert paper.score_estimate(fit, a, gamma) == pytest.approx(expected)
    lam = (tau or np.linalg.norm(score) / np.sqrt(30)) * 0.5 * np.sqrt(2 * np.log(40) / 30)
    assert score @ X @ gamma / 30 == pytest.approx(lam * np.abs(gamma).sum(), rel=1e-4)
    assert gamma.any()


def test_a_coordinate_s_score_is_its_nodewise_residual(fit):
    nodewise = fast.nodewise(fit.X, lam0=1.01 * paper.universal_lam(30, 40), columns=[3, 8])
    gammas = {j: reference.solve(paper.score_problem(fit.X, np.eye(40)[j], A=1.01)).coef for j in (3, 8)}
    expected = [paper.score_estimate(fit, np.eye(40)[j], gamma) for j, gamma in gammas.items()]
    assert paper.nodewise_estimates(fit, nodewise.residuals, [3, 8]) == pytest.approx(expected, rel=1e-4)


def test_without_the_adjustment_the_pivot_is_biased(rng):
    scenario, pivots = Scenario(200, 300, 20), []
    direction = scenario.direction(np.sign(scenario.beta))
    for _ in range(100):
        X, y, beta, _ = scenario.draw(rng)
        coef = fast.solve(Problem(X, y, paper.lasso_level(200, 300, 20))).coef
        pivots.append([paper.pivot(paper.Fit(X, y, coef, nu), direction, beta) for nu in (0, np.count_nonzero(coef))])
    assert np.mean(pivots, axis=0) == pytest.approx([-2.1, 0.09], abs=0.5)


def test_nu_must_be_below_n(draw):
    with pytest.raises(ValueError, match="larger lam"):
        paper.Fit(draw.X, draw.y, draw.beta, 30)


@pytest.mark.parametrize("correlation", ["ar", "equi"])
def test_a_scenario_draws_what_it_states(rng, correlation):
    scenario = Scenario(100_000, 6, 3, 0.7, correlation, 2.0, spread=True, mixed_signs=True, noise_df=8)
    X, y, beta, noise = scenario.draw(rng)
    assert beta.tolist() == [2, 0, 2, 0, -2, 0]
    assert scenario.neighbours.tolist() == [False, True] * 3
    assert np.cov(X.T) == pytest.approx(scenario.Sigma, abs=0.03)
    assert y - X @ beta == pytest.approx(noise)
    assert noise.var() == pytest.approx(1, abs=0.03)
