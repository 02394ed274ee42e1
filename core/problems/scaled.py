"""The scaled Lasso: Sun and Zhang's form of the fixed point in Bellec and Zhang's Proposition 2.4 (i)."""

from typing import Any

from lassoproof.penalties.group_norm import Penalty
from lassoproof.problems.objective import Objective
from lassoproof.validation import as_design, as_number, as_response, require_aligned


class ScaledProblem(Objective):
    """Minimise ‖y − Xb‖²/(2nσ) + σ/2 + lam0 ‖b‖₁ over b and σ ≥ 0. The best σ is ‖y − Xb‖/√n, which may be zero."""

    lam0: float

    def __init__(self, X: Any, y: Any, lam0: float) -> None:
        require_aligned(X, y=y)
        X = as_design(X)
        self._set(lam0=as_number("lam0", lam0))
        super().__init__(X, as_response(y, X.shape[0]), Penalty(X.shape[1]), self.lam0, scaled=True)
