"""Coverage, width and power where the effects are sparse and the noise is even."""

from typing import Any, NamedTuple

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.inference.intervals.debiasing import debias
from lassoproof.inference.paper import lasso_level
from lassoproof.inference.scenarios import Scenario


class Cell(NamedTuple):
    """A scenario, and what `debias` is told about it. Groups are runs of four columns."""

    scenario: Scenario
    known: bool = False
    q: float | None = None
    lam: float | None = None

    def __str__(self) -> str:
        groups = f", groups at q = {self.q:g}" if self.q else ""
        return f"{self.scenario}{groups}" + (f", lam = {self.lam:.3f}" if self.lam else "")

    def options(self) -> dict[str, Any]:
        groups = {"groups": np.arange(self.scenario.p) // 4, "q": self.q} if self.q else {}
        return {"Sigma": self.scenario.Sigma if self.known else None, "lam": self.lam, **groups}


UNKNOWN = (
    Cell(Scenario(100, 50, 10, rho=0.9, noise_df=3)),
    Cell(Scenario(100, 75, 10, rho=0.9, amplitude=0.5, spread=True)),
    Cell(Scenario(100, 200, 10, rho=0.5, amplitude=3, mixed_signs=True)),
    Cell(Scenario(100, 500, 9, spread=True)),
    Cell(Scenario(100, 500, 9, amplitude=0.3, spread=True)),
    Cell(Scenario(100, 500, 9, rho=0.9)),
    Cell(Scenario(100, 500, 9, rho=0.5, correlation="equi")),
    Cell(Scenario(100, 500, 9, rho=0.8, correlation="equi", amplitude=0.4)),
    Cell(Scenario(200, 300, 10, rho=0.9)),
    Cell(Scenario(200, 300, 20, rho=0.9, amplitude=0.3, spread=True)),
    Cell(Scenario(200, 300, 20, amplitude=0.2, spread=True, noise_df=3)),
    Cell(Scenario(200, 300, 20, rho=0.5, correlation="equi", amplitude=0.25)),
    Cell(Scenario(200, 1000, 17, rho=0.7, spread=True, mixed_signs=True, noise_df=5)),
    Cell(Scenario(400, 600, 37, rho=0.5, amplitude=0.5, spread=True)),
    Cell(Scenario(400, 2000, 31, rho=0.9, mixed_signs=True)),
    Cell(Scenario(200, 400, 16, rho=0.5), q=2),
)
KNOWN = (
    Cell(Scenario(200, 300, 20), known=True, lam=lasso_level(200, 300, 20)),
    Cell(Scenario(200, 300, 20), known=True),
    Cell(Scenario(200, 400, 32), known=True, q=2, lam=0.142),
    Cell(Scenario(200, 400, 32), known=True, q=2),
    Cell(Scenario(200, 400, 32), known=True, q=np.inf, lam=0.142),
    Cell(Scenario(200, 400, 32), known=True, q=np.inf),
)
TARGETS = ("non-zeros", "neighbours", "sign(β)", "differences")


def targets(scenario: Scenario) -> list[Floats]:
    """The contrasts for each of TARGETS. A difference is a non-zero coefficient less the next coefficient."""
    beta, columns = scenario.beta, np.arange(scenario.p)
    support, neighbours = np.flatnonzero(beta)[:, None], np.flatnonzero(scenario.neighbours)[:8, None]
    differences = 1.0 * (columns == support[:4]) - (columns == support[:4] + 1)
    return [1.0 * (columns == support), 1.0 * (columns == neighbours), np.sign(beta)[None], differences]


def measure(cell: Cell, runs: int, seed: int) -> dict[str, float]:
    """The coverage of 95% intervals for each of TARGETS, median widths, and power. No interval counts as a miss."""
    blocks, options = targets(cell.scenario), cell.options()
    a, ends = np.vstack(blocks), np.cumsum([len(block) for block in blocks])[:-1]
    truth, rng = a @ cell.scenario.beta, np.random.default_rng([seed, *str(cell).encode()])
    results = (debias(*cell.scenario.draw(rng)[:2], a=a, **options) for _ in range(runs))
    low, high = np.stack([(result.low, result.high) for result in results], axis=1)
    covered = np.split((low <= truth) & (truth <= high) & np.isfinite(high - low), ends, axis=1)
    widths = np.split(high - low, ends, axis=1)
    return {
        **{target: float(part.mean()) for target, part in zip(TARGETS, covered, strict=True)},
        "width, non-zeros": float(np.median(widths[0])),
        "width, sign(β)": float(np.median(widths[2])),
        "power": float(np.mean(np.where(truth > 0, low > 0, high < 0)[:, : ends[0]])),
    }
