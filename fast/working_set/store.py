"""A copy of some columns of X, laid out for the kernels."""

import numpy as np
from numpy.typing import NDArray

from lassoproof.arrays import Design, Floats, Integers
from lassoproof.fast.jit import entry, leaf
from lassoproof.fast.simd.lanes import part, prefetch
from lassoproof.fast.simd.vectors import assign, first_aligned, padded
from lassoproof.fast.working_set.passes import frozen

_NO_ROWS = np.empty(0, np.uint32)


class Store:
    """Dense columns live in one buffer that grows in place, so that there are never two copies of them."""

    def __init__(self, X: Design) -> None:
        self.X, self.buffer, self.start = X, np.empty(0), 0

    def hold(self, columns: Integers, kept: Integers) -> tuple[Floats, NDArray[np.uint32], Integers]:
        """The values, rows and offsets of `Columns`. The first columns are those that were at the rising places `kept`.

        The values that the last call returned are no longer valid.
        """
        X = self.X
        if not isinstance(X, np.ndarray):
            some = X[:, columns]
            # An empty `rows` would mean dense.
            rows = some.indices.astype(np.uint32) if some.nnz else np.zeros(1, np.uint32)
            return some.data, rows, some.indptr.astype(np.intp)
        stride = padded.py_func(len(X))  # type: ignore[attr-defined]
        size = len(columns) * stride
        if size + 8 > len(self.buffer):
            if len(kept):
                self.buffer.resize(size + 8, refcheck=False)
            else:
                self.buffer = np.empty(size + 8)
        by_rows = X.flags.c_contiguous
        self.start = _refill(frozen(X if by_rows else X.T), by_rows, columns, kept, self.buffer, self.start)
        return self.buffer[self.start : self.start + size], _NO_ROWS, np.arange(0, size + 1, stride)


@entry
def _refill(X: Floats, by_rows: bool, columns: Integers, kept: Integers, buffer: Floats, old: int) -> int:
    """Close up the kept columns, which begin at `old`, and copy the rest. Returns where they now begin."""
    n, start = len(X) if by_rows else X.shape[1], first_aligned(buffer)
    stride, size = padded(n), len(kept) * padded(n)
    for i in range(len(kept)):
        if kept[i] != i:
            assign(part(buffer, old + i * stride, old + i * stride + n), buffer[old + kept[i] * stride :])
    if start < old:  # Growing has moved the buffer.
        assign(buffer[start : start + size], buffer[old:])
    elif start > old:
        for i in range(size - 1, -1, -1):
            buffer[start + i] = buffer[old + i]
    new, out = columns[len(kept) :], buffer[start + size :]
    if by_rows:
        _gather(X, new, out)
    else:
        for j in range(len(new)):
            assign(out[j * stride : j * stride + n], X[new[j]])
    return start


@leaf
def _gather(X: Floats, columns: Integers, out: Floats) -> None:
    """In strips of rows that fill whole cache lines of `out`. Unsigned indices need no test for being negative."""
    whole, stride = len(X) // 8 * 8, padded(len(X))
    for top in range(0, whole, 8):
        for j in range(len(columns)):
            if j == 0 or columns[j] // 4 != columns[j - 1] // 4:
                for i in range(8):
                    prefetch(X, (top + 8 + i) * X.shape[1] + columns[j])
            for i in range(8):
                out[np.uintp(j * stride + top + i)] = X[np.uintp(top + i), np.uintp(columns[j])]
    for i in range(whole, len(X)):
        for j in range(len(columns)):
            out[np.uintp(j * stride + i)] = X[i, np.uintp(columns[j])]
