"""Sample weights, an offset and an intercept on the squared loss: the papers' problem, on rows centred and scaled."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.objectives import penalised
from lassoproof.fast.objectives.solved import Solved
from lassoproof.problems.penalised import Problem


def serves(problem: Problem) -> bool:
    """Whether those are its only options, and centring would not fill a sparse X."""
    dense = isinstance(problem.X, np.ndarray)
    return problem.options.keys() <= {"sample_weight", "offset", "fit_intercept"} and (
        dense or not problem.fit_intercept
    )


def runs(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Iterator[Solved]:
    """The solutions at falling lams."""
    X, fit, penalty = problem.X, problem.data_fit, problem.penalty
    y, means, intercept = -fit.null_predictor, np.zeros(problem.p), fit.null_intercept
    if problem.fit_intercept:
        first = np.asarray(X)[np.argmax(fit.weights)]  # Taking a row away first leaves a constant column exactly zero.
        X = X - first
        rest, y_rest = fit.weights @ X / fit.n, float(fit.weights @ y) / fit.n
        X -= rest
        y, means, intercept = y - y_rest, first + rest, intercept + y_rest
    if problem.sample_weight is not None:
        X = X * fit.roots[:, None] if isinstance(X, np.ndarray) else sp.diags_array(fit.roots) @ X
    groups = None if penalty.labels is penalty.index else penalty.index
    plain = Problem(X, fit.roots * y, 0.0, q=penalty.q, groups=groups, weights=penalty.weights)

    for run in penalised.runs(plain, lams, tol, init):
        blur = 4 * EPS * (abs(intercept) + np.abs(run.coefs) @ np.abs(means[run.columns]))  # In each intercept.
        yield run._replace(
            gaps=run.gaps + (blur * math.sqrt(fit.n / fit.scale)) ** 2,
            intercepts=intercept - run.coefs @ means[run.columns],
            thetas=run.thetas * fit.roots if run.thetas.size else run.thetas,
        )
