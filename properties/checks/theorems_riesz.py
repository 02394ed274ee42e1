"""Bellec and Zhang's Appendix A, with μ₀ = lam and the sparse eigenvalues found by enumeration.

Each bound is widened by just what an answer that is `allowance` above the optimum can add to it.
"""

import itertools
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lassoproof.arrays import Floats, dense_columns, length
from lassoproof.properties.generation.theorem_models import FORMS, WELL_CONDITIONED_MODELS, reason_to_skip
from lassoproof.properties.judging.trial import Trial, Unmet
from lassoproof.properties.registry import holds

ETA2 = 0.5

_theorem = partial(holds, source=WELL_CONDITIONED_MODELS, forms=FORMS, skip=reason_to_skip, corollary=True)


class Riesz(NamedTuple):
    """What Proposition A.4 gives on a case that meets (A.2) to (A.4)."""

    gram: Floats
    S: NDArray[np.bool_]  # the paper's S̄
    eta1: float
    phi_min: float  # over S̄ and any m other columns
    bound: float  # the middle of (A.5)


@_theorem("false-positives")
def false_positives(trial: Trial) -> None:
    """Under the sparse Riesz condition, false positives are few and small (Bellec and Zhang, A.4 and A.5)."""
    problem, (gram, S, _, _, bound) = trial.problem, _riesz(trial)
    fit = trial.fit()
    # A solver may leave small numbers in place of zeros, so count only what the optimum must share.
    doubt = math.sqrt(2 * fit.allowance / np.linalg.eigvalsh(gram)[0])
    sizes = np.maximum(np.abs(fit.coef[~S]) - doubt, 0) / problem.strength
    phi_max = np.linalg.norm(gram[np.ix_(S, S)], 2)
    trial.require(int(np.count_nonzero(sizes)), bound, "the number of false positives")
    trial.require(np.count_nonzero(sizes) + sizes.sum() * phi_max / (1 - ETA2), bound, "the left side of Lemma A.5")


@_theorem("prediction-bound")
def prediction_bound(trial: Trial) -> None:
    """Under the sparse Riesz condition, ‖X(b − β)‖²/n ≤ (1 + η₁)² lam² |S̄| / φ_min (Bellec and Zhang, section A.3)."""
    problem, (_, S, eta1, phi_min, _) = trial.problem, _riesz(trial)
    fit = trial.fit()
    error = length(problem.X @ (fit.coef - trial.case.extras["beta"])) / math.sqrt(problem.n)
    bound = (1 + eta1) * problem.strength * math.sqrt(S.sum() / phi_min)
    trial.require(error, bound + math.sqrt(2 * fit.allowance), "the prediction error")


def sparse_eigenvalues(gram: Floats, S: NDArray[np.bool_], m: int) -> tuple[float, float]:
    """φ_min of (3.1) and φ_cond of (3.3). By interlacing, the extremes are at sets that hold S and m more columns."""
    sets = np.array([[*np.flatnonzero(S), *others] for others in itertools.combinations(np.flatnonzero(~S), m)])
    values = np.linalg.eigvalsh(gram[sets[:, :, None], sets[:, None, :]])
    return values[:, 0].min(), (values[:, -1] / values[:, 0]).max()


def _riesz(trial: Trial) -> Riesz:
    problem, beta, lam = trial.problem, trial.case.extras["beta"], trial.problem.strength
    X = dense_columns(problem.X, np.arange(problem.p))
    gram, noise = X.T @ X / problem.n, X.T @ problem.residual(beta) / problem.n
    trial.assume(lam > 0 and beta.any() and np.linalg.matrix_rank(gram) == problem.p, "the problem is degenerate")
    S = (beta != 0) | (np.abs(noise) >= ETA2 * lam)  # (A.3)
    eta1 = length(noise[S]) / (lam * math.sqrt(S.sum()))  # the least that meets (A.4)
    for m in range(1, np.count_nonzero(~S) + 1):
        phi_min, phi_cond = sparse_eigenvalues(gram, S, m)
        bound = (phi_cond - 1) * S.sum() * (1 + eta1) ** 2 / (2 * (1 - ETA2) ** 2)
        if bound < m:  # (A.2)
            return Riesz(gram, S, eta1, phi_min, bound)
    raise Unmet("the sparse Riesz condition holds for no m")
