"""`lassoproof predict`: apply a saved fit to new rows."""

import argparse
import math
from pathlib import Path
from typing import Any

import numpy as np

from lassoproof.cli.readers import new_rows, reader, saved_fit
from lassoproof.cli.readers.notation import number
from lassoproof.cli.reports import tables
from lassoproof.losses import LOSSES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fit", type=Path, metavar="FIT.json", help="what `lassoproof fit --json` saved")
    add("file", type=Path, metavar="FILE", help="the new rows, with the fit's columns in any order")
    add("--csv", type=Path, metavar="OUT", help="write each row's number and its prediction")
    add("--offset", metavar="COLUMN", help="the new rows' offsets (default: the column that the fit used, if any)")
    reader.add_file_arguments(parser)


def run(args: argparse.Namespace) -> int:
    tables.check_destinations(args, {"the fit": args.fit})
    fit = saved_fit.read(args.fit)
    if fit.offset and not args.offset:
        if args.file.suffix.lower() == ".mtx":
            raise ValueError("the fit has an offset: give --offset a file with one for each new row")
        args.offset = fit.offset
    new = new_rows.read(args.file, args, fit.encoding)

    eta = np.asarray(new.X @ fit.coef) + fit.intercept + (0 if new.offset is None else new.offset)
    with np.errstate(over="ignore"):
        mean = LOSSES[fit.loss].mean(eta)
    if not np.isfinite(mean).all():
        raise ValueError(f"the prediction for row {new.numbers[np.argmin(np.isfinite(mean))]} is too large to hold")
    columns = {"row": new.numbers.tolist(), "prediction": mean.tolist()}
    heading = [f"{fit.target}: predictions for {len(eta):,} rows", *new.notes]
    if fit.classes:
        labels = _as_values(fit.classes)
        columns |= {"prediction": [labels[second] for second in (eta > 0).tolist()], "probability": mean.tolist()}
        heading.append(f"The probability is that of {fit.classes[1]!r}.")
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    try:
        if args.csv:
            tables.write_csv(args.csv, rows)
    finally:
        tables.show(heading)
        tables.show_table(rows[: tables.MOST_ROWS], list(columns))
        if len(rows) > tables.MOST_ROWS:
            tables.show([f"The first {tables.MOST_ROWS} rows are shown; --csv writes them all."])
    return 0


def _as_values(classes: list[str]) -> list[Any]:
    """Labels such as −1 and 1 are written as numbers, since text that starts with a sign gets an apostrophe."""
    values = [number(label, ".") for label in classes]
    if not all(map(math.isfinite, values)) or values[0] == values[1]:
        return classes
    return [int(value) if value.is_integer() else value for value in values]
