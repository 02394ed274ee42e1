"""The report as one page that needs no other file. It is built as a tree, so all text is escaped."""

import base64
import math
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from lassoproof.cli.reports.verify_summary import COLUMNS, LARGEST_IN_A_REPORT, Summary, cells
from lassoproof.files import write_text
from lassoproof.properties import Failure
from lassoproof.properties.diagnosis.describe import headline, standing
from lassoproof.properties.storage.reproducer import reproducer


def write_html(path: Path, summary: Summary) -> None:
    from lassoproof.cli.plots.verify import plots  # Matplotlib is slow to import.

    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", f"{summary.title}: {summary.verdict}")
    _add(head, "style", Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    _heading(body, "h1", summary.verdict, summary.title)
    _add(body, "p", summary.tally, "quiet")
    for notice in summary.notices:
        _add(body, "p", notice, "notice")
    for failure in summary.report.failures:
        _failure(_add(body, "section"), failure, summary)
    for title, caption, svg in plots(summary.report):
        _add(body, "h2", title)
        _add(body, "p", caption, "quiet")
        SubElement(body, "img", alt=title, src="data:image/svg+xml;base64," + base64.b64encode(svg).decode())
    _add(body, "h2", "Properties")
    _table(_add(_add(body, "div", style="wide"), "table"), summary)
    write_text(path, "<!doctype html>\n" + tostring(page, encoding="unicode", method="html") + "\n")


def _failure(section: Element, failure: Failure, summary: Summary) -> None:
    _heading(section, "h2", standing(failure), headline(failure))
    rows = _add(section, "dl")
    for label, text in summary.rows(failure):
        _add(rows, "dt", label)
        _add(rows, "dd", text, "lines" if "\n" in text else "")
    for which, example in (("smallest", failure.smallest), ("worst", failure.worst)):
        if example.instance and math.prod(example.instance.X.shape) <= LARGEST_IN_A_REPORT:
            details = _add(section, "details")
            _add(details, "summary", f"A script for the {which} instance")
            _add(details, "pre", reproducer(example, summary.solver, summary.report.settings.tolerance))


def _table(table: Element, summary: Summary) -> None:
    header = _add(table, "tr")
    for heading in COLUMNS:
        _add(header, "th", heading)
    for result in sorted(summary.report.results, key=lambda result: result.status == "skipped"):
        row, (name, status, *rest) = _add(table, "tr"), cells(result)
        first = _add(row, "td")
        _add(first, "b", name)
        _add(first, "div", result.statement, "quiet")
        _add(_add(row, "td"), "span", status, f"badge {status}")
        for text in rest:
            _add(row, "td", text)


def _heading(parent: Element, tag: str, status: str, text: str) -> None:
    _add(_add(parent, tag), "span", status, f"badge {status}").tail = f" {text}"


def _add(parent: Element, tag: str, text: str = "", style: str = "") -> Element:
    element = SubElement(parent, tag, {"class": style} if style else {})
    element.text = text
    return element
