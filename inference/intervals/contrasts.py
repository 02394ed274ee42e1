"""The user's contrasts and names, and the distinct columns on which the contrasts can be estimated."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lassoproof.arrays import Booleans, Floats, Integers
from lassoproof.inference.intervals.methods import Rows
from lassoproof.validation import as_floats, is_reordering, require_finite


def column_names(X: Any, names: Iterable[Any] | None, p: int) -> list[Any]:
    if names is None:
        return list(X.columns) if hasattr(X, "columns") else [f"x{j}" for j in range(p)]
    if len(names := list(names)) != p:
        raise ValueError(f"names has {len(names)} entries, but X has {p} columns")
    return names


def in_column_order(values: Any, columns: list[Any]) -> Any:
    """A Series, or a square DataFrame, that is labelled by X's columns, in their order. Anything else is unchanged."""
    if isinstance(values, pd.Series | pd.DataFrame):
        if is_reordering(list(values.index), columns):
            values = values.reindex(columns)
        if isinstance(values, pd.DataFrame) and is_reordering(list(values.columns), columns):
            values = values[columns]
    return values


def as_contrasts(a: Any, columns: list[Any]) -> tuple[Rows, list[Any]]:
    """A row and a name for each contrast. A dict, Series or DataFrame refers to columns by name."""
    p = len(columns)
    if a is None:
        return sp.eye_array(p, format="csr"), columns
    if isinstance(a, dict | pd.Series):
        a = pd.DataFrame([pd.Series(a)], index=[getattr(a, "name", None) or "a0"])
        # Only a table of contrasts has blanks that stand for zeros.
        require_finite("a", as_floats("a", a)[0])
    names = None
    if isinstance(a, pd.DataFrame):
        where = positions(a.columns, columns, "a")
        names, a = list(a.index), as_floats("a", a.fillna(0)) @ sp.eye_array(p, format="csr")[where]
    dense = np.atleast_2d(as_floats("a", a.toarray() if hasattr(a, "toarray") else a))
    if dense.ndim != 2 or dense.shape[1] != p or not len(dense):
        raise ValueError(f"a must have {p} entries, or a row of {p} for each contrast, but its shape is {np.shape(a)}")
    require_finite("a", dense)
    names = names or [f"a{i}" for i in range(len(dense))]
    if not dense.any(axis=1).all():
        raise ValueError(f"the contrast {names[np.argmin(dense.any(axis=1))]!r} is all zeros")
    return sp.csr_array(dense), names


def positions(wanted: Iterable[Any], names: list[Any], argument: str) -> Integers:
    """The place of each wanted name."""
    found = []
    for name in wanted:
        if (count := names.count(name)) != 1:
            raise ValueError(f"{argument} names {name!r}, which {'several entries share' if count else 'is unknown'}")
        found.append(names.index(name))
    return np.array(found, dtype=np.intp)


class DistinctColumns:
    """One column from each set that a standardised X repeats up to sign, and none that is constant.

    The data determine only the signed sum of a set's coefficients, so a contrast must treat its members alike.
    """

    def __init__(self, X: Floats, constant: Booleans) -> None:
        n, p = X.shape
        self.constant, varying = constant, np.flatnonzero(~constant)
        fingerprints = (X.T @ np.random.default_rng(0).standard_normal((n, 4)))[varying] / np.sqrt(n)
        signs = np.sign(fingerprints[:, 0])
        rounded = np.round(signs[:, None] * fingerprints, 7)
        _, first, member = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
        original = first[member.ravel()]
        self.kept = varying[np.sort(first)]
        #: X = X[:, kept] @ copies.
        self.copies = sp.csr_array(
            (signs * signs[original], (np.searchsorted(self.kept, varying[original]), varying)), (len(first), p)
        )

    def notes(self, a: Rows, names: list[Any]) -> list[str]:
        """Why each contrast, scaled to a largest entry of 1, cannot be estimated; or an empty string."""
        notes = [""] * a.shape[0]
        for row, column in zip(*(abs(a[:, self.kept] @ self.copies - a) > 1e-9).nonzero(), strict=True):
            if self.constant[column]:
                notes[row] = f"{names[column]} is constant"
            else:
                (original,) = self.kept[self.copies[:, [column]].nonzero()[0]]
                notes[row] = f"{names[column]} duplicates {names[original]}"
        return notes
