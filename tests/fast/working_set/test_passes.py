"""What reads the user's X: the passes over all of it, and the copy of the working set."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from lassoproof.fast.working_set import passes
from lassoproof.fast.working_set.store import Store


def with_long_indices(X):
    X = sp.csc_array(X)
    return sp.csc_array((X.data, X.indices.astype(np.int64), X.indptr.astype(np.int64)), X.shape)


@pytest.mark.parametrize("store", [np.ascontiguousarray, np.asfortranarray, sp.csc_array, with_long_indices])
@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("threads", [1, 4])
def test_a_pass_in_every_storage(rng, monkeypatch, store, count, threads):
    X, vectors = rng.normal(size=(37, 1003)) * (rng.random((37, 1003)) < 0.3), rng.normal(size=(count, 37))
    monkeypatch.setattr(passes, "THREADS_PAY", 100)
    with threadpool_limits(threads):
        assert passes._blas_threads() == threads or not passes._blas_libraries()
        assert_allclose(passes.correlations(store(X), vectors), np.einsum("ki,ij->kj", vectors, X), atol=1e-13)


@pytest.mark.parametrize("order", "CF")
def test_the_store_keeps_its_columns_aligned_wherever_its_buffer_moves(rng, order):
    X = np.array(rng.normal(size=(13, 400)), order=order)
    store, columns = Store(X), np.arange(0)
    for _ in range(200):
        if rng.random() < 0.5:  # As growing may do.
            room, shift = np.empty(len(store.buffer) + 1000), rng.integers(8)
            room[shift : shift + len(store.buffer)] = store.buffer
            store.buffer = room[shift:]
        else:
            store.buffer = store.buffer[: store.start + 16 * len(columns)].copy()
        kept = np.flatnonzero(rng.random(len(columns)) < 0.8)
        columns = np.append(columns[kept], rng.integers(400, size=rng.integers(1, 30)))
        values, _, offsets = store.hold(columns, kept)
        assert_array_equal(values[offsets[:-1, None] + np.arange(13)], X.T[columns])
        assert values.ctypes.data % 64 == 0
