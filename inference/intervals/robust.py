"""Standard errors that allow the noise to differ between rows, and to be dependent within clusters of rows.

An estimate's error is about ⟨v, noise⟩. Its variance is estimated by Σ_g ⟨v_g, e_g⟩², over rows or clusters g, where
e_g is the residual that g would have if the fit left it out. That residual also holds the error of the unpenalised
coefficients, to which v is orthogonal, so their share is taken off.

The result is never less than the constant-variance form. A few rows can have small residuals by chance, as they
nearly always do for a rare genotype and a rare outcome, and the sandwich alone then finds what is not there.
"""

import math

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals.initial import MOST_FREEDOM, InitialFit
from lassoproof.inference.intervals.methods import Estimates, Method, Rows
from lassoproof.inference.intervals.reflection import on_rows

_BATCH = 2**21  # numbers in each temporary array


class Leverage:
    """(I − H_gg)⁺ for every cluster g, as I + Σ gain·ddᵀ over some directions d. H is `basis.T @ basis`."""

    def __init__(self, basis: Floats, clusters: Integers, most: float = 1.0) -> None:
        n, sizes = len(clusters), np.bincount(clusters)
        order, starts = np.argsort(clusters, kind="stable"), np.cumsum(sizes) - sizes
        directions, leverages, owners = [], [], []
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            rows = order[starts[alike, None] + np.arange(size)]
            if size == 1:
                vectors, values = np.ones((len(alike), 1, 1)), np.linalg.norm(basis.T[rows], axis=2)
            else:
                vectors, values, _ = np.linalg.svd(basis.T[rows], full_matrices=False)
            places = np.repeat(rows, values.shape[1], axis=0).ravel(), size * np.arange(values.size + 1)
            directions.append(sp.csr_array((vectors.mT.ravel(), *places), (values.size, n)))
            leverages.append(values.ravel() ** 2)
            owners.append(np.repeat(alike, values.shape[1]))
        self.directions = sp.csr_array(sp.vstack(directions))
        self.owners = _membership(np.concatenate(owners), len(sizes))
        left = 1 - np.minimum(np.concatenate(leverages), most)
        self.gain = np.divide(1, left, out=np.zeros_like(left), where=left > 1e-8) - 1

    def left_out(self, residual: Floats) -> Floats:
        return np.asarray(residual + self.directions.T @ (self.gain * (self.directions @ residual)))


