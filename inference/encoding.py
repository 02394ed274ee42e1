"""The one way from a table's columns to a matrix: numbers stay, and categories become dummies such as site=north."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lassoproof.arrays import Floats, Integers

NUMBERS = {"boolean", "decimal", "floating", "integer", "mixed-integer-float", "empty"}  # as pandas infers them
MOST_LISTED = 10


@dataclass(frozen=True)
class Encoding:
    """Which columns of a table hold which categories. It is learnt once, and then applies to any rows.

    Attributes
    ----------
    categories : mapping
        For each column of the table, in order: its categories as text, or None if it holds numbers. The first
        category is the baseline, which gets no dummy.

    Examples
    --------
    >>> table = pd.DataFrame({"dose": [1.0, 2.0, 4.0], "site": ["west", "east", "north"]})
    >>> encoding = Encoding.of(table)
    >>> encoding.names, encoding.baselines
    (['dose', 'site=north', 'site=west'], {'site': 'east'})
    >>> encoding.matrix(table).tolist()
    [[1.0, 0.0, 1.0], [2.0, 0.0, 0.0], [4.0, 1.0, 0.0]]
    """

    categories: Mapping[Any, list[str] | None]

    def __post_init__(self) -> None:
        _require_distinct(self.names)

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Encoding":
        """Learn the categories that occur: in a categorical column's own order, and text in alphabetical order."""
        _require_distinct(list(table.columns))
        return cls({name: _categories(column) for name, column in table.items()})

    @property
    def names(self) -> list[Any]:
        """The name of each column of the matrix."""
        return [source if category is None else f"{source}={category}" for source, category in self._layout]

    @property
    def sources(self) -> list[Any]:
        """For each column of the matrix, the table's column that it comes from."""
        return [source for source, _ in self._layout]

    @property
    def groups(self) -> Integers | None:
        """A group number for each column of the matrix, shared by a column's dummies; None if none is shared."""
        return group_numbers(self.sources)

    @property
    def baselines(self) -> dict[Any, str]:
        """For each column of categories, the one that the others are compared with."""
        return {source: found[0] for source, found in self.categories.items() if found}

    @property
    def _layout(self) -> list[tuple[Any, str | None]]:
        return [
            (source, category)
            for source, found in self.categories.items()
            for category in ([None] if found is None else found[1:])
        ]

    def matrix(self, table: pd.DataFrame) -> Floats:
        """The table's rows as numbers. Columns are found by name, and others are ignored.

        Raises a ValueError that names a missing column, a missing category or one that was not learnt.
        """
        if absent := [source for source in self.categories if source not in table.columns]:
            raise ValueError(f"the table lacks the columns {_listed(absent)}")
        X = np.empty((len(table), len(self._layout)), order="F")
        j = 0
        for source, known in self.categories.items():
            if known is None:
                X[:, j] = table[source].to_numpy(np.float64, na_value=np.nan)
                j += 1
            else:
                X[:, j : j + len(known) - 1] = _codes(table[source], known)[:, None] == np.arange(1, len(known))
                j += len(known) - 1
        return X


def has_categories(X: Any) -> bool:
    """Whether X is a DataFrame with a column that is not plainly numbers."""
    return isinstance(X, pd.DataFrame) and any(dtype.kind not in "biufc" for dtype in X.dtypes)


def group_numbers(labels: list[Any]) -> Integers | None:
    """A number from 0 for each label, in order of first appearance; None if no label repeats."""
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.array([numbers[label] for label in labels], np.intp) if len(numbers) < len(labels) else None


def _categories(column: pd.Series) -> list[str] | None:
    kind = pd.api.types.infer_dtype(column)
    if kind in NUMBERS:
        return None
    if kind not in ("categorical", "string"):
        raise ValueError(
            f"column {column.name!r} holds {kind} values, which are neither numbers nor categories; "
            "convert it to numbers or with astype('category'), or drop it"
        )
    _require_complete(column)
    if kind == "categorical":
        return [_text(category) for category in column.cat.remove_unused_categories().cat.categories]
    return sorted(column.unique(), key=lambda category: (category.casefold(), category))


def _codes(column: pd.Series, known: list[str]) -> Integers:
    _require_complete(column)
    codes, values = pd.factorize(column)
    found = [_text(value) for value in values]
    place = {category: number for number, category in enumerate(known)}
    if unseen := [category for category in found if category not in place]:
        raise ValueError(
            f"column {column.name!r} has {_listed(unseen)}, which the fit never saw; it knows {_listed(known)}"
        )
    return np.array([place[category] for category in found], np.intp)[codes]


def _text(category: Hashable) -> str:
    """2 and 2.0 are one category."""
    return str(category).removesuffix(".0") if isinstance(category, float) else str(category)


def _require_complete(column: pd.Series) -> None:
    if column.hasnans:
        row = column.index[int(np.argmax(column.isna()))]
        raise ValueError(f"column {column.name!r} has a missing value in row {row}; fill it in or drop the row")


def _require_distinct(names: list[Any]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}; rename one")


def _listed(values: list[Any]) -> str:
    more = f" and {len(values) - MOST_LISTED:,} more" if len(values) > MOST_LISTED else ""
    return ", ".join(map(repr, values[:MOST_LISTED])) + more
