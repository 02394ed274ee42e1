"""A solver in a long-lived process of its own: our side of docs/protocol.md."""

import math
import os
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from . import arrays
from .observe import numeric_values, one_line
from .outcome import Outcome, Status
from .process import Process
from .serve import PROTOCOL
from .solver import Solver

TIME_LIMIT = 20.0
STARTING_TIME_LIMIT = 300.0
R_WORKER = Path(__file__).with_name("worker.R")

# Import this folder as a package of its own, so that the worker's environment needs no lassoproof.
BOOTSTRAP = """
import sys, types
sys.path[:] = filter(None, sys.path)
package = sys.modules["lassoproof_worker"] = types.ModuleType("lassoproof_worker")
package.__path__ = [sys.argv[1]]
from lassoproof_worker.serve import serve
serve(*sys.argv[2:])
"""

# Each joblib task unpickles its own copy of a solver. Kept here, one process serves all the copies.
PROCESSES: dict[str, Process] = {}
ONE_CALL_AT_A_TIME = threading.RLock()


def python_command(python: str, target: str, package: str) -> list[str]:
    return [python, "-c", BOOTSTRAP, str(Path(__file__).parent), target, package]


class WorkerSolver(Solver):
    """Any program that speaks the worker protocol. After a crash or a time-out, the next call starts it afresh.

    Parameters
    ----------
    command : sequence of str
        The program and its arguments.
    name : str
        For reports.
    time_limit : float, default 20
        The seconds that one call may take.
    environment : mapping, optional
        Further environment variables for the program.
    target : str, optional
        Where its code is, as `load_solver` reads it.

    Raises
    ------
    ImportError
        If the program gives no greeting.
    ValueError
        If the time limit is not above 0.

    Examples
    --------
    >>> import sys
    >>> program = "import json; print('@lassoproof', json.dumps(dict(protocol=1, parameters=['X', 'y', 'lam'])))"
    >>> with WorkerSolver([sys.executable, "-c", program], "mine") as solver:
    ...     solver.parameters
    ('X', 'y', 'lam')
    """

    def __init__(
        self,
        command: Sequence[str],
        name: str,
        time_limit: float = TIME_LIMIT,
        environment: Mapping[str, str] | None = None,
        target: str = "",
    ) -> None:
        if not 0 < time_limit < math.inf:
            raise ValueError(f"the time limit must be a number of seconds above 0, not {time_limit}")
        self.command, self.name, self.time_limit, self.target = list(command), name, time_limit, target
        self.environment = {"LASSOPROOF_WORKER_R": str(R_WORKER), **(environment or {})}
        self.cwd = os.getcwd()
        self.key = uuid.uuid4().hex
        self._start()

    def _start(self) -> Process:
        """Start the program and read its greeting, or raise an ImportError that says why it gave none."""
        process = PROCESSES[self.key] = Process(self.command, self.cwd, self.environment)
        try:
            self._read_greeting(process.exchange(None, STARTING_TIME_LIMIT))
        except (EOFError, TimeoutError, ValueError) as error:
            self.close()
            last_words = one_line(process.output.decode(errors="replace")[-300:])
            raise ImportError(f"{self.name} did not start: {error}. {last_words}".strip()) from None
        except BaseException:
            self.close()
            raise
        return process

    def _read_greeting(self, greeting: Any) -> None:
        if not isinstance(greeting, dict) or greeting.get("protocol") != PROTOCOL:
            raise ValueError(f'its greeting lacks "protocol": {PROTOCOL}')
        if "error" in greeting:
            raise ImportError(greeting["error"])
        self._declare(strings(greeting.get("parameters", ())), strings(greeting.get("required", ())), greeting)
        self.version = str(greeting.get("version", ""))
        self.reads_npy = bool(greeting.get("npy"))

    def invoke(self, arguments: Mapping[str, Any]) -> Outcome:
        with ONE_CALL_AT_A_TIME:
            process = PROCESSES.get(self.key) or self._start()
            folder = process.folder if self.reads_npy else None
            try:
                encoded = {name: arrays.encode(value, folder) for name, value in arguments.items()}
                request = {"arguments": encoded, "folder": str(process.folder)}
                start = time.perf_counter()
                reply = process.exchange(request, self.time_limit)
                return read_reply({"seconds": time.perf_counter() - start} | reply, process.folder)
            except (EOFError, TimeoutError) as error:
                self.close(grace=0)
                status: Status = "crashed" if isinstance(error, EOFError) else "timed out"
                return Outcome(status, message=str(error), details=process.output.decode(errors="replace"))
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                self.close(grace=0)
                return Outcome("crashed", message=f"its reply breaks the protocol: {error!r}")
            except BaseException:
                self.close(grace=0)
                raise

    def close(self, grace: float = 0.5) -> None:
        if process := PROCESSES.pop(self.key, None):
            process.stop(grace)


def read_reply(reply: Any, folder: Path) -> Outcome:
    if reply["status"] not in get_args(Status):
        raise ValueError(f"unknown status {reply['status']!r}")
    return Outcome(
        reply["status"],
        numeric_values({name: arrays.decode(value, folder) for name, value in reply.get("values", {}).items()}),
        str(reply.get("message", "")),
        str(reply.get("details", "")),
        strings(reply.get("warnings", ())),
        strings(reply.get("changed", ())),
        float(reply["seconds"]),
    )


def strings(value: Any) -> tuple[str, ...]:
    """A list of strings, which R writes as a bare string when it has one entry."""
    return (value,) if isinstance(value, str) else tuple(map(str, value))
