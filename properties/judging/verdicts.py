"""One answer and its verdict: right by a certificate, wrong by a better point, or else undecided."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lassoproof import Certificate, Objective, Problem, certify
from lassoproof.adapters import Instance, Outcome
from lassoproof.arrays import Floats
from lassoproof.properties.judging.descent import descended
from lassoproof.properties.judging.findings import Evidence
from lassoproof.properties.judging.high_precision import confirm, intercept_cost
from lassoproof.properties.judging.oracle import EXACT, optimum
from lassoproof.properties.layouts import entries_of
from lassoproof.properties.posing import best_intercept, column_scales

#: A problem with more entries, or a path with more lams, is judged by the quickest means first.
SMALL, SHORT = 8000, 7


class Verdict(NamedTuple):
    name: Literal["right", "wrong", "undecided"]
    #: A bound on the relative error from above, or for a wrong answer from below.
    error: float
    evidence: Evidence | None = None


def kkt_bound(tolerance: float) -> float:
    """An answer within the tolerance has ‖r − r*‖ ≤ √tolerance·‖y‖, which bounds its relative KKT residual."""
    return math.sqrt(tolerance) + tolerance


@dataclass(frozen=True, eq=False)
class Answer:
    """What came back for one problem. Under `standardize`, `coef` is on the scale of the problem's columns."""

    problem: Objective
    coef: Floats
    tolerance: float
    instance: Instance
    outcome: Outcome
    #: The intercept that came back, less the best one if the problem is a centred one. None stands for the best.
    intercept: Floats | None = None
    #: A point that may be the optimum.
    planted: Floats | None = None
    #: Whether the solver spoke of stopping short.
    warned: bool = False

    @property
    def allowance(self) -> float:
        """The tolerance in the units of the objective."""
        return self.tolerance * (self.problem.objective_at_zero or 1.0)

    @property
    def is_large(self) -> bool:
        return entries_of(self.problem.X) > SMALL or np.size(self.instance.lams) > SHORT  # type: ignore[arg-type]

    @cached_property
    def certificate(self) -> Certificate:
        """From the answer's own residual or, if that proves too little, from the reference's dual point."""
        # Where it is cheap, seek well past the tolerance, so that the errors in a report mean something.
        sharp = self.tolerance if self.is_large else min(self.tolerance, EXACT)
        own = certify(self.problem, self.coef, tol=sharp)
        if own.gap <= self.tolerance or (best := optimum(self.problem)) is None:
            return own
        return certify(self.problem, self.coef, best.dual, tol=sharp)

    @cached_property
    def quick_verdict(self) -> Verdict:
        """The verdict as far as a few passes over X give it: from a first dual point, or from a better point nearby."""
        gap = certify(self.problem, self.coef, tol=math.inf).gap + self._intercept_error
        for planted in (True, False):
            if gap <= self.tolerance:
                break
            if (point := self.planted if planted else descended(self.problem, self.coef)) is not None:
                if evidence := confirm(self.problem, self.coef, point, self.tolerance, self.intercept):
                    return self._wrong(evidence)
                dual = certify(self.problem, point, tol=math.inf).dual
                gap = min(gap, certify(self.problem, self.coef, dual, tol=math.inf).gap + self._intercept_error)
        return Verdict("right" if gap <= self.tolerance else "undecided", gap)

    @cached_property
    def verdict(self) -> Verdict:
        # On a large problem the rest is slow, and of no use for an answer that the solver itself doubts.
        if self.is_large and (self.quick_verdict.name != "undecided" or self.warned):
            return self.quick_verdict
        if (gap := self.certificate.gap + self._intercept_error) <= self.tolerance:
            return Verdict("right", gap)
        best = optimum(self.problem)
        if best or self.certificate.infeasibility > self.tolerance:
            evidence = confirm(self.problem, self.coef, best.coef if best else None, self.tolerance, self.intercept)
        else:
            evidence = self._kkt_evidence()
        return self._wrong(evidence) if evidence else Verdict("undecided", gap)

    @cached_property
    def _intercept_error(self) -> float:
        cost = intercept_cost(self.problem, self.coef, self.intercept) / (self.problem.objective_at_zero or 1.0)
        return max(cost, 0.0) if cost < math.inf else math.inf

    def _wrong(self, evidence: Evidence) -> Verdict:
        """With the evidence in the solver's own terms."""
        instance, better, scales = self.instance, evidence.better, column_scales(self.instance)
        if better is not None and instance.fit_intercept:
            own, other = (best_intercept(instance, self.problem, point) for point in (self.coef, better))
            evidence = replace(evidence, best_intercept=own, better_intercept=other)
        lam = None if instance.lams is None else self.problem.strength
        evidence = replace(
            evidence, coef=self.coef / scales, better=None if better is None else better / scales, lam=lam
        )
        return Verdict("wrong", evidence.error, evidence)

    def _kkt_evidence(self) -> Evidence | None:
        """With no reference, a KKT residual past its bound still proves a penalised answer wrong."""
        kkt = self.certificate.kkt
        if not (isinstance(self.problem, Problem) and "quadratic" in self.problem.traits) or kkt <= 2 * kkt_bound(
            self.tolerance
        ):
            return None
        summary = f"its KKT residual is {kkt:.3g}, and no answer within the tolerance has one so large"
        return Evidence(self.coef, self.certificate.objective, None, None, min(kkt, 1.0) ** 2 / 4, summary)
