import subprocess
import sys
import time

import broken_solvers as broken
import numpy as np
import pytest
import scipy.sparse as sp
from broken_solvers import DETERMINISTIC, right_lasso

from lassoproof.adapters import Instance, load_solver
from lassoproof.properties import Case, replay, verify
from lassoproof.properties.engine.events import Finished, Found, Progress, Shrinking

QUICK = {"properties": ["well-formed", "optimal", "kkt"], "effort": 0.25}

#: One step of coordinate descent is exact on one column, and needs nothing compiled.
ONE_COLUMN = """
import os, time
import numpy as np

def solve(X, y, lam):
    coef, x = np.zeros(X.shape[1]), X[:, 0]
    coef[0] = np.sign(x @ y) * max(abs(x @ y) - len(y) * lam, 0) / (x @ x or 1)
    return coef

def dies(X, y, lam):
    return solve(X, y, lam) if X.any(axis=0).all() else os.abort()

def hangs(X, y, lam):
    return solve(X, y, lam) if X.shape[1] < 3 else time.sleep(100)
"""


@pytest.fixture
def solver_file(tmp_path):
    (tmp_path / "solver.py").write_text(ONE_COLUMN)
    return tmp_path / "solver.py"


def summary(report):
    return (
        repr(report),
        [(result.name, result.counts, result.errors) for result in report.results],
        [call[:-1] for call in report.calls],
        [(f.smallest.instance.X.tolist(), f.worst.instance.X.tolist()) for f in report.failures],
    )


@pytest.mark.parametrize("fail_fast", [False, True])
def test_the_same_report_on_any_number_of_workers(solver_file, fail_fast):
    solver = load_solver(f"{solver_file}:solve", in_process=True)
    one, two = (summary(verify(solver, jobs=jobs, fail_fast=fail_fast, **QUICK)) for jobs in (1, 2))
    assert one == two


def test_seeds_differ():
    first, second = (verify(right_lasso, seed=seed, **QUICK | {"effort": 0.05}) for seed in (0, 1))
    assert summary(first) != summary(second)


def test_verifying_another_solver_loads_no_numba_and_leaves_no_files(solver_file):
    script = (
        "import sys, solver; from lassoproof.properties import verify\n"
        "assert not verify(solver.solve, effort=0.02, shrink=False).passed\n"
        "assert not {'numba', 'lassoproof.fast'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-B", "-c", script], cwd=solver_file.parent, check=True)
    assert list(solver_file.parent.iterdir()) == [solver_file]


def test_events_come_in_order():
    events = []
    report = verify(broken.loss_not_halved, on_event=events.append, **QUICK | {"effort": 0.05, "size": 0})
    assert [type(event) for event in events] == [Progress, Found, Progress, Shrinking, Found, Finished]
    assert events[1].failure.key == events[4].failure.key
    assert events[2].done == events[2].total == 20
    assert events[-1].report is report


def test_an_interruption_loses_no_finding():
    events = []

    def interrupt(event):
        events.append(event)
        if isinstance(event, Found):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify(broken.loss_not_halved, on_event=interrupt, **QUICK)
    assert events[-1].report.interrupted
    assert events[-1].report.exit_status == 1


@pytest.mark.parametrize("name", ["reads_any_buffer_in_c_order", "assumes_contiguous_groups", "score_normalises_a"])
def test_a_failure_of_two_calls_replays_and_is_tried_first(name):
    solve, prop, _ = broken.BROKEN[name]
    example = verify(solve, properties=[prop], fail_fast=True).failures[0].smallest
    assert replay(solve, prop, example.case).exit_status == 1
    assert replay("fast", prop, example.case).passed
    again = verify(solve, properties=[prop], saved=[(prop, example.case)], fail_fast=True, shrink=False)
    assert [call.key for call in again.calls] == ["saved/0/0"]


def test_a_saved_case_is_not_given_to_a_solver_that_cannot_take_it():
    example = verify(broken.unit_group_weights, fail_fast=True, **QUICK).failures[0].smallest
    assert verify(right_lasso, saved=[("optimal", example.case)], **QUICK | {"effort": 0.01}).passed
    with pytest.raises(ValueError, match="does not name the parameters"):
        replay(right_lasso, "optimal", example.case)


def test_known_failures_pass_and_go_stale():
    known = {"optimal:extreme-scale": "an absolute tolerance", "crash": "fixed long ago"}
    settings = {"properties": None, "families": ["ordinary", "extreme-scale"], "effort": 0.125, "shrink": False}
    report = verify(broken.absolute_tolerance, known_failures=known, **settings)
    assert report.passed, report
    assert {failure.known for failure in report.failures} == {"optimal:extreme-scale"}
    assert report.stale == ("crash",)
    assert {result.status for result in report.results if result.name in ("optimal", "kkt")} == {"known"}
    assert not verify(broken.loss_not_halved, known_failures=known, fail_fast=True, **settings).passed


