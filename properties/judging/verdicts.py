"""One answer and its verdict: right by a certificate, wrong by a better point, or else undecided."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from lassoproof import Certificate, Objective, Problem, certify
from lassoproof.adapters import Instance, Outcome
from lassoproof.arrays import Floats
from lassoproof.properties.judging.findings import Evidence
from lassoproof.properties.judging.high_precision import confirm
from lassoproof.properties.judging.oracle import EXACT, optimum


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
    """Coefficients that came back for one problem."""

    problem: Objective
    coef: Floats
    tolerance: float
    instance: Instance
    outcome: Outcome

    @property
    def allowance(self) -> float:
        """The tolerance in the units of the objective."""
        return self.tolerance * (self.problem.objective_at_zero or 1.0)

    @cached_property
    def certificate(self) -> Certificate:
        """From the answer's own residual or, if that proves too little, from the reference's dual point."""
        # Seek well past the tolerance, so that the errors in a report mean something.
        sharp = min(self.tolerance, EXACT)
        own = certify(self.problem, self.coef, tol=sharp)
        if own.gap <= self.tolerance or (best := optimum(self.problem)) is None:
            return own
        return certify(self.problem, self.coef, best.dual, tol=sharp)

    @cached_property
    def verdict(self) -> Verdict:
        if self.certificate.gap <= self.tolerance:
            return Verdict("right", self.certificate.gap)
        best = optimum(self.problem)
        if best or self.certificate.infeasibility > self.tolerance:
            evidence = confirm(self.problem, self.coef, best.coef if best else None, self.tolerance)
        else:
            evidence = self._kkt_evidence()
        if evidence is None:
            return Verdict("undecided", self.certificate.gap)
        lam = None if self.instance.lams is None else self.problem.strength
        return Verdict("wrong", evidence.error, replace(evidence, lam=lam))

    def _kkt_evidence(self) -> Evidence | None:
        """With no reference, a KKT residual past its bound still proves a penalised answer wrong."""
        kkt = self.certificate.kkt
        if not isinstance(self.problem, Problem) or kkt <= 2 * kkt_bound(self.tolerance):
            return None
        summary = f"its KKT residual is {kkt:.3g}, and no answer within the tolerance has one so large"
        return Evidence(self.coef, self.certificate.objective, None, None, min(kkt, 1.0) ** 2 / 4, summary)
