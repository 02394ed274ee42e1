import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from processes import alive, eventually

from lassoproof.cli import main
from lassoproof.properties.storage import baseline, baseline_speed

QUICK = ["--jobs", "1", "--effort", "0.1", "--property", "optimal", "--family", "ties"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("slips.py"), tmp_path)
    monkeypatch.chdir(tmp_path)


def verify(name, *options):
    return main(["verify", f"slips.py:{name}", *QUICK, *options])


def saved():
    return sorted(Path(".lassoproof").glob("*/*.json"))


def report():
    return json.loads(Path("r.json").read_text())


def mend(name):
    with open("slips.py", "a") as file:
        file.write(f"\n\n{name} = right\n")


def test_a_right_solver_passes_and_leaves_nothing_behind(capsys):
    assert verify("right") == 0
    assert "PASSED slips.py:right" in capsys.readouterr().out
    assert {path.name for path in Path().iterdir()} <= {"slips.py", "__pycache__"}


def test_the_example_of_the_readme_fails_on_a_tiny_input(lars_is_wrong_on_ties):
    if not lars_is_wrong_on_ties:
        pytest.skip("scikit-learn has mended LassoLars")
    example = Path(__file__).parents[3] / "examples" / "lasso_lars.py"
    assert main(["verify", f"{example}:solve", "--in-process", "--property", "optimal", "--json", "r.json"]) == 1
    [tie] = [f["smallest"] for f in report()["failures"] if f["kind"] == "wrong" and "ties" in f["families"]]
    assert max(tie["shape"]) <= 3


def test_a_failure_is_saved_replayed_tried_first_and_seen_mended(capsys):
    assert verify("unscaled") == 1
    shown = capsys.readouterr().out
    assert all(word in shown for word in ("silent wrong answer", "better", "objective", "lassoproof replay"))
    [file] = saved()
    assert main(["replay", str(file)]) == 1
    assert main(["replay", str(file), "slips.py:right"]) == 0
    assert verify("unscaled", "--effort", "0.001", "--seed", "7") == 1
    assert "Saved failures tried first: 1" in capsys.readouterr().out
    assert file in saved()
    mend("unscaled")
    assert main(["replay", str(file)]) == 0


def test_repeated_runs_do_not_pile_up_files():
    verify("unscaled", "--in-process")
    first = saved()
    verify("unscaled", "--in-process")
    assert saved() == first


@pytest.mark.parametrize(("name", "kind", "columns"), [("segfault", "crash", 3), ("hang", "time-out", 2)])
def test_a_lost_worker_is_a_finding_with_a_shrunk_input(name, kind, columns):
    assert verify(name, "--time-limit", "0.5", "--json", "r.json") == 1
    failure = report()["failures"][0]
    n, p = failure["smallest"]["shape"]
    assert (failure["kind"], p) == (kind, columns)
    assert n <= 3
    assert kind == "crash" or len(failure["properties"]) == 1  # A hang is waited for once, not by every property.
    assert subprocess.run([sys.executable, saved()[0].with_suffix(".py")], capture_output=True).returncode != 0


