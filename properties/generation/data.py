"""Cases on a user's own data, over a range of lams and of q."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lassoproof import Problem, ScoreProblem
from lassoproof.adapters import Instance
from lassoproof.properties.families import DATA
from lassoproof.properties.forms import CONSTRAINED, PATHS, SCORES, SIMULTANEOUS
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.posing import instance_of, problems_of, tuned_to, typical_lam

#: Shares of lam_max. A solver's further objectives get the first three.
SHARES = (0.2, 0.5, 0.05, 0.9, 0.1, 0.02, 0.01)
QS = (1.0, 2.0, math.inf, 1.5, 3.0)
#: With no groups of the user's, a solver of groups gets runs of this many columns.
GROUP_SIZE = 4


class Dataset(NamedTuple):
    """A user's own data, for `verify` to build its instances on.

    Attributes
    ----------
    X : array or sparse matrix of shape (n, p)
    y : array of shape (n,) or (n, k)
    groups : sequence, optional
        A label for each column.

    Examples
    --------
    >>> Dataset([[1, 0], [1, 2]], [1, 3]).groups is None
    True
    """

    X: Any
    y: Any
    groups: Any = None


def data_cases(data: Dataset, subject: Subject) -> list[Case]:
    """The cases for this objective, or none if y has the wrong number of dimensions for it."""
    whole = Problem(data.X, data.y, 0.0, groups=data.groups)
    if subject.form not in SCORES and (whole.y.ndim == 2) != (subject.form in SIMULTANEOUS):
        return []
    bases = [replace(base, **subject.held) for base in _bases(whole, data.groups is not None, subject)]
    if subject.form in PATHS:
        instances = [tuned_to(base, *np.sort(SHARES)[::-1] * _top(base)) for base in bases]
        return [Case(instance, DATA) for instance in instances[: None if subject.primary else 2]]
    pairs = [(base, share) for share in SHARES for base in bases]
    if not subject.primary:
        pairs = [(bases[i % len(bases)], share) for i, share in enumerate(SHARES[:3])]
    return [Case(tuned_to(base, share * _top(base)), DATA) for base, share in pairs]


def _bases(whole: Problem, grouped: bool, subject: Subject) -> list[Instance]:
    """The instances at lam zero."""
    X, y, p = whole.X, whole.y, whole.p
    if subject.form in SCORES:
        tuning = "lam0" if subject.form == "scaled-score" else "lam"
        contrasts = (np.eye(1, p)[0], np.resize([1.0, -0.5, 0.25], p))
        return [instance_of(ScoreProblem(X, a, **{tuning: 0.0})) for a in contrasts]
    if subject.form == "scaled":
        return [Instance(X, y, lam0=0.0)]
    groups = None
    if subject.names("groups") and (grouped or y.ndim == 1):
        groups = whole.penalty.index if grouped else np.arange(p) // GROUP_SIZE
    qs = subject.settings.q if subject.names("q") and subject.settings.q else [q for q in QS if q in subject.qs]
    bases = [instance_of(Problem(X, y, 0.0, q=q, groups=groups), subject.form) for q in qs]
    return [replace(base, lam=None, radius=0.0) for base in bases] if subject.form in CONSTRAINED else bases


def _top(base: Instance) -> float:
    """lam_max or, for a constraint, a radius at which one group alone could explain y."""
    problem = problems_of(base)[0]
    top = typical_lam(problem)
    return top if base.radius is None else 2 * problem.objective_at_zero / top
