"""Files that the first release saved must open in every later one."""

import dataclasses
import shutil
from pathlib import Path

import pandas as pd
import pytest
from broken_solvers import fitted, right, right_lasso

from lassoproof.adapters import load_solver
from lassoproof.properties import Settings, replay
from lassoproof.properties.storage.baseline import compare, read_baseline
from lassoproof.properties.storage.failures import read_failure
from lassoproof.studies import STUDIES, simulate, simulation

FILES = Path(__file__).with_name("version-1")


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("failure.json", lambda X, y, lam: 0 * X[0]),
        ("failure-intercept.json", lambda X, y, lam, fit_intercept: {"coef": right(X, y, lam), "intercept": 0}),
    ],
)
def test_a_saved_failure_replays(name, wrong):
    saved = read_failure(FILES / name)
    assert replay(wrong, saved.property, saved.case).exit_status == 1
    mended = replay(
        lambda X, y, lam, fit_intercept: fitted(X, y, lam, fit_intercept=fit_intercept), saved.property, saved.case
    )
    assert mended.passed


def test_a_case_with_an_intercept_does_not_blame_a_solver_that_has_none():
    case = read_failure(FILES / "failure.json").case
    case = dataclasses.replace(case, instance=dataclasses.replace(case.instance, fit_intercept=True))
    with pytest.raises(ValueError, match="does not name the parameters"):
        replay(right_lasso, "optimal", case)


def test_a_baseline_compares():
    baseline = dataclasses.replace(read_baseline(FILES / "baseline.json"), speed={})
    assert len(baseline.right) == 6
    assert not compare(baseline, load_solver(right_lasso), Settings()).broken
    assert compare(baseline, load_solver(lambda X, y, lam: right(X, y, lam / 2)), Settings()).broken


def test_a_checkpoint_resumes_in_a_later_release(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "version", lambda package: "9.0")
    study, done = STUDIES["irrepresentable"], []
    size, file = dataclasses.replace(study.quick, runs=3), Path(shutil.copy(FILES / "checkpoint.jsonl", tmp_path))
    pd.testing.assert_frame_equal(simulate(study, size, checkpoint=file, progress=done.append), simulate(study, size))
    assert done[0] == 6
