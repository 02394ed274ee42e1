"""Which method `debias` runs, and what that method assumes."""

from collections.abc import Callable

from lassoproof import Penalty
from lassoproof.arrays import Booleans, Floats, Integers
from lassoproof.inference.intervals import initial
from lassoproof.inference.intervals.blend import Blend, least_squares_share
from lassoproof.inference.intervals.methods import KnownCovariance, LeastSquares, Method
from lassoproof.inference.intervals.robust import Robust
from lassoproof.inference.intervals.scores import EstimatedScores

_NO_NOISE = "y is constant or fitted exactly, so the noise cannot be estimated"


def choose_method(
    X: Floats,
    y: Floats,
    *,
    Sigma: Floats | None,
    penalty: Penalty,
    lam: float | None,
    unpenalised: Booleans,
    clusters: Integers | None,
    columns: Integers,
    progress: Callable[[int], None],
) -> tuple[Method | None, str]:
    """The way to estimate contrasts of `columns`, or the reason that there is none.

    X and y are standardised and have no intercept. `clusters` is None for the constant-variance form.
    """
    n, p = X.shape
    if not y.any():
        return None, _NO_NOISE

    def robust(method: Method, fit: initial.InitialFit) -> Method:
        return method if clusters is None else Robust(method, X, fit, clusters)

    share, least_squares = least_squares_share(n, p) if Sigma is None else 0, None
    if share:
        plain = LeastSquares(X, y)
        if plain.sigma < 1e-13:
            return None, _NO_NOISE
        least_squares = robust(plain, plain.fit)
        if share == 1:
            return least_squares, ""

    if lam is None:
        fit = initial.relaxed_fit(X, y, penalty, unpenalised)
    else:
        fit = initial.fit_at(X, y, lam, penalty, unpenalised)
    if fit.nu > initial.MOST_FREEDOM * n:
        return least_squares, f"the fit uses {fit.nu:.0f} of {n} degrees of freedom"
    if fit.sigma < 1e-9:
        return least_squares, _NO_NOISE
    if Sigma is not None:
        return robust(KnownCovariance(X, y, fit, Sigma), fit), ""
    debiased = robust(EstimatedScores(X, fit, columns, progress), fit)
    return Blend(least_squares, debiased, share) if least_squares else debiased, ""


def assumptions(method: Method, clusters: Integers | None, known: bool) -> list[str]:
    """What must be true for the method's intervals to cover, as sentences."""
    found = ["The mean of y is linear in the columns. An effect is causal only if they hold every confounder."]
    if method.name != LeastSquares.name:
        found.append("Few columns affect y: their number times log(p) is well below the number of rows.")
    if known:
        found.append("The rows of X are normal, with the covariance given as Sigma.")
    if clusters is None:
        return [*found, "The rows are independent, and the noise has the same variance in each."]
    if (count := clusters.max() + 1) == len(clusters):
        return [*found, "The rows are independent. The variance of the noise may differ between them."]
    return [*found, f"The {count:,} clusters are independent. Within one, the noise may be correlated and unequal."]
