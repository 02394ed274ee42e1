"""A right solver and slips in it, to be named on the command line as slips.py:NAME. They need NumPy alone."""

import ctypes
import os
import time
import warnings

import numpy as np


def right(X, y, lam, *, gap=1e-14):
    """Coordinate descent to a duality gap, with a warning when it gives up."""
    coef, residual, squares = np.zeros(X.shape[1]), y.astype(float), (X * X).sum(axis=0)
    n_lam = len(y) * lam
    for _ in range(60):
        for j in np.flatnonzero(squares):
            z = squares[j] * coef[j] + X[:, j] @ residual
            step = np.sign(z) * max(abs(z) - n_lam, 0) / squares[j] - coef[j]
            residual -= step * X[:, j]
            coef[j] += step
        dual = residual * min(1, n_lam / max(np.abs(X.T @ residual).max(), 1e-300))
        if residual @ residual + 2 * n_lam * np.abs(coef).sum() - 2 * dual @ y + dual @ dual <= gap * (y @ y):
            return coef
    warnings.warn("no convergence", stacklevel=1)
    return coef


def unscaled(X, y, lam):
    return right(X, y, lam / len(y))


def segfault(X, y, lam):
    return ctypes.string_at(0) if X.shape[1] > 2 else right(X, y, lam)


def hang(X, y, lam):
    return time.sleep(600) if X.shape[1] > 1 else right(X, y, lam)


def markup(X, y, lam):
    raise RuntimeError("<script>alert(1)</script> [/bold] \x1b[2J \x00 ]]> &")


def refuses(X, y, lam):
    raise NotImplementedError("not today")


def wrong_then_stuck(X, y, lam):
    """Once a failure has been saved, it says who it is and hangs."""
    if any(name.endswith(".json") for _, _, names in os.walk(".lassoproof") for name in names):
        open(f"stuck-{os.getpid()}", "w").close()
        time.sleep(600)
    return np.ones(X.shape[1])
