"""Reading the cells of a text table, whose columns are separated by commas, semicolons, tabs, bars or spaces."""

import argparse
import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from statistics import median_high
from typing import Any, TextIO

import pandas as pd

from lassoproof.cli.readers import table
from lassoproof.cli.readers.common import check_size, fold
from lassoproof.cli.readers.notation import NUMBER, decimal_mark
from lassoproof.cli.readers.table import REMEDY, TOP_ROWS, Table, Wanted, check_shape, find_header, likeness

SEPARATORS = ",;\t|"
SPACES = " "  # stands for any run of spaces and tabs
# Before 3.1, pandas counts leading zeros among the 17 digits that it keeps. From 3.1, it warns of this option.
OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
ALL_DIGITS: dict[str, Any] = {"float_precision": "round_trip"} if OLD_PANDAS else {}


def read(path: Path, args: argparse.Namespace, wanted: Wanted) -> Table:
    check_size(path.stat().st_size, table.MAX_BYTES, "bytes", REMEDY)
    try:
        with path.open(encoding=args.encoding) as file:
            return _read(file, args.decimal, wanted)
    except UnicodeError as error:
        raise ValueError(
            f"it is not {args.encoding.removesuffix('-sig')} text; save it as 'CSV UTF-8', .xlsx or .parquet, or give "
            "its --encoding, such as cp1252 (Excel on Windows) or utf-16 (Excel's 'Unicode text')"
        ) from error
    except LookupError as error:
        raise ValueError(f"--encoding: {error}") from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"look for a stray quote or separator: {str(error).rpartition('error: ')[2].strip()}"
        ) from error


def _read(file: TextIO, decimal: str | None, wanted: Wanted) -> Table:
    lines = list(islice(file, TOP_ROWS))
    most = max((line.count(mark) for line in lines for mark in SEPARATORS), default=0)
    check_size(most, table.MAX_COLUMNS, "columns", REMEDY)
    separator = _separator(lines, wanted.expected)
    top = list(_rows(lines, separator))
    width = max(map(len, top), default=0)
    if width < 2 and not any(fold(row[0]) in wanted.expected for row in top if row):
        raise ValueError("it has no columns separated by commas, semicolons, tabs, bars or spaces")
    check_shape(len(lines) + sum(block.count("\n") for block in iter(lambda: file.read(2**20), "")), width)

    header, notes = find_header(top, wanted.expected)
    names, below = top[header], top[header + 1 :]
    if names[0] == "#" and {len(row) for row in below if row} == {len(names) - 1} and separator == SPACES:
        names = names[1:]  # numpy.savetxt writes the names as a comment
    names = [""] * _has_row_names(names, below, lines[header + 1 :], separator) + names

    def body() -> Iterator[tuple[int, list[str]]]:
        file.seek(0)
        return islice(enumerate(_rows(file, separator), 1), header + 1, None)

    if separator == SPACES:
        _check_aligned(body(), len(names))
    as_typed, numeric = wanted.places(names)
    if decimal is None:
        cells = ((number, [row[j] for j in numeric if j < len(row)]) for number, row in body())
        decimal = decimal_mark(cells, point_is_usual=separator != ";", enough=TOP_ROWS)
    file.seek(0)
    width = max(width, len(names))
    frame = pd.read_csv(
        file,
        sep=r"\s+" if separator == SPACES else separator,
        decimal=decimal,
        names=range(width),
        dtype=dict.fromkeys(as_typed, object),  # the codes 250.1 and 250.10 differ
        skiprows=header + 1,
        skip_blank_lines=False,  # so that rows keep their numbers
        skipinitialspace=True,
        keep_default_na=False,  # pandas would take the category "None" for a missing value
        na_values=[""],
        low_memory=False,
        **ALL_DIGITS,
    )
    if not isinstance(frame.index, pd.RangeIndex):  # pandas takes surplus cells in the first row for an index
        raise ValueError(f"look for a stray quote or separator: row {header + 2} has more cells than there are names")
    frame.index = pd.RangeIndex(len(frame)) + header + 2
    return Table(names + [""] * (width - len(names)), frame, decimal, notes)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str], expected: set[str]) -> str:
    """The one that best brings out a row of names. Spaces come last, since titles and names hold them too."""
    bare = [line.replace('"', "") for line in lines if line.strip()] or [""]
    split = {mark: [line.split(None if mark == SPACES else mark) for line in bare] for mark in SEPARATORS + SPACES}
    best = {mark: max(likeness(row, expected) for row in rows) for mark, rows in split.items()}
    splits_most_rows = {mark: median_high(map(len, rows)) > 1 for mark, rows in split.items()}
    mark = max(SEPARATORS, key=best.__getitem__)
    if best[mark][0] or not splits_most_rows[SPACES] or any(fold(line) in expected for line in bare):
        return mark
    return SPACES if best[SPACES][0] or not splits_most_rows[mark] else mark


def _has_row_names(names: list[str], rows: list[list[str]], lines: list[str], separator: str) -> bool:
    """R writes no name above its row names, so every row is one cell longer than the names."""
    rows = [row for row in rows if any(map(str.strip, row))]
    if {len(row) for row in rows} != {len(names) + 1} or not names[0].strip():
        return False
    first, last = [row[0].strip() for row in rows], [row[-1].strip() for row in rows]
    if not any(last) or len(set(first)) < len(first):
        return False
    if not any(pattern.fullmatch(cell) for cell in first for pattern in NUMBER.values()):
        return True
    if all(re.match(r'\s*("|$)', line) for line in lines):
        return True
    # Bare numbers may be data beside a last column that lacks its name, or that a decimal comma has split.
    is_split = separator == "," and all(map(str.isdecimal, last))
    if not is_split and all(map(str.isdecimal, first)) and all(int(a) < int(b) for a, b in pairwise(first)):
        return True
    raise ValueError(
        f"its rows have {len(names) + 1} cells under {len(names)} names; name the first or the last column, "
        "whichever lacks one, or look for a separator inside the numbers"
    )


def _check_aligned(rows: Iterable[tuple[int, list[str]]], width: int) -> None:
    for number, row in rows:
        if row and len(row) != width:
            raise ValueError(
                f"row {number} has {len(row)} cells between spaces, where {width} are expected; "
                "write NA for a missing value, and put quotes round text that holds a space"
            )
