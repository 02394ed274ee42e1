"""`verify`: run the properties on a solver, and report each fault once."""

import itertools
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeAlias

import joblib

from lassoproof.adapters import Solver
from lassoproof.adapters.arrays import is_sparse
from lassoproof.adapters.process import ending_with_us
from lassoproof.properties.checks import PROPERTIES
from lassoproof.properties.diagnosis.causes import explanation
from lassoproof.properties.diagnosis.checking import Checked
from lassoproof.properties.diagnosis.faults import Faults
from lassoproof.properties.diagnosis.hints import hint_for
from lassoproof.properties.diagnosis.known import check_known_failures
from lassoproof.properties.diagnosis.shrinking import make_smallest
from lassoproof.properties.engine.batches import Batch, data_batches, drawn_batches, saved_batches
from lassoproof.properties.engine.brake import LOST, Brake
from lassoproof.properties.engine.events import Event, Finished, Found, Progress, Shrinking
from lassoproof.properties.engine.report import PropertyResult, Report
from lassoproof.properties.engine.scope import scope_of
from lassoproof.properties.families import LARGE
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.data import Dataset
from lassoproof.properties.generation.source import INSTANCES
from lassoproof.properties.generation.subject import subjects_of
from lassoproof.properties.judging.findings import EXCUSED, Call, Failure, is_excusable
from lassoproof.properties.own_solvers import OwnSolver, resolve
from lassoproof.properties.registry import Property
from lassoproof.properties.settings import Settings

#: A function, an estimator, a name or a Solver.
Solve: TypeAlias = Any


def verify(
    solve: Solve,
    settings: Settings | None = None,
    *,
    data: Dataset | tuple[Any, ...] | None = None,
    saved: Iterable[tuple[str, Case]] = (),
    on_event: Callable[[Event], None] | None = None,
    **overrides: Any,
) -> Report:
    """Check a solver against every property that its parameters admit.

    Parameters
    ----------
    solve : callable, estimator, str or Solver
        A function such as `def solve(X, y, lam)`, or a scikit-learn estimator. Or else "fast", "reference", an
        adapter's name or "module:function".
    settings : Settings, optional
    data : tuple, optional
        (X, y) or (X, y, groups), on which the instances are built in place of being drawn.
    saved : iterable of (str, Case), optional
        A property's name and a case for it, to try first.
    on_event : callable, optional
        It is given each `Progress`, `Found`, `Shrinking` and `Finished` event as it happens.
    **overrides
        Fields of `Settings`.

    Returns
    -------
    Report
        It has `passed` and `failures`, and prints as a summary.

    Raises
    ------
    ValueError
        If a setting or the data is invalid, or the function's parameters are not those of a solver.
    ImportError
        If a named solver cannot be loaded.

    Examples
    --------
    >>> from sklearn.linear_model import Lasso
    >>> verify(Lasso(tol=1e-12, max_iter=100_000), properties=["optimal"], effort=0.05).passed
    True
    """
    with ExitStack() as stack:
        run = Run(_opened(solve, stack), replace(settings or Settings(), **overrides), on_event)
        return run.finish(run.batches(saved, None if data is None else Dataset(*data)))


def replay(solve: Solve, name: str, case: Case, settings: Settings | None = None) -> Report:
    """Check one property on one case. An announced stop or a refusal fails here too.

    Parameters
    ----------
    solve : callable, estimator, str or Solver
        As for `verify`.
    name : str
        The property.
    case : Case
        Such as `failure.smallest.case`.
    settings : Settings, optional
        For the tolerance, and for the loss of a solver that does not name it.

    Returns
    -------
    Report

    Raises
    ------
    ValueError
        If the solver does not name the parameters that the case needs.

    Examples
    --------
    >>> import numpy as np
    >>> from lassoproof.adapters import Instance
    >>> replay(lambda X, y, lam: y, "optimal", Case(Instance(np.eye(2), np.ones(2), lam=0.25))).passed
    False
    """
    settings, instance = settings or Settings(), case.instance
    changes = {"properties": [name], "strict": True, "shrink": False, "jobs": 1, "known_failures": {}, "min_rows": 1}
    changes |= dict.fromkeys(["float32", "integer", "read_only"], True)
    changes["sparse"] = settings.sparse or name == "sparse-storage" or (instance is not None and is_sparse(instance.X))
    with ExitStack() as stack:
        run = Run(_opened(solve, stack), replace(settings, **changes), None)  # type: ignore[arg-type]
        if not (batches := saved_batches(run.subjects, run.properties, [(name, case)])):
            raise ValueError(f"{run.solver.name} does not name the parameters that this case of {name} needs")
        return run.finish(batches)


