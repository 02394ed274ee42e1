"""A study's plot."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lassoproof.studies import Boxes, Curves, Study

PANELS_IN_A_ROW = 3


def plot(study: Study, draws: pd.DataFrame) -> Figure:
    columns = min(len(study.panels), PANELS_IN_A_ROW)
    rows = -(-len(study.panels) // columns)
    figure = Figure(figsize=(max(8, 4.5 * columns), 4.2 * rows), dpi=120, layout="constrained")
    figure.suptitle(f"{study.source} ({draws['run'].nunique()} runs)")
    for number, panel in enumerate(study.panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set_xlabel(panel.x)
        if isinstance(panel, Boxes):
            _boxes(axes, panel, draws)
        else:
            _curves(axes, panel, draws)
        axes.legend(fontsize="small")
    return figure


def _boxes(axes: Axes, panel: Boxes, draws: pd.DataFrame) -> None:
    xs = draws[panel.x].unique()
    width = 1 / (len(panel.columns) + 1)
    for number, column in enumerate(panel.columns):
        offset = (number - (len(panel.columns) - 1) / 2) * width
        axes.boxplot(
            [draws[column][draws[panel.x] == at] for at in xs],
            positions=[place + offset for place in range(len(xs))],
            widths=0.8 * width,
            label=column,
            patch_artist=True,
            boxprops={"facecolor": f"C{number}"},
            medianprops={"color": "black"},
            flierprops={"markersize": 3},
        )
    axes.axhline(0, color="grey", linewidth=0.8, zorder=0)
    axes.set_xticks(range(len(xs)), map(str, xs))
    axes.set_ylabel(panel.label)


def _curves(axes: Axes, panel: Curves, draws: pd.DataFrame) -> None:
    rows = draws.query(panel.where) if panel.where else draws
    for number, (value, curve) in enumerate(rows.groupby(panel.by, sort=False) if panel.by else [(None, rows)]):
        points = curve.groupby(panel.x, sort=False)
        means, errors = points[panel.y].mean(), points[panel.y].sem()
        label = f"{panel.by} = {value!s}" if panel.by else "measured"
        axes.errorbar(means.index, means, 2 * errors, marker="o", markersize=4, color=f"C{number}", label=label)
        if isinstance(panel.predicted, str):
            predicted = points[panel.predicted].mean()
            scale = means.iloc[0] / predicted.iloc[0] if panel.is_rate else 1
            axes.plot(scale * predicted, linestyle="--", color=f"C{number}")
    if isinstance(panel.predicted, float):
        axes.axhline(panel.predicted, linestyle="--", color="grey")
    if panel.predicted:
        axes.plot([], linestyle="--", color="grey", label="predicted rate" if panel.is_rate else "predicted")
    if panel.is_rate:
        axes.set_yscale("log")
    if panel.is_rate or panel.x == "n":
        axes.set_xscale("log")
        axes.set_xticks(means.index, map(str, means.index))
        axes.set_xticks([], minor=True)
    axes.set_ylabel(f"{panel.y} (mean ± 2 s.e.)")
