"""Solvers that are right but for one realistic slip. Each returns the point at which such a solver would stop."""

import warnings
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from lassoproof import ConstrainedProblem, Problem, ScaledProblem, ScoreProblem, fast
from lassoproof.properties import PROPERTIES
from lassoproof.properties.generation.source import INSTANCES

#: The properties that these solvers test. The pivots and the papers' theorems have controls of their own.
DETERMINISTIC = [name for name, prop in PROPERTIES.items() if prop.source == INSTANCES or name == "orthonormal"]


def right(X, y, lam, q=1.0, groups=None, weights=None):
    return fast.solve(Problem(X, y, lam, q=q, groups=groups, weights=weights)).coef


def right_lasso(X, y, lam):
    return right(X, y, lam)


def on_columns(kept, X, y, lam, q=1.0, groups=None):
    """The answer with the other columns held at zero."""
    coef = np.zeros(X.shape[1])
    if coef[kept].size:
        coef[kept] = right(X[:, kept], y, lam, q, None if groups is None else groups[kept])
    return coef


def correlations(X, y):
    return X.T @ y / len(y)


class Broken(NamedTuple):
    solve: object
    #: A property that catches it with no other running.
    caught_by: str
    settings: dict


BROKEN = {}


def broken(caught_by, **settings):
    def register(solve):
        BROKEN[solve.__name__] = Broken(solve, caught_by, settings)
        return solve

    return register


# The scale of the objective


@broken("optimal")
def lam_off_by_one_percent(X, y, lam):
    return right(X, y, 1.01 * lam)


@broken("kkt")
def loss_not_divided_by_n(X, y, lam):
    return right(X, y, lam / len(y))


@broken("matches-reference")
def loss_not_halved(X, y, lam):
    return right(X, y, lam / 2)


@broken("optimal")
def divides_by_n_minus_one(X, y, lam):
    return right(X, y, lam * max(len(y) - 1, 1) / len(y))


@broken("unique-coefficients")
def ridge_left_in_for_stability(X, y, lam):
    n, p = X.shape
    ridge = np.diag(0.1 * np.linalg.norm(X, axis=0))
    return right(np.vstack([X, ridge]), np.append(y, np.zeros(p)), lam * n / (n + p))


@broken("optimal")
def standardises_unasked(X, y, lam):
    scales = np.sqrt((X**2).mean(axis=0))
    scales[scales == 0] = 1
    return right(X / scales, y, lam) / scales


@broken("optimal")
def centres_y_unasked(X, y, lam):
    return right(X, y - y.mean(), lam)


# Groups and weights


@broken("optimal")
def weight_exponent_is_q(X, y, lam, q, groups):
    return right(X, y, lam, q, groups, np.bincount(groups) ** (1 / q))


@broken("orthonormal")
def unit_group_weights(X, y, lam, groups):
    return right(X, y, lam, 2, groups, np.ones(groups.max() + 1))


@broken("reduces-to-lasso")
def square_root_weights_at_any_q(X, y, lam, q, groups):
    return right(X, y, lam, q, groups, np.sqrt(np.bincount(groups)))


@broken("optimal")
def first_weight_for_all(X, y, lam, weights):
    return right(X, y, lam, weights=np.full_like(weights, weights[0]))


@broken("optimal")
def weights_in_order_of_appearance(X, y, lam, groups, weights):
    first_columns = np.unique(groups, return_index=True)[1]
    return right(X, y, lam, 2, groups, weights[np.argsort(np.argsort(first_columns))])


@broken("optimal")
def zero_weight_read_as_missing(X, y, lam, weights):
    return right(X, y, lam, weights=np.where(weights == 0, 1.0, weights))


@broken("well-formed")
def infinite_weight_times_zero(X, y, lam, weights):
    coef = right(X, y, lam, weights=weights)
    return coef + 0 * (weights * coef)


@broken("permutations")
def assumes_contiguous_groups(X, y, lam, groups):
    return right(X, y, lam, 2, np.sort(groups))


@broken("optimal")
def infinite_q_capped(X, y, lam, q, groups, weights):
    return right(X, y, lam, 100.0 if q == np.inf else q, groups, weights)


