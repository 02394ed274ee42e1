"""P-values adjusted for the number of tests."""

import numpy as np
from scipy import special

from lassoproof.arrays import Floats
from lassoproof.inference.intervals.methods import Estimates

DRAWS = 10_000
_BATCH = 2**21  # numbers in the largest temporary array


def holm(pvalue: Floats) -> Floats:
    order, adjusted = np.argsort(pvalue), np.empty_like(pvalue)
    adjusted[order] = np.minimum(np.maximum.accumulate(pvalue[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def westfall_young(pvalue: Floats, estimates: Estimates) -> Floats:
    """Holm's steps, with the chance of so small a least p-value found from normal draws that share the correlations.

    The draws are seeded. They cannot resolve less than 1/DRAWS, where Holm's own bound takes over.
    """
    order = np.argsort(-pvalue)
    root, bounds = _correlation_root(estimates)[order], -special.ndtri(pvalue[order] / 2)
    rng, exceeded = np.random.default_rng(0), np.zeros(len(order))
    step = max(_BATCH // max(root.shape), 16)
    for start in range(0, DRAWS, step):
        draws = rng.standard_normal((min(step, DRAWS - start), root.shape[1])) @ root.T
        exceeded += np.sum(np.maximum.accumulate(np.abs(draws), axis=1) >= bounds, axis=0)
    adjusted = np.empty_like(pvalue)
    adjusted[order[::-1]] = np.maximum.accumulate((exceeded[::-1] + 1) / (DRAWS + 1))
    return np.clip(adjusted, pvalue, holm(pvalue))


def _correlation_root(estimates: Estimates) -> Floats:
    """A row of length 1 for each estimate, whose products are the correlations."""
    root: Floats = estimates.root / np.linalg.norm(estimates.root, axis=1, keepdims=True)
    if (uneven := estimates.uneven) is not None:
        root = np.hstack([root * np.sqrt(np.maximum(1 - np.vecdot(uneven, uneven), 0))[:, None], uneven])
    return np.asarray(np.linalg.qr(root.T, mode="r")).T if root.shape[1] > len(root) else root
