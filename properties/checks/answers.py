"""Properties of any answer: it is well formed and optimal, and the solver tells the truth about it."""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from lassoproof import certify
from lassoproof.properties.judging.comparing import agree, dense
from lassoproof.properties.judging.high_precision import confirm
from lassoproof.properties.judging.oracle import optimum
from lassoproof.properties.judging.trial import Trial, Undecided, Violation, require_answer
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.options import far_start
from lassoproof.properties.posing import times
from lassoproof.properties.registry import holds


@holds("well-formed", traits=(), at_size=True)
def well_formed(trial: Trial) -> None:
    """The solver returns finite coefficients of the right shape, without crashing or hanging."""
    trial.read(trial.problems, trial.instance, trial.call(trial.instance))


@holds("optimal", corollary=True, traits=(), at_size=True)
def optimal(trial: Trial) -> None:
    """The objective is within the tolerance of its minimum, as a duality gap proves (Liu and Zhang, (3))."""
    fits = trial.fits()
    # What a few passes show to be wrong comes first, and what they cannot decide last.
    for fit in sorted(
        fits, key=lambda fit: ("wrong", "right", "undecided").index(fit.quick_verdict.name) if fit.is_large else 0
    ):
        trial.require_right(fit, "the answer")


@holds("inputs-unchanged", every=16, traits=())
def inputs_unchanged(trial: Trial) -> None:
    """The solver leaves its arguments as they were, in every call that any property makes."""
    instance = trial.instance
    init = far_start(instance) if trial.subject.names("init") else None
    variants = [instance, replace(instance, X=np.asfortranarray(dense(instance.X)), init=init)]
    if "csc" in trial.subject.layouts:
        variants.append(replace(instance, X=sp.csc_matrix(instance.X)))
    for variant in variants:
        outcome = trial.call(variant)
        if outcome.changed:
            raise Violation(f"the solver changed {' and '.join(outcome.changed)} in place")
        require_answer(variant, outcome)


@holds("repeatable", every=16, corollary=True, traits=())
def repeatable(trial: Trial) -> None:
    """A second call agrees with the first, even with a call on other data of the same shape between them."""
    first = trial.fits()
    trial.call(replace(times(trial.instance, 2.0), X=trial.instance.X[::-1] * 2))
    for fit, again in zip(first, trial.fits(replace(trial.instance)), strict=True):
        agree(trial, fit, again.coef, "in a second call")


@holds("claims", traits=())
def claims(trial: Trial) -> None:
    """What the solver reports is true: `converged`, `sigma`, `gap` as a bound on its error, and no stray intercept."""
    outcome = trial.call(trial.instance)
    values = outcome.values
    fits = trial.read(trial.problems, trial.instance, outcome)
    claimed = values.keys() & {"gap", "converged", "sigma", "intercept"}
    trial.assume(claimed, "the solver returns no `gap`, `converged`, `sigma` or `intercept`")

    def per_fit(name: str) -> list[tuple[Answer, float]]:
        if name in values and values[name].size not in (1, len(fits)):
            raise Violation(f"`{name}` has {values[name].size} entries, not {len(fits)}")
        return list(zip(fits, np.resize(values[name], len(fits)), strict=True)) if name in values else []

    for fit, converged in per_fit("converged"):
        if converged and (evidence := fit.verdict.evidence):
            raise Violation(f"the solver says it converged, but {evidence.summary}", evidence.error, evidence)
    for fit, gap in per_fit("gap"):
        _check_gap(trial, fit, gap)
    for fit, sigma in per_fit("sigma") if trial.problem.scaled else []:
        miss = abs(sigma - fit.problem.residual_loss(fit.problem.residual(fit.coef))) / (
            fit.problem.objective_at_zero or 1.0
        )
        trial.require(miss, math.sqrt(trial.tolerance), "the relative distance of sigma from ‖y − Xb‖/√n")
    if "intercept" in values and not trial.instance.fit_intercept:
        size = np.abs(values["intercept"]).max(initial=0) / (np.abs(trial.problem.y).max() or 1.0)
        trial.require(size, math.sqrt(trial.tolerance), "with none asked for, the intercept relative to y")


def _check_gap(trial: Trial, fit: Answer, gap: float) -> None:
    if math.isnan(gap):
        raise Violation("the solver reports a gap of NaN")
    rounding = max(trial.tolerance / 1000, 1e-12)
    bound = max(gap, 0.0) + rounding
    if certify(fit.problem, fit.coef, tol=bound).gap <= bound:
        return
    if (best := optimum(fit.problem)) is None:
        raise Undecided
    if evidence := confirm(fit.problem, fit.coef, best.coef, bound):
        raise Violation(f"the solver reports a gap of {gap:.3g}, but {evidence.summary}", evidence.error, evidence)
