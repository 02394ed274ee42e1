"""One case: all that a property is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from lassoproof.adapters import Instance


@dataclass(frozen=True, eq=False)
class Case:
    """All that a property is given. The property is a deterministic function of it, so it replays a failure."""

    instance: Instance | None
    family: str = "ordinary"
    #: Further arrays, such as a scenario and a seed. "beta" has a row for each column of X, and shrinks with X.
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
