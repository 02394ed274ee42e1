"""What the solvers return."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import Floats
from lassoproof.immutable import Immutable


@dataclass(frozen=True, eq=False)
class Solution:
    """An answer with its proof, which `certify(problem, coef, dual, intercept=intercept)` checks independently.

    Attributes
    ----------
    coef : ndarray of shape (p,) or (p, k)
        The coefficients. Zeros are true zeros, and a coefficient on a bound equals it.
    objective : float
        The value of the objective.
    gap : float
        The duality gap, as a share of the objective at zero.
    dual : ndarray
        The dual point behind the gap: the optimal residual, times any sample weights scaled to a mean of 1. For a
        scaled objective it is the residual over σ.
    sigma : float or None
        The noise σ of a scaled objective.
    intercept : float
        The intercept, which is 0 unless the problem has `fit_intercept`.

    Examples
    --------
    >>> from lassoproof import Problem, reference
    >>> solution = reference.solve(Problem([[1, 0], [0, 1]], [3, 1], lam=0.75))
    >>> solution.coef.round(9).tolist(), solution.intercept, solution.gap <= 1e-10
    ([1.5, 0.0], 0.0, True)
    """

    coef: Floats
    objective: float
    gap: float
    dual: Floats = field(repr=False)
    sigma: float | None = None
    intercept: float = 0.0


class Path(Immutable):
    """Solutions on a grid of lams, a row for each.

    Attributes
    ----------
    lams : ndarray of shape (m,)
        The grid, in the order given.
    coefs : ndarray of shape (m, p) or (m, p, k)
        The coefficients. A large path holds only its non-zeros until this is asked for.
    sparse_coefs : scipy.sparse.csr_array of shape (m, p) or (m, p·k)
        The same, without ever making them dense.
    objectives : ndarray of shape (m,)
        The values of the objective.
    gaps : ndarray of shape (m,)
        The duality gaps, as shares of the objective at zero.
    intercepts : ndarray of shape (m,)
        The intercepts, which are zeros without `fit_intercept`.

    Examples
    --------
    >>> from lassoproof import fast
    >>> fast.path([[1, 0], [0, 1]], [3, 1], [1.0, 0.25]).coefs.round(9).tolist()
    [[1.0, 0.0], [2.5, 0.5]]
    """

    lams: Floats
    objectives: Floats
    gaps: Floats
    intercepts: Floats
    _held: Any
    _coef_shape: tuple[int, ...]

    def __init__(
        self,
        lams: Floats,
        coefs: Any,
        objectives: Floats,
        gaps: Floats,
        intercepts: Floats,
        *,
        coef_shape: tuple[int, ...] | None = None,
    ) -> None:
        self._set(lams=lams, objectives=objectives, gaps=gaps, intercepts=intercepts)
        self._set(_held=coefs, _coef_shape=coef_shape or coefs.shape[1:])

    def __repr__(self) -> str:
        return f"<Path: {len(self.lams)} lams, coefficients of shape {self._coef_shape}>"

    @cached_property
    def coefs(self) -> Floats:
        """The coefficients, a row for each lam."""
        dense = self._held if isinstance(self._held, np.ndarray) else self._held.toarray()
        return np.asarray(dense).reshape(len(self.lams), *self._coef_shape)

    @cached_property
    def sparse_coefs(self) -> "sp.csr_array[np.float64]":
        """The coefficients as a sparse matrix, a row for each lam."""
        return sp.csr_array(self._held.reshape(len(self.lams), -1))
