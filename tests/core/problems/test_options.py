import numpy as np
import pandas as pd
import pytest
from with_options import drawn

from lassoproof import ConstrainedProblem, NoOptimumError, Problem, ScaledProblem, certify, fast, reference
from lassoproof.problems.options import PLAIN

X, y = np.array([[1.0, 2], [0, 1], [3, -1], [1, 1]]), np.array([1.0, 0, 1, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loss": "hinge"}, "loss must be one of 'squared', 'logistic', 'poisson', not 'hinge'"),
        ({"loss": "logistic", "y": [0, 1, 2, 0]}, r"y must be a label of 0 or 1 .* it has 2 at \[2\]"),
        ({"loss": "logistic", "y": [-1, 1, 1, -1]}, r"y must be a label of 0 or 1 .* it has -1 at \[0\]"),
        ({"loss": "poisson", "y": [0, -3, 2, 0]}, r"y must be a count .* it has -3 at \[1\]"),
        ({"l1_ratio": 1.5}, "l1_ratio must be one number from 0 to 1, not 1.5"),
        ({"l1_ratio": -0.1}, "l1_ratio must be one number from 0 to 1"),
        ({"l1_ratio": None}, "l1_ratio must be one number"),
        ({"sparse_ratio": np.nan}, "sparse_ratio must be one number from 0 to 1, not nan"),
        ({"positive": "no"}, "positive must be True or False"),
        ({"fit_intercept": None}, "fit_intercept must be True or False"),
        ({"lower": 0.5}, "lower must be at most 0"),
        ({"lower": [0, np.nan]}, r"lower must be at most 0.* nan at \[1\]"),
        ({"upper": [1, -1]}, r"upper must be at least 0.* -1 at \[1\]"),
        ({"upper": [1, 2, 3]}, "upper must be one number, or one for each of 2 columns"),
        ({"upper": None}, "upper must be a number"),
        ({"sample_weight": [1, -1, 1, 1]}, r"sample_weight must be at least 0, but it has -1 at \[1\]"),
        ({"sample_weight": np.zeros(4)}, "sample_weight is zero for every row"),
        ({"sample_weight": [1, 1]}, r"sample_weight must have shape \(4,\)"),
        ({"offset": [0, 0, np.inf, 0]}, "offset must be finite"),
        ({"positive": True, "y": np.ones((4, 2))}, "positive cannot be used with several responses"),
        ({"X": pd.DataFrame(X), "offset": pd.Series(y)[::-1]}, "offset has the row labels of X in another order"),
        ({"X": pd.DataFrame(X), "upper": pd.Series([1, 2])[::-1]}, "upper has the column labels of X in another"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Problem(**{"X": X, "y": y, "lam": 0.1} | arguments)


def test_plain_values_are_no_options():
    assert Problem(X, y, 0.1, **PLAIN).options == {}
    assert (
        Problem(X, y, 0.1, l1_ratio=1, positive=np.False_, lower=[-np.inf] * 2, loss=np.str_("squared")).options == {}
    )
    with pytest.raises(ValueError, match="fit_intercept=True"):
        certify(Problem(X, y, 0.1), [0, 0], intercept=1.0)


def test_options_are_copied_and_rebuild_the_problem():
    weights = np.array([1.0, 2, 0, 1])
    problem = Problem(X, y, 0.1, positive=True, lower=-1, upper=[1, np.inf], sample_weight=weights)
    weights[0] = 9
    problem.options.clear()
    again = Problem(X, y, 0.1, **problem.options)
    assert (again.lower.tolist(), again.upper.tolist(), again.sample_weight[0]) == ([0, 0], [1, np.inf], 1)


@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
def test_the_objective_is_its_formula(loss):
    s, offset, b = np.array([1.0, 2, 0, 3]), np.array([0.1, -0.2, 900, 0]), np.array([0.3, -0.4])
    options = {"l1_ratio": 0.7, "sparse_ratio": 0.2, "sample_weight": s, "offset": offset, "fit_intercept": True}
    problem = Problem(X, y, 0.5, groups=[0, 0], weights=[3], loss=loss, **options)
    eta = (X @ b + 0.25 + offset) * (s > 0)
    rows = {
        "squared": (y - eta) ** 2 / 2,
        "logistic": np.log1p(np.exp(eta)) - y * eta,
        "poisson": np.exp(eta) - y * eta,
    }
    penalty = 0.7 * (0.8 * 3 * 0.5 + 0.2 * 0.7) + 0.3 * 3 * 0.25 / 2
    assert problem.objective(b, 0.25) == pytest.approx(s @ rows[loss] / 6 + 0.5 * penalty, rel=1e-14)
    best = problem.best_intercept(b)
    assert problem.objective(b) < min(problem.objective(b, best - 1e-4), problem.objective(b, best + 1e-4))
    assert problem.objective_at_zero == pytest.approx(problem.objective([0, 0]) - problem.objective_floor)


@pytest.mark.parametrize(
    ("problem", "traits"),
    [
        (Problem(X, y, 0.1), {"quadratic", "symmetric", "homogeneous"}),
        (ConstrainedProblem(X, y, 1), {"quadratic", "symmetric", "homogeneous"}),
        (ScaledProblem(X, y, 0.1), {"symmetric", "homogeneous"}),
        (Problem(X, y, 0.1, loss="logistic", positive=True, sparse_ratio=0.5), {"homogeneous"}),
        (Problem(X, y, 0.1, upper=[0, 1]), {"quadratic"}),
        (Problem(X, y, 0.1, l1_ratio=0.5), {"quadratic", "symmetric", "strictly convex"}),
        (Problem(X, y, 0.1, l1_ratio=0.5).at(0), {"quadratic", "symmetric"}),
        (Problem(X, y, 0.1, l1_ratio=0.5, weights=[0, 1]), {"quadratic", "symmetric"}),
    ],
)
def test_traits(problem, traits):
    assert problem.traits == traits


@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
def test_lam_max_is_where_the_first_penalised_group_enters(loss):
    tried = 0
    for problem in (drawn(loss, seed) for seed in range(80)):
        if problem.at(0.0).in_guaranteed_domain() and 0 < problem.lam_max < np.inf:
            penalised = problem.penalty.weights[problem.penalty.index] > 0
            if problem.lam_max * problem.n < 1e-9 * problem.data_fit.spreads.max() * problem.objective_at_zero**0.5:
                continue  # It is only rounding: the unpenalised columns leave nothing to fit.
            above, below = (fast.solve(problem.at(share * problem.lam_max)).coef for share in (1.001, 0.99))
            assert not above[penalised].any()
            assert below[penalised].any()
            tried += 1
    assert tried > 10


def test_ridge_regression_has_no_lam_max_but_a_grid():
    problem = Problem(X, y, 0.1, l1_ratio=0)
    assert problem.lam_max == np.inf
    path, least_squares = fast.path(X, y, l1_ratio=0), np.linalg.lstsq(X, y)[0]
    assert np.abs(path.coefs[0]).max() < 1e-2 * np.abs(least_squares).max()
    np.testing.assert_allclose(path.coefs[-1], least_squares, rtol=1e-2)


@pytest.mark.parametrize("solver", [fast, reference])
@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (Problem(X[:3], y[:3], 0, loss="logistic"), "separate the two classes"),
        (Problem(X[:3], y[:3], 1, loss="logistic", weights=[0, 0], l1_ratio=0.5), "separate the two classes"),
        (Problem([[1], [0]], [0, 3], 0, loss="poisson"), "counts of zero"),
        (Problem(X, np.ones(4), 1, loss="logistic", fit_intercept=True), "every y is 1"),
        (Problem(X, y, 1, loss="poisson", fit_intercept=True, sample_weight=1 - y), "every y is 0 where"),
    ],
)
def test_where_no_optimum_exists_the_error_says_so(solver, problem, message):
    assert not problem.in_guaranteed_domain()
    with pytest.raises(NoOptimumError, match=message):
        solver.solve(problem)


@pytest.mark.parametrize("solver", [fast, reference])
def test_bounds_give_separable_classes_an_optimum(solver):
    assert solver.solve(Problem([[-1], [1]], [0, 1], 0, loss="logistic", upper=3)).coef.tolist() == [3]


@pytest.mark.parametrize("solver", [fast, reference])
@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_a_constant_response_is_fitted_by_the_intercept(solver, loss):
    problem = Problem(X, np.full(4, 0.1), 0, loss=loss, sample_weight=[0.3, 1, 7, 2], fit_intercept=True)
    assert (problem.objective_at_zero, problem.in_guaranteed_domain()) == (0, True)
    assert not solver.solve(problem).coef.any()


def test_the_guaranteed_domain():
    def inside(X=X, y=y, lam=0.1, **options):
        return Problem(X, y, lam, fit_intercept=True, **options).in_guaranteed_domain()

    assert inside(X + np.array([0, 1e9]))
    assert not inside(X + np.array([0, 1e12]))
    assert not inside(y=y + 1e12)
    assert not inside(lam=1e-9)
    assert not inside(sample_weight=[1, 1, 1e-16, 0])
    assert inside(loss="logistic", offset=[0, 29, 0, 0])
    assert not inside(loss="logistic", offset=[0, 31, 0, 0])
