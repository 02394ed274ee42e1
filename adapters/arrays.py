"""Arrays as JSON, and faithful copies of them. A worker imports this file, so it needs SciPy only for sparse input."""

from __future__ import annotations

import math
import uuid
from pathlib import Path
from typing import Any

import numpy as np

LARGEST_INLINE = 5000  # entries; past this a .npy file is faster than text
SPARSE_PARTS = ("data", "indices", "indptr")


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsc")


def order_of(array: Any) -> str:
    return "C" if array.flags.c_contiguous else "F" if array.flags.f_contiguous else "strided"


def copy_in_order(array: Any, order: str) -> Any:
    if order == "strided":
        return np.repeat(array, 2, axis=-1)[..., ::2]
    return np.array(array, order="F" if order == "F" else "C")


def is_writeable(value: Any) -> bool:
    array = value.data if is_sparse(value) else value
    return not isinstance(array, np.ndarray) or bool(array.flags.writeable)


def copy(value: Any, writeable: bool | None = None) -> Any:
    """A copy with the same memory layout and, unless told, the same access. Some faults show in one of them only."""
    writeable = is_writeable(value) if writeable is None else writeable
    if is_sparse(value):
        value = value.copy()
        for part in () if writeable else SPARSE_PARTS:
            getattr(value, part).setflags(write=False)
    elif isinstance(value, np.ndarray):
        value = copy_in_order(value, order_of(value))
        value.setflags(write=writeable)
    return value


def with_access(value: Any, writeable: bool) -> Any:
    """The value itself, or a copy if it must be opened or closed to writing."""
    return value if is_writeable(value) == writeable else copy(value, writeable)


def same(before: Any, after: Any) -> bool:
    """Whether an argument kept its values. Sorting the indices of a sparse matrix changes none."""
    if is_sparse(before):
        return bool(before.shape == after.shape and (before != after).nnz == 0)
    return not isinstance(before, np.ndarray) or np.array_equal(before, after)


def encode(value: Any, folder: Path | None = None) -> Any:
    """A value as strict JSON. A folder means that it is for a worker, and large arrays go there as .npy files."""
    if is_sparse(value):
        matrix = value if value.format == "csr" else value.tocsc()
        parts = {part: encode(getattr(matrix, part), folder) for part in SPARSE_PARTS}
        return {"sparse": matrix.format, "class": type(matrix).__name__, "shape": list(matrix.shape), **parts}
    if isinstance(value, np.ndarray):
        header = {"shape": list(value.shape), "dtype": value.dtype.name, "order": order_of(value)}
        if folder is not None and not value.flags.writeable:
            header["read_only"] = True
        if folder is not None and value.size > LARGEST_INLINE:
            path = folder / f"{uuid.uuid4().hex}.npy"
            np.save(path, value, allow_pickle=False)
            return {**header, "npy": str(path)}
        entries = value.ravel().tolist()
        return {**header, "data": entries if np.isfinite(value).all() else [encode(entry) for entry in entries]}
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def decode(value: Any, folder: Path | None = None) -> Any:
    """The inverse of `encode`. A .npy file is read from the folder alone, and then removed."""
    if isinstance(value, str):
        return float(value) if value in ("inf", "-inf", "nan") else value
    if isinstance(value, list):
        return np.array(value, dtype=float)
    if not isinstance(value, dict):
        return value
    if "sparse" in value:
        from scipy import sparse

        classes = {c.__name__: c for c in (sparse.csc_array, sparse.csc_matrix, sparse.csr_array, sparse.csr_matrix)}
        parts = tuple(decode(value[part], folder) for part in SPARSE_PARTS)
        return classes[value["class"]](parts, shape=value["shape"])
    if "npy" in value and folder is not None:
        path = folder / Path(value["npy"]).name
        array = np.load(path, allow_pickle=False)
        path.unlink()
    else:
        array = np.array(value["data"], dtype=value.get("dtype", "float64")).reshape(value["shape"])
    order = value.get("order", "C")
    array = array if order_of(array) == order else copy_in_order(array, order)
    array.setflags(write=not value.get("read_only"))
    return array
