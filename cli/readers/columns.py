"""From a table to a target and predictors: what each column is for, and whether it holds numbers or categories."""

import argparse
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lassoproof.arrays import Floats
from lassoproof.cli.readers.cells import MISSING, Cells
from lassoproof.cli.readers.common import Predictors, find, find_all, fold, listing, named_roles, two_classes
from lassoproof.cli.readers.notation import NUMBER
from lassoproof.cli.readers.sheet import Sheet
from lassoproof.cli.readers.table import Table, Wanted, check_shape
from lassoproof.inference.encoding import Encoding

ID_NAME = re.compile(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$")
FEWEST_ROWS_TO_JUDGE = 10  # below this, a total or a run of whole numbers may be chance


def wanted(args: argparse.Namespace) -> Wanted:
    def split(names: list[str]) -> tuple[set[str], set[str]]:
        as_typed = set(find_all(args.categorical, names, "--categorical"))
        as_typed |= {name for name in names if fold(name) == fold(args.cluster or "")}
        needed = {fold(name) for name in (args.target, args.sample_weight, args.offset) if name}
        others = as_typed.union(find_all(args.drop, names, "--drop"))
        return as_typed, {name for name in names if name not in others or fold(name) in needed}

    return Wanted({fold(args.target)} if args.target else set(), split)


def convert(table: Table, args: argparse.Namespace, classify: bool) -> Predictors:
    sheet = Sheet(table)
    available = list(sheet.columns)
    if args.target is None:
        raise ValueError(f"name the column to predict with --target; there are {listing(available)}")
    target = find(args.target, available, "--target")
    sheet.require_rows()
    roles = {option: find(name, available, option) for option, name in named_roles(args).items()}
    if len(aside := {target, *roles.values()}) <= len(roles):
        raise ValueError(f"{', '.join(['--target', *roles])} must name different columns")
    aside.update(find_all(args.drop, available, "--drop"))
    sources = [name for name in available if name not in aside]
    for name in find_all(args.categorical, available, "--categorical"):
        sheet.columns[name].categorical = True
    numeric = set(find_all(args.numeric, available, "--numeric"))
    if args.drop_incomplete:
        sheet.drop_incomplete([target, *roles.values(), *sources])
    _check_rows(sheet, target)

    def predictor(cells: Cells) -> Any:
        if cells.categorical:
            return cells.categories(sheet.rows)
        if not cells.is_mostly_numbers():
            return cells.plain_categories(sheet.rows)
        values = cells.numbers(sheet.rows, "write plain numbers, or give the column to --categorical or --drop")
        if cells.name not in numeric and _is_identifier(cells):
            raise ValueError(
                f"column {cells.name!r} looks like an identifier; give it to --drop, or --numeric to keep it"
            )
        return values

    def for_option(option: str) -> Callable[[Cells], Any]:
        if option == "--cluster":
            return lambda cells: cells.categories(sheet.rows).codes
        if option == "--target" and classify:
            return lambda cells: two_classes(cells.categories(sheet.rows), cells.name)
        return lambda cells: cells.numbers(sheet.rows, f"{option} needs a plain number in every row")

    converters = {name: for_option(option) for option, name in {"--target": target, **roles}.items()}
    columns = sheet.convert(converters | dict.fromkeys(sources, predictor))
    y, classes = columns[target] if classify else (columns[target], None)
    predictors = pd.DataFrame({name: columns[name] for name in sources}, pd.RangeIndex(len(y)))
    encoding = Encoding.of(predictors)
    categories = {name: found for name, found in encoding.categories.items() if found}
    numbers = [sheet.columns[name] for name in [target, *sources] if name not in categories]
    _check_total(sheet, numbers)
    check_shape(len(y), len(encoding.names))
    return Predictors(
        X=encoding.matrix(predictors),
        y=y,
        names=encoding.names,
        sources=encoding.sources,
        groups=encoding.sources,
        target=target,
        notes=sheet.notes + [_describe(name, found) for name, found in categories.items()],
        categories=categories,
        classes=classes,
        roles={option: columns[name] for option, name in roles.items()},
    )


def _describe(name: str, categories: list[str]) -> str:
    use = "holds categories, each compared with" if len(categories) > 1 else "is left out: it is always"
    like_missing = [category for category in categories if category.casefold() in MISSING]
    aside = f" {listing(like_missing)} counts as a category, not as a missing value." * bool(like_missing)
    return f"Column {name!r} {use} {categories[0]!r}.{aside}"


def _check_rows(sheet: Sheet, target: str) -> None:
    """Name a row of units or a footnote as such, not by one of its cells."""
    cells = sheet.columns[target]
    if not np.isnan(cells.values[sheet.rows]).any() or not cells.is_mostly_numbers():
        return
    first = int(np.argmax(sheet.rows & np.isnan(cells.values)))
    row = [str(other.column.iloc[first]).strip() for other in sheet.columns.values() if not other.missing[first]]
    if row and not any(pattern.fullmatch(cell) for cell in row for pattern in NUMBER.values()):
        raise ValueError(
            f"row {sheet.row_numbers[first]} has no numbers ({listing(row, 3)}); if it is units or a note, delete it"
        )


def _is_identifier(cells: Cells) -> bool:
    """Whole numbers under a name such as patient_id, or that count the rows, be these complete or not."""
    values = cells.values[np.isfinite(cells.values)]
    if (values % 1).any():
        return False
    counts_rows = len(values) >= FEWEST_ROWS_TO_JUDGE and (np.diff(np.sort(values)) == 1).all()
    return bool(counts_rows or ID_NAME.search(cells.name))


def _check_total(sheet: Sheet, numbers: list[Cells]) -> None:
    """`numbers` begins with the target."""
    last = np.flatnonzero(sheet.rows)[-1]
    if sheet.rows.sum() < FEWEST_ROWS_TO_JUDGE or not numbers[0].values[last]:
        return
    if all(_ends_in_total(cells.values[: last + 1]) for cells in numbers):
        raise ValueError(f"row {sheet.row_numbers[last]} is the total of the rows above it; delete it")


def _ends_in_total(values: Floats) -> bool:
    return bool(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3, atol=1e-12 * np.nansum(np.abs(values))))
