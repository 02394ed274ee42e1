import json
import math
import warnings
from fractions import Fraction

import broken_solvers as broken
import numpy as np
import pytest
from broken_solvers import right

from lassoproof import ConstrainedProblem, Problem, ScaledProblem, ScoreProblem, fast
from lassoproof.adapters import Instance, Outcome
from lassoproof.properties import PROPERTIES, verify
from lassoproof.properties.judging import oracle
from lassoproof.properties.judging.high_precision import confirm
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.registry import holds

QUICK = {"properties": ["optimal"], "effort": 0.125, "shrink": False}


def verdict(problem, coef, tolerance=1e-6):
    return Answer(problem, np.array(coef, dtype=float), tolerance, Instance(problem.X), Outcome("answered")).verdict


def test_the_verdict_turns_at_the_tolerance():
    problem = Problem([[1.0]], [1.0], 0.5)  # The relative error of 0.5 + h is h².
    assert verdict(problem, [0.5 + 0.99e-3]).name == "right"
    assert verdict(problem, [0.5 + 1.01e-3]).name == "wrong"
    assert verdict(problem, [0.5 + 1.01e-3], tolerance=1e-5).name == "right"


def test_the_known_optima_are_right(shared):
    for file in (shared / "cases").glob("*.json"):
        case = json.loads(file.read_text())
        expected = case.pop("expected")
        assert verdict(Problem(**case), expected, 1e-10).name == "right", file.name


def test_evidence_agrees_with_rational_arithmetic():
    evidence = verdict(Problem(np.eye(2), [1, 1], 0.25), [1.5, 0.5]).evidence
    assert evidence.better.tolist() == pytest.approx([0.5, 0.5])
    assert (evidence.objective, evidence.better_objective) == (Fraction(5, 8), Fraction(3, 8))
    assert evidence.error == pytest.approx(0.5)


def test_confirmation_sees_past_float64():
    problem = Problem([[1.0, 1.0, 1.0]], [1.0], 0.0)
    cancelling = np.array([1e17, 1.0, -1e17])
    assert sum(cancelling) == 0
    assert confirm(problem, cancelling, np.array([1.0, 0, 0]), 1e-6) is None


@pytest.mark.parametrize("q", [1, 1.01, 2, 3, 100, math.inf])
def test_exact_objectives_are_those_of_the_core(q, rng):
    X, y, coef = rng.standard_normal((5, 4)), rng.standard_normal(5), rng.standard_normal(4)
    for problem in (Problem(X, y, 0.3, q=q, groups=[0, 1, 0, 1]), ScaledProblem(X, y, 0.3)):
        evidence = confirm(problem, 10 * coef, np.zeros(4), 1e-6)
        assert evidence.objective == pytest.approx(problem.objective(10 * coef), rel=1e-13)


def test_breaking_a_constraint_is_wrong_though_the_objective_is_lower():
    for problem, coef in [
        (ConstrainedProblem([[1.0]], [1.0], 0.5), [0.6]),
        (ScoreProblem(np.eye(2), [1.0, 1.0], 0.01), [0.9, 0.0]),
    ]:
        assert "breaks its constraint" in verdict(problem, coef).evidence.summary
    # Nor can a point win by breaking it.
    assert confirm(ConstrainedProblem([[1.0]], [1.0], 0.5), np.array([0.5]), np.array([1.0]), 1e-6) is None


def test_without_a_reference_the_certificate_judges(monkeypatch, rng):
    monkeypatch.setattr(oracle, "MAX_ENTRIES", 0)
    problem = Problem(rng.standard_normal((20, 5)), rng.standard_normal(20), 0.05)
    best = fast.solve(problem).coef
    assert verdict(problem, best).name == "right"
    assert "KKT" in verdict(problem, best / 2).evidence.summary
    assert verdict(problem, best * 1.006).name == "undecided"


