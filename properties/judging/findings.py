"""What can be found against a solver, from one call's verdict to a fault that many calls show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from lassoproof.adapters import Instance, Outcome
from lassoproof.arrays import Floats
from lassoproof.properties.families import LARGE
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
#: The verdict on a large instance that was left out for lack of time.
TOO_SLOW = "too slow"


@dataclass(frozen=True, eq=False)
class Evidence:
    """The proof that an answer is wrong. The coefficients are on the scale that the solver returns."""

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
    #: Where the problem has an intercept: the best one for `coef`, and that for `better`.
    best_intercept: Floats | None = None
    better_intercept: Floats | None = None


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
    """One fault, however many properties and instances showed it.

    Attributes
    ----------
    form : str
        The objective, such as "penalised" or "path".
    smallest, worst : Example
        Its simplest example and that of the largest error. Each has the `instance` that the solver was called with,
        the `outcome` of that call, a `message`, and for a wrong answer the `evidence`: a better point.
    properties : tuple of str
        Those that met it.
    families : mapping
        The number of instances that showed it, by family.
    fatal : bool
        Whether it fails the run.
    known : str or None
        The key in `known_failures` that covers it.
    hint : str or None
        What may lie behind it.
    threshold : str
        For a fault that needs a large problem, the sizes at which it starts.
    entries : mapping
        Entries for `known_failures` that would let it pass and nothing much worse: `share` and `error` by key.

    Examples
    --------
    >>> from lassoproof.properties import verify
    >>> report = verify(lambda X, y, lam: 0 * X[0], properties=["optimal"], effort=0.05, size=0)
    >>> report.failures[0].kind, report.failures[0].smallest.instance.X.shape
    ('wrong', (1, 1))
    """

    form: str
    smallest: Example
    worst: Example
    properties: tuple[str, ...]
    families: Mapping[str, int]
    fatal: bool
    known: str | None = None
    hint: str | None = None
    threshold: str = ""
    entries: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        """How it ends, such as "wrong" or "crash"."""
        return self.smallest.kind

    @property
    def key(self) -> tuple[str, ...]:
        """What identifies the fault from one event to the next."""
        return key_of(self.form, self.smallest, self.known or "")

    def __str__(self) -> str:
        families = ", ".join(f"{count} {family}" for family, count in self.families.items())
        headline = f"{self.smallest.property} ({self.form}): {KINDS[self.kind]} on {families}. {self.smallest.message}"
        return ". ".join(filter(None, [headline, self.threshold, self.hint]))


class Extent(NamedTuple):
    """How large a call was."""

    rows: int
    columns: int
    #: The most coefficients that came back as non-zero for one lam.
    support: int
    lams: int


class Call(NamedTuple):
    """The first call on one case. The same seed and settings give the same `key` to the same case."""

    key: str
    family: str
    #: "right", "undecided", a Kind, TOO_SLOW, or "answered" where no property asked for a verdict.
    verdict: str
    #: A bound on the relative error of a right answer, and the proven error of a wrong one.
    error: float | None
    size: Extent
    seconds: float


def lost_process(example: Example) -> bool:
    """Whether the call ended its worker, which then has to start again."""
    return example.kind == "time-out" or (example.kind == "crash" and example.message.startswith("the process"))


def is_slow_at_size(example: Example) -> bool:
    """A solver need not be quick, so running out of time on a large instance is no failure."""
    return example.kind == "time-out" and example.case.family == LARGE


def is_excusable(example: Example) -> bool:
    return example.kind in EXCUSED or is_slow_at_size(example)


def key_of(form: str, example: Example, known: str) -> tuple[str, ...]:
    """What examples of one fault have in common."""
    return form, example.kind, LARGE if is_slow_at_size(example) else example.cause, known
