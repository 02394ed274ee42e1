import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lassoproof.inference import debias


@pytest.mark.parametrize("p", [20, 100, 115])
def test_with_fewer_columns_than_rows_a_full_set_of_30_dummies_gets_no_interval(rng, p):
    X, y = np.c_[np.eye(30)[np.arange(150) % 30], rng.standard_normal((150, p))], rng.standard_normal(150)
    result = debias(X, y)
    assert [bool(note) for note in result.notes] == [True] * 30 + [False] * p
    assert np.isfinite(debias(X, y, a={"x0": 1, "x29": -1}).stderr)
    assert result.joint_test(range(30)).df == 29


def test_unpenalised_columns_are_checked_even_with_more_columns_than_rows(rng):
    X, y = np.c_[np.eye(20)[np.arange(100) % 20], rng.standard_normal((100, 120))], rng.standard_normal(100)
    assert [bool(note) for note in debias(X, y, unpenalised=range(20)).notes] == [True] * 20 + [False] * 120


@pytest.mark.parametrize("baseline", [False, True])
def test_factors_that_share_a_level_get_the_nested_f_test(rng, baseline):
    none, shared = rng.random(90) < 0.3, "_none" if baseline else "none"
    table = pd.DataFrame({name: np.where(none, shared, rng.choice(list("abc"), 90)) for name in ("type", "quality")})
    y = (table.type == "b") + rng.standard_normal(90)
    full, without = (pd.get_dummies(part, dtype=float).to_numpy() for part in (table, table.quality))
    small, large = (np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2) for X in (full, without))
    statistic = (large - small) / 2 / (small / 84)
    expected = statistic, 2, stats.f.sf(statistic, 2, 84)
    assert debias(table, y, robust=False).joint_test("type") == pytest.approx(expected)
    assert debias(table, y).joint_test("quality").df == 2
