"""Other ways to pose the same problem."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from lassoproof.properties.checks.equivariance import same_answer
from lassoproof.properties.generation.varied import is_fair
from lassoproof.properties.judging.comparing import dense
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.options import far_start
from lassoproof.properties.posing import stored
from lassoproof.properties.registry import holds, needs


@holds("warm-start", skip=needs("init"), every=3, corollary=True, traits=())
def warm_start(trial: Trial) -> None:
    """A warm start changes neither the objective nor the fitted values."""
    start = far_start(trial.instance)
    # From the first start groups must leave, and from the second they must also enter.
    for init in (start, (start.T * (trial.problem.penalty.index % 2)).T):
        same_answer(trial, replace(trial.instance, init=init), "from a warm start")


@holds(
    "sparse-storage",
    skip=lambda subject: None if "csc" in subject.layouts else "the `sparse` setting is off",
    every=12,
    corollary=True,
    traits=(),
)
def sparse_storage(trial: Trial) -> None:
    """X in sparse storage, by columns or by rows, gives the same objective and fitted values as X dense."""
    X = trial.instance.X
    for other in (dense(X),) if sp.issparse(X) else (sp.csc_matrix(X), sp.csr_matrix(X)):
        same_answer(trial, replace(trial.instance, X=other), "between dense and sparse X")


@holds("memory-layout", every=12, corollary=True, traits=())
def memory_layout(trial: Trial) -> None:
    """X in Fortran order, or as a strided view, gives the same objective and fitted values."""
    instance = trial.instance
    trial.assume(not sp.issparse(instance.X), "X is sparse")
    for order in ("F", "strided"):
        same_answer(trial, stored(instance, order), f"in {order} order")


@holds("intercept", skip=needs("fit_intercept"), every=4, corollary=True, traits=())
def intercept(trial: Trial) -> None:
    """With `fit_intercept`, the answer is optimal for X with a further, unpenalised column of ones."""
    instance = trial.instance
    assert instance.y is not None
    shift = np.abs(instance.y).max() if instance.loss == "squared" else 0
    shifted = replace(instance, y=instance.y + shift, fit_intercept=True)
    # With a constant column of X, or one row, centring leaves only rounding, which no penalty might hold back.
    trial.assume(trial.case.family in ("ordinary", "ties", "data"), "centring could leave only rounding")
    trial.assume(trial.case.family == "data" or is_fair(shifted, trial.subject), "centring could leave only rounding")
    for fit in trial.fits(shifted):
        trial.require_right(fit, "the answer with an intercept")
