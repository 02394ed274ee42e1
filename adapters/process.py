"""Child processes that cannot outlive us: one that exchanges lines of JSON with us, and joblib's workers."""

import functools
import json
import multiprocessing
import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from .serve import MARK

# The guard's input closes when we end, even by SIGKILL. A solver stuck in native code could not notice that itself.
# It forks to leave our tree of processes, all of which joblib kills when it gives up on one of its workers.
GUARD = """
import contextlib, os, shutil, signal, sys
if os.fork():
    sys.exit()
sys.stdin.read()
with contextlib.suppress(OSError):
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
shutil.rmtree(sys.argv[2], ignore_errors=True)
"""
# This guard's input closes when its joblib worker ends, and the lifeline when we do. Nothing is sent on either.
WORKER_GUARD = """
import os, select, signal, sys
lifeline, worker = map(int, sys.argv[1:])
select.select([0, lifeline], [], [])
if os.getppid() == worker:
    os.kill(worker, signal.SIGKILL)
"""
WORKER_GUARDS: list["subprocess.Popen[bytes]"] = []  # held, to keep their input open
LAST_OUTPUT = 2000  # bytes


def ending_with_us() -> dict[str, Any]:
    """Keywords for `joblib.Parallel`, by which its workers end when this process does, even by SIGKILL."""
    return {"initializer": _guard_worker, "initargs": _lifeline()[:1]} if os.name == "posix" else {}


@functools.cache  # joblib keeps its workers only while their initializer's arguments stay the same
def _lifeline() -> tuple[Connection, Connection]:
    return multiprocessing.Pipe(duplex=False)


def _guard_worker(lifeline: Connection) -> None:
    guard = [sys.executable, "-I", "-S", "-c", WORKER_GUARD, str(lifeline.fileno()), str(os.getpid())]
    WORKER_GUARDS.append(
        subprocess.Popen(guard, stdin=subprocess.PIPE, pass_fds=[lifeline.fileno()], start_new_session=True)
    )


class Process:
    def __init__(self, command: Sequence[str], cwd: str, environment: Mapping[str, str]) -> None:
        if os.name != "posix":
            raise OSError("worker processes need Linux or macOS: use --in-process")
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=os.environ | environment, start_new_session=True
        )
        self.folder = Path(tempfile.mkdtemp(prefix="lassoproof-"))
        guard = [sys.executable, "-I", "-S", "-c", GUARD, str(self.child.pid), str(self.folder)]
        self.guard = subprocess.Popen(guard, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self.child.stdin
        assert self.child.stdout
        assert self.child.stderr
        self.stdin, self.stdout, self.stderr = self.child.stdin, self.child.stdout, self.child.stderr
        os.set_blocking(self.stdin.fileno(), False)
        self.output = b""  # the end of what it printed during the last exchange

    def exchange(self, request: Any, seconds: float) -> Any:
        """Send the request, unless it is None, and return the reply. Raise TimeoutError, or EOFError if it dies."""
        deadline = time.monotonic() + seconds
        unsent = memoryview(b"" if request is None else json.dumps(request).encode() + b"\n")
        line = bytearray()
        self.output = b""
        with selectors.DefaultSelector() as pipes:
            pipes.register(self.stdout, selectors.EVENT_READ)
            pipes.register(self.stderr, selectors.EVENT_READ)
            if unsent:
                pipes.register(self.stdin, selectors.EVENT_WRITE)
            while (left := deadline - time.monotonic()) > 0:
                # Its own children may hold the pipes open, so silence is checked against its exit status too.
                ready = pipes.select(min(left, 0.05))
                if not ready and self.child.poll() is not None:
                    raise EOFError(self.cause_of_death())
                for key, _ in ready:
                    if key.fileobj is self.stdin:
                        try:
                            unsent = unsent[os.write(key.fd, unsent) :]
                        except BrokenPipeError:
                            unsent = unsent[:0]
                        if not unsent:
                            pipes.unregister(key.fd)
                    elif not (chunk := os.read(key.fd, 1 << 16)):
                        pipes.unregister(key.fd)
                    elif key.fileobj is self.stderr:
                        self.remember(chunk)
                    elif (reply := self.find_reply(line, chunk)) is not None:
                        return json.loads(reply)
        raise TimeoutError(f"no answer within {seconds:g} s")

    def find_reply(self, line: bytearray, chunk: bytes) -> bytearray | None:
        """Extend the unfinished line by the chunk, and return the first message that this completes."""
        for piece in chunk.splitlines(keepends=True):
            line += piece
            if piece.endswith(b"\n"):
                printed, mark, message = line.partition(MARK.encode())
                if mark:
                    return message
                self.remember(bytes(printed))
                line.clear()
        return None

    def remember(self, printed: bytes) -> None:
        self.output = (self.output + printed)[-LAST_OUTPUT:]

    def cause_of_death(self) -> str:
        status = self.child.returncode
        if status < 0:
            return f"the process was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"the process exited with status {status}"

    def stop(self, grace: float = 0.0) -> None:
        """End it and whatever it started, after `grace` seconds in which it may leave by itself."""
        self.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(grace)
        self.guard.communicate()
        self.child.kill()
        self.child.wait()
        self.stdout.close()
        self.stderr.close()
