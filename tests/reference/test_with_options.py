"""The polish would mend a wrong model, and a good start would hide a weak polish, so each is tested alone."""

import numpy as np
import pytest
from with_options import drawn

from lassoproof import Problem, reference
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
