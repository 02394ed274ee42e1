"""`lassoproof fit`: from a data file to a certified fit."""

import argparse
from pathlib import Path

import numpy as np

from lassoproof import Penalty
from lassoproof.cli import cluster
from lassoproof.cli.progress import progress
from lassoproof.cli.readers import reader
from lassoproof.cli.reports import fit_summary, tables
from lassoproof.inference.fitting.cross_validation import RULES, CrossValidation, cross_validate, grid, random_splits
from lassoproof.inference.fitting.model import FittedModel, Model, Sample
from lassoproof.losses import LOSSES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the data")
    reader.add_arguments(parser, roles=reader.ROLES)
    add = parser.add_argument_group("the fit").add_argument
    add("--lam", type=float, metavar="L", help="the strength of the penalty (default: by cross-validation)")
    add("--loss", choices=LOSSES, default="squared", help="logistic is for a target of two values, poisson for counts")
    add("--q", type=float, default=2.0, help="the norm within a group, from 1 to inf (default: 2)")
    add("--l1-ratio", type=float, default=1.0, metavar="A", help="below 1, the elastic net; 0 is ridge (default: 1)")
    add("--sparse-ratio", type=float, default=0.0, metavar="T", help="above 0, the sparse-group Lasso (default: 0)")
    add("--positive", action="store_true", help="allow no coefficient below 0")
    add("--no-intercept", dest="intercept", action="store_false", help="fit through the origin")
    add("--no-standardize", dest="standardize", action="store_false", help="penalise raw coefficients")
    add("--tol", type=float, default=1e-10, help="the largest relative duality gap (default: 1e-10)")
    add = parser.add_argument_group("cross-validation, without --lam").add_argument
    add("--folds", type=int, default=5, metavar="K", help="how many folds (default: 5)")
    add("--seed", type=int, default=0, metavar="N", help="draws the folds (default: 0)")
    add(
        "--rule", choices=RULES, default="min", help="the least error (default), or the largest lam within one SE of it"
    )
    add("--jobs", type=int, default=1, metavar="N", help="folds to run at once (default: 1)")
    tables.add_arguments(
        parser,
        plot="the path and the cross-validation curve",
        page="the coefficients, the plots, the certificate and the assumptions",
    )


def run(args: argparse.Namespace) -> int:
    tables.check_destinations(args)
    data = reader.read(args.file, args, classify=args.loss == "logistic")
    model, sample = _model(args, data), Sample.of(data.X, data.y, data.sample_weight, data.offset)
    if args.lam is None:
        splits = random_splits(model, sample, args.folds, np.random.RandomState(args.seed), data.clusters)
        workers = cluster.workers(argparse.Namespace(jobs=args.jobs, scheduler=None), processes=True)
        with workers, progress("Cross-validating", args.folds) as advance:
            validation = cross_validate(model, sample, splits, rule=args.rule, tol=args.tol, progress=advance)
        fit = validation.fit
    else:
        with progress("Fitting", None):
            validation, fit = None, model.prepare(sample).solve(args.lam, args.tol)

    report = fit_summary.report(args, data, fit, validation)
    try:
        tables.write(args, report, fit_summary.rows(report))
        if args.plot or args.html:
            _draw(args, report, model, sample, fit, validation)
    finally:
        fit_summary.show(report)
    return 0


def _model(args: argparse.Namespace, data: reader.Data) -> Model:
    weights = None
    if data.unpenalised.any():
        penalty = Penalty(len(data.names), args.q, data.groups)
        weights = np.where(np.bincount(penalty.index, data.unpenalised), 0.0, penalty.weights)
    options = {name: getattr(args, name) for name in ("loss", "l1_ratio", "sparse_ratio", "positive", "standardize")}
    return Model(args.q, data.groups, weights, fit_intercept=args.intercept, **options)


def _draw(
    args: argparse.Namespace,
    report: tables.Row,
    model: Model,
    sample: Sample,
    fit: FittedModel,
    validation: CrossValidation | None,
) -> None:
    from lassoproof.cli.plots.fit import draw_path  # Matplotlib is slow to import.
    from lassoproof.cli.plots.saving import save

    prepared = model.prepare(sample)
    lams = validation.lams if validation else grid(fit.problem)
    with progress("Drawing the path", None):
        path = prepared.path(lams, args.tol)
        figure = draw_path(report, lams, path.columns, path.coefs * prepared.x_scale[path.columns])
    if args.plot:
        save(figure, args.plot)
    if args.html:
        fit_summary.page(report, figure, args.file.name).write(args.html)