@broken("optimal")
def q_near_one_taken_for_one(X, y, lam, q, groups, weights):
    return right(X, y, lam, 1.0 if q < 1.1 else q, groups, weights)


# Screening and working sets


@broken("optimal")
def screening_never_checked(X, y, lam):
    c = np.abs(correlations(X, y))
    return on_columns(c >= lam, X, y, lam)


@broken("sign-flips")
def screening_forgets_the_absolute_value(X, y, lam):
    return right(X, y, lam) if correlations(X, y).max() > lam else np.zeros(X.shape[1])


@broken("rotation")
def group_test_uses_the_wrong_norm(X, y, lam, groups):
    peaks = np.array([np.abs(correlations(X[:, groups == g], y)).max() for g in range(groups.max() + 1)])
    return on_columns((peaks > lam * np.sqrt(np.bincount(groups)))[groups], X, y, lam, 2, groups)


@broken("optimal")
def group_judged_by_its_first_coefficient(X, y, lam, groups):
    coef = right(X, y, lam, 2, groups)
    return coef * (coef[np.unique(groups, return_index=True)[1]] != 0)[groups]


@broken("lam-max")
def lam_max_too_low(X, y, lam):
    return np.zeros(X.shape[1]) if lam >= 0.9 * np.abs(correlations(X, y)).max() else right(X, y, lam)


@broken("optimal")
def working_set_never_grows_past_50(X, y, lam):
    return on_columns(np.argsort(-np.abs(correlations(X, y)))[:50], X, y, lam)


@broken("optimal")
def last_column_lost_when_wide(X, y, lam):
    return on_columns(slice(-1 if X.shape[1] > len(y) else None), X, y, lam)


@broken("optimal")
def tied_columns_enter_only_once(X, y, lam):
    return on_columns(np.unique(np.abs(correlations(X, y)), return_index=True)[1], X, y, lam)


# Stopping and rounding


@broken("optimal")
def absolute_tolerance(X, y, lam):
    return np.zeros(X.shape[1]) if np.abs(correlations(X, y)).max() - lam < 1e-6 else right(X, y, lam)


@broken("scaling")
def small_coefficients_cleared(X, y, lam):
    coef = right(X, y, lam)
    return np.where(np.abs(coef) < 1e-2, 0.0, coef)


@broken("active-groups")
def interior_point_stopped_early(X, y, lam):
    coef = right(X, y, lam)
    return np.where(coef == 0, 1e-3 * np.abs(coef).max(), coef)


@broken("optimal")
def lam_floored(X, y, lam):
    return right(X, y, max(lam, 1e-3 * np.abs(correlations(X, y)).max()))


@broken("claims")
def reports_its_tolerance_as_the_gap(X, y, lam):
    return {"coef": right(X, y, lam) * (1 - 3e-4), "gap": 1e-12}


@broken("optimal")
def gives_up_aloud_past_ten_columns(X, y, lam):
    if X.shape[1] <= 10:
        return right(X, y, lam)
    warnings.warn("did not converge", stacklevel=1)
    return right(X, y, lam) / 2


@broken("well-formed")
def divides_by_a_zero_column_norm(X, y, lam):
    norms = (X**2).sum(axis=0)
    return right(X, y, lam) * norms / norms


@broken("well-formed")
def squeezes_its_answer(X, y, lam):
    return right(X, y, lam).squeeze()


@broken("well-formed")
def factors_a_singular_gram_matrix(X, y, lam):
    if len(y) >= X.shape[1]:
        np.linalg.cholesky(X.T @ X)
    return right(X, y, lam)


# State and storage


@broken("warm-start")
def stale_warm_start_on_a_zero_column(X, y, lam, init=None):
    coef = right(X, y, lam)
    return coef if init is None else np.where(X.any(axis=0), coef, init)


@broken("warm-start")
def never_leaves_the_support_of_its_warm_start(X, y, lam, init=None):
    return right(X, y, lam) if init is None else on_columns(init != 0, X, y, lam)


