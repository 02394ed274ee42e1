"""Reading .npz and Matrix Market files."""

import argparse
import math
import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lassoproof.arrays import Design, dense_columns
from lassoproof.cli.readers.common import Predictors, check_distinct, check_size, find, find_all, listing, named_roles

MAX_VALUES = 100_000_000
MAX_SIDE = 5_000_000
REMEDY = "load the data in Python and call lassoproof.inference, which has no such limit"


def read(path: Path, args: argparse.Namespace) -> Predictors:
    if args.categorical:
        raise ValueError("--categorical is for tables; the columns of an array are used as they are")
    arrays = FORMATS[path.suffix.lower()](path, args.target, named_roles(args))
    X, y = _numbers(arrays["X"], "X"), _numbers(arrays["y"], "y")
    if X.ndim != 2:
        raise ValueError(f"X must be a matrix, but its shape is {X.shape}")
    n, p = X.shape
    if y.shape not in [(n,), (n, 1)]:
        raise ValueError(f"y must have one value for each of the {n} rows of X, but its shape is {y.shape}")
    for key in arrays.keys() & {"names", "groups"}:
        if arrays[key].shape != (p,):
            raise ValueError(f"{key} must have one entry for each of the {p} columns, not shape {arrays[key].shape}")
    names = arrays["names"].astype(str).tolist() if "names" in arrays else [f"x{j}" for j in range(p)]
    check_distinct(names)
    groups = [f"group {label}" for label in arrays["groups"].tolist()] if "groups" in arrays else names

    if dropped := set(find_all(args.drop, names, "--drop")):
        kept = [j for j, name in enumerate(names) if name not in dropped]
        X, names, groups = X[:, kept], [names[j] for j in kept], [groups[j] for j in kept]
    response = dense_columns(y, np.arange(1)) if y.ndim == 2 else np.asarray(y)[:, None]
    _check_finite(X, names)
    _check_finite(response, ["y"])
    roles = {option: _role(arrays[option], option, n) for option in named_roles(args)}
    return Predictors(X, response[:, 0], names, names, groups, args.target or "y", [], {}, roles)


def _role(array: Any, option: str, rows: int) -> Any:
    if array.shape not in [(rows,), (rows, 1)]:
        raise ValueError(f"{option} must have one value for each of the {rows} rows of X, not shape {array.shape}")
    if option == "--cluster" and array.dtype.kind in "SU":
        return array.ravel()
    values = dense_columns(_numbers(array.reshape(rows, 1), option), np.arange(1))
    _check_finite(values, [option])
    return values[:, 0]


def _npz(path: Path, target: str | None, roles: dict[str, str]) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = [name.removesuffix(".npy") for name in archive.namelist()]
            if "X" not in stored:
                raise ValueError(f"it needs arrays named X and y, but holds {listing(stored)}")
            keys = {"X": "X", "y": find(target or "y", stored, "--target", "array")}
            keys |= {key: key for key in ("groups", "names") if key in stored}
            keys |= {option: find(name, stored, option, "array") for option, name in roles.items()}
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


def _matrix_market(path: Path, target: str | None, roles: dict[str, str]) -> dict[str, Any]:
    if target is None or not Path(target).is_file():
        raise ValueError("a Matrix Market file holds X alone; give --target a file with y, as .mtx or a number a line")
    X = _mtx(path)
    beside = {option: _vector(option, name, X.shape[0]) for option, name in roles.items()}
    return {"X": X, "y": _vector("--target", target, X.shape[0]), **beside}


def _vector(option: str, path: str, rows: int) -> Any:
    try:
        return _mtx(Path(path)) if path.lower().endswith(".mtx") else _one_a_line(path, rows)
    except (ValueError, OSError) as error:
        raise ValueError(f"{option} {path}: {error}") from error


def _one_a_line(path: str, rows: int) -> Any:
    with open(path, encoding="utf-8-sig") as file:
        return np.array([float(line) for line in islice(filter(str.strip, file), rows + 1)])


def _mtx(path: Path) -> Any:
    from scipy.io import mminfo, mmread

    rows, columns, entries, *_ = mminfo(path)
    check_size(entries, MAX_VALUES, "stored values", REMEDY)
    check_size(max(rows, columns), MAX_SIDE, "rows or columns", REMEDY)
    return mmread(path)


def _numbers(array: Any, name: str) -> Design:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return np.asarray(array, np.float64) if isinstance(array, np.ndarray) else sparse.csc_array(array, dtype=np.float64)


def _check_finite(X: Design, names: list[str]) -> None:
    if isinstance(X, np.ndarray):
        rows, columns = np.nonzero(~np.isfinite(X))
    else:
        entries = X.tocoo()
        rows, columns = np.array(entries.coords)[:, ~np.isfinite(entries.data)]
    if len(rows):
        raise ValueError(
            f"column {names[columns[0]]!r} has {X[rows[0], columns[0]]} in row {rows[0] + 1} (counting from 1); "
            "fill it in or delete the row"
        )


FORMATS = {".npz": _npz, ".mtx": _matrix_market}
