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
    solver: str
    version: str
    settings: Settings
    results: tuple[PropertyResult, ...]
    #: The fatal ones first.
    failures: tuple[Failure, ...]
    calls: tuple[Call, ...] = field(repr=False)
    #: The keys of `known_failures` that nothing matched.
    stale: tuple[str, ...] = ()
    #: Why the search ended early or left instances out, if it did.
    stopped: str = ""
    interrupted: bool = False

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
        return self.exit_status == 0

    def __bool__(self) -> bool:
        """So that `assert verify(solve)` cannot pass by accident."""
        return self.passed

    def __repr__(self) -> str:
        statuses = Counter(result.status for result in self.results)
        headline = f"{self.solver}: " + ", ".join(f"{count} {status}" for status, count in statuses.items())
        return "\n".join([headline, *map(str, self.failures)])
