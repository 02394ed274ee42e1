"""Other ways to pose the same problem."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from lassoproof.adapters.arrays import copy_in_order
from lassoproof.properties.checks.equivariance import same_answer
from lassoproof.properties.judging.comparing import dense, far_start
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.registry import holds, needs


@holds("warm-start", skip=needs("init"), every=3, corollary=True)
def warm_start(trial: Trial) -> None:
    """A warm start changes neither the objective nor the fitted values."""
    start = far_start(trial.problem)
    # From the first start groups must leave, and from the second they must also enter.
    for init in (start, (start.T * (trial.problem.penalty.index % 2)).T):
        same_answer(trial, replace(trial.instance, init=init), "from a warm start")


@holds(
    "sparse-storage",
    skip=lambda subject: None if subject.settings.sparse else "the `sparse` setting is off",
    every=12,
    corollary=True,
)
def sparse_storage(trial: Trial) -> None:
    """X in sparse storage, by columns or by rows, gives the same objective and fitted values as X dense."""
    X = trial.instance.X
    for other in (dense(X),) if sp.issparse(X) else (sp.csc_matrix(X), sp.csr_matrix(X)):
        same_answer(trial, replace(trial.instance, X=other), "between dense and sparse X")


@holds("memory-layout", every=12, corollary=True)
def memory_layout(trial: Trial) -> None:
    """X in Fortran order, or as a strided view, gives the same objective and fitted values."""
    instance = trial.instance
    trial.assume(not sp.issparse(instance.X), "X is sparse")
    for order in ("F", "strided"):
        y = None if instance.y is None else copy_in_order(instance.y, order)
        same_answer(trial, replace(instance, X=copy_in_order(instance.X, order), y=y), f"in {order} order")


@holds("intercept", skip=needs("fit_intercept"), every=4, corollary=True)
def intercept(trial: Trial) -> None:
    """With `fit_intercept`, the answer is optimal for X with a further, unpenalised column of ones."""
    instance = trial.instance
    assert instance.y is not None
    # With a constant column of X, or one row, centring leaves only rounding, which no penalty might hold back.
    trial.assume(trial.case.family in ("ordinary", "ties", "data"), "centring could leave only rounding")
    shifted = replace(instance, X=dense(instance.X), y=instance.y + np.abs(instance.y).max(), fit_intercept=True)
    for fit in trial.fits(shifted):
        trial.require_right(fit, "the answer with an intercept")
