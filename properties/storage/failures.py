"""Failures kept as their arrays, since a seed does not give the same instance in another release."""

import hashlib
import json
import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lassoproof.adapters import FunctionSolver, Solver
from lassoproof.adapters.catalogue import ImportedSolver
from lassoproof.adapters.importing import join_target, split_target
from lassoproof.files import write_text
from lassoproof.properties.engine.events import Event, Finished, Found
from lassoproof.properties.generation.case import Case
from lassoproof.properties.judging.findings import Example, Failure
from lassoproof.properties.own_solvers import OwnSolver
from lassoproof.properties.storage.records import decode_case, encode_case, read_record, write_record
from lassoproof.properties.storage.reproducer import reproducer, suffix_for

KIND = "saved failure"


@dataclass(frozen=True)
class Saved:
    solver: str
    property: str
    tolerance: float
    case: Case


def read_failure(path: Path) -> Saved:
    def build(record: Any) -> Saved:
        case = decode_case(record["case"])
        return Saved(str(record["solver"]), str(record["property"]), float(record["tolerance"]), case)

    return read_record(path, KIND, build)


def spec_of(solver: Solver) -> str:
    """The SOLVER that names it on the command line, or "" for a closure."""
    if not isinstance(solver, FunctionSolver) or isinstance(solver, ImportedSolver | OwnSolver):
        return solver.name
    if not os.path.isabs(solver.target):
        return solver.target
    source, name, keywords = split_target(solver.target)
    return join_target(os.path.relpath(source), name, keywords)


class FailureStore:
    """One solver's saved failures. As a handler of events, it saves each as soon as it is found."""

    def __init__(self, root: Path, solver: Solver, tolerance: float) -> None:
        name = Path(spec_of(solver) or solver.name).name
        self.folder = root / re.sub(r"[^\w-]+", "-", name).strip("-")[-80:]
        self.solver, self.tolerance = solver, tolerance
        #: The file of each failure of this run, by its key.
        self.paths: dict[tuple[str, ...], Path] = {}
        self.latest: dict[tuple[str, ...], Example] = {}
        self.created: set[Path] = set()

    def cases(self) -> list[tuple[str, Case]]:
        """What `verify` is to try first."""
        return [(saved.property, saved.case) for saved in map(read_failure, sorted(self.folder.glob("*.json")))]

    def __call__(self, event: Event) -> None:
        found = [event.failure] if isinstance(event, Found) else []
        for failure in event.report.failures if isinstance(event, Finished) else found:
            if failure.fatal or failure.known:
                try:
                    self.save(failure)
                except OSError as error:  # The report still shows the failure.
                    warnings.warn(f"cannot save failures in {self.folder}: {error.strerror}", stacklevel=1)
        if isinstance(event, Finished):  # What was first saved as two faults may have turned out to be one.
            kept = {self.paths.get(failure.key) for failure in event.report.failures}
            for path in self.created - kept:
                _remove(path)

    def save(self, failure: Failure) -> None:
        if self.latest.get(failure.key) is failure.smallest:
            return
        example, case = failure.smallest, encode_case(failure.smallest.case)
        digest = hashlib.sha256(json.dumps(case).encode()).hexdigest()[:8]
        path = self.folder / f"{example.property}-{digest}.json"
        if not path.exists():
            self.created.add(path)
        record = {
            "solver": spec_of(self.solver),
            "solver_version": self.solver.version,
            "property": example.property,
            "kind": example.kind,
            "message": example.message,
            "tolerance": self.tolerance,
            "case": case,
        }
        write_record(path, KIND, record)
        if script := reproducer(example, self.solver, self.tolerance):
            write_text(path.with_suffix(suffix_for(self.solver)), script)
        self.latest[failure.key] = example
        # A shrunk case replaces the one that this run saved first, but never one from an earlier run.
        before, self.paths[failure.key] = self.paths.get(failure.key), path
        if before in self.created and before not in self.paths.values():
            _remove(before)


def _remove(path: Path) -> None:
    for suffix in (".json", ".py", ".R"):
        path.with_suffix(suffix).unlink(missing_ok=True)
