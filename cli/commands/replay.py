"""`lassoproof replay`: run one saved failure again."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from lassoproof.adapters import ADAPTERS
from lassoproof.adapters.catalogue import COMMAND
from lassoproof.cli.commands import solver_options
from lassoproof.cli.reports.verify_summary import Summary
from lassoproof.cli.reports.verify_terminal import print_summary
from lassoproof.properties import replay
from lassoproof.properties.project import Project, read_project
from lassoproof.properties.storage.failures import read_failure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .json file that `lassoproof verify` saved")
    solver_options.add_arguments(parser, default="the one that failed")


def run(args: argparse.Namespace) -> int:
    project, saved = read_project(), read_failure(args.file)
    settings = replace(project.settings, tolerance=saved.tolerance if args.tolerance is None else args.tolerance)
    if saved.case.instance:  # A solver that does not name `loss` was checked on this one.
        settings = replace(settings, loss=saved.case.instance.loss)
    spec = args.solver or trusted_solver(saved.solver, args.file, project)
    with solver_options.open_solver(spec, args, project) as solver:
        summary = Summary(replay(solver, saved.property, saved.case, settings), solver)
    print_summary(summary)
    return summary.exit_status


def trusted_solver(spec: str, file: Path, project: Project) -> str:
    """The solver that a file names, unless a file from someone else could choose what code runs."""
    if not spec:
        raise ValueError(f"{file} does not name its solver: give it as `lassoproof replay FILE SOLVER`")
    own_file = file.resolve().is_relative_to(project.failures.resolve())
    if spec in ("fast", "reference", *ADAPTERS, project.solver) or (own_file and not spec.startswith(COMMAND)):
        return spec
    command = shlex.join(["lassoproof", "replay", str(file), spec])
    raise ValueError(f"{file} names code to run. If you trust it, name it yourself: {command!r}")
