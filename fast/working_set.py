"""The outer loop: solve on a working set of groups, check the answer against all of X, and add what violates."""

import math
from collections.abc import Iterator

import numpy as np

from lassoproof.arrays import Design, Floats, Integers
from lassoproof.fast.block import Block
from lassoproof.fast.fits import Fit, Fits
from lassoproof.fast.grouping import entry_levels, highest_outside
from lassoproof.fast.passes import correlations
from lassoproof.penalty import Penalty

SMALL = 1 << 15  # An X with no more entries is cheaper to take whole than to choose from.
LARGE = 1 << 21  # Of an X with more entries, little is copied that is not needed.
ROUGH = 0.3  # The share of its first gap at which a rough solve stops.
LONGEST_RUN = 8  # The most levels that are checked in one pass.


class Solver:
    """Solves at any levels, each from the solution before.

    `correlation` is about Xᵀy, and only picks the first working set. Without it, that is the whole of X.
    """

    def __init__(self, X: Design, y: Floats, penalty: Penalty, correlation: Floats | None) -> None:
        self.X, self.block = X, Block(X, y, penalty)
        self.count = len(self.block.grouping.weights)
        self.whole, self.growth = False, 1.0
        if correlation is None or X.size <= SMALL:
            self.take_whole()
        else:
            self.scores = self._scores(correlation.T.flatten()[None])[0][0]

    def take_whole(self) -> None:
        """Make every group part of the working set."""
        chosen = self.block.chosen
        rest = np.delete(np.arange(self.count), chosen) if len(chosen) else np.arange(self.count)
        self.block.change(np.arange(len(chosen)), rest)
        self.whole = True

    def start_from(self, coef: Floats, level: float) -> None:
        """Begin at these coefficients, unless zero is better."""
        block, penalty = self.block, self.block.penalty
        coef = np.where((penalty.weights < math.inf)[penalty.index, None], coef.reshape(block.p, -1), 0.0)
        with np.errstate(all="ignore"):
            theta = block.y - np.asarray(self.X @ coef).T.ravel()
            if not theta @ theta + 2 * level * penalty.value(coef) < block.y @ block.y:
                return
        if not self.whole:
            self.scores = self._scan(theta[None])[0][0]
            self._choose(np.flatnonzero(penalty.norms(coef) if len(block.grouping.order) else coef.any(axis=1)))
        block.coef[:], block.theta[:] = coef[block.columns] * (block.X.squares > 0)[:, None], theta

    def solve(self, level: float, tol: float) -> Fit:
        """The solution at one level, to an absolute gap of `tol` if rounding allows."""
        levels = np.array([level])
        fits = self.block.solve(levels, tol) if self.whole else next(self.path(levels, tol))
        return fits.one(0, level, self.block.p)

    def path(self, levels: Floats, tol: float) -> Iterator[Fits]:
        """The solutions at falling levels, a run at a time."""
        block, done, run, outdated = self.block, 0, 1, not len(self.block.chosen)
        while done < len(levels) and not self.whole:
            batch = levels[done : done + run]
            if batch[-1] == 0:
                self.take_whole()
                break
            outside = highest_outside(self.scores, block.chosen)
            if outdated or outside > batch[-1]:
                outside = self._choose(block.needed())
                if self.whole:
                    break
            # While violators are left out the set will change again, so a rough answer is enough.
            rough = len(batch) == 1 and outside > batch[0] and self.growth < 2
            fits = block.solve(batch, tol, ROUGH if rough else 0.0)
            scores, highest = self._scan(fits.thetas)
            violated = (highest > batch).tolist()
            held, outdated = 0 if rough else (*violated, True).index(True), any(violated)
            if held:
                yield fits.first(held)
            done += held
            if held == len(batch):
                self.growth, run = 1.0, min(2 * run, LONGEST_RUN)
            else:
                self.growth, run = 1.1 * self.growth, len(batch) - held
                block.go_back(fits, batch, held)
            self.scores = _expected(scores, batch, held)
            del scores
        run = max(LONGEST_RUN, 2 * SMALL // (block.y.size + block.coef.size))
        for start in range(done, len(levels), run):
            yield block.solve(levels[start : start + run], tol)

    def _choose(self, needed: Integers) -> float:
        """Hold the `needed` groups, and those nearest to their limits. Returns the highest score that is left out."""
        block = self.block
        # Copying a column from a C-ordered X costs about as much as reading 16, so this many cost half a pass.
        least = max(self.count // 32, 16 if len(block.grouping.order) else 32)
        size = int(self.growth * max(least, 2 * len(needed)))
        if self.X.size > LARGE:
            size = min(size, int(math.sqrt(self.growth) * max(self.count // 7, len(needed) * 9 // 8, 1)))
        if 2 * size > self.count:
            self.take_whole()
            return 0.0
        self.scores[needed] = math.inf
        ranked = np.argpartition(self.scores, -size - 1)
        wanted = np.zeros(self.count, dtype=bool)
        wanted[ranked[-size:]] = wanted[needed] = True
        staying = np.flatnonzero(wanted[block.chosen])
        wanted[block.chosen] = False
        block.change(staying, np.flatnonzero(wanted))
        return float(self.scores[ranked[-size - 1]])

    def _scan(self, thetas: Floats) -> tuple[Floats, Floats]:
        """`_scores` at each row θ, from one pass over X."""
        return self._scores(correlations(self.X, thetas.reshape(-1, self.block.n)).reshape(len(thetas), -1))

    def _scores(self, products: Floats) -> tuple[Floats, Floats]:
        """For each row Xᵀθ, the level below which each group would enter, and the highest outside the working set."""
        block = self.block
        highest = entry_levels(products, block.k, block.grouping, block.penalty.dual_q, block.chosen)
        return products[:, : self.count], highest


def _expected(scores: Floats, levels: Floats, held: int) -> Floats:
    """The scores to choose the next working set by, after a run of levels of which the first `held` were solved."""
    if len(levels) == 1:
        return scores.ravel()
    if held < len(levels):  # What violates at the later levels is the best guide to what they need.
        return np.asarray(np.max(scores[held:] * (levels[-1] / levels[held:, None]), axis=0))
    # Groups that are rising will go on rising. An unpenalised group's score is infinite.
    return np.asarray(1.5 * scores[-1] - 0.5 * np.minimum(scores[0], levels[0]))
