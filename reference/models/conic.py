"""What the CVXPY models share: units of order one, the ℓ1-ℓq penalty in exact cones, and the call to Clarabel."""

import math
import warnings
from typing import NamedTuple

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from lassoproof import Objective, Penalty
from lassoproof.arrays import Floats, length


class Normalised(NamedTuple):
    """The data in units that suit Clarabel's absolute tolerances. `coef_unit` times b is in the problem's own."""

    X: cp.Constant
    y: Floats
    strength: float
    coef_unit: float


def normalised(problem: Objective) -> Normalised:
    x_unit = float(problem.column_norms.max()) / math.sqrt(problem.n) or 1.0
    y_unit = length(problem.y) / math.sqrt(problem.n) or 1.0
    strength = problem.strength / x_unit / (1.0 if problem.scaled else y_unit)
    return Normalised(cp.Constant(problem.X / x_unit), problem.y / y_unit, strength, y_unit / x_unit)


def group_penalty(b: cp.Variable, penalty: Penalty) -> tuple[cp.Expression, list[cp.Constraint]]:
    """Σ w_j ‖b_j‖_q, and the constraints that it needs. All groups share one expression, which compiles quickly."""
    entries, index = cp.vec(b, order="C"), np.repeat(penalty.index, penalty.responses)
    excluded = np.isinf(penalty.weights)
    weights = np.where(excluded, 0.0, penalty.weights)
    constraints = [entries[excluded[index]] == 0] if excluded.any() else []
    if penalty.is_lasso:
        return weights[index] @ cp.abs(entries), constraints

    norms = cp.Variable(len(weights))
    if penalty.q == math.inf:
        constraints += [entries <= norms[index], -entries <= norms[index]]
    elif penalty.q == 2:
        sizes, order = np.bincount(index), np.argsort(index, kind="stable")
        for size in np.unique(sizes):
            members = order[sizes[index[order]] == size].reshape(-1, size)
            constraints.append(cp.SOC(norms[sizes == size], entries[members], axis=1))
    else:  # ‖b_j‖_q ≤ t exactly when |b_i| ≤ r_i^(1/q) t^(1 − 1/q) for some r_i that add up to t.
        shares = cp.Variable(len(index))
        membership = sp.csr_array((np.ones(len(index)), (index, np.arange(len(index)))))
        constraints += [cp.PowCone3D(shares, norms[index], entries, 1 / penalty.q), membership @ shares == norms]
    return weights @ norms, constraints


def minimiser(objective: cp.Expression, constraints: list[cp.Constraint], of: cp.Expression) -> Floats:
    """The value that Clarabel finds for `of`, or zeros if it finds none. Only a certificate says how good it is."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)
    except (cp.SolverError, ValueError):  # CVXPY raises the second if a huge lam overflows.
        return np.zeros(of.shape)
    return np.zeros(of.shape) if of.value is None or not np.isfinite(of.value).all() else np.asarray(of.value)
