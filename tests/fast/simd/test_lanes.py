"""The kernels' vector arithmetic against NumPy, at every length around a register's."""

import ctypes
import mmap
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lassoproof.fast.kernels import cholesky
from lassoproof.fast.kernels.prox import prox
from lassoproof.fast.simd import elementary, lanes, vectors
from lassoproof.fast.simd.lanes import WIDTH, spaced, spans
from lassoproof.fast.working_set.passes import correlations
from lassoproof.fast.working_set.store import Store

LENGTHS = range(1, 3 * WIDTH + 2)


@numba.njit
def measures(u, v, q):
    return vectors.dot(u, v), vectors.square_distance(u, 0.5, v), vectors.norm(u, q), float(vectors.support(u))


@numba.njit
def products(matrix, v, image, back):
    """image = matrix v, and back += 2 v + matrixᵀ image."""
    vectors.add(back, 2.0, v)
    for at in spans(len(matrix)):
        image[at] = vectors.row_dots(matrix, spaced(at, len(v)), v)
        vectors.add_rows(back, image[at], matrix, spaced(at, len(v)))


@pytest.mark.parametrize("q", [1, 1 + 1e-9, 1.5, 2, 7, 1e9, np.inf])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_sums_and_norms_ignore_what_lies_past_the_end(rng, q, scale):
    for n in LENGTHS:
        u, v = np.full((2, n + WIDTH), np.nan)
        u[:n], v[:n] = rng.normal(size=n) * (rng.random(n) < 0.8), rng.normal(size=n)
        u, v, peak = u[:n], v[:n], np.abs(u[:n]).max() or 1.0
        dot, distance, _, support = measures(u, v, float(q))
        assert_allclose([dot, distance, support], [u @ v, np.sum((u - v / 2) ** 2), np.count_nonzero(u)], 1e-14, 1e-14)
        assert_allclose(measures(scale * u, v, float(q))[2], scale * peak * np.linalg.norm(u / peak, q), rtol=1e-14)


def test_tiles_write_nothing_past_the_end(rng):
    for m in LENGTHS:
        for n in LENGTHS:
            matrix, v, image, back = rng.normal(size=(m, n)), rng.normal(size=n), np.ones(m + 9), np.ones(n + 9)
            products(matrix, v, image[:m], back[:n])
            assert_allclose(image, [*matrix @ v, *np.ones(9)], atol=1e-13)
            assert_allclose(back, [*1 + 2 * v + matrix @ v @ matrix, *np.ones(9)], atol=1e-12)


def indices(stop):
    """Runs as Python and as a kernel."""
    places, values = [(0, 0)], np.arange(200.0)
    for at in lanes.spans(stop):
        places.append((at.start, at.stop))
    for at in lanes.whole_spans(stop):
        places.append((at.start, at.stop))
    at = lanes.last_span(stop)
    places.append((at.start, at.stop))
    return places, lanes.part(values, 3, stop + 3).sum()


def test_compiled_slices_are_what_their_python_says():
    compiled = numba.njit(indices)
    for stop in LENGTHS:
        assert compiled(stop) == indices(stop)


@numba.njit
def exp_and_log(x, out):
    for at in spans(len(x)):
        out[0][at], out[1][at] = elementary.exp(x[at]), elementary.log(abs(x[at]))


def test_exp_and_log(rng):
    x = np.concatenate(
        [rng.uniform(-700, 700, 10**5), 1 + rng.normal(size=10**5) / 3, 10 ** rng.uniform(-300, 2, 10**5)]
    )
    exp_and_log(x, out := np.empty((2, len(x))))
    assert_allclose(out, [np.exp(x), np.log(np.abs(x))], rtol=4 * np.finfo(float).eps)
    x = np.array([0, 1, -np.inf, np.inf, -800, 800, np.nan])
    exp_and_log(x, out := np.empty((2, len(x))))
    assert_allclose(out[0], [1, np.e, 0, np.inf, 0, np.inf, np.nan], rtol=1e-15)
    assert_allclose(out[1], [-np.inf, 0, np.inf, np.inf, np.log(800), np.log(800), np.nan], rtol=1e-15)


