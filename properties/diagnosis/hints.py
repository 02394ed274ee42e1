"""The commonest first mistake: a solver that is right, but on another scale of lam or with other weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lassoproof import Objective, certify
from lassoproof.adapters import Instance
from lassoproof.properties.judging.findings import Example
from lassoproof.properties.posing import instance_of, problems_of, times, tuned_to

#: The problem that a solver may really have solved, from the one that it was given.
Reading = Callable[[Instance, Objective], Instance]

#: The lam that it solves at, the cause, and that as a factor for n rows.
FACTORS: list[tuple[str, str, Callable[[int], float]]] = [
    ("lam/n", "a loss of ‖y − Xb‖²/2. Multiply lam by n", lambda n: 1 / n),
    ("lam/(2n)", "a loss of ‖y − Xb‖². Multiply lam by 2n", lambda n: 1 / (2 * n)),
    ("lam/2", "a loss of ‖y − Xb‖²/n. Multiply lam by 2", lambda n: 1 / 2),
    ("2·lam", "a penalty that is counted twice. Divide lam by 2", lambda n: 2),
    ("n·lam", "a penalty that is multiplied by n. Divide lam by n", lambda n: n),
    ("2n·lam", "a penalty that is multiplied by 2n. Divide lam by 2n", lambda n: 2 * n),
]
WEIGHTS = [("a weight of 1 for every group", 0.0), ("weights √d_j", 0.5), ("weights d_j", 1.0)]


@np.errstate(all="ignore")  # A wild answer may overflow.
def hint_for(examples: Sequence[Example], tolerance: float) -> str | None:
    """A reading of the problem under which every one of these wrong answers is right."""
    answers = [
        (tuned_to(e.instance, e.evidence.lam) if e.evidence.lam is not None else e.instance, e.evidence.coef)
        for e in examples
        if e.instance and e.evidence and e.instance.radius is None and not e.instance.fit_intercept
    ]
    # Zero is right at any lam that is large enough, and one answer may be right elsewhere by chance.
    if sum(coef.any() for _, coef in answers) < 2:
        return None
    posed = [(problems_of(instance)[0], coef) for instance, coef in answers]
    for hint, reading in _readings(*max(posed, key=lambda pair: np.count_nonzero(pair[1]))):
        read = ((problems_of(reading(instance_of(problem), problem))[0], coef) for problem, coef in posed)
        if all(certify(problem, coef, tol=tolerance).gap <= tolerance for problem, coef in read):
            return hint
    return None


def _readings(problem: Objective, coef: np.ndarray) -> Iterator[tuple[str, Reading]]:
    def rescaled(factor: Callable[[int], float]) -> Reading:
        return lambda instance, problem: times(instance, factor(problem.n))

    def reweighted(power: float) -> Reading:
        return lambda instance, p: replace(instance, weights=(p.penalty.sizes * p.penalty.responses) ** power)

    for solved_at, cause, factor in FACTORS:
        yield f"These answers are right at {solved_at}, as for {cause} before you pass it on.", rescaled(factor)
    for weights, power in WEIGHTS:
        yield f"These answers are right with {weights}. Name `weights`, and pass them on.", reweighted(power)
    # At an optimum ⟨r, Xb⟩/n is lam times the penalty, which tells the lam that this answer was meant for.
    residual, penalty = problem.residual(coef), problem.strength * problem.penalty.value(coef)
    if 0 < penalty < np.inf and not problem.scaled:
        ratio = float(f"{np.vdot(residual, problem.y - residual) / problem.n / penalty:.4g}")
        if 0 < ratio < np.inf:
            yield f"These answers are right at {ratio:g}·lam.", rescaled(lambda n: ratio)
