"""Where a property's cases come from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hypothesis.strategies import SearchStrategy

from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.cases import cases
from lassoproof.properties.generation.sampling import sample
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.generation.varied import varied


@dataclass(frozen=True)
class Source:
    """Where cases come from. Properties with the same source share its cases, and the solver's answers to them."""

    name: str
    strategy: Callable[[Subject], SearchStrategy[Case]]
    #: The number of cases at effort 1, on a solver's first objective.
    count: int
    #: The number of cases in one parallel task.
    batch: int = 48
    #: What becomes of a drawn case, given its number and a seed.
    vary: Callable[[Subject, Case, int, str], Case] | None = None

    def draw(self, subject: Subject, first: int, count: int, seed: str) -> Iterator[Case]:
        """The cases numbered from `first`."""
        for number, case in enumerate(sample(self.strategy(subject), count, seed), first):
            yield self.vary(subject, case, number, seed) if self.vary else case


INSTANCES = Source("instances", cases, count=384, vary=varied)
