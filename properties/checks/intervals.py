"""The coverage and width of a user's own `def intervals(X, y, level)`, which returns a dict with `low` and `high`."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import special

from lassoproof.adapters import Instance
from lassoproof.arrays import Floats
from lassoproof.inference.scenarios import Confounded, Controls, Scenario, UnequalNoise
from lassoproof.properties.checks.pivots import RUNS, coverage_test, simulation_cases
from lassoproof.properties.forms import INTERVALS
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.source import Source
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.sequential import LONGEST, ShareTest
from lassoproof.properties.judging.trial import NoAnswer, Trial, require_answer
from lassoproof.properties.registry import holds

# Each simulation takes all of them, since a method can cover in one and fail badly in the next. The number is how many
# powers of ten the units of y and of each column may be from 1.
SCENARIOS = (
    (Scenario(100, 120, 8, spread=True), 0),
    (Scenario(100, 120, 5, rho=0.9, mixed_signs=True), 0),
    (Scenario(100, 120, 5, rho=0.5, correlation="equi", amplitude=0.5, spread=True), 0),
    (Scenario(100, 120, 6, rho=0.5, spread=True), 2),
)
CONFOUNDED = Confounded(Controls.simulated(150, 180), 10, 0.3)
UNEQUAL_NOISE = UnequalNoise(Controls.simulated(150, 180), share=0.2)
TARGETS = ("positive coefficients", "negative coefficients", "zero neighbours", "zeros")
WIDEST = 5  # times the width of an interval that knows Σ, the noise and the other coefficients
# For one check. A simulation makes at most 34, so 100 simulations stay below 1e-6.
FALSE_ALARM = 2.5e-10


class Measured(NamedTuple):
    """One scenario's name, a test for each of TARGETS of the shares that miss or are too wide, and median widths."""

    name: str
    misses: list[ShareTest]
    too_wide: list[ShareTest]
    widths: list[float]


def simulations(subject: Subject) -> st.SearchStrategy[Case]:
    return simulation_cases(1, max(20, round(RUNS * subject.settings.effort)))


def _on_request(name: str) -> Callable[[Subject], str | None]:
    """Many sound methods do not claim to cover in this scenario, and must not be accused."""
    return lambda subject: (
        None if name in (subject.settings.properties or ()) else "it runs only when asked for by name"
    )


SIMULATIONS = Source("intervals", simulations, count=1, batch=1)


@holds("interval-coverage", source=SIMULATIONS, forms=(INTERVALS,))
def interval_coverage(trial: Trial) -> None:
    """95% intervals cover at least 0.92 of positive and of negative coefficients, of their zero neighbours, and of all
    zeros, in any units. A sequential test decides, with a false alarm of 2.5e-10 a check."""
    for name, misses, _, _ in simulate(trial):
        for label, test in zip(TARGETS, misses, strict=True):
            test.require(trial, f"the share of 95% intervals that miss ({label}; {name})")


@holds("interval-width", source=SIMULATIONS, forms=(INTERVALS,))
def interval_width(trial: Trial) -> None:
    """At least three intervals in four are at most 5 times as wide as one that knows Σ, the noise and the other
    coefficients. Without this, the whole line would pass."""
    for name, _, too_wide, widths in simulate(trial):
        trial.record(f"median width over the ideal, {name}", filter(np.isfinite, widths))
        for label, test in zip(TARGETS, too_wide, strict=True):
            test.require(trial, f"the share of intervals over {WIDEST} times the ideal width ({label}; {name})")


@holds("interval-confounded", source=SIMULATIONS, forms=(INTERVALS,), skip=_on_request("interval-confounded"))
def interval_confounded(trial: Trial) -> None:
    """Finite 95% intervals cover at least 0.92 for a treatment that depends on the same ten controls as y."""
    _require_treatment_covered(trial, CONFOUNDED)


@holds("interval-unequal-noise", source=SIMULATIONS, forms=(INTERVALS,), skip=_on_request("interval-unequal-noise"))
def interval_unequal_noise(trial: Trial) -> None:
    """Finite 95% intervals cover at least 0.92 for a treated fifth of the rows that is three times as noisy."""
    _require_treatment_covered(trial, UNEQUAL_NOISE)


@lru_cache(maxsize=1)  # coverage and width share one simulation
def simulate(trial: Trial) -> list[Measured]:
    rng, runs = _plan(trial)
    return [_measure(trial, scenario, decades, rng, runs) for scenario, decades in SCENARIOS]


def _measure(trial: Trial, scenario: Scenario, decades: int, rng: np.random.Generator, runs: int) -> Measured:
    misses = [coverage_test(runs, FALSE_ALARM) for _ in TARGETS]
    too_wide = [ShareTest(0.25, 0.5, FALSE_ALARM, assurance=3) for _ in TARGETS]
    ideal = 2 * special.ndtri(0.975) * np.sqrt(np.diag(np.linalg.inv(scenario.Sigma)) / scenario.n)
    support, widths = np.flatnonzero(scenario.beta), []
    for _ in range(LONGEST * runs):
        X, y, beta, _ = scenario.draw(rng)
        # Turning a column round turns its coefficient round: half of the non-zeros become negative.
        signs = rng.choice([-1, 1], scenario.p)
        signs[support] = np.sign(beta[support]) * (-1) ** rng.permutation(scenario.s)
        units, y_unit = 10 ** rng.uniform(-decades, decades, scenario.p), 10 ** rng.uniform(-decades, decades)
        low, high = _intervals(trial, X * (signs * units), y * y_unit) * units / y_unit
        beta = beta * signs
        with np.errstate(invalid="ignore"):
            width = np.nan_to_num((high - low) / ideal, nan=np.inf, posinf=np.inf)
        widths.append(float(np.quantile(width, 0.5, method="lower")))
        for miss, wide, columns in zip(
            misses, too_wide, (beta > 0, beta < 0, scenario.neighbours, beta == 0), strict=True
        ):
            miss.add(float(np.mean(((beta < low) | (high < beta))[columns])))
            wide.add(float(np.mean(width[columns] > WIDEST)))
        if all(
            any(test.failed for test in tests) or not any(test.in_doubt for test in tests)
            for tests in (misses, too_wide)
        ):
            break
    return Measured(f"{scenario}{', in other units' * bool(decades)}", misses, too_wide, widths)


def _require_treatment_covered(trial: Trial, scenario: Confounded | UnequalNoise) -> None:
    rng, runs = _plan(trial)
    test = coverage_test(runs, FALSE_ALARM)
    while test.in_doubt and test.count < LONGEST * runs:
        low, high = _intervals(trial, *scenario.draw(rng)[:2])[:, 0]
        test.add(float(not -np.inf < low <= 0 <= high < np.inf))
    test.require(trial, f"the share of 95% intervals for the treatment that miss or are infinite ({scenario})")


def _plan(trial: Trial) -> tuple[np.random.Generator, int]:
    return np.random.default_rng(int(trial.case.extras["seed"])), int(trial.case.extras["runs"])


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
