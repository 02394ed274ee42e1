"""The inputs that solvers are timed on. Dense X is C-ordered, as NumPy and pandas users hold it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof import Problem
from lassoproof.arrays import Design, Floats, Integers, column_norms
from lassoproof.inference.paper import lasso_level
from lassoproof.inference.scenarios import Scenario

PATH_STEPS = 100
#: Data with a smaller share of non-zeros are held sparse.
SPARSE_BELOW = 0.05


@dataclass(frozen=True, eq=False)
class Workload:
    """What a solver is timed on: `Problem(X, y, lam, q=q, groups=groups)` for each of `lams`.

    Parameters
    ----------
    X : array or CSC matrix of shape (n, p)
    y : array of shape (n,) or (n, k)
    lams : array
        They fall.
    q : float, default 1
    groups : array of int, optional
        A group's columns are side by side.

    Examples
    --------
    >>> Workload(np.eye(2), np.array([4.0, 1.0]), np.zeros(1)).down_to(0.5, steps=2).lams
    array([2., 1.])
    """

    X: Design
    y: Floats
    lams: Floats
    q: float = 1.0
    groups: Integers | None = None

    def problem(self, lam: float) -> Problem:
        """Its problem at one lam."""
        return Problem(self.X, self.y, lam, q=self.q, groups=self.groups)

    def down_to(self, ratio: float, steps: int = 1) -> "Workload":
        """With `steps` lams that fall geometrically from lam_max to ratio·lam_max, or with that last one alone."""
        ratios = np.geomspace(1, ratio, steps) if steps > 1 else np.array([ratio])
        return replace(self, lams=self.problem(0.0).lam_max * ratios)

    def miniature(self) -> "Workload":
        """A tiny workload of the same kind, on which a solver compiles and loads what it needs."""
        rng = np.random.default_rng(0)
        X, y = rng.standard_normal((20, 30)), rng.standard_normal((20, *self.y.shape[1:]))
        groups = None if self.groups is None else np.arange(30) // 3
        small = Workload(sp.csc_array(X) if sp.issparse(self.X) else X, y, self.lams, self.q, groups)
        return small.down_to(0.05, min(len(self.lams), 3))


def ar_design(rng: np.random.Generator, n: int, p: int, rho: float) -> Floats:
    """Gaussian rows with covariance rho^|i−j|."""
    return Scenario(n, p, 0, rho=rho).design(rng)


def sparse_design(rng: np.random.Generator, n: int, p: int, per_column: int) -> Design:
    rows, columns = rng.integers(n, size=p * per_column), np.repeat(np.arange(p), per_column)
    places = (rows.astype(np.int32), columns.astype(np.int32))  # Most peers refuse 64-bit indices.
    return sp.csc_array((rng.standard_normal(p * per_column), places), shape=(n, p))


def planted(
    design: Callable[[np.random.Generator], Design],
    active: int,
    ratio: float,
    rng: np.random.Generator,
    *,
    steps: int = 1,
    size: int = 1,
    q: float = 1.0,
    responses: tuple[int, ...] = (),
) -> Workload:
    """`active` true groups of `size` columns, at a signal-to-noise ratio of 3."""
    X = design(rng)
    p = X.shape[1]
    beta = np.zeros((p // size, size, *responses))
    beta[rng.choice(p // size, active, replace=False)] = rng.standard_normal((active, size, *responses))
    signal = X @ beta.reshape(p, *responses)
    y = signal + rng.standard_normal(signal.shape) * signal.std() / math.sqrt(3)
    return Workload(X, y, np.zeros(1), q, np.arange(p) // size if size > 1 else None).down_to(ratio, steps)


def figure_one(rng: np.random.Generator) -> Workload:
    """The simulation behind Bellec and Zhang's Figure 1."""
    n, p, s = 4000, 6000, 120
    X = rng.standard_normal((n, p))
    y = X[:, :s].sum(axis=1) + rng.standard_normal(n)
    return Workload(X, y, np.array([lasso_level(n, p, s)]))


