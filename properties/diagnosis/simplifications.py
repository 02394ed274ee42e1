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
from lassoproof.properties.judging.comparing import dense
from lassoproof.properties.posing import problems_of, times, tuned_to, tunings_of, with_columns

#: The most entries of X for which single rows, columns and numbers are worth a try.
READABLE = 100


def complexity(case: Case) -> tuple[float, ...]:
    """Smaller arrays first, then fewer options, then fewer digits."""
    if (instance := case.instance) is None:
        return (np.inf,)
    given = instance.given()
    entries = np.prod(instance.X.shape)
    numbers = [*given.values(), *case.extras.values()] if entries <= READABLE else []
    digits = sum(len(str(number)) + (number != 0) for values in numbers for number in dense(values).ravel())
    return entries, np.size(given.get("y", 0)) + len(tunings_of(instance)), len(given), digits


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> None:
    """Offer ever simpler cases to `still_fails`, going on from each that it accepts, until it accepts none."""
    if case.instance is None or set(case.extras) - {"beta"}:
        return
    while True:
        start = case
        for simplifications in (_fewer_columns, _fewer_rows, _fewer_options, _rounder_numbers):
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
    if count > 64:
        yield np.arange(16)
    for parts in sorted({min(parts, count) for parts in (2, 4, 16)} - {1}):
        for part in np.array_split(np.arange(count), parts)[::-1]:
            yield np.delete(np.arange(count), part)


def _at_both_lams(case: Case, instance: Instance, before: Instance) -> Iterator[Case]:
    """The smaller instance at the same share of lam_max, and at the same lam."""
    with suppress(ValueError, ZeroDivisionError):  # The part may be no problem at all, as when a is left zero.
        if instance.radius is None:
            moved = times(instance, problems_of(instance)[0].lam_max / problems_of(before)[0].lam_max)
            yield replace(case, instance=tuned_to(moved, *np.unique(_rounded(tunings_of(moved), 3))[::-1]))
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
        shorter = replace(instance, X=instance.X[rows], y=None if instance.y is None else instance.y[rows])
        yield from _at_both_lams(case, shorter, instance)


def _fewer_options(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    simpler = [replace(instance, weights=None), replace(instance, groups=None, weights=None)]
    if instance.lams is not None:
        simpler += [replace(instance, lams=instance.lams[kept]) for kept in _subsets(len(instance.lams))]
    if instance.y is not None and instance.y.ndim == 2 and not case.extras:
        simpler += [replace(instance, y=instance.y[:, kept].copy()) for kept in _subsets(instance.y.shape[1])]
    return (replace(case, instance=other) for other in simpler)


def _rounder_numbers(case: Case) -> Iterator[Case]:
    instance = case.instance
    assert instance is not None
    if np.prod(instance.X.shape) > READABLE:
        return
    for digits in (1, 2):
        yield replace(case, instance=tuned_to(instance, *np.unique(_rounded(tunings_of(instance), digits))[::-1]))
    for name in ("X", "y", "a", "weights"):
        if isinstance(values := getattr(instance, name), np.ndarray):
            for plainer in _plainer(values):
                changes: dict[str, Any] = {name: plainer.astype(values.dtype) + 0}
                yield replace(case, instance=replace(instance, **changes))


def _plainer(values: np.ndarray) -> Iterator[np.ndarray]:
    yield from (np.sign(values), np.round(values), _rounded(values, 1), _rounded(values, 2))
    for place in np.ndindex(values.shape) if values.size <= 16 else ():
        for number in (0.0, 1.0, _rounded(values[place], 1)):
            changed = values.copy()
            changed[place] = number
            yield changed


def _rounded(values: Any, digits: int) -> np.ndarray:
    return np.array([float(f"{value:.{digits}g}") for value in np.ravel(values)]).reshape(np.shape(values))