def _opened(solve: Solve, stack: ExitStack) -> Solver:
    """The solver, to be closed with the stack unless the caller opened it."""
    return solve if isinstance(solve, Solver) else stack.enter_context(resolve(solve))


class Run:
    def __init__(self, solver: Solver, settings: Settings, on_event: Callable[[Event], None] | None) -> None:
        check_known_failures(settings.known_failures)
        self.solver, self.settings = solver, settings
        self.emit = on_event or (lambda event: None)
        self.subjects = subjects_of(solver, solver.adjust(settings) if isinstance(solver, OwnSolver) else settings)
        self.properties = _chosen(settings.properties)
        self.results = {prop.name: PropertyResult(prop.name, prop.statement) for prop in self.properties}
        self.reasons = {prop.name: self.reason_to_skip(prop) for prop in self.properties}
        self.faults = Faults(settings)
        self.calls: list[Call] = []
        self.done = self.total = 0
        self.varied: set[str] = set()
        self.brake = Brake()
        self.drawing = False

    def reason_to_skip(self, prop: Property) -> str:
        subjects = [subject for subject in self.subjects if subject.form in prop.forms] or self.subjects
        reasons = [prop.reason_to_skip(subject) or "" for subject in subjects]
        return reasons[0] if all(reasons) else ""

    def batches(self, saved: Iterable[tuple[str, Case]], data: Dataset | None) -> Iterator[Batch]:
        deadline = time.monotonic() + 60 * self.settings.minutes
        batches = saved_batches(self.subjects, self.properties, saved)
        if data is None:
            self.drawing = True
            batches += drawn_batches(self.subjects, self.properties, 0)
        else:
            batches += data_batches(self.subjects, self.properties, data)
            due = {prop.name for batch in batches for prop in batch.properties}
            for prop in self.properties:
                other = "y has the wrong shape for it" if prop.source == INSTANCES else "it draws instances of its own"
                if prop.name not in due:
                    self.reasons[prop.name] = self.reasons[prop.name] or other
        self.total = sum(batch.size for batch in batches)

        def further() -> Iterator[Batch]:
            for round_ in itertools.count(1) if self.drawing and batches else ():
                for batch in drawn_batches(self.subjects, self.properties, round_):
                    if time.monotonic() >= deadline:
                        return
                    self.total += batch.size
                    yield batch
                if time.monotonic() >= deadline:
                    return

        return itertools.chain(batches, further())

    def finish(self, batches: Iterable[Batch]) -> Report:
        try:
            self.search(batches)
            self.explain()
        except KeyboardInterrupt:
            self.brake = Brake(stopped=f"it was interrupted after {self.done:,} of {self.total:,} instances")
            self.emit(Finished(replace(self.report(), interrupted=True)))
            raise
        self.emit(Finished(report := self.report()))
        return report

    def search(self, batches: Iterable[Batch]) -> None:
        self.progress()
        due = itertools.takewhile(lambda _: not self.brake.stopped, batches)
        tasks = (joblib.delayed(type(batch).run)(batch, replace(self.brake, streak=0)) for batch in due)
        parallel = joblib.Parallel(self.settings.jobs, return_as="generator", batch_size=1, **ending_with_us())
        # Results come in order and meet the brake again here, so it does not matter how many were under way.
        for batch in (results := parallel(tasks)):
            self.brake = replace(self.brake, streak=0)
            for checked in batch:
                if self.brake.admits(checked.family):
                    self.record(checked)
            self.progress()
            if self.brake.stopped.startswith(LOST):  # The batches under way might each wait out a hang.
                with warnings.catch_warnings(action="ignore"):
                    results.close()

    def record(self, checked: Checked) -> None:
        self.done += 1
        self.varied |= checked.varied
        self.calls += filter(None, [checked.call])
        for ending in checked.endings:
            result = self.results[ending.property]
            result.counts[ending.end] += 1
            result.errors += [] if ending.error is None else [ending.error]
            if ending.end == "passed" and ending.share is not None:
                result.worst_share = max(ending.share, result.worst_share or 0.0)
            for label, values in ending.samples.items():
                result.samples.setdefault(label, []).extend(values)
            self.reasons[result.name] = self.reasons[result.name] or ending.reason
        for fault in self.faults.add(checked):
            self.emit(Found(self.faults.failure(fault)))
        self.brake = self.brake.after(checked, self.settings)

    def explain(self) -> None:
        self.faults.fold()
        for fault in self.faults.found.values():
            start = fault.smallest
            # Where a large instance only took too long or too many iterations, there is no fault to seek.
            slow = start.case.family == LARGE and is_excusable(start)
            if self.settings.shrink and not (fault.known or slow or start.kind == "our-fault"):
                self.emit(Shrinking(self.faults.failure(fault)))
                make_smallest(fault, next(subject for subject in self.subjects if subject.form == fault.form))
                fault.worst = max(fault.worst, fault.smallest, key=lambda example: example.error)
            if start.evidence and start.kind in ("wrong", "announced"):
                reading = hint_for(fault.witnesses, self.settings.tolerance) if start.kind == "wrong" else None
                fault.hint = reading or explanation(fault.smallest.cause) or None
            self.emit(Found(self.faults.failure(fault)))
        self.faults.fold()

    def progress(self) -> None:
        self.emit(Progress(self.statuses(self.faults.failures()), self.done, self.total))

    def statuses(self, failures: Sequence[Failure]) -> tuple[PropertyResult, ...]:
        for name, result in self.results.items():
            own = [failure for failure in failures if name in failure.properties]
            fatal = {failure.kind for failure in own if failure.fatal}
            if fatal:
                result.status = "failed" if fatal - {"our-fault"} else "error"
            elif any(failure.known and failure.kind not in EXCUSED for failure in own):
                result.status = "known"
            else:
                result.status = "passed" if result.instances else "skipped"
            lacking = ", ".join(end for end in result.counts if end != "unmet")
            reason = f"no instance got a verdict: {lacking}" if lacking else self.reasons[name] or str(self.brake)
            reason = reason or "none of its instances is in the chosen families"
            result.reason = reason if result.status == "skipped" else ""
        return tuple(self.results.values())

    def report(self) -> Report:
        failures, settings, stopped = self.faults.failures(), self.settings, str(self.brake)
        whole = self.drawing and not stopped  # Only a whole search can show that an entry is stale.
        judged = [key for key in settings.known_failures if whole and _covers(settings.properties, key)]
        stale = tuple(key for key in judged if key not in self.faults.matched)
        name, version = self.solver.name, self.solver.version
        report = Report(name, version, settings, self.statuses(failures), failures, tuple(self.calls), stale, stopped)
        return replace(report, scope=tuple(scope_of(self.subjects, self.calls, self.varied)))


def _covers(names: Sequence[str] | None, key: str) -> bool:
    """Whether a run of these properties would have met the known failure."""
    return names is None or bool(set(names) & set(key.split(":")))


def _chosen(names: Sequence[str] | None) -> list[Property]:
    if unknown := [name for name in names or () if name not in PROPERTIES]:
        raise ValueError(f"there is no property {unknown[0]!r}. There are: {', '.join(PROPERTIES)}")
    return [prop for name, prop in PROPERTIES.items() if names is None or name in names]
