"""What a run finds, and the events by which it says so."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from lassoproof.properties.judging.findings import EXCUSED, Call, Failure
from lassoproof.properties.settings import Settings

Status: TypeAlias = Literal["passed", "failed", "known", "skipped", "error"]


@dataclass(eq=False)
class PropertyResult:
    name: str
    statement: str
    status: Status = "skipped"
    #: Why it was skipped.
    reason: str = ""
    #: Instances by how they ended: "passed", "unmet" (outside the theorem's conditions), "undecided", or a Kind.
    counts: Counter[str] = field(default_factory=Counter)
    #: The largest error on each instance that was checked, in the property's own unit.
    errors: list[float] = field(default_factory=list)
    #: The largest error on an instance that passed, as a share of what was allowed.
    worst_share: float | None = None
    #: Numbers for plots, such as pivots, by label.
    samples: dict[str, list[float]] = field(default_factory=dict)

    @property
    def instances(self) -> int:
        """How many instances met the conditions and got a verdict."""
        return sum(count for end, count in self.counts.items() if end not in ("unmet", "undecided", *EXCUSED))

    @property
    def worst_error(self) -> float | None:
        return max(self.errors, default=None)


@dataclass(frozen=True, eq=False)
class Report:
    """What `verify` found. It is true if the solver passed.

    Attributes
    ----------
    solver, version : str
    settings : Settings
    results : tuple
        For each property: its `name`, `status`, the number of `instances` that got a verdict, and `counts` of how
        they ended.
    failures : tuple of Failure
        Each fault once, with those that fail the run first.
    calls : tuple
        For the first call on each case: its `family`, `verdict`, `error`, `size` and `seconds`.
    stale : tuple of str
        The keys of `known_failures` that nothing matched.
    stopped : str
        Why the search ended early or left instances out, if it did.
    interrupted : bool
        Whether Ctrl-C ended it.
    scope : tuple of str
        Sentences that say what was and was not checked.

    Examples
    --------
    >>> from lassoproof.properties import verify
    >>> report = verify(lambda X, y, lam: 0 * X[0], properties=["optimal"], effort=0.05, size=0)
    >>> report.passed, report.exit_status, report.results[0].status
    (False, 1, 'failed')
    """

    solver: str
    version: str
    settings: Settings
    results: tuple[PropertyResult, ...]
    failures: tuple[Failure, ...]
    calls: tuple[Call, ...] = field(repr=False)
    stale: tuple[str, ...] = ()
    stopped: str = ""
    interrupted: bool = False
    scope: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        """0 if all holds, 1 if a property failed, 2 if the run could not be made or checked nothing."""
        fatal = {failure.kind for failure in self.failures if failure.fatal}
        checked = any(result.instances for result in self.results)
        if fatal - ({"our-fault"} if checked else {"our-fault", "refused"}):
            return 1
        return 2 if fatal or self.interrupted or not checked else 0

    @property
    def passed(self) -> bool:
        """Whether something was checked, and nothing failed."""
        return self.exit_status == 0

    def __bool__(self) -> bool:
        """So that `assert verify(solve)` cannot pass by accident."""
        return self.passed

    def __repr__(self) -> str:
        statuses = Counter(result.status for result in self.results)
        headline = f"{self.solver}: " + ", ".join(f"{count} {status}" for status, count in statuses.items())
        return "\n".join([headline, *map(str, self.failures), *self.scope])
