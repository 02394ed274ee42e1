"""Bellec and Zhang's t pivot, computed from the solver's answers in a simulation.

The paper gives no margin for finite n. Those here hold for the exact optimum in each of SCENARIOS, and a long test
measures that they do.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import stats

from lassoproof import Problem, certify
from lassoproof.arrays import Floats
from lassoproof.inference import paper
from lassoproof.inference.scenarios import Scenario
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.source import Source
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.sequential import LONGEST, ShareTest
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.registry import holds

SCENARIOS = (
    Scenario(200, 300, 20),
    Scenario(200, 300, 20, rho=0.3, spread=True, mixed_signs=True),
    Scenario(150, 200, 18, amplitude=2.0, mixed_signs=True),
)
CONTRASTS = ("a = sign(β)", "one coefficient")
DISTANCE_MARGIN = 0.08  # between the pivot's distribution function and that of t_n
LEAST_COVERAGE = 0.92  # of 95% intervals
POOR_COVERAGE = 0.85  # which a full simulation detects at least nine times in ten
AGREEMENT_MARGIN = 0.1  # standard errors
# For one check of one contrast. A simulation makes four, so 2,500 simulations stay below 1e-6.
FALSE_ALARM = 1e-10
RUNS = 120  # planned at effort 1. Half of them are always drawn, and more only while a verdict is in doubt.
_LOOK = 20  # draws between two looks at the verdicts


class Pivots(NamedTuple):
    """A row for each draw and a column for each of CONTRASTS."""

    scenario: Scenario
    # The solver's. An answer within the tolerance counts as the optimum, so no tolerance can cause a false alarm.
    judged: Floats
    # Their distance from the optimum's, up to the first draw on which it is too large.
    differences: Floats
    misses: list[ShareTest]  # one for each contrast


def simulations(subject: Subject) -> st.SearchStrategy[Case]:
    runs = max(20, round(RUNS * min(subject.settings.effort, 1)))
    return simulation_cases(len(SCENARIOS), runs)


def simulation_cases(scenarios: int, runs: int) -> st.SearchStrategy[Case]:
    def case(scenario: int, seed: int) -> Case:
        return Case(None, extras={"scenario": np.array(scenario), "seed": np.array(seed), "runs": np.array(runs)})

    return st.builds(case, st.integers(0, scenarios - 1), st.integers(0, 2**32 - 1))


def coverage_test(runs: int, false_alarm: float) -> ShareTest:
    """A test of the shares of 95% intervals that miss. With fewer than RUNS planned draws, it is passed more easily."""
    return ShareTest(1 - LEAST_COVERAGE, 1 - POOR_COVERAGE, false_alarm, assurance=3 * runs / RUNS)


def _skip(subject: Subject) -> str | None:
    if not subject.primary:
        return "the pivots are checked on the solver's first objective"
    return None if "ordinary" in subject.settings.families else "the simulations belong to the ordinary family"


SIMULATIONS = Source("pivots", simulations, count=1, batch=1)
FORMS = ("penalised", "path")


@holds("pivot-distribution", source=SIMULATIONS, forms=FORMS, skip=_skip)
def pivot_distribution(trial: Trial) -> None:
    """The de-biased pivot's distribution function is within 0.08 of t_n's (Bellec and Zhang, Theorem 2.1). Sampling
    error is bounded by the Dvoretzky-Kiefer-Wolfowitz inequality, with a false alarm of 1e-10 a contrast."""
    scenario, pivots, *_ = simulate(trial)
    allowed = _allowed_distance(len(pivots), int(trial.case.extras["runs"]))
    for label, values in zip(CONTRASTS, pivots.T, strict=True):
        trial.record(f"pivot, {label}", values[np.isfinite(values)])
        trial.require(_distance(values, scenario.n), allowed, f"the pivot's distance from t_n ({label}; {scenario})")


@holds("pivot-coverage", source=SIMULATIONS, forms=FORMS, skip=_skip)
def pivot_coverage(trial: Trial) -> None:
    """De-biased 95% intervals cover with probability at least 0.92 (Bellec and Zhang, Corollary 3.2). A sequential
    test decides, with a false alarm of 1e-10 a contrast."""
    scenario, _, _, misses = simulate(trial)
    for label, test in zip(CONTRASTS, misses, strict=True):
        test.require(trial, f"the share of 95% intervals that miss ({label}; {scenario})")


@holds("pivot-agreement", source=SIMULATIONS, forms=FORMS, skip=_skip)
def pivot_agreement(trial: Trial) -> None:
    """On each draw the pivot is within 0.1 of the certified optimum's, unless the answer is within the tolerance.
    This has no false alarm, and catches what a distribution cannot: zeros, too, give a pivot near t_n."""
    scenario, _, differences, _ = simulate(trial)
    trial.require(differences.max(), AGREEMENT_MARGIN, f"the pivot's distance from the certified one ({scenario})")


@lru_cache(maxsize=1)  # the three properties share one simulation
def simulate(trial: Trial) -> Pivots:
    extras = trial.case.extras
    scenario, rng = SCENARIOS[int(extras["scenario"])], np.random.default_rng(int(extras["seed"]))
    beta, lam = scenario.beta, paper.lasso_level(scenario.n, scenario.p, scenario.s)
    direction = scenario.direction(np.array([np.sign(beta), np.arange(scenario.p) == 0]))

    runs, quantile = int(extras["runs"]), stats.t.ppf(0.975, scenario.n)
    judged, differences, agreed, misses = [], [], True, [coverage_test(runs, FALSE_ALARM) for _ in CONTRASTS]
    for count in range(1, LONGEST * runs + 1):
        X, y, _, _ = scenario.draw(rng)
        problem = Problem(X, y, lam, q=trial.subject.qs[0])  # with a column a group, every q is the Lasso
        fit = trial.solve(problem)
        optimum = _polished(X, problem, fit.coef)
        if optimum is None and agreed:
            optimum = trial.optimum(problem).coef
        right = optimum is not None and problem.objective(fit.coef) - problem.objective(optimum) <= fit.allowance
        judged.append(_pivot(X, y, optimum if right and optimum is not None else fit.coef, direction, beta))
        if agreed and optimum is not None:
            differences.append(np.abs(judged[-1] - _pivot(X, y, optimum, direction, beta)))
            agreed = differences[-1].max() <= AGREEMENT_MARGIN
        for test, pivot in zip(misses, judged[-1], strict=True):
            test.add(float(abs(pivot) > quantile))
        if count >= runs / 2 and count % _LOOK == 0 and not _in_doubt(np.array(judged), misses, scenario.n, runs):
            break
    return Pivots(scenario, np.array(judged), np.array(differences), misses)


def _in_doubt(pivots: Floats, misses: list[ShareTest], n: int, runs: int) -> bool:
    """Whether more draws could yet fail the coverage, or the distribution."""
    distance = max(_distance(values, n) for values in pivots.T)
    suspicious = DISTANCE_MARGIN + 1 / math.sqrt(len(pivots)) < distance <= _allowed_distance(len(pivots), runs)
    return suspicious or (any(test.in_doubt for test in misses) and not any(test.failed for test in misses))


def _distance(pivots: Floats, n: int) -> float:
    return float(stats.ks_1samp(pivots, stats.t(n).cdf, method="asymp").statistic)


def _allowed_distance(count: int, runs: int) -> float:
    """The chance of a false alarm is shared among all the looks that a simulation may take."""
    return DISTANCE_MARGIN + math.sqrt(math.log(2 * LONGEST * runs / _LOOK / FALSE_ALARM) / (2 * count))


def _pivot(X: Floats, y: Floats, coef: Floats, direction: paper.Direction, beta: Floats) -> Floats:
    """Infinite for an answer so dense or so wild that it has none."""
    nu = _adjustment(coef)
    if nu >= len(y):
        return np.full(len(CONTRASTS), math.inf)
    with np.errstate(all="ignore"):
        pivot = paper.studentised_pivot(paper.Fit(X, y, coef, nu), direction, beta)
    return np.where(np.isnan(pivot), math.inf, pivot)


def _adjustment(coef: Floats) -> int:
    """The paper's ν: the active count."""
    return int(np.count_nonzero(coef))


def _polished(X: Floats, problem: Problem, coef: Floats) -> Floats | None:
    """The optimum, if a few solves of the KKT equations lead from `coef` to a point that certifies.

    The reference would give the same point, but takes far longer than the solver under test.
    """
    n, y, signs = problem.n, problem.y, None
    for _ in range(12):
        with np.errstate(all="ignore"):
            step = coef + X.T @ (y - X @ coef) / n
        previous, signs = signs, np.where(np.abs(step) > problem.lam, np.sign(step), 0)
        if previous is not None and np.array_equal(signs, previous):
            return coef if certify(problem, coef).gap <= 1e-12 else None
        active = np.flatnonzero(signs)
        if len(active) > n / 2:
            break
        columns, coef = X[:, active], np.zeros_like(coef)
        coef[active] = np.linalg.solve(columns.T @ columns, columns.T @ y - n * problem.lam * signs[active])
    return None
