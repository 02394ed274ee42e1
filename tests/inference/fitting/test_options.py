"""The estimators under each loss and option, on the user's own scale."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, LogisticRegression, PoissonRegressor

from lassoproof import Problem, certify
from lassoproof.inference import L1LqClassifier, L1LqRegressor


@pytest.fixture
def X(rng):
    return (rng.standard_normal((80, 6)) + 1) * [0.1, 1, 7, 0.3, 2, 1] * (rng.random((80, 6)) < 0.7)


@pytest.fixture
def responses(X, rng):
    eta = X @ [5, -0.6, 0.05, 0, 0, 0.3]
    logistic = rng.random(80) < 1 / (1 + np.exp(-2 * eta))
    return {"squared": eta + rng.standard_normal(80), "poisson": rng.poisson(np.exp(eta)), "logistic": 1.0 * logistic}


def estimator(loss, lam, **options):
    return L1LqClassifier(lam, **options) if loss == "logistic" else L1LqRegressor(lam, loss=loss, **options)


def parameters(model):
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("positive", [False, True])
def test_a_ridge_term_gives_scikit_learns_elastic_net(X, responses, rng, form, positive):
    y, weight, options = responses["squared"], rng.random(80), {"l1_ratio": 0.3, "positive": positive, "tol": 1e-14}
    theirs = ElasticNet(0.1, max_iter=10**5, **options).fit(X, y, weight)
    ours = L1LqRegressor(0.1, **options | {"tol": 1e-13}).fit(form(X), y, weight)
    assert_allclose(parameters(ours), parameters(theirs), atol=1e-5)


def test_the_classifier_is_scikit_learns_logistic_regression(X, responses):
    y = np.where(responses["logistic"], "yes", "no")
    theirs = LogisticRegression(C=1 / (80 * 0.02), solver="newton-cholesky", tol=1e-12).fit(X, y)
    ours = L1LqClassifier(0.02, l1_ratio=0, tol=1e-13).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


def test_the_poisson_loss_is_scikit_learns_and_an_offset_is_an_exposure(X, responses, rng):
    y, exposure = responses["poisson"], rng.uniform(0.5, 3, 80)
    theirs = PoissonRegressor(alpha=0.05, solver="newton-cholesky", tol=1e-12).fit(X, y / exposure, exposure)
    ours = L1LqRegressor(0.05 * exposure.mean(), loss="poisson", l1_ratio=0, tol=1e-13)
    ours.fit(X, y, offset=np.log(exposure))
    assert_allclose(ours.predict(X, offset=np.log(exposure)), exposure * theirs.predict(X), rtol=1e-5)
    with pytest.raises(ValueError, match="fitted with an offset"):
        ours.predict(X)


@pytest.mark.parametrize("form", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
def test_standardize_only_weights_the_penalty(X, responses, rng, loss, fit_intercept, form):
    """Bounds, the offset and the intercept stay on the user's scale, and the judge sees the raw X."""
    rows = {"sample_weight": rng.integers(0, 4, 80), "offset": rng.normal(0, 0.3, 80)}
    options = {"lower": -0.1, "upper": np.array([1.1, 9, 9, 9, 9, np.inf]), "fit_intercept": fit_intercept}
    model = estimator(loss, 0.01, standardize=True, **options).fit(form(X), responses[loss], **rows)
    deviations = X.repeat(rows["sample_weight"], axis=0).std(axis=0)
    problem = Problem(X, responses[loss], 0.01, weights=deviations, loss=loss, **options, **rows)
    assert certify(problem, model.coef_, intercept=model.intercept_).gap <= 1e-9
    assert model.coef_[:2].tolist() == [1.1, -0.1]


@pytest.mark.parametrize("form", [np.asarray, sp.csc_array])
def test_without_an_intercept_standardize_still_divides_by_the_standard_deviation(X, responses, form):
    y = responses["squared"]
    scaled = L1LqRegressor(0.1, fit_intercept=False, tol=1e-13).fit(X / X.std(axis=0), y)
    model = L1LqRegressor(0.1, fit_intercept=False, standardize=True, tol=1e-13).fit(form(X), y)
    assert_allclose(model.coef_, scaled.coef_ / X.std(axis=0), atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("loss", ["squared", "logistic", "poisson"])
def test_a_column_far_from_zero_changes_only_the_intercept(X, responses, loss, form):
    near = estimator(loss, 0.02, standardize=True).fit(X, responses[loss])
    far = estimator(loss, 0.02, standardize=True).fit(form(X + np.array([0, 1e5, 0, 0, 0, 0])), responses[loss])
    assert_allclose(far.coef_, near.coef_, atol=1e-3)
    assert far.intercept_ + 1e5 * far.coef_[1] == pytest.approx(near.intercept_, abs=1e-3)


def test_bounds_labelled_by_column_are_matched_by_name(X, responses):
    table, upper = pd.DataFrame(X, columns=list("fedcba")), pd.Series([9, 9, 9, 9, 9, 0.5], list("abcdef"))
    assert L1LqRegressor(0.01, upper=upper).fit(table, responses["squared"]).coef_[0] == 0.5


@pytest.mark.parametrize(("options", "copies"), [({"fit_intercept": False}, 0), ({}, 1), ({"standardize": True}, 1)])
def test_a_dense_design_is_copied_only_to_centre_or_scale_it(rng, options, copies):
    X = rng.standard_normal((1000, 2000))
    model = L1LqRegressor(0.5, **options).fit(X[:20], X[:20, 0])  # compiling takes memory of its own
    tracemalloc.start()
    model.fit(X, X[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (copies + 0.5) * X.nbytes


@pytest.mark.parametrize(
    ("model", "y", "rows", "cause"),
    [
        (L1LqClassifier(), [0, 1, 2], {}, r"3 classes: \[0, 1, 2\]"),
        (L1LqClassifier(0), [0, 0, 1], {}, "no optimum exists"),
        (L1LqRegressor(loss="logistic"), [0, 1, 1], {}, "L1LqClassifier"),
        (L1LqRegressor(loss="poisson"), [1, -2, 3], {}, "count.*-2"),
        (L1LqRegressor(), [1, 2, 3], {"sample_weight": [1, -4, 1]}, "sample_weight.*-4"),
        (L1LqRegressor(), [1, 2, 3], {"offset": [1, 2]}, "offset must have shape"),
        (L1LqRegressor(lower=0.25, standardize=True), [1, 2, 3], {}, "lower.*0.25"),
        (L1LqRegressor(l1_ratio=1.5), [1, 2, 3], {}, "l1_ratio.*1.5"),
    ],
)
def test_bad_input_is_named(model, y, rows, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit([[1], [2], [4]], y, **rows)
