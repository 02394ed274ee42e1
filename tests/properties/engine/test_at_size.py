"""What `verify` does with large instances: thresholds, slow solvers, and saying how far it got."""

import broken_solvers as broken
import numpy as np
import pytest
from broken_solvers import right, right_lasso

from lassoproof import reference
from lassoproof.adapters import FunctionSolver, Outcome
from lassoproof.properties import replay, verify
from lassoproof.properties.diagnosis.describe import details

LARGE = {"properties": ["optimal"], "families": ["large"]}


@pytest.mark.parametrize(
    ("name", "threshold"),
    [
        ("reads_1024_columns", "passes at 1,024 columns, fails at 1,025"),
        ("reads_2048_rows", "passes at 2,048 rows, fails at 2,049"),
        ("keeps_100_coefficients", "passes at 100 non-zero coefficients, fails at 101"),
        ("path_stops_at_the_tenth_lam", "passes at 10 lams, fails at 11"),
    ],
)
def test_a_fault_at_size_shrinks_to_its_threshold(name, threshold):
    solve = broken.BROKEN[name].solve
    [failure] = verify(solve, fail_fast=True, **LARGE).failures
    assert failure.threshold == threshold
    assert replay(solve, "optimal", failure.smallest.case).exit_status == 1


class Clocked(FunctionSolver):
    """Right, but it reports a millisecond for each entry of X, and hangs past a size."""

    per_entry, hangs_past = 0.0, np.inf

    def invoke(self, arguments):
        if (entries := arguments["X"].size) > self.hangs_past:
            return Outcome("timed out", message="no answer within 20 s")
        return Outcome("answered", super().invoke(arguments).values, seconds=self.per_entry * entries)


@pytest.mark.parametrize("trouble", [{"per_entry": 1e-4}, {"hangs_past": 100_000}])
def test_a_solver_that_is_only_slow_passes_and_is_told_how_far_it_got(trouble):
    solver = Clocked(right_lasso)
    vars(solver).update(trouble)
    report = verify(solver, **LARGE)
    assert report.passed
    assert "66,177 entries" in report.scope[0]
    assert "too slow for" in report.scope[0]


def test_running_out_of_iterations_at_size_is_excused_and_counted():
    def solve(X, y, lam):
        return right(X, y, lam) if X.size < 20_000 else {"coef": 0 * X[0], "converged": False}

    report = verify(solve, effort=0.3, **LARGE)
    assert report.passed
    assert "2 wrong answers" in report.scope[1]


def test_a_wrong_answer_on_large_data_is_shown_without_the_reference(monkeypatch, rng):
    monkeypatch.delattr(reference, "solve")
    X = rng.standard_normal((300, 200))
    data = X, X @ rng.standard_normal(200) + rng.standard_normal(300)
    report = verify(broken.lam_off_by_one_percent, data=data, properties=["optimal"], shrink=False, tolerance=1e-7)
    assert {call.verdict for call in report.calls} == {"wrong"}


def test_the_last_lines_name_what_was_never_varied():
    def solve(X, y, lam, fit_intercpt=False, tol=1e-9):
        return right(X, y, lam)

    scope = verify(solve, properties=["optimal"], effort=0.02, sparse=True).scope
    assert "Never varied: `fit_intercpt` (did you mean `fit_intercept`?), `tol`." in scope
    assert "Settings left off: float32, integer, read-only." in scope


def test_min_rows_holds_in_the_search_and_in_shrinking():
    def solve(X, y, lam):
        assert len(y) >= 3
        return right(X, y, lam / 2)

    [failure] = verify(solve, min_rows=3, effort=0.1).failures
    assert (failure.kind, failure.smallest.instance.X.shape) == ("wrong", (3, 1))


@pytest.mark.parametrize("axis", [0, 1])
def test_min_rows_is_suggested_only_where_one_row_is_the_cause(axis):
    def solve(X, y, lam):
        assert X.shape[axis] > 1
        return right(X, y, lam)

    report = verify(solve, properties=["well-formed"], families=["degenerate"], effort=0.2)
    [failure] = report.failures
    assert failure.smallest.instance.X.shape == (1, 1)
    assert ("min-rows" in str(details(failure, FunctionSolver(solve), report.settings))) == (axis == 0)


def test_a_malformed_wrapper_stops_the_run_at_once():
    report = verify(lambda X, y, lam: "done", shrink=False)
    assert (report.exit_status, len(report.calls)) == (1, 8)
    assert "check the wrapper" in report.stopped


def test_coefficients_may_come_back_as_one_column():
    assert verify(lambda X, y, lam: right(X, y, lam)[:, None], properties=["optimal"], effort=0.05).passed
