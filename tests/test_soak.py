"""Both solvers on many generated instances, held to the certificate, to each other and to the bound on active groups.

`pytest tests/test_soak.py -m long -s` runs the full size and prints the counts. SOAK_SOLVERS=fast in the environment
leaves out the reference, which takes most of the time.
"""

import os
from collections import Counter
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import scipy.sparse as sp
from with_options import drawn

from lassoproof import NoOptimumError, NotCertifiedError, certify, fast, properties, reference
from lassoproof.losses import LOSSES
from lassoproof.properties.generation.sampling import sample

TOLERANCE = 1e-10
SOLVERS = {"fast": fast.solve, "reference": reference.solve}


def sampled(strategy):
    return lambda size: (problem for number in count() for problem in sample(strategy, min(size, 500), number))


def with_options(loss):
    return lambda size: (drawn(loss, seed) for seed in count())


#: Each objective's endless source of problems, and its number of instances at full size.
OBJECTIVES = {
    "penalised": (sampled(properties.problems()), 100_000),
    "score": (sampled(properties.score_problems()), 20_000),
    "scaled": (sampled(properties.scaled_problems()), 20_000),
    "constrained": (sampled(properties.constrained_problems()), 20_000),
    "simultaneous": (sampled(properties.simultaneous_problems()), 20_000),
    **{f"options-{loss}": (with_options(loss), 20_000) for loss in LOSSES},
}


def arrays_of(problem):
    penalty = problem.penalty
    own = {name: getattr(problem, name, None) for name in ("a", "lam", "lam0", "radius")}
    X = problem.X.toarray() if sp.issparse(problem.X) else problem.X
    shared = {"X": X, "y": problem.y, "q": penalty.q, "groups": penalty.index, "weights": penalty.weights}
    return {name: np.asarray(value) for name, value in (own | shared | problem.options).items() if value is not None}


def distinct_problems(source, size):
    """A small instance is often drawn again, and a repeat must not count."""
    seen = set()
    for problem in source(size):
        key = hash(tuple((name, array.shape, array.tobytes()) for name, array in arrays_of(problem).items()))
        if key not in seen:
            seen.add(key)
            yield problem
        if len(seen) == size:
            return


def allowance(problem):
    """The Poisson objective includes a constant, which can be so large that its rounding exceeds the tolerance."""
    return TOLERANCE * (problem.objective_at_zero or 1.0) + 1e-14 * abs(problem.objective_floor)


class Soak:
    def __init__(self, solvers):
        self.solvers, self.counts, self.worst_gap, self.faults = solvers, Counter(), dict.fromkeys(solvers, 0.0), []

    def __str__(self):
        return f"{dict(self.counts)}, {len(self.faults)} faults, worst gaps {self.worst_gap}"

    def check(self, problem):
        inside = problem.in_guaranteed_domain()
        self.counts["inside the domain" if inside else "outside the domain"] += 1
        answers = []
        for name, solve in self.solvers.items():
            try:
                answers.append(solve(problem))
            except (NotCertifiedError, NoOptimumError) as error:
                self.counts[f"{name}: {type(error).__name__} {'inside' if inside else 'outside'}"] += 1
                self._require(not inside, f"{name} refused inside the domain", problem)
            else:
                self._check_answer(name, problem, answers[-1])
        if len(answers) == 2:
            self._compare(problem, *answers)

    def _check_answer(self, name, problem, answer):
        proof = certify(problem, answer.coef, answer.dual, intercept=answer.intercept, tol=TOLERANCE)
        self.worst_gap[name] = max(self.worst_gap[name], proof.gap)
        self._require(max(proof.gap, answer.gap) <= TOLERANCE, f"{name} is not certified", problem)
        misreport = abs(answer.objective - proof.objective)
        self._require(misreport <= allowance(problem), f"{name} misreports its objective", problem)
        active = np.count_nonzero(problem.penalty.norms(answer.coef))
        self._require(active <= problem.max_active, f"{name} has too many active groups", problem)
        within = (problem.lower <= answer.coef.T) & (problem.upper >= answer.coef.T)
        self._require(within.all(), f"{name} is outside the bounds", problem)

    def _compare(self, problem, first, second):
        """These follow from two true certificates, so they also test the certificate."""
        allowed = allowance(problem)
        difference = abs(problem.objective(first.coef) - problem.objective(second.coef))
        self._require(difference <= allowed, "the objectives differ", problem)
        if "quadratic" in problem.traits:  # Each fit has ‖X(b − b*)‖²/(2n) ≤ allowed, and the two errors may add.
            apart = problem.residual(first.coef) - problem.residual(second.coef)
            distance = problem.residual_loss(apart * (problem.data_fit.roots if problem.options else 1.0))
            self._require(distance <= 4 * allowed, "the fitted values differ", problem)

    def _require(self, holds, fault, problem):
        if not holds:
            self.faults.append((fault, problem))


def run(source, size, solvers):
    soak = Soak(solvers)
    for problem in distinct_problems(source, size):
        soak.check(problem)
    return soak


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("share", [pytest.param(0.004, id="quick"), pytest.param(1, id="full", marks=pytest.mark.long)])
def test_no_wrong_answer_and_no_refusal_inside_the_domain(objective, share, tmp_path):
    source, size = OBJECTIVES[objective]
    names = os.environ.get("SOAK_SOLVERS", "fast,reference").split(",")
    soak = run(source, round(share * size), {name: SOLVERS[name] for name in names})
    print(f"\n{objective}: {soak}")
    for number, (fault, problem) in enumerate(soak.faults):
        np.savez(tmp_path / f"{number} {fault}.npz", **arrays_of(problem))
    assert not soak.faults, f"{Counter(fault for fault, _ in soak.faults)}; the instances are in {tmp_path}"


def refusing(problem):
    raise NotCertifiedError


def shrunken(problem):
    answer = reference.solve(problem)
    return replace(answer, coef=0.99 * answer.coef)


def nowhere_zero(problem):
    answer = reference.solve(problem)
    return replace(answer, coef=answer.coef + 1e-300)


@pytest.mark.parametrize(
    ("solve", "faults"),
    [
        (refusing, {"it refused inside the domain"}),
        (nowhere_zero, {"it has too many active groups"}),
        (
            shrunken,
            {"it is not certified", "it misreports its objective", "the objectives differ", "the fitted values differ"},
        ),
    ],
)
def test_the_soak_catches_a_broken_solver(solve, faults):
    soak = run(sampled(properties.problems()), 40, {"it": solve, "reference": reference.solve})
    assert faults <= {fault for fault, _ in soak.faults}
