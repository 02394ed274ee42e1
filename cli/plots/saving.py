"""A figure as the bytes of a file."""

import io
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from lassoproof.files import write_bytes


def save(figure: Figure, path: Path) -> None:
    """Write the figure whole or not at all, in the format that the name ends in."""
    write_bytes(path, render(figure, path.suffix.lower().removeprefix(".")))


def render(figure: Figure, kind: str = "svg") -> bytes:
    """An SVG is the same at every run: it has no date, and no random names."""
    with io.BytesIO() as file, matplotlib.rc_context({"svg.hashsalt": "lassoproof"}):
        figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
        return file.getvalue()
