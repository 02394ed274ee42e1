"""From a kernel's answer to a `Solution`, or to an error: never a silent bad answer."""

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.certificate.gap import certify
from lassoproof.certificate.support import reduce_support
from lassoproof.errors import NotCertifiedError
from lassoproof.problems.objective import Objective
from lassoproof.solution import Solution

#: The kernels aim at this share of the tolerance, so that the certificate's own rounding cannot tip it over.
MARGIN = 0.5


def judged(problem: Objective, coef: Floats, dual: Floats, tol: float) -> Solution:
    """The answer, within the bound on active groups, if the independent certificate passes it."""
    gap = np.inf
    if np.isfinite(coef).all() and np.isfinite(dual).all():
        if problem.options:
            coef = np.clip(coef, problem.lower, problem.upper) + 0.0
        if np.count_nonzero(coef) > problem.max_active:
            coef = reduce_support(problem, coef)
        intercept = problem.best_intercept(coef)
        certificate = certify(problem, coef, dual, intercept=intercept, tol=tol)
        if (gap := certificate.gap) <= tol:
            sigma = problem.residual_loss(problem.residual(coef)) if problem.scaled else None
            return Solution(coef, certificate.objective, gap, certificate.dual, sigma, intercept)
    raise NotCertifiedError(
        f"fast reached a gap of {gap:.2g} on {problem!r}, not the tolerance {tol:g}. Rounding limits the gap where "
        "columns are nearly dependent, the penalty is nearly zero or X is scaled past 1e±100: remove such columns, "
        "raise the penalty, rescale, or raise tol"
    )


def within_bound(problem: Objective, coef: Floats) -> bool:
    """Whether few enough groups are active. The kernels count each column of a Lasso apart, which may be more."""
    return bool(np.count_nonzero(problem.penalty.norms(coef)) <= problem.max_active)
