"""Properties of the options that go beyond the two papers: each relates a problem to one that lacks the option."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lassoproof import Problem
from lassoproof.properties.checks.equivariance import same_answer
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.generation.varied import is_fair
from lassoproof.properties.judging.comparing import dense
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.options import ONE_RESPONSE, OPTIONS, without
from lassoproof.properties.posing import column_scales, stored, with_columns, with_rows
from lassoproof.properties.registry import holds, needs

_extension = partial(holds, forms=ONE_RESPONSE, every=6, corollary=True, traits=())


@_extension("sample-weights", skip=needs("sample_weight"))
def sample_weights(trial: Trial) -> None:
    """A whole-number weight is that many copies of its row, and a weight of zero drops the row."""
    counts = np.resize([2, 1, 0, 3, 1], trial.problem.n)
    weighted = replace(trial.instance, sample_weight=counts.astype(float))
    repeated = with_rows(replace(weighted, sample_weight=None), np.repeat(np.arange(len(counts)), counts))
    trial.assume(all(is_fair(i, trial.subject) for i in (weighted, repeated)), "the rows that are left pose no problem")
    same_answer(trial, repeated, "between weights and repeated rows", first=weighted)


@_extension("offset", skip=needs("offset"), traits=("quadratic",), every=2)
def offset(trial: Trial) -> None:
    """Under the squared loss, an offset is the same as taking it from y."""
    instance = trial.instance
    trial.assume(instance.offset is not None, "there is no offset")
    assert instance.y is not None
    same_answer(
        trial,
        replace(stored(instance, dtype="float64"), y=instance.y - instance.offset, offset=None),
        "with y less the offset",
    )


def _no_logistic(subject: Subject) -> str | None:
    return None if "logistic" in subject.losses else "the solver is not given the logistic loss"


@_extension("label-swap", skip=_no_logistic, traits=("symmetric",), every=2)
def label_swap(trial: Trial) -> None:
    """Under the logistic loss, swapping the two labels negates the coefficients."""
    instance = trial.instance
    trial.assume(instance.loss == "logistic", "the loss is not the logistic one")
    assert instance.y is not None
    swapped = replace(instance, y=1 - instance.y, offset=None if instance.offset is None else -instance.offset)
    same_answer(trial, swapped, "after swapping the labels", lambda b: -b)


def _no_bounds(subject: Subject) -> str | None:
    return None if subject.names("lower") or subject.names("upper") else "the solver names neither `lower` nor `upper`"


@_extension("slack-bounds", skip=_no_bounds, traits=("symmetric",))
def slack_bounds(trial: Trial) -> None:
    """Bounds that the optimum does not reach change nothing."""
    optima = [np.abs(trial.optimum(problem).coef) for problem in trial.problems]
    room = 2 * np.max(optima, axis=0) / column_scales(trial.instance)
    room += room.max() or 1.0
    bounds = {name: sign * room for name, sign in (("lower", -1), ("upper", 1)) if trial.subject.names(name)}
    same_answer(trial, replace(trial.instance, **bounds), "within slack bounds")


def _no_ridge(subject: Subject) -> str | None:
    return None if "l1_ratio" in subject.held else needs("l1_ratio")(subject)


def _ridge_distance(fit: Answer, change: np.ndarray) -> float:
    """With a ridge term, P(b) − P* is at least this at the change b − b*. It is a share of the objective at zero."""
    problem = fit.problem
    assert isinstance(problem, Problem)
    weights = np.nan_to_num(problem.penalty.weights, posinf=0.0)[problem.penalty.index]
    return float(problem.lam * (1 - problem.l1_ratio) * (weights @ change**2) / 2 / (problem.objective_at_zero or 1.0))


@_extension("ridge-unique", skip=_no_ridge, traits=("strictly convex",), every=3)
def ridge_unique(trial: Trial) -> None:
    """With a ridge term the coefficients are unique, so they are those of the reference."""
    fit = trial.fit()
    distance = _ridge_distance(fit, fit.coef - trial.optimum(fit.problem).coef)
    trial.require(distance, 4 * trial.tolerance, "the squared distance from the reference's coefficients")


@_extension("ridge-duplicates", skip=_no_ridge, traits=("strictly convex",), every=2)
def ridge_duplicates(trial: Trial) -> None:
    """With a ridge term, two copies of a column get the same coefficient."""
    j = int(np.argmax(np.abs(trial.fit().coef)))
    fit = trial.fit(with_columns(trial.instance, np.append(np.arange(trial.problem.p), j)))
    # The optimum's two are equal, so this is the least that the answer can be from it.
    change = np.zeros_like(fit.coef)
    change[[j, -1]] = (fit.coef[j] - fit.coef[-1]) / 2
    trial.require(_ridge_distance(fit, change), 4 * trial.tolerance, "the squared difference between the copies")


@_extension("standardize", skip=needs("standardize"), every=2)
def standardize(trial: Trial) -> None:
    """Under `standardize`, the units of the columns do not matter."""
    instance = trial.instance
    trial.assume(instance.standardize, "`standardize` is off")
    units = np.resize([4.0, 0.125, 1.0], trial.problem.p)
    bounds = {name: value / units for name in ("lower", "upper") if (value := getattr(instance, name)) is not None}
    changed = replace(stored(instance, dtype="float64"), X=dense(instance.X) * units, **bounds)
    same_answer(trial, changed, "after changing the columns' units")


def _no_extension(subject: Subject) -> str | None:
    named = any(subject.names(name) for name, option in OPTIONS.items() if option.extends)
    return None if named else "the solver names no option beyond groups and their weights"


@_extension("plain-options", skip=_no_extension, traits=("plain",), every=12)
def plain_options(trial: Trial) -> None:
    """Each option at its plain value, spelt out as equal weights or a zero offset, gives the plain problem."""
    n, instance = trial.problem.n, without(trial.instance, OPTIONS["init"])
    spelt_out: dict[str, Any] = {"sample_weight": np.full(n, 3.0), "offset": np.zeros(n)}
    changed = replace(instance, **{name: value for name, value in spelt_out.items() if trial.subject.names(name)})
    for problem, fit in zip(trial.problems, trial.fits(changed), strict=True):
        trial.require_right(replace(fit, problem=problem), "on the plain problem, the answer")
