"""The options that say where a solver under test runs, which `verify` and `replay` share."""

import argparse
import sys

from lassoproof.adapters import ADAPTERS, Solver
from lassoproof.adapters.catalogue import with_settings
from lassoproof.adapters.worker import TIME_LIMIT
from lassoproof.properties.own_solvers import resolve
from lassoproof.properties.project import Project


def add_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    forms = (
        f"file.py:function, module:function, module:Estimator, command:PROGRAM, fast, reference, {', '.join(ADAPTERS)}"
    )
    parser.add_argument("solver", nargs="?", metavar="SOLVER", help=f"{forms} (default: {default})")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="hold a parameter of the solver; repeatable"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--python", metavar="EXE", help="run the solver under this interpreter, which needs only NumPy")
    where.add_argument("--in-process", action="store_true", help="call it directly, for a debugger or for coverage")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help=f"for each call (default: {TIME_LIMIT:g})")
    parser.add_argument(
        "--tolerance", type=float, metavar="T", help="as a share of the objective at zero (default: 1e-6)"
    )


def open_solver(spec: str, args: argparse.Namespace, project: Project) -> Solver:
    if args.python and spec in ("fast", "reference"):
        raise ValueError(f"--python is for a solver in another environment, and {spec} is in this one")
    if spec == "fast" and not args.set:
        _compile_fast()
    python = None if args.in_process else args.python or project.python
    time_limit = project.time_limit if args.time_limit is None else args.time_limit
    return resolve(with_settings(spec, args.set), python=python, in_process=args.in_process, time_limit=time_limit)


def _compile_fast() -> None:
    """Compile here, once, or else each parallel worker would."""
    from lassoproof import Problem, fast

    if not (fast.is_compiled() and fast.is_compiled(options=True)):
        print("Compiling the fast solver. This takes a minute or two, once.", file=sys.stderr, flush=True)
        for loss in ("squared", "logistic"):
            fast.solve(Problem([[1.0, 2.0], [3.0, 1.0]], [1.0, 0.0], 0.1, loss=loss))
