"""Hold a solver to the mathematics: `verify(solve).passed`. The Hypothesis strategies behind it are public too."""

from lassoproof.properties.checks import PROPERTIES
from lassoproof.properties.engine.report import Report
from lassoproof.properties.engine.runner import replay, verify
from lassoproof.properties.families import FAMILIES, family_of
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.data import Dataset
from lassoproof.properties.generation.designs import designs
from lassoproof.properties.generation.strategies import (
    constrained_problems,
    orthonormal_problems,
    problems,
    scaled_problems,
    score_problems,
    simultaneous_problems,
)
from lassoproof.properties.judging.findings import Failure
from lassoproof.properties.pytest_tests import property_tests
from lassoproof.properties.settings import Settings

__all__ = [
    "FAMILIES",
    "PROPERTIES",
    "Case",
    "Dataset",
    "Failure",
    "Report",
    "Settings",
    "constrained_problems",
    "designs",
    "family_of",
    "orthonormal_problems",
    "problems",
    "property_tests",
    "replay",
    "scaled_problems",
    "score_problems",
    "simultaneous_problems",
    "verify",
]
