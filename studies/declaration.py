"""What a study declares: a grid, a function of one draw, predictions, and what to plot."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lassoproof.studies.predictions import Prediction

Row = Mapping[str, Any]  # numbers and labels, as JSON holds them


def grid(**axes: Sequence[Any]) -> list[Row]:
    """Every combination of the axes' values.

    Parameters
    ----------
    **axes : sequences
        The values of each parameter.

    Returns
    -------
    list of dict

    Examples
    --------
    >>> grid(n=[10, 20], p=[5])
    [{'n': 10, 'p': 5}, {'n': 20, 'p': 5}]
    """
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


@dataclass(frozen=True)
class Size:
    """How much of a study to run.

    Attributes
    ----------
    cells : sequence of mappings
        The parameters of each cell.
    runs : int
        The number of draws in each cell.
    predictions : sequence of Prediction
        Those that apply at this size alone.

    Examples
    --------
    >>> len(Size(grid(n=[10, 20]), runs=50).cells)
    2
    """

    cells: Sequence[Row]
    runs: int
    predictions: Sequence[Prediction] = ()


@dataclass(frozen=True)
class Boxes:
    """A box plot of each of `columns`, at each value of `x`.

    Attributes
    ----------
    columns : sequence of str
        The measurements to draw.
    x : str
        The parameter along the horizontal axis.
    label : str
        The label of the vertical axis.

    Examples
    --------
    >>> Boxes(["pivot"], x="s", label="the pivot").x
    's'
    """

    columns: Sequence[str]
    x: str
    label: str


@dataclass(frozen=True)
class Curves:
    """The mean of `y` against `x`, a curve for each value of `by`, with `predicted` (a column or a number) dashed.

    With `is_rate` the axes are logarithmic, and the prediction, which has no constant, starts at the first point.

    Attributes
    ----------
    y, x : str
        The measurement, and the parameter along the horizontal axis.
    by : str, optional
        The parameter that tells the curves apart.
    predicted : str or float, optional
        What the theory expects.
    is_rate : bool, default False
        Whether it predicts only the slope.
    where : str, optional
        A pandas query that selects the rows.

    Examples
    --------
    >>> Curves("error", x="n", is_rate=True).y
    'error'
    """

    y: str
    x: str
    by: str | None = None
    predicted: str | float | None = None
    is_rate: bool = False
    where: str | None = None


@dataclass(frozen=True)
class Study:
    """A simulation, with the predictions that it could refute.

    Attributes
    ----------
    name, source, claim : str
        What commands call it, where the claim is made, and the claim in words.
    draw : callable
        `draw(rng, **cell)` yields a mapping for each of its measurements.
    quick, full : Size
        Its two sizes.
    predictions : sequence of Prediction
        Those that apply at both.
    panels : sequence of Boxes or Curves
        What to plot.

    Examples
    --------
    >>> size = Size(grid(n=[10]), runs=5)
    >>> Study("means", "", "", lambda rng, n: [{"x": rng.random(n).mean()}], size, size, [], []).name
    'means'
    """

    name: str
    source: str
    claim: str
    draw: Callable[..., Iterable[Row]]
    quick: Size
    full: Size
    predictions: Sequence[Prediction]
    panels: Sequence[Boxes | Curves]
