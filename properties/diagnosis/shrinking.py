"""Shrink a fault's example within a budget, without letting it turn into another fault."""

import copy
import time
from contextlib import suppress
from dataclasses import replace

from lassoproof.adapters import WorkerSolver
from lassoproof.properties.diagnosis.causes import is_narrower
from lassoproof.properties.diagnosis.checking import Ending, check_case
from lassoproof.properties.diagnosis.faults import Fault
from lassoproof.properties.diagnosis.known import fails_at_once, known_keys
from lassoproof.properties.diagnosis.simplifications import shrink
from lassoproof.properties.diagnosis.thresholds import thresholds
from lassoproof.properties.families import DATA, FLOAT64, family_of
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.generation.varied import is_fair
from lassoproof.properties.judging.findings import Example, lost_process
from lassoproof.properties.judging.verdicts import SMALL
from lassoproof.properties.layouts import entries_of
from lassoproof.properties.options import is_plain
from lassoproof.properties.posing import last_problem
from lassoproof.properties.registry import PROPERTIES

#: The budget is counted, not timed, so that a seed gives the same report on any machine. A small try costs 1.
BUDGET, BUDGET_IF_EXCUSED = 400, 120
ENTRIES_PER_UNIT, COST_OF_A_LOST_PROCESS = 10_000, 40
#: Only a slow solver, or a large instance, meets this limit in seconds on the shrinking of one fault.
SECONDS, SECONDS_IF_EXCUSED = 15.0, 3.0
#: A hang is shrunk with this time limit on each call, and for this long. The result is confirmed at the full limit.
BRIEF, SECONDS_FOR_A_HANG = 0.5, 8.0


class Spent(Exception):
    pass


def make_smallest(fault: Fault, subject: Subject) -> None:
    """Replace `fault.smallest` with each simpler example of the same fault, so that Ctrl-C keeps the best so far."""
    if fault.smallest.kind == "time-out" and isinstance(subject.solver, WorkerSolver):
        solver = copy.copy(subject.solver)
        solver.time_limit = min(solver.time_limit, BRIEF)
        # A call that is only slower than that is no hang, so nothing is kept until it is confirmed.
        draft = copy.copy(fault)
        _Shrinker(draft, replace(subject, solver=solver), SECONDS_FOR_A_HANG).run()
        if draft.smallest is not fault.smallest:
            confirmed = _ending(subject, draft.smallest.property, draft.smallest.case).example
            fault.smallest = confirmed if confirmed and confirmed.kind == "time-out" else fault.smallest
    else:
        fault.smallest = _as_plain_wrong_answer(fault, subject)
        _Shrinker(fault, subject).run()


class _Shrinker:
    def __init__(self, fault: Fault, subject: Subject, seconds: float | None = None) -> None:
        self.fault, self.subject, self.start = fault, subject, fault.smallest
        is_fatal = fails_at_once(self.start, subject.form, subject.settings)
        self.budget = float(BUDGET if is_fatal else BUDGET_IF_EXCUSED)
        self.deadline = time.monotonic() + (seconds or (SECONDS if is_fatal else SECONDS_IF_EXCUSED))

    def run(self) -> None:
        fault = self.fault
        with suppress(Spent):
            if "recipe" in self.start.case.extras:
                for found in thresholds(self.subject, self.start.case, self.attempt):
                    fault.threshold = "; ".join(filter(None, [fault.threshold, found]))
            if not fault.threshold:
                case = fault.smallest.case
                shrink(replace(case, extras={}) if "recipe" in case.extras else case, self.still_fails)

    def still_fails(self, case: Case) -> bool:
        assert case.instance is not None
        if self.budget <= 0:
            raise Spent
        if (labelled := _labelled(case, self.start.case.family, self.subject)) is None:
            return False
        self.budget -= 1 + entries_of(case.instance.X) / ENTRIES_PER_UNIT
        # An error barely past the tolerance would be a poor example of a large one.
        return self.attempt(labelled, min(self.start.error, 100 * self.subject.settings.tolerance)) == "same"

    def attempt(self, case: Case, least_error: float = 0.0) -> str:
        """Keep the case if it shows the "same" fault. Otherwise say how it ended."""
        if time.monotonic() > self.deadline:
            raise Spent
        start, subject, ending = self.start, self.subject, _ending(self.subject, self.start.property, case)
        if (example := ending.example) is None:
            return ending.end
        self.budget -= COST_OF_A_LOST_PROCESS * lost_process(example)
        alike = is_narrower(start.cause, example.cause) if start.kind == "wrong" else start.cause == example.cause
        if (example.kind, alike) != (start.kind, True) or example.error < least_error:
            return ending.end
        if known_keys(example, subject.form, subject.settings):
            return "known"
        self.fault.smallest = example
        return "same"


def _as_plain_wrong_answer(fault: Fault, subject: Subject) -> Example:
    """The call at fault as a case of "optimal", which takes one call and puts no conditions on the arrays."""
    found = fault.smallest
    if found.property == "optimal" or "optimal" not in fault.properties or not found.evidence:
        return found
    plain = _ending(subject, "optimal", Case(found.instance, found.case.family)).example
    return plain if plain and (plain.kind, plain.cause) == (found.kind, found.cause) else found


def _ending(subject: Subject, name: str, case: Case) -> Ending:
    return check_case(subject, case, [PROPERTIES[name]]).endings[0]


def _labelled(case: Case, origin: str, subject: Subject) -> Case | None:
    """The case with its family, unless it is no fair problem or is of a harder kind than the one it came from."""
    assert case.instance is not None
    try:
        problem = last_problem(case.instance)
        if entries_of(problem.X) > SMALL or (origin == DATA and is_plain(case.instance)):
            return case if problem.n >= subject.settings.min_rows and subject.takes(case.instance) else None
        if not is_fair(case.instance, subject):
            return None
    except ValueError:
        return None
    if origin not in FLOAT64:
        return case
    family = family_of(problem)
    allowed = family == origin or (family in ("ordinary", "ties") and family in subject.settings.families)
    return replace(case, family=family) if allowed else None
