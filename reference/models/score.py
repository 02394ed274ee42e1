"""Bellec and Zhang's score Lasso (2.20)-(2.22), over b as they write it."""

import cvxpy as cp
import scipy.sparse as sp

from lassoproof import ScoreProblem
from lassoproof.arrays import Floats
from lassoproof.reference.models.conic import minimiser, normalised
from lassoproof.reference.models.scaled import scaled_loss


def minimise(problem: ScoreProblem) -> Floats:
    """γ = Qb."""
    X, z, lam, unit = normalised(problem)
    Q = sp.eye_array(problem.p) - sp.csr_array(problem.u[:, None]) @ sp.csr_array(problem.a[None])
    b = cp.Variable(problem.p)
    residual = z - (X @ Q) @ b
    loss = scaled_loss(residual) if problem.scaled else cp.sum_squares(residual) / (2 * problem.n)
    return unit * minimiser(loss + lam * cp.norm1(Q @ b), [], of=Q @ b)
