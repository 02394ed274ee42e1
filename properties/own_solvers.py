"""lassoproof's own solvers, as the plain functions that `verify` sees. Each imports its solver only when called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from inspect import Parameter, Signature
from typing import Any, TypeVar

import numpy as np

from lassoproof import NoOptimumError, NotCertifiedError, Objective, Problem, Solution
from lassoproof.adapters import FunctionSolver, Instance, Solver, load_solver
from lassoproof.adapters.instance import RESPONSES, TUNINGS
from lassoproof.properties.options import OPTIONS
from lassoproof.properties.posing import is_centred, last_problem
from lassoproof.properties.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])

#: The options that both solvers take. `standardize` is the estimators' business.
_OPTIONS = ("q", *(name for name in OPTIONS if name not in ("standardize", "init")))


def _naming(*parameters: str) -> Callable[[Function], Function]:
    """Give a function of keywords the signature by which `verify` knows what it can do."""

    def decorate(function: Function) -> Function:
        named = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in ("X", *RESPONSES, *parameters)]
        function.__signature__ = Signature(named)  # type: ignore[attr-defined]
        return function

    return decorate


@_naming(*TUNINGS, *_OPTIONS, "init", "tol", "knots")
def fast(knots: bool = False, tol: float = 1e-10, **arguments: Any) -> dict[str, Any]:
    from lassoproof import fast

    instance = _instance(arguments | {"lams": np.zeros(1)} if knots else arguments)
    if instance.lams is None:
        return _answer(instance, lambda problem: fast.solve(problem, tol=tol, init=instance.init))
    problem = last_problem(instance)
    assert isinstance(problem, Problem)
    penalty: dict[str, Any] = {"q": instance.q, "groups": instance.groups, "weights": instance.weights}
    if knots:
        exact = fast.exact_path(problem.X, problem.y, **penalty)
        return {"coef": exact.coefs, "lams": exact.lams}
    with _refusing_outside_the_domain(problem):
        path = fast.path(problem.X, problem.y, instance.lams, tol=tol, init=instance.init, **penalty, **problem.options)
    return {"coef": path.coefs, "gap": path.gaps, **({"intercept": path.intercepts} if problem.fit_intercept else {})}


@_naming("lam", "lam0", "radius", *_OPTIONS)
def reference(**arguments: Any) -> dict[str, Any]:
    from lassoproof import reference

    return _answer(_instance(arguments), reference.solve)


def _instance(arguments: dict[str, Any]) -> Instance:
    bounds: dict[str, Any] = {name: None for name in ("lower", "upper") if np.isinf(arguments.get(name, np.inf)).all()}
    return Instance(**{name.replace("Y", "y"): value for name, value in (arguments | bounds).items()})


def _answer(instance: Instance, solve: Callable[[Objective], Solution]) -> dict[str, Any]:
    problem = last_problem(instance)
    with _refusing_outside_the_domain(problem):
        solution = solve(problem)
    answer = {"coef": solution.coef, "gap": solution.gap, **({"sigma": solution.sigma} if problem.scaled else {})}
    return answer if is_centred(instance) else answer | {"intercept": solution.intercept}


@contextmanager
def _refusing_outside_the_domain(problem: Objective) -> Iterator[None]:
    try:
        yield
    except (NoOptimumError, NotCertifiedError) as error:
        if problem.in_guaranteed_domain():
            raise
        raise NotImplementedError(str(error)) from error


class OwnSolver(FunctionSolver):
    """Ours promise more than others must: any storage of X, and few active groups as returned."""

    def adjust(self, settings: Settings) -> Settings:
        # A call of the reference takes as long as a hundred of most solvers.
        if self.function is reference:
            settings = replace(settings, effort=settings.effort / 8, size=settings.size / 8)
        return replace(settings, sparse=True, float32=True, integer=True, read_only=True)


def resolve(solver: Any, **options: Any) -> Solver:
    """`load_solver`, which here also knows "fast" and "reference". Those two run in this process."""
    if isinstance(solver, str) and solver in ("fast", "reference"):
        return OwnSolver(fast if solver == "fast" else reference, version=version("lassoproof"))
    return load_solver(solver, **options)
