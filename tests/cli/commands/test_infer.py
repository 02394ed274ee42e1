import numpy as np
import pytest
from numpy.testing import assert_allclose

from lassoproof.cli.readers import contrasts
from lassoproof.inference import debias


def test_infer_reports_debias(run, frame, design, capsys):
    report = run("infer", frame.assign(flat=1.5), "--level", "0.9")
    expected = debias(design.assign(flat=1.5), frame.y, level=0.9, groups=[0, 1, 2, 3, 4, 4, 5])
    *rows, flat = report["estimates"]
    assert_allclose([[row["low"], row["high"]] for row in rows], np.c_[expected.low, expected.high][:-1], atol=1e-6)
    assert (flat["low"], flat["pvalue"]) == (None, None)
    assert "No interval for 'flat'" in capsys.readouterr().out
    (test,) = report["group_tests"]
    assert (test["group"], test["df"]) == ("site", 2)
    assert test["pvalue"] < 1e-6


def test_infer_takes_contrasts_by_name(run, frame, design):
    (row,) = run("infer", frame, "--contrast", "site=west - site=north")["estimates"]
    expected = debias(design, frame.y, a=[0, 0, 0, 0, -1, 1], groups=[0, 1, 2, 3, 4, 4])
    assert row["name"] == "site=west - site=north"
    assert row["estimate"] == pytest.approx(expected.estimate[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a - b", [1, -1, 0, 0]), ("a-b", [0, 0, 1, 0]), ("-0.5*A+1e-1 * 2nd dose + a", [0.5, 0, 0, 0.1])],
)
def test_contrasts(text, expected):
    assert contrasts.parse(text, ["a", "b", "a-b", "2nd dose"]).tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a - c", "no predictor 'c'"), ("a b", "no predictor 'a b'"), ("a - a", "zero"), ("a -", "cannot read")],
)
def test_bad_contrasts(text, cause):
    with pytest.raises(ValueError, match=cause):
        contrasts.parse(text, ["a", "b"])
