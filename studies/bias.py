"""The bias that a wrong ν leaves when the Lasso finds the signs of β: Bellec and Zhang's Theorems 2.3 and 7.1."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.inference import paper
from lassoproof.inference.paper import Fit
from lassoproof.inference.scenarios import Scenario
from lassoproof.studies.declaration import Curves, Row, Size, Study, grid
from lassoproof.studies.pivots import adjusted_fit, sign_direction, with_nu
from lassoproof.studies.predictions import Prediction, mean

_LAWS: dict[str, Callable[[np.random.Generator, tuple[int, int]], Floats]] = {
    "signs": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "ternary": lambda rng, shape: rng.choice([-2.0, 0, 0, 0, 0, 0, 0, 2.0], shape),
}


def _adjustments(X: Floats, beta: Floats, noise: Floats) -> Iterator[tuple[Fit, Row]]:
    """The Lasso at ν = 0, s/2 and s, each with the bias (2.14) for a ∝ sgn(β). The support is the first s columns."""
    (n, p), s = X.shape, int(np.count_nonzero(beta))
    # To keep false positives out, λ must stand above the noise and the Lasso's own error: λ² = noise_lam² (1 + λ² s).
    noise_lam = 1.3 * paper.universal_lam(n, p)
    lam = noise_lam / math.sqrt(1 - noise_lam**2 * s)
    fit, signs = adjusted_fit(X, X @ beta + noise, lam), np.sign(beta)
    shrinkage = lam * signs[:s] @ np.linalg.solve(X[:, :s].T @ X[:, :s] / n, signs[:s]) / math.sqrt(s)
    consistent = np.array_equal(np.sign(fit.coef), signs)
    for name, nu in {"0": 0, "s/2": s / 2, "s": s}.items():
        bias = -(s - nu) * shrinkage / math.sqrt(n)
        yield with_nu(fit, nu), {"s": s, "nu": name, "bias": bias, "consistent": consistent}


def _gaussian(rng: np.random.Generator, n: int, p: int, sparsities: Sequence[int]) -> Iterator[Row]:
    X = Scenario(n, p, 0).design(rng)
    for s in sparsities:
        beta, noise = Scenario(n, p, s).beta, rng.standard_normal(n)
        for fit, row in _adjustments(X, beta, noise):
            yield {**row, "remainder": paper.remainder(fit, sign_direction(beta), beta)}


def _sub_gaussian(rng: np.random.Generator, n: int, p: int, s: int, law: str) -> Iterator[Row]:
    X, noise = _LAWS[law](rng, (n, p)), rng.standard_normal(n)
    beta = Scenario(n, p, s).beta * rng.choice([-1, 1], p)
    direction = sign_direction(beta)
    least_squares_error = direction.a[:s] @ np.linalg.solve(X[:, :s].T @ X[:, :s], X[:, :s].T @ noise)
    for fit, row in _adjustments(X, beta, noise):
        error = paper.plug_in_estimate(fit, direction) - direction.a @ beta
        yield {**row, "remainder": math.sqrt(n) * fit.adjustment * (error - least_squares_error)}


def _predictions(by: str) -> list[Prediction]:
    return [
        Prediction("share with the right signs", mean("consistent"), "≥", 1, margin=0.05, by=[by]),
        Prediction("mean remainder", mean("remainder"), "=", mean("bias"), 0.05, by=[by, "nu"], where="consistent"),
    ]


BIAS = Study(
    "bias",
    "BZ Theorem 2.3",
    "when the Lasso finds the signs of β, the pivot is T_n plus a bias in proportion to s − ν",
    _gaussian,
    quick=Size(grid(n=[2000], p=[200], sparsities=[(10, 25, 50)]), runs=100),
    full=Size(grid(n=[4000], p=[6000], sparsities=[(20, 40, 60)]), runs=100),
    predictions=_predictions("s"),
    panels=[Curves("remainder", "s", by="nu", predicted="bias", where="consistent")],
)

SUB_GAUSSIAN = Study(
    "sub-gaussian",
    "BZ Theorem 7.1",
    "the estimator (2.8) has the same bias when the design is not Gaussian",
    _sub_gaussian,
    quick=Size(grid(n=[2000], p=[160], s=[80], law=list(_LAWS)), runs=100),
    full=Size(grid(n=[4000], p=[1000], s=[120], law=list(_LAWS)), runs=300),
    predictions=_predictions("law"),
    panels=[Curves("remainder", "nu", by="law", predicted="bias", where="consistent")],
)
