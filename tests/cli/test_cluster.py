"""Work on a real Dask cluster, on loopback, with one worker killed while it runs."""

import itertools
import os
import signal
import sys
import threading
from argparse import Namespace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from processes import eventually

from lassoproof import fast
from lassoproof.cli import cluster, main
from lassoproof.properties import verify
from lassoproof.studies import STUDIES, simulate

LOOPBACK = {
    "host": "127.0.0.1",
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    "dashboard_address": None,
    "silence_logs": 50,
}


@pytest.fixture(scope="module")
def dask():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started:
        yield started


def losing_a_worker(dask, work):
    """work() on the cluster. The first worker that is seen with a task in hand is killed."""
    eventually(lambda: len(dask.scheduler.workers) == 2)
    killed, ended = [], threading.Event()

    def watch():
        # Results come in order, so by the time that one is reported all the work may be done.
        while not (killed or ended.wait(0.01)):
            for busy in [worker for worker in list(dask.scheduler.workers.values()) if worker.processing][:1]:
                killed.append(busy.address)
                os.kill(busy.pid, signal.SIGKILL)

    threading.Thread(target=watch).start()
    try:
        with cluster.workers(Namespace(jobs=None, scheduler=dask.scheduler_address)):
            result = work()
    finally:
        ended.set()
    assert killed
    eventually(lambda: killed[0] not in dask.scheduler.workers)
    return result


def test_a_study(dask):
    study = STUDIES["selection"]
    draws = losing_a_worker(dask, lambda: simulate(study, study.quick))
    pd.testing.assert_frame_equal(draws, simulate(study, study.quick), check_exact=True)


def test_nodewise_regressions(dask, rng):
    X = rng.standard_normal((60, 1000))
    remote = losing_a_worker(dask, lambda: fast.nodewise(X, lam0=0.4))
    local = fast.nodewise(X, lam0=0.4)
    assert np.array_equal(remote.coefs.toarray(), local.coefs.toarray())
    assert np.array_equal(remote.residuals, local.residuals)
    assert np.array_equal(remote.gaps, local.gaps)


def test_verify(dask):
    def findings():
        report = verify(
            f"{Path(__file__).parent}/commands/slips.py:unscaled",
            effort=0.3,
            shrink=False,
        )
        results = [(result.name, result.status, result.counts, result.errors) for result in report.results]
        return results, [str(failure) for failure in report.failures], [call[:-1] for call in report.calls]

    remote = losing_a_worker(dask, findings)
    assert remote == findings()
    assert remote[1]


def test_the_command_takes_a_scheduler(dask, tmp_path):
    command = ["study", "misspecified", "--out"]
    assert main([*command, str(tmp_path / "there"), "--scheduler", dask.scheduler_address]) == 0
    assert main([*command, str(tmp_path / "here"), "--jobs", "1"]) == 0
    there, here = (tmp_path / place / "misspecified-quick-seed0.csv" for place in ("there", "here"))
    assert there.read_bytes() == here.read_bytes()


def test_an_error_on_a_worker_reaches_the_caller(dask):
    with (
        cluster.workers(Namespace(jobs=None, scheduler=dask.scheduler_address)),
        pytest.raises(ValueError, match="invalid literal"),
    ):
        joblib.Parallel()(joblib.delayed(int)(text) for text in "12x4")


def test_a_task_that_kills_its_workers_is_an_error(dask):
    with (
        pytest.raises(OSError, match="killed several workers"),
        cluster.workers(Namespace(jobs=None, scheduler=dask.scheduler_address)),
    ):
        joblib.Parallel()([joblib.delayed(os._exit)(1)])


def test_losing_the_scheduler_is_an_error():
    study, reports = STUDIES["selection"], itertools.count()
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as dask,
        pytest.raises(OSError, match="scheduler"),
        cluster.workers(Namespace(jobs=None, scheduler=dask.scheduler_address)),
    ):
        simulate(study, study.quick, progress=lambda _: next(reports) == 2 and dask.close())


def test_without_dask_the_message_gives_the_install_command(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["study", "bias", "--scheduler", "unused", "--out", str(tmp_path)]) == 2
    assert "pip install 'lassoproof[dask]'" in capsys.readouterr().err
