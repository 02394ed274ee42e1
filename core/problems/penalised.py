"""The penalised ℓ1-ℓq regression: Liu and Zhang (3), and Bellec and Zhang (2.1) at q = 1."""

import copy
from typing import Any

from lassoproof.penalties.group_norm import Penalty
from lassoproof.problems.objective import Objective
from lassoproof.validation import as_design, as_number, as_response, require_aligned


class Problem(Objective):
    """Minimise ‖y − Xb‖²/(2n) + lam Σ w_j ‖b_j‖_q, with no intercept.

    `groups` holds a label for each column; by default each column is a group. `weights` follow the sorted labels, or
    map label to weight; by default w_j = d_j^(1/q') for a group of d_j coefficients. A weight of zero leaves a group
    unpenalised, and infinity excludes it. A y of n × k is the simultaneous Lasso, whose b is p × k.
    """

    lam: float

    def __init__(
        self, X: Any, y: Any, lam: float, *, q: float | None = None, groups: Any = None, weights: Any = None
    ) -> None:
        require_aligned(X, y=y, groups=groups)
        X = as_design(X)
        y = as_response(y, X.shape[0], several=True)
        self._set(lam=as_number("lam", lam))
        super().__init__(X, y, Penalty(X.shape[1], q, groups, weights, y.size // len(y)), self.lam)

    def at(self, lam: float) -> "Problem":
        """The same problem at another lam, sharing the validated data."""
        self.column_norms  # noqa: B018 (computed now, so that every copy has them)
        other = copy.copy(self)
        lam = as_number("lam", lam)
        other._set(lam=lam, strength=lam)
        return other
