"""Coverage for a treatment that is confounded, has unequal noise, or is given to whole clusters."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.inference.intervals.debiasing import debias
from lassoproof.inference.scenarios import Clustered, Confounded, Controls, UnequalNoise

Treatment: TypeAlias = Confounded | UnequalNoise | Clustered
EFFECT = 0.5  # power is the share of intervals that leave out an effect so far from the truth, in either direction


def _blocks(rng: np.random.Generator) -> Floats:
    shared = np.repeat(rng.standard_normal((200, 30)), 10, axis=1)
    return math.sqrt(0.6) * shared + math.sqrt(0.4) * rng.standard_normal((200, 300))


INDEPENDENT, BLOCKS = Controls.simulated(200, 300), Controls("200 × 300, blocks of 10 at 0.6", _blocks)


def confounded(data: Mapping[str, Floats]) -> list[Treatment]:
    """With a row for each of the designs in `data` that the manual uses."""
    real = {"eyedata": (10, 0.3), "wheat": (20, 0.15), "riboflavin": (10, 0.3)}
    return [
        *(Confounded(INDEPENDENT, s, size) for s, size in [(10, 0.3), (20, 0.2), (20, 0.12), (0, 0)]),
        Confounded(Controls.simulated(200, 1000), 10, 0.3),
        *(Confounded(Controls.simulated(200, 300, rho), 20, 0.2) for rho in (0.5, 0.9)),
        Confounded(BLOCKS, 20, 0.2),
        Confounded(Controls.simulated(200, 170), 20, 0.2),
        *(Confounded(Controls.simulated(1000, p), 40, 0.1) for p in (499, 500)),
        *(Confounded(Controls.fixed(name, data[name]), *real[name]) for name in real if name in data),
    ]


def noisy(data: Mapping[str, Floats]) -> list[Treatment]:
    """With a row for each of the designs in `data` that the manual uses."""
    simulated = [
        Controls.simulated(200, 20),
        Controls.simulated(200, 140),
        INDEPENDENT,
        Controls.simulated(200, 300, 0.9),
    ]
    real = [Controls.fixed(name, data[name]) for name in ("diabetes", "eyedata", "riboflavin") if name in data]
    return [*map(UnequalNoise, [*simulated, BLOCKS, *real]), *map(Clustered, simulated)]


def measure(scenario: Treatment, runs: int, seed: int) -> dict[str, float]:
    """For the treatment: coverage of 95% intervals, their median width, and power. No interval counts as a miss.

    An interval is the same alone as among all, so each draw also gives four controls: two that affect y, if there are
    any, and two drawn from all.
    """
    rng, bounds = np.random.default_rng([seed, *str(scenario).encode()]), []
    for _ in range(runs):
        X, y, beta, _ = scenario.draw(rng)
        order = 1 + rng.permutation(len(beta) - 1)
        columns = np.r_[0, order[np.argsort(beta[order] == 0, kind="stable")[:2]], order[-2:]]
        clusters = scenario.clusters(len(y)) if isinstance(scenario, Clustered) else None
        result = debias(X, y, a=1.0 * (columns[:, None] == np.arange(len(beta))), clusters=clusters)
        bounds.append([result.low - beta[columns], result.high - beta[columns]])
    low, high = np.stack(bounds, axis=1)
    covered = (low <= 0) & (high >= 0) & np.isfinite(high - low)
    return {
        "treatment": float(covered[:, 0].mean()),
        "width": float(np.median((high - low)[:, 0])),
        "power": float(np.mean([low[:, 0] > -EFFECT, high[:, 0] < EFFECT])),
        "non-zero controls": float(covered[:, 1:3].mean()),
        "any control": float(covered[:, 3:].mean()),
    }
