"""Tell wrong answers apart by what it takes to bring them on, so that two faults are not reported as one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lassoproof.adapters import Instance
from lassoproof.properties.families import has_small_lam
from lassoproof.properties.judging.comparing import dense
from lassoproof.properties.judging.trial import NoAnswer, Trial
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.posing import problems_of, rescaled

CAUSES = {
    "warm start": "The solver is right on the same problem with no warm start.",
    "intercept": "The solver is right on the same data with no intercept.",
    "sparse storage": "The solver is right on the same problem with X dense.",
    "memory layout": "The solver is right on the same problem with X in C order.",
    "float32": "The solver is right on the same numbers in float64.",
    "scale": "The solver is right once X and y are scaled to size 1: look for an absolute tolerance or threshold.",
    "small lam": "Here lam is at most 1e-3 of lam_max, where iterative methods converge slowly.",
}


def cause_of_stop(fit: Answer) -> str:
    """Announced stops at a small lam are common, and would hide the others."""
    return "small lam" if fit.instance.radius is None and has_small_lam(fit.problem) else ""


@lru_cache(maxsize=4)  # Many properties meet the same wrong answer in turn.
def cause_of(trial: Trial, fit: Answer) -> str:
    """The first of CAUSES without which the solver is right, or "" for a fault that needs none of them."""
    for cause, plain in _plainer(fit, trial.case.family):
        try:
            fits = trial.read(problems_of(plain), plain, trial.solver.call(plain))
        except NoAnswer:
            continue
        if all(other.verdict.name == "right" for other in fits):
            return cause
    return ""


def _plainer(fit: Answer, family: str) -> Iterator[tuple[str, Instance]]:
    instance = fit.instance
    X, y = instance.X, instance.y
    if instance.init is not None:
        yield "warm start", replace(instance, init=None)
    if instance.fit_intercept:
        yield "intercept", replace(instance, fit_intercept=False)
    if not isinstance(X, np.ndarray):
        if family != "data":  # A user's sparse X may be too large to make dense.
            yield "sparse storage", replace(instance, X=dense(X))
    elif not (X.flags.c_contiguous and (y is None or y.flags.c_contiguous)):
        yield "memory layout", replace(instance, X=X.copy(), y=None if y is None else y.copy())
    if family == "float32":
        yield "float32", replace(instance, X=X.astype(float), y=None if y is None else y.astype(float))
    if family == "extreme-scale":
        s, t = (2.0 ** -math.frexp(abs(values).max())[1] for values in (X, fit.problem.y))
        yield "scale", rescaled(instance, s, t)
