"""Draw from a Hypothesis strategy so that the seed alone decides what comes out.

Hypothesis's own backend mixes in constants from whatever source files are imported. Its draws would then differ from
one worker to the next, and between two versions of a solver, and it would leave a cache in the user's folder.
"""

import math
import sys
import tempfile
from collections.abc import Callable
from contextvars import ContextVar
from random import Random
from typing import Any, TypeVar

import hypothesis
from hypothesis import configuration
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider
from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

_random: ContextVar[Random] = ContextVar("random")


#: How often a choice is a boundary value.
BOUNDARY_SHARE = 0.1
EDGES = (0.0, -0.0, 1.0, -1.0, 0.5, math.inf, -math.inf, sys.float_info.max, sys.float_info.min, sys.float_info.epsilon)


class Seeded(PrimitiveProvider):
    """A Hypothesis backend whose choices are mostly uniform within their bounds, and sometimes on those bounds."""

    def draw_boolean(self, p: float = 0.5) -> bool:
        return _random.get().random() < p

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        random = _random.get()
        if min_value is None or max_value is None:
            reach = 2 ** random.choice((2, 4, 8, 32))
            min_value = (max_value or 0) - reach if min_value is None else min_value
            max_value = max(min_value, 0) + reach if max_value is None else max_value
        # A range this wide is a seed, whose ends are not special and would only repeat.
        if 0 < max_value - min_value < 2**31 and self.draw_boolean(BOUNDARY_SHARE):
            return random.choice((min_value, max_value))
        return random.randint(min_value, max_value)

    def draw_float(
        self,
        *,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float = 0.0,
        **_: Any,
    ) -> float:
        random = _random.get()

        def allowed(x: float) -> bool:
            keys = [(value, math.copysign(1, value)) for value in (min_value, x, max_value)]  # −0 is below 0.
            return keys[0] <= keys[1] <= keys[2] and not 0 < abs(x) < smallest_nonzero_magnitude

        if not self.draw_boolean(BOUNDARY_SHARE):
            near_zero = min(max(0.0, min_value), max_value) + random.gauss(0, 10 ** random.uniform(-1, 2))
            x = random.uniform(min_value, max_value) if max_value - min_value < 1e30 else near_zero
            if allowed(x):
                return x
        return random.choice([*filter(allowed, EDGES), min_value, max_value, *[math.nan] * allow_nan])

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = 10) -> str:
        length = self.draw_integer(min_size, min(max_size, min_size + 10)) if len(intervals) else 0
        return "".join(chr(intervals[self.draw_integer(0, len(intervals) - 1)]) for _ in range(length))

    def draw_bytes(self, min_size: int = 0, max_size: int = 10) -> bytes:
        return _random.get().randbytes(self.draw_integer(min_size, min(max_size, min_size + 10))) if max_size else b""


AVAILABLE_PROVIDERS["lassoproof"] = f"{__name__}.Seeded"


def sample(strategy: SearchStrategy[T], count: int, seed: int | str) -> list[T]:
    """`count` values of a strategy, which are the same in every process."""
    values: list[T] = []

    @_settings(count + 1, backend="lassoproof", phases=[hypothesis.Phase.generate])
    @hypothesis.given(strategy)
    def collect(value: T) -> None:
        values.append(value)

    _random.set(Random(seed))
    collect()
    return values[-count:]  # Hypothesis starts with the simplest value, whatever the seed.


def steer(strategy: SearchStrategy[T], score: Callable[[T], float], count: int, seed: str) -> None:
    """Let Hypothesis's own engine call `score` on about `count` values, seeking those that score highest."""

    @hypothesis.seed(seed)
    @_settings(count, phases=[hypothesis.Phase.generate, hypothesis.Phase.target])
    @hypothesis.given(strategy)
    def climb(value: T) -> None:
        hypothesis.target(score(value))

    home: Any = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory() as folder:  # for the engine's cache
        configuration.set_hypothesis_home_dir(folder)
        try:
            climb()
        finally:
            configuration.set_hypothesis_home_dir(getattr(home, "path", home))


def _settings(count: int, **more: Any) -> hypothesis.settings:
    """Settings that owe nothing to the user's profile."""
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        **more,
    )
