"""Reading .npz and Matrix Market files."""

import argparse
import math
import zipfile
import zlib
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lassoproof.arrays import Design, Integers
from lassoproof.cli.readers import matrix_market
from lassoproof.cli.readers.cells import MISSING
from lassoproof.cli.readers.common import (
    Predictors,
    check_distinct,
    check_size,
    find,
    find_all,
    incomplete_note,
    listing,
    named_roles,
    two_classes,
)
from lassoproof.cli.readers.notation import number

MAX_VALUES = 100_000_000
MAX_SIDE = 5_000_000
MAX_MTX_BYTES = 5_000_000_000
REMEDY = "load the data in Python and call lassoproof.inference, which has no such limit"


@dataclass
class Arrays:
    X: Design
    names: list[str]
    groups: list[str]
    vectors: dict[str, Any]  # with a value for each row, by the option that names them
    notes: list[str] = field(default_factory=list)

    def keep_columns(self, names: list[str]) -> None:
        if names != self.names:
            place = {name: j for j, name in enumerate(self.names)}
            kept = [place[name] for name in names]
            self.X, self.names, self.groups = self.X[:, kept], names, [self.groups[j] for j in kept]

    def keep_complete_rows(self, drop: bool) -> Integers:
        """Refuse an infinity, and a NaN unless its row is to be dropped. Return the positions of the rows kept."""
        vectors = {option: values for option, values in self.vectors.items() if values.dtype.kind == "f"}
        bad = _not_finite(self.X, self.names)
        for option, values in vectors.items():
            bad = pd.concat([bad, _not_finite(values.reshape(len(values), -1), [option[2:]] * values[0].size)])
        incomplete = np.zeros(self.X.shape[0], bool)
        if drop:
            missing = bad[bad["value"].isna()]
            incomplete[missing["row"]] = True
            self.notes.append(incomplete_note(incomplete, missing["name"].unique().tolist()))
        if len(bad := bad[~incomplete[bad["row"]]].drop_duplicates("name")):
            name, row, value = bad.iloc[0]
            others = f", and so have {listing(bad['name'].tolist()[1:], 100)}" * (len(bad) > 1)
            remedy = "leave out such rows with --drop-incomplete" if np.isnan(value) else "delete the row"
            raise ValueError(
                f"column {name!r} has {value} in row {row + 1} (counting from 1){others}; correct it, or {remedy}"
            )
        rows = np.flatnonzero(~incomplete)
        if incomplete.any():
            self.X, self.vectors = self.X[rows], {option: values[rows] for option, values in self.vectors.items()}
        return rows


def read(path: Path, args: argparse.Namespace, classify: bool, several: bool) -> Predictors:
    if args.categorical:
        raise ValueError("--categorical is for tables; the columns of an array are used as they are")
    if path.suffix.lower() == ".mtx" and not Path(args.target or "").is_file():
        raise ValueError("a Matrix Market file holds X alone; give --target a file with y, as .mtx or a number a line")
    target = args.target or "y"
    found = load(path, {"--target": target, **named_roles(args)}, several)
    dropped = set(find_all(args.drop, found.names, "--drop"))
    found.keep_columns([name for name in found.names if name not in dropped])
    found.keep_complete_rows(args.drop_incomplete)
    y, classes = found.vectors.pop("--target"), None
    if classify:
        y, classes = two_classes(
            pd.Categorical(y).rename_categories(lambda value: str(value).removesuffix(".0")), target
        )
    return Predictors(
        found.X, y, found.names, found.names, found.groups, target, found.notes, {}, classes, found.vectors
    )


def load(path: Path, vectors: dict[str, str], several: bool = False) -> Arrays:
    """X, and for each option in `vectors` the array or the file that it names. y may have `several` columns."""
    arrays = FORMATS[path.suffix.lower()](path, vectors)
    X = _numbers(arrays["X"], "X")
    if X.ndim != 2:
        raise ValueError(f"X must be a matrix, but its shape is {X.shape}")
    n, p = X.shape
    for key in arrays.keys() & {"names", "groups"}:
        if arrays[key].shape != (p,):
            raise ValueError(f"{key} must have one entry for each of the {p} columns, not shape {arrays[key].shape}")
    names = arrays["names"].astype(str).tolist() if "names" in arrays else [f"x{j}" for j in range(p)]
    check_distinct(names)
    groups = [f"group {label}" for label in arrays["groups"].tolist()] if "groups" in arrays else names
    found = {option: _vector(arrays[option], option, n, several and option == "--target") for option in vectors}
    return Arrays(X, names, groups, found)


