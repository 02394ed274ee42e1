"""The one simulation loop."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from lassoproof.studies import checkpoint as checkpoints
from lassoproof.studies.declaration import Row, Size, Study


def simulate(
    study: Study,
    size: Size,
    *,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Callable[[int], None] = lambda count: None,
) -> pd.DataFrame:
    """Make every draw on joblib's current workers, and return a row for each measurement.

    The rows depend on the seed alone: not on the workers, nor on whether the study resumed from `checkpoint`.

    Parameters
    ----------
    study : Study
    size : Size
        Its cells, and the number of draws in each.
    seed : int, default 0
    checkpoint : Path, optional
        A file that keeps finished draws, and from which a later call resumes.
    progress : callable, optional
        It is called with counts of finished draws.

    Returns
    -------
    DataFrame
        A row for each measurement, with its run and its cell's parameters.

    Raises
    ------
    ValueError
        If the seed is negative, or the checkpoint belongs to another study.

    Examples
    --------
    >>> size = Size([{"n": 10}], runs=5)
    >>> study = Study("means", "", "", lambda rng, n: [{"x": rng.random(n).mean()}], size, size, [], [])
    >>> simulate(study, size).shape
    (5, 3)
    """
    if seed < 0:
        raise ValueError(f"the seed must not be negative, but is {seed}")
    settings = {"version": version("lassoproof"), "study": study.name, "cells": size.cells, "seed": seed}
    finished = checkpoints.resume(checkpoint, settings) if checkpoint else {}
    draws = [(cell, run) for run in range(size.runs) for cell in range(len(size.cells))]
    waiting = [draw for draw in draws if draw not in finished]
    progress(len(draws) - len(waiting))

    tasks = (joblib.delayed(_draw)(study.draw, size.cells[cell], seed, cell, run) for cell, run in waiting)
    for cell, run, rows in joblib.Parallel(return_as="generator_unordered")(tasks):
        finished[cell, run] = rows
        if checkpoint:
            checkpoints.append(checkpoint, cell, run, rows)
        progress(1)

    return pd.DataFrame({"run": run, **row} for cell, run in draws for row in finished[cell, run])


def _draw(
    draw: Callable[..., Iterable[Row]], parameters: Row, seed: int, cell: int, run: int
) -> tuple[int, int, list[Row]]:
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(cell, run)))
    # BLAS rounds differently on several threads, and a draw must not start workers of its own.
    with _thread_pools().limit(limits=1), joblib.parallel_config(backend="sequential"):
        rows = [{**parameters, **row} for row in draw(rng, **parameters)]
    scalars: list[Row] = [
        {name: np.asarray(value).item() for name, value in row.items() if np.isscalar(value)} for row in rows
    ]
    return cell, run, scalars


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
