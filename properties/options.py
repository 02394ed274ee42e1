"""One record for each option that a solver can name. Drawing, slicing, rescaling, shrinking and replay all read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from lassoproof.adapters import Instance
from lassoproof.arrays import Floats, column_norms, length
from lassoproof.properties.forms import CONSTRAINED, OBJECTIVES, PENALISED
from lassoproof.properties.losses import LOSS_FACTS
from lassoproof.validation import as_design

ONE_RESPONSE = ("penalised", "path")
GROUPED = (*PENALISED, *CONSTRAINED)


@dataclass(frozen=True)
class Option:
    name: str
    #: What a report calls it.
    words: str
    #: A value other than the plain one, to suit an instance. None where the value is chosen elsewhere.
    draw: Callable[[Generator, Instance], Any] | None
    #: The forms in which it means something.
    forms: Sequence[str] = ONE_RESPONSE
    #: What it has an entry for, if it is an array.
    per: Literal["row", "column", "group", ""] = ""
    #: With X times s and y times t, it is multiplied by this.
    unit: Callable[[float, float], float] | None = None
    #: Whether it takes the problem beyond Liu and Zhang's (3).
    extends: bool = True

    @property
    def plain(self) -> Any:
        """The simplest value, which leaves the problem as it would be without the option."""
        return next(field.default for field in fields(Instance) if field.name == self.name)

    def is_on(self, instance: Instance) -> bool:
        return self.name in instance.given()


def rounded(values: Any, digits: int) -> Floats:
    """To so many significant digits."""
    return np.array([float(f"{value:.{digits}g}") for value in np.ravel(values)]).reshape(np.shape(values))


def response_size(instance: Instance) -> float:
    """About how long the vector Xb of a good fit is."""
    if instance.y is None:
        assert instance.a is not None
        return float(np.max(column_norms(as_design(instance.X)) / np.abs(instance.a).max())) or 1.0
    return (length(instance.y.astype(float)) or 1.0) if instance.loss == "squared" else len(instance.y) ** 0.5


def coefficient_sizes(instance: Instance) -> Floats:
    """For each column, the coefficient at which it alone would make a fit of that length."""
    norms = column_norms(as_design(instance.X))
    return response_size(instance) / np.where(norms > 0, norms, norms.max() or 1.0)


def feasible(instance: Instance, coef: Floats) -> Floats:
    """The nearest coefficients within the instance's bounds."""
    lower = 0.0 if instance.positive else -np.inf if instance.lower is None else instance.lower
    return np.clip(coef, lower, np.inf if instance.upper is None else instance.upper)


def far_start(instance: Instance) -> Floats:
    """A warm start of the right scale, but with every coefficient active, even those of columns that are zero."""
    p = instance.X.shape[1]
    pattern = np.resize([0.5, -0.25, 0.125], (p, *np.shape(instance.y)[1:]))  # type: ignore[arg-type]
    return feasible(instance, (coefficient_sizes(instance) * pattern.T).T / np.sqrt(p))


def _start(rng: Generator, instance: Instance) -> Floats:
    start = far_start(instance)
    return np.asarray((start.T * (rng.random(len(start)) < rng.choice([1.0, 0.5, 0.1]))).T)


def _groups(rng: Generator, instance: Instance) -> Any:
    labels = np.arange(instance.X.shape[1]) // rng.choice([2, 3, 5])
    return rng.permutation(labels) if rng.random() < 0.3 else labels


def _weights(rng: Generator, instance: Instance) -> Floats:
    count = instance.X.shape[1] if instance.groups is None else instance.groups.max() + 1
    weights = rng.choice([1.0, 2.0, 0.5, 4.0], count)
    if count > 2:
        weights[rng.integers(count)] = rng.choice([0.0, np.inf, 3.0, 3.0])
    return np.asarray(weights)


def _bounds(rng: Generator, instance: Instance) -> Floats:
    """Most are small enough to bind."""
    sizes = coefficient_sizes(instance)
    return rounded(sizes * rng.choice([0.03, 0.1, 0.3, 0.3, 0.0, np.inf], len(sizes)), 1)


def _sample_weight(rng: Generator, instance: Instance) -> Floats:
    assert instance.y is not None
    weights = rng.choice([1.0, 2.0, 3.0, 0.5, 5.0, rng.choice([0.0, 1.0])], len(instance.y))
    ends = [instance.y.argmin(), instance.y.argmax()]  # Both classes keep some weight.
    weights[ends] = np.maximum(weights[ends], 0.5)
    return np.asarray(weights * rng.choice([1.0, 1.0, 8.0, 0.125]))


def _offset(rng: Generator, instance: Instance) -> Floats:
    n = instance.X.shape[0]
    return rounded(rng.choice([-0.5, -0.25, 0.25, 0.5, 1.0], n) * response_size(instance) / n**0.5, 1)


def _yes(rng: Generator, instance: Instance) -> bool:
    return True


#: In the order of drawing: each may look at those before it.
OPTIONS = {
    option.name: option
    for option in [
        Option("groups", "groups", _groups, GROUPED, "column", extends=False),
        Option("weights", "group weights", _weights, GROUPED, "group", extends=False),
        Option("loss", "another loss", None),
        Option("sample_weight", "sample weights", _sample_weight, per="row"),
        Option("offset", "offset", _offset, per="row", unit=lambda s, t: t),
        Option("l1_ratio", "ridge term", lambda rng, _: float(rng.choice([0.5, 0.5, 0.1, 0.9, 0.3, 0.0]))),
        Option("sparse_ratio", "sparse groups", lambda rng, _: float(rng.choice([0.5, 0.5, 0.1, 0.9, 1.0]))),
        Option("positive", "positivity", _yes),
        Option("lower", "lower bounds", lambda rng, i: 0.0 - _bounds(rng, i), per="column", unit=lambda s, t: t / s),
        Option("upper", "upper bounds", _bounds, per="column", unit=lambda s, t: t / s),
        Option("fit_intercept", "intercept", _yes, GROUPED),
        Option("standardize", "standardising", _yes),
        Option("init", "warm start", _start, OBJECTIVES, "column", lambda s, t: t / s, extends=False),
    ]
}


def options_on(instance: Instance) -> list[Option]:
    return [OPTIONS[name] for name in instance.given() if name in OPTIONS]


def is_plain(instance: Instance) -> bool:
    """Whether it poses one of the two papers' own objectives."""
    return not any(option.extends for option in options_on(instance))


def with_option(instance: Instance, name: str, value: Any) -> Instance:
    """The instance with an option set. A loss brings a y that suits it, and other groups drop the old weights."""
    changes: dict[str, Any] = {name: value}
    if name == "loss" and value != instance.loss and instance.y is not None:
        changes["y"] = LOSS_FACTS[value].response(instance.y).astype(instance.y.dtype)
    if name == "groups":
        changes["weights"] = None
    return replace(instance, **changes)


def without(instance: Instance, option: Option) -> Instance:
    return with_option(instance, option.name, option.plain)
