"""The scaled Lasso, jointly in b and σ."""

import cvxpy as cp

from lassoproof import ScaledProblem
from lassoproof.arrays import Floats
from lassoproof.reference.models.conic import minimiser, normalised


def scaled_loss(residual: cp.Expression) -> cp.Expression:
    """‖r‖²/(2nσ) + σ/2, with σ a new variable."""
    sigma = cp.Variable(nonneg=True)
    return cp.quad_over_lin(residual, sigma) / (2 * residual.size) + sigma / 2


def minimise(problem: ScaledProblem) -> Floats:
    X, y, lam0, unit = normalised(problem)
    b = cp.Variable(problem.p)
    return unit * minimiser(scaled_loss(y - X @ b) + lam0 * cp.norm1(b), [], of=b)
