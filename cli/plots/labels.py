"""Users' names as the text of a plot."""

from lassoproof.cli.reports.tables import printable

LONGEST_LABEL = 40


def label(name: str) -> str:
    """Short text, with the dollar signs that would start a formula escaped."""
    short = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"
    return printable(short).replace("$", r"\$")
