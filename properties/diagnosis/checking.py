"""Run properties on one case, and say how each ended."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lassoproof.properties.diagnosis.causes import cause_of, cause_of_stop
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.findings import Call, Example, Extent
from lassoproof.properties.judging.trial import NoAnswer, Trial, Undecided, Unmet, Violation
from lassoproof.properties.options import options_on
from lassoproof.properties.registry import Property

UNCHANGED = "inputs-unchanged"


@dataclass(frozen=True)
class Ending:
    """How one property ended on one case."""

    property: str
    #: "passed", "unmet", "undecided", or the example's kind.
    end: str
    reason: str = ""
    example: Example | None = None
    error: float | None = None
    samples: dict[str, list[float]] = field(default_factory=dict)
    #: The error as a share of what was allowed.
    share: float | None = None


@dataclass(frozen=True)
class Checked:
    form: str
    family: str
    endings: list[Ending]
    call: Call | None
    #: The parameters that some call gave another value than their plainest.
    varied: frozenset[str] = frozenset()


def check_case(subject: Subject, case: Case, properties: Sequence[Property], key: str = "") -> Checked:
    trial = Trial(subject, case)
    endings = []
    for prop in properties:
        endings.append(replace(_run(trial, prop), error=trial.error, samples=trial.samples, share=trial.share))
        if endings[-1].end == "time-out":  # The other properties would each wait out a variant of this instance.
            break
    if key and UNCHANGED in (subject.settings.properties or [UNCHANGED]) and (trial.outcomes or trial.latest):
        endings = _with_tampering(trial, endings)
    varied = {option.name for instance in trial.outcomes for option in options_on(instance)}
    varied |= {"q" for instance in trial.outcomes if instance.q != subject.qs[0]}
    return Checked(subject.form, case.family, endings, _first_call(trial, endings, key), frozenset(varied))


def _with_tampering(trial: Trial, endings: list[Ending]) -> list[Ending]:
    """Every call counts towards `inputs-unchanged`, whichever property made it."""
    others = [ending for ending in endings if ending.property != UNCHANGED]
    if not trial.tampered:
        answered = any(outcome.status == "answered" for outcome in trial.outcomes.values()) or trial.latest
        return [*others, Ending(UNCHANGED, "passed")] if answered and len(others) == len(endings) else endings
    instance, outcome = trial.tampered
    case = trial.case if instance is trial.case.instance else Case(instance, trial.case.family)
    message = f"the solver changed {' and '.join(outcome.changed)} in place"
    example = Example(UNCHANGED, case, "violation", message, np.inf, instance, outcome, cause=UNCHANGED)
    return [*others, Ending(UNCHANGED, "violation", example=example)]


def _run(trial: Trial, prop: Property) -> Ending:
    trial.begin()
    try:
        with np.errstate(all="ignore"):  # A wild answer may overflow, and then fails whatever is required of it.
            example = _counterexample(trial, prop)
    except Unmet as unmet:
        return Ending(prop.name, "unmet", str(unmet))
    except Undecided:
        return Ending(prop.name, "undecided")
    except Exception as error:  # What the solver raises is caught where it is called, so this is ours.
        cause, details = type(error).__name__, traceback.format_exc()
        example = Example(prop.name, trial.case, "our-fault", f"{cause}: {error}", np.inf, cause=cause, details=details)
    return Ending(prop.name, example.kind if example else "passed", example=example)


def _counterexample(trial: Trial, prop: Property) -> Example | None:
    try:
        for trait in prop.traits:
            trial.assume(trait in trial.traits, f"the problem is not {trait}")
        prop.check(trial)
    except NoAnswer as stop:
        found = Example(prop.name, trial.case, stop.kind, str(stop), np.inf, stop.instance, stop.outcome)
        for fit in trial.used:
            if fit.outcome is stop.outcome and fit.warned and (evidence := fit.verdict.evidence):
                return replace(found, error=evidence.error, evidence=evidence, cause=cause_of_stop(fit))
        # What comes before the colon is a crash's type of exception, or a malformed answer's flaw.
        return replace(found, cause="" if stop.kind == "time-out" else str(stop).partition(":")[0])
    except Violation as violation:
        return _blame(trial, prop, violation)
    return None


def _blame(trial: Trial, prop: Property, violation: Violation) -> Example:
    """Trace a violation to a wrong answer where there is one, so that one fault is reported once."""
    message = str(violation)
    # Where the violation came from a verdict, that answer is met before any that would be slow to judge.
    for fit in sorted(trial.used, key=lambda fit: not (fit.is_large and fit.quick_verdict.evidence)):
        if evidence := fit.verdict.evidence:
            cause = cause_of(trial, fit)
            return Example(
                prop.name, trial.case, "wrong", message, evidence.error, fit.instance, fit.outcome, evidence, cause
            )
    instance = trial.called[-1] if trial.called else None
    outcome = trial.outcomes[instance] if instance else None
    found = Example(
        prop.name, trial.case, "violation", message, violation.error, instance, outcome, violation.evidence, prop.name
    )
    if not (prop.corollary and trial.used):
        return found
    if any(fit.verdict.name == "undecided" for fit in trial.used):
        raise Undecided
    return replace(found, kind="our-fault", message=f"every answer is certified, and yet {message}")


def _first_call(trial: Trial, endings: list[Ending], key: str) -> Call | None:
    if not trial.outcomes:
        return None
    instance, outcome = next(iter(trial.outcomes.items()))
    verdict, error = "answered", None
    for ending in endings:
        if ending.example and ending.example.instance is instance and ending.end not in ("violation", "our-fault"):
            verdict, error = ending.end, ending.example.error if ending.example.evidence else None
            break
        if ending.property == "optimal" and instance is trial.case.instance:
            verdict, error = "right" if ending.end == "passed" else ending.end, ending.error
    lams = 1 if instance.lams is None else len(instance.lams)
    whole = outcome.coef is not None and outcome.coef.size % lams == 0
    support = int(np.count_nonzero(outcome.coef.reshape(lams, -1), axis=1).max()) if whole else 0
    size = Extent(instance.X.shape[0], instance.X.shape[1], support, lams)
    return Call(key, trial.case.family, verdict, error, size, outcome.seconds)