def _vector(array: Any, option: str, rows: int, several: bool) -> Any:
    several = several and array.ndim == 2 and array.shape[1] > 1
    if array.shape not in [(rows,), (rows, array.shape[1] if several else 1)]:
        raise ValueError(f"{option} must have one value for each of the {rows} rows of X, not shape {array.shape}")
    values = (array if isinstance(array, np.ndarray) else array.toarray()).reshape((rows, -1) if several else -1)
    return values if option == "--cluster" and values.dtype.kind in "iuSU" else _numbers(values, option)


def _npz(path: Path, vectors: dict[str, str]) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = [name.removesuffix(".npy") for name in archive.namelist()]
            if "X" not in stored:
                raise ValueError(f"it needs arrays named X and y, but holds {listing(stored)}")
            keys: dict[str, str] = {key: key for key in ("X", "groups", "names") if key in stored}
            keys |= {option: find(name, stored, option, "array") for option, name in vectors.items()}
            return {key: _member(archive, name) for key, name in keys.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise ValueError(f"it is damaged, or was not written by numpy.savez ({error})") from error


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(f"{name}.npy") as file:
        npy = np.lib.format
        shape, _, dtype = (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(
            file
        )
        if dtype.hasobject:
            raise ValueError(
                f"{name} holds Python objects, and loading those could run code; save it with dtype float or str "
                "(or a sparse X with scipy.io.mmwrite)"
            )
        check_size(math.prod(shape), MAX_VALUES, f"values in {name}", REMEDY)
        check_size(max(shape, default=0), MAX_SIDE, f"rows or columns in {name}", REMEDY)
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _matrix_market(path: Path, vectors: dict[str, str]) -> dict[str, Any]:
    arrays = {"X": _mtx(path)}
    for option, name in vectors.items():
        try:
            is_mtx = name.lower().endswith(".mtx")
            arrays[option] = _mtx(Path(name)) if is_mtx else _one_a_line(name, arrays["X"].shape[0])
        except (ValueError, OSError) as error:
            raise ValueError(f"{option} {name}: {error}") from error
    return arrays


def _one_a_line(path: str, rows: int) -> Any:
    values = []
    with open(path, encoding="utf-8-sig") as file:
        for text in islice(filter(None, map(str.strip, file)), rows + 1):
            # With a comma or a space, it could be thousands or two numbers.
            values.append(math.nan if {",", " "} & set(text) else number(text, "."))
            if math.isnan(values[-1]) and text.casefold() not in MISSING:
                raise ValueError(f"value {len(values)} is {text[:40]!r}, not a number like -1234.5")
    return np.array(values)


def _mtx(path: Path) -> Any:
    from scipy.io import mminfo

    rows, columns, entries, *kind = mminfo(path)
    check_size(entries, MAX_VALUES, "stored values", REMEDY)
    check_size(max(rows, columns), MAX_SIDE, "rows or columns", REMEDY)
    check_size(path.stat().st_size, MAX_MTX_BYTES, "bytes", REMEDY)
    return matrix_market.read(path, *kind)


def _numbers(array: Any, name: str) -> Design:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return np.asarray(array, np.float64) if isinstance(array, np.ndarray) else sparse.csc_array(array, dtype=np.float64)


def _not_finite(X: Design, names: list[str]) -> pd.DataFrame:
    """The column's name, the row and the value of each NaN and infinity."""
    if isinstance(X, np.ndarray):
        rows, columns = np.nonzero(~np.isfinite(X))
        values = X[rows, columns]
    else:
        places = np.flatnonzero(~np.isfinite(X.data))
        rows, columns = X.indices[places].astype(np.intp), np.searchsorted(X.indptr, places, "right") - 1
        values = X.data[places]
    return pd.DataFrame({"name": np.array(names, object)[columns], "row": rows, "value": values})


FORMATS = {".npz": _npz, ".mtx": _matrix_market}
