"""What came of one call. A worker imports this file, so it needs NumPy alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["answered", "refused", "crashed", "timed out"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a solver did, with no judgement of whether it was right.

    Attributes
    ----------
    status : {"answered", "refused", "crashed", "timed out"}
    values : dict
        What came back, as float64 arrays by name. A bare return value is "coef".
    message : str
        One line on why there is no answer, such as "ZeroDivisionError: division by zero".
    details : str
        The traceback, or the last output of a process that died.
    warnings : tuple of str
        What the solver said by warning or log.
    changed : tuple of str
        The arguments that it changed in place.
    seconds : float
        The time inside the solver alone.

    Examples
    --------
    >>> Outcome("refused", message="one row is too few").coef is None
    True
    """

    status: Status
    values: dict[str, Any] = field(default_factory=dict)
    message: str = ""
    details: str = ""
    warnings: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def coef(self) -> Any:
        """The coefficients in the shape they came in, or None where nothing numeric came back."""
        return self.values.get("coef")
