"""Each loss ℓ(y, η) in CVXPY, row by row."""

from collections.abc import Callable

import cvxpy as cp

from lassoproof.arrays import Floats

ROW_LOSSES: dict[str, Callable[[Floats, cp.Expression], cp.Expression]] = {
    "squared": lambda y, eta: cp.square(y - eta) / 2,
    "logistic": lambda y, eta: cp.logistic(eta) - cp.multiply(y, eta),
    "poisson": lambda y, eta: cp.exp(eta) - cp.multiply(y, eta),
}
