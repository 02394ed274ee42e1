"""The constrained ℓ1-ℓq regression, of Liu and Zhang's persistency result."""

import math
from typing import Any

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.penalties.group_norm import Penalty
from lassoproof.problems.objective import DualPoint, Objective
from lassoproof.validation import as_design, as_number, as_response, require_aligned


class ConstrainedProblem(Objective):
    """Minimise ‖y − Xb‖²/(2n) subject to Σ w_j ‖b_j‖_q ≤ radius.

    Parameters
    ----------
    X, y
        As for `Problem`.
    radius : float
        The largest penalty allowed, at least 0.
    q, groups, weights
        As for `Problem`. Its further options are not taken.

    Attributes
    ----------
    radius : float
        As given. The other attributes are those of every `Objective`.

    Raises
    ------
    ValueError
        If an argument is not valid. The message names it.

    Examples
    --------
    >>> from lassoproof import ConstrainedProblem, fast
    >>> fast.solve(ConstrainedProblem([[1, 0], [0, 1]], [3, 1], radius=1.5)).coef.round(9).tolist()
    [1.5, 0.0]
    """

    radius: float

    def __init__(
        self, X: Any, y: Any, radius: float, *, q: float | None = None, groups: Any = None, weights: Any = None
    ) -> None:
        require_aligned(X, y=y, groups=groups)
        X = as_design(X)
        y = as_response(y, X.shape[0], several=True)
        self._set(radius=as_number("radius", radius))
        super().__init__(X, y, Penalty(X.shape[1], q, groups, weights, y.size // len(y)), 0.0)

    def _setting(self) -> str:
        return f"radius={self.radius:g}"

    def infeasibility(self, coef: Floats) -> float:
        size = self.penalty.value(coef)
        return 1 - self.radius / size if size > self.radius else 0.0

    def dual_strengths(self, coef: Floats, theta: Floats) -> list[float]:
        """The constraint's multiplier: the least that makes θ feasible, none, or what complementary slackness gives."""
        strengths = [self.penalty.least_lam(np.asarray(self.X.T @ theta)) / self.n, 0.0]
        if 0 < (size := self.penalty.value(coef)) < math.inf:
            strengths.append(abs(float(np.vdot(theta, self.y - self.residual(coef)))) / (self.n * size))
        return strengths

    def duality_gap(self, coef: Floats, residual: Floats, dual: DualPoint) -> float:
        unused = max(self.radius - self.penalty.value(coef), 0.0)
        return super().duality_gap(coef, residual, dual) + dual.strength * unused
