import numpy as np
import pytest

from lassoproof import Problem, fast
from lassoproof.inference import debias
from lassoproof.inference.intervals import confounding
from lassoproof.properties import verify

DEFAULT = ["interval-coverage", "interval-width"]
ON_REQUEST = ["interval-confounded", "interval-unequal-noise"]


def failed(method, names=None, **settings):
    report = verify(method, properties=names, shrink=False, jobs=1, **settings)
    assert {result.name for result in report.results if result.instances} == set(names or DEFAULT)
    assert {failure.kind for failure in report.failures} <= {"violation"}
    return {result.name for result in report.results if result.status == "failed"}


def bounds(result):
    return {"low": result.low, "high": result.high}


def debiased(X, y, level):
    return bounds(debias(X, y, level=level))


def treatment_only(X, y, level, **options):
    result = debias(X, y, a=np.eye(X.shape[1])[0], level=level, **options)
    return {name: np.repeat(bound, X.shape[1]) for name, bound in bounds(result).items()}


def quick(X, y, level):
    """Sound in the default scenarios, and far quicker than `debias`: the Lasso corrected by ridge scores."""
    scale, noise = np.linalg.norm(X, axis=0), y.std()
    X, y = X / scale, y / noise
    coef = fast.solve(Problem(X, y, 0.005)).coef
    scores = np.linalg.solve(X @ X.T + 0.02 * np.eye(len(X)), X)
    scores /= np.vecdot(scores.T, X.T)
    residual = (y - X @ coef) / (1 - np.count_nonzero(coef) / len(X))
    estimate, half = coef + residual @ scores, 2.5 * residual.std() * np.linalg.norm(scores, axis=0)
    return {"low": (estimate - half) * noise / scale, "high": (estimate + half) * noise / scale}


def without_minus_signs(X, y, level):
    low, high = quick(X, y, level).values()
    return {"low": np.where(high < 0, -high, low), "high": np.where(high < 0, -low, high)}


def on_the_standardised_scale(X, y, level):
    return quick(X / X.std(axis=0), y, level)


def refitted(X, y, level):
    """Least squares on the selected columns, as if they had been chosen in advance."""
    active = fast.solve(Problem(X / X.std(axis=0), y / y.std(), 0.1)).coef != 0
    inverse = np.zeros(X.T.shape)
    inverse[active] = np.linalg.pinv(X[:, active])
    half = 2 * np.linalg.norm(inverse, axis=1) * np.linalg.norm(y - X @ inverse @ y) / np.sqrt(len(y) - active.sum())
    return {"low": inverse @ y - half, "high": inverse @ y + half}


def everything(X, y, level):
    return {"low": np.full(X.shape[1], -np.inf), "high": np.full(X.shape[1], np.inf)}


def ten_times_as_wide(X, y, level):
    low, high = quick(X, y, level).values()
    return {"low": low - 4.5 * (high - low), "high": high + 4.5 * (high - low)}


def test_sound_methods_pass():
    assert not failed(quick)
    assert not failed(debiased, effort=0.1)


@pytest.mark.parametrize("method", [without_minus_signs, on_the_standardised_scale, refitted])
def test_intervals_that_miss_fail(method):
    assert failed(method, ["interval-coverage"], effort=0.2)


@pytest.mark.parametrize("method", [everything, ten_times_as_wide])
def test_intervals_that_say_nothing_fail(method):
    assert failed(method, effort=0.1) == {"interval-width"}


def test_the_scenarios_on_request_pass_debias_but_not_the_whole_line():
    assert failed(everything, ON_REQUEST) == set(ON_REQUEST)
    assert not failed(lambda X, y, level: treatment_only(X, y, level), ON_REQUEST, effort=0.2)


@pytest.mark.long
def test_constant_variance_and_unrefitted_scores_fail_the_scenarios_on_request(monkeypatch):
    monkeypatch.setattr(confounding, "_FULL", 0)
    assert failed(lambda X, y, level: treatment_only(X, y, level, robust=False), ON_REQUEST) == set(ON_REQUEST)


@pytest.mark.long
def test_debias_passes_every_check_and_fails_at_a_lower_level():
    assert not failed(debiased, DEFAULT + ON_REQUEST)
    assert failed(lambda X, y, level: debiased(X, y, 0.85)) == {"interval-coverage"}


@pytest.mark.parametrize(
    "answer", [np.zeros(120), {"low": np.ones(120), "high": np.zeros(120)}, {"low": [np.nan] * 120, "high": [1] * 120}]
)
def test_malformed_intervals_are_named(answer):
    report = verify(lambda X, y, level: answer, jobs=1)
    assert [failure.kind for failure in report.failures] == ["malformed"]
