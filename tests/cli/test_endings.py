"""However a run ends, it leaves no process behind, and only a finding exits with 1."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from processes import alive, eventually

from lassoproof.cli import main

COMMAND = [sys.executable, "-m", "lassoproof.cli"]
QUICK = ["--effort", "0.01", "--property", "optimal", "--family", "ties"]
TRIAL = Path(__file__).parents[1] / "released" / "version-1" / "trial.csv"
SOLVERS = """
import ctypes, os, pathlib, signal

def stuck(X, y, lam):
    pathlib.Path("stuck").touch()
    ctypes.PyDLL(None).sleep(600)  # native code that holds Python's lock

def kills_its_process(X, y, lam):
    os.kill(os.getpid(), signal.SIGKILL)

def λ_ignored(X, y, lam):
    return 0 * X[0]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "solvers.py").write_text(SOLVERS, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for pid in working_in(tmp_path):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def working_in(folder):
    """The processes that a test started: an orphan has lost its parent, but not its folder."""
    found = psutil.process_iter(["cwd"])
    return [p.pid for p in found if p.info["cwd"] == str(folder) and p.pid != os.getpid() and alive(p.pid)]


def run(*arguments, **environment):
    return subprocess.run([*COMMAND, *arguments], env=os.environ | environment, capture_output=True, encoding="cp1252")


FROM_PYTHON = "import solvers; from lassoproof.properties import verify; verify(solvers.stuck, jobs=2, effort=0.05)"
STUDY = [*COMMAND, "study", "irrepresentable", "--full", "--jobs", "2", "--out", "."]


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ([*COMMAND, "verify", "solvers.py:stuck", "--jobs", "2", "--effort", "0.05"], signal.SIGTERM),
        pytest.param([sys.executable, "-c", FROM_PYTHON], signal.SIGKILL, marks=pytest.mark.long),
        pytest.param(STUDY, signal.SIGKILL, marks=pytest.mark.long),
    ],
    ids=["the command", "from Python", "a study"],
)
def test_no_process_outlives_a_killed_run(folder, command, ending):
    def at_work():
        return Path("stuck").exists() or any(path.read_text().count("\n") > 1 for path in folder.glob("*.jsonl"))

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as parent:
        try:
            eventually(lambda: at_work() or parent.poll() is not None)
            assert len(working_in(folder)) >= 3
        finally:
            parent.send_signal(ending)
    eventually(lambda: not working_in(folder), seconds=5)


def test_a_killed_worker_exits_2_in_one_line():
    done = run("verify", "solvers.py:kills_its_process", "--in-process", "--jobs", "2", *QUICK)
    assert done.returncode == 2
    assert "lassoproof verify: a worker process crashed or was killed" in done.stderr
    assert "Traceback" not in done.stderr


def test_without_the_compiler_nothing_exits_1():
    done = run("fit", str(TRIAL), "--target", "outcome", "--lam", "0.1", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 2 or (done.returncode == 0 and "Certificate" in done.stdout)


@pytest.mark.parametrize("stage", ["add_arguments", "run"])
def test_an_unexpected_error_exits_2(monkeypatch, capsys, stage):
    monkeypatch.setattr(f"lassoproof.cli.commands.fit.{stage}", lambda _: 1 / 0)
    assert main(["fit", "data.csv"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_an_exit_in_imported_code_is_no_finding(monkeypatch):
    monkeypatch.setattr("lassoproof.cli.commands.fit.run", lambda _: sys.exit(1))
    assert main(["fit", "data.csv"]) == 2


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["verify", "solvers.py:λ_ignored", "--in-process", "--junit", "junit.xml", *QUICK], 1, "FAILED"),
        (["fit", "greek.csv", "--target", "y", "--lam", "0"], 0, "\\u03b2"),
        (["study"], 0, "figure-1"),
        pytest.param(["bench", "--data", "β.csv", "--target", "y"], 0, "\\u03b2", marks=pytest.mark.long),
    ],
    ids=["verify", "fit", "study", "bench"],
)
def test_an_output_that_is_not_utf_8(monkeypatch, arguments, status, shown):
    for name in ("greek.csv", "β.csv"):
        Path(name).write_text("β,y\n1,2\n2,5\n4,7\n", encoding="utf-8")
    with open("shown.txt", "w", encoding="cp1252") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main(arguments) == status
    assert shown in Path("shown.txt").read_text("cp1252")
    assert Path("junit.xml").exists() == ("--junit" in arguments)
