"""All that a report of `verify` shows, in whatever format."""

import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lassoproof.adapters import Solver
from lassoproof.properties import Failure, Report
from lassoproof.properties.diagnosis.describe import details, printable
from lassoproof.properties.engine.report import PropertyResult
from lassoproof.properties.storage.failures import spec_of
from lassoproof.properties.storage.reproducer import suffix_for

COLUMNS = ("property", "result", "instances", "error ÷ allowed", "")
#: The entries of X past which its arrays are left to the saved file.
LARGEST_IN_A_REPORT = 20_000


@dataclass(frozen=True)
class Summary:
    report: Report
    solver: Solver
    #: The file of each saved failure, by its key.
    paths: Mapping[tuple[str, ...], Path] = field(default_factory=dict)
    #: For each respect in which it was compared with a baseline, what got worse or "".
    regressions: Mapping[str, str] = field(default_factory=dict)
    python: str | None = None
    tried_first: int = 0

    @property
    def exit_status(self) -> int:
        return 1 if any(self.regressions.values()) else self.report.exit_status

    @property
    def title(self) -> str:
        return printable(f"{self.report.solver} {self.report.version}".strip())

    @property
    def verdict(self) -> str:
        return ("passed", "failed", "inconclusive")[self.exit_status]

    @property
    def tally(self) -> str:
        counts = Counter(result.status for result in self.report.results)
        statuses = ", ".join(f"{counts[s]} {s}" for s in ("failed", "error", "known", "passed", "skipped") if counts[s])
        return (
            f"Properties: {statuses}. Tolerance {self.report.settings.tolerance:g}, seed {self.report.settings.seed}."
        )

    @property
    def notices(self) -> list[str]:
        notices = [
            f"Against the baseline, {aspect}: {worse or 'no worse'}." for aspect, worse in self.regressions.items()
        ]
        notices += [f"Saved failures tried first: {self.tried_first}."] * bool(self.tried_first)
        notices += [f"The known failure {key!r} was not seen: remove it if it is fixed." for key in self.report.stale]
        notices += [f"The search ended early: {self.report.stopped}."] * bool(self.report.stopped)
        notices += ["Nothing was checked."] * (not any(result.instances for result in self.report.results))
        return [*notices, *map(printable, self.report.scope)]

    def rows(self, failure: Failure) -> list[tuple[str, str]]:
        rows = details(failure, self.solver, self.report.settings)
        if path := self.paths.get(failure.key):
            python = ["--python", self.python] if self.python else []
            rows += [
                ("replay", printable(shlex.join(["lassoproof", "replay", str(path), spec_of(self.solver), *python])))
            ]
            rows += [("script", printable(str(path.with_suffix(suffix_for(self.solver)))))] * (
                failure.smallest.instance is not None
            )
        return rows


def cells(result: PropertyResult) -> tuple[str, ...]:
    """A property's line of the table."""
    share = result.worst_share if result.status == "passed" else None
    worst = "" if share is None else "< 1%" if share < 0.01 else f"{share:.0%}"
    return result.name, result.status, str(result.instances or ""), worst, remark(result)


def remark(result: PropertyResult) -> str:
    """Why a property was skipped, or how its instances ended that did not pass."""
    ends = [f"{count} {end}" for end, count in result.counts.items() if end not in ("passed", "unmet")]
    return result.reason or ", ".join(ends)
