"""The manual's tables of the coverage of `debias`: `python -m lassoproof.studies.coverage [known] [--runs N]`."""

import argparse
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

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
    """The coverage of 95% intervals for each of TARGETS, and mean widths. No interval counts as a miss."""
    blocks, options = targets(cell.scenario), cell.options()
    a, ends = np.vstack(blocks), np.cumsum([len(block) for block in blocks])[:-1]
    truth, rng = a @ cell.scenario.beta, np.random.default_rng([seed, *str(cell).encode()])
    covered, widths = np.zeros(len(a)), np.zeros(len(a))
    for _ in range(runs):
        X, y, _, _ = cell.scenario.draw(rng)
        result = debias(X, y, a=a, **options)
        covered += (result.low <= truth) & (truth <= result.high) & np.isfinite(result.stderr)
        widths += result.high - result.low
    coverage, width = ([float(part.mean()) / runs for part in np.split(total, ends)] for total in (covered, widths))
    return {**dict(zip(TARGETS, coverage, strict=True)), "width, non-zeros": width[0], "width, sign(β)": width[2]}


def table(cells: tuple[Cell, ...], runs: int, seed: int = 0) -> pd.DataFrame:
    rows = joblib.Parallel()(joblib.delayed(measure)(cell, runs, seed) for cell in cells)
    return pd.DataFrame(rows, index=list(map(str, cells)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sigma", nargs="?", choices=("unknown", "known"), default="unknown")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    with joblib.parallel_config(n_jobs=args.jobs):
        print(table(KNOWN if args.sigma == "known" else UNKNOWN, args.runs, args.seed).round(3).to_string())
