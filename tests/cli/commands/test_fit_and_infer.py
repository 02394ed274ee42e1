import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from lassoproof import Problem, reference
from lassoproof.cli import main
from lassoproof.cli.readers import contrasts, reader
from lassoproof.inference import L1LqRegressor, L1LqRegressorCV, debias

AWKWARD = ["=1+1", "[red]$\\x$", "_a\x1b[2J", "a-b"]


@pytest.fixture
def frame(rng):
    frame = pd.DataFrame(rng.standard_normal((60, 4)) * [1, 10, 0.1, 1] + 5, columns=["a", "b", "c", "d"])
    frame["site"] = rng.choice(["east", "north", "west"], 60)
    frame["y"] = 3 + frame.a - 0.1 * frame.b + 2 * (frame.site == "west") + 0.5 * rng.standard_normal(60)
    return frame


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command on a table, in an empty folder, and return its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(command, frame, *options, target="y"):
        frame.to_csv("data.csv", index=False)
        assert main([command, "data.csv", "--target", target, "--json", "out.json", "--jobs", "1", *options]) == 0
        return json.loads((tmp_path / "out.json").read_text("utf-8"), parse_constant=pytest.fail)

    return run


def design(frame):
    return pd.get_dummies(frame.drop(columns="y"), prefix_sep="=", drop_first=True, dtype=float)


def coefficients(report):
    return [report["intercept"], *(row["coef"] for row in report["coefficients"])]


def test_birthwt_is_the_same_through_the_command_the_estimator_and_the_reference(run, shared, dataset):
    groups = ["age=age*", "lwt=lwt*", "race=white,black", "ptl=ptl*", "ftv=ftv*"]
    table = pd.read_csv(shared / "data" / "birthwt.csv")
    report = run("fit", table, *(f"--group={group}" for group in groups), "--lam", "0.06", target="bwt")
    assert len({row["group"] for row in report["coefficients"]}) == 8

    X, y, labels = (dataset("birthwt")[key] for key in ("X", "y", "groups"))
    model = L1LqRegressor(0.06, groups=labels, standardize=True).fit(X, y)
    exact = reference.solve(Problem((X - X.mean(0)) / X.std(0), y - y.mean(), 0.06, q=2, groups=labels))
    coef = exact.coef / X.std(0)
    assert 0 < np.count_nonzero(coef) < 16
    assert_allclose(coefficients(report), [model.intercept_, *model.coef_], atol=1e-9)
    assert_allclose(coefficients(report), [y.mean() - X.mean(0) @ coef, *coef], atol=1e-6)
    assert report["certificate"]["objective"] == pytest.approx(exact.objective, rel=1e-9)


def test_fit_cross_validates_as_the_estimator_does(run, frame, capsys):
    report = run("fit", frame, "--csv", "out.csv", "--q", "inf")
    model = L1LqRegressorCV(groups=[0, 1, 2, 3, 4, 4], q=np.inf, standardize=True).fit(design(frame), frame.y)
    assert report["lam"] == pytest.approx(model.lam_)
    assert_allclose(coefficients(report), [model.intercept_, *model.coef_], atol=1e-8)
    assert_allclose(pd.read_csv("out.csv").coef, coefficients(report))
    assert report["certificate"]["gap"] <= 1e-10
    printed = capsys.readouterr()
    assert "site=west" in printed.out
    assert "relative duality gap" in printed.out
    assert printed.err == ""


def test_fit_at_zero_is_least_squares_on_the_users_scale(run, frame):
    expected = np.linalg.lstsq(np.c_[np.ones(60), design(frame)], frame.y)[0]
    assert_allclose(coefficients(run("fit", frame, "--lam", "0", "--plot", "path.png")), expected, atol=1e-4)


def test_infer_reports_debias(run, frame, capsys):
    report = run("infer", frame.assign(flat=1.5), "--level", "0.9")
    expected = debias(design(frame).assign(flat=1.5), frame.y, level=0.9, groups=[0, 1, 2, 3, 4, 4, 5])
    *rows, flat = report["estimates"]
    assert_allclose([[row["low"], row["high"]] for row in rows], np.c_[expected.low, expected.high][:-1], atol=1e-6)
    assert (flat["low"], flat["pvalue"]) == (None, None)
    assert "No interval for 'flat'" in capsys.readouterr().out
    (test,) = report["group_tests"]
    assert (test["group"], test["df"]) == ("site", 2)
    assert test["pvalue"] < 1e-6


def test_infer_takes_contrasts_by_name(run, frame):
    (row,) = run("infer", frame, "--contrast", "site=west - site=north")["estimates"]
    expected = debias(design(frame), frame.y, a=[0, 0, 0, 0, -1, 1], groups=[0, 1, 2, 3, 4, 4])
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


@pytest.mark.parametrize(("command", "options"), [("fit", ["--lam", "0.001"]), ("infer", [])])
def test_names_stay_text(run, frame, capsys, command, options):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        run(command, frame.set_axis([*AWKWARD, "site", "y"], axis=1), "--csv", "out.csv", "--plot", "out.svg", *options)
    printed, drawn = capsys.readouterr().out, list(ElementTree.parse("out.svg").getroot().itertext())
    for name in ["=1+1", "[red]$\\x$", "_a\\x1b[2J"]:
        assert name in printed
        assert name in drawn
    with open("out.csv", newline="", encoding="utf-8") as file:
        assert "'=1+1" in [row["name"] for row in csv.DictReader(file)]


@pytest.mark.parametrize("command", ["fit", "infer"])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--csv", "./data.csv"], "overwrite the data file"),
        (["--json", "link.json"], "overwrite the data file"),
        (["--json", "out", "--csv", "out"], "overwrite the output of --json"),
        (["--csv", "missing/out.csv"], "folder that exists"),
        (["--plot", "out.docx"], "must end in"),
    ],
)
def test_outputs_are_checked_first(tmp_path, monkeypatch, capsys, frame, command, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(text := frame.to_csv(index=False))
    (tmp_path / "link.json").hardlink_to(tmp_path / "data.csv")
    assert main([command, "data.csv", "--target", "y", *options]) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "data.csv").read_text() == text


def test_an_interrupt_exits_130_in_one_line(monkeypatch, capsys):
    def interrupt(path, args):
        raise KeyboardInterrupt

    monkeypatch.setattr(reader, "read", interrupt)
    assert main(["fit", "data.csv"]) == 130
    assert capsys.readouterr().err == "lassoproof: interrupted\n"


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "lassoproof.cli", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_commands_import_only_what_they_need(frame, tmp_path):
    heavy = {"sklearn", "cvxpy", "matplotlib", "hypothesis", "scipy.stats"}
    assert not imported_by("--help") & (heavy | {"numba", "pandas"})
    frame.to_csv(tmp_path / "data.csv", index=False)
    assert imported_by("fit", tmp_path / "data.csv", "--target", "y") & (heavy | {"pandas"}) == {"pandas"}
