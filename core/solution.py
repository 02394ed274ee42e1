"""What the solvers return."""

from dataclasses import dataclass, field

from lassoproof.arrays import Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """An answer with its proof: `certify(problem, coef, dual)` checks it independently."""

    coef: Floats
    objective: float
    #: The duality gap over the objective at zero.
    gap: float
    #: The dual point behind the gap: the optimal residual or, for a scaled objective, that over σ.
    dual: Floats = field(repr=False)
    #: The noise strength of a scaled objective.
    sigma: float | None = None


@dataclass(frozen=True, eq=False)
class Path:
    """Solutions on a grid: a row of `coefs`, an objective and a gap for each of `lams`."""

    lams: Floats
    coefs: Floats
    objectives: Floats
    gaps: Floats
