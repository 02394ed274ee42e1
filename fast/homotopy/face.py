"""The faces of the ℓ1-ℓ∞ penalty: sets of coefficients on which it is linear.

Each group has a peak m_j = ‖b_j‖_∞. On a face, a coefficient is *tied* to +m_j or −m_j, *free* between them, or held at
zero. The Lasso is the case of one coefficient a group. A *point* holds all the coefficients and then all the peaks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

from lassoproof import Problem
from lassoproof.arrays import Booleans, Floats, Integers, dense_columns, length, rank_cutoff, unit_columns
from lassoproof.fast.homotopy.span import NOISE, Span


class Layout:
    """A problem with its coefficients and responses as flat vectors, and at q = 1 with a group for each coefficient."""

    def __init__(self, problem: Problem) -> None:
        self.X, self.y, self.responses = problem.X, problem.y.ravel(), problem.penalty.responses
        self.group, self.weights = np.repeat(problem.penalty.index, self.responses), problem.penalty.weights
        self.count = len(self.group)
        if problem.penalty.q == 1:
            self.group, self.weights = np.arange(self.count), self.weights[self.group]
        self.norms = np.repeat(problem.column_norms, self.responses)
        self.penalised = ((self.weights > 0) & (self.weights < np.inf))[self.group]
        #: A change in the fitted values shorter than this is rounding.
        self.noise = NOISE * length(self.y)

    def sums(self, values: Floats | Booleans) -> Floats:
        """The sum over each group."""
        return np.asarray(np.bincount(self.group, values), dtype=np.float64)

    def correlation(self, residual: Floats) -> Floats:
        """Xᵀ·residual, with zero where that is rounding or the penalty sets no limit on it."""
        values = np.asarray(self.X.T @ residual.reshape(-1, self.responses)).ravel()
        return np.where(self.penalised & (np.abs(values) > self.noise * self.norms), values, 0.0)

    def combination(self, members: Integers, signs: Floats) -> tuple[Floats, float]:
        """The signed sum of these coefficients' columns, and the sum of their norms."""
        columns, responses = np.divmod(members, self.responses)
        fitted = dense_columns(self.X, columns) @ (signs[:, None] * np.eye(self.responses)[responses])
        return fitted.ravel(), float(self.norms[members].sum())

    def unpenalised_basis(self) -> Integers:
        """The unpenalised coefficients, less those whose columns add nothing to the others."""
        columns = np.flatnonzero(self.weights[self.group[:: self.responses]] == 0)
        if columns.size:
            block = unit_columns(dense_columns(self.X, columns))[0]
            R, order = scipy.linalg.qr(block, mode="r", pivoting=True)
            columns = columns[order[: np.count_nonzero(np.abs(np.diag(R)) > max(NOISE, rank_cutoff(block)))]]
        return np.ravel(columns[:, None] * self.responses + np.arange(self.responses))


