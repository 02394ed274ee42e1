"""The constrained form, of Liu and Zhang's persistency result."""

import cvxpy as cp

from lassoproof import ConstrainedProblem
from lassoproof.arrays import Floats
from lassoproof.reference.models.conic import group_penalty, minimiser, normalised


def minimise(problem: ConstrainedProblem) -> Floats:
    X, y, _, unit = normalised(problem)
    b = cp.Variable(problem.coef_shape)
    penalty, cones = group_penalty(b, problem.penalty)
    loss = cp.sum_squares(y - X @ b) / (2 * problem.n)
    return unit * minimiser(loss, [penalty <= problem.radius / unit, *cones], of=b)
