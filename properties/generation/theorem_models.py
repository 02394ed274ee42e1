"""Small linear models with a known β, most of which meet the conditions of the papers' deterministic results."""

import math

import numpy as np
from hypothesis import strategies as st

from lassoproof import Penalty, Problem
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.cases import case_of
from lassoproof.properties.generation.designs import generator, pick
from lassoproof.properties.generation.source import Source
from lassoproof.properties.generation.subject import Subject

FORMS = ("penalised", "path")


def reason_to_skip(subject: Subject) -> str | None:
    if "ordinary" not in subject.settings.families:
        return "its instances are of the ordinary family"
    return None if subject.primary else "it runs on a solver's first objective only"


@st.composite
def _sparse_models(draw: st.DrawFn, subject: Subject) -> Case:
    """Wide and tall Gaussian designs, one or two true groups, and lam from just above the noise to far above it."""
    rng, n, count = generator(draw), draw(st.integers(8, 30)), draw(st.integers(3, 16))
    sizes = rng.integers(1, 4, count) if subject.names("groups") else 1
    groups, q = np.repeat(np.arange(count), sizes), pick(draw, subject.qs)
    X = rng.standard_normal((n, len(groups))) + pick(draw, (0.0, 0.0, 0.5)) * rng.standard_normal((n, 1))
    beta = (groups < pick(draw, (1, 2))) * rng.choice([-3.0, -2.0, 2.0, 3.0], len(groups))
    noise = pick(draw, (0.1, 0.3)) * rng.standard_normal(n)
    lam = pick(draw, (2.1, 2.1, 4.0, 1.2)) * Penalty(len(groups), q, groups).least_lam(X.T @ noise / n)
    return case_of(Problem(X, X @ beta + noise, lam, q=q, groups=groups), subject, beta=beta)


@st.composite
def _well_conditioned_models(draw: st.DrawFn, subject: Subject) -> Case:
    """Lasso problems whose columns are few and nearly orthogonal, which the sparse Riesz condition (A.2) asks for."""
    rng, p = generator(draw), draw(st.integers(4, 9))
    n = p + draw(st.integers(0, 10))
    mixing = np.eye(p) + pick(draw, (0.05, 0.1, 0.2)) * rng.standard_normal((p, p)) / math.sqrt(p)
    X = math.sqrt(n) * np.linalg.qr(rng.standard_normal((n, p))).Q @ mixing
    beta = (np.arange(p) < pick(draw, (1, 2))) * rng.choice([-3.0, -2.0, 2.0, 3.0], p)
    noise = 0.3 * rng.standard_normal(n)
    lam = pick(draw, (2.1, 2.1, 3.0, 4.0, 1.2)) * np.abs(X.T @ noise / n).max()
    # With a column to a group, every q is the Lasso.
    return case_of(Problem(X, X @ beta + noise, lam, q=subject.qs[0]), subject, beta=beta)


SPARSE_MODELS = Source("sparse models", _sparse_models, count=48)
WELL_CONDITIONED_MODELS = Source("well-conditioned models", _well_conditioned_models, count=48)