def _ar(n: int, p: int, rho: float, active: int, ratio: float, **more: Any) -> Callable[..., Workload]:
    return partial(planted, partial(ar_design, n=n, p=p, rho=rho), active, ratio, **more)


#: One problem at growing sizes, for the plot of time against size.
LADDER = {f"columns-{p}": _ar(100, p, 0.6, 10, 0.1) for p in (100, 300, 1000, 3000)}
WORKLOADS: dict[str, Callable[[np.random.Generator], Workload]] = {
    "lasso-tiny": _ar(30, 60, 0.5, 5, 0.05),
    "lasso-figure-one": figure_one,
    "lasso-wide": _ar(500, 20_000, 0.6, 50, 0.05),
    "lasso-correlated": _ar(300, 3000, 0.95, 30, 0.01),
    "lasso-wide-path": _ar(500, 10_000, 0.6, 50, 0.01, steps=PATH_STEPS),
    "lasso-tall-path": _ar(20_000, 500, 0.8, 50, 0.001, steps=PATH_STEPS),
    "lasso-sparse": partial(planted, partial(sparse_design, n=20_000, p=200_000, per_column=20), 500, 0.1),
    "group-2": _ar(500, 10_000, 0.6, 15, 0.05, size=5, q=2.0),
    "group-2-path": _ar(300, 10_000, 0.8, 10, 0.02, steps=PATH_STEPS, size=10, q=2.0),
    "group-1.5": _ar(200, 1000, 0.6, 8, 0.1, size=5, q=1.5),
    "group-3": _ar(200, 1000, 0.6, 8, 0.1, size=5, q=3.0),
    "group-inf": _ar(200, 1000, 0.6, 8, 0.1, size=5, q=math.inf),
    "simultaneous-2": _ar(300, 5000, 0.6, 30, 0.05, q=2.0, responses=(10,)),
    **LADDER,
}


def generate(name: str, seed: int = 0) -> Workload:
    """Make one of the named workloads.

    Parameters
    ----------
    name : str
        A key of `WORKLOADS`.
    seed : int, default 0

    Returns
    -------
    Workload

    Raises
    ------
    KeyError
        If there is no such workload.

    Examples
    --------
    >>> generate("lasso-tiny").X.shape
    (30, 60)
    """
    return WORKLOADS[name](np.random.default_rng(seed))


def from_data(X: Design, y: Floats, groups: Integers | None = None) -> Workload:
    """Make a path of 100 lams on standardised data, down to lam_max/100 or, with n > p, lam_max/1000.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, p)
        Sparse columns are scaled but not centred.
    y : array of shape (n,)
    groups : array of int, optional
        With groups, q is 2.

    Returns
    -------
    Workload

    Raises
    ------
    ValueError
        If no column is correlated with y.

    Examples
    --------
    >>> len(from_data(np.array([[1.0, 0], [2, 1], [4, 1]]), np.array([1.0, 2, 5])).lams)
    100
    """
    n, p = X.shape
    if groups is not None:
        order = np.argsort(groups, kind="stable")
        X, groups = X[:, order], groups[order]
    if isinstance(X, np.ndarray) and np.count_nonzero(X) >= SPARSE_BELOW * X.size:
        X = np.ascontiguousarray(np.where(np.ptp(X, axis=0) > 0, X - X.mean(axis=0), 0.0))
        y = y - y.mean() if np.ptp(y) > 0 else np.zeros(n)
    else:
        X = sp.csc_array(X)
    norms = column_norms(X)
    scales = math.sqrt(n) / np.where(norms > 0, norms, 1.0)
    X = X * scales if isinstance(X, np.ndarray) else sp.csc_array(X @ sp.diags_array(scales))
    workload = Workload(X, y, np.zeros(1), 1.0 if groups is None else 2.0, groups)
    workload = workload.down_to(0.001 if n > p else 0.01, PATH_STEPS)
    if workload.lams[0] == 0:
        raise ValueError("there is nothing to time: no column is correlated with the target, so every solution is zero")
    return workload
