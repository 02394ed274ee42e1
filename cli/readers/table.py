"""Reading the cells of a CSV, TSV, Excel or Parquet file, and finding the row that names the columns."""

import argparse
import csv
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TextIO
from xml.etree.ElementTree import ParseError

import pandas as pd

from lassoproof.cli.readers.common import check_size, find, fold, listing

MAX_CELLS = 25_000_000
MAX_COLUMNS = 100_000
MAX_BYTES = 500_000_000  # of a text file, or of a workbook once unpacked
REMEDY = "save the numbers as .npz or Matrix Market, or call lassoproof.inference from Python"

TOP_ROWS = 50  # searched for the column names and the decimal mark
SEPARATORS = ",;\t|"
FRACTION = re.compile(r"[-+−]?\d*[.,]\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    names: list[str]  # "" where the file gives none
    cells: pd.DataFrame  # a column for each name, indexed by the row number that a spreadsheet shows
    decimal: str = "."
    notes: list[str] = field(default_factory=list)


def check_shape(rows: int, columns: int) -> None:
    check_size(columns, MAX_COLUMNS, "columns", REMEDY)
    check_size(rows * columns, MAX_CELLS, "cells", REMEDY)


def _text(path: Path, args: argparse.Namespace) -> Table:
    check_size(path.stat().st_size, MAX_BYTES, "bytes", REMEDY)
    try:
        with path.open(encoding=args.encoding) as file:
            return _delimited(file, args)
    except UnicodeError as error:
        raise ValueError(
            f"it is not {args.encoding.removesuffix('-sig')} text; save it as 'CSV UTF-8', or give its --encoding, "
            "such as cp1252 (Excel on Windows) or utf-16 (Excel's 'Unicode text')"
        ) from error
    except LookupError as error:
        raise ValueError(f"--encoding: {error}") from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"look for a stray quote or separator: {str(error).rpartition('error: ')[2].strip()}"
        ) from error


def _delimited(file: TextIO, args: argparse.Namespace) -> Table:
    lines = list(islice(file, TOP_ROWS))
    check_size(
        max((line.count(mark) for line in lines for mark in SEPARATORS), default=0), MAX_COLUMNS, "columns", REMEDY
    )
    separator = max(
        SEPARATORS,
        key=lambda mark: max((_likeness(line.replace('"', "").split(mark), args.target) for line in lines), default=()),
    )
    top = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    width = max(map(len, top), default=0)
    if width < 2:
        raise ValueError("it has no columns separated by commas, semicolons, tabs or bars")
    check_shape(len(lines) + sum(block.count("\n") for block in iter(lambda: file.read(2**20), "")), width)

    header, notes = _find_header(top, args.target)
    decimal = args.decimal or _decimal_mark(top, header, separator)
    file.seek(0)
    cells = pd.read_csv(
        file,
        sep=separator,
        decimal=decimal,
        names=range(width),
        skiprows=header + 1,
        skip_blank_lines=False,  # so that rows keep their numbers
        skipinitialspace=True,
        keep_default_na=False,  # pandas would take the category "None" for a missing value
        na_values=[""],
        low_memory=False,
    )
    cells.index = pd.RangeIndex(len(cells)) + header + 2
    return Table(top[header] + [""] * (width - len(top[header])), cells, decimal, notes)


def _likeness(row: Sequence[str], target: str | None) -> tuple[bool, int, int]:
    """How like the row of column names a row is: it has the target, then the most words, then the most cells."""
    words = [cell for cell in map(str.strip, row) if cell]
    has_target = len(words) > 1 and target is not None and fold(target) in map(fold, words)
    return has_target, sum(word[0].isalpha() for word in words), len(words)


def _find_header(top: list[list[str]], target: str | None) -> tuple[int, list[str]]:
    """The position of the column names, and a note if anything stands above them."""
    header = max(range(len(top)), key=lambda row: _likeness(top[row], target))
    has_target, words, filled = _likeness(top[header], target)
    if not has_target and not words:
        raise ValueError(f"none of the first {TOP_ROWS} rows has column names; add a row of names above the data")
    for row in range(header if has_target else 0):
        _, words_above, filled_above = _likeness(top[row], None)
        if filled_above >= filled and words_above < words:
            raise ValueError(f"row {row + 1} looks like data, but the column names are below it, in row {header + 1}")
    skipped = any(cell.strip() for row in top[:header] for cell in row)
    return header, [f"The column names are in row {header + 1}; what stands above them is skipped."] * skipped


def _decimal_mark(top: list[list[str]], header: int, separator: str) -> str:
    if separator == ",":
        return "."
    doubtful = None
    for number, row in enumerate(top[header + 1 :], header + 2):
        for cell in filter(FRACTION.fullmatch, map(str.strip, row)):
            if not THOUSANDS.fullmatch(cell):
                return "," if "," in cell else "."
            if "," in cell or separator == ";":
                doubtful = doubtful or f"{cell!r} in row {number}"
    if doubtful:
        raise ValueError(
            f"{doubtful} could be a fraction or thousands; give the decimal mark: --decimal . or --decimal ,"
        )
    return "."


def _excel(path: Path, args: argparse.Namespace) -> Table:
    _import_extra("openpyxl", "excel")
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "unpacked bytes", REMEDY)
        with pd.ExcelFile(path, engine="openpyxl") as workbook:
            sheet = _choose_sheet(workbook.book.worksheets, args)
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
    header, notes = _find_header(top, args.target)
    return Table(top[header], cells.iloc[header + 1 :].infer_objects(), args.decimal or ".", notes)


def _choose_sheet(sheets: list[Any], args: argparse.Namespace) -> Any:
    """The sheet that --sheet names, or else the only one that has the target."""
    titles = [sheet.title for sheet in sheets]
    if args.sheet is not None:
        return sheets[titles.index(find(args.sheet, titles, "--sheet", "sheet"))]
    with_target = [
        sheet
        for sheet in sheets
        if any(
            _likeness([str(cell) for cell in row if cell is not None], args.target)[0]
            for row in sheet.iter_rows(max_row=TOP_ROWS, values_only=True)
        )
    ]
    if len(candidates := with_target or sheets) > 1:
        raise ValueError(f"check --target, or choose one of its sheets with --sheet: {listing(titles)}")
    return candidates[0]


def _parquet(path: Path, args: argparse.Namespace) -> Table:
    metadata = _import_extra("pyarrow.parquet", "parquet").read_metadata(path)
    check_shape(metadata.num_rows, metadata.num_columns)
    cells = pd.read_parquet(path, engine="pyarrow")
    notes = [f"The index {name!r} is left out." for name in cells.index.names if name is not None]
    cells.index = pd.RangeIndex(len(cells)) + 1
    return Table([str(name) for name in cells.columns], cells, args.decimal or ".", notes)


def _import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"{extra.title()} files need an extra: pip install 'lassoproof[{extra}]'") from error


FORMATS: dict[str, Callable[[Path, argparse.Namespace], Table]] = {
    ".csv": _text,
    ".tsv": _text,
    ".txt": _text,
    ".xlsx": _excel,
    ".xlsm": _excel,
    ".parquet": _parquet,
}
