import signal
import subprocess
import sys

import pytest
from processes import eventually

from lassoproof.cli import main
from lassoproof.studies import STUDIES


def test_with_no_name_it_lists_the_studies(capsys):
    assert main(["study"]) == 0
    assert set(STUDIES) <= set(capsys.readouterr().out.split())


def test_a_result_that_does_not_reproduce_says_so(tmp_path, capsys):
    assert main(["study", "irrepresentable", "--jobs", "1", "--out", str(tmp_path)]) == 1
    assert "Verdict: does not reproduce" in capsys.readouterr().out
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".csv", ".png"]


def test_ctrl_c_loses_nothing(tmp_path, capsys):
    command = ["study", "selection", "--jobs", "1", "--out"]
    checkpoint = tmp_path / "resumed" / "selection-quick-seed0.jsonl"
    program = [sys.executable, "-m", "lassoproof.cli", *command, checkpoint.parent]
    # A background job ignores SIGINT, and its children inherit that.
    with subprocess.Popen(program, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        eventually(lambda: checkpoint.exists() and checkpoint.read_bytes().count(b"\n") > 3)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130

    assert main([*command, str(checkpoint.parent)]) == 0
    assert "Resuming" in capsys.readouterr().out
    assert main([*command, str(tmp_path)]) == 0
    table = checkpoint.with_suffix(".csv")
    assert table.read_bytes() == (tmp_path / table.name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["figure-3"], "figure-1"), (["bias", "--jobs", "0"], "from 1 up"), (["bias", "--seed", "x"], "--seed")],
)
def test_bad_arguments_are_named(arguments, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["study", *arguments])
    assert cause in capsys.readouterr().err
