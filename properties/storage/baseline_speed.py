"""A solver's speed in units of a fixed yardstick, timed in turn with it, so that machine and load cancel."""

import math
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from lassoproof.adapters import Instance, Solver
from lassoproof.properties.forms import SIMULTANEOUS
from lassoproof.properties.generation.data import Dataset, data_cases
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.losses import LOSS_FACTS

SHAPES = ((20, 10), (100, 200), (200, 2000))
#: A shape is left out, with all larger ones, if a round takes more seconds than this.
LONGEST_ROUND = 2.0
ROUNDS = 7
#: A slowdown counts when even the best round takes this many times as long as the baseline's median round.
SLOWER = 1.5


def measure_speed(subjects: Iterable[Subject], names: Collection[str] | None = None) -> dict[str, list[float]]:
    """By workload, each round's time as a multiple of the yardstick's. The first objective stands for all.

    With `names`, just those workloads are timed, however slow they are.
    """
    speed: dict[str, list[float]] = {}
    for name, solver, instances in _workloads(subjects):
        if (names is None or name in names) and _seconds(solver, instances):  # This round also lets it compile.
            if names is None and speed and _seconds(solver, instances) > LONGEST_ROUND:
                break
            rounds = np.array([(_seconds(solver, instances), _yardstick()) for _ in range(ROUNDS)])
            if rounds.all():
                speed[name] = (rounds[:, 0] / rounds[:, 1].min()).tolist()
    return speed


def slowdown(before: dict[str, list[float]], subjects: Iterable[Subject]) -> str:
    """What became slower beyond the noise, in words. It must show twice, since a busy spell can cover one timing."""
    subjects, slower = list(subjects), dict.fromkeys(before, math.inf)
    for _ in range(2):
        now = measure_speed(subjects, slower) if slower else {}
        best = {name: min(now.get(name, [math.inf])) for name in slower}
        slower = {
            name: min(factor, best[name] / min(before[name]))
            for name, factor in slower.items()
            if best[name] > SLOWER * np.median(before[name])
        }
    return "; ".join(
        f"it takes {factor:.1f} times as long on {name}" if factor < math.inf else f"it no longer finishes {name}"
        for name, factor in slower.items()
    )


def _workloads(subjects: Iterable[Subject]) -> Iterator[tuple[str, Solver, list[Instance]]]:
    for subject in (subject for subject in subjects if subject.primary):
        for n, p in SHAPES:
            random = np.random.RandomState(0)  # NumPy keeps this generator's stream the same in every release.
            X = random.randn(n, p)
            y = X[:, :5] @ random.randn(5, 3) + random.randn(n, 3)
            data = Dataset(
                X, y if subject.form in SIMULTANEOUS else LOSS_FACTS[subject.losses[0]].response(y[:, 0].copy())
            )
            instances = [case.instance for case in data_cases(data, replace(subject, primary=False)) if case.instance]
            yield f"{n} × {p} problems", subject.solver, instances


def _seconds(solver: Solver, instances: list[Instance]) -> float:
    """0 if the solver gives no answer, or no times."""
    total = 0.0
    for instance in instances:
        if (outcome := solver.call(instance)).status != "answered":
            return 0.0
        total += outcome.seconds
    return total


def _yardstick() -> float:
    """The seconds for a fixed mix of Python and small array operations. Changing it spoils every saved baseline."""
    X = np.linspace(-1, 1, 20_000).reshape(200, 100)
    residual = np.ones(100)
    start = time.perf_counter()
    for _ in range(5):
        for column in X:
            residual -= 1e-3 * (column @ residual) * column
    return time.perf_counter() - start
