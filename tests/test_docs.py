"""Every `python` and `console` block of the manual runs in an empty folder, and prints what the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def lines_missing(shown, printed):
    """The shown lines that are not printed. Spacing does not count, nor numbers that are only rounding."""

    def plain(text):
        return [
            " ".join(re.sub(r"-?\d(\.\d+)?e-1[2-9]\b|\b0\.0e\+00", "ε", line).split()) for line in text.splitlines()
        ]

    lines = plain(printed)
    patterns = {line: ".*".join(map(re.escape, line.split("..."))) for line in plain(shown) if line}
    return [line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, other) for other in lines)]


def test_shown_output_is_compared():
    assert lines_missing("lam  0.5\ngap 3e-15\n...\nseen ...", "gap 1.2e-16\nlam 0.5\nseen on 3") == []
    assert lines_missing("lam 0.5", "lam 0.51") == ["lam 0.5"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, lars_is_wrong_on_ties):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    namespace = {"__name__": "__main__"}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
        if file := re.match(r"# file: (\S+)\n", block):
            Path(file[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                if "lasso_lars.py" in command and not lars_is_wrong_on_ties:
                    continue
                expected = re.search(r"# exits (\d)$", command)
                run = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert run.returncode == (int(expected[1]) if expected else 0), (command, run.stdout, run.stderr)
                assert lines_missing(shown, run.stdout + run.stderr) == [], (command, run.stdout, run.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
