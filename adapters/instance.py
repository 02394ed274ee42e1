"""One input for a solver under test, and how the names of its parameters select from it."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import copy_in_order, order_of, with_access

RESPONSES = ("y", "Y", "a")
TUNINGS = ("lam", "lams", "lam0", "radius")
DEFAULT_TOL = 1e-10


@dataclass(frozen=True, eq=False)
class Instance:
    """The arguments of one call. The solver gets copies, in the same dtype, memory layout and sparse format.

    Each option defaults to its plain value, at which it leaves the problem as it would be without it.

    Attributes
    ----------
    X : array or sparse matrix of shape (n, p)
    y : array of shape (n,) or (n, k), optional
        With k responses it is passed as `Y`.
    a : array of shape (p,), optional
        The contrast of a score problem, in place of `y`.
    lam, lams, lam0, radius : optional
        One of these tunes the problem. `lams` is a falling array.
    q, groups, weights : optional
        As for `Problem`, with groups numbered from 0.
    loss, l1_ratio, sparse_ratio, positive, lower, upper, sample_weight, offset, fit_intercept : optional
        As for `Problem`, with an entry of `lower` and of `upper` for each column.
    standardize : bool
        Whether the penalty applies to columns scaled to unit variance.
    init : array, optional
        A warm start.
    tol : float, optional
        The solver's own tolerance. None leaves its default.
    read_only : bool
        Whether the solver gets its arrays closed to writing.

    Examples
    --------
    >>> import numpy as np
    >>> Instance(np.eye(2), np.ones(2), lam=0.25).arguments(["lam", "weights"], [])
    {'lam': 0.25, 'weights': array([1., 1.])}
    """

    X: Any
    y: NDArray[Any] | None = None
    lam: float | None = None
    q: float = math.nan  # Becomes 2 with groups, and otherwise 1.
    groups: NDArray[Any] | None = None
    weights: NDArray[Any] | None = None
    a: NDArray[Any] | None = None
    lams: NDArray[Any] | None = None
    lam0: float | None = None
    radius: float | None = None
    init: NDArray[Any] | None = None
    tol: float | None = None
    fit_intercept: bool = False
    loss: str = "squared"
    l1_ratio: float = 1.0
    sparse_ratio: float = 0.0
    positive: bool = False
    lower: NDArray[Any] | None = None
    upper: NDArray[Any] | None = None
    sample_weight: NDArray[Any] | None = None
    offset: NDArray[Any] | None = None
    standardize: bool = False
    read_only: bool = False

    def __post_init__(self) -> None:
        if math.isnan(self.q):
            object.__setattr__(self, "q", 1.0 if self.groups is None else 2.0)

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        """Sending an array to another process makes it contiguous, and a fault may need it strided."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return vars(self), [name for name, array in arrays.items() if order_of(array) == "strided"]

    def __setstate__(self, state: tuple[dict[str, Any], list[str]]) -> None:
        values, strided = state
        vars(self).update(values, **{name: copy_in_order(values[name], "strided") for name in strided})

    def given(self) -> dict[str, Any]:
        """The fields that differ from their defaults.

        Returns
        -------
        dict
            Their values by name. It always has `X` and `q`.
        """
        values = ((getattr(self, f.name), f) for f in fields(self))
        return {f.name: v for v, f in values if v is not None and not (np.isscalar(v) and v == f.default)}

    def arguments(self, parameters: Collection[str], required: Collection[str]) -> dict[str, Any]:
        """The keyword arguments for a function.

        Parameters
        ----------
        parameters, required : collections of str
            The names that the function takes, and those of them that have no default.

        Returns
        -------
        dict
            A value for each name, so that the function's own defaults cannot pose another problem. Only `init`, `tol`,
            `sample_weight` and `offset` are left to a default, when the instance has none.
        """
        (n, p), values = self.X.shape, dict(vars(self))
        responses = 1
        if self.y is not None and self.y.ndim == 2:
            values["Y"], responses = values.pop("y"), self.y.shape[1]
        groups = np.arange(p) if self.groups is None else self.groups
        spelt_out: dict[str, Callable[[], Any]] = {
            "groups": lambda: groups,
            "weights": lambda: (responses * np.bincount(groups)) ** (1.0 - 1.0 / self.q),
            "lower": lambda: np.full(p, -np.inf),
            "upper": lambda: np.full(p, np.inf),
            "sample_weight": lambda: np.ones(n) if "sample_weight" in required else None,
            "offset": lambda: np.zeros(n) if "offset" in required else None,
            "tol": lambda: DEFAULT_TOL if "tol" in required else None,
        }
        values |= {name: plain() for name, plain in spelt_out.items() if name in parameters and values[name] is None}
        passed = [name for name in parameters if name in required or (name in KNOWN and values.get(name) is not None)]
        return {name: with_access(values.get(name), writeable=not self.read_only) for name in passed}


#: Every parameter that a solver can be given.
KNOWN = ("X", "Y", *(f.name for f in fields(Instance) if f.name not in ("X", "read_only")))


def check_parameters(name: str, parameters: Collection[str], required: Collection[str]) -> None:
    """Raise a ValueError unless a function with these parameters can be called as a solver."""
    signature = f"{name} takes ({', '.join(parameters)})"
    for choices in (("X",), RESPONSES, TUNINGS):
        if not set(choices) & set(parameters):
            raise ValueError(f"{signature} and must name {' or '.join(choices)}, as in `def solve(X, y, lam)`")
    if unknown := [parameter for parameter in required if parameter not in KNOWN]:
        raise ValueError(f"{signature}: give {', '.join(unknown)} a default. A solver is only given {', '.join(KNOWN)}")
