"""How each objective sets t = n·lam in ½‖y − Xb‖² + t·penalty(b), and the exact step on a set of columns.

Where the penalty is linear, cᵀα for the fit Aα with A = QR, the best α has the residual θ = θ⊥ + t·Qw with w = R⁻ᵀc.
So the penalty falls by ‖w‖² for each unit of t, ‖θ‖² = ‖θ⊥‖² + t²‖w‖², and every objective's t has a closed form.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from scipy.linalg import solve_triangular

from lassoproof.arrays import Floats, length

#: σ is kept above this share of its value at b = 0. The effect is below rounding, and θ/σ stays defined.
SMALLEST_SIGMA = 1e-20


@dataclass(frozen=True)
class Fixed:
    """The penalised forms: t = n·lam."""

    n_lam: float

    def change(self, n_lam: float, penalty: float, slope: float, unexplained: float) -> float:
        return self.n_lam - n_lam


@dataclass(frozen=True)
class WithinRadius:
    """The constrained form: the least t ≥ 0 that keeps the penalty within the radius."""

    radius: float

    def change(self, n_lam: float, penalty: float, slope: float, unexplained: float) -> float:
        return max((penalty - self.radius) / slope, -n_lam) if slope else -n_lam


@dataclass(frozen=True)
class WithNoise:
    """The scaled forms: t = n·lam0·σ, which is ratio·‖θ‖. At the optimum, ‖θ‖ is at most `largest`."""

    ratio: float
    largest: float

    def change(self, n_lam: float, penalty: float, slope: float, unexplained: float) -> float:
        room = 1 - self.ratio * slope * self.ratio
        size = unexplained / math.sqrt(room) if room > 0 else math.inf
        return self.ratio * min(max(size, SMALLEST_SIGMA * self.largest), self.largest) - n_lam


Rule: TypeAlias = Fixed | WithinRadius | WithNoise


class Step(NamedTuple):
    change: Floats
    residual: Floats
    n_lam: float


def split(Q: Floats, vector: Floats) -> tuple[Floats, Floats]:
    """Qᵀv, and the rest of v. The second pass makes the rest orthogonal to Q however small it is."""
    inside = Q.T @ vector
    rest = vector - Q @ inside
    again = Q.T @ rest
    return inside + again, rest - Q @ again


def exact_step(Q: Floats, R: Floats, costs: Floats, penalty: float, residual: Floats, rule: Rule) -> Step:
    """The Δ that minimises ½‖residual − QRΔ‖² + t·(penalty + costsᵀΔ), at the t that the rule asks for.

    The new residual comes from Q, not from y − Xb, so it meets the optimality conditions to its own last digits. That
    is what makes it a good dual point when it is far smaller than y.
    """
    move, rest = split(Q, residual)
    w = solve_triangular(R, costs, trans="T", check_finite=False)
    n_lam, slope, unexplained = 0.0, float(w @ w), length(rest)
    for _ in range(2):  # The second pass restores a small radius that the first lost to cancellation.
        change = rule.change(n_lam, penalty + float(w @ move), slope, unexplained)
        n_lam, move = n_lam + change, move - change * w
    return Step(solve_triangular(R, move, check_finite=False), rest + n_lam * (Q @ w), n_lam)
