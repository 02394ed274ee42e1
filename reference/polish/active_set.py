"""Lawson and Hanson's active-set method, on atoms: minimise ½‖y − Σ α_i Xv_i‖² + t Σ α_i cost_i over α ≥ 0.

Each violated atom that joins lowers the objective, so the method converges from any start, and in finitely many steps
where the atoms are finite (q = 1 or ∞). The active atoms' fits stay independent, so there are never more than n.
"""

import numpy as np
from scipy.linalg import qr_delete, solve_triangular

from lassoproof.arrays import EPS, Booleans, Floats, length
from lassoproof.precise import precise_residual
from lassoproof.reference.polish.atoms import ROUNDING, GroupAtoms, PairAtoms
from lassoproof.reference.polish.rules import Rule, exact_step, split

#: A part of the fit below this share of y is rounding, and becomes a true zero.
NEGLIGIBLE = 1e-14


class ActiveSet:
    """The best point that some atoms can make. `members` says which of them it uses, and QR factors their fits."""

    def __init__(self, atoms: GroupAtoms | PairAtoms, rule: Rule) -> None:
        self.atoms, self.rule = atoms, rule
        n, p = atoms.X.shape
        self.vectors, self.fits, self.costs, self.sizes = np.zeros((p, 0)), np.zeros((n, 0)), np.zeros(0), np.zeros(0)
        self.members: list[int] = []
        self.alpha: Floats = np.zeros(0)
        self.Q: Floats = np.zeros((n, 0))
        self.R: Floats = np.zeros((0, 0))
        self.residual, self.n_lam = atoms.y, 0.0
        self._descend()

    def improve(self) -> bool:
        """Bring in the most violated atoms. False means that there are none: the point is optimal."""
        return self.offer(*self.atoms.violated(self.residual, self.n_lam))

    def offer(self, vectors: Floats, costs: Floats) -> bool:
        """Optimise over these atoms and the members, and say whether any joined."""
        self.vectors = np.hstack([self.vectors[:, self.members], vectors])
        self.fits = np.hstack([self.fits[:, self.members], self.atoms.X @ vectors])
        self.costs = np.append(self.costs[self.members], costs)
        self.sizes = self.atoms.column_norms @ np.abs(self.vectors)
        self.members = list(range(len(self.members)))
        # Rounding can make atoms take turns for ever, so each has a few tries.
        tries, joined = np.full(len(self.costs), 3), False
        while True:
            excess = (self.fits.T @ self.residual - self.n_lam * self.costs) / self.sizes
            excess[self.members] = 0.0
            waiting = np.flatnonzero((excess > ROUNDING * length(self.residual)) & (tries > 0))
            if not waiting.size:
                return joined
            atom = int(waiting[np.argmax(excess[waiting])])
            self._join(atom)
            self._descend()
            tries[atom] = tries[atom] - 1 if atom in self.members else 0
            joined |= atom in self.members

    def coef(self) -> Floats:
        return self.vectors[:, self.members] @ self.alpha

    def refined_coef(self) -> Floats:
        """The coefficients with true zeros, and with the rounding that many steps have left in the fit removed."""
        kept = self.alpha * self.sizes[self.members] > NEGLIGIBLE * length(self.atoms.y)
        members = np.array(self.members, dtype=np.intp)[kept]
        vectors, sizes = self.vectors[:, members], self.sizes[members]
        coef = vectors @ self.alpha[kept]
        drift = precise_residual(self.atoms.X, self.atoms.y, coef) - self.residual
        return np.asarray(coef + vectors @ (np.linalg.lstsq(self.fits[:, members] / sizes, drift)[0] / sizes))

    def _join(self, atom: int) -> None:
        """Make the atom a member. While the members can make its fit at more cost, it takes weight from them."""
        weight = 0.0
        while True:
            inside, rest = split(self.Q, self.fits[:, atom])
            recipe = solve_triangular(self.R, inside, check_finite=False)
            shares = recipe * self.sizes[self.members]
            rounding = 8 * EPS * (self.sizes[atom] + np.abs(shares).sum())
            if length(rest) > rounding:
                break
            saving = self.n_lam * (self.costs[self.members] @ recipe - self.costs[atom])
            if (shares <= rounding).all() or not (weight or saving > 0):
                self.residual = self.residual + weight * self.fits[:, atom]
                return
            weight += self._move_until_one_leaves(-recipe, shares > rounding)
        count = len(self.members)
        self.Q, self.R = np.column_stack([self.Q, rest / length(rest)]), np.pad(self.R, (0, 1))
        self.R[:count, count], self.R[count, count] = inside, length(rest)
        self.members.append(atom)
        self.alpha = np.append(self.alpha, weight)

    def _descend(self) -> None:
        """Move to the best α for the members, dropping each whose weight reaches zero on the way."""
        while True:
            costs = self.costs[self.members]
            step = exact_step(self.Q, self.R, costs, float(costs @ self.alpha), self.residual, self.rule)
            falling = self.alpha + step.change < 0
            if not falling.any():
                self.alpha, self.residual, self.n_lam = self.alpha + step.change, step.residual, step.n_lam
                return
            share = self._move_until_one_leaves(step.change, falling)
            self.residual = self.residual + share * (step.residual - self.residual)

    def _move_until_one_leaves(self, direction: Floats, falling: Booleans) -> float:
        distances = np.where(falling, self.alpha / -direction, np.inf)
        first = int(np.argmin(distances))
        self.alpha = np.delete(np.maximum(self.alpha + distances[first] * direction, 0.0), first)
        del self.members[first]
        Q, R = qr_delete(self.Q, self.R, first, which="col", check_finite=False)
        self.Q, self.R = np.asarray(Q[:, : len(self.members)]), np.asarray(R[: len(self.members)])
        return float(distances[first])
