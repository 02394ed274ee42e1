"""A fit as a record, which --json saves and `predict` opens, and that record for the terminal and as a page."""

import argparse
from typing import TYPE_CHECKING

import numpy as np

from lassoproof import certify
from lassoproof.cli.readers.common import listing
from lassoproof.cli.readers.reader import Data
from lassoproof.cli.reports import tables
from lassoproof.cli.reports.page import Page
from lassoproof.cli.reports.tables import Row
from lassoproof.inference.fitting.cross_validation import CrossValidation
from lassoproof.inference.fitting.model import FittedModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LINEAR_IN = {
    "squared": "The mean of {target!r}",
    "logistic": "The log-odds that {target!r} is {classes[1]!r}, and not {classes[0]!r},",
    "poisson": "The logarithm of the mean of {target!r}",
}


def report(args: argparse.Namespace, data: Data, fit: FittedModel, validation: CrossValidation | None) -> Row:
    solution = fit.solution
    certificate = certify(fit.problem, solution.coef, solution.dual, intercept=solution.intercept, tol=args.tol)
    notes, curve = list(data.notes), None
    if validation:
        curve = {"folds": args.folds, "seed": args.seed, "rule": args.rule, "cluster": args.cluster}
        curve |= {"chosen": validation.chosen, "lams": validation.lams.tolist(), "stderr": validation.stderr.tolist()}
        curve["mse" if args.loss == "squared" else "deviance"] = validation.deviance.tolist()
        if validation.chosen == len(validation.lams) - 1:
            notes.append("The error is least at the smallest lam tried, so the fit may be better with no penalty.")
    elif args.cluster:
        notes.append(f"Column {args.cluster!r} is left out. With --lam there are no folds for it to shape.")
    return {
        "target": data.target,
        "n": len(data.y),
        "p": len(data.names),
        "q": args.q if args.q < np.inf else "inf",
        "lam": fit.problem.lam,
        **{name: getattr(args, name) for name in ("loss", "l1_ratio", "sparse_ratio", "positive", "standardize")},
        "fit_intercept": args.intercept,
        "sample_weight": args.sample_weight,
        "offset": args.offset,
        "unpenalised": [name for name, free in zip(data.names, data.unpenalised, strict=True) if free],
        "classes": data.classes,
        "categories": {name: found for name, found in data.categories.items() if len(found) > 1},
        "intercept": fit.intercept,
        "coefficients": [
            {"name": name, "group": group, "coef": coef}
            for name, group, coef in zip(data.names, data.group_names, fit.coef.tolist(), strict=True)
        ],
        "certificate": {"objective": certificate.objective, "gap": certificate.gap, "kkt": certificate.kkt},
        "cross_validation": curve,
        "notes": notes,
    }


def rows(report: Row) -> list[Row]:
    return [{"name": "(intercept)", "group": "", "coef": report["intercept"]}, *report["coefficients"]]


def held_out(curve: Row) -> tuple[str, list[float]]:
    """What cross-validation measured, and its value at each lam."""
    return ("mean squared error", curve["mse"]) if "mse" in curve else ("mean deviance", curve["deviance"])


def show(report: Row) -> None:
    shown, keys, count = _active(report)
    tables.show(_heading(report))
    tables.show_table(shown[: 1 + tables.MOST_ROWS], keys)
    if len(shown) > 1 + tables.MOST_ROWS:
        count += f" The first {tables.MOST_ROWS} are shown; --csv and --json write them all."
    tables.show([count, f"Certificate: {_proof(report)}"])


def page(report: Row, figure: "Figure", source: str) -> Page:
    shown, keys, count = _active(report)
    page = Page(f"A penalised fit of {report['target']}, from {source}")
    for line in _heading(report):
        page.paragraph(line)
    page.heading("Coefficients")
    page.paragraph(f"{count} They are on the scale of the data, and those that are zero are not listed.", "quiet")
    page.table(shown, keys)
    page.heading("As the penalty weakens")
    below = ", above the error on held-out rows" * bool(report["cross_validation"])
    page.figure(
        figure, f"The coefficients at each λ{below}." + " The dashed line marks this fit." * bool(report["lam"])
    )
    page.heading("Certificate")
    page.paragraph(f"A check that shares no arithmetic with the solver found: {_proof(report)}.")
    page.paragraph(
        "The gap bounds how much any other coefficients could lower the objective, as a share of its value with every "
        "coefficient at zero. It proves that the problem was solved, not that the model is right.",
        "quiet",
    )
    page.heading("Assumptions")
    page.bullets(_assumptions(report))
    return page


def _groups(report: Row) -> int:
    """How many groups there are, or 0 if every column stands alone."""
    count = len({row["group"] for row in report["coefficients"]})
    return count if count < report["p"] else 0


def _active(report: Row) -> tuple[list[Row], list[str], str]:
    """The intercept and the non-zero coefficients, the keys to show of them, and their count."""
    intercept, *coefficients = rows(report)
    active = [row for row in coefficients if row["coef"]]
    keys = ["name", *["group"] * bool(_groups(report)), "coef"]
    return [intercept, *active], keys, f"Non-zero coefficients: {len(active):,} of {report['p']:,}."


def _heading(report: Row) -> list[str]:
    size = f"{report['target']}: {report['n']:,} rows, {report['p']:,} columns"
    if groups := _groups(report):
        size += f" in {groups} groups, q = {float(report['q']):g}"
    size += "".join(
        f", {name} = {report[name]:g}"
        for name, plain in [("l1_ratio", 1), ("sparse_ratio", 0)]
        if report[name] != plain
    )
    tuning = f"lam = {report['lam']:.6g}"
    if curve := report["cross_validation"]:
        measure, errors = held_out(curve)
        folds = f"{curve['folds']}-fold cross-validation" + f" over {curve['cluster']!r}" * bool(curve["cluster"])
        error = f"{errors[curve['chosen']]:.5g} (standard error {curve['stderr'][curve['chosen']]:.5g})"
        tuning += f", by {folds}: {measure} {error}"
    return [size, *[_linear(report)] * (report["loss"] != "squared"), *report["notes"], tuning]


def _linear(report: Row) -> str:
    offset = f", plus the offset {report['offset']!r}" * bool(report["offset"])
    return f"{LINEAR_IN[report['loss']].format(**report)} is modelled as linear in the columns{offset}."


def _proof(report: Row) -> str:
    form = "objective {objective:.10g}, relative duality gap {gap:.1e}, KKT residual {kkt:.1e}"
    return form.format(**report["certificate"])


def _assumptions(report: Row) -> list[str]:
    curve = report["cross_validation"]
    units = f"the clusters of {curve['cluster']!r}" if curve and curve["cluster"] else "the rows"
    scale = "times its column's standard deviation" if report["standardize"] else "as it is, so the units matter"
    statements = {
        _linear(report): True,
        "There is no intercept.": not report["fit_intercept"],
        f"The penalty applies to each coefficient {scale}.": report["lam"],
        f"These are not penalised: {listing(report['unpenalised'])}.": report["unpenalised"],
        "No coefficient may be negative.": report["positive"],
        f"Each row counts in proportion to {report['sample_weight']!r}.": report["sample_weight"],
        f"Cross-validation takes {units} to be independent, and like those that will be predicted.": curve,
        "The held-out error is a little optimistic, since lam was chosen by it.": curve,
        "The penalty shrinks coefficients towards zero, and may keep only one of several similar columns. So a zero "
        "does not show that a column has no effect.": report["lam"],
        "The coefficients describe associations, not causes, and come with no intervals or p-values.": True,
    }
    return [statement for statement, applies in statements.items() if applies]