@numba.njit
def proximal(a, c, limit, q, dual_q, x):
    D, u = np.empty(len(a)), np.empty(len(a))
    prox(a, c, limit, q, dual_q, 1e-9, x, D, u)
    return x, np.diag(D) + u.reshape(-1, 1) * u


@pytest.mark.parametrize(("q", "dual_q"), [(1, np.inf), (1.25, 5), (2, 2), (5, 1.25), (np.inf, 1)])
def test_the_proximal_map_is_optimal_from_any_guess_and_has_its_derivative(rng, q, dual_q):
    for n in LENGTHS:
        a, c, way = rng.normal(size=n), 10 ** rng.uniform(-1, 1, n), rng.normal(size=n)
        for share in (0.01, 0.6, 1.01):
            limit = share * np.linalg.norm(a, dual_q)
            for guess in (np.zeros(n), 100 * way):
                x, derivative = proximal(a, c, limit, float(q), float(dual_q), guess)
                assert x.any() == (share < 1)
                assert np.linalg.norm(a - c * x, dual_q) <= limit * (1 + 1e-12)
                assert (a - c * x) @ x == pytest.approx(limit * np.linalg.norm(x, q), rel=1e-12)
            moved = proximal(a + 1e-8 * way, c, limit, float(q), float(dual_q), x.copy())[0]
            assert_allclose((moved - x) / 1e-8, derivative @ way, atol=1e-3)


@numba.njit
def solve_without(R, size, place, rows):
    cholesky.solve_lower(R, size, rows)
    cholesky.solve_upper(R, size, rows[0])
    cholesky.remove(R, size, place, rows[1])
    cholesky.solve_upper(R, size - 1, rows[1])


def test_the_factor_solves_before_and_after_a_column_leaves(rng):
    for size in LENGTHS:
        X, rows, place = rng.normal(size=(50, size)), rng.normal(size=(2, size)), rng.integers(size)
        R, solved, rest = np.full((size + 3, size + 5), np.nan), rows.copy(), np.delete(np.arange(size), place)
        upper = np.triu_indices(size)
        R[upper] = np.linalg.cholesky(X.T @ X).T[upper]
        solve_without(R, size, place, solved)
        assert_allclose(X.T @ X @ solved[0], rows[0], atol=1e-12)
        assert_allclose(X[:, rest].T @ X[:, rest] @ solved[1, :-1], rows[1, rest], atol=1e-12)


@pytest.mark.skipif(sys.platform != "linux", reason="needs mprotect")
@pytest.mark.parametrize("order", "CF")
def test_nothing_is_read_past_the_end_of_x(rng, order):
    """X ends where an unreadable page begins, so a stray load would end the process."""
    memory = np.frombuffer(mmap.mmap(-1, 4 * mmap.PAGESIZE))
    readable = memory[: 3 * mmap.PAGESIZE // 8]
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory[len(readable) :].ctypes.data), mmap.PAGESIZE, 0) == 0
    for n in LENGTHS:
        for p in LENGTHS:
            X, thetas = readable[-n * p :].reshape((n, p), order=order), rng.normal(size=(3, n))
            X[:] = rng.normal(size=(n, p))
            for count in (1, 3):
                assert_allclose(correlations(X, thetas[:count]), thetas[:count] @ X, atol=1e-13)
            assert_array_equal(Store(X).hold(np.arange(p), np.arange(0))[0].reshape(p, -1)[:, :n], X.T)


def test_numba_still_compiles_other_peoples_numpy(rng):
    """The lanes add meanings to NumPy's functions, for the whole process."""

    def theirs(a):
        signs = np.copysign(a, a[0]) + np.rint(a) * np.where(a > 0, a, 1.0)
        return np.sum(signs, axis=0)[0] + np.max(a) + np.transpose(a, (1, 0))[0, 1] + len(np.where(a != 0)[0])

    a = rng.normal(size=(3, 4))
    assert numba.njit(theirs)(a) == pytest.approx(theirs(a))


@pytest.mark.skipif(WIDTH == 4, reason="the other tests already run at this width")
def test_on_a_processor_with_narrow_registers(tmp_path):
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = [__file__, f"{os.path.dirname(__file__)}/../test_solving.py::test_every_shape_exponent_and_storage"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *tests], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    assert "already run at this width" in run.stdout
