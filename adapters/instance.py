"""One input for a solver under test, and how the names of its parameters select from it."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESPONSES = ("y", "Y", "a")
TUNINGS = ("lam", "lams", "lam0", "radius")
OPTIONS = ("groups", "q", "weights", "init", "tol", "fit_intercept")
DEFAULT_TOL = 1e-10


@dataclass(frozen=True, eq=False)
class Instance:
    """The arguments of one call. The solver gets copies, in the same dtype, memory layout and sparse format."""

    X: Any
    y: NDArray[Any] | None = None  # n x k is passed as Y
    lam: float | None = None
    q: float = 1.0
    groups: NDArray[Any] | None = None  # numbered from 0; None is one column a group
    weights: NDArray[Any] | None = None  # None is d_j^(1/q')
    a: NDArray[Any] | None = None
    lams: NDArray[Any] | None = None
    lam0: float | None = None
    radius: float | None = None
    init: NDArray[Any] | None = None
    tol: float | None = None  # None is the solver's own default
    fit_intercept: bool = False

    def given(self) -> dict[str, Any]:
        """The fields that are set."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}

    def arguments(self, parameters: Collection[str], required: Collection[str]) -> dict[str, Any]:
        """The keyword arguments for a function with these parameters."""
        values = self.given()
        responses = 1
        if self.y is not None and self.y.ndim == 2:
            values["Y"] = values.pop("y")
            responses = self.y.shape[1]
        groups = values.setdefault("groups", np.arange(self.X.shape[1]))
        values.setdefault("weights", (responses * np.bincount(groups)) ** (1.0 - 1.0 / self.q))
        if "tol" in required:
            values.setdefault("tol", DEFAULT_TOL)
        return {name: values.get(name) for name in parameters if name in values or name in required}


def check_parameters(name: str, parameters: Collection[str], required: Collection[str]) -> None:
    """Raise a ValueError unless a function with these parameters can be called as a solver."""
    known = ("X", *RESPONSES, *TUNINGS, *OPTIONS)
    signature = f"{name} takes ({', '.join(parameters)})"
    for choices in (("X",), RESPONSES, TUNINGS):
        if not set(choices) & set(parameters):
            raise ValueError(f"{signature} and must name {' or '.join(choices)}, as in `def solve(X, y, lam)`")
    if unknown := [parameter for parameter in required if parameter not in known]:
        raise ValueError(f"{signature}: give {', '.join(unknown)} a default. A solver is only given {', '.join(known)}")
