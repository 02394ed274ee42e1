"""The Q-restricted score Lasso: Bellec and Zhang (2.20)-(2.22)."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import Design, Floats, dense_columns, length
from lassoproof.immutable import read_only
from lassoproof.penalties.group_norm import Penalty
from lassoproof.precise import precise_residual
from lassoproof.problems.objective import DualPoint, Objective
from lassoproof.validation import as_design, as_number, as_shaped, require_aligned, require_finite, require_scale


class ScoreProblem(Objective):
    """The regression whose residual z − Xγ is the score that de-biases the contrast aᵀβ.

    It minimises ‖z − Xγ‖²/(2n) + lam ‖γ‖₁ over γ = Qb, which is to say over aᵀγ = 0. With j the first argmax of |a|,
    u = e_j/a_j, Q = I − uaᵀ and z = Xu.

    Parameters
    ----------
    X
        As for `Problem`.
    a : array of shape (p,)
        The contrast, which must not be zero.
    lam : float, optional
        The strength of the penalty.
    lam0 : float, optional
        Give this in place of `lam` for the scaled form of Bellec and Zhang's Proposition 2.4 (i).

    Attributes
    ----------
    a, lam, lam0
        As given.
    j : int
        The column that stands for the contrast.
    u : ndarray of shape (p,)
        The direction e_j/a_j.
    z : ndarray of shape (n,)
        Xu, which is also `y`. The other attributes are those of every `Objective`.

    Raises
    ------
    ValueError
        If an argument is not valid. The message names it.

    Examples
    --------
    >>> from lassoproof import ScoreProblem
    >>> problem = ScoreProblem([[1, 2], [3, 4]], a=[2, 1], lam=0.1)
    >>> problem.z.tolist(), problem.Q([5, 2]).tolist()
    ([0.5, 1.5], [-1.0, 2.0])
    """

    a: Floats
    lam: float | None
    lam0: float | None
    j: int
    u: Floats
    z: Floats

    def __init__(self, X: Any, a: Any, lam: float | None = None, *, lam0: float | None = None) -> None:
        require_aligned(X, a=a)
        X = as_design(X)
        self._set(a=read_only(as_shaped("a", a, (X.shape[1],)).copy()))
        if not self.a.any():
            raise ValueError("a is zero, so it names no contrast")
        if (lam is None) == (lam0 is None):
            raise ValueError("give either lam, for the Lasso, or lam0, for the scaled form")
        self._set(lam=None if lam is None else as_number("lam", lam))
        self._set(lam0=None if lam0 is None else as_number("lam0", lam0))
        j, u = int(np.argmax(np.abs(self.a))), np.zeros_like(self.a)
        u[j] = 1 / self.a[j]
        self._set(j=j, u=read_only(u), z=dense_columns(X, np.array([j]))[:, 0] / self.a[j])
        if not np.isfinite(self.z).all():
            require_finite("X", X)
        require_scale("z = Xu", self.z)
        super().__init__(X, self.z, Penalty(X.shape[1]), self.lam or self.lam0 or 0.0, scaled=lam is None)

    def Q(self, b: Floats) -> Floats:
        """Qb, without forming Q.

        Parameters
        ----------
        b : array of shape (p,)

        Returns
        -------
        ndarray of shape (p,)
            The γ with aᵀγ = 0 that differs from b only at j.
        """
        gamma = np.array(b, dtype=np.float64)
        gamma[self.j] = 0.0  # The j-th entry cancels, so leave it out rather than subtract it.
        gamma[self.j] = -(self.a @ gamma) / self.a[self.j]
        return gamma

    def infeasibility(self, coef: Floats) -> float:
        return abs(float(self.a @ coef)) / max(1.0, float(np.abs(self.a) @ np.abs(coef)))

    @property
    def max_active(self) -> int:
        return self.n + 1

    @cached_property
    def constraint_row(self) -> Floats:
        """a, scaled so that its multiplier μ is no larger than about z: each column has |μ·row_j| ≤ |X_jᵀθ| + n·lam."""
        limit = self.strength * (self.n**0.5 if self.scaled else self.n / (length(self.z) or 1.0))
        room = np.maximum(self.column_norms, limit)
        bounded = (self.a != 0) & (room > 0)
        return float(np.min(room[bounded] / np.abs(self.a[bounded]))) * self.a if bounded.any() else self.a

    @cached_property
    def dual_design(self) -> Design:
        if isinstance(self.X, np.ndarray):
            return np.vstack([self.X, self.constraint_row])
        return sp.csc_array(sp.vstack([self.X, sp.csc_array(self.constraint_row[None])]))

    def with_multipliers(self, theta: Floats) -> Floats:
        """θ and the μ that minimises max_j |X_jᵀθ + μ·row_j|."""
        moved = self.constraint_row != 0
        slopes = np.abs(self.constraint_row[moved])
        offsets = np.asarray(self.X.T @ theta)[moved] * np.sign(self.constraint_row[moved])
        mu, height = 0.0, -np.inf
        while True:  # Cross the highest rising line with the highest falling one, until the crossing stops climbing.
            up, down = np.argmax(offsets + mu * slopes), np.argmin(offsets + mu * slopes)
            crossing = (offsets[up] * slopes[down] - offsets[down] * slopes[up]) / (slopes[up] + slopes[down])
            if not crossing > height:
                return np.append(theta, mu)
            mu, height = -(offsets[up] + offsets[down]) / (slopes[up] + slopes[down]), crossing

    def duality_gap(self, coef: Floats, residual: Floats, dual: DualPoint) -> float:
        violation = precise_residual(self.constraint_row[None], np.zeros(1), coef)[0]
        return super().duality_gap(coef, residual, dual) + abs(float(dual.theta[-1] * violation)) / self.n
