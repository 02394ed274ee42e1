"""Whether a loss can fall for ever along coefficients that nothing holds back, as it does on separable classes."""

import numpy as np

from lassoproof.arrays import Booleans, rank_cutoff, require_room, unit_columns
from lassoproof.losses.data_fit import DataFit

#: Classes that overlap by less than about the inverse of this, beside their spread, count as separable.
LARGEST_MULTIPLIER = 1e10


def has_minimum(fit: DataFit, rising: Booleans, falling: Booleans) -> bool:
    """Whether the loss has a minimum, where these coefficients may rise, and those fall, without end and at no cost.

    A direction escapes if it moves each η only the way in which its loss falls for ever, and some η at all. By
    Stiemke's lemma none does exactly when those conditions cancel with multipliers of at least 1 on the rows that can
    escape. Finding the multipliers is non-negative least squares.
    """
    ways, columns = fit.loss.escapes(fit.y[fit.counted]), np.flatnonzero(rising | falling)
    if not ways.any() or not columns.size:
        return not (fit.has_intercept and abs(ways.mean()) == 1)
    from scipy.optimize import nnls

    require_room(fit.X, len(columns))
    block = fit.centred(columns, fit.counted.astype(np.float64))[0][fit.counted]
    block = unit_columns(np.column_stack([block, np.ones(len(block))]) if fit.has_intercept else block)[0]
    signs = rising[columns].astype(np.float64) - falling[columns]
    one_way = (np.eye(len(columns), block.shape[1]) * signs[:, None])[signs != 0]
    conditions = np.vstack([(block * ways[:, None])[ways != 0], block[ways == 0], -block[ways == 0], one_way])

    _, values, axes = np.linalg.svd(conditions, full_matrices=False)
    if not (kept := values > rank_cutoff(conditions) * values[0]).any():
        return True
    conditions = conditions @ (axes[kept].T / values[kept])
    target = -conditions[: np.count_nonzero(ways)].sum(axis=0)
    multipliers = nnls(conditions.T, target, maxiter=30 * len(conditions))[0]
    total = len(conditions) + multipliers.sum()
    miss = np.linalg.norm(multipliers @ conditions - target)
    return bool(miss <= 1e-14 * total * values[0] / values[kept][-1] and total < LARGEST_MULTIPLIER)