def test_what_a_solver_says_stays_text_in_every_report(capsys):
    assert verify("markup", "--json", "r.json", "--junit", "out/r.xml", "--html", "r.html") == 1
    shown = capsys.readouterr().out
    assert "[/bold]" in shown
    assert "\x1b" not in shown
    suite = ElementTree.parse("out/r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "<script>alert(1)</script>" in suite.find("testcase/failure").text
    assert "<script" not in Path("r.html").read_text()
    assert "&lt;script&gt;" in Path("r.html").read_text()


def test_the_page_holds_its_plots():
    options = ["--property", "optimal", "--property", "pivot-distribution", "--effort", "0.05", "--jobs", "1"]
    assert main(["verify", "sklearn", "--in-process", *options, "--html", "r.html"]) == 0
    page = Path("r.html").read_text()
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 2
    assert "href=" not in page


def test_reports_are_the_same_on_any_number_of_workers():
    texts = []
    for jobs in ("1", "2"):
        shutil.rmtree(".lassoproof", ignore_errors=True)
        assert verify("unscaled", "--jobs", jobs, "--effort", "0.3", "--json", "r.json", "--junit", "r.xml") == 1
        texts.append([Path(name).read_text() for name in ("r.json", "r.xml")])
    assert texts[0] == texts[1]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_leaves_no_worker_and_loses_no_finding(jobs):
    start = "import signal, sys; from lassoproof.cli import main\n"
    start += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    options = ["--jobs", jobs, "--minutes", "10", "--time-limit", "600", "--json", "r.json"]
    command = [sys.executable, "-c", start, "verify", "slips.py:wrong_then_stuck", *QUICK, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        try:
            eventually(lambda: any(Path().glob("stuck-*")))
        finally:
            run.send_signal(signal.SIGINT)
        assert "silent wrong answer" in run.communicate()[0]
    assert run.returncode == 130
    eventually(lambda: not any(alive(path.name.removeprefix("stuck-")) for path in Path().glob("stuck-*")))
    assert Path(report()["failures"][0]["saved"]).exists()


def test_a_run_that_checks_nothing_does_not_pass():
    assert main(["verify", "slips.py:right", "--jobs", "1", "--property", "warm-start", "--junit", "r.xml"]) == 2
    assert ElementTree.parse("r.xml").find("testsuite").get("errors") == "1"
    assert verify("refuses") == 2


def test_data_goes_through_the_reader(rng):
    np.savetxt("d.csv", rng.normal(size=(12, 4)), delimiter=",", header="a,b,c,t", comments="")
    data = ["--data", "d.csv", "--target", "t"]
    assert verify("right", *data) == 0
    assert verify("unscaled", *data, "--json", "r.json") == 1
    assert list(report()["failures"][0]["families"]) == ["data"]
    assert main(["replay", str(saved()[0])]) == 1


def test_settings_name_the_solver_and_its_known_failures(capsys, monkeypatch):
    Path("pyproject.toml").write_text("""
        [tool.lassoproof]
        solver = "slips.py:unscaled"
        effort = 0.1
        families = ["ties"]
        known-failures = { wrong = "lam is on another scale", crash = "long gone" }
    """)
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert main(["verify", "--in-process"]) == 0
    shown = capsys.readouterr().out
    assert "lam is on another scale" in shown
    assert "'crash' was not seen" in shown
    assert any(Path("../.lassoproof").glob("*/*.json"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tolerence = 1e-3", "no setting 'tolerence'"),
        ('tolerance = "1e-3"', "tolerance must be a number"),
        ("tolerance = 2", "below 1"),
        ('families = "ties"', "a list of strings"),
        ('known-failures = ["kkt"]', "a reason"),
        ('known-failures = { kkt = "" }', "a reason"),
        ('known-failures = { kktt = "why" }', "'kktt' is no property"),
        ("effort = ", "line 2"),
    ],
)
def test_a_bad_setting_is_named(capsys, line, cause):
    Path("pyproject.toml").write_text(f"[tool.lassoproof]\n{line}\n")
    assert verify("right") == 2
    message = capsys.readouterr().err
    assert cause in message
    assert "pyproject.toml" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--json", "."], "is a folder"),
        (["--python", "no-such-python"], "not a program"),
        (["--time-limit", "0"], "above 0"),
        (["--baseline", "slips.py"], "cannot read slips.py as a baseline"),
        (["--data", "d.csv", "--json", "d.csv"], "would overwrite"),
    ],
)
def test_a_bad_option_is_named(capsys, options, cause):
    assert verify("right", *options) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "lassoproof saved failure"),
        ({"case": {}}, "it lacks 'instance'"),
        ({"solver": "command:touch ran"}, "name it yourself"),
        ({"solver": "slips.py:right"}, "name it yourself"),
    ],
)
def test_a_file_from_elsewhere_is_checked_and_runs_no_code(capsys, change, cause):
    verify("markup", "--in-process")
    Path("mailed.json").write_text(json.dumps(json.loads(saved()[0].read_text()) | change))
    assert main(["replay", "mailed.json"]) == 2
    assert cause in capsys.readouterr().err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "regressions"),
    [
        ("right(X, y, lam)", "right(X, y, lam)", set()),
        ("right(X, y, lam) * (X.shape[1] != 2)", "right(X, y, lam) * (X.shape[1] != 2)", set()),
        ("right(X, y, lam) * (X.shape[1] != 2)", "right(X, y, lam) * (X.shape[1] not in (2, 3))", {"failures"}),
        ("right(X, y, lam)", "right(X, y, lam, gap=9e-7)", {"accuracy"}),
        ("right(X, y, lam)", "[right(X, y, lam) for _ in range(2)][0]", {"speed"}),
    ],
)
def test_a_baseline_fails_on_what_got_worse(monkeypatch, old, new, regressions):
    # A clock that counts the calls of `right`, so that no load on the machine can change the result.
    monkeypatch.setattr(baseline, "CASES", 40)
    monkeypatch.setattr(baseline_speed, "SHAPES", ((20, 10),))
    monkeypatch.setattr(baseline_speed, "_yardstick", lambda: 1.0)
    monkeypatch.setattr("time.perf_counter", lambda: getattr(sys, "ticks", 0))
    monkeypatch.setattr(sys, "ticks", 0, raising=False)
    with open("slips.py", "a") as file:
        file.write(f"""
import sys
untimed = right
def right(*arguments, **options):
    sys.ticks += 1
    return untimed(*arguments, **options)
old = lambda X, y, lam: {old}
new = lambda X, y, lam: {new}
""")
    verify("old", "--in-process", "--seed", "3", "--save-baseline", "b.json")
    assert verify("new", "--in-process", "--baseline", "b.json", "--json", "r.json") == len(regressions)
    assert (set(report()["regressions"]), report()["settings"]["seed"]) == (regressions, 3)


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_one_line_makes_each_property_a_pytest_test(options):
    Path("pyproject.toml").write_text("""
        [tool.lassoproof]
        effort = 0.1
        families = ["ties"]
        properties = ["well-formed", "optimal", "warm-start"]
    """)
    Path("test_mine.py").write_text("""
from slips import right, unscaled
from lassoproof.properties import property_tests
test_right = property_tests(right, known_failures={"optimal:crash": "long gone"})
test_wrong = property_tests(unscaled)
test_known = property_tests("slips.py:unscaled", known_failures={"optimal": "another scale"})
""")
    run = subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, text=True)
    assert "1 failed, 6 passed, 3 skipped, 1 xfailed" in run.stdout, run.stdout
    assert "FAILED test_mine.py::test_wrong[optimal]" in run.stdout
    assert "'optimal:crash' was not seen" in run.stdout
    assert main(["replay", str(saved()[0])]) == 1


