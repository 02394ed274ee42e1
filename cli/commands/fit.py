"""`lassoproof fit`: from a data file to a certified fit."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from lassoproof import certify
from lassoproof.cli.progress import progress
from lassoproof.cli.readers import reader
from lassoproof.cli.reports import tables
from lassoproof.inference.fitting.cross_validation import RULES, CrossValidation, cross_validate, grid, random_splits
from lassoproof.inference.fitting.model import FittedModel, Model, Sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the data")
    reader.add_arguments(parser)
    model = parser.add_argument_group("the fit")
    model.add_argument(
        "--lam", type=float, metavar="L", help="the strength of the penalty (default: by cross-validation)"
    )
    model.add_argument("--q", type=float, default=2.0, help="the norm within a group, from 1 to inf (default: 2)")
    model.add_argument("--no-intercept", dest="intercept", action="store_false", help="fit through the origin")
    model.add_argument("--no-standardize", dest="standardize", action="store_false", help="penalise raw coefficients")
    model.add_argument("--tol", type=float, default=1e-10, help="the largest relative duality gap (default: 1e-10)")
    choice = parser.add_argument_group("cross-validation, without --lam")
    choice.add_argument("--folds", type=int, default=5, metavar="K", help="how many folds (default: 5)")
    choice.add_argument("--seed", type=int, default=0, metavar="N", help="draws the folds (default: 0)")
    choice.add_argument(
        "--rule",
        choices=RULES,
        default="min",
        help="the least error (default), or the largest lam within one standard error of it",
    )
    choice.add_argument("--jobs", type=int, default=1, metavar="N", help="folds to run at once (default: 1)")
    tables.add_arguments(parser, plot="the path and the cross-validation curve")


def run(args: argparse.Namespace) -> int:
    tables.check_destinations(args)
    data = reader.read(args.file, args)
    model = Model(args.q, data.groups, fit_intercept=args.intercept, standardize=args.standardize)
    sample = Sample.of(data.X, data.y)
    if args.lam is None:
        splits = random_splits(len(data.y), args.folds, np.random.RandomState(args.seed))
        with progress("Cross-validating", args.folds) as advance:
            validation = cross_validate(
                model, sample, splits, rule=args.rule, tol=args.tol, n_jobs=args.jobs, progress=advance
            )
        fit = validation.fit
    else:
        with progress("Fitting", None):
            validation, fit = None, model.prepare(sample).solve(args.lam, args.tol)

    report = _report(args, data, fit, validation)
    intercept = {"name": "(intercept)", "group": "", "coef": fit.intercept}
    tables.write(args, report, [intercept, *report["coefficients"]])
    if args.plot:
        from lassoproof.cli.plots.fit import draw_path

        prepared = model.prepare(sample)
        lams = grid(prepared)
        with progress("Drawing the path", None):
            coefs = prepared.path(lams, args.tol)[0] * prepared.x_scale
        draw_path(data, lams, coefs, fit.problem.lam, validation, scaled=args.standardize).savefig(args.plot)
    _show(report, intercept, has_groups=data.groups is not None)
    return 0


def _report(
    args: argparse.Namespace, data: reader.Data, fit: FittedModel, validation: CrossValidation | None
) -> dict[str, Any]:
    certificate = certify(fit.problem, fit.solution.coef, fit.solution.dual, tol=args.tol)
    notes, curve = list(data.notes), None
    if validation:
        curve = {"folds": args.folds, "seed": args.seed, "rule": args.rule, "chosen": validation.chosen}
        curve |= {key: getattr(validation, key).tolist() for key in ("lams", "mse", "stderr")}
        if validation.chosen == len(validation.lams) - 1:
            notes.append("The error is least at the smallest lam tried, so a smaller --lam may predict better still.")
    return {
        "target": data.target,
        "n": len(data.y),
        "p": len(data.names),
        "q": args.q if args.q < np.inf else "inf",
        "lam": fit.problem.lam,
        "standardize": args.standardize,
        "intercept": fit.intercept,
        "coefficients": [
            {"name": name, "group": group, "coef": coef}
            for name, group, coef in zip(data.names, data.group_names, fit.coef.tolist(), strict=True)
        ],
        "certificate": {"objective": certificate.objective, "gap": certificate.gap, "kkt": certificate.kkt},
        "cross_validation": curve,
        "notes": notes,
    }


def _show(report: dict[str, Any], intercept: tables.Row, *, has_groups: bool) -> None:
    active = [row for row in report["coefficients"] if row["coef"]]
    groups = f" in {len({row['group'] for row in report['coefficients']})} groups, q = {float(report['q']):g}"
    tuning = f"lam = {report['lam']:.6g}"
    if curve := report["cross_validation"]:
        error = f"{curve['mse'][curve['chosen']]:.5g} (standard error {curve['stderr'][curve['chosen']]:.5g})"
        tuning += f", by {curve['folds']}-fold cross-validation: mean squared error {error}"
    size = f"{report['target']}: {report['n']:,} rows, {report['p']:,} columns{groups * has_groups}"
    tables.show([size, *report["notes"], tuning])

    tables.show_table([intercept, *active[: tables.MOST_ROWS]], ["name", *["group"] * has_groups, "coef"])
    count = f"Non-zero coefficients: {len(active):,} of {report['p']:,}."
    if len(active) > tables.MOST_ROWS:
        count += f" The first {tables.MOST_ROWS} are shown; --csv and --json write them all."
    proof = "Certificate: objective {objective:.10g}, relative duality gap {gap:.1e}, KKT residual {kkt:.1e}"
    tables.show([count, proof.format(**report["certificate"])])
