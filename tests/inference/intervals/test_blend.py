import numpy as np
import pytest

from lassoproof.inference import debias
from lassoproof.inference.intervals.blend import least_squares_share


@pytest.mark.parametrize("n", [30, 100, 1000, 10_000])
def test_least_squares_gives_way_by_degrees(n):
    shares = np.array([least_squares_share(n, p) for p in range(1, n + 2)])
    assert (shares[: n // 2] == 1).all()
    assert (shares[n - 5 :] == 0).all()
    assert 0 <= -np.diff(shares).min() <= max(4 / n, 0.035)


def test_no_interval_jumps_as_columns_are_added(rng):
    X = rng.standard_normal((100, 86))
    y = X[:, :3].sum(axis=1) + rng.standard_normal(100)
    results = [debias(X[:, :p], y, a=np.eye(p)[:10]) for p in range(48, 86)]
    assert (results[0].method, results[-1].method) == ("least squares", "the de-biased Lasso")
    low, high = np.stack([(result.low, result.high) for result in results], axis=1)
    assert np.median(np.abs(np.diff(high, axis=0)) / (high - low)[1:], axis=1).max() < 0.1
    between = results[17]
    assert "% least squares and" in between.method
    assert between.joint_test([0, 1, 2]).pvalue < 1e-4 < between.joint_test([4, 5, 6]).pvalue
