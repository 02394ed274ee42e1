"""What `fit` and `infer` write: a table for the terminal, JSON and CSV. Users' text stays text in each."""

import argparse
import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lassoproof.cli.readers.common import FORMAT_VERSION, named_roles
from lassoproof.files import check_writable, write_text

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MOST_ROWS = 40  # on the terminal; files get every row
Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser, plot: str, page: str | None = None) -> None:
    """`plot` and `page` say what --plot draws and what --html holds."""
    options = parser.add_argument_group("results")
    options.add_argument("--json", type=Path, metavar="FILE", help="write everything as JSON")
    options.add_argument("--csv", type=Path, metavar="FILE", help="write the table as CSV")
    options.add_argument("--plot", type=Path, metavar="FILE", help=f"draw {plot} ({', '.join(PLOT_SUFFIXES)})")
    if page:
        options.add_argument("--html", type=Path, metavar="FILE", help=f"write one page to send on, with {page}")


def check_destinations(args: argparse.Namespace, inputs: Mapping[str, Path] = {}) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace the data or `inputs`."""
    taken = {"the data file": args.file, **inputs}
    if args.file.suffix.lower() == ".mtx":
        beside = {"target": getattr(args, "target", None), **named_roles(args)}
        taken |= {f"the {role.lstrip('-')}'s file": Path(name) for role, name in beside.items() if name}
    for kind in ("json", "csv", "plot", "html"):
        if (path := getattr(args, kind, None)) is None:
            continue
        for owner, other in taken.items():
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise ValueError(f"--{kind} {path} would overwrite {owner}; choose another name")
        check_writable(path, f"--{kind}")
        if kind == "plot" and path.suffix.lower() not in PLOT_SUFFIXES:
            raise ValueError(f"--plot {path} must end in one of {', '.join(PLOT_SUFFIXES)}")
        taken[f"the output of --{kind}"] = path


def write(args: argparse.Namespace, report: dict[str, Any], rows: Sequence[Row]) -> None:
    """Write `report` for --json and `rows` for --csv. Show the result in a `finally`: the disk may be full."""
    if args.json:
        text = json.dumps(_finite({"format_version": FORMAT_VERSION, **report}), indent=1, ensure_ascii=False)
        write_text(args.json, text + "\n")
    if args.csv:
        write_csv(args.csv, rows)


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    # Quoted text stays in one cell even where a spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, rows[0]))
    writer.writerows(map(_cell, row.values()) for row in rows)
    write_text(path, text.getvalue())


def show(lines: Sequence[str]) -> None:
    for line in lines:
        print(printable(line))


def show_table(rows: Sequence[Row], keys: Sequence[str]) -> None:
    columns = [
        Column(key, justify="left" if isinstance(rows[0][key], str) else "right", overflow="fold") for key in keys
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(cell_text(row[key])) for key in keys))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a pipe gets a line for each row
    console.print("", table, "")


def cell_text(value: Any) -> str:
    return printable(str(value)) if isinstance(value, str | int) else f"{value:.5g}"


def printable(text: str) -> str:
    """Text in which a control character shows as its escape, and does not act on the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity: they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else _finite(value)
