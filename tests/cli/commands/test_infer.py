from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from lassoproof.cli import main
from lassoproof.cli.plots.infer import MARKS, PLAIN, draw_intervals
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


def test_a_contrast_may_name_the_baseline(run, frame):
    named, plain = run("infer", frame, "--contrast", "site=east - site=west", "--contrast=-site=west")["estimates"]
    assert named["low"] == plain["low"]
    with pytest.raises(ValueError, match="only a baseline"):
        contrasts.parse("site=east", ["site=west"], ["site=east"])


def test_clusters_unpenalised_columns_and_constant_variance_reach_debias(run, frame, design, capsys):
    wards = np.arange(60) // 5
    report = run("infer", frame.assign(ward=wards), "--cluster", "ward", "--unpenalised", "site")
    assert_allclose([row["low"] for row in report["estimates"]], debias(design, frame.y, clusters=wards).low)
    assert report["unpenalised"] == ["site=north", "site=west"]
    assert "The 12 clusters are independent" in capsys.readouterr().out
    assert main(["infer", "data.csv", "--target", "y", "--cluster", "ward", "--constant-variance"]) == 2
    report = run("infer", frame, "--constant-variance")
    assert_allclose([row["low"] for row in report["estimates"]], debias(design, frame.y, robust=False).low)


def test_the_csv_and_the_page_hold_the_joint_tests(run, frame):
    report = run("infer", frame.rename(columns={"c": "<b>c"}), "--csv", "out.csv", "--html", "out.html")
    table, (test,) = pd.read_csv("out.csv"), report["group_tests"]
    assert list(table.kind) == ["estimate"] * 6 + ["joint test"]
    assert table.iloc[-1][["name", "df", "pvalue"]].tolist() == ["site", 2, pytest.approx(test["pvalue"])]
    page = Path("out.html").read_text("utf-8")
    for text in [report["findings"], *report["assumptions"], "least squares", "&lt;b&gt;c", "<img", "Joint tests"]:
        assert text in page


def test_the_plot_marks_only_what_survives():
    rows = [{"name": name, "estimate": 2, "stderr": 0.5, "low": 1, "high": 3} for name in "abc"]
    lines = draw_intervals(rows, {"holm": ["a"], "wy": ["a"], "bh": ["a", "b"]}, "y", "").axes[0].lines
    assert [line.get_color() for line in lines[:6:2]] == [MARKS["holm"][0], MARKS["bh"][0], PLAIN[0]]
