"""Every property, in the order of the report. Importing a module registers those in it."""

from importlib import import_module

from lassoproof.properties.registry import PROPERTIES

__all__ = ["PROPERTIES"]

MODULES = [
    "answers",
    "optimality",
    "special_cases",
    "equivariance",
    "variants",
    "extensions",
    "scores",
    "other_objectives",
    "theorems_selection",
    "theorems_riesz",
    "pivots",
    "intervals",
]
for module in MODULES:
    import_module(f"{__name__}.{module}")
