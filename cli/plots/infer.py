"""The plot of `infer`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from lassoproof.cli.plots.labels import label
from lassoproof.cli.reports.tables import Row


def draw_intervals(rows: Sequence[Row], target: str, title: str) -> Figure:
    """An estimate and its interval for each row, in colour if the interval leaves out zero."""
    figure = Figure(figsize=(8, 1.4 + 0.26 * len(rows)), dpi=130, layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        if np.isfinite(row["stderr"]):
            colour = "0.5" if row["low"] <= 0 <= row["high"] else "C0"
            axes.plot([row["low"], row["high"]], [place, place], color=colour)
            axes.plot(row["estimate"], place, "o", color=colour, markersize=4)
        else:
            axes.text(0.01, place, "no interval", color="0.5", va="center", transform=axes.get_yaxis_transform())
    axes.axvline(0, color="black", linewidth=0.5)
    axes.set_yticks(range(len(rows)), [label(row["name"]) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="de-biased estimate", title=f"{label(target)}: {title}")
    return figure
