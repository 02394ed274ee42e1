"""The user's contrasts and names."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lassoproof.arrays import Integers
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


def as_contrasts(a: Any, columns: list[Any], baselines: list[str]) -> tuple[Rows, list[Any]]:
    """A row and a name for each contrast. A dict, Series or DataFrame refers to columns by name.

    It may also name `baselines`, the categories that have no column, and so a coefficient of zero.
    """
    p = len(columns)
    if a is None:
        return sp.eye_array(p, format="csr"), columns
    if isinstance(a, dict | pd.Series):
        a = pd.DataFrame([pd.Series(a)], index=[getattr(a, "name", None) or "a0"])
        # Only a table of contrasts has blanks that stand for zeros.
        require_finite("a", as_floats("a", a)[0])
    names = None
    if isinstance(a, pd.DataFrame):
        a = a.drop(columns=[name for name in baselines if name not in columns], errors="ignore")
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


def chosen(entries: Any, names: list[Any], argument: str) -> Integers:
    """The places of some entries, which are given as names, positions or a mask. Names come first."""
    entries = in_column_order(entries, names)
    wanted: list[Any] = [entries] if np.isscalar(entries) else list(entries)
    if wanted and all(isinstance(entry, bool | np.bool_) for entry in wanted):
        if len(wanted) != len(names):
            raise ValueError(f"{argument}: the mask has {len(wanted)} entries, where {len(names)} are needed")
        return np.flatnonzero(wanted)
    by_name = any(entry in names for entry in wanted)
    return positions(wanted, names if by_name else list(range(len(names))), argument)
