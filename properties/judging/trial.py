"""What a property sees: one case, a way to call the solver, and a way to state what must hold."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lassoproof import Objective, Solution
from lassoproof.adapters import Instance, Outcome
from lassoproof.arrays import Floats
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.findings import Evidence, Kind
from lassoproof.properties.judging.oracle import EXACT, optimum
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.posing import instance_of, problems_of

#: No problem in range has an answer so large, and arithmetic on one overflows.
DIVERGED = 1e250


class Unmet(Exception):
    """The case is outside the theorem's conditions."""


class Undecided(Exception):
    """An answer could be shown neither right nor wrong."""


class Violation(Exception):
    def __init__(self, message: str, error: float = math.inf, evidence: Evidence | None = None) -> None:
        super().__init__(message)
        self.error, self.evidence = error, evidence


class NoAnswer(Exception):
    """A call gave nothing that a property could use."""

    def __init__(self, kind: Kind, message: str, instance: Instance, outcome: Outcome) -> None:
        super().__init__(message)
        self.kind, self.instance, self.outcome = kind, instance, outcome


class Trial:
    """The properties that share a case share its trial, and so the solver's answers."""

    def __init__(self, subject: Subject, case: Case) -> None:
        self.subject, self.case = subject, case
        self.solver, self.tolerance = subject.solver, subject.settings.tolerance
        self.outcomes: dict[Instance, Outcome] = {}
        self.answers: dict[Instance, list[Answer]] = {}
        #: The latest answer from `solve`, which stands for a simulation that several properties share.
        self.latest: list[Answer] = []
        self.begin()

    def begin(self) -> None:
        """Forget what the last property did, but for the answers."""
        self.called: list[Instance] = []
        self.used = list(self.latest)
        self.error: float | None = None
        self.samples: dict[str, list[float]] = {}

    @property
    def instance(self) -> Instance:
        assert self.case.instance is not None
        return self.case.instance

    @cached_property
    def problems(self) -> list[Objective]:
        return problems_of(self.instance)

    @property
    def problem(self) -> Objective:
        """The case's problem: for a path, that of the last lam."""
        return self.problems[-1]

    # Calling the solver

    def call(self, instance: Instance) -> Outcome:
        """What the solver does with an instance, unjudged. Only the same Instance object is not sent twice."""
        self.called.append(instance)
        if instance not in self.outcomes:
            self.outcomes[instance] = self.solver.call(instance)
        return self.outcomes[instance]

    def fits(self, instance: Instance | None = None) -> list[Answer]:
        """The answers to an instance, by default the case's own: one, or one for each lam of a path.

        A crash or a malformed answer ends the property. So does a refusal, or an announced stop short of the optimum.
        """
        instance = instance or self.instance
        outcome = self.call(instance)
        if instance not in self.answers:
            problems = self.problems if instance is self.case.instance else problems_of(instance)
            self.answers[instance] = self.read(problems, instance, outcome)
        return self.accept(self.answers[instance])

    def fit(self, instance: Instance | None = None) -> Answer:
        """The answer to an instance: for a path, that at the last lam."""
        return self.fits(instance)[-1]

    def solve(self, problem: Objective) -> Answer:
        """The answer to any problem of the subject's objective. It is not kept, so a simulation can ask for many."""
        instance = instance_of(problem, self.subject.form)
        self.used = []
        self.latest = self.accept(self.read([problem], instance, self.solver.call(instance)))
        return self.latest[0]

    def read(self, problems: list[Objective], instance: Instance, outcome: Outcome) -> list[Answer]:
        """The fit for each problem in an outcome, if it is well formed."""
        require_answer(instance, outcome)
        try:
            coefs = _coefficients(problems, instance, outcome)
        except ValueError as flaw:
            raise NoAnswer("announced" if outcome.announced else "malformed", str(flaw), instance, outcome) from None
        return [
            Answer(problem, b, self.tolerance, instance, outcome) for problem, b in zip(problems, coefs, strict=True)
        ]

    def accept(self, fits: list[Answer]) -> list[Answer]:
        """The fits, unless the solver announced a stop and one of them is indeed not right."""
        self.used += fits
        verdicts = [fit.verdict for fit in fits if fit.outcome.announced]
        for verdict in verdicts:
            if verdict.evidence:
                raise NoAnswer("announced", verdict.evidence.summary, fits[0].instance, fits[0].outcome)
        if any(verdict.name == "undecided" for verdict in verdicts):
            raise Undecided
        return fits

    def optimum(self, problem: Objective) -> Solution:
        """The reference's solution."""
        if (solution := optimum(problem)) is None or solution.gap > EXACT:
            raise Unmet("the reference cannot solve a problem so large or so ill-conditioned")
        return solution

    # Stating what must hold

    def assume(self, condition: object, otherwise: str) -> None:
        """Count the case as outside the theorem's conditions, for the reason `otherwise`, unless this holds."""
        if not condition:
            raise Unmet(otherwise)

    def require(self, error: float, bound: float, what: str) -> None:
        """Fail unless error ≤ bound. `what` names the error, as in "the KKT residual"."""
        self.error = max(math.inf if math.isnan(error) else float(error), self.error or 0.0)
        if not error <= bound:
            raise Violation(f"{what} is {error:.3g}, where at most {bound:.3g} is allowed", self.error)

    def require_right(self, fit: Answer, what: str) -> None:
        """Fail if the fit is proven wrong. `what` names it, as in "the answer from a warm start" does."""
        if fit.verdict.name == "undecided":
            raise Undecided
        self.require(fit.verdict.error, math.inf, what)
        if fit.verdict.evidence:
            raise Violation(f"{what} is wrong: {fit.verdict.evidence.summary}", fit.verdict.error)

    def record(self, label: str, values: Iterable[float]) -> None:
        """Keep numbers for the report's plots."""
        self.samples.setdefault(label, []).extend(map(float, values))


