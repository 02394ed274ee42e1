"""The whole penalty at one lam: a norm for each group, and the terms on each coefficient alone."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import EPS, Booleans, Floats, Integers
from lassoproof.penalties.group_norm import Penalty
from lassoproof.penalties.separable import Separable


class Composite(NamedTuple):
    """h(b) = Σ limit_j ‖b_j‖_q + the separable terms. `groups` gives the groups and q; its weights are not used."""

    groups: Penalty
    limits: Floats
    separable: Separable

    @classmethod
    def of(
        cls, groups: Penalty, n_lam: float, l1_ratio: float, sparse_ratio: float, lower: Floats, upper: Floats
    ) -> "Composite":
        """n times `Problem`'s penalty. An excluded group gets bounds of zero, and an ℓ1 norm joins the slopes."""
        index, allowed = groups.index, groups.weights < math.inf
        weights = np.where(allowed, groups.weights, 0.0)
        limits = n_lam * l1_ratio * (1 - sparse_ratio) * weights
        alone = (groups.sizes == 1) | (groups.q == 1)
        slopes = n_lam * l1_ratio * sparse_ratio * (weights > 0) + limits * alone
        bounds = (np.where(allowed[index], bound, 0.0) for bound in (lower, upper))
        return cls(groups, limits * ~alone, Separable(slopes[index], n_lam * (1 - l1_ratio) * weights[index], *bounds))

    def restricted(self, columns: Integers) -> "Composite":
        """The penalty on some columns, with all the others at zero."""
        if len(columns) == len(self.groups.index):
            return self
        limits = self.limits[np.unique(self.groups.index[columns])]
        return Composite(self.groups.restricted(columns), limits, self.separable.restricted(columns))

    @property
    def thresholds(self) -> Floats:
        """The correlation at which each coefficient would leave zero, if it were alone in its group."""
        return np.asarray(self.limits[self.groups.index] + self.separable.slopes)

    @property
    def unpenalised(self) -> Booleans:
        """The coefficients that can move, and at no cost."""
        _, ridges, lower, upper = self.separable
        return np.asarray((self.thresholds == 0) & (ridges == 0) & (lower < upper))

    def value(self, coef: Floats) -> float:
        """h(b), whatever the bounds."""
        norms = float(self.limits @ self.groups.norms(coef)) if self.limits.any() else 0.0
        return norms + float(self.separable.values(coef).sum())

    def held_shares(self, pulls: Floats) -> Floats:
        """For each coefficient, the share of these pulls that its group's norm can hold back: at most 1."""
        if not self.limits.any():
            return np.zeros_like(pulls)
        norms = self.groups.dual_norms(pulls)
        shares = np.divide(self.limits, norms, out=1.0 * (self.limits > 0), where=norms > self.limits)
        return np.asarray(shares[self.groups.index])

    def shrink(self, correlation: Floats, near: Floats | None = None) -> float:
        """A factor of at most 1 that brings the correlation into the domain of the conjugate h*.

        Given coefficients `near` the optimum, it also keeps a distant bound or a faint ridge term from being leant on,
        since either would magnify rounding.
        """
        pulls, room = self.separable.beyond_slopes(correlation)
        if near is None:
            pulls = np.where((room == math.inf) & (self.separable.ridges == 0), pulls, 0.0)
        else:
            sizes = np.maximum(near * np.sign(correlation), 0.0)
            pulls = np.where(sizes < room, np.maximum(pulls - self.separable.ridges * sizes, 0.0), 0.0)
        spare = pulls * (1 - self.held_shares(pulls))
        over = spare > 0
        return (1 - 32 * EPS) * max(1 - float(np.max(spare[over] / np.abs(correlation[over]), initial=0.0)) - EPS, 0.0)

    def fenchel_gap(self, coef: Floats, correlation: Floats, near: Floats) -> float:
        """A bound on h(b) + h*(c) − ⟨c, b⟩, which is close if c is a subgradient at the coefficients `near`.

        However c is split into a part within the norm's dual ball and a rest, h*(c) is at most the separable terms'
        conjugate at that rest.
        """
        pulls, room = self.separable.beyond_slopes(correlation)
        terms = self.separable.values(coef) - correlation * coef
        if not self.limits.any():
            return float(np.abs(terms + self.separable.conjugates(pulls, room)).sum())
        wanted = np.maximum(pulls - self.separable.ridges * np.maximum(near * np.sign(correlation), 0.0), 0.0)
        parts = [pulls * self.held_shares(pulls)]
        if self.separable.ridges.any():
            norms = self.groups.dual_norms(wanted)
            parts.append(wanted * (self.limits / np.where(norms > 0, norms, math.inf))[self.groups.index])
        if (room[wanted > 0] < math.inf).any():
            parts.append(self._held_beside_bounds(wanted, room))
        conjugates = [self.groups.sums(self.separable.conjugates(np.maximum(pulls - u, 0.0), room)) for u in parts]
        gaps = self.limits * self.groups.norms(coef) + self.groups.sums(terms) + np.min(conjugates, axis=0)
        return float(np.abs(gaps).sum())

    def _held_beside_bounds(self, wanted: Floats, room: Floats) -> Floats:
        """The u ≤ wanted in the dual ball that leaves least to the bounds: min(wanted, ν·room^(q−1)) for some ν."""
        groups, q, dual_q = self.groups, self.groups.q, self.groups.dual_q
        held, ends = wanted * self.held_shares(wanted), np.cumsum(groups.sizes)
        for j in np.flatnonzero((groups.dual_norms(wanted) > self.limits) & (self.limits > 0)):
            members = groups.order[ends[j] - groups.sizes[j] : ends[j]]
            members = members[wanted[members] > 0]
            # In the order in which they get all they want as ν grows, with shares of a budget of 1.
            logs = np.log(wanted[members] / self.limits[j])
            ranks = np.argsort(logs / (q - 1) - np.log(room[members]))
            members, shares = members[ranks], np.exp(dual_q * logs[ranks])
            budget = 1.0
            for place, member in enumerate(members):
                rest = members[place:]
                if q == math.inf or room[member] == math.inf:
                    shape = 1.0 * (rest == member)
                else:
                    shape = (room[rest] / room[rest].max()) ** q
                if shares[place] * shape.sum() > budget * shape[0]:
                    if room[member] < math.inf:
                        held[members[:place]] = wanted[members[:place]]
                        held[rest] = self.limits[j] * (budget * shape / shape.sum()) ** (1 / dual_q)
                    break
                budget = max(budget - shares[place], 0.0)
        shares = self.held_shares(held)
        return np.where(shares >= 1 - 32 * EPS, held, held * shares)  # `shrink` has left that much for rounding.

    def gauge(self, correlation: Floats) -> float:
        """The least t at which t·h holds every penalised coefficient at zero against this correlation.

        The largest excess of a group over its limit is convex and falling in t, so secants rise to its root.
        """
        room = self.separable.beyond_slopes(correlation)[1]
        sizes = np.where((room > 0) & (self.thresholds > 0), np.abs(correlation), 0.0)
        t = float(np.max(sizes / np.where(sizes > 0, self.thresholds, 1.0)))
        if not (coupled := self.limits > 0).any() or not t:
            return t

        def excess(t: float) -> float:
            norms = self.groups.dual_norms(np.maximum(sizes - t * self.separable.slopes, 0.0))
            return float(np.max(norms[coupled] / self.limits[coupled])) - t

        before, old = 0.0, excess(0.0)
        while 0 < (new := excess(t)) < old and t > before:
            before, old, t = t, new, t + new * ((t - before) / (old - new))
        return t
