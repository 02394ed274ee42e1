"""A table's columns by name, the rows that are kept, and every problem that is met in converting them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from lassoproof.cli.readers.cells import MISSING, Cells
from lassoproof.cli.readers.common import check_distinct, incomplete_note, listing, tidy
from lassoproof.cli.readers.table import Table

MOST_PROBLEMS = 100  # that are spelt out; the columns of the others are listed


class Sheet:
    """The cells under their names, without empty rows, unnamed empty columns or row labels."""

    def __init__(self, table: Table) -> None:
        names = [tidy(name) for name in table.names]
        everything = [
            Cells(column.rename(name), table.decimal)
            for name, (_, column) in zip(names, table.cells.items(), strict=True)
        ]
        self.notes = table.notes + ["Numbers are read with a decimal comma."] * (table.decimal == ",")
        self.row_numbers = table.cells.index.to_numpy()
        self.rows = ~np.logical_and.reduce([cells.empty for cells in everything])  # a mask
        filled = [j for j, cells in enumerate(everything) if not cells.empty.all()]
        for j in (j for j in filled if not names[j]):
            cells = everything[j]
            is_whole = not cells.holds_numbers or (cells.values[self.rows] % 1 == 0).all()
            if j != filled[0] or not cells.column[self.rows].is_unique or not is_whole:
                first = int(np.argmin(cells.empty))
                shifted = j == filled[-1] != filled[0] and not cells.empty[self.rows].any()
                raise ValueError(
                    f"column {j + 1} has {cells.text.iloc[first]!r} in row {self.row_numbers[first]} but no name; "
                    "name it or delete it" + " or, if the names stand one column too far left, move them" * shifted
                )
            self.notes.append("The first column has no name, and is left out as row labels.")
        check_distinct([name for name in names if name])
        self.columns = {cells.name: cells for cells in everything if cells.name}
        self.problems: dict[str, str] = {}

    def require_rows(self) -> None:
        if not self.rows.any():
            raise ValueError("it has column names but no rows of data")

    def drop_incomplete(self, names: Iterable[str]) -> None:
        missing = {name: self.columns[name].missing[self.rows] for name in names}
        incomplete = np.logical_or.reduce(list(missing.values()))
        self.notes.append(incomplete_note(incomplete, [name for name, mask in missing.items() if mask.any()]))
        self.rows[self.rows] = ~incomplete

    def convert(self, converters: Mapping[str, Callable[[Cells], Any]]) -> dict[str, Any]:
        """What each named column's converter makes of it, or one error with a line for each column that fails."""
        converted = {}
        for name, converter in converters.items():
            try:
                self._require_complete(self.columns[name])
                converted[name] = converter(self.columns[name])
            except ValueError as error:
                self.problems[name] = str(error)
        lines = list(self.problems.values())[:MOST_PROBLEMS]
        if rest := list(self.problems)[MOST_PROBLEMS:]:
            lines.append(f"and {listing(rest, MOST_PROBLEMS)}")
        if lines:
            raise ValueError(
                "\n  ".join([f"{len(self.problems):,} columns have a problem:"] * (len(lines) > 1) + lines)
            )
        return converted

    def _require_complete(self, cells: Cells) -> None:
        if (bad := self.rows & cells.missing).any():
            remedy = "fill it in, leave out such rows with --drop-incomplete or, for a predictor, use --drop"
            if (word := cells.text[bad].iloc[0]) and word.casefold() in MISSING and not cells.is_mostly_numbers():
                remedy += f"; if {word!r} is a category, give the column to --categorical"
            cells.refuse(bad, f"a missing value; {remedy}")