@pytest.mark.parametrize("kind", ["penalised", "constrained", "scaled", "score"])
def test_the_reference_on_working_sets_solves_the_whole(kind, rng):
    X, y = rng.standard_normal((12, 500)), rng.standard_normal(12)
    problem = {
        "penalised": Problem(X, y, 0.02, q=2, groups=np.arange(500) // 2),
        "constrained": ConstrainedProblem(X, y, 0.8),
        "scaled": ScaledProblem(X, y, 0.5),
        "score": ScoreProblem(X, rng.standard_normal(500), 0.02),
    }[kind]
    assert oracle.optimum(problem).gap <= 1e-10


@pytest.mark.parametrize(("value", "kind"), [(1e308, "malformed"), (-1e150, "wrong"), (5e-324, "wrong")])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_wild_answer_is_the_solvers_fault(value, kind):
    report = verify(lambda X, y, lam: np.full(X.shape[1], value), properties=broken.DETERMINISTIC, effort=0.03)
    assert [failure.kind for failure in report.failures] == [kind]


def test_a_right_answer_with_a_warning_passes():
    def anxious(X, y, lam):
        warnings.warn("may not have converged", stacklevel=1)
        return right(X, y, lam)

    report = verify(anxious, strict=True, **QUICK)
    assert report.passed
    assert not report.failures


@pytest.mark.parametrize("kind", ["announced", "refused"])
def test_stops_are_shown_and_fail_only_under_strict_or_when_common(kind):
    def stops(when):
        def solve(X, y, lam):
            if not when(X):
                return right(X, y, lam)
            if kind == "refused":
                raise NotImplementedError
            return {"coef": np.ones(X.shape[1]), "converged": False}

        return solve

    rare = stops(lambda X: not X.any(axis=0).all())
    report = verify(rare, **QUICK | {"properties": ["optimal", "permutations"]})
    assert report.passed
    assert {(failure.kind, failure.fatal) for failure in report.failures} == {(kind, False)}
    assert report.results[0].counts[kind] > 0
    assert verify(rare, strict=True, **QUICK).exit_status == 1
    common = verify(stops(lambda X: X.shape[1] > 10), **QUICK)
    assert common.exit_status == 1
    assert "over 5%" in common.failures[0].hint


def test_a_false_claim_of_convergence_is_not_excused_by_a_warning():
    def solve(X, y, lam):
        warnings.warn("hm", stacklevel=1)
        return {"coef": right(X, y, 2 * lam), "converged": True}

    [failure] = verify(solve, **QUICK | {"properties": ["claims"]}).failures
    assert failure.kind == "violation"
    assert failure.smallest.evidence


def test_one_fault_is_reported_once_with_its_smallest_and_worst():
    report = verify(broken.loss_not_halved, effort=0.125)
    [failure] = report.failures
    assert {"optimal", "kkt", "orthonormal", "pivot-agreement"} <= set(failure.properties)
    assert failure.smallest.instance.X.shape == (1, 1)
    assert failure.worst.error >= max(report.results[1].errors)
    assert failure.smallest.evidence.better_objective < failure.smallest.evidence.objective


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("loss_not_divided_by_n", "right at lam/n"),
        ("loss_not_halved", "right at lam/2"),
        ("lam_off_by_one_percent", "right at 1.01·lam"),
        ("unit_group_weights", "a weight of 1 for every group"),
        ("absolute_tolerance", "absolute tolerance"),
        ("centres_y_unasked", None),
    ],
)
def test_hints(name, hint):
    failure = verify(broken.BROKEN[name].solve, families=["ordinary", "extreme-scale"], **QUICK).failures[0]
    assert hint in failure.hint if hint else failure.hint is None


def test_a_warm_start_fault_is_named_and_shrunk():
    [failure] = verify(broken.stale_warm_start_on_a_zero_column, properties=["warm-start"]).failures
    assert failure.smallest.cause == "warm start"
    assert failure.smallest.instance.X.size <= 2


@pytest.fixture
def temporary_property():
    yield "temporary"
    del PROPERTIES["temporary"]


@pytest.mark.parametrize("check", [lambda trial: 1 / 0, lambda trial: trial.require(trial.fit().tolerance, 0, "it")])
def test_a_fault_of_ours_is_not_laid_on_the_solver(check, temporary_property):
    holds(temporary_property, corollary=True)(check)
    report = verify(broken.right_lasso, properties=[temporary_property], effort=0.01)
    assert report.exit_status == 2
    assert [failure.kind for failure in report.failures] == ["our-fault"]
    assert report.results[0].status == "error"
