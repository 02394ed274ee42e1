"""A table's cells as a file holds them, the row that names its columns, and Excel and Parquet files."""

import argparse
import zipfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd

from lassoproof.cli.readers.common import check_size, find, fold, listing, tidy
from lassoproof.cli.readers.notation import decimal_mark

MAX_CELLS = 25_000_000
MAX_COLUMNS = 100_000
MAX_BYTES = 500_000_000  # of a text file, or of a workbook once unpacked
REMEDY = "save the numbers as .npz or Matrix Market, or call lassoproof.inference from Python"

TOP_ROWS = 50  # searched for the column names and the decimal mark


@dataclass(frozen=True)
class Table:
    names: list[str]  # "" where the file gives none
    cells: pd.DataFrame  # a column for each name, indexed by the row number that a spreadsheet shows
    decimal: str = "."
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Wanted:
    """What a command looks for in a table."""

    expected: set[str]  # folded names, by any of which the row of names is known
    split: Callable[[list[str]], tuple[set[str], set[str]]]  # of the names: those kept as typed, and possible numbers

    def places(self, names: list[str]) -> tuple[list[int], list[int]]:
        """The same two sets, by position."""
        names = [tidy(name) for name in names]
        as_typed, numeric = self.split([name for name in names if name])
        return [j for j, name in enumerate(names) if name in as_typed], [
            j for j, name in enumerate(names) if name in numeric
        ]


def check_shape(rows: int, columns: int) -> None:
    check_size(columns, MAX_COLUMNS, "columns", REMEDY)
    check_size(rows * columns, MAX_CELLS, "cells", REMEDY)


def likeness(row: Sequence[str], expected: Collection[str]) -> tuple[int, int, int]:
    """How like the row of column names a row is: by the folded names that it has, then its words, then its cells."""
    words = [cell for cell in map(str.strip, row) if cell]
    named = len(set(map(fold, set(words))).intersection(expected)) if len(words) > 1 else 0
    return named, sum(word[0].isalpha() for word in words), len(words)


def find_header(top: list[list[str]], expected: Collection[str]) -> tuple[int, list[str]]:
    """The position of the column names, and a note if anything stands above them."""
    header = max(range(len(top)), key=lambda row: likeness(top[row], expected))
    named, words, filled = likeness(top[header], expected)
    if not named and not words:
        raise ValueError(f"none of the first {TOP_ROWS} rows has column names; add a row of names above the data")
    for row in range(header if named else 0):
        _, words_above, filled_above = likeness(top[row], [])
        if filled_above >= filled and words_above < words:
            raise ValueError(f"row {row + 1} looks like data, but the column names are below it, in row {header + 1}")
    skipped = any(cell.strip() for row in top[:header] for cell in row)
    return header, [f"The column names are in row {header + 1}; what stands above them is skipped."] * skipped


def _typed(names: list[str], cells: pd.DataFrame, notes: list[str], decimal: str | None, wanted: Wanted) -> Table:
    """A table from a file that stores numbers as such. Only those stored as text have a decimal mark."""
    if decimal is None:
        text = cells.iloc[:, wanted.places(names)[1]].select_dtypes(exclude=["number", "category"])
        rows = ((row[0], [cell for cell in row[1:] if isinstance(cell, str)]) for row in text.itertuples(name=None))
        decimal = decimal_mark(rows, point_is_usual=True, enough=TOP_ROWS)
    return Table(names, cells, decimal, notes)


def _excel(path: Path, args: argparse.Namespace, wanted: Wanted) -> Table:
    _import_extra("openpyxl", "excel")
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "unpacked bytes", REMEDY)
        with pd.ExcelFile(path, engine="openpyxl") as workbook:
            sheet = _choose_sheet(workbook.book.worksheets, args.sheet, wanted.expected)
            check_shape(sheet.max_row or 0, sheet.max_column or 0)
            cells = pd.read_excel(
                workbook, sheet.title, header=None, dtype=object, keep_default_na=False, na_values=[""]
            )
    except (zipfile.BadZipFile, KeyError, ParseError) as error:
        raise ValueError(f"it is damaged, has a password or is not an Excel workbook ({error})") from error
    if cells.empty:
        raise ValueError(f"sheet {sheet.title!r} is empty")
    cells.index += 1
    top = cells.head(TOP_ROWS).map(lambda cell: "" if pd.isna(cell) else str(cell)).to_numpy().tolist()
    header, notes = find_header(top, wanted.expected)
    return _typed(top[header], cells.iloc[header + 1 :].infer_objects(), notes, args.decimal, wanted)


def _choose_sheet(sheets: list[Any], title: str | None, expected: Collection[str]) -> Any:
    """The sheet that --sheet names, or else the only one that has an expected column."""
    titles = [sheet.title for sheet in sheets]
    if title is not None:
        return sheets[titles.index(find(title, titles, "--sheet", "sheet"))]
    with_target = [
        sheet
        for sheet in sheets
        if any(
            likeness([str(cell) for cell in row if cell is not None], expected)[0]
            for row in sheet.iter_rows(max_row=TOP_ROWS, values_only=True)
        )
    ]
    if len(candidates := with_target or sheets) > 1:
        raise ValueError(f"check the names of the columns, or choose one of its sheets with --sheet: {listing(titles)}")
    return candidates[0]


def _parquet(path: Path, args: argparse.Namespace, wanted: Wanted) -> Table:
    metadata = _import_extra("pyarrow.parquet", "parquet").read_metadata(path)
    check_shape(metadata.num_rows, metadata.num_columns)
    cells = pd.read_parquet(path, engine="pyarrow")
    # Parquet gives back only categories of text as such. pandas records the others.
    recorded = (metadata.schema.to_arrow_schema().pandas_metadata or {}).get("columns", [])
    categorical = {str(column["name"]) for column in recorded if column["pandas_type"] == "categorical"}
    cells = cells.astype({name: "category" for name in cells.columns if str(name) in categorical})
    notes = [f"The index {name!r} is left out." for name in cells.index.names if name is not None]
    cells.index = pd.RangeIndex(len(cells)) + 1
    return _typed([str(name) for name in cells.columns], cells, notes, args.decimal, wanted)


def _import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"{extra.title()} files need an extra: pip install 'lassoproof[{extra}]'") from error


FORMATS = {".xlsx": _excel, ".xlsm": _excel, ".parquet": _parquet}
