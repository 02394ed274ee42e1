"""Reading rows to predict: the columns that a fit names, with the categories that it knows."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lassoproof.arrays import Design, Floats, Integers
from lassoproof.cli.readers import arrays
from lassoproof.cli.readers.cells import MISSING, Cells
from lassoproof.cli.readers.common import find, fold, listing
from lassoproof.cli.readers.notation import number
from lassoproof.cli.readers.reader import naming, read_table
from lassoproof.cli.readers.sheet import Sheet
from lassoproof.cli.readers.table import Wanted, check_shape
from lassoproof.inference.encoding import Encoding


@dataclass(frozen=True)
class NewRows:
    X: Design
    offset: Floats | None
    numbers: Integers  # of each row in the file, as a spreadsheet shows them
    notes: list[str]


def read(path: Path, args: argparse.Namespace, encoding: Encoding) -> NewRows:
    with naming(path):
        if path.suffix.lower() in arrays.FORMATS:
            return _from_arrays(path, args, encoding)
        return _from_table(path, args, encoding)


def _from_arrays(path: Path, args: argparse.Namespace, encoding: Encoding) -> NewRows:
    found = arrays.load(path, {"--offset": args.offset} if args.offset else {})
    if absent := set(encoding.names).difference(found.names):
        raise ValueError(f"it lacks the fit's columns {listing([name for name in encoding.names if name in absent])}")
    if unused := len(found.names) - len(encoding.names):
        found.notes.append(f"Columns that the fit does not use: {unused:,}.")
    found.keep_columns(encoding.names)
    rows = found.keep_complete_rows(args.drop_incomplete)
    return NewRows(found.X, found.vectors.get("--offset"), rows + 1, found.notes)


def _from_table(path: Path, args: argparse.Namespace, encoding: Encoding) -> NewRows:
    known = {**encoding.categories, **({args.offset: None} if args.offset else {})}
    categorical = {fold(source) for source, categories in known.items() if categories}
    numeric = {fold(source) for source, categories in known.items() if not categories}

    def split(names: list[str]) -> tuple[set[str], set[str]]:
        return {name for name in names if fold(name) in categorical}, {name for name in names if fold(name) in numeric}

    sheet = Sheet(read_table(path, args, Wanted(categorical | numeric, split)))
    sheet.require_rows()
    in_file = _locate(sheet, list(known))
    categories_of = {name: known[source] for source, name in in_file.items()}
    for name, categories in categories_of.items():
        sheet.columns[name].categorical = any(category.casefold() in MISSING for category in categories or [])
    if args.drop_incomplete and in_file:
        sheet.drop_incomplete(in_file.values())

    def converter(cells: Cells) -> Any:
        if categories := categories_of[cells.name]:
            return _as_known(cells, sheet, categories)
        return cells.numbers(sheet.rows, "the fit has numbers in this column")

    columns = sheet.convert(dict.fromkeys(in_file.values(), converter))
    check_shape(int(sheet.rows.sum()), len(encoding.names))
    X = encoding.matrix(pd.DataFrame({source: columns[name] for source, name in in_file.items()}))
    return NewRows(
        X, columns[in_file[args.offset]] if args.offset else None, sheet.row_numbers[sheet.rows], sheet.notes
    )


def _locate(sheet: Sheet, sources: list[str]) -> dict[str, str]:
    """The file's name for each of the fit's columns. One that it lacks is recorded as a problem."""
    needed = set(sources)
    spare: dict[str, list[str]] = {}
    for name in (name for name in sheet.columns if name not in needed):
        spare.setdefault(fold(name), []).append(name)
    found = {}
    for source in sources:
        if source in sheet.columns:
            found[source] = source
        elif alike := spare.pop(fold(source), None):
            found[source] = find(source, alike, "the fit")
        else:
            sheet.problems[source] = f"there is no column {source!r}, which the fit needs"
    return found


def _as_known(cells: Cells, sheet: Sheet, known: list[str]) -> Any:
    """The fit's name for each row's category. Programs drop and add zeros, so 07 is 7 if the fit knows only one."""
    found = cells.categories(sheet.rows)
    by_value: dict[float, list[str]] = {}
    for category in known:
        by_value.setdefault(number(category, "."), []).append(category)
    labels = []
    for label in found.categories:
        alike = by_value.get(number(label, "."), []) if np.isfinite(number(label, ".")) else []
        labels.append(alike[0] if len(alike) == 1 else label)
    values = pd.Series(np.array(labels, object)[found.codes])
    unseen = sheet.rows.copy()
    unseen[sheet.rows] = ~values.isin(known)
    cells.refuse(unseen, f"a category that the fit never saw; it knows {listing(known)}")
    return values
