"""The polish would mend a wrong model, and a good start would hide a weak polish, so each is tested alone."""

import numpy as np
import pytest
from with_options import drawn

from lassoproof import Problem, fast, reference
from lassoproof.reference.models.with_options import minimise
from lassoproof.reference.solver import finish_with_options

LOSSES = ["squared", "logistic", "poisson"]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("q", [1, 1.5, 2, np.inf])
def test_the_model_alone_is_close(loss, q, rng):
    X = 30 * rng.standard_normal((40, 8)) + 100
    y = (X[:, 0] - X[:, 3] + X[:, 6] + 30 * rng.standard_normal(40) > 100) * (1 if loss == "logistic" else 5)
    penalty = {"q": q, "groups": np.arange(8) // 2, "weights": [1, 2, np.inf, 0], "l1_ratio": 0.1, "sparse_ratio": 0.4}
    rows = {"sample_weight": rng.integers(3, size=40), "offset": rng.standard_normal(40), "fit_intercept": True}
    problem = Problem(X, y, 0, loss=loss, lower=-0.005, upper=1.0, **penalty, **rows)
    problem = problem.at(0.2 * problem.lam_max)
    exact = reference.solve(problem).coef
    assert exact.min() == -0.005
    np.testing.assert_allclose(minimise(problem), exact, atol=3e-4 * exact.max())


@pytest.mark.parametrize("loss", LOSSES)
def test_the_polish_alone_is_exact(loss):
    for problem in (drawn(loss, seed) for seed in range(25)):
        if problem.in_guaranteed_domain():
            assert finish_with_options(problem, np.zeros(problem.p)).gap <= 1e-10


@pytest.mark.parametrize("solver", [fast, reference])
def test_classes_that_only_a_distant_bound_keeps_from_separating(solver):
    assert solver.solve(Problem([[-1], [1]], [0, 1], 0, loss="logistic", upper=1e6, fit_intercept=True)).gap <= 1e-10
    X, y = [[-2, 2], [0, 1], [-1, 2], [0, -1], [2, -4], [-1, -1], [-2, 0]], [1, 1, 1, 0, 1, 0, 0]
    touching = Problem(X, y, 0, loss="logistic", positive=True, upper=[np.inf, 1e5], fit_intercept=True)
    assert solver.solve(touching).objective == pytest.approx(np.log(27 / 4) / 7)


def test_distant_bounds_do_not_lead_far_along_dependent_columns(rng):
    X = rng.integers(-2, 3, (4, 2)) @ rng.integers(-2, 3, (2, 4)) * np.array([0.01, 0.1, 10, 10])
    problem = Problem(X, rng.standard_normal(4), 0, lower=[-1e8, -1e7, -1, -1])
    assert np.abs(reference.solve(problem).coef).max() < 1e4


@pytest.mark.parametrize("solver", [fast, reference])
def test_dependent_unpenalised_columns_on_rows_of_very_unequal_curvature(solver):
    X = 1e-6 * np.array([[0, 1, -3], [-1, 1, -1], [-1, 1, -1], [3, -2, 0], [2, 0, -4], [-1, 0, 2]])
    problem = Problem(X, [12153, 11932, 12003, 2978, 7452, 7538], 0, loss="poisson", lower=-4e4)
    assert solver.solve(problem).gap <= 1e-10
