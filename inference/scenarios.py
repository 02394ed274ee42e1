"""Simulated linear models with a known truth, for measuring pivots and coverage."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import scipy.linalg

from lassoproof.arrays import Booleans, Floats, Integers
from lassoproof.inference.paper import Direction


class Draw(NamedTuple):
    """One sample of y = Xβ + noise.

    Attributes
    ----------
    X, y, beta, noise : ndarray
        The design, the response, the true coefficients and the noise.

    Examples
    --------
    >>> draw = Scenario(n=20, p=4, s=2).draw(np.random.default_rng(0))
    >>> np.allclose(draw.y, draw.X @ draw.beta + draw.noise)
    True
    """

    X: Floats
    y: Floats
    beta: Floats
    noise: Floats


@dataclass(frozen=True)
class Scenario:
    """Gaussian rows with unit variances, a sparse β, and noise of variance 1.

    Attributes
    ----------
    n, p, s : int
        The numbers of rows, of columns and of non-zero coefficients.
    rho : float, default 0
        The correlation of neighbouring columns.
    correlation : {"ar", "equi"}, default "ar"
        Whether Σ_jk is rho^|j − k|, or rho for all j ≠ k.
    amplitude : float, default 1
        The size of each non-zero coefficient.
    spread : bool, default False
        Whether the support is evenly spaced, or the first s columns.
    mixed_signs : bool, default False
        Whether the signs are +, +, − in turn, or all positive.
    noise_df : float, optional
        The degrees of freedom of t-distributed noise. By default the noise is Gaussian.

    Examples
    --------
    >>> scenario = Scenario(n=20, p=4, s=2, spread=True)
    >>> X, y, beta, noise = scenario.draw(np.random.default_rng(0))
    >>> X.shape, beta.tolist()
    ((20, 4), [1.0, 0.0, 1.0, 0.0])
    """

    n: int
    p: int
    s: int
    rho: float = 0.0
    correlation: Literal["ar", "equi"] = "ar"
    amplitude: float = 1.0
    spread: bool = False
    mixed_signs: bool = False
    noise_df: float | None = None

    def __str__(self) -> str:
        signal = f"β = {'±' if self.mixed_signs else ''}{self.amplitude:g}{' spread' if self.spread else ''}"
        noise = f", t{self.noise_df:g} noise" if self.noise_df else ""
        return f"n = {self.n}, p = {self.p}, s = {self.s}, {self.covariance_name}, {signal}{noise}"

    @property
    def covariance_name(self) -> str:
        """Σ in a few letters, such as "AR 0.9"."""
        return f"{'AR' if self.correlation == 'ar' else 'equi'} {self.rho:g}" if self.rho else "Σ = I"

    @property
    def beta(self) -> Floats:
        """The true coefficients."""
        order = np.arange(self.s)
        beta = np.zeros(self.p)
        signs = np.where(self.mixed_signs & (order % 3 == 2), -1, 1)
        beta[order * self.p // max(self.s, 1) if self.spread else order] = self.amplitude * signs
        return beta

    @property
    def neighbours(self) -> Booleans:
        """The zero coefficients beside a non-zero, which a correlated design makes the hardest zeros to cover."""
        support = np.pad(self.beta != 0, 1)
        return np.asarray((support[:-2] | support[2:]) & ~support[1:-1])

    @property
    def Sigma(self) -> Floats:
        """The covariance of a row."""
        lags = np.arange(self.p)
        return scipy.linalg.toeplitz(float(self.rho) ** (lags if self.correlation == "ar" else np.minimum(lags, 1)))

    def direction(self, a: Floats) -> Direction:
        """The contrast `a` under this scenario's Σ.

        Parameters
        ----------
        a : ndarray
            One contrast, or a row for each of several.

        Returns
        -------
        Direction
        """
        return Direction.of(a, self.Sigma) if self.rho else Direction(a, a)

    def design(self, rng: np.random.Generator) -> Floats:
        """Draw X alone.

        Parameters
        ----------
        rng : numpy.random.Generator

        Returns
        -------
        ndarray of shape (n, p)
        """
        X = rng.standard_normal((self.n, self.p))
        if self.rho and self.correlation == "equi":
            X = math.sqrt(1 - self.rho) * X + math.sqrt(self.rho) * rng.standard_normal((self.n, 1))
        elif self.rho:
            X[:, 1:] *= math.sqrt(1 - self.rho**2)
            for j in range(1, self.p):
                X[:, j] += self.rho * X[:, j - 1]
        return X

    def draw(self, rng: np.random.Generator) -> Draw:
        """Draw one sample.

        Parameters
        ----------
        rng : numpy.random.Generator

        Returns
        -------
        Draw
        """
        X, beta = self.design(rng), self.beta
        if self.noise_df is None:
            noise = rng.standard_normal(self.n)
        else:
            noise = rng.standard_t(self.noise_df, self.n) * math.sqrt(1 - 2 / self.noise_df)
        return Draw(X, X @ beta + noise, beta, noise)


@dataclass(frozen=True)
class Controls:
    """The columns that stand beside a treatment.

    Attributes
    ----------
    name : str
        What tables call them.
    design : callable
        It takes a generator, and returns the columns.

    Examples
    --------
    >>> Controls.simulated(200, 300, rho=0.5).name
    '200 × 300, AR 0.5'
    """

    name: str
    design: Callable[[np.random.Generator], Floats]

    @classmethod
    def simulated(cls, n: int, p: int, rho: float = 0.0) -> "Controls":
        """Gaussian columns, drawn anew each time.

        Parameters
        ----------
        n, p, rho
            As in `Scenario`.

        Returns
        -------
        Controls
        """
        scenario = Scenario(n, p, 0, rho=rho)
        return cls(f"{n} × {p}, {scenario.covariance_name}", scenario.design)

    @classmethod
    def fixed(cls, name: str, X: Floats) -> "Controls":
        """Your own columns, standardised, and the same in every draw.

        Parameters
        ----------
        name : str
        X : ndarray of shape (n, p)
            No column may be constant.

        Returns
        -------
        Controls
        """
        standardised = (X - X.mean(axis=0)) / X.std(axis=0)
        return cls(name, lambda rng: standardised)


@dataclass(frozen=True)
class Confounded:
    """Column 0 is a treatment of no effect. It and y depend on the same controls, all of which are in X.

    Attributes
    ----------
    controls : Controls
        The other columns.
    s : int
        How many of them, chosen at random, both depend on.
    size : float
        The coefficient of each, in the treatment and in y.

    Examples
    --------
    >>> draw = Confounded(Controls.simulated(50, 60), s=5, size=0.3).draw(np.random.default_rng(0))
    >>> draw.X.shape, float(draw.beta[0]), int(np.count_nonzero(draw.beta))
    ((50, 61), 0.0, 5)
    """

    controls: Controls
    s: int
    size: float

    def __str__(self) -> str:
        return f"{self.controls.name}, {self.s} confounders of {self.size:g}"

    def draw(self, rng: np.random.Generator) -> Draw:
        """Draw one sample.

        Parameters
        ----------
        rng : numpy.random.Generator

        Returns
        -------
        Draw
        """
        controls = self.controls.design(rng)
        (n, p), beta = controls.shape, np.zeros(controls.shape[1] + 1)
        beta[1 + rng.choice(p, self.s, replace=False)] = self.size
        shared, noise = controls @ beta[1:], rng.standard_normal(len(controls))
        return Draw(np.column_stack([shared + rng.standard_normal(n), controls]), shared + noise, beta, noise)


@dataclass(frozen=True)
class UnequalNoise:
    """Column 0 marks a treated group, whose noise differs but whose mean does not. y depends on three controls.

    Attributes
    ----------
    controls : Controls
        The other columns.
    share : float, default 0.1
        The share of the rows that are treated.
    factor : float, default 3
        The standard deviation of their noise. That of the others is 1.

    Examples
    --------
    >>> draw = UnequalNoise(Controls.simulated(50, 60)).draw(np.random.default_rng(0))
    >>> int(draw.X[:, 0].sum())
    5
    """

    controls: Controls
    share: float = 0.1
    factor: float = 3.0

    def __str__(self) -> str:
        return f"{self.controls.name}, {self.share:.0%} treated with {self.factor:g} times the noise"

    def draw(self, rng: np.random.Generator) -> Draw:
        """Draw one sample.

        Parameters
        ----------
        rng : numpy.random.Generator

        Returns
        -------
        Draw
        """
        controls = self.controls.design(rng)
        n, p = controls.shape
        treated, beta = rng.permutation(n) < self.share * n, _three_controls(p)
        X, noise = np.column_stack([treated, controls]), np.where(treated, self.factor, 1) * rng.standard_normal(n)
        return Draw(X, X @ beta + noise, beta, noise)


@dataclass(frozen=True)
class Clustered:
    """Runs of rows share part of their noise and controls, and all of column 0, a treatment of no effect.

    Half of the clusters are treated, and y depends on three controls.

    Attributes
    ----------
    controls : Controls
        The other columns, before each cluster's share is mixed in. They must be drawn anew each time.
    size : int, default 5
        The number of rows in a cluster.
    shared : float, default 0.5
        The correlation of two rows of a cluster, in the noise and in each control.

    Examples
    --------
    >>> Clustered(Controls.simulated(6, 3), size=2).clusters(6).tolist()
    [0, 0, 1, 1, 2, 2]
    """

    controls: Controls
    size: int = 5
    shared: float = 0.5

    def __str__(self) -> str:
        return f"{self.controls.name}, clusters of {self.size} with correlation {self.shared:g}"

    def clusters(self, n: int) -> Integers:
        """Each row's cluster.

        Parameters
        ----------
        n : int
            The number of rows.

        Returns
        -------
        ndarray of shape (n,)
        """
        return np.arange(n) // self.size

    def draw(self, rng: np.random.Generator) -> Draw:
        """Draw one sample.

        Parameters
        ----------
        rng : numpy.random.Generator

        Returns
        -------
        Draw
        """
        own, common = self.controls.design(rng), self.controls.design(rng)
        (n, p), clusters = own.shape, self.clusters(len(own))

        def mixed(own: Floats, common: Floats) -> Floats:
            return math.sqrt(1 - self.shared) * own + math.sqrt(self.shared) * common[clusters]

        X = np.column_stack([clusters % 2, mixed(own, common)])
        beta, noise = _three_controls(p), mixed(*rng.standard_normal((2, n)))
        return Draw(X, X @ beta + noise, beta, noise)


def _three_controls(p: int) -> Floats:
    return np.isin(np.arange(p + 1), [1, 2, 3]).astype(np.float64)
