"""A prediction, and how the draws are held to it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Statistic = Callable[[pd.DataFrame], float]
Relation = Literal["=", "≤", "≥"]

STANDARD_ERRORS = 3.5  # a true prediction misses by more about once in 1,000 lines
JACKKNIFE_BLOCKS = 40


def mean(column: str) -> Statistic:
    """The mean of a column, as a statistic.

    Parameters
    ----------
    column : str
        The name of a measurement.

    Returns
    -------
    callable
        It takes a DataFrame of draws, and returns a number.

    Examples
    --------
    >>> mean("x")(pd.DataFrame({"x": [1, 3]}))
    2.0
    """
    return lambda rows: float(np.mean(rows[column].to_numpy()))


def sd(column: str) -> Statistic:
    """The sample standard deviation of a column, as a statistic.

    Parameters
    ----------
    column : str
        The name of a measurement.

    Returns
    -------
    callable
        It takes a DataFrame of draws, and returns a number.

    Examples
    --------
    >>> sd("x")(pd.DataFrame({"x": [1, 2, 3]}))
    1.0
    """
    return lambda rows: float(np.std(rows[column].to_numpy(), ddof=1))


def slope(y: str, x: str) -> Statistic:
    """The fitted exponent k in |mean of y| ∝ x^k.

    Parameters
    ----------
    y, x : str
        The names of two columns.

    Returns
    -------
    callable
        It takes a DataFrame of draws, and returns a number.

    Examples
    --------
    >>> round(slope("error", "n")(pd.DataFrame({"n": [1, 4], "error": [1, 0.5]})), 6)
    -0.5
    """

    def fitted(rows: pd.DataFrame) -> float:
        xs, at, counts = np.unique(rows[x].to_numpy(), return_inverse=True, return_counts=True)
        means = np.bincount(at, rows[y].to_numpy()) / counts
        return float(np.polyfit(np.log(xs), np.log(np.abs(means)), 1)[0])

    return fitted


@dataclass(frozen=True)
class Prediction:
    """`measured relation predicted`, on the rows that the query `where` selects, for each value of `by`.

    The results are limits, so `margin` is what a finite n may add to the Monte Carlo error.

    Attributes
    ----------
    what : str
        The claim, in words.
    measured : callable
        A statistic of the draws.
    relation : {"=", "≤", "≥"}
        How it should compare.
    predicted : float or callable
        A number, or another statistic.
    margin : float, default 0
        What a finite n may add.
    by : sequence of str
        Columns whose values are each checked apart.
    where : str, optional
        A pandas query that selects the rows.

    Examples
    --------
    >>> Prediction("the mean is 1", mean("x"), "=", 1.0).relation
    '='
    """

    what: str
    measured: Statistic
    relation: Relation
    predicted: float | Statistic
    margin: float = 0.0
    by: Sequence[str] = ()
    where: str | None = None


@dataclass(frozen=True)
class Comparison:
    """One line of a study's table.

    Attributes
    ----------
    what, case : str
        The claim, and the values of `by` that this line is for.
    measured, relation, predicted
        What was found, and how it should compare with what.
    allowance : float
        The margin, plus 3.5 standard errors of the difference.

    Examples
    --------
    >>> Comparison("the mean is 1", "", 1.2, "=", 1.0, allowance=0.1).holds
    False
    """

    what: str
    case: str
    measured: float
    relation: Relation
    predicted: float
    allowance: float

    @property
    def holds(self) -> bool:
        """Whether the relation holds within the allowance."""
        excess = self.measured - self.predicted
        return {"=": abs(excess), "≤": excess, "≥": -excess}[self.relation] <= self.allowance


def compare(predictions: Iterable[Prediction], draws: pd.DataFrame) -> list[Comparison]:
    """Hold the draws to each prediction.

    Parameters
    ----------
    predictions : iterable of Prediction
    draws : DataFrame
        What `simulate` returns.

    Returns
    -------
    list of Comparison
        One for each prediction and each value of its `by`.

    Raises
    ------
    ValueError
        If a prediction's `where` selects no row.

    Examples
    --------
    >>> draws = pd.DataFrame({"run": range(4), "x": [0.9, 1.1, 1.0, 1.05]})
    >>> compare([Prediction("the mean is 1", mean("x"), "=", 1.0)], draws)[0].holds
    True
    """
    return [_compare(prediction, case, rows) for prediction in predictions for case, rows in _cases(prediction, draws)]


def _cases(prediction: Prediction, draws: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    rows = draws.query(prediction.where) if prediction.where else draws
    if rows.empty:
        raise ValueError(f"no draw has {prediction.where}, so {prediction.what!r} cannot be checked")
    if not prediction.by:
        yield "", rows
        return
    for values, group in rows.groupby(list(prediction.by), sort=False):
        yield ", ".join(f"{name} = {value}" for name, value in zip(prediction.by, values, strict=True)), group


def _compare(prediction: Prediction, case: str, rows: pd.DataFrame) -> Comparison:
    def predicted(rows: pd.DataFrame) -> float:
        return prediction.predicted(rows) if callable(prediction.predicted) else prediction.predicted

    error = _standard_error(lambda rows: prediction.measured(rows) - predicted(rows), rows)
    allowance = prediction.margin + STANDARD_ERRORS * error
    return Comparison(prediction.what, case, prediction.measured(rows), prediction.relation, predicted(rows), allowance)


def _standard_error(statistic: Statistic, rows: pd.DataFrame) -> float:
    """The jackknife's, leaving out whole runs: the rows of one run may share a design."""
    block = rows["run"].to_numpy() % JACKKNIFE_BLOCKS
    without = [statistic(rows[block != left_out]) for left_out in np.unique(block)]
    return float(np.sqrt((len(without) - 1) * np.var(without)))
