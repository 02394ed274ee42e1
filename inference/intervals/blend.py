"""From least squares to the de-biased Lasso by degrees, so that one more column never changes the answer much."""

import math

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.inference.intervals.methods import Estimates, Method, Rows


def least_squares_share(n: int, p: int) -> float:
    """1 while least squares has degrees of freedom to spare, and falling to 0 as it loses three fifths of those."""
    spare = min((n - 1) / 2, max(n / 5, 50))
    return min(max(((n - p) / spare - 0.4) / 0.6, 0.0), 1.0)


class Blend:
    """`share` times the estimate of least squares, plus the rest times that of the de-biased Lasso."""

    most_hypotheses = math.inf

    def __init__(self, least_squares: Method, debiased: Method, share: float) -> None:
        self.least_squares, self.debiased, self.share = least_squares, debiased, share
        self.name = f"{share:.0%} {least_squares.name} and {1 - share:.0%} {debiased.name}"
        self.coef = share * least_squares.coef + (1 - share) * debiased.coef
        self.nu = share * least_squares.nu + (1 - share) * debiased.nu
        self.sigma = share * least_squares.sigma + (1 - share) * debiased.sigma
        self.df = share * least_squares.df + (1 - share) * debiased.df

    def separately(self, a: Rows) -> Estimates:
        first, second = self.least_squares.separately(a), self.debiased.separately(a)
        share = np.where(np.isnan(second.estimate), 1, self.share)  # least squares can part nearly collinear columns
        own = share * np.linalg.norm(first.root, axis=1)
        part = own / (own + (1 - share) * np.nan_to_num(np.linalg.norm(second.root, axis=1)))
        df = _mixed(np.full(len(part), first.df) ** -0.5, np.full(len(part), second.df) ** -0.5, part) ** -2
        uneven = None if first.uneven is None or second.uneven is None else _mixed(first.uneven, second.uneven, part)
        return Estimates(
            _mixed(first.estimate, second.estimate, share), _mixed(first.root, second.root, share), df, uneven
        )

    def jointly(self, a: Rows) -> Estimates:
        if a.shape[0] == 1:
            return self.separately(a)
        first = self.least_squares.jointly(a)
        if a.shape[0] > self.debiased.most_hypotheses or np.isnan((second := self.debiased.jointly(a)).estimate).any():
            return first
        share = np.array(self.share)
        df = float(_mixed(np.array(first.df) ** -0.5, np.array(second.df) ** -0.5, share) ** -2)
        return Estimates(_mixed(first.estimate, second.estimate, share), _mixed(first.root, second.root, share), df)


def _mixed(first: Floats, second: Floats, share: Floats) -> Floats:
    """Row by row. Where `second` is nan, the share is 1."""
    return (share * first.T + (1 - share) * np.nan_to_num(second).T).T
