"""`debias`: confidence intervals for coefficients and contrasts, with nothing to tune."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp

from lassoproof import Penalty
from lassoproof.arrays import Floats
from lassoproof.inference.intervals.choice import assumptions, choose_method
from lassoproof.inference.intervals.contrasts import as_contrasts, in_column_order
from lassoproof.inference.intervals.identification import COLLINEAR, Identification
from lassoproof.inference.intervals.inputs import NamedColumns, cluster_numbers
from lassoproof.inference.intervals.reflection import without_intercept
from lassoproof.inference.intervals.result import Inference
from lassoproof.inference.standardise import root_mean_square, standardise
from lassoproof.validation import as_number, as_shaped, require_aligned


def debias(
    X: Any,
    y: Any,
    *,
    a: Any = None,
    Sigma: Any = None,
    level: float = 0.95,
    names: Iterable[Any] | None = None,
    unpenalised: Any = None,
    clusters: Any = None,
    robust: bool = True,
    groups: Any = None,
    q: float | None = None,
    lam: float | None = None,
    progress: Callable[[int], None] | None = None,
) -> Inference:
    """Estimates, intervals and p-values in the sparse linear model y = intercept + Xβ + noise.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n, p)
        The predictors. A DataFrame's column of text or categories becomes a group of dummies, such as "site=north".
    y : array of shape (n,)
        The response.
    a : array, dict, Series or DataFrame, optional
        Contrasts to estimate in place of every coefficient: one, or a row for each. Labels are column names.
    Sigma : array of shape (p, p), optional
        The covariance of X's rows, if it is known. Do not pass an estimate.
    level : float, default 0.95
        The confidence level of the intervals.
    names : sequence, optional
        The names of the columns, if X is not a DataFrame.
    unpenalised : names, positions or mask, optional
        Columns of X that are always adjusted for, and never shrunk.
    clusters : array of shape (n,), optional
        A label for each row. The noise of rows that share a label may be dependent.
    robust : bool, default True
        Whether the standard errors allow for unequal noise. False gives the constant-variance form.
    groups : array of shape (p,), optional
        A label for each column of X. Columns that share one enter the initial fit together.
    q : float, optional
        The norm within a group, which is 2 by default.
    lam : float, optional
        A fixed lam for the initial fit, on the standardised columns. By default it is chosen from the data.
    progress : callable, optional
        It is called with counts that add up to the number of columns.

    Returns
    -------
    Inference
        An entry for each coefficient or contrast, on the scale of X and y.

    Raises
    ------
    ValueError
        If an argument is malformed, or a pandas argument has the row labels of X in another order.
    TooLargeError
        If X has more than 10⁸ entries.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((80, 120))
    >>> result = debias(X, 2 * X[:, 0] + rng.standard_normal(80))
    >>> result.method
    'the de-biased Lasso'
    >>> bool(result.low[0] < 2 < result.high[0])
    True
    >>> np.flatnonzero(result.adjusted("holm") < 0.05).tolist()
    [0]
    """
    if not 0 < as_number("level", level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, but it is {level}")
    if clusters is not None and not robust:
        raise ValueError("clusters need robust standard errors: the constant-variance form assumes independent rows")
    columns = NamedColumns(X, names)
    n, p = columns.X.shape
    data = standardise(columns.X if isinstance(columns.X, np.ndarray) else columns.X.toarray(), y)
    assert isinstance(data.X, np.ndarray)
    if data.y.size != n:
        raise ValueError(f"debias takes one response, but y has shape {data.y.shape}")
    if n < 3:
        raise ValueError(f"debias needs at least 3 rows, but X has {n}")
    require_aligned(X, y=y)
    clusters = cluster_numbers(clusters, X, n) if robust else None
    penalty, unpenalised = Penalty(p, q, columns.groups(groups)), columns.mask(unpenalised, "unpenalised")
    lam = None if lam is None else as_number("lam", lam)
    if Sigma is not None:
        Sigma = as_shaped("Sigma", in_column_order(Sigma, columns.names), (p, p)) / data.x_scale / data.x_scale[:, None]
    contrasts, labels = as_contrasts(a, columns.names, columns.baselines)

    # From here on y has a mean square of 1, and each contrast a largest entry of 1.
    y_scale = float(root_mean_square(data.y.ravel())) or 1.0
    contrasts = contrasts @ sp.diags_array(1 / data.x_scale)
    sizes = abs(contrasts).max(axis=1).toarray().ravel()
    contrasts = sp.csr_array(sp.diags_array(1 / sizes) @ contrasts)
    identification = Identification(data.X, data.constant, unpenalised)
    notes, kept = identification.notes(contrasts, columns.names), identification.kept
    wanted = np.flatnonzero([not note for note in notes])

    reported = 0

    def advance(count: int) -> None:
        nonlocal reported
        reported += count
        if progress and count:
            progress(count)

    method, reason = None, ""
    if (used := np.unique(contrasts[:, kept].indices).astype(np.intp)).size:
        method, reason = choose_method(
            without_intercept(data.X[:, kept]),
            without_intercept(data.y.ravel()) / y_scale,
            Sigma=None if Sigma is None else _checked_covariance(Sigma[np.ix_(kept, kept)]),
            penalty=Penalty(len(kept), penalty.q, penalty.index[kept]),
            lam=None if lam is None else lam / y_scale,
            unpenalised=identification.involved(unpenalised),
            clusters=clusters,
            columns=used,
            progress=advance,
        )
    estimate, stderr, stderr_df = (np.full(len(labels), value) for value in (np.nan, np.inf, np.nan))
    if method and wanted.size:
        estimate[wanted], root, stderr_df[wanted], _ = method.separately(contrasts[wanted][:, kept])
        stderr[wanted] = np.linalg.norm(root, axis=1)
    for entry in wanted[np.isnan(estimate[wanted])]:
        notes[entry], stderr[entry], stderr_df[entry] = COLLINEAR if method else reason, np.inf, np.nan
    advance(p - reported)

    coef = np.zeros(p)
    coef[kept] = method.coef * y_scale / data.x_scale[kept] if method else np.nan
    return Inference(
        names=labels,
        estimate=estimate * sizes * y_scale,
        stderr=stderr * sizes * y_scale,
        stderr_df=stderr_df,
        notes=notes,
        level=float(level),
        method=method.name if method else "none",
        assumptions=assumptions(method, clusters, Sigma is not None) if method else [],
        sigma=method.sigma * y_scale * math.sqrt(n / (n - 1)) if method else math.nan,
        nu=method.nu if method else math.nan,
        df=method.df if method else math.nan,
        coef=coef,
        intercept=data.y_mean.item() - float(data.x_mean @ coef),
        _method=method,
        _contrasts=contrasts,
        _identification=identification,
        _factors=columns.factors() if a is None else {},
    )


def _checked_covariance(Sigma: Floats) -> Floats:
    if not np.allclose(Sigma, Sigma.T):
        raise ValueError("Sigma must be symmetric")
    try:
        np.linalg.cholesky(Sigma)
    except np.linalg.LinAlgError:
        raise ValueError("Sigma must be positive definite; leave it out if it is only an estimate") from None
    return Sigma
