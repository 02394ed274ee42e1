"""The properties are tested on solvers that are wrong, and on some that are right."""

from pathlib import Path

import pytest
from broken_solvers import BROKEN, DETERMINISTIC, right
from sklearn.linear_model import Lasso, LassoLars

from lassoproof import fast
from lassoproof.properties import verify


def tight_lasso(X, y, lam):
    return Lasso(alpha=lam, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(X, y).coef_


def lasso_lars(X, y, lam):
    return LassoLars(alpha=lam, fit_intercept=False).fit(X, y).coef_.ravel()


def seeds(quick, total):
    return [pytest.param(seed, marks=[pytest.mark.long] * (seed >= quick)) for seed in range(total)]


def caught(name, **settings):
    solve, _, own_settings = BROKEN[name]
    return verify(solve, fail_fast=True, shrink=False, **own_settings, **settings).exit_status == 1


@pytest.mark.parametrize("seed", seeds(0, 10))
@pytest.mark.parametrize("name", BROKEN)
def test_the_default_run_catches(name, seed):
    # The other properties draw from sources of their own, so leaving them out only makes this harder.
    assert caught(name, properties=DETERMINISTIC, seed=seed)


@pytest.mark.parametrize("name", BROKEN)
def test_one_property_alone_catches(name):
    assert caught(name, properties=[BROKEN[name].caught_by])


def test_every_property_has_a_solver_to_catch():
    assert len(BROKEN) >= 30
    assert {entry.caught_by for entry in BROKEN.values()} == set(DETERMINISTIC)


@pytest.mark.parametrize("seed", seeds(1, 100))
def test_no_false_alarm_on_fast(seed):
    report = verify("fast", seed=seed, strict=True, shrink=False)
    assert report.passed, report
    skipped = {result.name for result in report.results if result.status != "passed"}
    assert {name for name in skipped if not name.startswith("interval-")} == {"standardize"}
    assert not any(call.verdict == "undecided" for call in report.calls)


@pytest.mark.parametrize("seed", seeds(1, 100))
def test_no_false_alarm_on_scikit_learn(seed):
    report = verify(tight_lasso, seed=seed, shrink=False)
    assert report.passed, report


def test_the_reference_passes():
    report = verify("reference", properties=DETERMINISTIC, effort=0.25, strict=True)
    assert report.passed, report


def test_a_right_intercept_passes_returned_or_not():
    def centred(X, y, lam, fit_intercept):
        means, mean = (X.mean(axis=0), y.mean()) if fit_intercept else (0 * X[0], 0.0)
        coef = right(X - means, y - mean, lam)
        return {"coef": coef, "intercept": mean - means @ coef}

    for solve in (centred, lambda X, y, lam, fit_intercept: centred(X, y, lam, fit_intercept)["coef"]):
        assert verify(solve, properties=["intercept", "claims"], effort=0.5).passed


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_lasso_lars_fails_on_a_tiny_input(seed):
    report = verify(lasso_lars, properties=DETERMINISTIC, seed=seed)
    wrong = {failure.smallest.cause: failure for failure in report.failures if failure.kind == "wrong"}
    assert set(wrong) == {"", "scale"}  # Ties, and apart from them an absolute threshold.
    assert "ties" in wrong[""].families
    assert max(wrong[""].smallest.instance.X.shape) <= 3
    assert set(wrong["scale"].families) == {"extreme-scale"}


def test_the_docs_list_every_property():
    page = (Path(__file__).parents[3] / "docs" / "properties.md").read_text(encoding="utf-8")
    assert [name for name in DETERMINISTIC if f"`{name}`" not in page] == []


def test_a_warm_start_reaches_the_paths_of_fast(monkeypatch):
    def stays_at_its_start(X, y, lams, init=None, **options):
        found = path(X, y, lams, **options)
        found.coefs[0] = found.coefs[0] if init is None else init
        return found

    path = fast.path
    monkeypatch.setattr(fast, "path", stays_at_its_start)
    report = verify("fast", properties=["warm-start"], effort=0.05, shrink=False, jobs=1)
    assert {failure.form for failure in report.failures} == {"path", "simultaneous-path"}
