"""Sample weights, an offset and an intercept on the squared loss: the same as centring and scaling the rows."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.objectives.solved import Route, Solved
from lassoproof.problems.penalised import Problem


def runs(problem: Problem, lams: Floats, tol: float, init: Floats | None, route: Route) -> Iterator[Solved]:
    """The solutions at falling lams, by the `route` of a problem without those options. Centring needs a dense X."""
    X, fit = problem.X, problem.data_fit
    y, means, intercept = -fit.null_predictor, np.zeros(problem.p), fit.null_intercept
    if problem.fit_intercept:
        first = np.asarray(X)[np.argmax(fit.weights)]  # Taking a row away first leaves a constant column exactly zero.
        X = X - first
        rest, y_rest = fit.weights @ X / fit.n, float(fit.weights @ y) / fit.n
        X -= rest
        y, means, intercept = y - y_rest, first + rest, intercept + y_rest
    if problem.sample_weight is not None:
        X = X * fit.roots[:, None] if isinstance(X, np.ndarray) else sp.diags_array(fit.roots) @ X

    for run in route(problem.with_rows(X, fit.roots * y), lams, tol, init):
        blur = 4 * EPS * (abs(intercept) + np.abs(run.coefs) @ np.abs(means[run.columns]))  # In each intercept.
        yield run._replace(
            gaps=run.gaps + (blur * math.sqrt(fit.n / fit.scale)) ** 2,
            intercepts=intercept - run.coefs @ means[run.columns],
            thetas=run.thetas * fit.roots if run.thetas.size else run.thetas,
        )
