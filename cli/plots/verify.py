"""The plots of the HTML report: each instance's error, and the de-biased pivots."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from lassoproof.properties import Report

#: Errors are drawn within these, so that 0 and infinity have a place.
LEAST, MOST = 1e-17, 1e3
MOST_POINTS = 2000
BLUE, RED, AMBER = "#2a6fb0", "#c62f3e", "#c98a00"
VERDICTS = {"right": (BLUE, "o"), "undecided": ("grey", "s"), "announced": (AMBER, "^"), "wrong": (RED, "x")}


def plots(report: Report) -> Iterator[tuple[str, str, Figure]]:
    """The title, caption and figure of each plot that the run has numbers for."""
    if any(call.error is not None for call in report.calls):
        caption = (
            "One mark an instance: a bound on the error of a right answer, and the proven error of a wrong one, as a "
            f"share of the objective at zero. Errors below {LEAST:g} or above {MOST:g} are drawn there."
        )
        yield "Errors", caption, _errors(report)
    samples = {label: values for result in report.results for label, values in result.samples.items()}
    if pivots := {label: values for label, values in samples.items() if label.startswith("pivot") and values}:
        caption = (
            "De-biased pivots built on the solver's answers, against normal quantiles. They should follow the line."
        )
        yield "Pivots", caption, _pivots(pivots)


def _errors(report: Report) -> Figure:
    calls = [call for call in report.calls if call.error is not None]
    families = sorted({call.family for call in calls})
    figure = Figure((9, 1.4 + 0.5 * len(families)), layout="constrained")
    axes, jitter = figure.subplots(), np.random.default_rng(0)
    for verdict, (colour, marker) in VERDICTS.items():
        points = np.array([(call.error, families.index(call.family)) for call in calls if call.verdict == verdict])
        if len(points):
            errors, rows = points[_thinned(points[:, 0])].T
            rows += jitter.uniform(-0.3, 0.3, len(rows))
            label = f"{verdict} ({len(points)})"
            axes.scatter(errors.clip(LEAST, MOST), rows, s=14, c=colour, marker=marker, alpha=0.6, label=label)
    axes.axvline(report.settings.tolerance, color="black", linestyle="--", linewidth=1, label="tolerance")
    axes.set(xscale="log", xlim=(LEAST / 3, MOST * 3), xlabel="error", ylim=(len(families) - 0.5, -0.5))
    axes.set_yticks(range(len(families)), families)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    return figure


def _pivots(pivots: dict[str, list[float]]) -> Figure:
    figure = Figure((9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(pivots), sharey=True, squeeze=False)[0]
    for axes, (label, values) in zip(panels, pivots.items(), strict=True):
        shown = _thinned(np.array(values))
        ranks = np.linspace(0.5, len(values) - 0.5, len(shown))
        axes.axline((0, 0), slope=1, color="black", linewidth=1)
        axes.scatter(ndtri(ranks / len(values)), np.array(values)[shown], s=8, c=BLUE)
        axes.set(title=f"{label.removeprefix('pivot, ')} ({len(values)} draws)", xlabel="normal quantile")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("pivot")
    return figure


def _thinned(values: np.ndarray) -> np.ndarray:
    """The positions of evenly spaced order statistics, both extremes among them, so a long run makes a small page."""
    ranks = np.linspace(0, len(values) - 1, min(len(values), MOST_POINTS))
    return np.asarray(np.argsort(values)[ranks.round().astype(int)])
