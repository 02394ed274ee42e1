"""The report of `verify` as one page."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element

from lassoproof.cli.reports.page import Page, add
from lassoproof.cli.reports.verify_summary import COLUMNS, LARGEST_IN_A_REPORT, Summary, cells
from lassoproof.properties import Failure
from lassoproof.properties.diagnosis.describe import headline, standing
from lassoproof.properties.storage.reproducer import reproducer


def write_html(path: Path, summary: Summary) -> None:
    from lassoproof.cli.plots.verify import plots  # Matplotlib is slow to import.

    page = Page(f"{summary.title}: {summary.verdict}")
    page.paragraph(summary.tally, "quiet")
    for notice in summary.notices:
        page.paragraph(notice, "notice")
    for failure in summary.report.failures:
        _failure(add(page.body, "section"), failure, summary)
    for title, caption, figure in plots(summary.report):
        page.heading(title)
        page.figure(figure, caption)
    page.heading("Properties")
    _table(add(add(page.body, "div", style="wide"), "table"), summary)
    page.write(path)


def _failure(section: Element, failure: Failure, summary: Summary) -> None:
    _heading(section, "h2", standing(failure), headline(failure))
    rows = add(section, "dl")
    for label, text in summary.rows(failure):
        add(rows, "dt", label)
        add(rows, "dd", text, "lines" if "\n" in text else "")
    for which, example in (("smallest", failure.smallest), ("worst", failure.worst)):
        if example.instance and math.prod(example.instance.X.shape) <= LARGEST_IN_A_REPORT:
            details = add(section, "details")
            add(details, "summary", f"A script for the {which} instance")
            add(details, "pre", reproducer(example, summary.solver, summary.report.settings.tolerance))


def _table(table: Element, summary: Summary) -> None:
    header = add(table, "tr")
    for heading in COLUMNS:
        add(header, "th", heading)
    for result in sorted(summary.report.results, key=lambda result: result.status == "skipped"):
        row, (name, status, *rest) = add(table, "tr"), cells(result)
        first = add(row, "td")
        add(first, "b", name)
        add(first, "div", result.statement, "quiet")
        add(add(row, "td"), "span", status, f"badge {status}")
        for text in rest:
            add(row, "td", text)


def _heading(parent: Element, tag: str, status: str, text: str) -> None:
    add(add(parent, tag), "span", status, f"badge {status}").tail = f" {text}"
