"""Problems, solutions and certificates: what it means for a Lasso solver to be right."""

from lassoproof.certificate.gap import Certificate, certify
from lassoproof.certificate.support import reduce_support
from lassoproof.errors import NoOptimumError, NotCertifiedError, TooLargeError
from lassoproof.penalties.group_norm import Penalty
from lassoproof.problems.constrained import ConstrainedProblem
from lassoproof.problems.objective import Objective
from lassoproof.problems.penalised import Problem
from lassoproof.problems.scaled import ScaledProblem
from lassoproof.problems.score import ScoreProblem
from lassoproof.solution import Path, Solution

__all__ = [
    "Certificate",
    "ConstrainedProblem",
    "NoOptimumError",
    "NotCertifiedError",
    "Objective",
    "Path",
    "Penalty",
    "Problem",
    "ScaledProblem",
    "ScoreProblem",
    "Solution",
    "TooLargeError",
    "certify",
    "reduce_support",
]
