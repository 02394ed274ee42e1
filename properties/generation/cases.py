"""The small drawn cases, which most properties share."""

from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from lassoproof import Objective
from lassoproof.properties.families import FLOAT64, family_of
from lassoproof.properties.forms import CONSTRAINED, SCORES, SIMULTANEOUS
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.designs import pick
from lassoproof.properties.generation.strategies import constrained_problems, problems, scaled_problems, score_problems
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.posing import instance_of, tuned_to


def case_of(problem: Objective, subject: Subject, **extras: Any) -> Case:
    """The case that poses a problem to this subject."""
    arrays = {name: np.asarray(value) for name, value in extras.items()}
    return Case(instance_of(problem, subject.form), family_of(problem), arrays)


@st.composite
def cases(draw: st.DrawFn, subject: Subject) -> Case:
    """Cases that the subject can take, inside the guaranteed domain, where a float64 answer exists."""
    families = [family for family in subject.settings.families if family in FLOAT64] or ["ordinary", "ties"]
    problem = draw(_problems_for(draw, subject, families))
    assume(problem.n >= subject.settings.min_rows)
    instance = instance_of(problem, subject.form)
    if instance.lams is not None and 0 < problem.strength < problem.lam_max:
        # Down from the top in long steps, which is where screening rules go wrong.
        steps = np.geomspace(problem.lam_max * pick(draw, (1.0, 0.8, 1.2)), problem.strength, pick(draw, (2, 3, 5)))
        instance = tuned_to(instance, *sorted({float(f"{lam:.3g}") for lam in steps}, reverse=True))
    assume(problem.in_guaranteed_domain())
    return Case(instance, family_of(problem))


def _problems_for(draw: st.DrawFn, subject: Subject, families: list[str]) -> st.SearchStrategy[Objective]:
    if subject.form in SCORES:
        return score_problems(families=families, scaled=subject.form == "scaled-score")
    if subject.form == "scaled":
        return scaled_problems(families=families)
    return (constrained_problems if subject.form in CONSTRAINED else problems)(
        families=families,
        qs=subject.qs,
        groups=subject.names("groups"),
        weights=subject.names("weights"),
        responses=pick(draw, (2, 3, 2, 1, 4)) if subject.form in SIMULTANEOUS else None,
    )
