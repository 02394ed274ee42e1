"""From the SOLVER that a user types to a Solver."""

import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .importing import import_function, version_of
from .solver import FunctionSolver, Solver
from .worker import TIME_LIMIT, WorkerSolver, python_command

PEER_FOLDER = Path(__file__).resolve().with_name("peers")
COMMAND = "command:"


class Adapter(NamedTuple):
    package: str
    function: str
    install: str
    compiling: float = 0.0  # seconds added to the time limit, for a solver that compiles inside its calls

    @property
    def target(self) -> str:
        if self.package == "glmnet":
            return COMMAND + shlex.join(["Rscript", str(PEER_FOLDER / "peer_glmnet.R")])
        return f"{PEER_FOLDER / f'peer_{self.package}.py'}:{self.function}"


OWN_ENVIRONMENT = (
    "python -m venv adelie-env && adelie-env/bin/pip install adelie, then add --python adelie-env/bin/python"
)
ADAPTERS = {
    "sklearn": Adapter("sklearn", "lasso", "pip install scikit-learn"),
    "sklearn-lars": Adapter("sklearn", "lasso_lars", "pip install scikit-learn"),
    "sklearn-multitask": Adapter("sklearn", "multitask_lasso", "pip install scikit-learn"),
    "celer": Adapter("celer", "lasso", "pip install celer"),
    "celer-group": Adapter("celer", "group_lasso", "pip install celer"),
    "skglm": Adapter("skglm", "lasso", "pip install skglm", compiling=60),
    "skglm-group": Adapter("skglm", "group_lasso", "pip install skglm", compiling=60),
    "adelie": Adapter("adelie", "group_lasso", OWN_ENVIRONMENT),
    "glmnet": Adapter("glmnet", "solve", """Rscript -e 'install.packages(c("glmnet", "jsonlite"))'"""),
}


class ImportedSolver(FunctionSolver):
    """A function in this process that a joblib worker imports again, as its module may not be on the path there."""

    def __init__(self, target: str, name: str, package: str) -> None:
        super().__init__(import_function(target), name, version_of(package))
        self.target, self.package = target, package

    def __reduce__(self) -> tuple[Any, ...]:
        return ImportedSolver, (self.target, self.name, self.package)


def load_solver(
    solver: str | Callable[..., Any] | Solver,
    *,
    python: str | None = None,
    in_process: bool = False,
    time_limit: float = TIME_LIMIT,
    environment: Mapping[str, str] | None = None,
) -> Solver:
    """A Solver for a function, an adapter's name, `module:function`, `file.py:function` or `command:PROGRAM ARGS`.

    A function runs in this process. The others run in a worker, under the interpreter `python` and with the extra
    variables in `environment`, unless `in_process` is set.
    """
    if not isinstance(solver, str):
        return solver if isinstance(solver, Solver) else FunctionSolver(solver)
    if python and in_process:
        raise ValueError("--python runs the solver in another process, so it cannot go with --in-process")
    if python and not shutil.which(python):
        raise ValueError(f"--python: {python} is not a program")
    adapter = ADAPTERS.get(solver)
    target = adapter.target if adapter else solver
    time_limit += adapter.compiling if adapter else 0
    package = adapter.package if adapter else solver.partition(":")[0].partition(".")[0]
    if ":" not in target or target.rstrip().endswith(":"):
        raise ValueError(
            f"unknown solver {solver!r}: give file.py:function, module:function, {COMMAND}PROGRAM, "
            f"or one of fast, reference, {', '.join(ADAPTERS)}"
        )
    try:
        if target.startswith(COMMAND):
            command = shlex.split(target.removeprefix(COMMAND))
        elif in_process:
            return ImportedSolver(target, solver, package)
        else:
            command = python_command(python or sys.executable, target, package)
        return WorkerSolver(command, solver, time_limit, environment, target)
    except (ImportError, FileNotFoundError) as error:
        if adapter:
            raise ImportError(f"{error}. To install {adapter.package}: {adapter.install}") from None
        raise
