"""Choosing lam by cross-validation. Each fold is centred and scaled from its own training rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from lassoproof import fast
from lassoproof.arrays import Floats, Integers
from lassoproof.inference.fitting.model import FittedModel, Model, Prepared, Sample
from lassoproof.validation import as_floats

RULES = ("min", "1se")
Split = tuple[Integers, Integers]


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The held-out mean squared error, and its standard error over the folds, for each of the falling `lams`."""

    lams: Floats
    mse: Floats
    stderr: Floats
    #: The place in `lams` of the lam that the rule chose.
    chosen: int
    #: The fit to all rows at that lam.
    fit: FittedModel


def random_splits(n: int, folds: int, random: np.random.RandomState) -> list[Split]:
    """Training and test rows. They are shuffled, since files are often sorted, even by the response."""
    if not 2 <= folds <= n:
        raise ValueError(f"cross-validation needs from 2 folds to one a row, not {folds} folds for n_samples={n}")
    fold = random.permutation(n) % folds
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]


def grid(prepared: Prepared, lams: Any = 100, ratio: float = 1e-3) -> Floats:
    """Falling lams: `lams` themselves, or that many from lam_max down to `ratio` of it."""
    if not isinstance(lams, Integral):
        given = as_floats("lams", lams)
        if given.ndim != 1 or not given.size:
            raise ValueError(f"lams must be a count or a list of lams, not {lams!r}")
        return np.unique(given)[::-1]
    if int(lams) < 1 or not 0 < ratio < 1:
        raise ValueError(f"the grid needs at least one lam and a ratio between 0 and 1, not {lams} and {ratio}")
    return fast.default_lams(prepared.problem(0.0), int(lams), ratio)


def cross_validate(
    model: Model,
    sample: Sample,
    splits: Iterable[Split],
    *,
    lams: Any = 100,
    ratio: float = 1e-3,
    rule: str = "min",
    tol: float = 1e-10,
    n_jobs: int | None = None,
    progress: Callable[[int], None] = lambda folds: None,
) -> CrossValidation:
    """Fit at the lam of least error ("min"), or at the largest within one standard error of that ("1se")."""
    if rule not in RULES:
        raise ValueError(f"rule must be 'min' or '1se', not {rule!r}")
    prepared = model.prepare(sample)
    lams = grid(prepared, lams, ratio)

    results = []
    tasks = (delayed(_held_out_error)(model, sample, split, lams, tol) for split in splits)
    for errors, weight in Parallel(n_jobs=n_jobs, return_as="generator")(tasks):
        if weight > 0:
            results.append((errors / weight, weight))
        progress(1)
    if not results:
        raise ValueError("no fold holds out a row of positive weight")
    by_fold, weights = map(np.array, zip(*results, strict=True))
    mse = np.average(by_fold, axis=0, weights=weights)
    stderr = np.sqrt(np.average((by_fold - mse) ** 2, axis=0, weights=weights) / max(len(weights) - 1, 1))

    best = int(np.argmin(mse))
    chosen = best if rule == "min" else int(np.argmax(mse <= mse[best] + stderr[best]))
    return CrossValidation(lams, mse, stderr, chosen, prepared.solve(lams[chosen], tol))


def _held_out_error(model: Model, sample: Sample, split: Split, lams: Floats, tol: float) -> tuple[Floats, float]:
    """The weighted sum of squared errors at each lam, and the sum of the weights."""
    train, test = map(sample.rows, split)
    coefs, intercepts = model.prepare(train).path(lams, tol)
    weight = np.ones(len(test.y)) if test.weight is None else test.weight
    return weight @ (test.y[:, None] - intercepts - test.X @ coefs.T) ** 2, float(weight.sum())
