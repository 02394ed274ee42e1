"""`lassoproof infer`: from a data file to de-biased intervals and p-values."""

import argparse
import math
from collections import defaultdict
from pathlib import Path

import pandas as pd

from lassoproof.cli import cluster
from lassoproof.cli.progress import progress
from lassoproof.cli.readers import contrasts, reader
from lassoproof.cli.reports import infer_summary, tables
from lassoproof.inference import Inference, JointTest, debias
from lassoproof.inference.intervals.result import ADJUSTMENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the data")
    reader.add_arguments(parser, roles=("cluster", "unpenalised"))
    options = parser.add_argument_group("the intervals")
    options.add_argument(
        "--contrast",
        action="append",
        default=[],
        metavar="SUM",
        help="estimate this, such as '0.5*a + 0.5*b - c', in place of every coefficient; may be repeated",
    )
    options.add_argument("--level", type=float, default=0.95, help="the confidence level (default: 0.95)")
    options.add_argument("--constant-variance", action="store_true", help="assume that every row is equally noisy")
    options.add_argument("--q", type=float, help="the norm within a group, from 1 to inf (default: 2)")
    tables.add_arguments(parser, plot="the intervals", page="the table, the plot, the method and its assumptions")
    cluster.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    tables.check_destinations(args)
    if args.cluster and args.constant_variance:
        raise ValueError("--constant-variance assumes independent rows, so it cannot be used with --cluster")
    data = reader.read(args.file, args)
    a = None
    if args.contrast:
        baselines = [f"{name}={category}" for name, category in data.baselines.items()]
        rows = [contrasts.parse(text, data.names, baselines) for text in args.contrast]
        a = pd.DataFrame(rows, args.contrast, data.names)
    with cluster.workers(args), progress("De-biasing", len(data.names)) as advance:
        result = debias(
            data.X,
            data.y,
            a=a,
            level=args.level,
            names=data.names,
            unpenalised=data.unpenalised,
            clusters=data.clusters,
            robust=not args.constant_variance,
            groups=data.groups,
            q=args.q,
            progress=advance,
        )

    report = _report(data, result, [] if args.contrast else _group_tests(data, result))
    try:
        tables.write(args, report, infer_summary.rows(report))
        if args.plot or args.html:
            _draw(args, report)
    finally:
        infer_summary.show(report)
    return 0


def _report(data: reader.Data, result: Inference, tests: list[tables.Row]) -> tables.Row:
    """What --json writes, and what every other output is made from."""
    frame = result.to_frame(list(ADJUSTMENTS)).assign(stderr_df=result.stderr_df)
    return {
        "target": data.target,
        "n": data.X.shape[0],
        "p": data.X.shape[1],
        "level": result.level,
        "method": result.method,
        "assumptions": result.assumptions,
        "unpenalised": [name for name, kept in zip(data.names, data.unpenalised, strict=True) if kept],
        "sigma": result.sigma,
        "nu": result.nu,
        "survivors": {method: result.survivors(method) for method in ADJUSTMENTS},
        "findings": result.findings(list(ADJUSTMENTS)),
        "estimates": frame.reset_index(names="name").to_dict("records"),
        "group_tests": tests,
        "notes": data.notes,
    }


def _group_tests(data: reader.Data, result: Inference) -> list[tables.Row]:
    """A joint test for each group of several columns, or the reason that there is none."""
    members = defaultdict(list)
    for name, group in zip(data.names, data.group_names, strict=True):
        members[group].append(name)
    tests = []
    for group, names in members.items():
        if len(names) > 1:
            try:
                test = result.joint_test(names)
                note = "" if test.df == len(names) else "the part that other columns share is not tested"
            except ValueError as error:
                test, note = JointTest(math.nan, len(names), math.nan), str(error)
            tests.append({"group": group, **test._asdict(), "note": note})
    return tests


def _draw(args: argparse.Namespace, report: tables.Row) -> None:
    from lassoproof.cli.plots.infer import draw_intervals  # Matplotlib is slow to import.
    from lassoproof.cli.plots.saving import save

    shown, title = infer_summary.shown(report)
    figure = draw_intervals(shown, report["survivors"], report["target"], title)
    if args.plot:
        save(figure, args.plot)
    if args.html:
        infer_summary.page(report, figure, args.file.name).write(args.html)
