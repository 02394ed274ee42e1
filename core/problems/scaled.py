"""The scaled Lasso: Sun and Zhang's form of the fixed point in Bellec and Zhang's Proposition 2.4 (i)."""

from typing import Any

from lassoproof.penalties.group_norm import Penalty
from lassoproof.problems.objective import Objective
from lassoproof.validation import as_design, as_number, as_response, require_aligned


class ScaledProblem(Objective):
    """The scaled Lasso, which estimates the noise too: minimise ‖y − Xb‖²/(2nσ) + σ/2 + lam0 ‖b‖₁ over b and σ ≥ 0.

    The best σ is ‖y − Xb‖/√n, which may be zero. A solver returns it as `Solution.sigma`.

    Parameters
    ----------
    X
        As for `Problem`.
    y : array of shape (n,)
        The response.
    lam0 : float
        The strength of the penalty for each unit of σ, at least 0.

    Attributes
    ----------
    lam0 : float
        As given. The other attributes are those of every `Objective`.

    Raises
    ------
    ValueError
        If an argument is not valid. The message names it.

    Examples
    --------
    >>> from lassoproof import ScaledProblem, fast
    >>> round(fast.solve(ScaledProblem([[1], [1]], [1, -1], lam0=0.5)).sigma, 9)
    1.0
    """

    lam0: float

    def __init__(self, X: Any, y: Any, lam0: float) -> None:
        require_aligned(X, y=y)
        X = as_design(X)
        self._set(lam0=as_number("lam0", lam0))
        super().__init__(X, as_response(y, X.shape[0]), Penalty(X.shape[1]), self.lam0, scaled=True)
