"""The bound on active groups, by construction (Liu and Zhang, section 2)."""

import functools
from typing import Any

import numpy as np

from lassoproof.arrays import Floats, Integers, dense_columns, unit_columns
from lassoproof.problems.objective import Objective
from lassoproof.validation import as_shaped


def reduce_support(problem: Objective, coef: Any) -> Floats:
    """Coefficients with the same fit, no more penalty, and at most `problem.max_active` active groups.

    Any more vectors X_j b_j are dependent, Σ α_j X_j b_j = 0, so scaling each b_j by 1 + t·α_j keeps the fit. The paper
    takes t = 1, which can flip a sign and leave the optimum; Carathéodory's step stops when a first group reaches zero.

    Parameters
    ----------
    problem : Objective
    coef : array of shape `problem.coef_shape`
        Any coefficients. They are not changed.

    Returns
    -------
    ndarray
        The reduced coefficients. Each keeps its sign or becomes zero, and any intercept stays as it was.

    Raises
    ------
    ValueError
        If `coef` has the wrong shape or is not finite.

    Examples
    --------
    >>> from lassoproof import Problem, reduce_support
    >>> reduce_support(Problem([[1, 2]], [3], lam=0.1), [1, 1]).round(9).tolist()
    [0.0, 1.5]
    """
    reduced = as_shaped("coef", coef, problem.coef_shape).copy()
    penalty = problem.penalty

    @functools.lru_cache(problem.max_active + 1)  # All but one of the groups stay for the next step.
    def part(group: int) -> tuple[Integers, Floats]:
        columns = np.flatnonzero(penalty.index == group)
        return columns, dense_columns(problem.dual_design, columns)

    while np.count_nonzero(norms := penalty.norms(reduced)) > problem.max_active:
        groups = np.flatnonzero(norms)[: problem.max_active + 1]
        members, blocks = zip(*map(part, groups.tolist()), strict=True)
        fits = [(block @ reduced[columns]).ravel() for columns, block in zip(members, blocks, strict=True)]
        directions, sizes = unit_columns(np.column_stack(fits))
        # Scaling the rows too changes no α, and keeps a small row, such as a constraint, from being lost in rounding.
        alpha = np.linalg.qr(unit_columns(directions.T)[0], mode="complete").Q[:, -1] * (sizes.min() / sizes)
        # Of the two ways, take the better one. A very long step would blow up the rounding in α, so that counts too.
        terms = penalty.weights[groups] * norms[groups]
        if ratio := problem.sparse_ratio:
            terms = (1 - ratio) * terms + ratio * (terms > 0) * penalty.sums(np.abs(reduced))[groups]
        alpha /= np.abs(alpha).max()
        steps = [1 - way / way.min() for way in (alpha, -alpha) if way.min() < -1e-100]
        factors = min(steps, key=lambda step: step @ (terms / (terms.sum() or 1.0) + 1e-13 * sizes / sizes.sum()))
        for columns, factor in zip(members, factors, strict=True):
            reduced[columns] *= factor
    return reduced
