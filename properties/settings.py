"""What a run is asked to do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lassoproof.properties.families import FAMILIES, FLOAT64


@dataclass(frozen=True, kw_only=True)
class Settings:
    #: How far above the optimum an answer may be, as a share of the objective at zero.
    tolerance: float = 1e-6
    #: A factor on the number of instances.
    effort: float = 1.0
    seed: int = 0
    #: The properties to run, by name. None is all of them.
    properties: Sequence[str] | None = None
    families: Sequence[str] = FLOAT64
    #: The values of q for a solver that names `q`. None is any.
    q: Sequence[float] | None = None
    sparse: bool = False
    float32: bool = False
    #: Whether a single announced stop or refusal fails the run.
    strict: bool = False
    #: Failures to show but let pass, each with its reason. A key is a property, a family, a kind of failure or an
    #: objective, or several of these joined by colons, all of which must match: "kkt", "crash:rank-deficient".
    known_failures: Mapping[str, str] = field(default_factory=dict)
    #: Keep drawing further instances for this long.
    minutes: float = 0.0
    #: joblib's n_jobs. None leaves it to `joblib.parallel_config`.
    jobs: int | None = None
    shrink: bool = True
    #: Stop at the first failure.
    fail_fast: bool = False

    def __post_init__(self) -> None:
        if not 1e-12 <= self.tolerance < 1:
            raise ValueError(f"tolerance must be at least 1e-12 and below 1, not {self.tolerance}")
        if not 0 < self.effort < math.inf:
            raise ValueError(f"effort must be finite and above 0, not {self.effort}")
        if not self.minutes >= 0:
            raise ValueError(f"minutes must be at least 0, not {self.minutes}")
        if not self.families or not set(self.families) <= set(FAMILIES):
            raise ValueError(f"families must be a list of some of {', '.join(FAMILIES)}, not {self.families!r}")
        if self.q is not None and not (np.ndim(self.q) == 1 and len(self.q) and all(q >= 1 for q in self.q)):
            raise ValueError(f"q must be a list of numbers that are at least 1, not {self.q!r}")
        if isinstance(self.properties, str):
            raise ValueError(f"properties must be a list of names, such as [{self.properties!r}]")
