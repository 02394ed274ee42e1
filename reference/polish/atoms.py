"""Atoms: the simplest vectors that a penalty is built from. Any b is a sum Σ α_i v_i of atoms, with α ≥ 0, whose
costs add up to its penalty. A residual θ is optimal at t = n·lam when no atom has ⟨Xv, θ⟩ > t·cost(v).
"""

import math

import numpy as np

from lassoproof import Objective
from lassoproof.arrays import EPS, Floats, Integers, dense_columns, length

#: A product ⟨x, θ⟩ is trusted to this share of ‖x‖‖θ‖.
ROUNDING = 2 * EPS
#: How many violated atoms are offered for one pass over X.
BATCH = 30


def signed_power(values: Floats, exponent: float) -> Floats:
    return np.asarray(np.sign(values) * np.abs(values) ** exponent)


def largest(scores: Floats, count: int) -> Integers:
    """Where the largest positive scores are."""
    best = np.argsort(-scores, kind="stable")[:count]
    return best[scores[best] > 0]


class GroupAtoms:
    """The atoms of Σ w_j ‖b_j‖_q: vectors on one group, with ‖v‖_q = 1 and the cost w_j.

    Several responses become one, on the block design. An excluded column becomes a column of zeros.
    """

    def __init__(self, problem: Objective, *, penalised: bool = True) -> None:
        penalty, k = problem.penalty, problem.penalty.responses
        weights, index = penalty.weights[penalty.index], np.repeat(penalty.index, k)
        allowed = np.isfinite(weights)
        self.X: Floats = np.asarray(np.kron(dense_columns(problem.X, np.arange(problem.p)) * allowed, np.eye(k)))
        self.y = problem.y.ravel()
        self.column_norms: Floats = np.linalg.norm(self.X, axis=0)
        weights = np.repeat(np.where(allowed & penalised, weights, 0.0), k)
        # Where a group's penalty is a sum over its coefficients, each is a group of its own.
        alone = (weights == 0) | (penalty.q == 1)
        labels = np.where(alone, -1 - np.arange(len(index)), index)
        _, first, self.index = np.unique(labels, return_index=True, return_inverse=True)
        self.weights: Floats = weights[first]
        self.q, self.dual_q = (1.0, math.inf) if len(first) == len(index) else (penalty.q, penalty.dual_q)

    def norms(self, values: Floats, q: float) -> Floats:
        """The q-norm of each group."""
        peaks, shares = self._shares(values)
        return peaks if q == math.inf else np.asarray(peaks * self.sums(np.abs(shares) ** q) ** (1 / q))

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.index, values), dtype=np.float64)

    def parts(self, coef: Floats) -> tuple[Floats, Floats]:
        """The atoms of coef's largest groups, a column each, and their costs."""
        coef = np.where(self.column_norms > 0, coef, 0.0)
        sizes = self.sums(np.abs(coef) * self.column_norms)
        return self._columns(self.unit(coef), largest(sizes - 1e-7 * sizes.max(), len(self.y)))

    def violated(self, residual: Floats, n_lam: float) -> tuple[Floats, Floats]:
        """The best atom of each of the most violated groups, net of rounding, and their costs."""
        correlation = self.X.T @ residual
        rounding = ROUNDING * length(residual) * self.column_norms
        correlation -= np.clip(correlation, -rounding, rounding)
        # Hölder's inequality is tight at this direction.
        best = self.unit(signed_power(self._shares(correlation)[1], 1 / (self.q - 1) if self.q > 1 else 0.0))
        excess = self.sums(best * correlation) - n_lam * self.weights
        return self._columns(best, largest(excess / self.sums(np.abs(best) * self.column_norms), BATCH))

    def _shares(self, values: Floats) -> tuple[Floats, Floats]:
        """Each group's largest size, and the values over it, whose powers neither overflow nor all vanish."""
        peaks = np.zeros_like(self.weights)
        np.maximum.at(peaks, self.index, np.abs(values))
        return peaks, values / np.where(peaks > 0, peaks, 1.0)[self.index]

    def unit(self, values: Floats) -> Floats:
        """Each group scaled to ‖·‖_q = 1, unless it is zero."""
        norms = self.norms(values, self.q)
        return values / np.where(norms > 0, norms, 1.0)[self.index]

    def _columns(self, directions: Floats, groups: Integers) -> tuple[Floats, Floats]:
        return directions[:, None] * (self.index[:, None] == groups), self.weights[groups]


class PairAtoms:
    """The atoms of ‖γ‖₁ on aᵀγ = 0: ±(a_k e_i − a_i e_k)/(|a_i| + |a_k|), each of cost 1."""

    def __init__(self, problem: Objective, a: Floats) -> None:
        self.X, self.y = dense_columns(problem.X, np.arange(problem.p)), problem.y
        self.column_norms: Floats = np.linalg.norm(self.X, axis=0)
        self.a = a / np.abs(a).max()
        self.bound = np.flatnonzero(self.a)
        #: The column that meets the constraint with the least change in the fit.
        self.pivot = self.bound[np.argmin(self.column_norms[self.bound] / np.abs(self.a[self.bound]))]

    def parts(self, coef: Floats) -> tuple[Floats, Floats]:
        """Atoms on coef's largest entries, a column each, and their costs."""
        sizes = np.abs(coef) * self.column_norms
        i = largest(sizes - 1e-7 * sizes.max(), len(self.y))
        i = i[i != self.pivot]
        return self._columns(i, np.full_like(i, self.pivot), np.sign(coef[i] * self.a[self.pivot]))

    def violated(self, residual: Floats, n_lam: float) -> tuple[Floats, Floats]:
        """The most violated atoms, net of rounding, and their costs."""
        a, c, norms = self.a, self.X.T @ residual, self.column_norms
        limits = n_lam + ROUNDING * length(residual) * norms
        # Each |c_i − μ a_i| ≤ limit_i is an interval for μ. If any two are disjoint, the two extreme ones are.
        centres, radii = c[self.bound] / a[self.bound], limits[self.bound] / np.abs(a[self.bound])
        partners = np.unique([self.pivot, *self.bound[[np.argmax(centres - radii), np.argmin(centres + radii)]]])
        i, k = np.tile(np.arange(len(a)), len(partners)), np.repeat(partners, len(a))
        gains = a[k] * c[i] - a[i] * c[k]
        excess = np.abs(gains) - np.abs(a[k]) * limits[i] - np.abs(a[i]) * limits[k]
        best = largest(excess / (np.abs(a[k]) * norms[i] + np.abs(a[i]) * norms[k]), BATCH)
        return self._columns(i[best], k[best], np.sign(gains[best]))

    def _columns(self, i: Integers, k: Integers, signs: Floats) -> tuple[Floats, Floats]:
        atoms, each = np.zeros((len(self.a), len(i))), np.arange(len(i))
        atoms[i, each], atoms[k, each] = self.a[k], -self.a[i]
        return atoms * (signs / np.abs(atoms).sum(axis=0)), np.ones(len(i))
