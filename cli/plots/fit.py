"""The plot of `fit`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lassoproof.arrays import Floats, Integers
from lassoproof.cli.plots.labels import label
from lassoproof.cli.reports.fit_summary import held_out
from lassoproof.cli.reports.tables import Row

MOST_LINES = 500
NAMED_GROUPS = 10  # as many as matplotlib has colours


def draw_path(report: Row, lams: Floats, columns: Integers, coefs: Floats) -> Figure:
    """The coefficients of these columns along `lams`, above the held-out error if there is one."""
    lam, curve = report["lam"], report["cross_validation"]
    at_fit = np.abs(coefs[np.argmin(np.abs(lams - lam))])
    drawn = np.lexsort((-np.abs(coefs).max(axis=0), -at_fit))[:MOST_LINES]

    figure = Figure(figsize=(8.5, 7 if curve else 4.5), dpi=130, layout="constrained")
    panels = figure.subplots(2 if curve else 1, squeeze=False, sharex=True)[:, 0]
    _draw_coefficients(panels[0], [report["coefficients"][j]["group"] for j in columns[drawn]], lams, coefs[:, drawn])
    panels[0].set_ylabel("coefficient per standard deviation" if report["standardize"] else "coefficient")
    some = f", the {MOST_LINES} largest coefficients" * (len(columns) > MOST_LINES)
    panels[0].set_title(f"{label(report['target'])}: fitted at λ = {lam:.4g}{some}")
    if curve:
        measure, errors = held_out(curve)
        panels[1].fill_between(
            lams, np.subtract(errors, curve["stderr"]), np.add(errors, curve["stderr"]), alpha=0.2, lw=0
        )
        panels[1].plot(lams, errors)
        panels[1].set_ylabel(f"held-out {measure}\n± one standard error")
    for panel in panels if lam else []:
        panel.axvline(lam, color="black", linestyle="--", linewidth=1)
    panels[-1].set(xscale="log", xlabel="λ")
    panels[-1].invert_xaxis()
    return figure


def _draw_coefficients(axes: Axes, groups: list[str], lams: Floats, coefs: Floats) -> None:
    """Colour and name the groups of the first columns; the rest are grey."""
    named = list(dict.fromkeys(groups))[:NAMED_GROUPS]
    axes.plot(lams, coefs[:, [j for j, group in enumerate(groups) if group not in named]], color="0.8", linewidth=0.6)
    lines = [
        axes.plot(lams, coefs[:, [j for j, group in enumerate(groups) if group == name]], color=f"C{k}")[0]
        for k, name in enumerate(named)
    ]
    axes.axhline(0, color="black", linewidth=0.5)
    if named:
        axes.legend(lines, [label(group) for group in named], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
