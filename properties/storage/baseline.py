"""Compare two versions of a solver on the same instances, which the baseline holds as arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lassoproof.adapters import Solver, arrays
from lassoproof.properties.checks import PROPERTIES
from lassoproof.properties.diagnosis.checking import check_case
from lassoproof.properties.diagnosis.known import known_keys
from lassoproof.properties.engine.report import Report
from lassoproof.properties.families import LARGE
from lassoproof.properties.forms import OBJECTIVES, form_of
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.source import INSTANCES
from lassoproof.properties.generation.subject import Subject, subjects_of
from lassoproof.properties.judging.findings import KINDS, Example, lost_process
from lassoproof.properties.settings import Settings
from lassoproof.properties.storage.baseline_speed import measure_speed, slowdown
from lassoproof.properties.storage.records import decode_case, encode_case, read_record, write_record

KIND = "baseline"
CASES = 200
#: Accuracy is lost when the error bound grows by FACTOR, counting from rounding, on more than SHARE of the instances.
FACTOR, ROUNDING, SHARE = 100.0, 1e-13, 0.05


@dataclass(frozen=True)
class Baseline:
    seed: int
    tolerance: float
    #: Its failures, as keys of `known_failures`, each with its bounds.
    failures: dict[str, dict[str, float]]
    #: The cases that it got right, each with a bound on its error.
    right: list[tuple[Case, float]]
    #: By workload, each round's time as a multiple of the yardstick's.
    speed: dict[str, list[float]]
    #: The large instances that it got right: the rows and columns of each, by the key of its call.
    large: dict[str, list[int]]


@dataclass(frozen=True)
class BaselineComparison:
    #: What got worse, in words, under "failures", "accuracy" and "speed"; "" where nothing did.
    regressions: dict[str, str]
    #: The cases that went from right to wrong, for `verify` to shrink and report.
    broken: list[tuple[str, Case]]
    #: The baseline's failures that are not to fail this run.
    excused: dict[str, dict[str, Any]]


def save_baseline(path: Path, solver: Solver, report: Report) -> None:
    subjects = _subjects(solver, report.settings)
    right = []
    for subject in subjects.values():
        count = CASES if subject.primary else CASES // 8
        for case in INSTANCES.draw(subject, 0, count, f"{report.settings.seed}/baseline/{subject.form}"):
            error, example = _judge(subject, case)
            right += [] if error is None else [{"error": arrays.encode(error), **encode_case(case)}]
            if example and lost_process(example):
                break
    bounds = {key: entry for failure in report.failures for key, entry in failure.entries.items()}
    record = {
        "solver": solver.name,
        "solver_version": solver.version,
        "seed": report.settings.seed,
        "tolerance": report.settings.tolerance,
        "failures": sorted(bounds),
        "bounds": bounds,
        "large": {c.key: c.size[:2] for c in report.calls if c.family == LARGE and c.verdict == "right"},
        "speed": measure_speed(subjects.values()),
        "right": right,
    }
    write_record(path, KIND, record)


def read_baseline(path: Path) -> Baseline:
    def build(record: Any) -> Baseline:
        right = [(decode_case(entry), float(entry["error"])) for entry in record["right"]]
        speed = {name: [float(time) for time in times] for name, times in record["speed"].items()}
        # The first release saved no bounds and no large instances.
        failures = {str(key): dict(record.get("bounds", {}).get(key, {})) for key in record["failures"]}
        large = dict(record.get("large", {}))
        return Baseline(int(record["seed"]), float(record["tolerance"]), failures, right, speed, large)

    return read_record(path, KIND, build)


def compare(baseline: Baseline, solver: Solver, settings: Settings) -> BaselineComparison:
    if settings.tolerance != baseline.tolerance:
        raise ValueError(f"the baseline was saved at a tolerance of {baseline.tolerance:g}: use that, or save it again")
    subjects = _subjects(solver, settings)
    broken: list[tuple[str, Example]] = []
    growth = []
    for case, before in baseline.right:
        assert case.instance is not None
        subject = subjects.get(form := form_of(case.instance))
        if subject is None or not subject.takes(case.instance):
            raise ValueError(f"{solver.name} does not name the parameters that the baseline's solver did")
        error, example = _judge(subject, case)
        if error is not None:
            growth.append(max(error, ROUNDING) / max(before, ROUNDING))
        elif example and not known_keys(example, form, settings):
            broken.append((form, example))
            if lost_process(example):
                break
    regressions = {
        "failures": _new_failures([example for _, example in broken], len(baseline.right)),
        "accuracy": _lost_accuracy(growth),
        "speed": slowdown(baseline.speed, subjects.values()),
    }
    renewed = {f"{form}:{example.kind}:{example.case.family}" for form, example in broken}
    kept = {key: bounds for key, bounds in baseline.failures.items() if ":".join(key.split(":")[:3]) not in renewed}
    excused = {key: {"reason": "it is in the baseline", **bounds} for key, bounds in kept.items()}
    return BaselineComparison(regressions, [(example.property, example.case) for _, example in broken], excused)


def lost_at_size(baseline: Baseline, report: Report) -> str:
    """What became of the large instances that were right, in words. The same seed makes them again."""
    before = [call for call in report.calls if baseline.large.get(call.key) == [*call.size[:2]]]
    lost = [call for call in before if call.verdict not in ("right", "answered")]
    ends = ", ".join(dict.fromkeys(call.verdict for call in lost))
    return f"{len(lost)} of the {len(before)} large instances that were right now end as {ends}" if lost else ""


def _subjects(solver: Solver, settings: Settings) -> dict[str, Subject]:
    return {s.form: s for s in subjects_of(solver, settings) if s.form in OBJECTIVES}


def _judge(subject: Subject, case: Case) -> tuple[float | None, Example | None]:
    """A bound on the error of a right answer, or else the example of what went wrong, if anything did."""
    [ending] = check_case(subject, case, [PROPERTIES["optimal"]]).endings
    return ending.error if ending.end == "passed" else None, ending.example


def _new_failures(examples: list[Example], total: int) -> str:
    kinds = "; ".join(dict.fromkeys(KINDS[example.kind] for example in examples))
    return f"{len(examples)} of the {total} instances that were right now end in {kinds}" if examples else ""


def _lost_accuracy(growth: list[float]) -> str:
    worse = sum(factor > FACTOR for factor in growth)
    # Errors also move by chance, as often down as up.
    better = sum(factor < 1 / FACTOR for factor in growth)
    if worse - better <= SHARE * len(growth):
        return ""
    return f"the error is over {FACTOR:g} times the baseline's on {worse} of {len(growth)} instances"
