"""Centring takes one observation. A reflection moves the mean into row 0, and leaves n − 1 independent rows."""

import math

import numpy as np

from lassoproof.arrays import Floats


def without_intercept(centred: Floats) -> Floats:
    """The n − 1 rows, with the same mean squares and products as the n."""
    n = len(centred)
    rows: Floats = (centred[1:] + centred[0] / (math.sqrt(n) - 1)) * math.sqrt((n - 1) / n)
    return rows


def on_rows(vectors: Floats) -> Floats:
    """Vectors over the n − 1 rows, along the last axis, as centred vectors of the same length over the user's n."""
    n, total = vectors.shape[-1] + 1, vectors.sum(axis=-1, keepdims=True)
    return np.concatenate([total / math.sqrt(n), vectors - total / (n - math.sqrt(n))], axis=-1)
