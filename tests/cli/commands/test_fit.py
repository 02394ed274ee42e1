import csv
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
from lassoproof.cli.readers import reader
from lassoproof.inference import L1LqRegressor, L1LqRegressorCV

AWKWARD = ["=1+1", "[red]$\\x$", "_a\x1b[2J", "a-b"]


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


def test_fit_cross_validates_as_the_estimator_does(run, frame, design, capsys):
    report = run("fit", frame, "--csv", "out.csv", "--q", "inf")
    model = L1LqRegressorCV(groups=[0, 1, 2, 3, 4, 4], q=np.inf, standardize=True).fit(design, frame.y)
    assert report["lam"] == pytest.approx(model.lam_)
    assert_allclose(coefficients(report), [model.intercept_, *model.coef_], atol=1e-8)
    assert_allclose(pd.read_csv("out.csv").coef, coefficients(report))
    assert report["certificate"]["gap"] <= 1e-10
    printed = capsys.readouterr()
    assert "site=west" in printed.out
    assert "relative duality gap" in printed.out
    assert printed.err == ""


def test_fit_at_zero_is_least_squares_on_the_users_scale(run, frame, design):
    expected = np.linalg.lstsq(np.c_[np.ones(60), design], frame.y)[0]
    assert_allclose(coefficients(run("fit", frame, "--lam", "0", "--plot", "path.png")), expected, atol=1e-4)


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
