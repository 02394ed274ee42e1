"""A test that draws only while its verdict is in doubt."""

import math

import numpy as np

from lassoproof.properties.judging.trial import Trial, Violation

LONGEST = 20  # times a simulation's planned number of draws
_BOLDER = np.array([1.0, 4.0, 16.0])  # multiples of Wald's stake


class ShareTest:
    """Tests that independent shares, each from 0 to 1, have a mean of at most `allowed`.

    It bets on each share exceeding `allowed`. If the mean does not, the chance that the wealth ever reaches
    1/`false_alarm` is at most `false_alarm` (Ville's inequality), however long it runs. For shares of 0 or 1 the first
    stake gives Wald's sequential test against a mean of `unwanted`; the bolder ones win sooner on steadier shares.
    The test is passed once that first stake has lost so much that a mean of `unwanted` would do so with a chance of at
    most exp(−`assurance`).
    """

    def __init__(self, allowed: float, unwanted: float, false_alarm: float, assurance: float) -> None:
        self.allowed, self.false_alarm, self.assurance = allowed, false_alarm, assurance
        wald = (unwanted - allowed) / (allowed * (1 - allowed))
        self.stakes = np.minimum(wald * _BOLDER, max(wald, 0.9 / allowed))
        self.log_wealth = np.zeros(len(self.stakes))
        self.total, self.count = 0.0, 0
        self.failed = self.passed = False

    @property
    def in_doubt(self) -> bool:
        return not (self.failed or self.passed)

    def add(self, share: float) -> None:
        if not self.failed:
            self.total, self.count = self.total + share, self.count + 1
            self.log_wealth += np.log1p(self.stakes * (share - self.allowed))
            self.failed = bool(self.log_wealth.max() >= math.log(len(self.stakes) / self.false_alarm))
            self.passed |= bool(self.log_wealth[0] <= -self.assurance)

    def require(self, trial: Trial, what: str) -> None:
        """Record the mean share, and end the property if the test failed. `what` names the share."""
        mean = self.total / max(self.count, 1)
        trial.require(mean, math.inf, what)
        if self.failed:
            raise Violation(
                f"{what} is {mean:.3g} over {self.count} draws, where at most {self.allowed:.3g} is allowed", mean
            )