@pytest.mark.parametrize("compiled", [True, False])
def test_only_a_first_run_of_fast_says_that_it_compiles(capsys, monkeypatch, compiled):
    monkeypatch.setattr("lassoproof.fast.is_compiled", lambda options=False: compiled)
    assert main(["verify", *QUICK, "--effort", "0.01"]) == 0
    assert ("Compiling" in capsys.readouterr().err) != compiled


def test_verifying_another_solver_loads_no_numba():
    program = "import sys; from lassoproof.cli import main; sys.exit(main() or 'numba' in sys.modules)"
    command = [sys.executable, "-c", program, "verify", "slips.py:right", "--jobs", "1", "--effort", "0.02"]
    assert subprocess.run([*command, "--family", "ties"], capture_output=True).returncode == 0


def test_data_may_have_several_responses(rng):
    X, Y = rng.normal(size=(12, 3)), rng.normal(size=(12, 2))
    np.savez("d.npz", X=X, y=Y)
    np.savetxt("d.csv", np.hstack([X, Y]), delimiter=",", header="a,b,c,s,t", comments="")
    command = ["verify", "sklearn-multitask", "--in-process", "--property", "optimal", "--data"]
    assert main([*command, "d.npz"]) == main([*command, "d.csv", "--target", "s", "--also-target", "t"]) == 0


def test_a_pipe_gets_progress_one_line_of_skipped_properties_and_the_scope(capsys, monkeypatch):
    monkeypatch.setattr("lassoproof.cli.reports.verify_terminal.SECONDS_BETWEEN_LINES", 0)
    assert main(["verify", "slips.py:right", "--in-process", "--effort", "0.02", "--family", "ties"]) == 0
    shown = capsys.readouterr()
    assert "instances, 0 failures so far" in shown.err
    assert sum("warm-start" in line or "nodewise" in line for line in shown.out.splitlines()) == 1
    assert "Never varied: `gap`." in shown.out


def test_a_baseline_in_the_settings_serves_the_command_and_pytest_and_covers_size(monkeypatch):
    monkeypatch.setattr(baseline, "CASES", 8)
    monkeypatch.setattr(baseline_speed, "SHAPES", ())
    Path("pyproject.toml").write_text("""
        [tool.lassoproof]
        effort = 0.1
        properties = ["optimal", "kkt"]
        families = ["ties", "large"]
        baseline = "b.json"
    """)
    with open("slips.py", "a") as file:
        file.write("""
def tired(X, y, lam):
    return right(X, y, lam) if X.size < 10_000 else {"coef": 0 * X[0], "converged": False}
""")
    Path("test_mine.py").write_text("""
from slips import tired, unscaled
from lassoproof.properties import property_tests
test_tired = property_tests(tired)
test_wrong = property_tests(unscaled)
""")
    assert main(["verify", "slips.py:right", "--in-process", "--save-baseline", "b.json"]) == 0
    assert main(["verify", "slips.py:tired", "--in-process", "--json", "r.json"]) == 1
    assert "1 of the 2 large instances that were right" in report()["regressions"]["size"]
    shown = subprocess.run([sys.executable, "-m", "pytest", "-rf"], capture_output=True, text=True).stdout
    assert "FAILED test_mine.py::test_tired[no-worse-than-the-baseline]" in shown
    assert "test_tired[optimal]" not in shown
    assert "as shown under [optimal]" in shown
    assert shown.count("\n  better ") == 1
