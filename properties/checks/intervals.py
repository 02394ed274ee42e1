"""The coverage of a user's own `def intervals(X, y, level)`, which returns a dict with `low` and `high`."""

import math

import numpy as np
from hypothesis import strategies as st
from scipy import optimize, special

from lassoproof.adapters import Instance
from lassoproof.arrays import Floats
from lassoproof.inference.scenarios import Scenario
from lassoproof.properties.checks.pivots import LEAST_COVERAGE, simulation_cases
from lassoproof.properties.forms import INTERVALS
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.source import Source
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.trial import NoAnswer, Trial, require_answer
from lassoproof.properties.registry import holds

#: Each simulation takes all of them, since a method can cover in one and fail badly in the next.
SCENARIOS = (
    Scenario(100, 120, 8, spread=True),
    Scenario(100, 120, 5, rho=0.9, mixed_signs=True),
    Scenario(100, 120, 5, rho=0.5, correlation="equi", amplitude=0.5, spread=True),
)
#: For one check. A simulation makes nine, so 100 simulations stay below 1e-6.
FALSE_ALARM = 1e-9


def simulations(subject: Subject) -> st.SearchStrategy[Case]:
    return simulation_cases(1, max(20, round(150 * subject.settings.effort)))


@holds("interval-coverage", source=Source("intervals", simulations, count=1, batch=1), forms=(INTERVALS,))
def interval_coverage(trial: Trial) -> None:
    """95% intervals cover at least 0.92 of non-zero coefficients, of their zero neighbours, and of all zeros. Sampling
    error is bounded by Hoeffding's inequality, with a false alarm of 1e-9 a check."""
    rng, runs = np.random.default_rng(int(trial.case.extras["seed"])), int(trial.case.extras["runs"])
    for scenario in SCENARIOS:
        beta = scenario.beta
        low, high = np.stack([_intervals(trial, *scenario.draw(rng)[:2]) for _ in range(runs)], axis=1)
        missed, widths = (beta < low) | (high < beta), np.median(high - low, axis=1)
        trial.record(f"median width, {scenario}", widths[np.isfinite(widths)])
        targets = {"non-zeros": beta != 0, "zero neighbours": scenario.neighbours, "zeros": beta == 0}
        for label, columns in targets.items():
            what = f"the share of 95% intervals that miss ({label}; {scenario})"
            trial.require(missed[:, columns].mean(), allowed_misses(runs), what)


def allowed_misses(runs: int) -> float:
    """Intervals on one draw depend on each other, but the shares that miss are independent numbers in [0, 1]."""
    miss = 1 - LEAST_COVERAGE

    def excess(share: float) -> float:
        divergence = special.rel_entr(share, miss) + special.rel_entr(1 - share, 1 - miss)
        return float(runs * divergence + math.log(FALSE_ALARM))

    return float(optimize.brentq(excess, miss, 1))


def _intervals(trial: Trial, X: Floats, y: Floats) -> Floats:
    instance, outcome = Instance(X, y), trial.solver.invoke({"X": X, "y": y, "level": 0.95})
    require_answer(instance, outcome)
    bounds = [outcome.values.get(name, np.empty(0)) for name in ("low", "high")]
    if any(bound.shape != X.shape[1:] for bound in bounds):
        message = f"the answer must be a dict with `low` and `high`, each with {X.shape[1]} numbers"
        raise NoAnswer("malformed", message, instance, outcome)
    if not (bounds[0] <= bounds[1]).all():
        raise NoAnswer("malformed", "a bound is NaN, or `low` is above `high`", instance, outcome)
    return np.array(bounds)
