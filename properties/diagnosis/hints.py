"""The commonest first mistake: a solver that is right, but for another objective than the one that it was given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from lassoproof import Problem, certify
from lassoproof.adapters import Instance
from lassoproof.arrays import Floats
from lassoproof.properties.judging.findings import Example
from lassoproof.properties.losses import LOSS_FACTS
from lassoproof.properties.options import options_on, without
from lassoproof.properties.posing import column_scales, last_problem, times, tuned_to

#: The problem that a solver may really have solved, from the one that it was given.
Reading = Callable[[Instance], Instance]


def _total(instance: Instance) -> float:
    return float(instance.X.shape[0] if instance.sample_weight is None else instance.sample_weight.sum())


#: The lam that it solves at, the cause, and that as a factor for n rows.
FACTORS: list[tuple[str, str, Callable[[float], float]]] = [
    ("lam/n", "a loss that is summed over the rows, not averaged. Multiply lam by n", lambda n: 1 / n),
    ("lam/(2n)", "a loss of ‖y − Xb‖². Multiply lam by 2n", lambda n: 1 / (2 * n)),
    ("lam/2", "a loss of ‖y − Xb‖²/n. Multiply lam by 2", lambda n: 1 / 2),
    ("2·lam", "a penalty that is counted twice. Divide lam by 2", lambda n: 2),
    ("n·lam", "a penalty that is multiplied by n. Divide lam by n", lambda n: n),
    ("2n·lam", "a penalty that is multiplied by 2n. Divide lam by 2n", lambda n: 2 * n),
]
WEIGHTS = [("a weight of 1 for every group", 0.0), ("weights √d_j", 0.5), ("weights d_j", 1.0)]
#: What many solvers do unless they are told not to.
UNASKED = {"fit_intercept": "an intercept", "standardize": "standardised columns", "positive": "b ≥ 0"}


@np.errstate(all="ignore")  # A wild answer may overflow.
def hint_for(examples: Sequence[Example], tolerance: float) -> str | None:
    """A reading of the problem under which every one of these wrong answers is right."""
    answers = [
        (tuned_to(e.instance, e.evidence.lam) if e.evidence.lam is not None else e.instance, e.evidence.coef)
        for e in examples
        if e.instance and e.evidence and e.instance.radius is None
    ]
    # Zero is right at any lam that is large enough, and one answer may be right elsewhere by chance.
    if sum(coef.any() for _, coef in answers) < 2:
        return None
    answers.sort(key=lambda pair: -np.count_nonzero(pair[1]))

    def is_right(instance: Instance, coef: Floats) -> bool:
        return certify(last_problem(instance), coef * column_scales(instance), tol=tolerance).gap <= tolerance

    for hint, reading in _readings(*answers[0]):
        with suppress(ValueError):  # That reading may pose no problem.
            if all(is_right(reading(instance), coef) for instance, coef in answers):
                return f"These answers are right {hint}"
    return None


def _readings(instance: Instance, coef: Floats) -> Iterator[tuple[str, Reading]]:
    """The simplest first. Each is guessed from this one answer, and then tried on all."""
    for solved_at, cause, factor in FACTORS:
        yield f"at {solved_at}, as for {cause} before you pass it on.", lambda i, f=factor: times(i, f(_total(i)))  # type: ignore[misc]
    for weights, power in WEIGHTS:
        yield f"with {weights}. Name `weights`, and pass them on.", lambda i, p=power: _reweighted(i, p)  # type: ignore[misc]
    if instance.y is None or instance.lam0 is not None:
        return
    for option in options_on(instance):
        yield f"without `{option.name}`: it seems to be ignored.", lambda i, o=option: without(i, o)  # type: ignore[misc]
    if instance.loss == "logistic":
        yield "for a loss that expects labels of ±1. Pass it 2·y − 1.", _with_signed_labels
    for switches in sorted(product((False, True), repeat=len(UNASKED)), key=sum):
        on = {name: True for name, is_on in zip(UNASKED, switches, strict=True) if is_on}
        with suppress(ValueError):
            yield from _with_unasked(replace(instance, **on), coef, on)  # type: ignore[arg-type]


def _reweighted(instance: Instance, power: float) -> Instance:
    penalty = last_problem(instance).penalty
    return replace(instance, weights=(penalty.sizes * penalty.responses) ** power)


def _with_signed_labels(instance: Instance) -> Instance:
    """Under log(1 + exp(−y·η)), a row labelled 0 adds only a constant."""
    assert instance.y is not None
    ones = replace(
        instance, sample_weight=instance.y * (1 if instance.sample_weight is None else instance.sample_weight)
    )
    return times(ones, _total(instance) / _total(ones))


def _with_unasked(instance: Instance, coef: Floats, on: dict[str, bool]) -> Iterator[tuple[str, Reading]]:
    """With these switches on: as it is, at the lam that the answer implies, and with the ridge term that it implies."""

    def hint(more: list[str], names: list[str]) -> str:
        listed = " and ".join([*map(UNASKED.__getitem__, on), *more])
        parameters = " and ".join(f"`{name}`" for name in [*on, *names])
        return f"with {listed}. Name {parameters} and pass that on, or turn it off."

    def reading(factor: float, **changes: float) -> Reading:
        return lambda i: times(replace(i, **on, **changes), factor)  # type: ignore[arg-type]

    if on:
        yield hint([], []), reading(1.0)
    problem, b = last_problem(instance), coef * column_scales(instance)
    assert isinstance(problem, Problem)
    # At an optimum, each active group has ⟨c_j, b_j⟩ = lam·w_j (α ‖b_j‖_q + (1 − α) ‖b_j‖²).
    eta = problem.X @ b + (0.0 if instance.offset is None else instance.offset)
    eta = eta + (problem.best_intercept(b) if problem.fit_intercept else 0.0)
    residual = (problem.y - LOSS_FACTS[instance.loss].mean(eta)).T * (
        1 if instance.sample_weight is None else instance.sample_weight
    )
    penalty = problem.penalty
    active = (penalty.norms(b) > 0) & (penalty.weights > 0)
    work = (
        penalty.sums(b * (problem.X.T @ residual.T))[active] / _total(instance) / penalty.weights[active] / problem.lam
    )
    terms = np.column_stack([penalty.norms(b), penalty.sums(b * b)])[active]
    if not (active.any() and np.isfinite(work).all() and np.isfinite(terms).all()):
        return
    if (ratio := float(f"{work.sum() / (terms @ [instance.l1_ratio, 1 - instance.l1_ratio]).sum():.4g}")) > 0:
        yield hint([f"{ratio:g}·lam"], []) if on else f"at {ratio:g}·lam.", reading(ratio)
    lasso, ridge = np.maximum(np.linalg.lstsq(terms, work)[0], 0.0)
    if ridge > 0 and b.ndim == 1:
        factor, l1_ratio = float(f"{lasso + ridge:.3g}"), round(float(lasso / (lasso + ridge)), 3)
        words = f"a ridge term, at l1_ratio = {l1_ratio:g}" + f" and {factor:g}·lam" * (factor != 1)
        yield hint([words], ["l1_ratio"]), reading(factor, l1_ratio=l1_ratio)
        summed = f"a ridge term, at l1_ratio = {l1_ratio:g}, and a loss that is summed over the rows"
        yield hint([summed], ["l1_ratio"]), lambda i: reading(1 / _total(i), l1_ratio=l1_ratio)(i)
