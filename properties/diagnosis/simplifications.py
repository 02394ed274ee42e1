"""Make a failing case smaller and plainer.

This works on the arrays, not on Hypothesis's choices, so it also shrinks a user's own data and a saved failure.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lassoproof.adapters import Instance
from lassoproof.arrays import Integers
from lassoproof.properties.generation.case import Case
from lassoproof.properties.layouts import as_dense, entries_of, in_layout, layout_of
from lassoproof.properties.options import options_on, rounded, without
from lassoproof.properties.posing import (
    retuned,
    stored,
    tuned_to,
    tunings_of,
    with_columns,
    with_rows,
)

#: The most entries of X for which single rows, columns and numbers are worth a try.
READABLE = 100


def complexity(case: Case) -> tuple[float, ...]:
    """Arrays that are not all zero first, then smaller ones, then fewer options, then fewer digits."""
    if (instance := case.instance) is None:
        return np.inf, np.inf
    given, entries = instance.given(), entries_of(instance.X)
    blank = not (abs(instance.X).max() and (instance.y is None or instance.y.any()))
    storage = (layout_of(instance.X) != "C") + (instance.X.dtype != float)
    numbers = [*given.values(), *case.extras.values()] if entries <= READABLE else []
    digits = sum(len(str(number)) + (number != 0) for values in numbers for number in as_dense(values).ravel())
    lengths = np.size(given.get("y", 0)) + len(tunings_of(instance))
    return blank, entries, lengths, len(given) + storage, digits, float(abs(instance.X).sum())


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> None:
    """Offer ever simpler cases to `still_fails`, going on from each that it accepts, until it accepts none."""
    if case.instance is None or set(case.extras) - {"beta"}:
        return
    while True:
        start = case
        for simplifications in (_fewer_options, _fewer_columns, _fewer_rows, _rounder_numbers):
            while True:
                least = complexity(case)
                simpler = (other for other in simplifications(case) if complexity(other) < least)
                if (accepted := next(filter(still_fails, simpler), None)) is None:
                    break
                case = accepted
        if case is start:
            return


def _subsets(count: int) -> Iterator[Integers]:
    """All but a half of the indices, then all but a quarter, then all but a sixteenth. Of many, first just a few."""
    for few in (1, 3, 16):
        if count > 3 * few:
            yield np.arange(few)
    for parts in sorted({min(parts, count) for parts in (2, 4, 16)} - {1}):
        for part in np.array_split(np.arange(count), parts)[::-1]:
            yield np.delete(np.arange(count), part)


def _at_both_lams(case: Case, instance: Instance, before: Instance) -> Iterator[Case]:
    """The changed instance at the same share of lam_max, and at the same lam."""
    with suppress(ValueError):  # The part may be no problem at all, as when a is left zero.
        if instance.radius is None:
            yield replace(case, instance=retuned(instance, before))
    yield replace(case, instance=instance)


def _fewer_columns(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    for columns in _subsets(instance.X.shape[1]):
        narrower = replace(case, extras={name: values[columns] for name, values in case.extras.items()})
        yield from _at_both_lams(narrower, with_columns(instance, columns), instance)


def _fewer_rows(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    for rows in _subsets(instance.X.shape[0]):
        yield from _at_both_lams(case, with_rows(instance, rows), instance)


def _fewer_options(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    for option in options_on(instance):
        yield from _at_both_lams(case, without(instance, option), instance)
    simpler = [stored(instance, layout="C"), stored(instance, dtype="float64"), replace(instance, read_only=False)]
    if instance.lams is not None:
        simpler += [replace(instance, lams=instance.lams[kept]) for kept in _subsets(len(instance.lams))]
    if instance.y is not None and instance.y.ndim == 2 and not case.extras:
        simpler += [replace(instance, y=instance.y[:, kept].copy()) for kept in _subsets(instance.y.shape[1])]
    yield from (replace(case, instance=other) for other in simpler)


def _rounder_numbers(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    if entries_of(instance.X) > READABLE:
        return
    for digits in (1, 2):
        yield replace(case, instance=tuned_to(instance, *np.unique(rounded(tunings_of(instance), digits))[::-1]))
    for name in ("X", "y", "a", *(option.name for option in options_on(instance) if option.per)):
        if (values := getattr(instance, name)) is not None and name != "groups":
            for plainer in _plainer(as_dense(values)):
                changes: dict[str, Any] = {name: in_layout(plainer.astype(values.dtype) + 0, layout_of(values))}
                yield replace(case, instance=replace(instance, **changes))


def _plainer(values: np.ndarray) -> Iterator[np.ndarray]:
    whole = np.round(3 * values / (np.abs(values).max() or 1.0)) if np.isfinite(values).all() else values
    yield from (np.sign(values), np.round(values), whole, rounded(values, 1), rounded(values, 2))
    for place in np.ndindex(values.shape) if values.size <= 16 else ():
        for number in (0.0, 1.0, rounded(values[place], 1)):
            changed = values.copy()
            changed[place] = number
            yield changed
