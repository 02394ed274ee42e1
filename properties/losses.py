"""What checking a solver needs of each loss ℓ(y, η). It is written apart from the core's, which it confirms."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lassoproof.arrays import Floats


class LossFacts(NamedTuple):
    #: The mean of y at η, so that ∂ℓ/∂η = mean − y; and the derivative of that mean, as a function of the mean.
    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    #: A random y at these means.
    draw: Callable[[np.random.Generator, Floats], Floats]
    #: A y that the loss can take, from any numbers.
    response: Callable[[Floats], Floats]
    #: ℓ in decimal arithmetic, and as a formula for a script in NumPy or R.
    exact: Callable[[Decimal, Decimal], Decimal]
    formula: str


def _counts(y: Floats) -> Floats:
    return np.asarray(np.round(4 * np.abs(y) / (np.abs(y).max() or 1.0)))


#: e^η past this is beyond any objective that matters, and would overflow even a decimal.
_LARGEST_EXPONENT = Decimal(10_000)

LOSS_FACTS = {
    "squared": LossFacts(
        lambda eta: eta,
        np.ones_like,
        lambda rng, mean: mean + 0.5 * rng.standard_normal(mean.shape),
        lambda y: y,
        lambda y, eta: (y - eta) ** 2 / 2,
        "(y - eta) ** 2 / 2",
    ),
    "logistic": LossFacts(
        expit,
        lambda mean: mean * (1 - mean),
        lambda rng, mean: (rng.random(mean.shape) < mean).astype(float),
        lambda y: (y > y.mean()).astype(float),
        lambda y, eta: max(eta, Decimal(0)) + (1 + (-abs(eta)).exp()).ln() - y * eta,
        "(eta + abs(eta)) / 2 + log1p(exp(-abs(eta))) - y * eta",
    ),
    "poisson": LossFacts(
        np.exp,
        lambda mean: mean,
        lambda rng, mean: rng.poisson(np.minimum(mean, 50)).astype(float),
        _counts,
        lambda y, eta: min(eta, _LARGEST_EXPONENT).exp() - y * eta,
        "exp(eta) - y * eta",
    ),
}
