"""The public calls: one problem of any kind, or a grid of lams."""

import dataclasses
from typing import Any

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.fast.objectives.constrained import search_radius
from lassoproof.fast.objectives.penalised import solve_path, solve_penalised, unpacked
from lassoproof.fast.objectives.scaled import search_scale
from lassoproof.fast.objectives.score import ScoreSolver
from lassoproof.fast.objectives.verdict import MARGIN, judged
from lassoproof.fast.working_set.outer_loop import WorkingSet
from lassoproof.problems.constrained import ConstrainedProblem
from lassoproof.problems.objective import Objective
from lassoproof.problems.penalised import Problem
from lassoproof.problems.scaled import ScaledProblem
from lassoproof.problems.score import ScoreProblem
from lassoproof.solution import Path, Solution
from lassoproof.validation import as_floats, as_number, as_shaped, as_tolerance, require_known


def solve(problem: Objective, *, tol: float = 1e-10, init: Any = None) -> Solution:
    """A solution whose gap is at most `tol`, with at most `problem.max_active` active groups.

    `init` is a warm start. Raises `NotCertifiedError` if rounding keeps the gap above `tol`.
    """
    require_known(problem, (Problem, ConstrainedProblem, ScaledProblem, ScoreProblem))
    if problem.options:
        raise NotImplementedError(f"this solver does not take {', '.join(problem.options)} yet")
    tol = as_tolerance(tol)
    start = None if init is None else as_shaped("init", init, problem.coef_shape)
    if isinstance(problem, Problem):
        return solve_penalised(problem, tol, start)

    goal = MARGIN * tol * float(np.vdot(problem.y, problem.y)) / 2
    solver: WorkingSet | ScoreSolver
    if isinstance(problem, ScoreProblem):
        solver = ScoreSolver(problem)
        inner = solver.solver
    else:
        solver = inner = WorkingSet(problem.X, problem.y, problem.penalty, problem.response_correlation)
    if start is not None:
        inner.start_from(start, problem.n * problem.strength * (problem.objective_at_zero if problem.scaled else 1.0))
    if problem.scaled:
        found = search_scale(solver.solve, problem.y, problem.strength, tol)
        solution = judged(problem, found.coef, found.dual, tol)
        return solution if found.residual.any() else dataclasses.replace(solution, sigma=0.0)
    if isinstance(problem, ConstrainedProblem):
        return judged(problem, *unpacked(problem, search_radius(inner, problem, goal)), tol)
    fit = solver.solve(problem.n * problem.strength, goal)
    return judged(problem, fit.coef[:, 0], fit.theta[:-1], tol)


def path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    q: float | None = None,
    groups: Any = None,
    weights: Any = None,
    tol: float = 1e-10,
    init: Any = None,
) -> Path:
    """The solution of `Problem` at each of `lams`, in the order given, or else on the grid of `default_lams`."""
    problem, tol = Problem(X, y, 0.0, q=q, groups=groups, weights=weights), as_tolerance(tol)
    grid = default_lams(problem) if lams is None else as_floats("lams", lams).copy()
    if grid.ndim != 1 or not grid.size:
        raise ValueError(f"lams must be a sequence of one number or more, but its shape is {grid.shape}")
    for extreme in (grid.min(), grid.max()):
        as_number("each of lams", extreme)
    start = None if init is None else as_shaped("init", init, problem.coef_shape)
    if (grid[1:] <= grid[:-1]).all():
        return solve_path(problem, grid, tol, start)
    order = np.argsort(-grid)
    falling, back = solve_path(problem, grid[order], tol, start), np.argsort(order)
    return Path(grid, falling.coefs[back], falling.objectives[back], falling.gaps[back], falling.intercepts[back])


def default_lams(problem: Objective, count: int = 100, ratio: float | None = None) -> Floats:
    """A geometric grid from lam_max down to `ratio` times that: 1e-2 where p > n, and otherwise 1e-3."""
    if ratio is None:
        ratio = 1e-2 if problem.p > problem.n else 1e-3
    # Where lam_max is zero, every lam has the same solution.
    return (problem.lam_max or 1.0) * np.geomspace(1.0, ratio, count)