@broken("warm-start")
def takes_the_warm_start_for_the_first_row_of_a_path(X, y, lams, init=None):
    coefs = fast.path(X, y, lams).coefs
    return coefs if init is None else np.vstack([init, coefs[1:]])


@broken("inputs-unchanged")
def scales_a_fortran_x_in_place(X, y, lam):
    X = X if X.flags.f_contiguous and not X.flags.c_contiguous else X.copy()
    X /= 2
    return right(X, y, lam / 2) / 2


@broken("inputs-unchanged")
def scales_weights_in_place(X, y, lam, weights):
    weights *= 2
    return right(X, y, lam / 2, weights=weights)


_last = {"X": np.empty(0)}


@broken("repeatable")
def column_norms_kept_from_the_last_call(X, y, lam):
    before, _last["X"] = _last["X"], X
    if before.shape != X.shape or not before.any():
        return right(X, y, lam)
    return right(X, y, lam) * (X**2).sum() / (before**2).sum()


@broken("memory-layout")
def reads_any_buffer_in_c_order(X, y, lam):
    return right(X.ravel(order="K").reshape(X.shape), y, lam)


@broken("sparse-storage", sparse=True)
def sparse_loop_ends_one_entry_early(X, y, lam):
    if sp.issparse(X):
        X = X.copy()
        X.data[-1:] = 0
    return right(X, y, lam)


@broken("intercept")
def penalises_the_intercept(X, y, lam, fit_intercept):
    if not fit_intercept:
        return right(X, y, lam)
    coef = right(np.column_stack([X, np.ones(len(y))]), y, lam)
    return {"coef": coef[:-1], "intercept": coef[-1]}


# The other objectives


@broken("monotone-path")
def path_in_rising_order(X, y, lams):
    return [right(X, y, lam) for lam in np.sort(lams)]


@broken("exact-path")
def path_misses_columns_that_leave(X, y, lams=None, knots=False):
    if not knots:
        return fast.path(X, y, lams).coefs
    path = fast.exact_path(X, y)
    kept = [not any(event.kind == "leaves" for event in events) for events in path.events]
    return {"coef": path.coefs[kept], "lams": path.lams[kept]}


@broken("block-design")
def responses_fitted_one_by_one(X, Y, lam):
    return np.column_stack([right(X, y, lam) for y in Y.T])


@broken("scaled-fixed-point")
def sigma_updated_three_times(X, y, lam0):
    coef = np.zeros(X.shape[1])
    for _ in range(3):
        coef = right(X, y, lam0 * np.sqrt(np.mean((y - X @ coef) ** 2)))
    return coef


@broken("claims")
def returns_the_variance_as_sigma(X, y, lam0):
    solution = fast.solve(ScaledProblem(X, y, lam0))
    return {"coef": solution.coef, "sigma": solution.sigma**2}


@broken("claims")
def reports_an_intercept_that_was_not_asked_for(X, y, lam, fit_intercept):
    coef = right(X - X.mean(axis=0), y - y.mean(), lam) if fit_intercept else right(X, y, lam)
    return {"coef": coef, "intercept": np.mean(y - X @ coef)}


@broken("matches-penalised")
def radius_squared(X, y, radius):
    return fast.solve(ConstrainedProblem(X, y, radius**2)).coef


@broken("slack-constraint")
def always_ends_on_the_boundary(X, y, radius):
    coef = fast.solve(ConstrainedProblem(X, y, radius)).coef
    return coef * radius / (np.abs(coef).sum() or 1.0)


@broken("score-constraint")
def score_returns_b_for_gamma(X, a, lam):
    problem = ScoreProblem(X, a, lam)
    return np.where(np.arange(len(a)) == problem.j, 0.0, fast.solve(problem).coef)


@broken("score-kkt-bound")
def score_level_times_n(X, a, lam):
    return fast.solve(ScoreProblem(X, a, lam * len(X))).coef


@broken("score-scale")
def score_normalises_a(X, a, lam):
    return fast.solve(ScoreProblem(X, a / np.abs(a).max(), lam)).coef


@broken("nodewise")
def score_has_the_wrong_sign(X, a, lam0):
    return -fast.solve(ScoreProblem(X, a, lam0=lam0)).coef
