"""Turning a table's cells into numbers and dummies, and refusing whatever would have to be guessed."""

import argparse
import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from lassoproof.arrays import Floats
from lassoproof.cli.readers.common import Predictors, check_distinct, find, find_all, fold, listing, named_roles, tidy
from lassoproof.cli.readers.table import Table, check_shape
from lassoproof.inference.encoding import Encoding

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", ".", "-", "--", "–", "—"}
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|##+")
NUMBER = {mark: re.compile(rf"[-+−]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+−]?\d+)?") for mark in ".,"}
LIKE_A_NUMBER = re.compile(r"^\W*\d|\d[.,]\d")  # 12%, $5, 3 kg, 2024-01-31, EUR 1.50
ID_NAME = re.compile(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$")
FEWEST_ROWS_TO_JUDGE = 10  # below this, a total or a run of whole numbers may be chance


def convert(table: Table, args: argparse.Namespace) -> Predictors:
    cells, notes = _tidy(table)
    available = list(cells.columns)
    if args.target is None:
        raise ValueError(f"name the column to predict with --target; there are {listing(available)}")
    target = find(args.target, available, "--target")
    if cells.empty:
        raise ValueError("it has column names but no rows of data")
    roles = {option: find(name, available, option) for option, name in named_roles(args).items()}
    dropped = {target, *roles.values(), *find_all(args.drop, available, "--drop")}
    categorical = set(find_all(args.categorical, available, "--categorical"))
    numeric = set(find_all(args.numeric, available, "--numeric"))

    _check_rows(cells, target)
    numbers = {target: _numbers(cells[target], table.decimal, "the target must be a plain number in every row")}
    categories = {}
    for name in (name for name in available if name not in dropped):
        column = cells[name]
        if name in categorical or isinstance(column.dtype, pd.CategoricalDtype):
            categories[name] = _categories(column)
        elif _is_mostly_numbers(column):
            remedy = "write plain numbers, or give the column to --categorical or --drop"
            numbers[name] = _numbers(column, table.decimal, remedy)
            if name not in numeric and _is_identifier(name, numbers[name]):
                raise ValueError(
                    f"column {name!r} looks like an identifier; give it to --drop, or --numeric to keep it"
                )
        else:
            categories[name] = _categories(column)
            _check_categories(column, categories[name])
    if len(cells) >= FEWEST_ROWS_TO_JUDGE and all(map(_ends_in_total, numbers.values())) and numbers[target][-1]:
        raise ValueError(f"row {cells.index[-1]} is the total of the rows above it; delete it")

    y = numbers.pop(target)
    columns = numbers | categories
    predictors = pd.DataFrame({name: columns[name] for name in available if name in columns})
    encoding = Encoding.of(predictors)
    for name, found in categories.items():
        use = "holds categories, each compared with" if len(found.categories) > 1 else "is left out: it is always"
        notes.append(f"Column {name!r} {use} {found.categories[0]!r}.")
    check_shape(len(cells), len(encoding.names))
    values = {
        option: _categories(cells[name]).codes
        if option == "--cluster"
        else _numbers(cells[name], table.decimal, f"{option} needs a plain number in every row")
        for option, name in roles.items()
    }
    known = {name: found for name, found in encoding.categories.items() if found}
    X, sources = encoding.matrix(predictors), encoding.sources
    return Predictors(X, y, encoding.names, sources, sources, target, notes, known, values)


def _tidy(table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The cells under their names, without empty rows, unnamed empty columns or row labels."""
    cells = table.cells.set_axis(range(len(table.names)), axis="columns")
    empty = cells.isna().to_numpy(copy=True)
    for j, dtype in enumerate(cells.dtypes):
        if dtype.kind not in "iuf":
            empty[:, j] = _text(cells[j]) == ""
    rows = ~empty.all(axis=1)
    cells, empty = cells.iloc[np.flatnonzero(rows)], empty[rows]

    notes = list(table.notes)
    names = [tidy(name) for name in table.names]
    filled = np.asarray(~empty.all(axis=0))
    for j in (j for j, name in enumerate(names) if filled[j] and not name):
        column = cells[j]
        is_whole = column.dtype.kind != "f" or (column % 1 == 0).all()
        if filled[:j].any() or not column.is_unique or not is_whole:
            row = cells.index[int(np.argmin(empty[:, j]))]
            raise ValueError(
                f"column {j + 1} has {_text(column)[row]!r} in row {row} but no name; name it or delete it"
            )
        notes.append("The first column has no name, and is left out as row labels.")
    named = [j for j, name in enumerate(names) if name]
    check_distinct([names[j] for j in named])
    return cells[named].set_axis([names[j] for j in named], axis="columns"), notes


def _check_rows(cells: pd.DataFrame, target: str) -> None:
    """Name a row of units or a footnote as such, not by one of its cells."""
    if cells[target].dtype.kind in "iuf" and not cells[target].hasnans:
        return
    is_number = _text(cells[target]).map(LIKE_A_NUMBER.search).notna().to_numpy()
    if is_number.any() and not is_number.all():
        row = cells.iloc[int(np.argmin(is_number))]
        words = [cell for cell in _text(row) if cell]
        if not any(NUMBER[mark].fullmatch(cell) for cell in words for mark in NUMBER):
            raise ValueError(
                f"row {row.name} has no numbers ({listing(words, 3)}); if it is units or a note, delete it"
            )


def _text(column: pd.Series) -> "pd.Series[str]":
    text = column.astype(object).map(lambda cell: tidy(str(cell))).where(column.notna(), "").astype(str)
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text


def _refuse(column: pd.Series, is_bad: Callable[[str], object], problem: str) -> None:
    """Raise for the first cell whose text is bad, if there is one."""
    text = _text(column)
    bad = text[text.isin([cell for cell in text.unique() if is_bad(cell)])]
    if len(bad):
        cell = repr(bad.iloc[0][:40]) if bad.iloc[0] else "an empty cell"
        others = f" (and {len(bad) - 1:,} more of its {len(text):,} rows)" if len(bad) > 1 else ""
        raise ValueError(f"column {column.name!r} has {cell} in row {bad.index[0]}{others}: {problem}")


def _check_complete(column: pd.Series) -> None:
    _refuse(
        column,
        lambda cell: cell.casefold() in MISSING or SPREADSHEET_ERROR.fullmatch(cell),
        "a missing value; fill it in, delete the row or, for a predictor, use --drop",
    )


def _is_mostly_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" or bool(_text(column).map(LIKE_A_NUMBER.search).notna().mean() >= 0.5)


def _numbers(column: pd.Series, decimal: str, remedy: str) -> Floats:
    if column.dtype.kind in "iuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        # A workbook's own numbers print with a point, whatever mark its text cells use.
        column = column.map(lambda cell: str(cell).replace(".", decimal) if isinstance(cell, float) else cell, "ignore")
        _check_complete(column)
        other = "," if decimal == "." else "."
        if all(map(NUMBER[other].fullmatch, _text(column))):
            remedy = f"remove thousands separators, use one decimal mark in all columns, or give --decimal {other}"
        _refuse(
            column, lambda cell: not NUMBER[decimal].fullmatch(cell), f"not a number like -1234{decimal}5; {remedy}"
        )
        values = np.array([float(cell.replace("−", "-").replace(",", ".")) for cell in _text(column)])
    if not np.isfinite(values).all():
        _check_complete(column)
        _refuse(column[~np.isfinite(values)], bool, "not a finite number; correct it or delete the row")
    return values


def _categories(column: pd.Series) -> "pd.Categorical[str]":
    _check_complete(column)
    text = _text(column)
    # A Parquet file's own order of categories, or the order of numbers, decides the baseline.
    is_ordered = column.dtype.kind in "iuf" or isinstance(column.dtype, pd.CategoricalDtype)
    order = _text(column.sort_values()).unique() if is_ordered else sorted(text.unique(), key=str.casefold)
    return pd.Categorical(text, categories=order)


def _check_categories(column: pd.Series, found: "pd.Categorical[str]") -> None:
    if len(found.categories) > max(2, len(found) / 2):
        raise ValueError(
            f"column {column.name!r} looks like an identifier or free text, with {len(found.categories):,} different "
            f"values in {len(found):,} rows; give it to --drop, or --categorical to keep it"
        )
    _refuse(column, LIKE_A_NUMBER.search, "a number among words; correct it, or give the column to --categorical")
    spellings: dict[str, str] = {}
    for category in found.value_counts().sort_values(ascending=False).index:
        if (usual := spellings.setdefault(fold(category).rstrip("."), category)) != category:
            _refuse(column, category.__eq__, f"spell it {usual!r}, or give the column to --categorical if they differ")


def _is_identifier(name: str, values: Floats) -> bool:
    """Whole numbers under a name such as patient_id, or that count the rows."""
    if (values % 1).any():
        return False
    counts_rows = len(values) >= FEWEST_ROWS_TO_JUDGE and (np.diff(np.sort(values)) == 1).all()
    return bool(counts_rows or ID_NAME.search(name))


def _ends_in_total(values: Floats) -> bool:
    return bool(np.isclose(values[:-1].sum(), values[-1], rtol=1e-3, atol=1e-12 * np.abs(values).sum()))
