"""The loss of the scaled Lasso."""

from lassoproof.losses.loss import Loss


class ScaledLoss(Loss):
    """‖r‖/√n, which is ‖r‖²/(2nσ) + σ/2 at the best σ. It is not a sum over the rows, so `Problem` does not take it."""

    name = "scaled"
