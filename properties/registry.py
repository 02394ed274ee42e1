"""How a property is declared."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lassoproof.properties.forms import OBJECTIVES
from lassoproof.properties.generation.source import INSTANCES, Source
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.options import OPTIONS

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
    traits: Sequence[str]
    at_size: bool

    def reason_to_skip(self, subject: Subject) -> str | None:
        if subject.form not in self.forms:
            return f"it is about another objective ({self.forms[0]})"
        if "plain" in self.traits and subject.held:
            return f"it is about the plain objective, and the solver's has {OPTIONS[next(iter(subject.held))].words}"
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
    traits: Sequence[str] = ("plain",),
    at_size: bool = False,
) -> Callable[[Check], Check]:
    """Register a function of a `Trial` as a property. The first paragraph of its docstring is its statement.

    Parameters
    ----------
    name : str
    source : Source, optional
        Where its cases come from. By default they are the small drawn instances.
    forms : sequence of str, optional
        The objectives that it is about. By default all of them.
    skip : callable, optional
        Given the solver's `Subject`, it returns a reason not to run, or None.
    every : int, default 1
        It runs on one case in this many.
    corollary : bool, default False
        Whether it holds for any answers within the tolerance. Then it fails only with the proof that one of them is
        not, and a violation by answers that are all certified is reported as a fault in lassoproof.
    traits : sequence of str, default ("plain",)
        What it needs of a problem, which is otherwise counted as unmet: "plain" (no option beyond groups and their
        weights), "quadratic", "symmetric", "homogeneous", "strictly convex" or "unscaled" (no `standardize`).
    at_size : bool, default False
        Whether it also runs on the large instances.

    Returns
    -------
    callable
        A decorator, which returns the function unchanged.

    Examples
    --------
    >>> @holds("short", traits=())
    ... def short(trial):
    ...     "There is a coefficient for each column."
    ...     trial.require(len(trial.fit().coef), trial.problem.p, "the number of coefficients")
    >>> PROPERTIES.pop("short").statement
    'There is a coefficient for each column.'
    """

    def register(check: Check) -> Check:
        statement = " ".join((inspect.getdoc(check) or "").split("\n\n")[0].split())
        PROPERTIES[name] = Property(name, statement, check, source, forms, skip, every, corollary, traits, at_size)
        return check

    return register


def needs(parameter: str) -> Callable[[Subject], str | None]:
    """A `skip` for solvers that do not take this parameter."""

    def skip(subject: Subject) -> str | None:
        if parameter not in subject.solver.parameters:
            return f"the solver does not name `{parameter}`"
        return None if subject.names(parameter) else f"`{parameter}` is not checked on the {subject.form} objective"

    return skip
