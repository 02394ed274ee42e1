"""An HTML page that needs no other file. It is built as a tree, so all text is escaped."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from lassoproof.cli.reports.tables import Row, cell_text, printable
from lassoproof.files import write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Page:
    """Each method adds to the end of the page."""

    def __init__(self, title: str) -> None:
        self.root = Element("html", lang="en")
        head, self.body = SubElement(self.root, "head"), SubElement(self.root, "body")
        SubElement(head, "meta", charset="utf-8")
        SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
        add(head, "title", title)
        SubElement(head, "style").text = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
        add(self.body, "h1", title)

    def heading(self, text: str) -> None:
        add(self.body, "h2", text)

    def paragraph(self, text: str, style: str = "") -> None:
        """`style` is "quiet" for grey text, or "notice" for a warning."""
        add(self.body, "p", text, style)

    def bullets(self, texts: Iterable[str]) -> None:
        items = add(self.body, "ul")
        for text in texts:
            add(items, "li", text)

    def table(self, rows: Sequence[Row], keys: Sequence[str]) -> None:
        """A column for each of `keys`, with numbers set to the right."""
        table = add(add(self.body, "div", style="wide"), "table", style="results")
        styles = ["" if rows and isinstance(rows[0][key], str) else "number" for key in keys]
        for tag, values in [("th", keys), *(("td", [row[key] for key in keys]) for row in rows)]:
            line = add(table, "tr")
            for value, style in zip(values, styles, strict=True):
                add(line, tag, cell_text(value), style)

    def figure(self, figure: "Figure", caption: str) -> None:
        from lassoproof.cli.plots.saving import render  # Matplotlib is slow to import.

        source = "data:image/svg+xml;base64," + base64.b64encode(render(figure)).decode()
        SubElement(self.body, "img", alt=printable(caption), src=source)
        self.paragraph(caption, "quiet")

    def write(self, path: Path) -> None:
        write_text(path, "<!doctype html>\n" + tostring(self.root, encoding="unicode", method="html") + "\n")


def add(parent: Element, tag: str, text: str = "", style: str = "") -> Element:
    element = SubElement(parent, tag, {"class": style} if style else {})
    element.text = "\n".join(map(printable, text.split("\n")))
    return element
