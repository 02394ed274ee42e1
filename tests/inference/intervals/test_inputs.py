import numpy as np
import pandas as pd
import pytest

from lassoproof.inference import DebiasedLasso, debias
from lassoproof.inference.scenarios import Scenario


@pytest.fixture
def data(rng):
    X, y, _, _ = Scenario(100, 140, 4, amplitude=3).draw(rng)
    return pd.DataFrame(X).add_prefix("g").assign(site=rng.choice(["east", "north", "west"], 100)), pd.Series(y)


def test_text_columns_become_grouped_dummies(data):
    table, y = data
    dummies = pd.get_dummies(table, prefix_sep="=", drop_first=True, dtype=float)
    result, expected = debias(table, y), debias(dummies, y, groups=[*range(141), 140])
    assert result.names == list(dummies.columns)
    assert result.low == pytest.approx(expected.low)
    assert result.joint_test("site") == pytest.approx(expected.joint_test([140, 141]))
    assert debias(table, y, a={"site=west": 1, "site=east": -1}).low == pytest.approx(result.low[-1:])
    model = DebiasedLasso().fit(table, y)
    assert model.predict(table[:3]) == pytest.approx(dummies[:3] @ expected.coef + expected.intercept)


def test_an_irrelevant_factor_leaves_the_other_intervals_alone(data):
    table, y = data
    plain, beside = debias(table.drop(columns="site"), y), debias(table, y)
    assert np.median(beside.stderr[:140] / plain.stderr) == pytest.approx(1, abs=0.03)
    assert np.median(np.abs(beside.estimate[:140] - plain.estimate) / plain.stderr) < 0.1


@pytest.mark.parametrize("lam", [None, 0.5])
def test_an_unpenalised_column_is_fitted_and_adjusted_for_exactly(data, lam):
    table, y = data
    options = {"unpenalised": ["site", "g100"], "lam": lam, "a": np.eye(142)[[0, 50, 100, 141]]}
    result, moved = debias(table, y, **options), debias(table, y + 0.1 * table.g100 - (table.site == "west"), **options)
    assert result.coef[[100, 140, 141]].all()
    assert moved.low - result.low == pytest.approx([0, 0, 0.1, -1], abs=1e-3)
    assert debias(table, y, **options | {"unpenalised": [100, 140]}).low == pytest.approx(result.low)


@pytest.mark.parametrize("drop", [[], ["site"]])
def test_the_estimator_refuses_rows_in_another_order(data, drop):
    table, y = data
    with pytest.raises(ValueError, match="y has the row labels of X in another order"):
        DebiasedLasso().fit(table.drop(columns=drop), y.sort_values())
    with pytest.raises(ValueError, match="clusters has the row labels"):
        DebiasedLasso().fit(table.drop(columns=drop), y, clusters=table.site.sort_values())
