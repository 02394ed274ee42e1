"""From problems to the instances that a solver is called with, and back."""

from dataclasses import replace
from typing import Any

import numpy as np

from lassoproof import ConstrainedProblem, Objective, Penalty, Problem, ScaledProblem, ScoreProblem
from lassoproof.adapters import Instance
from lassoproof.arrays import Integers
from lassoproof.properties.forms import PATHS


def instance_of(problem: Objective, form: str = "") -> Instance:
    """The call that poses a problem. A solver of paths is given a path of that one lam."""
    if isinstance(problem, ScoreProblem):
        return Instance(problem.X, a=problem.a, lam=problem.lam, lam0=problem.lam0)
    if isinstance(problem, ScaledProblem):
        return Instance(problem.X, problem.y, lam0=problem.lam0)
    penalty = problem.penalty
    default = Penalty(problem.p, penalty.q, penalty.index, None, penalty.responses)
    instance = Instance(
        problem.X,
        problem.y,
        q=penalty.q,
        groups=None if np.array_equal(penalty.index, np.arange(problem.p)) else penalty.index,
        weights=None if np.array_equal(penalty.weights, default.weights) else penalty.weights,
    )
    if isinstance(problem, ConstrainedProblem):
        return replace(instance, radius=problem.radius)
    return (
        replace(instance, lams=np.array([problem.strength]))
        if form in PATHS
        else replace(instance, lam=problem.strength)
    )


def problems_of(instance: Instance) -> list[Objective]:
    """The problem that an instance poses, or one for each of its `lams`. An intercept is a last, unpenalised column."""
    X, y = instance.X, instance.y
    if instance.a is not None:
        return [ScoreProblem(X, instance.a, instance.lam, lam0=instance.lam0)]
    if instance.lam0 is not None:
        return [ScaledProblem(X, y, instance.lam0)]
    penalty: dict[str, Any] = {"q": instance.q, "groups": instance.groups, "weights": instance.weights}
    if instance.fit_intercept:
        without = problems_of(replace(instance, fit_intercept=False))[0].penalty
        X = np.column_stack([X, np.ones(X.shape[0])])
        penalty.update(groups=np.append(without.index, len(without.labels)), weights=np.append(without.weights, 0.0))
    if instance.radius is not None:
        return [ConstrainedProblem(X, y, instance.radius, **penalty)]
    return [Problem(X, y, lam, **penalty) for lam in tunings_of(instance)]


def tunings_of(instance: Instance) -> list[float]:
    """The instance's lam, lam0, radius or lams."""
    return [float(tuning) for tuning in np.atleast_1d(getattr(instance, _tuning_name(instance)))]


def tuned_to(instance: Instance, *tunings: float) -> Instance:
    """The instance at another lam, lam0, radius or lams."""
    changes: dict[str, Any] = {
        _tuning_name(instance): float(tunings[0]) if instance.lams is None else np.array(tunings)
    }
    return replace(instance, **changes)


def times(instance: Instance, factor: float) -> Instance:
    """The instance with its tunings multiplied by a factor."""
    return tuned_to(instance, *(factor * tuning for tuning in tunings_of(instance)))


def rescaled(instance: Instance, s: float, t: float) -> Instance:
    """The same problem with X times s and y times t, whose optimum is b times t/s. For a score, a goes with s/t."""
    tuning = t / s if instance.radius is not None else s if instance.lam0 is not None else s * t
    y, a = None if instance.y is None else instance.y * t, None if instance.a is None else instance.a * (s / t)
    return replace(times(instance, tuning), X=instance.X * s, y=y, a=a)


def _tuning_name(instance: Instance) -> str:
    return next(name for name in ("lam", "lams", "lam0", "radius") if getattr(instance, name) is not None)


def with_columns(instance: Instance, columns: Integers) -> Instance:
    """The instance on these columns, in this order."""
    X, groups, weights = instance.X[:, columns], instance.groups, instance.weights
    kept = columns
    if groups is not None:
        kept, groups = np.unique(groups[columns], return_inverse=True)
    return replace(
        instance,
        X=np.ascontiguousarray(X) if isinstance(X, np.ndarray) else X,
        groups=groups,
        weights=None if weights is None else weights[kept],
        a=None if instance.a is None else instance.a[columns],
        init=None if instance.init is None else instance.init[columns],
    )
