"""Both solvers against scikit-learn and R's glmnet, on real data."""

import shutil
import subprocess

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression

from lassoproof import Problem, fast, reference


def assert_agree(problem, coef, intercept, tolerance=1e-6):
    assert 1 < np.count_nonzero(coef) < problem.p
    for ours in (fast.solve(problem, tol=1e-12), reference.solve(problem)):
        np.testing.assert_allclose(ours.coef, coef, atol=tolerance * np.abs(coef).max())
        np.testing.assert_array_equal(ours.coef != 0, coef != 0)
        assert ours.intercept == pytest.approx(intercept, abs=tolerance * (1 + np.abs(problem.X @ coef).max()))


def at_share(share, X, y, **options):
    problem = Problem(X, y, 0, fit_intercept=True, **options)
    return problem.at(share * problem.lam_max)


@pytest.mark.parametrize("name", ["diabetes_x2", "eyedata"])
def test_elastic_net(dataset, name, rng):
    X, y = dataset(name)["X"], dataset(name)["y"]
    weights = rng.uniform(0.5, 2, len(y))
    problem = at_share(0.1, X, y, l1_ratio=0.7, sample_weight=weights)
    theirs = ElasticNet(problem.lam, l1_ratio=0.7, tol=1e-14, max_iter=10**6).fit(X, y, weights)
    assert_agree(problem, theirs.coef_, theirs.intercept_, 1e-5)


@pytest.mark.parametrize("name", ["diabetes", "bardet"])
def test_positive_lasso(dataset, name):
    problem = at_share(0.05, dataset(name)["X"], dataset(name)["y"], positive=True)
    theirs = Lasso(problem.lam, positive=True, tol=1e-14, max_iter=10**6).fit(problem.X, problem.y)
    assert_agree(problem, theirs.coef_, theirs.intercept_)


def test_l1_logistic_regression(dataset):
    X, y = dataset("birthwt")["X"], dataset("birthwt")["y"] < 2.5
    problem = at_share(0.1, X / X.std(axis=0), y, loss="logistic")
    l1 = {"l1_ratio": 1} if tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8) else {"penalty": "l1"}
    theirs = LogisticRegression(C=1 / (problem.n * problem.lam), solver="saga", tol=1e-11, max_iter=10**5, **l1)
    theirs.set_params(random_state=0).fit(problem.X, y)
    assert_agree(problem, theirs.coef_[0], theirs.intercept_[0])


GLMNET = """
given <- commandArgs(TRUE)
rows <- as.matrix(read.table(given[1]))
number <- as.numeric(given[3:6])
if ("thresh" %in% names(glmnet::glmnet.control())) glmnet::glmnet.control(thresh = 1e-20, maxit = 1e7)
tight <- if ("thresh" %in% names(glmnet::glmnet.control())) list() else list(thresh = 1e-20, maxit = 1e7)
fit <- do.call(glmnet::glmnet, c(tight, list(
    rows[, -(1:3)], rows[, 1], family = given[2], weights = rows[, 2], offset = rows[, 3], standardize = FALSE,
    lambda = number[1], alpha = number[2], lower.limits = number[3], upper.limits = number[4]
)))
cat(sprintf("%.17g", as.numeric(coef(fit))))
"""


@pytest.mark.peers
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R, with glmnet")
@pytest.mark.parametrize(
    ("loss", "family"), [("squared", "gaussian"), ("logistic", "binomial"), ("poisson", "poisson")]
)
@pytest.mark.parametrize("name", ["birthwt", "diabetes_x2"])
def test_glmnet_with_weights_limits_and_an_offset(dataset, name, loss, family, rng, tmp_path):
    X, y = dataset(name)["X"], dataset(name)["y"]
    X, y = X / X.std(axis=0), y / y.std()
    y = {"squared": y, "logistic": 1.0 * (y > np.median(y)), "poisson": np.round(2 * y)}[loss]
    weights, offset = rng.uniform(0.5, 2, len(y)), 0.2 * rng.standard_normal(len(y))
    # For the squared loss glmnet rescales y, which changes what its ridge term means.
    alpha = 1.0 if loss == "squared" else 0.8
    options = {"loss": loss, "l1_ratio": alpha, "sample_weight": weights, "offset": offset}
    limit = 0.6 * np.abs(fast.solve(at_share(0.1, X, y, **options)).coef).max()
    problem = at_share(0.1, X, y, lower=-limit / 2, upper=limit, **options)

    np.savetxt(tmp_path / "rows.txt", np.column_stack([y, weights, offset, X]))
    (tmp_path / "fit.R").write_text(GLMNET)
    numbers = [f"{number:.17g}" for number in (problem.lam, alpha, -limit / 2, limit)]
    command = ["Rscript", "fit.R", "rows.txt", family, *numbers]
    theirs = np.array(subprocess.check_output(command, cwd=tmp_path, text=True).split(), dtype=float)
    assert np.isclose(theirs[1:, None], [-limit / 2, limit]).any()
    assert_agree(problem, theirs[1:], theirs[0], 1e-5)
