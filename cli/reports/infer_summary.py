"""The report of `infer`, for the terminal, a CSV file and a page."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING

from lassoproof.cli.readers.common import listing
from lassoproof.cli.reports import tables
from lassoproof.cli.reports.page import Page
from lassoproof.cli.reports.tables import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEYS = ["name", "estimate", "stderr", "low", "high", "pvalue", "holm", "bh", "wy"]
JOINT_TITLE = "Joint tests that a group's coefficients are all zero"


def rows(report: Row) -> list[Row]:
    """The estimates, and below them the joint tests, with the same keys."""
    estimates = [row | {"kind": "estimate", "statistic": None, "df": None} for row in report["estimates"]]
    blank = dict.fromkeys(estimates[0]) | {"kind": "joint test"}
    tests = [
        {"name" if key == "group" else key: value for key, value in test.items()} for test in report["group_tests"]
    ]
    return estimates + [blank | test for test in tests]


def shown(report: Row) -> tuple[list[Row], str]:
    """The estimates that fit a screen, and a title for them."""
    strongest, title = _strongest(report["estimates"]), f"{report['level'] * 100:g}% intervals"
    if len(strongest) < len(report["estimates"]):
        title += f", the {len(strongest)} of {len(report['estimates']):,} with the smallest p-values"
    return strongest, title


def show(report: Row) -> None:
    estimates, title = shown(report)
    tables.show([*_heading(report), title])
    tables.show_table(estimates, KEYS)
    tables.show([report["findings"], *_reasons(report)])
    if report["group_tests"]:
        tables.show(["", JOINT_TITLE])
        tables.show_table(*_joint_table(report))
    tables.show([_method(report), *(f"Assumed: {assumption}" for assumption in report["assumptions"])])


def page(report: Row, figure: "Figure", source: str) -> Page:
    estimates, title = shown(report)
    page = Page(f"Intervals for the effects on {report['target']}, from {source}")
    for line in [*_heading(report), report["findings"]]:
        page.paragraph(line)
    page.heading(title)
    page.table(estimates, KEYS)
    page.paragraph(
        "The last three columns adjust the p-value for the number of tests. Holm (holm) and Westfall-Young (wy) bound "
        "the chance of any false finding, and Benjamini-Hochberg (bh) the expected share of false findings.",
        "quiet",
    )
    for line in _reasons(report):
        page.paragraph(line, "notice")
    page.figure(figure, "Each interval holds for its own entry. Only those in colour survive an adjustment.")
    if report["group_tests"]:
        page.heading(JOINT_TITLE)
        page.table(*_joint_table(report))
    page.heading("Method and assumptions")
    page.paragraph(_method(report))
    page.bullets(report["assumptions"])
    return page


def _heading(report: Row) -> list[str]:
    size = f"{report['target']}: {report['n']:,} rows, {report['p']:,} columns, noise level {report['sigma']:.5g}"
    return [size, *report["notes"]]


def _method(report: Row) -> str:
    kept = f" Never penalised: {listing(report['unpenalised'], 10)}." if report["unpenalised"] else ""
    return f"Method: {report['method']}.{kept}"


def _joint_table(report: Row) -> tuple[list[Row], list[str]]:
    tests = _strongest(report["group_tests"])
    return tests, ["group", "statistic", "df", "pvalue", *["note"] * any(test["note"] for test in tests)]


def _strongest(rows: list[Row]) -> list[Row]:
    """All rows in their own order if they fit a screen, or else those with the smallest p-values."""
    if len(rows) <= tables.MOST_ROWS:
        return rows
    return sorted(rows, key=lambda row: math.inf if math.isnan(row["pvalue"]) else row["pvalue"])[: tables.MOST_ROWS]


def _reasons(report: Row) -> list[str]:
    by_note = defaultdict(list)
    for row in report["estimates"]:
        if row["note"]:
            by_note[row["note"]].append(row["name"])
    return [f"No interval for {listing(names, 5)}: {note}" for note, names in by_note.items()][: tables.MOST_ROWS]