@dataclass(frozen=True, eq=False)
class Face:
    """`span` has a column for each free coefficient and each active group's peak, keyed by its place in a point."""

    layout: Layout
    sign: Floats  # of each tied coefficient, and otherwise zero
    free: Booleans
    span: Span

    @staticmethod
    def unpenalised(layout: Layout) -> "Face":
        """The face on which every penalised group is zero."""
        span, free = Span.empty(len(layout.y)), np.zeros(layout.count, dtype=bool)
        for i in layout.unpenalised_basis():
            span, free[i] = span.add(i, *layout.combination(np.array([i]), np.ones(1))), True
        return Face(layout, np.zeros(layout.count), free, span)

    @cached_property
    def active(self) -> Booleans:
        return self.layout.sums(self.sign != 0) > 0

    @cached_property
    def signature(self) -> bytes:
        return (self.sign + 2 * self.free).astype(np.int8).tobytes()

    def with_group(self, j: int, signs: Floats | float) -> "Face":
        """The face with group j tied at these signs. With zeros, the group leaves."""
        inside = self.layout.group == j
        return self._changed(j, np.where(inside, signs, self.sign), self.free & ~inside)

    def with_coefficient(self, i: int, tie: float) -> "Face":
        """The face with coefficient i tied at a sign or, for zero, free."""
        sign, free = self.sign.copy(), self.free.copy()
        sign[i], free[i] = tie, tie == 0
        return self._changed(self.layout.group[i], sign, free)

    def _changed(self, j: int, sign: Floats, free: Booleans) -> "Face":
        layout, span = self.layout, self.span
        for i in np.flatnonzero(self.free & ~free).tolist():
            span = span.remove(i)
        if self.active[j]:
            span = span.remove(layout.count + j)
        if (tied := np.flatnonzero((layout.group == j) & (sign != 0))).size:
            span = span.add(layout.count + j, *layout.combination(tied, sign[tied]))
        for i in np.flatnonzero(free & ~self.free).tolist():
            span = span.add(i, *layout.combination(np.array([i]), np.ones(1)))
        return Face(layout, sign, free, span)

    # Least squares on the face. It is where the path would be at lam = 0, if it never left the face.

    @cached_property
    def _fit(self) -> tuple[Floats, Floats]:
        return self.span.least_squares(self.layout.y)

    @cached_property
    def end(self) -> Floats:
        point = np.zeros(self.layout.count + len(self.active))
        point[list(self.span.keys)] = self._fit[0]
        point[: self.layout.count] += self.sign * point[self.layout.count + self.layout.group]
        return point

    @property
    def residual(self) -> Floats:
        return self._fit[1]

    @cached_property
    def correlation(self) -> Floats:
        layout = self.layout
        values = np.where(self.free, 0.0, layout.correlation(self.residual))
        # A group's tied correlations have a signed sum of zero. That gives the longest column's, which is the noisiest.
        tied = np.flatnonzero(self.sign)
        tied = tied[np.argsort(-layout.norms[tied])]
        groups, first = np.unique(layout.group[tied], return_index=True)
        longest = tied[first]
        values[longest] = 0.0
        values[longest] = -self.sign[longest] * self.slopes(self.sign, values)[groups]
        return values

    def slopes(self, signs: Floats, correlation: Floats) -> Floats:
        """Σ sign·correlation in each group, with zero where that is rounding."""
        terms = signs * correlation
        sums = self.layout.sums(terms)
        return np.where(np.abs(sums) > self.layout.noise * self.layout.sums(self.layout.norms * (terms != 0)), sums, 0)

    # The face's bounds: m_j − b_i ≥ 0 and m_j + b_i ≥ 0 for each free coefficient, then m_j ≥ 0 for each active group.

    def slacks(self, point: Floats) -> Floats:
        """How far the point is inside each bound; infinity for a bound that this face does not have."""
        coef, peaks = np.split(point, [self.layout.count])
        bounded, own = self.free & self.layout.penalised, peaks[self.layout.group]
        slacks = np.concatenate([own - coef, own + coef, peaks])
        return np.where(np.concatenate([bounded, bounded, self.active]), slacks, np.inf)

    @cached_property
    def slack_noise(self) -> Floats:
        """The slack that is too small to show in the fitted values."""
        norms = self.layout.norms
        sizes = np.concatenate([norms, norms, self.layout.sums(norms * (self.free | (self.sign != 0)))])
        return self.layout.noise / np.where(sizes > 0, sizes, np.inf)

    def on_bound(self, bound: int) -> "Face":
        """The smaller face on which this bound is met."""
        side, i = divmod(bound, self.layout.count)
        return self.with_group(i, 0.0) if side == 2 else self.with_coefficient(i, 1.0 - 2 * side)

    def nearest(self, point: Floats) -> Floats:
        """A point that is on the face but for rounding, put exactly on it."""
        coef, peaks = np.split(point, [self.layout.count])
        peaks = np.where(self.active, np.maximum(peaks, 0.0), 0.0)
        own = peaks[self.layout.group]
        coef = np.where(self.layout.penalised, np.clip(coef, -own, own), coef)
        return np.concatenate([np.where(self.free, coef, self.sign * own), peaks])
