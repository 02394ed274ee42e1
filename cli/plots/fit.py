"""The plot of `fit`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lassoproof.arrays import Floats
from lassoproof.cli.plots.labels import label
from lassoproof.cli.readers.reader import Data
from lassoproof.inference.fitting.cross_validation import CrossValidation

NAMED_GROUPS = 10  # as many as matplotlib has colours


def draw_path(
    data: Data, lams: Floats, coefs: Floats, lam: float, validation: CrossValidation | None, *, scaled: bool
) -> Figure:
    """The coefficients along `lams`, above the held-out error if there is one, with the fitted `lam` marked."""
    figure = Figure(figsize=(8.5, 7 if validation else 4.5), dpi=130, layout="constrained")
    panels = figure.subplots(2 if validation else 1, squeeze=False, sharex=True)[:, 0]
    _draw_coefficients(panels[0], data.group_names, lams, coefs, lam)
    panels[0].set_ylabel("coefficient per standard deviation" if scaled else "coefficient")
    panels[0].set_title(f"{label(data.target)}: fitted at λ = {lam:.4g}")
    if validation:
        low, high = validation.mse - validation.stderr, validation.mse + validation.stderr
        panels[1].fill_between(validation.lams, low, high, alpha=0.2, linewidth=0)
        panels[1].plot(validation.lams, validation.mse)
        panels[1].set_ylabel("held-out mean squared error\n± one standard error")
    for panel in panels if lam else []:
        panel.axvline(lam, color="black", linestyle="--", linewidth=1)
    panels[-1].set(xscale="log", xlabel="λ")
    panels[-1].invert_xaxis()
    return figure


def _draw_coefficients(axes: Axes, groups: list[str], lams: Floats, coefs: Floats, lam: float) -> None:
    """Colour and name the groups that are largest at `lam`; the rest are grey."""
    at_fit = np.abs(coefs[np.argmin(np.abs(lams - lam))])
    entered = [j for j in np.lexsort((-np.abs(coefs).max(axis=0), -at_fit)) if coefs[:, j].any()]
    named = list(dict.fromkeys(groups[j] for j in entered))[:NAMED_GROUPS]
    axes.plot(lams, coefs[:, [j for j in entered if groups[j] not in named]], color="0.8", linewidth=0.6)
    lines = [
        axes.plot(lams, coefs[:, [j for j in entered if groups[j] == group]], color=f"C{k}")[0]
        for k, group in enumerate(named)
    ]
    axes.axhline(0, color="black", linewidth=0.5)
    if named:
        axes.legend(lines, [label(group) for group in named], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
