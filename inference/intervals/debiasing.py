"""`debias`: confidence intervals for coefficients and contrasts, with nothing to tune."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof import Penalty, TooLargeError
from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals import initial
from lassoproof.inference.intervals.contrasts import DistinctColumns, as_contrasts, column_names, in_column_order
from lassoproof.inference.intervals.methods import KnownCovariance, LeastSquares, Method
from lassoproof.inference.intervals.result import Inference
from lassoproof.inference.intervals.scores import EstimatedScores
from lassoproof.inference.standardise import root_mean_square, standardise
from lassoproof.validation import as_design, as_number, as_shaped, require_aligned

MOST_ENTRIES = 10**8


def debias(
    X: Any,
    y: Any,
    *,
    a: Any = None,
    Sigma: Any = None,
    level: float = 0.95,
    names: Iterable[Any] | None = None,
    groups: Any = None,
    q: float | None = None,
    lam: float | None = None,
    progress: Callable[[int], None] | None = None,
) -> Inference:
    """Estimates, intervals and p-values in the sparse linear model y = intercept + Xβ + noise.

    `a` is one contrast or a row for each; by default every coefficient is estimated. `Sigma` is the covariance of X's
    rows, if known. `groups` and `q` (2 by default) give the initial fit an ℓ1-ℓq penalty, and `lam` fixes its lam on
    the standardised columns. `progress` is called with counts that add up to the number of columns.
    """
    if not 0 < as_number("level", level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, but it is {level}")
    design = as_design(X)
    n, p = design.shape
    if n * p > MOST_ENTRIES:
        raise TooLargeError(f"debias works on a dense X of at most {MOST_ENTRIES:,} entries, but X is {n:,} × {p:,}")
    data = standardise(design if isinstance(design, np.ndarray) else design.toarray(), y)
    assert isinstance(data.X, np.ndarray)
    if data.y.size != n:
        raise ValueError(f"debias takes one response, but y has shape {data.y.shape}")
    if n < 3:
        raise ValueError(f"debias needs at least 3 rows, but X has {n}")
    require_aligned(X, y=y)
    columns = column_names(X, names, p)
    Sigma, groups = in_column_order(Sigma, columns), in_column_order(groups, columns)
    penalty = Penalty(p, q, groups)
    lam = None if lam is None else as_number("lam", lam)
    Sigma = None if Sigma is None else as_shaped("Sigma", Sigma, (p, p)) / data.x_scale / data.x_scale[:, None]
    contrasts, labels = as_contrasts(a, columns)

    # From here on y has a mean square of 1, and each contrast a largest entry of 1.
    y_scale = float(root_mean_square(data.y.ravel())) or 1.0
    contrasts = contrasts @ sp.diags_array(1 / data.x_scale)
    sizes = abs(contrasts).max(axis=1).toarray().ravel()
    contrasts = sp.csr_array(sp.diags_array(1 / sizes) @ contrasts)
    distinct = DistinctColumns(data.X, data.constant)
    notes, kept = distinct.notes(contrasts, columns), distinct.kept
    contrasts = contrasts[:, kept]
    wanted = np.flatnonzero([not note for note in notes])

    reported = 0

    def advance(count: int) -> None:
        nonlocal reported
        reported += count
        if progress and count:
            progress(count)

    estimate, stderr = np.full(len(labels), np.nan), np.full(len(labels), np.inf)
    method, reason = None, ""
    if wanted.size:
        method, reason = _method(
            _without_intercept(data.X[:, kept]),
            _without_intercept(data.y.ravel()) / y_scale,
            None if Sigma is None else _checked_covariance(Sigma[np.ix_(kept, kept)]),
            Penalty(len(kept), penalty.q, penalty.index[kept]),
            None if lam is None else lam / y_scale,
            np.unique(contrasts[wanted].indices).astype(np.intp),
            advance,
        )
    if method:
        estimate[wanted], root = method.separately(contrasts[wanted])
        stderr[wanted] = np.linalg.norm(root, axis=1)
    for entry in wanted[np.isnan(estimate[wanted])]:
        notes[entry], stderr[entry] = reason or "collinear with other columns: drop one of them", np.inf
    advance(p - reported)

    coef = np.zeros(p)
    coef[kept] = method.coef * y_scale / data.x_scale[kept] if method else np.nan
    return Inference(
        names=labels,
        estimate=estimate * sizes * y_scale,
        stderr=stderr * sizes * y_scale,
        notes=notes,
        level=float(level),
        sigma=method.sigma * y_scale * math.sqrt(n / (n - 1)) if method else math.nan,
        nu=method.nu if method else math.nan,
        df=method.df if method else math.nan,
        coef=coef,
        intercept=data.y_mean.item() - float(data.x_mean @ coef),
        _method=method,
        _contrasts=contrasts,
    )


def _method(
    X: Floats,
    y: Floats,
    Sigma: Floats | None,
    penalty: Penalty,
    lam: float | None,
    columns: Integers,
    progress: Callable[[int], None],
) -> tuple[Method | None, str]:
    """The way to estimate contrasts of `columns`, or the reason that there is none."""
    n, p = X.shape
    no_noise = None, "y is constant or fitted exactly, so the noise cannot be estimated"
    if not y.any():
        return no_noise
    if Sigma is None and 2 * p <= n + 1:
        least_squares = LeastSquares(X, y)
        return (least_squares, "") if least_squares.sigma > 1e-13 else no_noise
    if lam is not None:
        fit = initial.fit_at(X, y, lam, penalty)
    elif penalty.is_lasso:
        fit = initial.relaxed_fit(X, y)
    else:
        fit = initial.scaled_group_fit(X, y, penalty)
    if fit.nu > initial.MOST_FREEDOM * n:
        return None, f"the fit uses {fit.nu:.0f} of {n} degrees of freedom"
    if fit.sigma < 1e-9:
        return no_noise
    return EstimatedScores(X, fit, columns, progress) if Sigma is None else KnownCovariance(X, y, fit, Sigma), ""


def _without_intercept(centred: Floats) -> Floats:
    """n − 1 independent rows with the same mean squares and products: a reflection moves the mean into row 0."""
    n = len(centred)
    rows: Floats = (centred[1:] + centred[0] / (math.sqrt(n) - 1)) * math.sqrt((n - 1) / n)
    return rows


def _checked_covariance(Sigma: Floats) -> Floats:
    if not np.allclose(Sigma, Sigma.T):
        raise ValueError("Sigma must be symmetric")
    try:
        np.linalg.cholesky(Sigma)
    except np.linalg.LinAlgError:
        raise ValueError("Sigma must be positive definite; leave it out if it is only an estimate") from None
    return Sigma
