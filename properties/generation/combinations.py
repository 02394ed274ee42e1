"""Which options and storages go together. Faults hide in pairs, such as an intercept with a sparse X."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import Any, TypeAlias

import numpy as np

from lassoproof.adapters import Instance
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.layouts import layout_of
from lassoproof.properties.options import OPTIONS, with_option
from lassoproof.properties.posing import stored

#: A value for each factor: whether an option is on, or else its value; and which layout and type of number.
Combination: TypeAlias = Mapping[str, Any]
CANDIDATES = 12


def factors_of(subject: Subject) -> dict[str, Sequence[Any]]:
    """The values that each factor can take, the plainest first."""
    settings = subject.settings
    single = settings.float32 or "float32" in settings.families
    return {
        **{name: (False, True) for name, option in OPTIONS.items() if option.draw and subject.names(name)},
        **{name: (value,) for name, value in subject.held.items()},
        "loss": subject.losses,
        "layout": subject.layouts,
        "dtype": ("float64", *["float32"] * single, *["int64"] * settings.integer),
        "read_only": (False, True)[: 1 + settings.read_only],
    }


def plainest(subject: Subject) -> dict[str, Any]:
    return {name: values[0] for name, values in factors_of(subject).items()}


def combination_at(subject: Subject, number: int) -> Combination:
    """The sequence runs through one list after another, each of which has every pair of values together."""
    factors = tuple((name, tuple(values)) for name, values in factors_of(subject).items())
    turn = 0
    while number >= len(rows := _covering(factors, f"{subject.settings.seed}/{subject.form}/{turn}")):
        number, turn = number - len(rows), turn + 1
    return rows[number]


@lru_cache(maxsize=1024)
def _covering(factors: tuple[tuple[str, tuple[Any, ...]], ...], seed: str) -> list[Combination]:
    """Greedily: each row is the best of a few random ones that have some pair which is still missing."""
    random, rows = Random(seed), list[Combination]()
    pairs = [((f, u), (g, v)) for (f, us), (g, vs) in combinations(factors, 2) for u in us for v in vs]
    while pairs:
        drawn = [
            {name: random.choice(values) for name, values in factors} | dict(random.choice(pairs))
            for _ in range(CANDIDATES)
        ]
        missing = set(pairs)
        rows.append(max(drawn, key=lambda row: len(missing.intersection(combinations(row.items(), 2)))))
        covered = set(combinations(rows[-1].items(), 2))
        pairs = [pair for pair in pairs if pair not in covered]
    return rows


def combination_of(subject: Subject, instance: Instance) -> Combination:
    """The combination that an instance has."""
    options = {name: OPTIONS[name].is_on(instance) for name in factors_of(subject) if name in OPTIONS}
    storage = {"layout": layout_of(instance.X), "dtype": instance.X.dtype.name, "read_only": instance.read_only}
    return options | storage | subject.held | {"loss": instance.loss}


def with_options(instance: Instance, combination: Combination, rng: np.random.Generator) -> Instance:
    """The instance with just the combination's options on."""
    for name, option in OPTIONS.items():
        value = combination.get(name, False)
        if not isinstance(value, bool):
            instance = with_option(instance, name, value)
        elif value != option.is_on(instance):
            drawn = option.draw(rng, instance) if value and option.draw else option.plain
            instance = with_option(instance, name, drawn)
    return instance


def with_storage(instance: Instance, combination: Combination) -> Instance:
    """The instance in the combination's storage. For integers its numbers must be whole already."""
    return replace(stored(instance, combination["layout"], combination["dtype"]), read_only=combination["read_only"])
