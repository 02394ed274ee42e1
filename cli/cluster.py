"""Where parallel work runs: on this machine's cores, or on a Dask cluster."""

import argparse
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from lassoproof.adapters.process import ending_with_us


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=_count, metavar="N", help="processes on this machine (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


@contextmanager
def workers(args: argparse.Namespace, *, processes: bool = False) -> Iterator[None]:
    """Send each `joblib.Parallel()` in the block to the workers that the arguments name.

    Parameters
    ----------
    args : argparse.Namespace
        It has `scheduler`, the address of a Dask scheduler or None for this machine, and `jobs`, the number of
        workers on this machine or None for one a core.
    processes : bool, default False
        On this machine, use processes even for work that prefers threads, and end them if this process is killed.

    Returns
    -------
    context manager
        It gives no value.

    Raises
    ------
    OSError
        If a worker on this machine is killed, or the cluster has no workers, loses them all to one task, or stops.
    ImportError
        If a scheduler is named and Dask is not installed.

    Examples
    --------
    >>> import joblib
    >>> with workers(argparse.Namespace(jobs=1, scheduler=None)):
    ...     joblib.Parallel()(joblib.delayed(abs)(number) for number in [-1, 2])
    [1, 2]
    """
    if args.scheduler is None:
        backend = {"backend": "loky", **ending_with_us()} if processes else {}
        try:
            with parallel_config(n_jobs=args.jobs or -1, **backend):
                yield
        except BrokenExecutor as error:
            raise OSError(
                "a worker process crashed or was killed, perhaps for lack of memory: try fewer --jobs"
            ) from error
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install 'lassoproof[dask]'") from error
    with Client(args.scheduler, timeout=10, set_as_default=False) as client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise OSError(f"the cluster has no workers: start some with `dask worker {args.scheduler}`") from error
        try:
            with parallel_config(backend=_DaskBackend(client), n_jobs=-1):
                yield
        except KilledWorker as error:
            raise OSError("one task killed several workers in turn: they may need more memory") from error
        except CancelledError as error:
            raise OSError(f"the scheduler at {args.scheduler} stopped or cancelled the work") from error


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


class _DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    """Each task carries its own arguments, so the scheduler can run it again when a worker dies.

    joblib's own Dask backend scatters every array over 1 kB to one worker, and the array is lost with that worker.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return max(2, sum(self.client.nthreads().values()))  # told 1, joblib would do the work in this process

    def submit(self, func: Callable[[], object], callback: Callable[[Any], None]) -> Any:
        future = self.client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> object:
        return future.result()
