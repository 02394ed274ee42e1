"""The one reader of users' data files: its options, and the way from any format to `Data`."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lassoproof import TooLargeError
from lassoproof.arrays import Booleans, Design, Floats, Integers
from lassoproof.cli.readers import arrays, table, text
from lassoproof.cli.readers.columns import convert, wanted
from lassoproof.cli.readers.common import Predictors, find_all
from lassoproof.inference.encoding import group_numbers

ROLES: dict[str, dict[str, Any]] = {
    "cluster": {"metavar": "COLUMN", "help": "rows with the same value in it belong together, as one patient's do"},
    "sample_weight": {"metavar": "COLUMN", "help": "how many times each row counts"},
    "offset": {"metavar": "COLUMN", "help": "added to the linear predictor as it is, such as the log of an exposure"},
    "unpenalised": {"metavar": "COLUMNS", "action": "append", "help": "columns that are always kept, and not shrunk"},
}


@dataclass(frozen=True)
class Data:
    X: Design  # sparse only if the file is
    y: Floats
    names: list[str]
    groups: Integers | None  # one number a column, from 0; None if every column stands alone
    group_names: list[str]  # of each column
    target: str
    notes: list[str]  # what was skipped or recoded, for the command to show
    categories: dict[str, list[str]]  # of each of the file's columns that holds them, with the baseline first
    classes: list[str] | None  # the target's values that y codes as 0 and 1, if it was read as classes
    unpenalised: Booleans  # of each column; a group is never split
    clusters: Integers | None  # one number a row, from 0
    sample_weight: Floats | None
    offset: Floats | None

    @property
    def baselines(self) -> dict[str, str]:
        """For each of the file's columns of categories, the one that the others are compared with."""
        return {name: found[0] for name, found in self.categories.items()}


def add_arguments(parser: argparse.ArgumentParser, roles: Iterable[str] = ()) -> None:
    """Add the options that `read` uses, with those of `ROLES` that are asked for. The command adds the file."""
    options = parser.add_argument_group(
        "what the columns are for",
        "COLUMNS is a list such as age,sex or a pattern such as 'gene*'; options that take one may be repeated.",
    )
    options.add_argument("--target", metavar="COLUMN", help="the column to predict; for .mtx, the file that holds it")
    for option, metavar, meaning in [
        ("--group", "[NAME=]COLUMNS", "columns that enter or leave the fit together"),
        ("--drop", "COLUMNS", "columns to leave out"),
        ("--categorical", "COLUMNS", "columns of categories, however they look; NA is then one of them"),
        ("--numeric", "COLUMNS", "columns to keep though they look like identifiers"),
    ]:
        options.add_argument(option, action="append", default=[], metavar=metavar, help=meaning)
    parser.set_defaults(**dict.fromkeys(ROLES))
    for role in roles:
        options.add_argument(f"--{role.replace('_', '-')}", **ROLES[role])
    add_file_arguments(parser)


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    options = parser.add_argument_group("reading the data file", "A text table, Excel, Parquet, .npz or Matrix Market.")
    options.add_argument("--drop-incomplete", action="store_true", help="leave out the rows that have a missing value")
    options.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook that has several")
    options.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where a file leaves doubt")
    options.add_argument("--encoding", default="utf-8-sig", metavar="NAME", help="of a text file (default: UTF-8)")


def read(path: str | Path, args: argparse.Namespace, *, classify: bool = False, several: bool = False) -> Data:
    """Read a data file, or raise a ValueError that names the file, each cause and its remedy.

    With `classify`, the target must have two values, which become 0 and 1. With `several`, an array y may be n × k.
    """
    with naming(path := Path(path)):
        if path.suffix.lower() in arrays.FORMATS:
            columns = arrays.read(path, args, classify, several)
        else:
            columns = convert(read_table(path, args, wanted(args)), args, classify)
        if not columns.names:
            raise ValueError(f"no column is left to predict {columns.target!r} from")
        group_names = _group_names(columns, args.group)
        unpenalised = _unpenalised(columns, group_names, args.unpenalised or [])
    clusters = columns.roles.get("--cluster")
    return Data(
        X=columns.X,
        y=columns.y,
        names=columns.names,
        groups=group_numbers(group_names),
        group_names=group_names,
        target=columns.target,
        notes=columns.notes,
        categories=columns.categories,
        classes=columns.classes,
        unpenalised=unpenalised,
        clusters=None if clusters is None else np.unique(clusters, return_inverse=True)[1],
        sample_weight=columns.roles.get("--sample-weight"),
        offset=columns.roles.get("--offset"),
    )


def read_table(path: Path, args: argparse.Namespace, wanted: table.Wanted) -> table.Table:
    return table.FORMATS.get(path.suffix.lower(), text.read)(path, args, wanted)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Check that there is a file to read, and put its name before any error in reading it."""
    try:
        if not path.is_file():
            raise ValueError(f"there is no file at {path}")
        if path.stat().st_size == 0:
            raise ValueError("the file is empty")
        yield
    except ValueError as error:
        kind = TooLargeError if isinstance(error, TooLargeError) else ValueError
        raise kind(f"{path.name}: {error}") from error


def _group_names(columns: Predictors, options: list[str]) -> list[str]:
    """The group of each column: as --group says, or else as the file does."""
    sources = list(dict.fromkeys(columns.sources))
    chosen: dict[str, str] = {}
    for option in options:
        name, _, members = option.partition("=")
        for source in find_all([members or name], sources, "--group", "predictor"):
            if chosen.setdefault(source, name) != name:
                raise ValueError(f"column {source!r} is in two groups, {chosen[source]!r} and {name!r}")
    pairs = list(zip(columns.sources, columns.groups, strict=True))
    if taken := {group for source, group in pairs if source not in chosen} & set(chosen.values()):
        raise ValueError(
            f"--group {min(taken)}: a column or group outside it has that name; add it, or use another name"
        )
    return [chosen.get(source, group) for source, group in pairs]


def _unpenalised(columns: Predictors, group_names: list[str], options: list[str]) -> Booleans:
    chosen = set(find_all(options, list(dict.fromkeys(columns.sources)), "--unpenalised", "predictor"))
    mask = np.array([source in chosen for source in columns.sources])
    groups = np.array(group_names, object)
    if split := set(groups[mask]) & set(groups[~mask]):
        raise ValueError(f"--unpenalised names only part of the group {min(split)!r}; name all of it, or none")
    return mask
