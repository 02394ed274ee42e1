"""One case: all that a property is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from lassoproof.adapters import Instance


@dataclass(frozen=True, eq=False)
class Case:
    """All that a property is given. The property is a deterministic function of it, so it replays a failure.

    Attributes
    ----------
    instance : Instance or None
        What the solver is called with. A simulation has none.
    family : str
    extras : mapping
        Further arrays, such as a seed. "beta" has a row for each column of X, and shrinks with X.

    Examples
    --------
    >>> import numpy as np
    >>> from lassoproof.adapters import Instance
    >>> Case(Instance(np.eye(2), np.ones(2), lam=0.25), "ties").family
    'ties'
    """

    instance: Instance | None
    family: str = "ordinary"
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)
