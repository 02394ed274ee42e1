"""The reports that programs read: JSON and JUnit XML. They hold no times, so a seed gives the same file."""

import json
import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lassoproof.adapters.arrays import encode
from lassoproof.cli.reports.verify_summary import LARGEST_IN_A_REPORT, Summary
from lassoproof.files import write_text
from lassoproof.properties import Failure
from lassoproof.properties.diagnosis.describe import as_text, headline, printable
from lassoproof.properties.judging.findings import Example
from lassoproof.properties.storage.records import VERSION


def write_json(path: Path, summary: Summary) -> None:
    report = summary.report
    settings = {name: value for name, value in vars(report.settings).items() if name != "jobs"}
    record = {
        "format": "lassoproof report",
        "version": VERSION,
        "solver": report.solver,
        "solver_version": report.version,
        "passed": summary.exit_status == 0,
        "exit_status": summary.exit_status,
        "settings": settings,
        "properties": [
            {
                key: getattr(result, key)
                for key in (
                    "name",
                    "statement",
                    "status",
                    "reason",
                    "instances",
                    "counts",
                    "worst_error",
                    "worst_share",
                )
            }
            for result in report.results
        ],
        "failures": [_failure(failure, summary) for failure in report.failures],
        "regressions": {aspect: worse for aspect, worse in summary.regressions.items() if worse},
        "scope": report.scope,
        "stale": report.stale,
        "stopped": report.stopped,
    }
    write_text(path, json.dumps(_plain(record), indent=1, allow_nan=False) + "\n")


def _failure(failure: Failure, summary: Summary) -> dict[str, Any]:
    path = summary.paths.get(failure.key)
    return {
        "objective": failure.form,
        **{
            key: getattr(failure, key)
            for key in ("kind", "fatal", "known", "hint", "threshold", "entries", "properties", "families")
        },
        "saved": path and str(path),
        "smallest": _example(failure.smallest),
        "worst": _example(failure.worst),
    }


def _example(example: Example) -> dict[str, Any]:
    instance, outcome = example.instance, example.outcome
    small = instance is not None and math.prod(instance.X.shape) <= LARGEST_IN_A_REPORT
    return {
        "property": example.property,
        "family": example.case.family,
        "message": example.message,
        "error": example.error,
        "shape": instance and instance.X.shape,
        "instance": instance.given() if instance and small else None,
        "returned": outcome and outcome.values,
        "warnings": outcome.warnings if outcome else (),
        "evidence": example.evidence and vars(example.evidence),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, list | tuple) else encode(value)


def write_junit(path: Path, summary: Summary) -> None:
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name=f"lassoproof {summary.title}")

    def add(name: str, tag: str = "", message: str = "", text: str = "") -> None:
        case = SubElement(suite, "testcase", classname=printable(summary.report.solver), name=name)
        if tag:
            SubElement(case, tag, message=printable(message)).text = text

    for result in summary.report.results:
        known = result.status == "known"
        own = [f for f in summary.report.failures if result.name in f.properties and (f.known if known else f.fatal)]
        tag = {"passed": "", "failed": "failure", "error": "error"}.get(result.status, "skipped")
        message = result.reason or "known: " * known + "; ".join(map(headline, own))
        add(result.name, tag, message, "\n\n".join(as_text(failure, summary.rows(failure)) for failure in own))
    for aspect, worse in summary.regressions.items():
        add(f"baseline-{aspect}", "failure" * bool(worse), worse)
    if summary.exit_status == 2:
        add("run", "error", " ".join(summary.notices) or "the run could not be made")
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    SubElement(suite, "system-out").text = "\n".join(summary.notices)
    indent(suites)
    write_text(path, '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(suites, encoding="unicode") + "\n")
