"""The default for unknown Σ: Bellec and Zhang (2.19), with a score made exact where a bias would be largest.

Every estimate is ⟨a, b⟩ + ⟨v, y − Xb⟩/(1 − ν/n). The fit's error in column k enters it through ⟨v, X_k⟩ − a_k, and v is
*exact* there if that is zero. v starts as Σ_j a_j ẑ_j/⟨ẑ_j, X_j⟩, and moves as little as it can to be exact on

- the unpenalised columns of the fit, and X's first principal direction, along which small errors add up;
- the contrast's own columns, and their neighbours: the columns that predict them well. Where they are too many,
  it is exact along a itself: ⟨v, Xa⟩ = ‖a‖².

It is not made exact on the other selected columns: they were selected for following the noise, and would bring it in.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from lassoproof import fast
from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals.initial import InitialFit, lam0_selecting
from lassoproof.inference.intervals.methods import Estimates, Rows
from lassoproof.inference.paper import universal_lam

_SPANNED = 1e-4  # a column with a smaller nodewise residual is a combination of others
_BATCH = 2**21  # numbers in the largest temporary array


def score_lam0(n: int, p: int) -> float:
    """The nodewise lam. It is far below the paper's, whose scores leave too much bias, yet does not interpolate."""
    return lam0_selecting(min(3 * math.sqrt(n), 0.3 * n), n, p)


class EstimatedScores:
    """Estimates of any contrasts of `columns`, for which it runs the nodewise regressions (2.30)."""

    def __init__(self, X: Floats, fit: InitialFit, columns: Integers, progress: Callable[[int], None]) -> None:
        n, p = X.shape
        self.X, self.fit, self.columns = X, fit, columns
        self.room = n / 2 - fit.free.sum()  # for a contrast's own columns
        self.coef, self.sigma, self.nu, self.df = fit.coef, fit.sigma, fit.nu, n - fit.nu

        nodewise = fast.nodewise(X, lam0=score_lam0(n, p), columns=columns, tol=1e-8, progress=progress)
        self.spanned = nodewise.sigmas < _SPANNED
        products = np.vecdot(nodewise.residuals, X[:, columns].T)
        self.scores = nodewise.residuals / np.where(self.spanned, math.inf, products)[:, None]
        relative = sp.diags_array(1 / np.maximum(nodewise.sigmas, _SPANNED)) @ abs(nodewise.coefs)
        self.neighbours = sp.csr_array(relative > universal_lam(n, p)).astype(np.float64)

        principal = X.T @ scipy.linalg.eigh(X @ X.T, subset_by_index=[n - 1, n - 1])[1]
        free = sp.eye_array(p, format="csc")[:, np.flatnonzero(fit.free)].toarray()
        self.directions = np.hstack([free, principal / np.linalg.norm(principal)])
        self.base = X @ self.directions
        self.base_inverse = np.linalg.pinv(self.base, rtol=1e-8)

    def separately(self, a: Rows) -> Estimates:
        own = self._own_columns(a)
        sizes, weights = np.diff(own.indptr), self._weights(a)
        for size in np.unique(sizes[sizes > 0]):
            alike = np.flatnonzero(sizes == size)
            for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * size * len(self.X) // _BATCH)):
                if size <= self.room:
                    index = own[rows].indices.reshape(len(rows), size)
                    columns, targets = self.X.T[index], sp.csr_array(a[rows[:, None], index]).toarray()
                else:
                    dense = a[rows].toarray()
                    targets = np.linalg.norm(dense, axis=1, keepdims=True)
                    columns = (dense / targets @ self.X.T)[:, None]
                weights[rows] = self._made_exact(weights[rows], columns, targets)
        return self._estimates(a, weights)

    def jointly(self, a: Rows) -> Estimates:
        own, dense = np.unique(self._own_columns(a).indices), a.toarray()
        columns, targets = (
            (self.X.T[own], dense[:, own]) if len(own) <= self.room else (dense @ self.X.T, dense @ dense.T)
        )
        return self._estimates(a, self._made_exact(self._weights(a), columns[None], targets))

    def _own_columns(self, a: Rows) -> Rows:
        """The pattern of each contrast's columns and their neighbours, less the unpenalised ones."""
        pattern = abs(a) + abs(a)[:, self.columns] @ self.neighbours
        own = sp.csr_array(pattern @ sp.diags_array(1.0 - self.fit.free))
        own.eliminate_zeros()
        return own

    def _weights(self, a: Rows) -> Floats:
        """v for each contrast, exact on the directions that all contrasts share."""
        weights = np.asarray(a[:, self.columns] @ self.scores)
        weights += (a @ self.directions - weights @ self.base) @ self.base_inverse
        return weights

    def _made_exact(self, weights: Floats, columns: Floats, targets: Floats) -> Floats:
        """Move each v to ⟨v, column⟩ = target. `columns` has a stack of them for each v, or one stack for all."""
        n = len(self.X)
        flat = columns.reshape(-1, n)
        outside = (flat - flat @ self.base @ self.base_inverse).reshape(columns.shape)
        # The ridge only keeps the solve defined where these columns are collinear, which the last line detects.
        gram = outside @ outside.mT + 1e-13 * n * np.eye(columns.shape[1])
        shortfall = targets - np.vecdot(columns, weights[:, None])
        moved = weights + (outside.mT @ np.linalg.solve(gram, shortfall[..., None]))[..., 0]
        missed = np.abs(np.vecdot(columns, moved[:, None]) - targets).max(axis=1, initial=0)
        return np.where(missed[:, None] < 1e-4, moved, np.nan)

    def _estimates(self, a: Rows, weights: Floats) -> Estimates:
        weights[abs(a)[:, self.columns] @ self.spanned > 0] = np.nan
        return Estimates(a @ self.fit.coef + weights @ self.fit.residual / self.fit.adjustment, self.sigma * weights)
