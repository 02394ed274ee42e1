"""Draw from a Hypothesis strategy so that the seed alone decides what comes out.

Hypothesis's own backend mixes in constants from whatever source files are imported. Its draws would then differ from
one worker to the next, and between two versions of a solver, and it would leave a cache in the user's folder.
"""

import math
from contextvars import ContextVar
from random import Random
from typing import Any, TypeVar

import hypothesis
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider
from hypothesis.strategies import SearchStrategy

T = TypeVar("T")

_random: ContextVar[Random] = ContextVar("random")


class Uniform(PrimitiveProvider):
    """A Hypothesis backend that makes each choice uniformly within its bounds."""

    def draw_boolean(self, p: float = 0.5) -> bool:
        return _random.get().random() < p

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        if min_value is None or max_value is None:
            raise ValueError("an integer needs both bounds to be drawn uniformly")
        return _random.get().randint(min_value, max_value)

    def draw_float(self, *, min_value: float = -math.inf, max_value: float = math.inf, **_: Any) -> float:
        if not math.isfinite(max_value - min_value):
            raise ValueError("a float needs both bounds to be drawn uniformly")
        return _random.get().uniform(min_value, max_value)

    def draw_string(self, *_: Any, **__: Any) -> Any:
        raise ValueError("only numbers and booleans are drawn uniformly")

    def draw_bytes(self, min_size: int = 0, max_size: int = 0) -> bytes:
        return self.draw_string() if max_size else b""


AVAILABLE_PROVIDERS["lassoproof"] = f"{__name__}.Uniform"


def sample(strategy: SearchStrategy[T], count: int, seed: int | str) -> list[T]:
    """`count` values of a strategy, which are the same in every process."""
    values: list[T] = []

    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        backend="lassoproof",
        max_examples=count + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def collect(value: T) -> None:
        values.append(value)

    _random.set(Random(seed))
    collect()
    return values[-count:]  # Hypothesis starts with the simplest value, whatever the seed.
