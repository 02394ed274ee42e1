"""The user's table and what they say of its columns and rows, as arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from lassoproof import TooLargeError
from lassoproof.arrays import Booleans, Integers
from lassoproof.inference.encoding import Encoding, group_numbers, has_categories
from lassoproof.inference.intervals.contrasts import chosen, column_names, in_column_order
from lassoproof.validation import as_design, is_reordering

MOST_ENTRIES = 10**8


class NamedColumns:
    """X as numbers. A DataFrame's columns of categories become dummies, and can still be named as a whole."""

    def __init__(self, X: Any, names: Iterable[Any] | None) -> None:
        self.encoding = Encoding.of(X) if has_categories(X) else None
        if self.encoding:
            _require_room(len(X), len(self.encoding.names))
        self.X = as_design(self.encoding.matrix(X) if self.encoding else X)
        _require_room(*self.X.shape)
        p = self.X.shape[1]
        self.names = column_names(X, self.encoding.names if self.encoding and names is None else names, p)
        self.table_names = list(self.encoding.categories) if self.encoding else self.names
        self.sources = pd.Index(self.table_names).get_indexer(self.encoding.sources) if self.encoding else np.arange(p)
        self.baselines = [f"{name}={first}" for name, first in self.encoding.baselines.items()] if self.encoding else []

    def groups(self, groups: Any) -> Any:
        """A label for each column of numbers, from one for each of the table's. By default a factor is a group."""
        if self.encoding is None:
            return in_column_order(groups, self.names)
        if groups is None:
            return self.encoding.groups
        labels = np.asarray(in_column_order(groups, self.table_names), dtype=object)
        if labels.shape != (len(self.table_names),):
            raise ValueError(f"groups must have one label for each column of X, which has {len(self.table_names)}")
        return group_numbers(list(labels[self.sources]))

    def mask(self, entries: Any, argument: str) -> Booleans:
        """The columns of numbers that come from some of the table's."""
        return np.isin(self.sources, [] if entries is None else chosen(entries, self.table_names, argument))

    def factors(self) -> dict[Any, list[Any]]:
        """The names of the dummies of each column of categories."""
        if self.encoding is None:
            return {}
        places = {
            name: np.flatnonzero(self.sources == self.table_names.index(name)) for name in self.encoding.baselines
        }
        return {name: [self.names[j] for j in found] for name, found in places.items()}


def cluster_numbers(clusters: Any, X: Any, n: int) -> Integers:
    """A number from 0 for each row's cluster. Without clusters, each row is its own."""
    if clusters is None:
        return np.arange(n)
    if (
        isinstance(clusters, pd.Series)
        and isinstance(X, pd.DataFrame)
        and is_reordering(list(X.index), list(clusters.index))
    ):
        raise ValueError(
            "clusters has the row labels of X in another order: pass clusters.loc[X.index] to pair them by label, "
            "or clusters.to_numpy() to pair them by position"
        )
    if np.shape(clusters) != (n,):
        raise ValueError(
            f"clusters must have one label for each of the {n} rows, but its shape is {np.shape(clusters)}"
        )
    numbers, labels = pd.factorize(pd.Series(clusters))
    if numbers.min() < 0:
        raise ValueError(f"clusters has a missing label at position {numbers.argmin()}")
    if len(labels) < 2:
        raise ValueError("clusters puts every row in one cluster, but the noise can only be estimated from several")
    return numbers


def _require_room(n: int, p: int) -> None:
    if n * p > MOST_ENTRIES:
        raise TooLargeError(f"debias works on a dense X of at most {MOST_ENTRIES:,} entries, but X is {n:,} × {p:,}")