def require_answer(instance: Instance, outcome: Outcome) -> None:
    kinds: dict[str, Kind] = {"refused": "refused", "crashed": "crash", "timed out": "time-out"}
    if outcome.status in kinds:
        raise NoAnswer(kinds[outcome.status], outcome.message, instance, outcome)


def _coefficients(problems: list[Objective], instance: Instance, outcome: Outcome) -> list[Floats]:
    """A row of coefficients for each problem, with any intercept last, or a ValueError that says what is amiss."""
    if outcome.coef is None:
        raise ValueError(outcome.message or "no coefficients came back")
    row = (instance.X.shape[1], *problems[0].coef_shape[1:])
    shape = row if instance.lams is None else (len(problems), *row)
    if outcome.coef.shape != shape:
        raise ValueError(f"wrong shape: the coefficients are {outcome.coef.shape}, not {shape}")
    coefs = outcome.coef.reshape(len(problems), *row)
    if instance.fit_intercept:
        coefs = np.concatenate([coefs, _intercepts(coefs, instance, outcome)], axis=1)
    if not np.isfinite(coefs).all():
        raise ValueError(f"not finite: the answer has {'NaN' if np.isnan(coefs).any() else 'an infinite value'} in it")
    if np.abs(coefs).max() > DIVERGED:
        raise ValueError(f"not finite: the answer has diverged, to {np.abs(coefs).max():.3g}")
    return list(coefs)


def _intercepts(coefs: Floats, instance: Instance, outcome: Outcome) -> Floats:
    """Those that came back or, from a solver that returns none, the best for its coefficients."""
    best = np.array([np.mean(instance.y - instance.X @ coef, axis=0, keepdims=True) for coef in coefs])
    intercepts: Floats = outcome.values.get("intercept", best)
    if intercepts.size != best.size:
        raise ValueError(f"wrong shape: {intercepts.size} intercepts came back, not {best.size}")
    return intercepts.reshape(best.shape)
