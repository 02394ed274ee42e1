"""A solver on one objective, and the instances that its parameters say it can take."""

from dataclasses import dataclass

from lassoproof.adapters import Solver
from lassoproof.properties.forms import (
    FORMS,
    INTERVALS,
    SCORES,
    SIMULTANEOUS,
)
from lassoproof.properties.generation.strategies import QS
from lassoproof.properties.settings import Settings


@dataclass(frozen=True)
class Subject:
    solver: Solver
    form: str
    settings: Settings
    #: Whether this is the solver's first objective, which gets the most instances.
    primary: bool = True

    def names(self, parameter: str) -> bool:
        """Whether the solver takes this parameter, and it means something for this objective."""
        meaningless = parameter in ("q", "groups", "weights", "fit_intercept") and self.form in ("scaled", *SCORES)
        return parameter in self.solver.parameters and not meaningless

    @property
    def qs(self) -> tuple[float, ...]:
        if self.names("q"):
            return QS if self.settings.q is None else tuple(map(float, self.settings.q))
        return (2.0,) if self.names("groups") or self.form in SIMULTANEOUS else (1.0,)


def subjects_of(solver: Solver, settings: Settings) -> list[Subject]:
    """One subject for each objective that the solver's parameters name."""
    named = set(solver.parameters)
    forms = [form for pair, form in FORMS.items() if named.issuperset(pair)]
    if not forms and named.issuperset(("X", "y", "level")):
        return [Subject(solver, INTERVALS, settings)]
    solver.check()
    if not forms:
        pairs = ", ".join(f"({response}, {tuning})" for response, tuning in FORMS)
        raise ValueError(f"{solver.name} names no objective: it must take one of the pairs {pairs}")
    return [Subject(solver, form, settings, form == forms[0]) for form in forms]
