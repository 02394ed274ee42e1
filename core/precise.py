"""Sums and products to about twice float64's precision, from float64 operations alone, so on every platform."""

import numpy as np

from lassoproof.arrays import Design, Floats, Integers, dense_columns

_CHUNK_ENTRIES = 1 << 16


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b, rounded, and what the rounding lost (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a·b, rounded, and what the rounding lost (Dekker)."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, a_low * b_low - (((product - a_high * b_high) - a_low * b_high) - a_high * b_low)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    spread = (2.0**27 + 1) * values
    high = spread - (spread - values)
    return high, values - high


def _dot(matrix: Floats, values: Floats) -> tuple[Floats, Floats]:
    """matrix @ values as a large part and a small one."""
    terms, lost = _two_product(matrix.reshape(matrix.shape + (1,) * (values.ndim - 1)), values)
    # Rounded to one coarse grid, the terms add up with no error at all (Rump, Ogita and Oishi).
    grid = np.ldexp(2.0, np.frexp(np.abs(terms).sum(axis=1, keepdims=True))[1])
    coarse = (terms + grid) - grid
    return coarse.sum(axis=1), ((terms - coarse) + lost).sum(axis=1)


def column_chunks(X: Design, columns: Integers) -> list[Integers]:
    """The columns, in runs that are small enough to hold dense."""
    width = max(1, _CHUNK_ENTRIES // X.shape[0])
    return [columns[start : start + width] for start in range(0, len(columns), width)]


def precise_residual(X: Design, y: Floats, coef: Floats) -> Floats:
    """y − Xb, right to its last digits however much the terms cancel."""
    high, low = y, np.zeros_like(y)
    for columns in column_chunks(X, np.flatnonzero(coef.reshape(len(coef), -1).any(axis=1))):
        large, small = _dot(dense_columns(X, columns), coef[columns])
        high, lost = two_sum(high, -large)
        low += lost - small
    return high + low


def precise_correlation(X: Design, columns: Integers, high: Floats, low: Floats) -> Floats:
    """Xᵀ(high + low) for some columns, right to its last digits however much the terms cancel."""
    parts = [np.empty((0, *high.shape[1:]))]
    for chunk in column_chunks(X, columns):
        rows = dense_columns(X, chunk).T
        large, small = _dot(rows, high)
        parts.append(large + (small + rows @ low))
    return np.concatenate(parts)
