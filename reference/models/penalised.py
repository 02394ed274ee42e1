"""Liu and Zhang (3), which is their simultaneous Lasso when y has several columns."""

import cvxpy as cp

from lassoproof import Problem
from lassoproof.arrays import Floats
from lassoproof.reference.models.conic import group_penalty, minimiser, normalised


def minimise(problem: Problem) -> Floats:
    X, y, lam, unit = normalised(problem)
    b = cp.Variable(problem.coef_shape)
    penalty, cones = group_penalty(b, problem.penalty)
    return unit * minimiser(cp.sum_squares(y - X @ b) / (2 * problem.n) + lam * penalty, cones, of=b)
