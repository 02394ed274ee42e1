import numpy as np
from scipy import stats

from lassoproof.inference import debias
from lassoproof.inference.intervals.methods import Estimates
from lassoproof.inference.intervals.multiplicity import DRAWS, westfall_young
from lassoproof.inference.scenarios import Scenario

PVALUES = np.array([0.04, 0.005, 0.3, 0.02])
SIDAK = 1 - (1 - PVALUES) ** (5 - stats.rankdata(PVALUES))


def adjusted(root, uneven=None):
    return westfall_young(PVALUES, Estimates(np.zeros(4), root, 10, uneven))


def agree(simulated, exact):
    return (np.abs(simulated - exact) < 3 * np.sqrt(exact / DRAWS)).all()


def test_independent_estimates_get_sidak_s_steps():
    assert agree(adjusted(3 * np.eye(4, 9)), SIDAK)


def test_copies_of_one_estimate_pay_nothing():
    assert agree(adjusted(np.ones((4, 9))), PVALUES)


def test_the_correlation_follows_the_rows_that_hold_the_noise():
    assert agree(adjusted(np.ones((4, 9)), uneven=np.eye(4)), SIDAK)


def test_the_result_counts_its_survivors_and_names_its_method(rng):
    X, y, _, _ = Scenario(80, 100, 2, rho=0.5, amplitude=2).draw(rng)
    result = debias(np.c_[X, np.ones(80)], y)
    wy, holm = result.adjusted("wy")[:100], result.adjusted("holm")[:100]
    assert ((result.pvalue[:100] <= wy) & (wy <= holm)).all()
    assert np.isnan(result.adjusted("wy")[100])
    assert result.survivors("wy") == ["x0", "x1"]
    assert "survive at 0.05: Holm 2, Benjamini-Hochberg" in str(result)
    assert "Method: the de-biased Lasso." in str(result)
    assert "may differ" in str(result)
