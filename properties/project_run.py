"""`verify` as a project runs it, by command or by pytest: with its saved failures first, and against its baseline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from lassoproof.adapters import Solver
from lassoproof.properties.engine.events import Event, Finished
from lassoproof.properties.engine.report import Report
from lassoproof.properties.engine.runner import verify
from lassoproof.properties.generation.data import Dataset
from lassoproof.properties.settings import Settings
from lassoproof.properties.storage.baseline import Baseline, BaselineComparison, compare, lost_at_size
from lassoproof.properties.storage.failures import FailureStore


@dataclass(frozen=True)
class ProjectRun:
    report: Report
    #: The file of each saved failure, by its key.
    paths: Mapping[tuple[str, ...], Path] = field(default_factory=dict)
    #: For each respect in which it was compared with a baseline, what got worse or "".
    regressions: Mapping[str, str] = field(default_factory=dict)
    tried_first: int = 0


def run_for_project(
    solver: Solver,
    settings: Settings,
    failures: Path,
    baseline: Baseline | None,
    data: Dataset | None = None,
    on_event: Callable[[Event], None] = lambda event: None,
) -> ProjectRun:
    """After Ctrl-C, this returns what had been found by then, as a report that says it was interrupted."""
    store, reports = FailureStore(failures, solver, settings.tolerance), []
    saved = [] if data else store.cases()
    comparison = compare(baseline, solver, settings) if baseline else BaselineComparison({}, [], {})
    known = {**comparison.excused, **settings.known_failures}

    def handle(event: Event) -> None:
        if isinstance(event, Finished):
            reports.append(event.report)
        store(event)
        on_event(event)

    try:
        verify(solver, settings, data=data, saved=saved + comparison.broken, on_event=handle, known_failures=known)
    except KeyboardInterrupt:
        if not reports:
            raise
    [report] = reports
    regressions = comparison.regressions | (
        {"size": lost_at_size(baseline, report)} if baseline and baseline.large else {}
    )
    # The user's data cannot show that a known failure is gone.
    stale = tuple(key for key in report.stale if key in settings.known_failures and not data)
    return ProjectRun(replace(report, stale=stale), store.paths, regressions, len(saved))
