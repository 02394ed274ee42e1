import csv
import json
import resource
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from lassoproof import Problem, reference
from lassoproof.cli import main
from lassoproof.cli.readers import reader
from lassoproof.inference import L1LqClassifierCV, L1LqRegressor, L1LqRegressorCV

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


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        *[(name, [], [3, 2, -1]) for name in ["row-names.txt", "row-names.tsv", "aligned.dat", "thousands.csv"]],
        ("na-category.csv", ["--categorical", "fence"], [3, 2, -1, -2]),
        ("fortran.mtx", ["--no-intercept", "--target", "fortran-y.txt"], [0, 2, -1]),
    ],
)
def test_files_as_other_programs_save_them(tmp_path, monkeypatch, name, options, expected):
    monkeypatch.chdir(Path(__file__).parents[1] / "readers" / "files")
    out = tmp_path / "out.json"
    assert main(["fit", name, "--target", "y", "--lam", "0", "--json", str(out), *options]) == 0
    assert_allclose(coefficients(json.loads(out.read_text()))[: len(expected)], expected, atol=1e-6)


def test_clusters_weights_and_the_penalty_reach_the_fit(run, frame, design, rng, capsys):
    frame = frame.assign(y=frame.y > frame.y.median(), ward=np.arange(60) // 4, w=rng.integers(1, 4, 60))
    options = ["--loss", "logistic", "--l1-ratio", "0.5", "--positive", "--cluster", "ward", "--sample-weight", "w"]
    report = run("fit", frame, *options, "--unpenalised", "d", "--rule", "1se")
    model = L1LqClassifierCV(groups=[0, 1, 2, 3, 4, 4], weights=[1, 1, 1, 0, 2**0.5], l1_ratio=0.5, positive=True)
    model.set_params(standardize=True, rule="1se").fit(design, frame.y, frame.w, groups=frame.ward)
    assert_allclose(report["cross_validation"]["deviance"], model.deviance_, rtol=1e-4)
    assert_allclose(coefficients(report), [model.intercept_, *model.coef_], atol=1e-4)
    assert report["certificate"]["gap"] <= 1e-10
    assert "The log-odds that 'y' is 'True'" in capsys.readouterr().out


def test_unpenalised_columns_get_least_squares_when_the_rest_are_out(run, frame, design):
    expected = np.linalg.lstsq(np.c_[np.ones(60), design.iloc[:, 3:]], frame.y)[0]
    found = coefficients(run("fit", frame, "--lam", "100", "--unpenalised", "d,site"))
    assert_allclose(found, [expected[0], 0, 0, 0, *expected[1:]], atol=1e-4)


def test_the_logistic_loss_needs_two_values(run, frame, capsys):
    frame.to_csv("data.csv", index=False)
    assert main(["fit", "data.csv", "--target", "site", "--loss", "logistic"]) == 2
    assert "must have two values for the logistic loss, but has 'east', 'north', 'west'" in capsys.readouterr().err


def test_the_page_has_the_table_the_plot_the_certificate_and_the_assumptions(run, frame):
    report = run("fit", frame.rename(columns={"a": "<script>a"}), "--html", "out.html")
    page = Path("out.html").read_text(encoding="utf-8")
    assert f'<td>&lt;script&gt;a</td><td class="number">{coefficients(report)[1]:.5g}</td>' in page
    assert "<script" not in page
    for part in ['src="data:image/svg', f"gap {report['certificate']['gap']:.1e}", "takes the rows to be independent"]:
        assert part in page


@pytest.mark.parametrize("output", ["out.csv", "out.json", "out.png"])
def test_a_failed_write_keeps_the_earlier_file_and_shows_the_result(run, frame, capsys, output):
    run("fit", frame, "--lam", "0.1")  # The compiler, too, writes files.
    Path(output).write_text("earlier")
    option = "--plot" if output == "out.png" else f"--{output[4:]}"
    capsys.readouterr()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))  # as a full disk would
    try:
        status = main(["fit", "data.csv", "--target", "y", "--lam", "0.1", option, output])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    printed = capsys.readouterr()
    assert (status, Path(output).read_bytes()) == (2, b"earlier")
    assert f"cannot write {output}" in printed.err
    assert "site=west" in printed.out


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
    def interrupt(path, args, classify):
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
