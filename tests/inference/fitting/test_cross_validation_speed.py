"""Time cross-validation beside LassoCV: pytest -m bench tests/inference.

Both run at their defaults, where LassoCV is the less accurate. So at equal accuracy the ratio could only be larger.
"""

import numpy as np
import pytest
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold

from lassoproof import Problem, fast
from lassoproof.inference import L1LqRegressorCV


@pytest.mark.bench
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["wheat", "riboflavin"])
@pytest.mark.parametrize("estimator", [L1LqRegressorCV, LassoCV])
def test_cross_validation_speed(benchmark, dataset, name, estimator):
    X, y = dataset(name)["X"], dataset(name)["y"]
    model, ours = estimator(cv=KFold(5, shuffle=True, random_state=0)), estimator is L1LqRegressorCV
    benchmark.group = name
    benchmark.pedantic(model.fit, (X, y), rounds=3 if ours else 1)

    problem = Problem(X - X.mean(axis=0), y - y.mean(), model.lam_ if ours else model.alpha_)
    error = (problem.objective(model.coef_) - fast.solve(problem, tol=1e-12).objective) / problem.objective_at_zero
    benchmark.extra_info["error"] = error
    assert (error <= 1e-10) == ours
    assert np.count_nonzero(model.coef_)
