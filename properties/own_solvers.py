"""lassoproof's own solvers, as the plain functions that `verify` sees. Each imports its solver only when called."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from lassoproof import NotCertifiedError, Objective, Solution
from lassoproof.adapters import FunctionSolver, Instance, Solver, load_solver
from lassoproof.properties.posing import problems_of
from lassoproof.properties.settings import Settings


def fast(
    X: Any,
    y: Any = None,
    Y: Any = None,
    a: Any = None,
    lam: float | None = None,
    lams: Any = None,
    lam0: float | None = None,
    radius: float | None = None,
    q: float = 1.0,
    groups: Any = None,
    weights: Any = None,
    init: Any = None,
    tol: float = 1e-10,
    knots: bool = False,
) -> dict[str, Any]:
    from lassoproof import fast

    y = y if Y is None else Y
    if knots:
        exact = fast.exact_path(X, y, q=q, groups=groups, weights=weights)
        return {"coef": exact.coefs, "lams": exact.lams}
    if lams is not None:
        path = fast.path(X, y, lams, q=q, groups=groups, weights=weights, tol=tol, init=init)
        return {"coef": path.coefs, "gap": path.gaps}
    instance = Instance(X, y, lam, q, groups, weights, a, lam0=lam0, radius=radius)
    return _answer(instance, lambda problem: fast.solve(problem, tol=tol, init=init))


def reference(
    X: Any,
    y: Any = None,
    Y: Any = None,
    a: Any = None,
    lam: float | None = None,
    lam0: float | None = None,
    radius: float | None = None,
    q: float = 1.0,
    groups: Any = None,
    weights: Any = None,
) -> dict[str, Any]:
    from lassoproof import reference

    instance = Instance(X, y if Y is None else Y, lam, q, groups, weights, a, lam0=lam0, radius=radius)
    return _answer(instance, reference.solve)


def _answer(instance: Instance, solve: Callable[[Objective], Solution]) -> dict[str, Any]:
    [problem] = problems_of(instance)
    try:
        solution = solve(problem)
    except NotCertifiedError as error:
        if problem.in_guaranteed_domain():
            raise
        raise NotImplementedError(str(error)) from error
    return {"coef": solution.coef, "gap": solution.gap, **({"sigma": solution.sigma} if problem.scaled else {})}


class OwnSolver(FunctionSolver):
    """Ours promise more than others must: any storage of X, and few active groups as returned."""

    def adjust(self, settings: Settings) -> Settings:
        # A call of the reference takes as long as a hundred of most solvers.
        effort = settings.effort / 8 if self.function is reference else settings.effort
        return replace(settings, sparse=True, float32=True, effort=effort)


def resolve(solver: str | Callable[..., Any] | Solver, **options: Any) -> Solver:
    """`load_solver`, which here also knows "fast" and "reference". Those two run in this process."""
    if isinstance(solver, str) and solver in ("fast", "reference"):
        return OwnSolver(fast if solver == "fast" else reference, version=version("lassoproof"))
    return load_solver(solver, **options)
