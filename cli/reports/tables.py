"""What `fit` and `infer` write: a table for the terminal, JSON and CSV. Users' text stays text in each."""

import argparse
import csv
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

FORMAT_VERSION = 1
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MOST_ROWS = 40  # on the terminal; files get every row
Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser, plot: str) -> None:
    options = parser.add_argument_group("results")
    options.add_argument("--json", type=Path, metavar="FILE", help="write everything as JSON")
    options.add_argument("--csv", type=Path, metavar="FILE", help="write the table as CSV")
    options.add_argument("--plot", type=Path, metavar="FILE", help=f"draw {plot} ({', '.join(PLOT_SUFFIXES)})")


def check_destinations(args: argparse.Namespace) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input."""
    taken = {"the data file": args.file}
    if args.file.suffix.lower() == ".mtx" and args.target:
        taken["the target's file"] = Path(args.target)
    for option, path in {"--json": args.json, "--csv": args.csv, "--plot": args.plot}.items():
        if path is None:
            continue
        for owner, other in taken.items():
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise ValueError(f"{option} {path} would overwrite {owner}; choose another name")
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"{option} {path} must name a file in a folder that exists")
        taken[f"the output of {option}"] = path
    if args.plot and args.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise ValueError(f"--plot {args.plot} must end in one of {', '.join(PLOT_SUFFIXES)}")


def write(args: argparse.Namespace, report: dict[str, Any], rows: Sequence[Row]) -> None:
    """Write `report` for --json and `rows` for --csv."""
    if args.json:
        text = json.dumps(_finite({"format_version": FORMAT_VERSION, **report}), indent=1, ensure_ascii=False)
        args.json.write_text(text + "\n", encoding="utf-8")
    if args.csv:
        with args.csv.open("w", encoding="utf-8", newline="") as file:
            # Quoted text stays in one cell even where a spreadsheet splits at semicolons.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(rows[0])
            writer.writerows([_cell(value) for value in row.values()] for row in rows)


def show(lines: Sequence[str]) -> None:
    for line in lines:
        print(printable(line))


def show_table(rows: Sequence[Row], keys: Sequence[str]) -> None:
    columns = [
        Column(key, justify="left" if isinstance(rows[0][key], str) else "right", overflow="fold") for key in keys
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(row[key]) if isinstance(row[key], str) else f"{row[key]:.5g}") for key in keys))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a pipe gets a line for each row
    console.print("", table, "")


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
