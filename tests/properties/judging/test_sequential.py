import numpy as np
import pytest

from lassoproof.properties.checks.pivots import FALSE_ALARM, RUNS, coverage_test
from lassoproof.properties.judging.sequential import LONGEST, ShareTest


def decided(test, draw):
    while test.in_doubt and test.count < LONGEST * RUNS:
        test.add(draw())
    return test


@pytest.mark.parametrize("intervals", [1, 8])
def test_a_coverage_of_085_fails_nine_times_in_ten(rng, intervals):
    tests = [
        decided(coverage_test(RUNS, FALSE_ALARM), lambda: rng.binomial(intervals, 0.15) / intervals) for _ in range(100)
    ]
    assert np.mean([test.failed for test in tests]) >= 0.9


def test_a_coverage_of_095_passes_in_fewer_draws_than_planned(rng):
    tests = [decided(coverage_test(RUNS, FALSE_ALARM), lambda: rng.binomial(1, 0.05)) for _ in range(200)]
    assert all(test.passed for test in tests)
    assert np.mean([test.count for test in tests]) < 0.7 * RUNS


def test_the_chance_of_a_false_alarm_is_as_stated_at_the_margin(rng):
    """With a chance large enough to measure, and with no early pass."""
    tests = [ShareTest(0.08, 0.15, false_alarm=0.1, assurance=np.inf) for _ in range(300)]
    for test in tests:
        for share in rng.random(150) < 0.08:
            test.add(share)
    assert 0.01 < np.mean([test.failed for test in tests]) <= 0.1
