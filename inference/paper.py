"""Bellec and Zhang's de-biased estimators, numbered as in their paper.

Nothing here solves a problem: every function takes coefficients, so any solver can supply them.
A contrast `a` is one vector or a row for each of several, and scores follow it.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from lassoproof import ScoreProblem
from lassoproof.arrays import Floats


def lasso_level(
    n: int, p: int, k: int, sigma: float = 1.0, *, eta2: float = 1.01**-0.5, eta3: float = 1.01**0.5 - 1
) -> float:
    """The tuning (3.4). With k = s and the default constants it is the lam of Theorem 2.1.

    Parameters
    ----------
    n, p, k : int
        The numbers of rows and of columns, and the sparsity to tune for.
    sigma : float, default 1
        The standard deviation of the noise.
    eta2, eta3 : float
        The paper's η₂ and η₃.

    Returns
    -------
    float
        The lam of `Problem`.

    Examples
    --------
    >>> round(lasso_level(200, 300, k=20), 3)
    0.221
    """
    return (1 + eta3) / eta2 * sigma * math.sqrt(2 / n * math.log(8 * p / k))


def universal_lam(n: int, p: int) -> float:
    """λ_univ of (2.22).

    Parameters
    ----------
    n, p : int
        The numbers of rows and of columns.

    Returns
    -------
    float
        √(2 log(p)/n).

    Examples
    --------
    >>> round(universal_lam(200, 300), 3)
    0.239
    """
    return math.sqrt(2 / n * math.log(p))


@dataclass(frozen=True, eq=False)
class Fit:
    """A solver's answer with its adjustment `nu`: 0 for none, or `degrees_of_freedom(problem, coef)`.

    Attributes
    ----------
    X, y, coef : ndarray
        The design, the response and the answer b.
    nu : float
        The adjustment ν.

    Raises
    ------
    ValueError
        Unless 0 ≤ nu < n.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> fit.residual.tolist(), fit.adjustment
    ([1.0, 1.0], 1.0)
    """

    X: Floats
    y: Floats
    coef: Floats
    nu: float

    def __post_init__(self) -> None:
        if not 0 <= self.nu < self.n:
            raise ValueError(f"nu must lie in [0, n), but it is {self.nu:g} with n = {self.n}: use a larger lam")

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.y)

    @cached_property
    def residual(self) -> Floats:
        """y − Xb."""
        return self.y - self.X @ self.coef

    @property
    def adjustment(self) -> float:
        """1 − ν/n."""
        return 1 - self.nu / self.n


@dataclass(frozen=True, eq=False)
class Direction:
    """A contrast `a` under a known Σ, which enters only through `precision_a` = Σ⁻¹a.

    Attributes
    ----------
    a, precision_a : ndarray
        One contrast or a row for each, and Σ⁻¹a in the same shape.

    Examples
    --------
    >>> Direction.of([1.0, 0.0], 4 * np.eye(2)).C0.item()
    0.5
    """

    a: Floats
    precision_a: Floats

    @classmethod
    def of(cls, a: ArrayLike, Sigma: ArrayLike) -> "Direction":
        """Solve for Σ⁻¹a.

        Parameters
        ----------
        a : array
            One contrast, or a row for each.
        Sigma : array of shape (p, p)
            The covariance of a row of X.

        Returns
        -------
        Direction

        Raises
        ------
        numpy.linalg.LinAlgError
            If Sigma is not positive definite.
        """
        rows = np.asarray(a, dtype=float)
        return cls(rows, scipy.linalg.cho_solve(scipy.linalg.cho_factor(np.asarray(Sigma, dtype=float)), rows.T).T)

    @cached_property
    def C0(self) -> Floats:
        """‖Σ^(-1/2) a‖."""
        return np.sqrt(_dot(self.a, self.precision_a))

    @cached_property
    def u0(self) -> Floats:
        """The least favourable direction (1.6)."""
        return (self.precision_a.T / self.C0**2).T

    def score(self, X: Floats) -> Floats:
        """The ideal score z₀ = X u₀.

        Parameters
        ----------
        X : ndarray of shape (n, p)
            The design.

        Returns
        -------
        ndarray
            n numbers for each contrast.
        """
        return self.u0 @ X.T

    def information(self, sigma: float) -> Floats:
        """Fisher's information F_θ (1.7).

        Parameters
        ----------
        sigma : float
            The standard deviation of the noise.

        Returns
        -------
        ndarray
            A number for each contrast.
        """
        return 1 / (sigma * self.C0) ** 2


def one_step(fit: Fit, initial: Floats, score: Floats, z: Floats) -> Floats:
    """initial + ⟨score, y − Xb⟩ / ((1 − ν/n) ⟨score, z⟩), the form that (2.2), (2.9), (2.19) and (2.29) share."""
    return initial + score @ fit.residual / (fit.adjustment * _dot(score, z))


def known_estimate(fit: Fit, direction: Direction, u: Floats | None = None) -> Floats:
    """The estimator (2.2), or (2.9) for a `u` with ⟨u, a⟩ = 1.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.
    u : ndarray, optional
        A direction to use in place of u₀.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> known_estimate(fit, direction).item()
    3.0
    """
    z0 = direction.score(fit.X)
    return one_step(fit, direction.a @ fit.coef, z0, z0 if u is None else u @ fit.X.T)


def plug_in_estimate(fit: Fit, direction: Direction) -> Floats:
    """The estimator (2.8). With the identity for `a` it is the whole vector (2.7).

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> plug_in_estimate(fit, direction).item()
    2.5
    """
    return direction.a @ fit.coef + direction.precision_a @ (fit.X.T @ fit.residual) / (fit.n - fit.nu)


def score_problem(X: Floats, a: Floats, *, A: float = 2.01, tau: float | None = None) -> ScoreProblem:
    """The Lasso (2.22): scaled as in Proposition 2.4 (i), or with a given noise level `tau` as in (ii).

    For a = e_j it is the nodewise Lasso (2.30), where Corollary 2.7 takes A = 1.01.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The design.
    a : ndarray of shape (p,)
        The contrast.
    A : float, default 2.01
        The multiple of `universal_lam`.
    tau : float, optional
        The noise level of the regression, if it is known.

    Returns
    -------
    ScoreProblem

    Examples
    --------
    >>> round(score_problem(np.eye(4), np.eye(4)[0], A=1).strength, 3)
    0.833
    """
    lam0 = A * universal_lam(*X.shape)
    if tau is None:
        return ScoreProblem(X, a, lam0=lam0)
    return ScoreProblem(X, a, lam=tau * lam0)


def estimated_score(X: Floats, a: Floats, gamma: Floats) -> tuple[Floats, Floats]:
    """ẑ of (2.18) and z = Xu of (2.20), for one contrast and the solution `gamma` of its `score_problem`."""
    j = np.argmax(np.abs(a))
    z = X[:, j] / a[j]
    return z - X @ gamma, z


def score_estimate(fit: Fit, a: Floats, gamma: Floats) -> Floats:
    """The estimator (2.19), for one contrast and the solution `gamma` of its `score_problem`.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    a : ndarray of shape (p,)
        The contrast.
    gamma : ndarray of shape (p,)
        The solution of its `score_problem`.

    Returns
    -------
    float

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> score_estimate(fit, np.array([1.0, 0.0]), np.zeros(2)).item()
    3.0
    """
    return one_step(fit, a @ fit.coef, *estimated_score(fit.X, a, gamma))


def nodewise_estimates(fit: Fit, scores: Floats, columns: ArrayLike) -> Floats:
    """The estimators (2.29) of `columns`, from the residuals of their regressions (2.30), a row each.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    scores : ndarray of shape (k, n)
        The residuals.
    columns : array of k integers
        The columns that were regressed.

    Returns
    -------
    ndarray of shape (k,)

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> nodewise_estimates(fit, np.eye(2), [0, 1]).tolist()
    [3.0, 1.0]
    """
    index = np.asarray(columns)
    return one_step(fit, fit.coef[index], scores, fit.X[:, index].T)


def known_standard_error(fit: Fit, direction: Direction) -> Floats:
    """The standard error of (2.2). Unlike the paper's 1/√(nF) it includes the fit's own error.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> known_standard_error(fit, direction).item()
    1.0
    """
    z0 = direction.score(fit.X)
    squared_norm = _dot(z0, z0)
    return known_noise(fit, (z0 @ fit.residual) ** 2 / squared_norm, 1) / np.sqrt(squared_norm)


def known_noise(fit: Fit, explained: Floats, scores: int) -> Floats:
    """The noise that (2.2) sees, where regressing the residual on some `scores` takes `explained` from ‖r‖².

    That part is the fit's error in the contrast itself, which (2.2) corrects. A share ν/(n − ν) of it stays, because
    the fit absorbs ν/n of a score only on average.
    """
    variance = fit.residual @ fit.residual - explained * (1 - fit.nu / (fit.n - fit.nu))
    return np.sqrt(variance / (fit.n - scores)) / fit.adjustment


def pivot(fit: Fit, direction: Direction, beta: Floats, sigma: float = 1.0) -> Floats:
    """The left side of (2.3): √(nF) (1 − ν/n) (θ̂ − θ).

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.
    beta : ndarray of shape (p,)
        The true coefficients.
    sigma : float, default 1
        The standard deviation of the noise.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> round(pivot(fit, direction, np.array([2.5, 0.0])).item(), 3)
    0.707
    """
    error = known_estimate(fit, direction) - direction.a @ beta
    return np.sqrt(fit.n * direction.information(sigma)) * fit.adjustment * error


def studentised_pivot(fit: Fit, direction: Direction, beta: Floats) -> Floats:
    """θ̂ − θ over `known_standard_error`. It needs no σ, and is nearer to t_n than `pivot`.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.
    beta : ndarray of shape (p,)
        The true coefficients.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> studentised_pivot(fit, direction, np.array([2.5, 0.0])).item()
    0.5
    """
    return (known_estimate(fit, direction) - direction.a @ beta) / known_standard_error(fit, direction)


def t_statistic(X: Floats, noise: Floats, direction: Direction, sigma: float = 1.0) -> Floats:
    """T_n of Theorem 2.1, which has exactly the t distribution on n degrees of freedom.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The design.
    noise : ndarray of shape (n,)
        y − Xβ.
    direction : Direction
        The contrasts, and Σ.
    sigma : float, default 1
        The standard deviation of the noise.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> round(t_statistic(np.eye(2), np.array([0.5, 1.0]), Direction.of([1.0, 0.0], np.eye(2))).item(), 3)
    0.707
    """
    z0 = direction.score(X)
    return np.sqrt(len(X) * direction.information(sigma)) * (z0 @ noise) / _dot(z0, z0)


def remainder(fit: Fit, direction: Direction, beta: Floats, sigma: float = 1.0) -> Floats:
    """`pivot` − T_n, for any coefficients: −√(nF) (⟨a, h⟩ ν/n + ⟨z₀, XQ₀h⟩/‖z₀‖²) with h = b − β.

    Parameters
    ----------
    fit : Fit
        The data, the coefficients and their adjustment.
    direction : Direction
        The contrasts, and Σ.
    beta : ndarray of shape (p,)
        The true coefficients.
    sigma : float, default 1
        The standard deviation of the noise.

    Returns
    -------
    ndarray
        A number for each contrast.

    Examples
    --------
    >>> fit = Fit(np.eye(2), np.array([3.0, 1.0]), np.array([2.0, 0.0]), nu=0)
    >>> direction = Direction.of([1.0, 0.0], np.eye(2))
    >>> abs(remainder(fit, direction, np.array([2.5, 0.0])).item())
    0.0
    """
    z0, h = direction.score(fit.X), fit.coef - beta
    nuisance = z0 @ (fit.X @ h) / _dot(z0, z0) - direction.a @ h
    return -np.sqrt(fit.n * direction.information(sigma)) * (direction.a @ h * fit.nu / fit.n + nuisance)


def _dot(left: Floats, right: Floats) -> Floats:
    product: Floats = np.vecdot(left, right)
    return product
