import pandas as pd
import pytest

from lassoproof.inference.encoding import Encoding, has_categories

TABLE = pd.DataFrame(
    {
        "site": ["west", "East", "north", "west"],
        "treated": [True, False, True, False],
        "stage": pd.Categorical([3, 1, 3, 1], categories=[3, 2, 1]),
        "dose": pd.Series([1, 2.5, 3, 4], dtype=object),
    }
)


def test_text_and_categorical_columns_become_grouped_dummies():
    encoding = Encoding.of(TABLE)
    assert encoding.names == ["site=north", "site=west", "treated", "stage=1", "dose"]
    assert (encoding.groups.tolist(), encoding.baselines) == ([0, 0, 1, 2, 3], {"site": "East", "stage": "3"})
    assert encoding.matrix(TABLE).tolist() == [[0, 1, 1, 0, 1], [0, 0, 0, 1, 2.5], [1, 0, 1, 0, 3], [0, 1, 0, 1, 4]]
    assert has_categories(TABLE)
    assert not has_categories(TABLE[["treated"]])


def test_new_rows_go_by_name_and_by_the_categories_that_were_learnt():
    new = pd.DataFrame({"other": "x", "dose": [7], "stage": [1.0], "treated": 0, "site": "west"})
    assert Encoding.of(TABLE).matrix(new).tolist() == [[0, 1, 0, 1, 7]]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.drop(columns=["dose", "site"]), "lacks the columns 'site', 'dose'"),
        (TABLE.assign(site="south"), "'site' has 'south', which the fit never saw"),
        (TABLE.assign(site=["west", None, "west", "west"]), "'site' has a missing value in row 1"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        Encoding.of(TABLE).matrix(table)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.assign(day=pd.Timestamp("2024-01-01")), "'day' holds datetime64 values"),
        (TABLE.assign(dose=[1, "two", 3, 4]), "'dose' holds mixed"),
        (TABLE.assign(**{"site=west": 1.0}), "two columns are named 'site=west'"),
    ],
)
def test_columns_that_would_have_to_be_guessed_are_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        Encoding.of(table)
