"""A Lasso path solver built as published ones are, in NumPy alone. The mutation test breaks it in many small ways."""

import warnings

import numpy as np

COLUMN_CHUNK = 256
ROW_CHUNK = 1024
FIRST_WORKING_SET = 100
MAX_ROUNDS = 40
MAX_SWEEPS = 400
TOL = 1e-9


def solve(X, y, lams, fit_intercept=False):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    n, p = X.shape
    x_mean, y_mean = np.zeros(p), 0.0
    if fit_intercept:
        x_mean, y_mean = X.mean(axis=0), y.mean()
        X, y = (X - x_mean) * (np.ptp(X, axis=0) > 0), y - y_mean
    design = GramDesign(X, y) if n > 4 * p and n > 200 else ChunkedDesign(X, y)
    coefs, coef = np.zeros((len(lams), p)), np.zeros(p)
    correlation = design.correlation(coef)
    previous = np.abs(correlation).max()
    for i in range(len(lams)):
        limit = n * lams[i]
        strong = np.abs(correlation) >= 2 * limit - previous
        coef, correlation = solve_one(design, limit, coef, correlation, strong)
        coefs[i], previous = coef, limit
    return {"coef": coefs, "intercept": y_mean - coefs @ x_mean}


class ChunkedDesign:
    def __init__(self, X, y):
        self.X, self.y, self.square = X, y, y @ y

    def correlation(self, coef):
        active = np.flatnonzero(coef)
        residual = self.y - self.X[:, active] @ coef[active]
        out = np.zeros(len(coef))
        for chunk in range((len(coef) + COLUMN_CHUNK - 1) // COLUMN_CHUNK):
            start = chunk * COLUMN_CHUNK
            out[start : start + COLUMN_CHUNK] = self.X[:, start : start + COLUMN_CHUNK].T @ residual
        return out

    def restricted(self, columns):
        block = self.X[:, columns]
        return block.T @ block, block.T @ self.y


class GramDesign:
    def __init__(self, X, y):
        n, p = X.shape
        self.gram, self.xy, self.square = np.zeros((p, p)), np.zeros(p), y @ y
        for start in range(0, n, ROW_CHUNK):
            stop = min(start + ROW_CHUNK, n)
            self.gram += X[start:stop].T @ X[start:stop]
            self.xy += X[start:stop].T @ y[start:stop]

    def correlation(self, coef):
        return self.xy - self.gram @ coef

    def restricted(self, columns):
        return self.gram[np.ix_(columns, columns)], self.xy[columns]


def solve_one(design, limit, coef, correlation, strong):
    """Working sets within the strong set, which grows by whatever violates the KKT conditions outside it."""
    coef = coef.copy()
    for _ in range(MAX_ROUNDS):
        size = max(FIRST_WORKING_SET, 2 * np.count_nonzero(coef))
        score = np.where(coef != 0, np.inf, np.abs(correlation))
        candidates = np.flatnonzero(strong | (coef != 0))
        working = candidates[np.argsort(-score[candidates], kind="stable")[:size]]
        if len(working) > 0:
            gram, xy = design.restricted(working)
            coef[working] = descend(gram, xy, design.square, limit, coef[working])
        correlation = design.correlation(coef)
        violators = np.abs(correlation) > limit * (1 + TOL)
        violators[working] = False
        if not violators.any():
            return coef, correlation
        strong = strong | violators
    warnings.warn("the working sets did not converge", stacklevel=1)
    return coef, correlation


def descend(gram, xy, square, limit, coef):
    """Coordinate descent to a duality gap, with a Newton step on the support after every few sweeps."""
    pull = xy - gram @ coef
    for sweep in range(MAX_SWEEPS):
        for j in np.flatnonzero((coef != 0) | (np.abs(pull) > limit)):
            if gram[j, j] > 0:
                z = pull[j] + gram[j, j] * coef[j]
                new = (max(z - limit, 0) + min(z + limit, 0)) / gram[j, j]
                pull -= gram[j] * (new - coef[j])
                coef[j] = new
        if sweep % 5 == 4:
            coef = newton(gram, xy, limit, coef)
            pull = xy - gram @ coef
        if gap(pull, xy, square, limit, coef) <= TOL * square:
            return coef
    warnings.warn("coordinate descent did not converge", stacklevel=1)
    return coef


def newton(gram, xy, limit, coef):
    active = np.flatnonzero(coef)
    block, signs = gram[np.ix_(active, active)], np.sign(coef[active])
    step = np.linalg.solve(block + 1e-12 * np.diag(np.diag(block)), xy[active] - block @ coef[active] - limit * signs)
    inward = step * signs < 0
    moved = coef.copy()
    moved[active] += step * np.min(-coef[active][inward] / step[inward], initial=1.0)
    return moved


def gap(pull, xy, square, limit, coef):
    residual_y = square - xy @ coef
    residual_square = residual_y - pull @ coef
    peak = np.abs(pull).max()
    shrink = limit / peak if peak > limit else 1.0
    return residual_square * (1 + shrink**2) / 2 + limit * np.abs(coef).sum() - shrink * residual_y
