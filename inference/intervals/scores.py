"""The default for unknown Σ: Bellec and Zhang (2.19), with a score made exact where a bias would be largest.

Every estimate is ⟨a, b⟩ + ⟨v, y − Xb⟩/(1 − ν/n). The fit's error in column k enters it through ⟨v, X_k⟩ − a_k, and v is
*exact* there if that is zero. v starts as Σ_j a_j ẑ_j/⟨ẑ_j, X_j⟩, and moves as little as it can to be exact on

- the unpenalised columns of the fit, and X's first principal direction, along which small errors add up;
- the contrast's own columns, and their neighbours: the columns that predict them well. Where they are too many,
  it is exact along a itself: ⟨v, Xa⟩ = ‖a‖².

It is not made exact on the other selected columns: they were selected for following the noise, and would bring it in.
Where a contrast may be confounded, ẑ_j gives way to its refit: see `confounding`.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from lassoproof import fast
from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals.confounding import Confounding
from lassoproof.inference.intervals.initial import InitialFit, lam0_selecting
from lassoproof.inference.intervals.methods import Estimates, Rows
from lassoproof.inference.paper import universal_lam

_SPANNED = 1e-4  # a column with a smaller nodewise residual is a combination of others
_BATCH = 2**18  # numbers in the largest temporary array


def score_lam0(n: int, p: int) -> float:
    """The nodewise lam. It is far below the paper's, whose scores leave too much bias, yet does not interpolate."""
    return lam0_selecting(min(3 * math.sqrt(n), 0.3 * n), n, p)


class EstimatedScores:
    """Estimates of any contrasts of `columns`, for which it runs the nodewise regressions (2.30)."""

    name = "the de-biased Lasso"

    def __init__(self, X: Floats, fit: InitialFit, columns: Integers, progress: Callable[[int], None]) -> None:
        n, p = X.shape
        self.X, self.fit, self.columns = X, fit, columns
        self.room = n / 2 - fit.free.sum()  # for a contrast's own columns
        self.coef, self.sigma, self.nu, self.df = fit.coef, fit.sigma, fit.nu, n - fit.nu
        self.most_hypotheses = self.df / 4

        nodewise = fast.nodewise(X, lam0=score_lam0(n, p), columns=columns, tol=1e-8, progress=progress)
        self.spanned = nodewise.sigmas < _SPANNED
        products = np.vecdot(nodewise.residuals, X[:, columns].T)
        self.scores = nodewise.residuals / np.where(self.spanned, math.inf, products)[:, None]
        relative = sp.diags_array(1 / np.maximum(nodewise.sigmas, _SPANNED)) @ abs(nodewise.coefs)
        self.neighbours = sp.csr_array(relative > universal_lam(n, p)).astype(np.float64)

        component = scipy.linalg.eigh(X @ X.T, subset_by_index=[n - 1, n - 1])[1]
        principal, self.confounding = X.T @ component, Confounding(X, fit, component[:, 0])
        self.selected, self.refits = np.diff(nodewise.coefs.indptr), np.zeros_like(self.scores)
        free = sp.eye_array(p, format="csc")[:, np.flatnonzero(fit.free)].toarray()
        self.directions = np.hstack([free, principal / np.linalg.norm(principal)])
        self.base = X @ self.directions
        self.base_inverse = np.linalg.pinv(self.base, rtol=1e-8)

    def separately(self, a: Rows) -> Estimates:
        weights = self._weights(a, self._refitted_part(a))
        for rows, index in _alike(self._own_columns(a), len(self.X)):
            if index.shape[1] <= self.room:
                columns, targets = self.X.T[index], _entries(a, rows, index)
            else:
                dense = a[rows].toarray()
                targets = np.linalg.norm(dense, axis=1, keepdims=True)
                columns = (dense / targets @ self.X.T)[:, None]
            weights[rows] = self._made_exact(weights[rows], columns, targets)
        return self._estimates(a, weights)

    def jointly(self, a: Rows) -> Estimates:
        if a.shape[0] == 1:
            return self.separately(a)
        own, dense = np.unique(self._own_columns(a).indices), a.toarray()
        columns, targets = (
            (self.X.T[own], dense[:, own]) if len(own) <= self.room else (dense @ self.X.T, dense @ dense.T)
        )
        weights = self._weights(a, self._refitted_by_column(a))
        return self._estimates(a, self._made_exact(weights, columns[None], targets))

    def _with_neighbours(self, a: Rows) -> Rows:
        """The pattern of each contrast's columns and their neighbours."""
        return sp.csr_array(abs(a) + abs(a)[:, self.columns] @ self.neighbours)

    def _own_columns(self, a: Rows) -> Rows:
        """The same, less the unpenalised columns, on which every v is exact."""
        own = sp.csr_array(self._with_neighbours(a) @ sp.diags_array(1.0 - self.fit.free))
        own.eliminate_zeros()
        return own

    def _refit_shares(self, a: Rows) -> Floats:
        """For each contrast, the share of its score to refit; nan if it has too many columns to be judged as one."""
        shares = np.full(a.shape[0], np.nan)
        for rows, index in _alike(self._with_neighbours(a), max(self.X.shape)):
            if index.shape[1] <= len(self.X) / 2:
                shares[rows] = self.confounding.share(index, _entries(a, rows, index))
        return shares

    def _refitted_part(self, a: Rows) -> Rows:
        """The part of each contrast that takes refitted scores."""
        shares = self._refit_shares(a)
        part = sp.diags_array(np.nan_to_num(shares)) @ a
        if np.isnan(shares).any():
            part += self._refitted_by_column(sp.csr_array(sp.diags_array(1.0 * np.isnan(shares)) @ a))
        return sp.csr_array(part)

    def _refitted_by_column(self, a: Rows) -> Rows:
        """The same with each column judged alone, which is linear in `a`."""
        p, used = a.shape[1], np.unique(a.nonzero()[1])
        shares = np.zeros(p)
        shares[used] = np.nan_to_num(self._refit_shares(sp.eye_array(p, format="csr")[used]), nan=1)
        return sp.csr_array(a @ sp.diags_array(shares))

    def _weights(self, a: Rows, refitted: Rows) -> Floats:
        """v for each contrast, exact on the directions that all contrasts share."""
        refitted = refitted[:, self.columns]
        refitted.eliminate_zeros()
        due = np.unique(refitted.indices)
        due = due[~self.spanned[due] & ~self.refits[due].any(axis=1)]
        self.refits[due] = self.confounding.refit(self.columns[due], self.scores[due], self.selected[due], _SPANNED)
        weights = np.asarray((a[:, self.columns] - refitted) @ self.scores + refitted @ self.refits)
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
        estimate = a @ self.fit.coef + weights @ self.fit.residual / self.fit.adjustment
        return Estimates(estimate, self.sigma * weights, self.df)


def _alike(pattern: Rows, depth: int) -> Iterator[tuple[Integers, Integers]]:
    """Batches of rows with equally many entries, and their columns. Each entry will take `depth` numbers."""
    sizes = np.diff(pattern.indptr)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * size * depth // _BATCH)):
            yield rows, pattern.indices[pattern.indptr[rows, None] + np.arange(size)].astype(np.intp)


def _entries(a: Rows, rows: Integers, index: Integers) -> Floats:
    return sp.csr_array(a[rows[:, None], index]).toarray()
