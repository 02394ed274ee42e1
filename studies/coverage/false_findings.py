"""How often any entry survives an adjustment when y depends on no column."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.inference.intervals.debiasing import debias
from lassoproof.inference.intervals.result import ADJUSTMENTS, Adjustment
from lassoproof.inference.scenarios import Controls

OUTCOMES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "0/1": lambda rng, n: (rng.random(n) < 0.1).astype(np.float64),
}


def _rare_genotypes(rng: np.random.Generator) -> Floats:
    X = rng.binomial(2, np.exp(rng.uniform(np.log(0.01), np.log(0.5), 500)), (300, 500)).astype(float)
    return X[:, X.std(axis=0) > 0]


class Markers(NamedTuple):
    """A design, the name of one of OUTCOMES, and the adjustment to make."""

    controls: Controls
    outcome: str
    adjustment: Adjustment = "holm"

    def __str__(self) -> str:
        return f"{self.controls.name}, {self.outcome}, {ADJUSTMENTS[self.adjustment]}"


def markers(data: Mapping[str, Floats]) -> list[Markers]:
    """With rows for wheat and eyedata, if they are in `data`."""
    real: dict[str, Adjustment] = {"wheat": "holm", "eyedata": "wy"}
    cells = [Markers(Controls("300 × 500 rare genotypes", _rare_genotypes), outcome) for outcome in OUTCOMES]
    for name in filter(data.__contains__, real):
        cells += [Markers(Controls.fixed(name, data[name]), outcome, real[name]) for outcome in OUTCOMES]
    return cells


def draws(cell: Markers, runs: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Every outcome meets the same designs."""
    designs, outcomes = (np.random.default_rng([seed, *key.encode()]) for key in (cell.controls.name, str(cell)))
    for _ in range(runs):
        X = cell.controls.design(designs)
        yield X, OUTCOMES[cell.outcome](outcomes, len(X))


def measure(cell: Markers, runs: int, seed: int) -> dict[str, float]:
    """The share of draws with a false finding at 0.05."""
    found = [bool(debias(X, y).survivors(cell.adjustment)) for X, y in draws(cell, runs, seed)]
    return {"family-wise error": float(np.mean(found))}
