"""The search and its verdicts, on solvers whose error and time are scripted."""

import math

import numpy as np
import pytest
import scipy.sparse as sp

from lassoproof import fast
from lassoproof.adapters import FunctionSolver, Outcome
from lassoproof.benchmarks import Entrant, Rules, Workload, from_data, generate, race, timing
from lassoproof.benchmarks.accuracy import Judge
from lassoproof.benchmarks.entrant import CallStyle

# With XᵀX = nI, adding h to an active coefficient raises P by h²/2.
ORTHOGONAL = Workload(math.sqrt(2) * np.eye(2), np.array([3.0, 1.0]), np.array([0.5]))
AT_ZERO = 2.5


@pytest.fixture(autouse=True)
def no_extra_repeats(monkeypatch):
    monkeypatch.setattr(timing, "REPEAT_SECONDS", 0.0)


def off_by(error, lam=0.5):
    return np.maximum(ORTHOGONAL.y / math.sqrt(2) - lam, 0) + np.array([math.sqrt(2 * error * AT_ZERO), 0])


class Scripted(FunctionSolver):
    def __init__(self, error, seconds):
        super().__init__(lambda X, y, lam, tol: None)
        self.error, self.seconds, self.tols = error, seconds, []

    def invoke(self, arguments):
        if arguments["X"].shape != (2, 2):
            return Outcome("answered", {"coef": np.zeros(arguments["X"].shape[1])})
        self.tols.append(tol := arguments["tol"])
        return Outcome("answered", {"coef": off_by(self.error(tol))}, seconds=self.seconds(tol))


def scripted(error, seconds):
    return Entrant("scripted", Scripted(error, seconds), lambda workload: [CallStyle()])


def result_of(function, workload=ORTHOGONAL):
    [result] = race(workload, [Entrant("solver", FunctionSolver(function))], Rules())
    return result


def test_the_judge_takes_the_worst_lam():
    judge = Judge(Workload(ORTHOGONAL.X, ORTHOGONAL.y, np.array([0.5, 0.25])))
    assert judge.error(np.array([off_by(1e-7), off_by(1e-5, 0.25)])) == pytest.approx(1e-5, abs=1e-10)
    assert judge.error(np.full((2, 2), math.nan)) == judge.error(np.full((2, 2), 1e300)) == math.inf


@pytest.mark.parametrize("name", ["lasso-tiny", "group-inf"])
def test_the_judge_agrees_with_the_objective(name, rng):
    workload = generate(name)
    problem = workload.problem(workload.lams[0])
    coef = rng.standard_normal(problem.coef_shape)
    excess = (problem.objective(coef) - fast.solve(problem).objective) / problem.objective_at_zero
    assert Judge(workload).error(coef[None]) == pytest.approx(excess)


@pytest.mark.parametrize(("factor", "loosest"), [(0.5, 1e-8), (0.2, 3e-8), (5e-8, 1e-1), (5e4, 1e-13)])
def test_the_loosest_tolerance_is_found(factor, loosest):
    [result] = race(ORTHOGONAL, [scripted(lambda tol: factor * tol, lambda tol: 1e-3 * tol**-0.2)], Rules())
    assert (result.status, result.best.tol) == ("timed", loosest)


def test_a_solver_that_never_reaches_the_accuracy_has_no_time():
    [result] = race(ORTHOGONAL, [scripted(lambda tol: 1e-6, lambda tol: 1e-3)], Rules())
    assert (result.status, result.best, result.note) == ("inaccurate", None, "its least error is 1.0e-06")


def test_slow_solvers_are_given_up_on_but_not_for_being_slower_than_the_first():
    entrants = [scripted(lambda tol: tol / 2, lambda tol, s=seconds: s) for seconds in (0.001, 2.0, 7.0, 9.0)]
    results = list(race(ORTHOGONAL, entrants, Rules()))
    assert [result.status for result in results] == ["timed", "timed", "timed", "given up"]
    assert results[-1].note == "no accurate answer in 8 s at tol 0.001"
    assert entrants[-1].solver.tols == [1e-3]


def test_an_answer_past_the_time_limit_does_not_count():
    [result] = race(ORTHOGONAL, [scripted(lambda tol: 0.0, lambda tol: 3.0)], Rules(time_limit=2))
    assert (result.status, result.best) == ("over the time limit", None)


def test_refusals_crashes_and_wrong_shapes_are_told_apart():
    def refuses(X, y, lam):
        raise NotImplementedError("not today")

    assert result_of(refuses).status == "refused"
    assert result_of(lambda X, y, lam: 1 / 0).note == "ZeroDivisionError: division by zero"
    assert result_of(lambda X, y, lam: np.zeros(3)).note == "its coefficients have shape (3,), not (2,)"


def test_each_memory_order_is_tried():
    result = result_of(lambda X, y, lam: off_by(0.0 if X.flags.f_contiguous else 1.0))
    assert (result.status, result.setting) == ("timed", "F order")


def test_a_solver_of_one_lam_is_warm_started_along_a_path():
    starts = {}

    def solve(X, y, lam, init):
        starts[lam] = init
        return off_by(0.0, lam)

    assert result_of(solve, Workload(ORTHOGONAL.X, ORTHOGONAL.y, np.array([0.5, 0.25]))).status == "timed"
    np.testing.assert_array_equal([starts[0.5], starts[0.25]], [[0, 0], off_by(0.0)])


@pytest.mark.parametrize(
    ("function", "taken"),
    [
        (lambda X, y, lam: None, ["lasso"]),
        (lambda X, y, lams, groups: None, ["lasso", "group-2"]),
        (lambda X, y, lam, groups, q: None, ["lasso", "group-2", "group-3"]),
        (lambda X, Y, lam: None, ["simultaneous"]),
        (lambda X, y, lam0: None, []),
    ],
)
def test_parameters_decide_the_workloads(function, taken):
    X, y, lams, groups = ORTHOGONAL.X, ORTHOGONAL.y, ORTHOGONAL.lams, np.zeros(2, int)
    kinds = {"lasso": ORTHOGONAL, **{f"group-{q}": Workload(X, y, lams, q, groups) for q in (2, 3)}}
    kinds["simultaneous"] = Workload(X, X, lams, 2)
    assert [name for name, kind in kinds.items() if Entrant("", FunctionSolver(function)).accepts(kind)] == taken


def test_data_become_a_standardised_path(rng):
    X = np.column_stack([5 + 3 * rng.standard_normal((30, 3)), np.full(30, 0.1)])
    workload = from_data(X, 7 + X[:, 0], groups=np.array([1, 0, 1, 0]))
    assert (workload.q, workload.groups.tolist(), len(workload.lams)) == (2, [0, 0, 1, 1], 100)
    np.testing.assert_allclose((workload.X**2).mean(axis=0), [1, 0, 1, 1])
    np.testing.assert_allclose(workload.X[:, 2] * workload.y.std(), workload.y)
    assert workload.lams[0] == pytest.approx(workload.problem(0.0).lam_max)
    assert sp.issparse(from_data(np.eye(30), rng.standard_normal(30)).X)
    with pytest.raises(ValueError, match="nothing to time"):
        from_data(X, np.full(30, 0.1))
