"""How a property is declared."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lassoproof.properties.forms import OBJECTIVES
from lassoproof.properties.generation.source import INSTANCES, Source
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.trial import Trial

Check = Callable[[Trial], None]


@dataclass(frozen=True)
class Property:
    name: str
    statement: str
    check: Check
    source: Source
    forms: Sequence[str]
    skip: Callable[[Subject], str | None] | None
    every: int
    corollary: bool

    def reason_to_skip(self, subject: Subject) -> str | None:
        if subject.form not in self.forms:
            return f"it is about another objective ({self.forms[0]})"
        return self.skip(subject) if self.skip else None


PROPERTIES: dict[str, Property] = {}


def holds(
    name: str,
    *,
    source: Source = INSTANCES,
    forms: Sequence[str] = OBJECTIVES,
    skip: Callable[[Subject], str | None] | None = None,
    every: int = 1,
    corollary: bool = False,
) -> Callable[[Check], Check]:
    """Register a function of a Trial as a property. The first paragraph of its docstring is its statement.

    It runs on one in `every` of the source's cases, for each objective in `forms` for which `skip` gives no reason.
    A `corollary` holds for any answers within the tolerance. So it fails only with the proof that one of them is not,
    and a violation by answers that are all certified is a fault of ours.
    """

    def register(check: Check) -> Check:
        statement = " ".join((inspect.getdoc(check) or "").split("\n\n")[0].split())
        PROPERTIES[name] = Property(name, statement, check, source, forms, skip, every, corollary)
        return check

    return register


def needs(parameter: str) -> Callable[[Subject], str | None]:
    """A `skip` for solvers that do not take this parameter."""

    def skip(subject: Subject) -> str | None:
        if parameter not in subject.solver.parameters:
            return f"the solver does not name `{parameter}`"
        return None if subject.names(parameter) else f"`{parameter}` is not checked on the {subject.form} objective"

    return skip
