"""The large cases. Real solvers break in their working sets, screening rules, chunked passes and paths."""

import math
import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lassoproof.adapters import Instance
from lassoproof.properties.families import LARGE
from lassoproof.properties.forms import PATHS
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.combinations import Combination, combination_at, plainest, with_storage
from lassoproof.properties.generation.planting import Recipe, in_form, plant
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.posing import last_problem, retuned, tuned_to, typical_lam

#: From the cheapest. Most sides are just past a power of two, where a last chunk is a single row or column.
SHAPES = (
    Recipe(65, 129, 30),
    Recipe(128, 128, 60),
    Recipe(301, 150, 140, group_size=7),
    Recipe(129, 513, 60, group_size=33),
    Recipe(16_385, 9, 8),
    Recipe(4097, 65, 50, group_size=5),
    Recipe(513, 513, 260, group_size=130),
    Recipe(257, 1025, 120, group_size=10),
    Recipe(33, 10_001, 12, group_size=2),
    Recipe(2049, 257, 200),
    Recipe(129, 4097, 60, group_size=4),
    Recipe(1100, 1030, 520, group_size=20),
)
#: A solver of paths gets these first.
LONG_PATHS = (Recipe(60, 24, 12, lams=100), Recipe(40, 90, 12, lams=100), Recipe(65, 520, 20, lams=101))
#: From this many lams on, a path goes past the planted optimum, down to a hundredth of lam_max.
LONG = 8


class Rung(NamedTuple):
    """All that a large case is made from."""

    recipe: Recipe
    combination: Combination
    q: float
    seed: int

    @property
    def work(self) -> int:
        return self.recipe.rows * self.recipe.columns * self.recipe.lams


def ladders(subject: Subject, round_: int) -> list[list[Rung]]:
    """Lists of rungs, each from the cheapest up, so that a slow solver can stop where it must."""
    settings, plain = subject.settings, plainest(subject)
    if not settings.size or LARGE not in settings.families:
        return []
    rng = np.random.default_rng(zlib.crc32(f"{settings.seed}/{subject.form}/{round_}".encode()))
    paths = subject.form in PATHS
    # A further objective gets every third shape.
    shapes = SHAPES if subject.primary else SHAPES[int(rng.integers(3)) :: 3]
    recipes = [*LONG_PATHS * paths, *(recipe._replace(lams=recipe.lams if paths else 1) for recipe in shapes)]
    recipes = [_sized(recipe, settings.size, settings.min_rows) for recipe in recipes]
    recipes = recipes[: math.ceil(len(recipes) * settings.effort)]

    def rung(recipe: Recipe, combination: Combination) -> Rung:
        return Rung(recipe, combination, float(rng.choice(subject.qs)), int(rng.integers(2**32)))

    found = []
    for repeat in range(math.ceil(settings.effort)):
        first = (round_ * math.ceil(settings.effort) + repeat) * len(recipes)
        mixed = [rung(recipe, combination_at(subject, first + i)) for i, recipe in enumerate(recipes)]
        bare = [rung(recipe, plain | {"groups": subject.names("groups")}) for recipe in recipes]
        has_options = any(name not in ("layout", "dtype", "read_only", *subject.held, "loss") for name in plain)
        if not subject.primary:
            found += [[pair[i % 2] for i, pair in enumerate(zip(bare, mixed, strict=True))]]
        else:
            found += [bare, mixed] if has_options or len(subject.layouts) > 3 else [mixed[::2], mixed[1::2]]
    return [ladder for ladder in found if ladder]


def _sized(recipe: Recipe, size: float, min_rows: int) -> Recipe:
    rows, columns, support = (round((side - 1) * math.sqrt(size)) + 1 for side in recipe[:3])
    rows, columns = max(rows, min_rows, 8), max(columns, 4)
    return recipe._replace(rows=rows, columns=columns, support=min(support, columns, rows // 2))


def large_case(subject: Subject, rung: Rung) -> Case:
    """Its extras hold the planted `optimum`, and the `recipe` and seed from which it can be made at other sizes."""
    recipe, combination, q, seed = rung
    instance, optimum = in_form(plant(subject.form, recipe, combination, q, seed), subject.form, recipe.lams)
    extras = {"recipe": np.array([*recipe, seed]), "optimum": optimum}
    if instance.lams is not None and recipe.lams >= LONG:
        instance = _with_a_returning_column(instance, seed)
        instance = tuned_to(instance, *typical_lam(last_problem(instance)) * np.geomspace(1, 0.01, recipe.lams))
        del extras["optimum"]
    if combination["dtype"] == "int64":
        y = instance.y if instance.y is None or instance.loss != "squared" else np.round(4 * instance.y)
        instance = retuned(replace(instance, X=np.round(4 * instance.X), y=y), instance)
        extras.pop("optimum", None)
    return Case(with_storage(instance, combination), LARGE, extras)


def _with_a_returning_column(instance: Instance, seed: int) -> Instance:
    """The first column stands in for the next two, so it enters early, leaves, and returns with the other sign."""
    assert instance.y is not None
    X, n = instance.X.copy(), len(instance.y)
    if X.shape[1] < 3 or instance.loss != "squared":
        return instance
    X[:, 1:3], own = np.split(np.random.default_rng(seed).standard_normal((n, 3)), [2], axis=1)
    X[:, 0] = 0.7 * (X[:, 1] + X[:, 2]) + 0.4 * own[:, 0]
    return replace(instance, X=X, y=(instance.y.T + X[:, :3] @ [-1.5, 2.0, 2.0]).T)
