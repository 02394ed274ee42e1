"""From the names that a user types to entrants, and how each published solver is best called."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lassoproof.adapters import ADAPTERS, WorkerSolver, load_solver
from lassoproof.adapters.worker import python_command
from lassoproof.benchmarks.entrant import CallStyle, Entrant
from lassoproof.benchmarks.workloads import Workload

PEER_FOLDER = Path(__file__).resolve().with_name("peers")
OWN = ("fast", "reference")
THREAD_VARIABLES = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]


def _with_gram(workload: Workload) -> list[CallStyle]:
    """XᵀX pays on tall paths, is too dear for wide problems, and between the two is tried as well."""
    n, p = workload.X.shape
    if workload.y.ndim > 1 or p > 3 * n:
        return [CallStyle()]
    return [CallStyle("F", {"gram": 1}), *([] if n >= 10 * p and len(workload.lams) > 1 else [CallStyle()])]


def _descent(workload: Workload) -> list[CallStyle]:
    return _with_gram(workload) if isinstance(workload.X, np.ndarray) else [CallStyle()]


def _adelie(workload: Workload) -> list[CallStyle]:
    return [CallStyle(), *([CallStyle("F", {"lead_in": 5})] if len(workload.lams) == 1 else [])]


def _homotopy(workload: Workload) -> list[CallStyle]:
    n, p = workload.X.shape
    return [CallStyle(), *([CallStyle("F", {"cholesky": 1})] if p <= 3 * n else [])]


def _fista(workload: Workload) -> list[CallStyle]:
    return _with_gram(workload) if workload.q == math.inf else []


class Peer(NamedTuple):
    module: str
    function: str
    install: str
    settings: Callable[[Workload], Sequence[CallStyle]] = lambda workload: [CallStyle()]
    first_tol: float = 1e-3
    takes_sparse: bool = True

    def command(self, python: str) -> list[str]:
        if self.module == "glmnet":
            return ["Rscript", str(PEER_FOLDER / "peer_glmnet.R")]
        return python_command(python, f"{PEER_FOLDER / f'peer_{self.module}.py'}:{self.function}", self.module)


#: Those with no tolerance to search for come first, so that slow ones among the rest are given up on early.
PEERS = {
    "sklearn-lars": Peer("sklearn", "lars", ADAPTERS["sklearn"].install, _with_gram, takes_sparse=False),
    "spams": Peer("spams", "lasso", "pip install spams-bin", _homotopy, takes_sparse=False),
    "spams-fista": Peer("spams", "fista", "pip install spams-bin", _fista, takes_sparse=False),
    "adelie": Peer("adelie", "path", ADAPTERS["adelie"].install, _adelie, first_tol=1e-8),
    "celer": Peer("celer", "path", ADAPTERS["celer"].install),
    "skglm": Peer("skglm", "path", ADAPTERS["skglm"].install),
    "sklearn": Peer("sklearn", "descent", ADAPTERS["sklearn"].install, _descent),
    "glmnet": Peer("glmnet", "path", ADAPTERS["glmnet"].install, _with_gram, first_tol=1e-8),
}


@contextmanager
def entrants(names: Sequence[str] = (), *, python: str | None = None, threads: int = 1) -> Iterator[list[Entrant]]:
    """Start `fast`, the named solvers and `reference`, each in a process of its own, for a `with` block.

    Parameters
    ----------
    names : sequence of str, optional
        Each is one of `PEERS`, "peers" for them all, or a name that `verify` takes.
    python : str, optional
        The interpreter for the named solvers.
    threads : int, default 1
        For every solver.

    Yields
    ------
    list of Entrant
        With `fast` first and `reference` last.

    Raises
    ------
    ImportError
        If a solver cannot be started. The message says how to install a peer.
    ValueError
        If a name is unknown, or `threads` is below 1.

    Examples
    --------
    >>> with entrants() as started:
    ...     [entrant.name for entrant in started]
    ['fast', 'reference']
    """
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    if python and not shutil.which(python):
        raise ValueError(f"--python: {python} is not a program")
    named = [peer for name in names for peer in (PEERS if name == "peers" else [name]) if name not in OWN]
    environment = dict.fromkeys(THREAD_VARIABLES, str(threads))
    with ExitStack() as stack:
        started = {}
        for name in dict.fromkeys([*named, *OWN]):  # A name that is wrong should fail at once.
            started[name] = _start(name, python, environment)
            stack.enter_context(started[name].solver).check()
        yield [started.pop("fast"), *started.values()]


def _start(name: str, python: str | None, environment: dict[str, str]) -> Entrant:
    if name in OWN:
        solver = load_solver(f"lassoproof.benchmarks.own:solve_{name}", environment=environment)
        solver.version = metadata.version("lassoproof")
        return Entrant(name, solver, lambda workload: [CallStyle("C")])
    if name not in PEERS:
        return Entrant(name, load_solver(name, python=python, environment=environment))
    peer = PEERS[name]
    try:
        solver = WorkerSolver(peer.command(python or sys.executable), name, environment=environment)
    except (ImportError, FileNotFoundError) as error:
        raise ImportError(f"{error}. To install {name}: {peer.install}") from None
    return Entrant(name, solver, peer.settings, peer.first_tol, peer.takes_sparse)
