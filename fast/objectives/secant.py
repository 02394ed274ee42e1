"""The search along one number that turns the penalised solver into the scaled, constrained and score solvers."""

import math
from typing import NamedTuple

from lassoproof.fast.working_set.iterates import Iterate

MAX_STEPS = 200


class Point(NamedTuple):
    x: float
    value: float
    fit: Iterate


class Secant:
    """Seeks where a function turns from negative to positive. On a linear piece, two points give the root exactly."""

    def __init__(self) -> None:
        self.points: list[Point] = []
        self.low: Point | None = None
        self.high: Point | None = None

    def add(self, x: float, value: float, fit: Iterate) -> None:
        self.points = [*self.points[-2:], Point(x, value, fit)]
        if value < 0:
            self.low = self.points[-1]
        else:
            self.high = self.points[-1]

    def root(self) -> float:
        """Where the line through the last two points is zero, or NaN if it does not rise."""
        if len(self.points) < 2:
            return math.nan
        old, new = self.points[-2:]
        rise, run = new.value - old.value, new.x - old.x
        return new.x - new.value * (run / rise) if (rise > 0 and run > 0) or (rise < 0 and run < 0) else math.nan

    def inside(self, low: float, high: float) -> float:
        """The secant's root if it is inside the bracket and the steps are shrinking, or else the middle."""
        root, xs = self.root(), [point.x for point in self.points]
        if low < root < high and (len(xs) < 3 or abs(root - xs[-1]) < 0.7 * abs(xs[-2] - xs[-3])):
            return root
        if low == 0 < high:
            return high / 4
        return math.sqrt(low) * math.sqrt(high) if 0 < 4 * low < high else (low + high) / 2


def mix(first: Iterate, second: Iterate, share: float) -> Iterate:
    """first + share·(second − first). The gap is left unknown."""
    n_lam, coef, theta = (one + share * (two - one) for one, two in zip(first[:3], second[:3], strict=True))  # type: ignore[operator]
    return Iterate(n_lam, coef, theta, math.inf, math.nan, math.nan, min(first.shrink, second.shrink))


def crossing(low: Point, high: Point) -> Iterate:
    """The mix of a bracket's ends at which the line between their values is zero."""
    near, far = (low, high) if -low.value < high.value else (high, low)
    return mix(near.fit, far.fit, near.value / (near.value - far.value))