def test_minutes_go_on_to_new_instances():
    settings = QUICK | {"effort": 0.01}
    once, start = verify(right_lasso, **settings), time.monotonic()
    longer = verify(right_lasso, minutes=0.03, **settings)
    assert any("/steered/" in call.key for call in longer.calls)
    assert time.monotonic() - start >= 1.8
    assert len({call.key for call in longer.calls}) > len(once.calls)


def test_settings_narrow_and_widen_the_instances():
    seen = set()

    def solve(X, y, lam, q, groups):
        seen.add((q, X.dtype.name))
        return broken.right(X, y, lam, q, groups)

    assert verify(solve, q=[3], float32=True, **QUICK).passed
    assert seen == {(3.0, "float32"), (3.0, "float64")}


def test_no_source_gives_a_family_that_was_not_asked_for():
    report = verify(right_lasso, properties=["optimal", "orthonormal"], families=["ties"], effort=0.25)
    assert {call.family for call in report.calls} == {"ties"}


def test_a_run_that_checks_nothing_does_not_pass():
    report = verify(right_lasso, properties=["warm-start"])
    assert report.exit_status == 2
    assert not report
    assert report.results[0].reason == "the solver does not name `init`"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"properties": ["kkkt"]}, "no property 'kkkt'"),
        ({"properties": "kkt"}, "a list of names"),
        ({"known_failures": {"kkt:tied": ""}}, "'tied' is no property"),
        ({"tolerance": 0}, "tolerance must be"),
        ({"families": ["odd"]}, "families must be"),
        ({"q": [0.5]}, "q must be"),
        ({"data": ([[1.0]], [np.nan])}, "y must be finite"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        verify(right_lasso, **settings)


@pytest.mark.parametrize(("name", "kind", "largest"), [("dies", "crash", 2), ("hangs", "time-out", 12)])
def test_a_lost_process_is_a_shrunk_finding(solver_file, name, kind, largest):
    with load_solver(f"{solver_file}:{name}", time_limit=0.5) as solver:
        report = verify(solver, properties=["well-formed"])
    [failure] = report.failures
    assert failure.kind == kind
    assert failure.smallest.instance.X.size <= largest
    assert "hung or its process died" in report.stopped


@pytest.mark.parametrize(
    "name", ["birthwt", *(pytest.param(n, marks=pytest.mark.long) for n in ("riboflavin", "bardet", "gasoline"))]
)
def test_fast_passes_on_real_data(dataset, name):
    data = dataset(name)
    report = verify("fast", data=(data["X"], data["y"], data.get("groups")), strict=True)
    assert report.passed, report
    assert not any(result.counts["undecided"] for result in report.results)


def test_a_fault_on_wide_data_is_shrunk_to_a_few_of_its_numbers(dataset):
    data = dataset("gasoline")
    [failure] = verify(broken.loss_not_halved, data=(data["X"], data["y"]), properties=["optimal"]).failures
    assert set(failure.families) == {"data"}
    assert failure.smallest.instance.X.size <= 4
    assert "lam/2" in failure.hint


def test_sparse_data_with_several_responses(rng):
    X = sp.random_array((15, 8), density=0.5, format="csr", rng=rng)
    report = verify("fast", data=(X, rng.standard_normal((15, 2))), properties=DETERMINISTIC)
    assert report.passed, report
    assert {result.name: result.status for result in report.results}["block-design"] == "passed"


def test_a_q_that_is_no_list_is_refused():
    with pytest.raises(ValueError, match="q must be a list"):
        verify(right_lasso, q=2)


def test_a_named_parameter_that_goes_unchecked_is_reported_as_that():
    report = verify(lambda X, y, lam0, fit_intercept: 0 * X[0], properties=["intercept"])
    assert "`fit_intercept` is not checked on the scaled objective" in repr(report.results)


def test_ctrl_c_while_a_hang_shrinks_keeps_the_confirmed_input(solver_file, monkeypatch):
    def shrink_then_interrupt(self):
        self.fault.smallest = "a case that was only slower than the brief limit"
        raise KeyboardInterrupt

    monkeypatch.setattr("lassoproof.properties.diagnosis.shrinking._Shrinker.run", shrink_then_interrupt)
    events = []
    with load_solver(f"{solver_file}:hangs", time_limit=0.5) as solver, pytest.raises(KeyboardInterrupt):
        verify(solver, properties=["well-formed"], on_event=events.append)
    [failure] = events[-1].report.failures
    assert failure.smallest.instance.X.shape[1] >= 3
    assert "interrupted after" in events[-1].report.stopped


def test_a_saved_case_gives_way_to_the_settings_and_a_replay_adds_no_storage():
    def dense_with_two_rows(X, y, lam):
        assert isinstance(X, np.ndarray)
        assert len(y) > 1
        return right_lasso(X, y, lam)

    one_row, two_rows = (Case(Instance(np.eye(n, 2), np.ones(n), 0.1)) for n in (1, 2))
    saved = [("optimal", one_row), ("optimal", Case(Instance(sp.csc_matrix(np.eye(2)), np.ones(2), 0.1)))]
    assert verify(dense_with_two_rows, saved=saved, min_rows=2, **QUICK | {"effort": 0.01}).passed
    assert replay(dense_with_two_rows, "inputs-unchanged", two_rows).passed
