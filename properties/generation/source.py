"""Where a property's cases come from."""

from collections.abc import Callable
from dataclasses import dataclass

from hypothesis.strategies import SearchStrategy

from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.cases import cases
from lassoproof.properties.generation.subject import Subject


@dataclass(frozen=True)
class Source:
    """Where cases come from. Properties with the same source share its cases, and the solver's answers to them."""

    name: str
    strategy: Callable[[Subject], SearchStrategy[Case]]
    #: The number of cases at effort 1, on a solver's first objective.
    count: int
    #: The number of cases in one parallel task.
    batch: int = 48


INSTANCES = Source("instances", cases, count=384)
