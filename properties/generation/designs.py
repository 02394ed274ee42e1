"""Hypothesis strategies for X and y. The first choice of each list is the simplest, which is where shrinking ends."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from hypothesis import strategies as st

from lassoproof.arrays import Floats
from lassoproof.properties.families import FLOAT64

T = TypeVar("T")

MAX_ROWS, MAX_COLUMNS = 60, 120
#: Arrays up to this size are drawn entry by entry, so that each entry shrinks. Larger ones come from a seed.
SMALL = 16
#: The least and the most (rows, columns) of each size of design.
TINY, MEDIUM, LARGE = ((1, 1), (4, 4)), ((4, 3), (16, 24)), ((15, 51), (math.inf, math.inf))
TALL = ((30, 2), (math.inf, 20))
SIZES = (TINY,) * 10 + (MEDIUM,) * 7 + (TALL, LARGE, LARGE)
SHARES = {"ties": 5, "ordinary": 7, "rank-deficient": 3, "extreme-penalty": 2, "extreme-scale": 3}


def pick(draw: st.DrawFn, options: Sequence[T]) -> T:
    """One of the options. Repeat an option to make it more likely."""
    return options[draw(st.integers(0, len(options) - 1))]


def generator(draw: st.DrawFn) -> np.random.Generator:
    # Hypothesis shrinks towards fewer choices. These empty ones keep it from preferring a seed to a small array.
    for _ in range(2 * SMALL):
        draw(st.binary(max_size=0))
    return np.random.default_rng(draw(st.integers(0, 2**32 - 1)))


def draw_family(draw: st.DrawFn, families: Sequence[str]) -> str:
    if not families or not set(families) <= set(FLOAT64):
        raise ValueError(f"families must be some of {', '.join(FLOAT64)}, not {list(families)}")
    return pick(draw, [family for family, share in SHARES.items() if family in families for _ in range(share)])


@st.composite
def designs(
    draw: st.DrawFn, *, families: Sequence[str] = FLOAT64, max_rows: int = MAX_ROWS, max_columns: int = MAX_COLUMNS
) -> Floats:
    """Draw matrices X, wide and tall: small integers, correlated Gaussians, dependent columns and extreme scales.

    Parameters
    ----------
    families : list of str, optional
        The families to keep to: some of "ordinary", "ties", "rank-deficient", "extreme-penalty" and "extreme-scale".
    max_rows, max_columns : int, default 60 and 120

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of float64 arrays.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {len(drawn) for drawn in sample(designs(max_rows=1), 5, seed=0)}
    {1}
    """
    return draw_regression(draw, draw_family(draw, families), max_rows, max_columns)[0]


def draw_regression(
    draw: st.DrawFn, family: str, max_rows: int, max_columns: int, responses: tuple[int, ...] = ()
) -> tuple[Floats, Floats]:
    """X and y, aimed at a family. y has the shape (n, *responses)."""
    n, p = (
        draw(st.integers(min(least, limit), int(min(most, limit))))
        for least, most, limit in zip(*pick(draw, SIZES), (max_rows, max_columns), strict=True)
    )
    if family == "ties" or (family != "ordinary" and pick(draw, (True, False))):
        X, y = small_integers(draw, (n, p)), small_integers(draw, (n, *responses))
    else:
        X, y = _gaussian(draw, n, p, responses)
    if family == "rank-deficient":
        for _ in range(pick(draw, (1, 1, 2, 3))):
            _make_dependent(draw, X)
    if family == "extreme-scale":
        X, y = _rescaled(draw, X, y)
    return X + 0.0, y + 0.0  # Adding zero turns −0.0 into 0.0.


def small_integers(draw: st.DrawFn, shape: tuple[int, ...]) -> Floats:
    values = pick(draw, ((0, 1, -1, 2, -2), (0, 1, -1, 2, -2), (0, 1, -1), (1, -1), (0, 1)))
    if math.prod(shape) > SMALL:
        return generator(draw).choice(np.array(values, dtype=float), shape)
    return np.array([pick(draw, values) for _ in range(math.prod(shape))], dtype=float).reshape(shape)


def _gaussian(draw: st.DrawFn, n: int, p: int, responses: tuple[int, ...]) -> tuple[Floats, Floats]:
    """A sparse linear model, to two decimals. Columns may be correlated, uncentred, and of unequal norms."""
    rng, shared = generator(draw), pick(draw, (0.0, 0.0, 0.5, 0.9))
    X = math.sqrt(1 - shared) * rng.standard_normal((n, p)) + math.sqrt(shared) * rng.standard_normal((n, 1))
    X += pick(draw, (0.0, 0.0, 0.0, 1.0))
    if n > 8 and pick(draw, (False, False, False, True)):
        X *= rng.random((n, p)) < 0.5
    X *= pick(draw, (1.0, 4.0)) ** rng.uniform(-1, 1, p)
    beta = np.zeros((p, *responses))
    support = rng.permutation(p)[: pick(draw, (1, 3, 10, p))]
    beta[support] = rng.standard_normal((len(support), *responses))
    y = X @ beta + pick(draw, (1.0, 0.1)) * rng.standard_normal((n, *responses))
    return np.round(X, 2), np.round(y, 2)


def _make_dependent(draw: st.DrawFn, X: Floats) -> None:
    n, p = X.shape
    j, k = draw(st.integers(0, p - 1)), draw(st.integers(0, p - 1))
    match pick(draw, ("zero", "copy", "zero", "copy", "multiple", "sum", "row", "near", "near")):
        case "zero":
            X[:, j] = 0.0
        case "copy":
            X[:, j] = X[:, j - 1]
        case "multiple":
            X[:, j] = pick(draw, (-1.0, 2.0, 0.5)) * X[:, k]
        case "sum":
            X[:, j] = X[:, j - 1] + X[:, k]
        case "near":
            X[:, j] = X[:, j - 1] + pick(draw, (1e-3, 1e-4, 1e-5)) * small_integers(draw, (n,))
        case "row":
            X[-1] = X[0]


def _rescaled(draw: st.DrawFn, X: Floats, y: Floats) -> tuple[Floats, Floats]:
    scales = (1e-4, 1e4, 1e-6, 1e6, 1e-8, 1e8, 1e-6, 1e-8, 1e-8)  # Absolute tolerances fail at the small ones.
    match pick(draw, ("y", "y", "y", "y", "X", "X", "both", "columns", "zero")):
        case "y":
            return X, y * pick(draw, scales)
        case "X":
            return X * pick(draw, scales), y
        case "both":
            return X * pick(draw, scales), y * pick(draw, scales)
        case "columns":
            return X * 10.0 ** (2 * small_integers(draw, X.shape[1:])), y
    return X, np.zeros_like(y)
