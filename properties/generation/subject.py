"""A solver on one objective, and the instances that its parameters say it can take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lassoproof.adapters import Instance, Solver
from lassoproof.properties.forms import (
    FORMS,
    INTERVALS,
    SIMULTANEOUS,
    form_of,
)
from lassoproof.properties.generation.strategies import QS
from lassoproof.properties.layouts import DENSE, SPARSE
from lassoproof.properties.losses import LOSS_FACTS
from lassoproof.properties.options import OPTIONS, options_on
from lassoproof.properties.settings import Settings


@dataclass(frozen=True, eq=False)
class Subject:
    solver: Solver
    form: str
    settings: Settings
    #: Whether this is the solver's first objective, which gets the most instances.
    primary: bool = True

    def names(self, parameter: str) -> bool:
        """Whether the solver takes this parameter, and it means something for this objective."""
        option = OPTIONS.get("groups" if parameter == "q" else parameter)
        return parameter in self.solver.parameters and (option is None or self.form in option.forms)

    @property
    def qs(self) -> tuple[float, ...]:
        if self.names("q"):
            return QS if self.settings.q is None else tuple(map(float, self.settings.q))
        return (float(self.solver.fixed.get("q", 2 if self.names("groups") or self.form in SIMULTANEOUS else 1)),)

    @property
    def losses(self) -> tuple[str, ...]:
        """The losses that it is given. The first is that of its plainest instances."""
        if "loss" in self.solver.fixed:
            return (self.solver.fixed["loss"],)
        if self.names("loss"):
            return tuple(loss for loss in LOSS_FACTS if loss in (self.settings.loss or LOSS_FACTS))
        return tuple(self.settings.loss or ["squared"]) if self.form in OPTIONS["loss"].forms else ("squared",)

    @property
    def held(self) -> dict[str, Any]:
        """The options that are not plain even in its plainest instances, since it solves nothing simpler."""
        values = {"loss": self.losses[0], **self.solver.fixed}
        return {name: values[name] for name, o in OPTIONS.items() if name in values and values[name] != o.plain}

    @property
    def layouts(self) -> tuple[str, ...]:
        return (*DENSE, *SPARSE) if self.settings.sparse or self.solver.sparse else DENSE

    def takes(self, instance: Instance) -> bool:
        """Whether the solver would solve just this instance, with no part of it left untold."""
        told = (self.names(o.name) or o.name in self.held for o in options_on(instance))
        held = (getattr(instance, name) == value for name, value in self.held.items() if name != "loss")
        alone = instance.groups is None and np.ndim(instance.y) < 2  # type: ignore[arg-type]
        q_known = self.names("q") or instance.q in self.qs or alone
        return form_of(instance) == self.form and q_known and instance.loss in self.losses and all(told) and all(held)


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
    if "squared" not in (settings.loss or LOSS_FACTS):
        forms = [form for form in forms if form in OPTIONS["loss"].forms] or forms
    subjects = [Subject(solver, form, settings, form == forms[0]) for form in forms]
    for subject in subjects:
        _check_held(subject)
    return subjects


def _check_held(subject: Subject) -> None:
    name, asked = subject.solver.name, subject.settings.loss
    if not subject.names("loss") and len(subject.losses) > 1:
        raise ValueError(f"{name} does not name `loss`, so give the one loss that it minimises")
    if not set(subject.losses) <= set(LOSS_FACTS) or (subject.primary and asked and subject.losses[0] not in asked):
        raise ValueError(
            f"{name} cannot be checked on {', '.join(asked or LOSS_FACTS)}: its loss is {subject.losses[0]}"
        )
    for option in map(OPTIONS.__getitem__, subject.held):
        if option.per or subject.form not in option.forms:
            raise ValueError(f"{name} cannot be checked with `{option.name}` held at that value: leave it unset")
