"""What can be found against a solver, from one call's verdict to a fault that many calls show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from lassoproof.adapters import Instance, Outcome
from lassoproof.arrays import Floats
from lassoproof.properties.generation.case import Case

Kind: TypeAlias = Literal["wrong", "violation", "malformed", "crash", "time-out", "announced", "refused", "our-fault"]
KINDS: dict[Kind, str] = {
    "wrong": "a silent wrong answer",
    "violation": "a property does not hold",
    "malformed": "a malformed answer",
    "crash": "a crash",
    "time-out": "a time-out",
    "announced": "a wrong answer that the solver announced",
    "refused": "a refusal of the input",
    "our-fault": "a fault in lassoproof, not in the solver",
}
#: These fail a run only under `strict`, or when they end more than EXCUSED_SHARE of the ordinary instances.
EXCUSED = ("announced", "refused")
EXCUSED_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Evidence:
    """The proof that an answer is wrong. The numbers were computed to 60 digits."""

    coef: Floats
    objective: float
    #: A feasible point that is better. It is None only where the data is too large for the reference.
    better: Floats | None
    better_objective: float | None
    #: The excess over the better point as a share of the objective at zero, or else the infeasibility.
    error: float
    summary: str
    #: The lam at which a path is wrong.
    lam: float | None = None


@dataclass(frozen=True, eq=False)
class Example:
    """One failure of one property. `replay(solver, example.property, example.case)` repeats it."""

    property: str
    case: Case
    kind: Kind
    message: str
    error: float
    #: The call at fault, which a property may have derived from the case's own instance.
    instance: Instance | None = None
    outcome: Outcome | None = None
    evidence: Evidence | None = None
    #: What sets it apart from other faults of its kind: an exception's type, "warm start", a property's name.
    cause: str = ""
    #: The traceback of a fault of ours.
    details: str = ""


@dataclass(frozen=True, eq=False)
class Failure:
    """One fault, however many properties and instances showed it."""

    form: str
    smallest: Example
    worst: Example
    properties: tuple[str, ...]
    #: The number of instances that showed it, by family.
    families: Mapping[str, int]
    #: Whether it fails the run.
    fatal: bool
    #: The key in `known_failures` that covers it.
    known: str | None = None
    hint: str | None = None

    @property
    def kind(self) -> Kind:
        return self.smallest.kind

    @property
    def key(self) -> tuple[str, ...]:
        """What identifies the fault from one event to the next."""
        return self.form, self.kind, self.smallest.cause, self.known or ""

    def __str__(self) -> str:
        families = ", ".join(f"{count} {family}" for family, count in self.families.items())
        headline = f"{self.smallest.property} ({self.form}): {KINDS[self.kind]} on {families}. {self.smallest.message}"
        return f"{headline}. {self.hint}" if self.hint else headline


class Call(NamedTuple):
    """The first call on one case. The same seed and settings give the same `key` to the same case."""

    key: str
    family: str
    #: "right", "undecided", a Kind, or "answered" where no property asked for a verdict.
    verdict: str
    #: A bound on the relative error of a right answer, and the proven error of a wrong one.
    error: float | None
    seconds: float


def lost_process(example: Example) -> bool:
    """Whether the call ended its worker, which then has to start again."""
    return example.kind == "time-out" or (example.kind == "crash" and example.message.startswith("the process"))
