"""`lassoproof infer`: from a data file to de-biased intervals and p-values."""

import argparse
import math
from collections import defaultdict
from pathlib import Path

import pandas as pd

from lassoproof.cli import cluster
from lassoproof.cli.progress import progress
from lassoproof.cli.readers import contrasts, reader
from lassoproof.cli.readers.common import listing
from lassoproof.cli.reports import tables
from lassoproof.inference import Inference, JointTest, debias

SHOWN = ["name", "estimate", "stderr", "low", "high", "pvalue", "holm", "bh"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the data")
    reader.add_arguments(parser)
    options = parser.add_argument_group("the intervals")
    options.add_argument(
        "--contrast",
        action="append",
        default=[],
        metavar="SUM",
        help="estimate this, such as '0.5*a + 0.5*b - c', in place of every coefficient; may be repeated",
    )
    options.add_argument("--level", type=float, default=0.95, help="the confidence level (default: 0.95)")
    options.add_argument("--q", type=float, help="the norm within a group, from 1 to inf (default: 2)")
    tables.add_arguments(parser, plot="the intervals")
    cluster.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    tables.check_destinations(args)
    data = reader.read(args.file, args)
    a = None
    if args.contrast:
        a = pd.DataFrame([contrasts.parse(text, data.names) for text in args.contrast], args.contrast, data.names)
    with cluster.workers(args), progress("De-biasing", len(data.names)) as advance:
        result = debias(
            data.X, data.y, a=a, level=args.level, names=data.names, groups=data.groups, q=args.q, progress=advance
        )

    rows: list[tables.Row] = [
        {str(key): value for key, value in row.items()}
        for row in result.to_frame().reset_index(names="name").to_dict("records")
    ]
    tests = [] if args.contrast else _group_tests(data, result)
    n, p = data.X.shape
    report = {"target": data.target, "n": n, "p": p, "level": args.level, "sigma": result.sigma, "nu": result.nu}
    tables.write(args, report | {"estimates": rows, "group_tests": tests, "notes": data.notes}, rows)

    shown = _strongest(rows)
    title = f"{args.level * 100:g}% intervals"
    if len(shown) < len(rows):
        title += f", the {len(shown)} of {len(rows):,} with the smallest p-values"
    if args.plot:
        from lassoproof.cli.plots.infer import draw_intervals

        draw_intervals(shown, data.target, title).savefig(args.plot)

    tables.show([f"{data.target}: {n:,} rows, {p:,} columns, noise level {result.sigma:.5g}", *data.notes, title])
    tables.show_table(shown, SHOWN)
    tables.show(_reasons(rows))
    if tests:
        tables.show(["Joint tests that a group's coefficients are all zero"])
        tables.show_table(
            _strongest(tests), ["group", *JointTest._fields, *["note"] * any(test["note"] for test in tests)]
        )
    return 0


def _group_tests(data: reader.Data, result: Inference) -> list[tables.Row]:
    """A joint test for each group of several columns, or the reason that there is none."""
    members = defaultdict(list)
    for name, group in zip(data.names, data.group_names, strict=True):
        members[group].append(name)
    tests = []
    for group, names in members.items():
        if len(names) > 1:
            try:
                test, note = result.joint_test(names), ""
            except ValueError as error:
                test, note = JointTest(math.nan, len(names), math.nan), str(error)
            tests.append({"group": group, **test._asdict(), "note": note})
    return tests


def _strongest(rows: list[tables.Row]) -> list[tables.Row]:
    """All rows in their own order if they fit a screen, or else those with the smallest p-values."""
    if len(rows) <= tables.MOST_ROWS:
        return rows
    return sorted(rows, key=lambda row: math.inf if math.isnan(row["pvalue"]) else row["pvalue"])[: tables.MOST_ROWS]


def _reasons(rows: list[tables.Row]) -> list[str]:
    by_note = defaultdict(list)
    for row in rows:
        if row["note"]:
            by_note[row["note"]].append(row["name"])
    return [f"No interval for {listing(names, 5)}: {note}" for note, names in by_note.items()][: tables.MOST_ROWS]
