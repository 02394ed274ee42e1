"""Liu and Zhang's rates (R2), (R3), (R3*) and (R4). Each is an upper bound, so a slope may fall below it."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from lassoproof import ConstrainedProblem, fast
from lassoproof.arrays import Floats
from lassoproof.inference.paper import universal_lam
from lassoproof.inference.scenarios import Scenario
from lassoproof.studies import grouped
from lassoproof.studies.declaration import Curves, Row, Size, Study, grid
from lassoproof.studies.predictions import Prediction, slope

_AXES = ("n", "s", "d")
_RATES = {"ℓ1 error": "(R2)", "prediction error": "(R3)"}
_D = 4  # the group size, where it does not vary


def _level(n: int, m: int) -> float:
    """Twice the size of max_k |X_kᵀε|/n, as the basic inequality asks."""
    return 2 * universal_lam(n, m)


def _rates(rng: np.random.Generator, varied: str, n: int, m: int, s: int, d: int) -> Iterator[Row]:
    X, beta = grouped.design(rng, n, m), Scenario(n, m, s * d, amplitude=2, mixed_signs=True).beta
    for q, coef in grouped.fits(X, X @ beta + rng.standard_normal(n), _level(n, m), d):
        yield {
            "q": q,
            "ℓ1 error": np.abs(coef - beta).sum(),
            "(R2)": s * d * math.sqrt(math.log(m) / n),
            "prediction error": np.mean((X @ (coef - beta)) ** 2),
            "(R3)": s * d * math.log(m) / n,
        }


def _one_axis_at_a_time(n: int, m: int) -> list[Row]:
    return [
        *grid(varied=["n"], n=[n // 4, n // 2, n], m=[m], s=[2], d=[_D]),
        *grid(varied=["s"], n=[n], m=[m], s=[1, 2, 4], d=[_D]),
        *grid(varied=["d"], n=[n], m=[m], s=[2], d=[2, 4, 8]),
    ]


def _decaying(m: int) -> Floats:
    """Every coefficient of group j is 3/j², so no sparse model is true."""
    return 3 / (1 + grouped.labels(m, _D)) ** 2.0


def _curvature(X: Floats) -> Floats:
    """A term of variance 1 that is uncorrelated with every column."""
    return (X[:, 0] ** 2 - 1) / math.sqrt(2)


def _misspecified(rng: np.random.Generator, n: int) -> Iterator[Row]:
    m = 2 * n
    X, beta, cost = grouped.design(rng, n, m), _decaying(m), _D * math.log(m) / n
    truth = X @ beta + math.sqrt(cost) * _curvature(X)
    # s' is the least number of groups that approximate the truth to within s' d log(m)/n.
    kept = next(s for s in range(1, m) if np.mean((truth - X[:, : s * _D] @ beta[: s * _D]) ** 2) <= s * cost)
    for q, coef in grouped.fits(X, truth + rng.standard_normal(n), _level(n, m), _D):
        yield {"q": q, "prediction error": np.mean((X @ coef - truth) ** 2), "rate": kept * cost}


def _constrained(X: Floats, y: Floats, radius: float, q: float) -> Floats:
    return fast.solve(ConstrainedProblem(X, y, radius, q=q, groups=grouped.labels(X.shape[1], _D))).coef


@cache
def _least_risk(m: int, radius: float, q: float) -> float:
    """With Σ = I the risk of b is ‖b − β‖² and a constant, so the best b in the ball is β's projection."""
    return float(np.sum((_constrained(np.eye(m), _decaying(m), radius, q) - _decaying(m)) ** 2))


def _persistency(rng: np.random.Generator, n: int) -> Iterator[Row]:
    m, radius = 2 * n, 8 * (n / math.log(n)) ** (1 / 8)  # o((n / log n)^¼)
    X, beta = Scenario(n, m, 0).design(rng), _decaying(m)
    y = X @ beta + _curvature(X) + rng.standard_normal(n)
    for q in grouped.EXPONENTS:
        excess = np.sum((_constrained(X, y, radius, q) - beta) ** 2) - _least_risk(m, radius, q)
        yield {"q": q, "excess risk": excess, "rate": radius**2 * math.sqrt(math.log(m) / n)}


RATES = Study(
    "rates",
    "LZ (R2), (R3)",
    "the ℓ1 error is O(s d √(log m / n)), and the prediction error O(s d log m / n)",
    _rates,
    quick=Size(_one_axis_at_a_time(n=800, m=400), runs=15),
    full=Size(_one_axis_at_a_time(n=1600, m=2400), runs=50),
    predictions=[
        Prediction(f"slope of the {error} in {x}", slope(error, x), "≤", slope(rate, x), 0.1, ["q"], f"varied == '{x}'")
        for error, rate in _RATES.items()
        for x in _AXES
    ],
    panels=[
        Curves(error, x, by="q", predicted=rate, is_rate=True, where=f"varied == '{x}'")
        for error, rate in _RATES.items()
        for x in _AXES
    ],
)

MISSPECIFIED = Study(
    "misspecified",
    "LZ (R3*)",
    "when s' groups approximate a truth that is neither sparse nor linear, the error is O(s' d log m / n)",
    _misspecified,
    quick=Size(grid(n=[100, 200, 400, 800]), runs=20),
    full=Size(grid(n=[200, 400, 800, 1600, 3200]), runs=50),
    predictions=[
        Prediction("slope of the error in n", slope("prediction error", "n"), "≤", slope("rate", "n"), 0.1, by=["q"])
    ],
    panels=[Curves("prediction error", "n", by="q", predicted="rate", is_rate=True)],
)

PERSISTENCY = Study(
    "persistency",
    "LZ (R4)",
    "with no linear model, the constrained fit's risk tends to the least in a ball of radius o((n / log n)^¼)",
    _persistency,
    quick=Size(grid(n=[50, 100, 200, 400]), runs=15),
    full=Size(grid(n=[100, 200, 400, 800, 1600]), runs=50),
    predictions=[
        Prediction("slope of the excess risk in n", slope("excess risk", "n"), "≤", slope("rate", "n"), 0.05, by=["q"])
    ],
    panels=[Curves("excess risk", "n", by="q", predicted="rate", is_rate=True)],
)
