"""What the readers of tables and of arrays share: their result, size limits, and finding columns by name."""

import argparse
import csv
import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from lassoproof import TooLargeError
from lassoproof.arrays import Booleans, Design, Floats

FORMAT_VERSION = 1  # of the JSON that `fit` and `infer` write


@dataclass(frozen=True)
class Predictors:
    X: Design
    y: Floats
    names: list[str]  # of each column of X, such as race=white
    sources: list[str]  # the file's column that it came from, such as race
    groups: list[str]  # its group in the file
    target: str
    notes: list[str]
    categories: dict[str, list[str]]  # of each of the file's columns that holds them, with the baseline first
    classes: list[str] | None  # the target's values that y codes as 0 and 1, if it was read as classes
    roles: dict[str, Any]  # the values of the column that each of `named_roles` names


def named_roles(args: argparse.Namespace) -> dict[str, str]:
    """The options that set one column aside for a purpose, such as --cluster, with the name that each was given."""
    given = {f"--{role.replace('_', '-')}": vars(args).get(role) for role in ("cluster", "sample_weight", "offset")}
    return {option: name for option, name in given.items() if name is not None}


def two_classes(target: "pd.Categorical[str]", name: str) -> tuple[Floats, list[str]]:
    if len(classes := list(target.categories)) != 2:
        raise ValueError(f"column {name!r} must have two values for the logistic loss, but has {listing(classes, 5)}")
    return np.asarray(target.codes, np.float64), classes


def incomplete_note(incomplete: Booleans, columns: Sequence[str]) -> str:
    """What --drop-incomplete says of the rows that it leaves out, for values that `columns` lack."""
    if incomplete.all():
        raise ValueError(f"every row has a missing value, in {listing(columns)}; --drop the emptiest columns")
    where = f", in {listing(columns, 5)}" * bool(columns)
    return f"Left out {incomplete.sum():,} of {len(incomplete):,} rows for a missing value{where}."


def check_size(count: int, limit: int, unit: str, remedy: str) -> None:
    if count > limit:
        raise TooLargeError(f"{count:,} {unit} are more than the limit of {limit:,}; {remedy}")


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(name: str) -> str:
    """A name without the differences that a user does not mean: also letter case and width."""
    return tidy(unicodedata.normalize("NFKC", name).casefold())


def listing(names: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def find(name: str, names: Sequence[str], option: str, kind: str = "column") -> str:
    """The one of `names` that the user means by `name`."""
    if name in names:
        return name
    matches = [other for other in names if fold(other) == fold(name)]
    if len(matches) == 1:
        return matches[0]
    close = matches or difflib.get_close_matches(name, names)
    hint = f"did you mean {' or '.join(map(repr, close))}?" if close else f"there are {listing(names)}"
    raise ValueError(f"{option}: there is no {kind} {name!r}; {hint}")


def find_all(lists: Sequence[str], names: Sequence[str], option: str, kind: str = "column") -> list[str]:
    """The columns that comma-separated lists of names and patterns mean."""
    known = set(names)
    found = []
    for text in lists:
        for item in [text] if text in known else next(csv.reader([text], skipinitialspace=True)):
            is_pattern = item not in known and ("*" in item or "?" in item)
            matches = [name for name in names if fnmatchcase(fold(name), fold(item))] if is_pattern else []
            found += matches or [find(item, names, option, kind)]
    return found


def check_distinct(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"two columns are named {name!r}; rename one")
        seen.add(name)
