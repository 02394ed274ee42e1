"""The ways to store one X: its layout in memory, and its type of number."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof.adapters.arrays import copy_in_order, is_sparse, order_of
from lassoproof.arrays import Floats

DENSE, SPARSE = ("C", "F", "strided"), ("csc", "csr")


def layout_of(X: Any) -> str:
    return str(X.format) if is_sparse(X) else order_of(X)


def in_layout(X: Any, layout: str) -> Any:
    if layout in DENSE:
        return copy_in_order(as_dense(X), layout)
    return sp.csr_matrix(X) if layout == "csr" else sp.csc_matrix(X)


def as_dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if is_sparse(X) else X)


def entries_of(X: Any) -> int:
    """Rows times columns, whether they are stored or not."""
    return math.prod(X.shape)
