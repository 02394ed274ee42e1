"""Hypothesis strategies for each objective."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from lassoproof import ConstrainedProblem, Objective, Problem, ScaledProblem, ScoreProblem
from lassoproof.arrays import Floats, Integers
from lassoproof.properties.families import FLOAT64, family_of
from lassoproof.properties.generation.designs import (
    MAX_COLUMNS,
    MAX_ROWS,
    draw_family,
    draw_regression,
    generator,
    pick,
    small_integers,
)
from lassoproof.properties.posing import typical_lam

P = TypeVar("P", bound=Objective)

QS = (1.0, 2.0, math.inf, 1.0, 2.0, math.inf, 1.5, 3.0, 1.5, 3.0, 1.01, 1.99, 2.01, 100.0)
#: Either side of lam_max, where a test for zero is easily off.
EDGE = (1 - 1e-9, 1 + 1e-9, 0.5)
#: Values of lam, as shares of lam_max.
LAM_SHARES = (0.5, 0.25, 0.1, 0.5, 0.25, 0.1, 0.75, 0.9, 0.99, 0.05, 0.05, 0.02, 0.01, 0.003, 1.0, 1.5, *EDGE)
TINY_LAM_SHARES = (0.0, 0.0, 1e-4, 1e-5, 2e-6)


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    families: Sequence[str] = FLOAT64,
    qs: Sequence[float] = QS,
    groups: bool = True,
    weights: bool = True,
    responses: int | None = None,
    max_rows: int = MAX_ROWS,
    max_columns: int = MAX_COLUMNS,
) -> Problem:
    """Draw penalised ℓ1-ℓq problems, with lam from 0 to above lam_max.

    Parameters
    ----------
    families : list of str, optional
        The families to keep to: some of "ordinary", "ties", "rank-deficient", "extreme-penalty" and "extreme-scale".
    qs : list of float, optional
        The values of q to draw from.
    groups, weights : bool, default True
        False leaves each column in a group of its own, or the weights at their default.
    responses : int, optional
        The number of columns of y. By default y is a vector.
    max_rows, max_columns : int, default 60 and 120

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `Problem`.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.penalty.q for drawn in sample(problems(qs=[2]), 5, seed=0)}
    {2.0}
    """
    family = draw_family(draw, families)
    X, y = draw_regression(draw, family, max_rows, max_columns, (responses,) if responses else ())
    penalty = _draw_penalty(draw, family, X.shape[1], qs, groups, weights)
    if family in ("ties", "rank-deficient") and pick(draw, (False, False, False, True)):
        _idle_one_column_a_group(draw, X, y, penalty["groups"], orthogonal=family == "ties")
    return _within(families, _at_some_lam(draw, family, lambda lam: Problem(X, y, lam, **penalty)))


def simultaneous_problems(**options: Any) -> st.SearchStrategy[Problem]:
    """Draw simultaneous Lasso problems, of one to four responses.

    Parameters
    ----------
    **options
        Those of `problems`.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `Problem`, with y of n × k.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.y.ndim for drawn in sample(simultaneous_problems(max_rows=5), 5, seed=0)}
    {2}
    """
    return st.one_of([problems(responses=k, **options) for k in (2, 3, 1, 4)])


@st.composite
def constrained_problems(
    draw: st.DrawFn, /, *, families: Sequence[str] = FLOAT64, **options: Any
) -> ConstrainedProblem:
    """Draw constrained problems, with a radius from 0 to past that of least squares.

    Parameters
    ----------
    families : list of str, optional
        The families to keep to: some of "ordinary", "ties", "rank-deficient", "extreme-penalty" and "extreme-scale".
    **options
        Those of `problems`.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `ConstrainedProblem`.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.radius >= 0 for drawn in sample(constrained_problems(max_rows=5), 5, seed=0)}
    {True}
    """
    base = draw(problems(families=families, **options))
    X, penalty = np.asarray(base.X), base.penalty
    least_squares = np.linalg.lstsq(X * np.isfinite(penalty.weights)[penalty.index], base.y)[0]
    least_squares[np.isinf(penalty.weights)[penalty.index]] = 0.0
    radius = _short(pick(draw, (0.5, 0.25, 0.1, 0.5, 0.25, 0.75, 0.01, 1.0, 2.0, 0.0)) * penalty.value(least_squares))
    problem = ConstrainedProblem(X, base.y, radius, q=penalty.q, groups=penalty.index, weights=penalty.weights)
    return _within(families, problem)


@st.composite
def scaled_problems(
    draw: st.DrawFn, *, families: Sequence[str] = FLOAT64, max_rows: int = MAX_ROWS, max_columns: int = MAX_COLUMNS
) -> ScaledProblem:
    """Draw scaled Lasso problems, among them those whose fit interpolates.

    Parameters
    ----------
    families : list of str, optional
        The families to keep to: some of "ordinary", "ties", "rank-deficient", "extreme-penalty" and "extreme-scale".
    max_rows, max_columns : int, default 60 and 120

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `ScaledProblem`.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.p for drawn in sample(scaled_problems(max_columns=1), 5, seed=0)}
    {1}
    """
    family = draw_family(draw, families)
    X, y = draw_regression(draw, family, max_rows, max_columns)
    return _within(families, _at_some_lam(draw, family, lambda lam0: ScaledProblem(X, y, lam0)))


@st.composite
def score_problems(
    draw: st.DrawFn,
    *,
    families: Sequence[str] = FLOAT64,
    scaled: bool | None = None,
    max_rows: int = MAX_ROWS,
    max_columns: int = MAX_COLUMNS,
) -> ScoreProblem:
    """Draw score Lasso problems, with an `a` of one entry, tied, sparse or dense.

    Parameters
    ----------
    families : list of str, optional
        The families to keep to: some of "ordinary", "ties", "rank-deficient", "extreme-penalty" and "extreme-scale".
    scaled : bool, optional
        Whether they have `lam0` in place of `lam`. By default some do.
    max_rows, max_columns : int, default 60 and 120

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `ScoreProblem`.

    Raises
    ------
    ValueError
        When drawn from, if a family is unknown.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.lam for drawn in sample(score_problems(scaled=True), 5, seed=0)}
    {None}
    """
    family = draw_family(draw, families)
    X = draw_regression(draw, family, max_rows, max_columns)[0]
    p = X.shape[1]
    a = np.zeros(p)
    match pick(draw, ("one", "tied", "dense", "sparse")):
        case "tied":
            a = small_integers(draw, (p,))
        case "dense" | "sparse" as kind:
            rng = generator(draw)
            a = np.round(rng.standard_normal(p), 2) * (rng.random(p) < (1.0 if kind == "dense" else 0.3))
    if not a.any():
        a[draw(st.integers(0, p - 1))] = 1.0
    if family == "extreme-scale":
        a *= pick(draw, (1.0, 1e-6, 1e6))
    tuning = "lam0" if (pick(draw, (False, True)) if scaled is None else scaled) else "lam"
    return _within(families, _at_some_lam(draw, family, lambda lam: ScoreProblem(X, a, **{tuning: lam})))


@st.composite
def orthonormal_problems(
    draw: st.DrawFn, *, qs: Sequence[float] = QS, groups: bool = True, weights: bool = True
) -> Problem:
    """Draw penalised problems with XᵀX = nI, whose optimum has a closed form.

    Parameters
    ----------
    qs : list of float, optional
        The values of q to draw from.
    groups, weights : bool, default True
        False leaves each column in a group of its own, or the weights at their default.

    Returns
    -------
    hypothesis.strategies.SearchStrategy
        Of `Problem`.

    Examples
    --------
    >>> from lassoproof.properties.generation.sampling import sample
    >>> {drawn.p <= drawn.n for drawn in sample(orthonormal_problems(), 5, seed=0)}
    {True}
    """
    n = draw(st.integers(1, 8))
    p = draw(st.integers(1, n))
    if pick(draw, (True, False)):
        basis, y = np.eye(n, p), small_integers(draw, (n,))
    else:
        rng = generator(draw)
        basis, y = np.linalg.qr(rng.standard_normal((n, p))).Q, np.round(rng.standard_normal(n), 2)
    penalty = _draw_penalty(draw, "ordinary", p, qs, groups, weights)
    return _at_some_lam(draw, "ordinary", lambda lam: Problem(math.sqrt(n) * basis, y, lam, **penalty))


def _draw_penalty(
    draw: st.DrawFn, family: str, p: int, qs: Sequence[float], groups: bool, weights: bool
) -> dict[str, Any]:
    labels = _draw_groups(draw, p) if groups else np.arange(p)
    penalty = {"q": pick(draw, qs), "groups": labels}
    if weights and pick(draw, (False, True)):
        values = [1.0, 2.0, 0.5, 4.0]
        if family in ("rank-deficient", "extreme-penalty"):
            values += pick(draw, ([0.0, 0.0, 0.0], [0.0, math.inf]))
        count = labels.max() + 1
        few = count <= 4
        penalty["weights"] = (
            [pick(draw, values) for _ in range(count)] if few else generator(draw).choice(values, count)
        )
    return penalty


def _draw_groups(draw: st.DrawFn, p: int) -> Integers:
    layout = pick(draw, ("single", "even", "even", "uneven", "uneven", "scattered", "scattered"))
    if layout == "single":
        return np.arange(p)
    size = pick(draw, (2, 3, 2, 5, 12))
    if layout == "even":
        return np.arange(p) // size
    labels = generator(draw).integers(0, p // size + 1, p)
    return np.unique(np.sort(labels) if layout == "uneven" else labels, return_inverse=True)[1]


def _idle_one_column_a_group(draw: st.DrawFn, X: Floats, y: Floats, labels: Integers, orthogonal: bool) -> None:
    """Put an exact zero first or last in active groups, by a column that is zero, or orthogonal to y and the rest."""
    end = pick(draw, (0, 0, -1))
    columns = [np.flatnonzero(labels == group)[end] for group in np.flatnonzero(np.bincount(labels) > 1)]
    if orthogonal:  # Each takes a row to itself.
        columns = columns[: len(X) // 2]
        X[: len(columns)] = y[: len(columns)] = 0.0
    X[:, columns] = 2 * np.eye(len(X), len(columns)) if orthogonal else 0.0


def _at_some_lam(draw: st.DrawFn, family: str, at: Callable[[float], P]) -> P:
    problem = at(0.0)
    tiny = family == "extreme-penalty" and problem.penalty.weights.all()
    share = pick(draw, TINY_LAM_SHARES if tiny else LAM_SHARES + TINY_LAM_SHARES[1:3] * (family == "rank-deficient"))
    lam_max = typical_lam(problem)
    return at(share * lam_max if abs(share - 1) < 1e-3 else _short(share * lam_max))


def _short(value: float) -> float:
    return float(f"{value:.3g}")


def _within(families: Sequence[str], problem: P) -> P:
    """A draw aims at one family but may land in another, as when small integers make a column of zeros."""
    assume(set(families) == set(FLOAT64) or family_of(problem) in families)
    return problem
