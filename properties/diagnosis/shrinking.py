"""Shrink a fault's example within a budget, without letting it turn into another fault."""

import copy
import math
from contextlib import suppress
from dataclasses import replace

from lassoproof.adapters import WorkerSolver
from lassoproof.properties.diagnosis.checking import check_case
from lassoproof.properties.diagnosis.faults import Fault, fails_at_once, known_keys
from lassoproof.properties.diagnosis.simplifications import shrink
from lassoproof.properties.families import FLOAT64, family_of
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.findings import Example, lost_process
from lassoproof.properties.posing import problems_of
from lassoproof.properties.registry import PROPERTIES

#: The budget is counted, not timed, so that a seed gives the same report on any machine. A small try costs 1.
BUDGET, BUDGET_IF_EXCUSED = 400, 120
ENTRIES_PER_UNIT, COST_OF_A_LOST_PROCESS = 10_000, 40
#: The time limit, in seconds, while a hang is shrunk. The result is then confirmed at the full limit.
BRIEF = 1.0


class Spent(Exception):
    pass


def make_smallest(fault: Fault, subject: Subject) -> None:
    """Replace `fault.smallest` with each simpler example of the same fault, so that Ctrl-C keeps the best so far."""
    start = fault.smallest = _as_plain_wrong_answer(fault, subject)
    settings = subject.settings
    budget = float(BUDGET if fails_at_once(start, subject.form, settings) else BUDGET_IF_EXCUSED)
    hasty = subject
    if start.kind == "time-out" and isinstance(subject.solver, WorkerSolver):
        solver = copy.copy(subject.solver)
        solver.time_limit = min(solver.time_limit, BRIEF)
        hasty = replace(subject, solver=solver)

    def still_fails(case: Case) -> bool:
        nonlocal budget
        assert case.instance is not None
        if budget <= 0:
            raise Spent
        if (labelled := _labelled(case, start.case.family, subject)) is None:
            return False
        example = _example(hasty, start.property, labelled)
        budget -= 1 + math.prod(case.instance.X.shape) / ENTRIES_PER_UNIT
        if example is None:
            return False
        budget -= COST_OF_A_LOST_PROCESS * lost_process(example)
        same = (example.kind, example.cause) == (start.kind, start.cause)
        # An error barely past the tolerance would be a poor example of a large one.
        plain = example.error >= min(start.error, 100 * settings.tolerance)
        if same and plain and not known_keys(example, subject.form, settings):
            fault.smallest = example
        return fault.smallest is example

    with suppress(Spent):
        shrink(start.case, still_fails)
    if hasty is not subject and fault.smallest is not start:
        shrunk, fault.smallest = fault.smallest, start
        if (confirmed := _example(subject, start.property, shrunk.case)) and confirmed.kind == "time-out":
            fault.smallest = confirmed


def _as_plain_wrong_answer(fault: Fault, subject: Subject) -> Example:
    """The call at fault as a case of "optimal", which takes one call and puts no conditions on the arrays."""
    found = fault.smallest
    if found.property == "optimal" or "optimal" not in fault.properties or not found.evidence:
        return found
    plain = _example(subject, "optimal", Case(found.instance, found.case.family))
    return plain if plain and (plain.kind, plain.cause) == (found.kind, found.cause) else found


def _example(subject: Subject, name: str, case: Case) -> Example | None:
    return check_case(subject, case, [PROPERTIES[name]]).endings[0].example


def _labelled(case: Case, origin: str, subject: Subject) -> Case | None:
    """The case with its family, unless it is no valid problem or is of a harder kind than the one it came from."""
    assert case.instance is not None
    try:
        problem = problems_of(case.instance)[-1]
    except ValueError:
        return None
    if origin not in FLOAT64:
        return case
    family = family_of(problem)
    allowed = family == origin or (family in ("ordinary", "ties") and family in subject.settings.families)
    return replace(case, family=family) if allowed and problem.in_guaranteed_domain() else None
