import numpy as np
import pytest
from scipy import stats

from lassoproof.inference import debias
from lassoproof.inference.intervals import confounding
from lassoproof.inference.scenarios import Confounded, Controls
from lassoproof.studies.coverage import treatments

SCENARIO = Confounded(Controls.simulated(200, 300), 20, 0.2)


def test_a_confounded_treatment_is_covered_only_with_the_refit(monkeypatch):
    assert treatments.measure(SCENARIO, runs=40, seed=1)["treatment"] > 0.85
    monkeypatch.setattr(confounding, "_FULL", 0)
    assert treatments.measure(SCENARIO, runs=10, seed=1)["treatment"] < 0.5


def test_the_treatment_is_the_same_alone_as_among_all_and_few_controls_pay(rng):
    X, y, _, _ = SCENARIO.draw(rng)
    result = debias(X, y)
    assert debias(X, y, a={"x0": 1}).high == pytest.approx(result.high[:1])
    assert result.stderr[0] > 1.3 * np.median(result.stderr)


def test_the_moments_of_the_excess():
    mean, square = (2 * stats.norm.expect(lambda z, k=k: (z - 1) ** k, lb=1) for k in (2, 4))
    expected = confounding._EXCESS_MEAN, confounding._EXCESS_SD
    assert (mean, np.sqrt(square - mean**2)) == pytest.approx(expected, abs=1e-5)
