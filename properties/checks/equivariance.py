"""Changes of the data that change the optimum in a known way. Each answer is mapped back and compared."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lassoproof.adapters import Instance
from lassoproof.arrays import Floats
from lassoproof.properties.forms import CONSTRAINED, PENALISED
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.comparing import agree, dense
from lassoproof.properties.judging.trial import Trial
from lassoproof.properties.posing import rescaled, with_columns, with_rows
from lassoproof.properties.registry import holds


def same_answer(
    trial: Trial,
    changed: Instance,
    where: str,
    back: Callable[[Floats], Floats] = lambda b: b,
    first: Instance | None = None,
) -> None:
    """Require that the answer to the changed instance, mapped back, agrees with that to `first` or the case's own."""
    for fit, other in zip(trial.fits(first), trial.fits(changed), strict=True):
        agree(trial, fit, back(other.coef), where)


@holds("scaling", every=12, corollary=True, traits=("quadratic", "homogeneous", "unscaled"))
def scaling(trial: Trial) -> None:
    """With X times s and y times t, the answer at the matching lam is b times t/s."""
    trial.assume(trial.problem.objective_at_zero > 0, "y is zero")
    s, t = 4.0, 1 / 8  # Powers of two lose no digit.
    same_answer(trial, rescaled(trial.instance, s, t), "after scaling X and y", lambda b: b * s / t)


@holds("sign-flips", every=12, corollary=True, traits=("quadratic", "symmetric"))
def sign_flips(trial: Trial) -> None:
    """Changing the sign of a column changes that of its coefficient, and changing the sign of y changes them all."""
    instance = trial.instance
    signs = np.resize(np.array([1, -1, -1], dtype=np.int8), trial.problem.p)
    changed = replace(instance, X=dense(instance.X) * signs)
    if instance.y is not None:
        changed, signs = (
            replace(changed, y=-instance.y, offset=None if instance.offset is None else -instance.offset),
            -signs,
        )
    elif instance.a is not None:
        changed, signs = replace(changed, a=-instance.a * signs), -signs
    same_answer(trial, changed, "after changes of sign", lambda b: (b.T * signs).T)


@holds("permutations", every=12, corollary=True, traits=())
def permutations(trial: Trial) -> None:
    """The order of the rows does not matter, and reordering the columns reorders the coefficients."""
    instance, problem = trial.instance, trial.problem
    columns = np.arange(problem.p)[::-1]
    if instance.a is not None and np.count_nonzero(np.abs(instance.a) == np.abs(instance.a).max()) > 1:
        columns = columns[::-1]  # The first of the largest entries of a defines the score, so their order matters.
    rows = np.roll(np.arange(problem.n), 1)
    same_answer(
        trial,
        with_columns(with_rows(instance, rows), columns),
        "after reordering rows and columns",
        lambda b: b[columns],
    )


def _no_rotation(subject: Subject) -> str | None:
    return None if subject.names("groups") and 2.0 in subject.qs else "it needs a solver of groups at q = 2"


@holds("rotation", forms=(*PENALISED, *CONSTRAINED), skip=_no_rotation, every=4, corollary=True)
def rotation(trial: Trial) -> None:
    """At q = 2, rotating the columns of a group rotates its coefficients."""
    penalty = trial.problem.penalty
    # A rotation is rounded, which can change the rank of dependent columns or of those of very unequal size.
    trial.assume(trial.case.family in ("ordinary", "ties", "data"), "the rounding in a rotation could matter")
    trial.assume(penalty.sizes.max() > 1, "no group has two columns")
    starts = (np.cumsum(penalty.sizes) - penalty.sizes)[penalty.sizes > 1]
    first, second = penalty.order[starts], penalty.order[starts + 1]

    def rotated(rows: Floats, sine: float) -> Floats:
        turned = np.array(rows, dtype=float)
        turned[first], turned[second] = 0.6 * rows[first] + sine * rows[second], 0.6 * rows[second] - sine * rows[first]
        return turned

    instance = replace(trial.instance, q=2.0)
    changed = replace(instance, X=np.ascontiguousarray(rotated(dense(instance.X).T, 0.8).T))
    for fit, other in zip(trial.fits(instance), trial.fits(changed), strict=True):
        agree(trial, fit, rotated(other.coef, -0.8), "after a rotation within each group")
