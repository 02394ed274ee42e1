"""`debias` beside hidimstat on the same draws. With `-s`, pytest prints the figures in the manual."""

import numpy as np
import pytest

from lassoproof.inference import debias
from lassoproof.inference.scenarios import Scenario
from lassoproof.properties.checks.intervals import CONFOUNDED, UNEQUAL_NOISE

pytestmark = [pytest.mark.peers, pytest.mark.filterwarnings("ignore")]


def both(scenario, runs):
    """The lower and the upper bounds, each by method (ours, then theirs), draw and column."""
    hidimstat = pytest.importorskip("hidimstat", minversion="0.4")
    rng, bounds = np.random.default_rng(0), []
    for _ in range(runs):
        X, y, _, _ = scenario.draw(rng)
        ours, theirs = debias(X, y), hidimstat.DesparsifiedLasso(preconfigure_model_x_path=None).fit(X, y)
        theirs.importance()
        bounds.append([[ours.low, theirs.confidence_bound_min_], [ours.high, theirs.confidence_bound_max_]])
    return np.stack(bounds, axis=2)


def compare(scenario, runs):
    """Print the coverage of the non-zeros and the mean width of all intervals, and return the ratio of the widths."""
    beta, (low, high) = scenario.beta, both(scenario, runs)
    coverage = ((low <= beta) & (beta <= high))[..., beta != 0].mean(axis=(1, 2))
    width = (high - low).mean(axis=(1, 2))
    print(f"\n{scenario}, {runs} runs, ours then theirs: coverage {coverage.round(3)}, width {width.round(3)}")
    return width[0] / width[1], coverage


@pytest.mark.parametrize(
    "scenario",
    [Scenario(200, 300, 10, rho=0.9), Scenario(200, 300, 10, rho=0.9, spread=True), Scenario(200, 300, 10, rho=0.5)],
    ids=str,
)
def test_intervals_are_at_most_a_quarter_wider(scenario):
    assert compare(scenario, runs=30)[0] <= 1.25


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(100, 75, 10, rho=0.9, amplitude=0.5, spread=True),
        Scenario(200, 300, 20, rho=0.9, amplitude=0.3, spread=True),
        Scenario(100, 500, 9, rho=0.9, amplitude=0.5, spread=True),
    ],
    ids=str,
)
def test_with_weak_correlated_signals_intervals_cover_at_least_as_often(scenario):
    """Here ours are more than a quarter wider, as the manual says."""
    ours, theirs = compare(scenario, runs=30)[1]
    assert ours >= min(theirs, 0.92)


@pytest.mark.parametrize("scenario", [CONFOUNDED, UNEQUAL_NOISE], ids=str)
def test_a_treatment_is_covered_at_least_as_often(scenario):
    low, high = both(scenario, runs=30)[..., 0]
    ours, theirs = coverage = ((low <= 0) & (high >= 0)).mean(axis=1)
    print(f"\n{scenario}, ours then theirs: coverage {coverage.round(3)}, width {(high - low).mean(axis=1).round(3)}")
    assert ours >= min(theirs, 0.9)
