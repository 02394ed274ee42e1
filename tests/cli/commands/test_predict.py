import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_allclose

from lassoproof.cli import main
from lassoproof.inference import L1LqClassifier, L1LqRegressor

RELEASED = Path(__file__).parents[2] / "released" / "version-1"
GROUPS = [0, 1, 2, 3, 4, 4]


def predict(table, *options, fit="out.json"):
    """The predictions, or None if the command refuses."""
    table.to_csv("new.csv", index=False)
    status = main(["predict", str(fit), "new.csv", "--csv", "predicted.csv", *options])
    assert status in (0, 2)
    return None if status else pd.read_csv("predicted.csv")


@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_it_is_the_regressors_predict_in_any_column_order(run, frame, design, rng, loss):
    frame = frame.assign(y=frame.y.round(), time=rng.random(60), w=rng.random(60))
    run("fit", frame, "--lam", "0.02", "--loss", loss, "--offset", "time", "--sample-weight", "w", "--l1-ratio", "0.5")
    model = L1LqRegressor(0.02, groups=GROUPS, loss=loss, l1_ratio=0.5, standardize=True)
    expected = model.fit(design, frame.y, frame.w, offset=frame.time).predict(design, offset=frame.time)
    assert_allclose(predict(frame).prediction, expected, rtol=1e-9)
    new = frame.drop(columns=["y", "w"]).iloc[:, ::-1].rename(columns=str.upper).assign(remark=None)
    assert_allclose(predict(new[frame.site == "west"]).prediction, expected[frame.site == "west"], rtol=1e-9)


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1), (-1, 1), (2, 10), (False, True)], ids=str)
def test_it_is_the_classifiers_predict(run, frame, design, labels):
    frame["y"] = [labels[high] for high in frame.y > frame.y.median()]
    assert run("fit", frame, "--lam", "0.02", "--loss", "logistic")["classes"] == list(map(str, labels))
    model = L1LqClassifier(0.02, groups=GROUPS, standardize=True).fit(design, frame.y)
    predicted = predict(frame)
    assert predicted.prediction.tolist() == model.predict(design).tolist()
    assert_allclose(predicted.probability, model.predict_proba(design)[:, 1], rtol=1e-7)


def test_every_missing_column_and_unseen_category_is_named(run, frame, capsys):
    run("fit", frame, "--lam", "0.1")
    frame.loc[3, "site"] = "south"
    assert predict(frame.drop(columns=["a", "d"])) is None
    error = capsys.readouterr().err
    assert all(cause in error for cause in ["no column 'a'", "no column 'd'", "'south' in row 5: a category that"])
    assert not Path("predicted.csv").exists()


def test_rows_keep_their_numbers_when_some_are_left_out(run, frame):
    run("fit", frame, "--lam", "0.1")
    everything = predict(frame)
    frame.loc[1, "a"], frame.loc[4, "site"] = np.nan, "NA"
    assert predict(frame) is None
    assert_allclose(predict(frame, "--drop-incomplete"), everything.drop([1, 4]))


def test_codes_are_the_same_categories_however_they_are_saved(run):
    codes = pd.DataFrame({"code": ["01", "02", "NA", "x"] * 2, "y": [1, 2, 3, 4] * 2})
    run("fit", codes, "--lam", "0", "--categorical", "code")
    assert_allclose(predict(pd.DataFrame({"code": [2.0, 1.0]})).prediction, [2, 1], atol=1e-4)
    assert_allclose(predict(pd.DataFrame({"code": ["NA"]})).prediction, [3], atol=1e-4)


def test_arrays(tmp_path, monkeypatch, frame, design, capsys):
    monkeypatch.chdir(tmp_path)
    np.savez("data.npz", X=design, y=frame.y)
    assert main(["fit", "data.npz", "--lam", "0.1", "--drop", "x1", "--json", "out.json"]) == 0
    scipy.io.mmwrite("new.mtx", sp.coo_array(design))
    assert main(["predict", "out.json", "new.mtx", "--csv", "predicted.csv"]) == 0
    kept = design.drop(columns="b")
    expected = L1LqRegressor(0.1, standardize=True).fit(kept, frame.y).predict(kept)
    assert_allclose(pd.read_csv("predicted.csv").prediction, expected)
    np.savez("narrow.npz", X=design.iloc[:, :5])
    assert main(["predict", "out.json", "narrow.npz"]) == 2
    assert "lacks the fit's columns 'x5'" in capsys.readouterr().err


def test_a_fit_of_the_first_release(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table, fit = pd.read_csv(RELEASED / "trial.csv"), RELEASED / "fit.json"
    effect = table.site.map({"east": 0, "north": -0.5480519297979157, "west": -0.36836448058752713})
    expected = 5.5415258250713055 + 1.8684403575456985 * table.dose - 0.08668958652428846 * table.age + effect
    assert_allclose(predict(table, fit=fit).prediction, expected, rtol=1e-14)
    assert predict(table.replace("east", "south"), fit=fit) is None
    assert "never saw; it knows 'east', 'north', 'west'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"intercept": None}, "must be finite"),
        ({"coefficients": [{}]}, "it lacks 'name'"),
        ({"loss": "logistic"}, "with the classes None"),
        ({"categories": {"site": ["east", "west"] * 2}}, "two columns are named"),
    ],
)
def test_a_damaged_fit_is_refused(tmp_path, monkeypatch, capsys, change, cause):
    monkeypatch.chdir(tmp_path)
    Path("out.json").write_text(json.dumps(json.loads((RELEASED / "fit.json").read_text()) | change))
    assert predict(pd.read_csv(RELEASED / "trial.csv")) is None
    assert cause in capsys.readouterr().err


def test_the_output_may_not_replace_the_fit(capsys):
    fit = str(RELEASED / "absent.json")
    assert main(["predict", fit, str(RELEASED / "trial.csv"), "--csv", fit]) == 2
    assert "would overwrite the fit" in capsys.readouterr().err
