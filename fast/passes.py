"""Passes over all of X, as the user holds it. On a large problem they take most of the time.

They are bound by memory, so several vectors go through in one pass. A BLAS would first copy X, at twice the cost.
"""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lassoproof.arrays import Design, Floats
from lassoproof.fast.jit import entry, leaf
from lassoproof.fast.lanes import WIDTH, part, prefetch, spaced, span, spans, whole_spans
from lassoproof.fast.vectors import add_rows, aligned, aligned_rows, assign, clear, row_dots, sparse_dot

THREAD_SHARE = 1 << 21  # With fewer entries of X for each, a thread is not worth starting.
AHEAD = 128  # How many entries ahead a row is fetched.


def correlations(X: Design, vectors: Floats) -> Floats:
    """Xᵀv for each row v, on as many threads as the BLAS may use. Their number does not change the result."""
    p, vectors = X.shape[1], np.ascontiguousarray(vectors)
    out = aligned(len(vectors) * p).reshape(len(vectors), p)
    if not isinstance(X, np.ndarray):
        scan = functools.partial(_scan_sparse, frozen(X.data), frozen(X.indices), frozen(X.indptr), vectors, out)
    elif X.flags.c_contiguous:
        scan = functools.partial(_scan_rows, frozen(X), vectors, out)
    else:
        scan = functools.partial(_scan_columns, frozen(X.T), vectors, out)
    if (threads := min(X.size // THREAD_SHARE, p // 64)) > 1:
        threads = min(threads, _allowed_threads())
    if threads > 1:
        ends = [p * thread // threads // WIDTH * WIDTH for thread in range(threads)] + [p]
        # Python starts no more workers once the main thread has ended.
        with suppress(RuntimeError), ThreadPoolExecutor(threads - 1) as pool:
            others = pool.map(scan, ends[1:-1], ends[2:])
            scan(0, ends[1])
            list(others)
            return out
    scan(0, p)
    return out


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view, so that a kernel is compiled once whatever the user's flag."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def _allowed_threads() -> int:
    """A limit holds for every BLAS that is loaded, but some are built with one thread, such as SCS's."""
    return max([library.num_threads for library in _blas_libraries()], default=os.cpu_count() or 1)


@functools.cache
def _blas_libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@entry
def _scan_rows(X: Floats, vectors: Floats, out: Floats, first: int, last: int) -> None:
    factors = aligned_rows(len(vectors), len(X))
    for i in range(len(vectors)):
        clear(factors[i])
        assign(part(factors[i], 0, len(X)), vectors[i])
        clear(part(out[i], first, last))
    _add_strips(X, factors, out, first, last)


@leaf
def _add_strips(X: Floats, factors: Floats, out: Floats, first: int, last: int) -> None:
    p, values = X.shape[1], part(X[0], first, X.size)
    for rows in spans(len(X)):
        starts, strip, done = spaced(rows, p), span(rows.start, rows.start + WIDTH), first
        if len(factors) > 1:  # Each tile serves every vector while it is in the registers.
            for at in whole_spans(last - first + 1):
                tile = values[starts, at]
                for row in range(WIDTH):
                    prefetch(values, (rows.start + row) * p + at.start + AHEAD)
                for i in range(len(factors)):
                    part(out[i], first, last)[at] += factors[i][strip] @ tile
            done += (last - first) // WIDTH * WIDTH
        for i in range(len(factors)):
            add_rows(part(out[i], done, last), factors[i][strip], part(X[0], done, X.size), starts)


@entry
def _scan_columns(columns: Floats, vectors: Floats, out: Floats, first: int, last: int) -> None:
    some = columns[first:last]
    for at in spans(last - first):
        for i in range(len(vectors)):
            part(out[i], first, last)[at] = row_dots(some, spaced(at, some.shape[1]), vectors[i])


@entry
def _scan_sparse(
    values: Floats,
    rows: NDArray[np.integer],
    offsets: NDArray[np.integer],
    vectors: Floats,
    out: Floats,
    first: int,
    last: int,
) -> None:
    for top in range(first, last, 64):  # These columns stay in the cache for every vector.
        for i in range(len(vectors)):
            v, row = vectors[i], out[i]
            for j in range(np.uintp(top), np.uintp(min(top + 64, last))):
                start, stop = offsets[j], offsets[j + np.uintp(1)]
                for at in spans(stop - start):
                    prefetch(values, start + at.start + 4 * AHEAD)
                    prefetch(rows, start + at.start + 8 * AHEAD)
                row[j] = sparse_dot(values, rows, start, stop, v)
