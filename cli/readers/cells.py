"""One column of a table as numbers or as categories. Whatever would have to be guessed is refused."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from lassoproof.arrays import Booleans, Floats
from lassoproof.cli.readers.common import fold, tidy
from lassoproof.cli.readers.notation import NUMBER, number

MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", ".", "-", "--", "–", "—"}
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|##+")
LIKE_A_NUMBER = re.compile(r"^\W*\d|\d[.,]\d")  # 12%, $5, 3 kg, 2024-01-31, EUR 1.50
ZERO_FRACTION = re.compile(r"(?<=\d)\.0*$")
TRUTH = {"true": "True", "false": "False"}


class Cells:
    """A column's cells in every row. Methods that take `rows`, a mask, look at those rows alone."""

    def __init__(self, column: pd.Series, decimal: str, *, categorical: bool = False) -> None:
        self.column, self.name, self.decimal = column, str(column.name), decimal
        self.holds_numbers = column.dtype.kind in "iuf"
        self.categorical = categorical or isinstance(column.dtype, pd.CategoricalDtype)

    @cached_property
    def text(self) -> "pd.Series[str]":
        def spell(cell: object) -> str:
            # A workbook's own numbers print with a point, whatever mark its text cells use.
            return (
                str(cell).removesuffix(".0").replace(".", self.decimal) if isinstance(cell, float) else tidy(str(cell))
            )

        cells = self.column.astype(object)
        return pd.Series([spell(cell) for cell in cells.where(cells.notna(), "")], cells.index, object)

    @cached_property
    def empty(self) -> Booleans:
        return np.asarray(np.isnan(self.values) if self.holds_numbers else self.text == "")

    @cached_property
    def missing(self) -> Booleans:
        """In a column that is declared to hold categories, NA is one of them."""
        words = {""} if self.categorical else MISSING
        if self.holds_numbers:
            return self.empty
        return self.where(lambda cell: cell.casefold() in words or SPREADSHEET_ERROR.fullmatch(cell))

    @cached_property
    def values(self) -> Floats:
        """NaN where a cell is no number."""
        if self.holds_numbers:
            return self.column.to_numpy(np.float64, na_value=np.nan)
        return np.array([number(cell, self.decimal) for cell in self.text], np.float64)

    def where(self, test: Callable[[str], object]) -> Booleans:
        return np.asarray(self.text.isin([cell for cell in self.text.unique() if test(cell)]))

    def refuse(self, bad: Booleans, problem: str) -> None:
        """Raise for the first bad cell, if there is one."""
        if count := int(bad.sum()):
            first = int(np.argmax(bad))
            cell = repr(self.text.iloc[first][:40]) if self.text.iloc[first] else "an empty cell"
            others = f" (and {count - 1:,} more of its {len(bad):,} rows)" if count > 1 else ""
            raise ValueError(f"column {self.name!r} has {cell} in row {self.text.index[first]}{others}: {problem}")

    def is_mostly_numbers(self) -> bool:
        present = ~self.missing
        return self.holds_numbers or bool(2 * self.where(LIKE_A_NUMBER.search)[present].sum() >= present.sum())

    def numbers(self, rows: Booleans, remedy: str) -> Floats:
        if (bad := rows & np.isnan(self.values)).any():
            other = "," if self.decimal == "." else "."
            if self.where(NUMBER[other].fullmatch)[rows].all():
                remedy = f"use one decimal mark in all columns, or give --decimal {other}"
            self.refuse(bad, f"not a number like -1234{self.decimal}5; {remedy}")
        self.refuse(rows & np.isinf(self.values), "not a finite number; correct it or delete the row")
        return self.values[rows]

    def categories(self, rows: Booleans) -> "pd.Categorical[str]":
        """The first is the baseline: in a Parquet file's own order, or else the least number or the first word."""
        codes, spellings = pd.factorize(self.text[rows])
        labels = [self._label(cell) for cell in spellings]
        if isinstance(self.column.dtype, pd.CategoricalDtype):
            ranks = self.column.cat.codes.to_numpy()[rows][np.unique(codes, return_index=True)[1]]
        else:
            ranks = np.nan_to_num([number(label, ".") for label in labels], nan=np.inf)
        ranked = sorted(zip(ranks, labels, strict=True), key=lambda pair: (pair[0], pair[1].casefold(), pair[1]))
        return pd.Categorical(np.array(labels, object)[codes], list(dict.fromkeys(label for _, label in ranked)))

    def _label(self, cell: str) -> str:
        """One spelling for what programs write in several: 2 and 2.0, or TRUE and true."""
        if NUMBER[self.decimal].fullmatch(cell) and ("," if self.decimal == "." else ".") not in cell:
            return ZERO_FRACTION.sub("", cell.replace(",", "."))
        return TRUTH.get(cell.casefold(), cell)

    def plain_categories(self, rows: Booleans) -> "pd.Categorical[str]":
        """The categories of a column that nobody has declared to hold them, if they look the part."""
        found = self.categories(rows)
        if len(found.categories) > max(2, len(found) / 2):
            raise ValueError(
                f"column {self.name!r} looks like an identifier or free text, with {len(found.categories):,} different "
                f"values in {len(found):,} rows; give it to --drop, or --categorical to keep it"
            )
        remedy = "or give the column to --categorical"
        self.refuse(rows & self.where(LIKE_A_NUMBER.search), f"a number among words; correct it, {remedy}")
        spellings: dict[str, str] = {}
        for category in found.value_counts().sort_values(ascending=False, kind="stable").index:
            visible = "".join(filter(str.isprintable, fold(category)))
            if (usual := spellings.setdefault(visible.rstrip("."), category)) != category:
                self.refuse(rows & self.where(category.__eq__), f"spell it {usual!r}, {remedy} if they differ")
        return found
