"""Seeded problems with the options mixed, and with the designs, scales and ties that break solvers."""

import numpy as np
import scipy.sparse as sp

from lassoproof import NoOptimumError, Problem


def _pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def _design(rng, n, p):
    kind = _pick(rng, "normal", "normal", "whole", "binary", "correlated", "low rank", "one-hot")
    X = rng.standard_normal((n, p))
    if kind == "whole":
        X = np.round(1.5 * X)
    elif kind == "binary":
        X = 1.0 * (X > 0.5)
    elif kind == "correlated":
        X = rng.standard_normal((n, 1)) + _pick(rng, 0.3, 1e-2, 1e-4) * X
    elif kind == "low rank":
        X = rng.integers(-2, 3, (n, 2)) @ rng.integers(-2, 3, (2, p)) * 1.0
    elif kind == "one-hot":
        X = np.eye(p)[rng.integers(p, size=n)]
    if rng.random() < 0.3:
        X[:, rng.integers(p)] = _pick(rng, 0.0, 1.0, X[:, 0], -X[:, 0], 2000 + rng.integers(20, size=n))
    if rng.random() < 0.05:
        X[:, rng.integers(p)] = 1.7e9 + 3e4 * rng.standard_normal(n)
    if rng.random() < 0.2:
        X = X * 10.0 ** rng.integers(-3, 4, p)
    return X * _pick(rng, 1.0, 1.0, 1.0, 1.0, 1e-6, 1e6)


def _response(rng, X, loss):
    n, p = X.shape
    signal = (X - X.mean(axis=0)) @ (rng.standard_normal(p) * (rng.random(p) < 0.5) / (np.ptp(X, axis=0) + 1e-300))
    signal = _pick(rng, 0.0, 1.0, 1.0, 3.0) * signal / (np.abs(signal).max() or 1.0)
    if loss == "logistic":
        return 1.0 * (3 * signal + _pick(rng, 0, 0, 2) + rng.logistic(size=n) > 0)
    if loss == "poisson":
        return rng.poisson(np.exp(signal + _pick(rng, -1, 0, 2, 9))) * _pick(rng, 1.0, 1.0, 0.1)
    y = signal + _pick(rng, 0.0, 0.1, 1.0, 1.0) * rng.standard_normal(n) + _pick(rng, 0, 0, 5, 1e4)
    return _pick(rng, y, y, np.round(y)) * _pick(rng, 1.0, 1.0, 1.0, 1e-6, 1e6)


def _penalty(rng, p):
    groups = _pick(rng, None, rng.integers(max(p // 2, 1), size=p), rng.integers(2, size=p))
    count = p if groups is None else len(set(groups))
    weights = _pick(rng, None, rng.uniform(0.2, 3, count), rng.choice([0, 1, 1, 1, 2, 100, np.inf], count))
    return {"q": _pick(rng, 1, 2, 2, 2, np.inf, np.inf, 1.5, 3, 1.05, 20), "groups": groups, "weights": weights}


def drawn(loss, seed, most_rows=14, most_columns=10):
    """One problem. Some have no optimum, or are otherwise outside the guaranteed domain."""
    rng = np.random.default_rng([seed, len(loss), ord(loss[0])])
    n, p = rng.integers(1, most_rows + 1), rng.integers(1, most_columns + 1)
    X = _design(rng, n, p)
    y = _response(rng, X, loss)
    y_unit = (np.ptp(y) or 1.0) if loss == "squared" else 1.0
    reach = y_unit / np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1.0)
    weights = _pick(rng, rng.integers(4, size=n), rng.uniform(0.1, 2, n), 10.0 ** rng.uniform(-3, 3, n)) * 1.0
    weights[rng.integers(n)] += 1

    def bound():
        each = reach * rng.choice([0, 0.05, 0.3, 1, 1e6, np.inf], p)
        return _pick(rng, each, each, 0.2 * np.median(reach))

    offered = {
        "l1_ratio": _pick(rng, 0.0, 0.01, 0.5, 0.5, 0.9, 1 - 1e-9),
        "sparse_ratio": _pick(rng, 0.05, 0.5, 0.95, 1.0),
        "positive": True,
        "lower": -bound(),
        "upper": bound(),
        "sample_weight": weights,
        "offset": y_unit * _pick(rng, 0.3, 1, 4) * rng.standard_normal(n),
    }
    options = {name: value for name, value in offered.items() if rng.random() < 0.3}
    options["fit_intercept"] = rng.random() < 0.5 or (loss == "squared" and not options)
    layout = _pick(rng, np.ascontiguousarray, np.asfortranarray, sp.csc_array)
    problem = Problem(layout(X), y, 1.0, loss=loss, **_penalty(rng, p), **options)
    try:
        top = problem.lasso_lam_max or 1.0
    except NoOptimumError:
        return problem
    return problem.at(top * _pick(rng, 0.0, 2e-6, 1e-4, 1e-2, 0.1, 0.1, 0.3, 0.5, 0.9, 1.0, 1.5))
