"""Print one of the manual's tables of the coverage of `debias`."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from lassoproof.arrays import Floats
from lassoproof.studies.coverage import false_findings, sparse, treatments

REAL_DESIGNS = ("diabetes", "eyedata", "riboflavin", "wheat")
# Each table's rows, given the real designs, and what measures a row.
TABLES: dict[str, tuple[Callable[[Mapping[str, Floats]], Sequence[Any]], Callable[..., dict[str, float]]]] = {
    "unknown": (lambda data: sparse.UNKNOWN, sparse.measure),
    "known": (lambda data: sparse.KNOWN, sparse.measure),
    "confounded": (treatments.confounded, treatments.measure),
    "noise": (treatments.noisy, treatments.measure),
    "false-findings": (false_findings.markers, false_findings.measure),
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m lassoproof.studies.coverage", description=__doc__)
    parser.add_argument("table", nargs="?", choices=TABLES, default="unknown")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"with .npz files of {', '.join(REAL_DESIGNS)}")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args(arguments)
    files = {name: args.data / f"{name}.npz" for name in REAL_DESIGNS} if args.data else {}
    data = {name: np.load(file)["X"] for name, file in files.items() if file.is_file()}
    if args.data and not data:
        parser.error(f"{args.data} has no .npz file of {', '.join(REAL_DESIGNS)}")
    rows, measure = TABLES[args.table]
    cells = rows(data)
    with joblib.parallel_config(n_jobs=args.jobs):
        measured = joblib.Parallel()(joblib.delayed(measure)(cell, args.runs, args.seed) for cell in cells)
    print(pd.DataFrame(measured, index=list(map(str, cells))).round(3).to_string())


if __name__ == "__main__":
    main()
