"""The plot of `infer`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lassoproof.cli.plots.labels import label
from lassoproof.cli.reports.tables import Row

# The colour and marker of an entry that survives each adjustment, the strictest first, and of one that survives none.
MARKS = {"holm": ("C0", "s", "Holm"), "wy": ("C2", "D", "Westfall-Young"), "bh": ("C1", "^", "Benjamini-Hochberg")}
PLAIN = "0.55", "o"


def draw_intervals(rows: Sequence[Row], survivors: Mapping[str, list[str]], target: str, title: str) -> Figure:
    """An estimate and its interval for each row, marked by the strictest adjustment that it survives."""
    figure = Figure(figsize=(8, 1.9 + 0.26 * len(rows)), dpi=130, layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows):
        if np.isfinite(row["stderr"]):
            colour, marker, *_ = next((MARKS[key] for key in MARKS if row["name"] in survivors[key]), PLAIN)
            axes.plot([row["low"], row["high"]], [place, place], color=colour)
            axes.plot(row["estimate"], place, marker, color=colour, markersize=4)
        else:
            axes.text(0.01, place, "no interval", color="0.5", va="center", transform=axes.get_yaxis_transform())
    axes.axvline(0, color="black", linewidth=0.5)
    axes.set_yticks(range(len(rows)), [label(row["name"]) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="de-biased estimate", title=f"{label(target)}: {title}")
    keys = [
        (colour, marker, f"survives {name} ({len(survivors[key]):,})") for key, (colour, marker, name) in MARKS.items()
    ]
    keys.append((*PLAIN, "survives no adjustment"))
    handles = [Line2D([], [], color=colour, marker=marker, markersize=4, label=text) for colour, marker, text in keys]
    figure.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False)
    return figure