class Robust:
    """A method whose constant-variance standard errors grow where the residuals of its `fit` call for it."""

    def __init__(self, method: Method, X: Floats, fit: InitialFit, clusters: Integers) -> None:
        self.method, self.name, self.most_hypotheses = method, method.name, method.most_hypotheses
        self.coef, self.nu, self.sigma, self.df = method.coef, method.nu, method.sigma, method.df
        self.members = _membership(clusters, clusters.max() + 1)
        self.most_df = min(method.df, self.members.shape[0] - 1)
        self.noise, n = fit.sigma, len(clusters)

        free, shrunk = fit.free_basis, X[:, fit.active & ~fit.free]
        self.leverage = Leverage(np.vstack([np.full(n, 1 / math.sqrt(n)), on_rows(free.T)]), clusters)
        self.residual = self.leverage.left_out(on_rows(fit.residual))
        if (basis := scipy.linalg.orth(shrunk - free @ (free.T @ shrunk))).size:
            # A shrunk group has fewer degrees of freedom than columns, and a shrunk column never fits a row exactly.
            basis *= math.sqrt((1 - fit.adjustment) * len(X) / basis.shape[1])
            self.residual = Leverage(on_rows(basis.T), clusters, MOST_FREEDOM).left_out(self.residual)

    def separately(self, a: Rows) -> Estimates:
        step = max(_BATCH // len(self.residual), 1)
        parts = [self._separately(a[start : start + step]) for start in range(0, a.shape[0], step)]
        return Estimates(*map(np.concatenate, zip(*parts, strict=True)))

    def _separately(self, a: Rows) -> Estimates:
        estimate, root, *_ = self.method.separately(a)
        v = on_rows(root / np.linalg.norm(root, axis=1, keepdims=True))
        sums = self._sums(v, (v @ self.residual)[:, None] * v, 1)
        shares = np.asarray(v**2 @ self.members.T)
        expected = shares + ((v @ self.leverage.directions.T) ** 2 * self.leverage.gain) @ self.leverage.owners.T
        sandwich = np.vecdot(sums, sums)
        df = np.clip(1 / np.vecdot(shares, np.maximum(expected, shares)), 1, self.most_df)  # Satterthwaite's
        excess = self._beyond_chance(sandwich - expected.sum(axis=1), 1 / df)
        sums *= np.sqrt(excess / ((1 + excess) * np.maximum(sandwich, 1e-300)))[:, None]
        return Estimates(estimate, root * np.sqrt(1 + excess)[:, None], df, sums)

    def jointly(self, a: Rows) -> Estimates:
        """The same rule in each direction, with the degrees of freedom of an approximate Hotelling test."""
        if (count := a.shape[0]) == 1:
            return self.separately(a)
        if count >= self.members.shape[0]:
            raise ValueError(f"a test of {count} hypotheses needs more than {self.members.shape[0]} clusters")
        estimates = self.method.jointly(a)
        if np.isnan(estimates.estimate).any():
            return estimates
        basis, triangle = scipy.linalg.qr(estimates.root.T, mode="economic")
        v = on_rows(np.asarray(basis, np.float64).T)
        sums, along = self._sums(v, v @ self.residual @ v, count), v @ self.leverage.directions.T
        excess, axes = np.linalg.eigh(sums @ sums.T - np.eye(count) - along * self.leverage.gain @ along.T)

        shares = self.members @ np.sum(v**2, axis=0)
        expected = shares + self.leverage.owners @ (np.sum(along**2, axis=0) * self.leverage.gain)
        squares = self._squared_shares(v)
        inflation = np.maximum(expected / np.maximum(shares, 1e-300), 1)
        df = min(count * (count + 1) / float((shares**2 + squares) @ inflation), self.most_df)
        growth = 1 + self._beyond_chance(excess, 1 / df)
        # Inverting an estimated covariance costs a degree of freedom for each direction that rests on the sandwich.
        left = max(df - (count - 1) * float(np.mean(1 - 1 / growth)), 1)
        root = triangle.T @ (axes * np.sqrt(growth * max(df / left, 1)) @ axes.T) @ basis.T
        return Estimates(estimates.estimate, root, left)

    def _beyond_chance(self, excess: Floats, imprecision: Floats | float) -> Floats:
        """An excess variance counts in full if it is large, and not at all if even noise would often give as much.

        `imprecision` is 1/df. Under even noise, the excess has a variance of 2 (1/df − 1/most_df).
        """
        chance = np.maximum(imprecision - 1 / self.most_df, 0)
        return np.maximum(excess - chance / np.maximum(excess, 1e-300), 0)

    def _sums(self, v: Floats, explained: Floats, count: int) -> Floats:
        """⟨v_g, e_g⟩ in units of the noise, less what `count` scores explain of e: the estimates have removed that."""
        n, total = len(self.residual), float(self.residual @ self.residual) or 1.0
        kept = np.maximum(1 - np.vecdot(explained, explained) / total, 1e-8) * n / (n - count)
        return np.asarray((v * (self.residual - explained) / (self.noise * np.sqrt(kept)[..., None])) @ self.members.T)

    def _squared_shares(self, v: Floats) -> Floats:
        """‖v_g v_gᵀ‖² for each cluster."""
        if self.members.shape[0] == v.shape[1]:
            return np.asarray(self.members @ np.sum(v**2, axis=0) ** 2)
        blocks = (v[:, rows] for rows in np.split(self.members.indices, self.members.indptr[1:-1]))
        return np.array([np.sum((block @ block.T) ** 2) for block in blocks])


def _membership(clusters: Integers, count: int) -> Rows:
    """A row for each cluster, with ones at its members."""
    return sp.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))), (count, len(clusters)))
