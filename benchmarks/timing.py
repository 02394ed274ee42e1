"""Finds the loosest tolerance at which each solver reaches the accuracy, and times it there."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lassoproof.benchmarks.accuracy import FINEST, Judge
from lassoproof.benchmarks.entrant import CallStyle, Entrant
from lassoproof.benchmarks.workloads import Workload

LOOSEST_TOL, TIGHTEST_TOL = 1e3, 1e-20
COMPILE_LIMIT = 600.0
#: No solver is given up on for being slow before this many seconds.
LEAST_PATIENCE = 1.0
#: A time is the least of as many runs as fit in these seconds.
REPEAT_SECONDS = 0.4
#: Within this factor of the best time, a solver gets at least three runs, or two if each takes over a second.
CONTENDING = 1.5
#: Shorter runs are cheap, and one of them is too noisy to show that a looser tolerance would gain nothing.
SHORT_RUN = 0.1

Status = Literal["timed", "given up", "over the time limit", "inaccurate", "failed", "refused"]


@dataclass(frozen=True)
class Rules:
    """What counts as an answer in a race, and how long to wait for one.

    Parameters
    ----------
    accuracy : float, default 1e-8
        The largest (P − P*)/P(0) allowed at any lam.
    time_limit : float, default 20
        In seconds, for one run of a whole workload.
    patience : float, default 4
        A solver is given up on once it takes this many times as long as the fastest before it, the first aside.

    Raises
    ------
    ValueError
        If one of them is out of its range.

    Examples
    --------
    >>> Rules(accuracy=1e-6).time_limit
    20.0
    """

    accuracy: float = 1e-8
    time_limit: float = 20.0
    patience: float = 4.0

    def __post_init__(self) -> None:
        if not 10 * FINEST <= self.accuracy < 1:
            raise ValueError(f"the accuracy must be at least {10 * FINEST:g} and below 1, not {self.accuracy:g}")
        if not 0 < self.time_limit < math.inf:
            raise ValueError(f"the time limit must be a positive number of seconds, not {self.time_limit:g}")
        if not self.patience >= 1:
            raise ValueError(f"the patience must be at least 1, not {self.patience:g}")


class TimedRun(NamedTuple):
    tol: float | None
    seconds: float
    error: float


@dataclass
class Result:
    """How one solver fared on one workload.

    Attributes
    ----------
    solver, setting : str
        Its name, and the way in which it was called.
    status : str
        "timed", or else "given up", "over the time limit", "inaccurate", "failed" or "refused", with a `note`.
    best : tuple or None
        The `tol`, `seconds` and `error` of the fastest run that reached the accuracy.
    first_call : float
        What its first call on this kind of problem took beyond its second: compiling and loading.
    trials : list
        Every run.

    Examples
    --------
    >>> Result("mine", "C order").seconds
    inf
    """

    solver: str
    setting: str
    status: Status = "inaccurate"
    note: str = ""
    best: TimedRun | None = None
    first_call: float = 0.0
    trials: list[TimedRun] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.best.seconds if self.best else math.inf


def race(workload: Workload, entrants: Sequence[Entrant], rules: Rules) -> Iterator[Result]:
    """Time each entrant on a workload, at the loosest tolerance that reaches the accuracy.

    Parameters
    ----------
    workload : Workload
    entrants : sequence of Entrant
        The first is the one that the others are compared with.
    rules : Rules

    Yields
    ------
    Result
        One for each entrant that takes the workload.

    Examples
    --------
    >>> from lassoproof.adapters import load_solver
    >>> from lassoproof.benchmarks import Entrant, generate
    >>> zeros = Entrant("zeros", load_solver(lambda X, y, lam: 0 * X[0]))
    >>> [result.status for result in race(generate("lasso-tiny"), [zeros], Rules())]
    ['inaccurate']
    """
    judge, to_beat = Judge(workload), math.inf
    for entrant in entrants:
        if not entrant.accepts(workload):
            continue
        results = []
        for setting in entrant.settings(workload):
            results.append(_Search(judge, entrant, setting, rules, to_beat).measure())
            if entrant is not entrants[0]:
                to_beat = min(to_beat, results[-1].seconds)
        fastest = min(results, key=lambda result: result.seconds)
        fastest.first_call = max(result.first_call for result in results)
        yield fastest


class _Search:
    def __init__(self, judge: Judge, entrant: Entrant, setting: CallStyle, rules: Rules, to_beat: float) -> None:
        self.judge, self.entrant, self.setting, self.rules, self.to_beat = judge, entrant, setting, rules, to_beat
        self.workload = entrant.laid_out(judge.workload, setting)
        self.limit = min(rules.time_limit, max(rules.patience * to_beat, LEAST_PATIENCE))
        self.result = Result(entrant.name, str(setting))
        self.stopped = False

    def measure(self) -> Result:
        tunable = "tol" in self.entrant.solver.parameters
        if self._warm_up(self.entrant.first_tol if tunable else None):
            if tunable:
                self._find_tolerance()
            else:
                self._try(None)
        result = self.result
        if result.best:
            self._repeat(result.best)
            result.status, result.note = "timed", ""
        elif not self.stopped:
            result.note = f"its least error is {min(trial.error for trial in result.trials):.1e}"
        return result

    def _warm_up(self, tol: float | None) -> bool:
        small = self.entrant.laid_out(self.workload.miniature(), self.setting)
        # The limit is long while it may be compiling, and the usual one after that.
        first = self.entrant.run(small, self.setting, tol, max(COMPILE_LIMIT, self.rules.time_limit))
        if first.status == "timed out":
            self._stop("over the time limit", f"its first call took over {COMPILE_LIMIT:g} s")
        elif first.status == "answered":
            second = self.entrant.run(small, self.setting, tol, self.rules.time_limit)
            self.result.first_call = max(first.seconds - second.seconds, 0.0)
        return not self.stopped

    def _find_tolerance(self) -> None:
        """Step by factors of 100 until the accuracy is bracketed, then bisect while there is time to gain."""
        tol, good, bad = self.entrant.first_tol, None, None
        while TIGHTEST_TOL <= tol <= LOOSEST_TOL and (trial := self._try(tol)):
            if trial.error <= self.rules.accuracy:
                good = (tol, trial.seconds)
            else:
                bad = (tol, trial.seconds)
            if not (good and bad):
                tol = float(f"{tol * 100 if good else tol / 100:.0e}")
            elif bad[0] > 4 * good[0] and (good[1] < SHORT_RUN or bad[1] < 0.9 * good[1]):
                tol = float(f"{math.sqrt(good[0] * bad[0]):.0e}")
            else:
                return

    def _repeat(self, best: TimedRun) -> None:
        # Each accurate run of the search was at a looser tolerance than the one before.
        tol = [trial.tol for trial in self.result.trials if trial.error <= self.rules.accuracy][-1]
        end, runs = time.monotonic() + REPEAT_SECONDS - best.seconds, 1
        least_runs = 1 if best.seconds > CONTENDING * self.to_beat else 2 if best.seconds > 1 else 3
        while not self.stopped and (runs < least_runs or time.monotonic() < end):
            self._try(tol)
            runs += 1

    def _try(self, tol: float | None) -> TimedRun | None:
        """One run, or None if the search must stop."""
        outcome, result = self.entrant.run(self.workload, self.setting, tol, self.limit), self.result
        if outcome.status in ("refused", "crashed"):
            self._stop("refused" if outcome.status == "refused" else "failed", outcome.message)
            return None
        if outcome.status == "answered" and outcome.seconds <= self.rules.time_limit:
            trial = TimedRun(tol, outcome.seconds, self.judge.error(outcome.coef))
            result.trials.append(trial)
            accurate = trial.error <= self.rules.accuracy
            if accurate and trial.seconds < result.seconds:
                result.best = trial
            if accurate or tol is None or trial.seconds <= self.limit:
                return trial
        status: Status = "given up" if self.limit < self.rules.time_limit else "over the time limit"
        self._stop(status, f"no accurate answer in {self.limit:.3g} s" + (f" at tol {tol:g}" if tol else ""))
        return None

    def _stop(self, status: Status, note: str) -> None:
        self.stopped, self.result.status, self.result.note = True, status, note
