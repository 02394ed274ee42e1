"""The size at which a fault starts, by bisection. Each try plants a new instance, whose last column and row matter."""

from collections.abc import Callable, Iterator

from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.combinations import combination_of, plainest
from lassoproof.properties.generation.large import LONG, Rung, large_case
from lassoproof.properties.generation.planting import Recipe
from lassoproof.properties.generation.subject import Subject

UNITS = {
    "lams": "lams",
    "group_size": "columns a group",
    "support": "non-zero coefficients",
    "columns": "columns",
    "rows": "rows",
}


def thresholds(subject: Subject, case: Case, attempt: Callable[[Case], str]) -> Iterator[str]:
    """Make one size after another as small as the fault allows, and tell of each that it needs.

    `attempt` says of a case whether it shows the "same" fault, has "passed", or has ended in some other way.
    """
    assert case.instance is not None
    *sizes, seed = case.extras["recipe"].tolist()
    rung = Rung(Recipe(*sizes), combination_of(subject, case.instance), case.instance.q, seed)

    def ending(other: Rung) -> str:
        try:
            return attempt(large_case(subject, other))
        except ValueError:  # Nothing can be planted in so little.
            return "unmet"

    for name, value in plainest(subject).items():
        plainer = rung._replace(combination={**rung.combination, name: value})
        if rung.combination[name] != value and ending(plainer) == "same":
            rung = plainer

    for name, unit in UNITS.items():
        if name == "group_size" and not rung.combination.get("groups"):
            continue
        least = {"columns": rung.recipe.support + 1, "rows": max(2 * rung.recipe.support, subject.settings.min_rows, 4)}
        low, high, below = least.get(name, 1) - 1, getattr(rung.recipe, name), ""
        while high - low > 1:
            middle = (low + high) // 2 if below else low + 1  # Most sizes do not matter, so the least comes first.
            if (end := ending(smaller := rung._replace(recipe=rung.recipe._replace(**{name: middle})))) == "same":
                rung, high = smaller, middle
            else:
                low, below = middle, end
        # From LONG lams on a path is built differently, so that number would say nothing of the solver.
        if below == "passed" and high > 4 and (name, high) != ("lams", LONG):
            yield f"passes at {low:,} {unit}, fails at {high:,}"
