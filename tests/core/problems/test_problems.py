import numpy as np
import pytest

from lassoproof import ConstrainedProblem, Problem, ScaledProblem, ScoreProblem, fast, reference

X, y, GROUPS = np.array([[1.0, 2, 0], [0, 1, 1], [3, 1, 2]]), np.array([1.0, -2, 3]), [0, 0, 1]


def test_q_is_two_wherever_groups_are_given_without_it():
    assert Problem(X, y, 0.1).penalty.q == 1
    assert Problem(X, y, 0.1, groups=GROUPS).penalty.q == ConstrainedProblem(X, y, 1, groups=GROUPS).penalty.q == 2
    assert Problem(X, y, 0.1, groups=GROUPS, q=1).penalty.q == 1
    grouped = fast.solve(Problem(X, y, 0.1, groups=GROUPS, q=2)).coef
    assert fast.path(X, y, [0.1], groups=GROUPS).coefs[0] == pytest.approx(grouped, abs=1e-4)
    with pytest.raises(ValueError, match="piecewise linear only"):
        fast.exact_path(X, y, groups=GROUPS)


@pytest.mark.parametrize(
    ("problem", "name"),
    [
        (Problem(X, y, 0.1), "lam"),
        (Problem(X, y, 0.1).at(0.2), "X"),
        (Problem(X, y, 0.1).penalty, "q"),
        (ConstrainedProblem(X, y, 1), "radius"),
        (ScaledProblem(X, y, 0.1), "lam0"),
        (ScoreProblem(X, y, 0.1), "a"),
    ],
)
def test_a_problem_cannot_be_changed(problem, name):
    with pytest.raises(AttributeError, match="cannot be changed"):
        setattr(problem, name, 0.5)
    with pytest.raises(AttributeError, match="cannot be changed"):
        delattr(problem, name)


def test_nor_can_its_arrays_though_the_callers_can():
    weights = np.ones(3)
    problem = Problem(X, y, 0.1, weights=weights)
    for array in (problem.y, problem.penalty.weights, ScoreProblem(X, y, 0.1).a):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5
    assert y.flags.writeable
    assert weights.flags.writeable


@pytest.mark.parametrize("solver", [fast, reference])
def test_a_solver_refuses_a_type_that_it_does_not_know(solver):
    class NonNegative(Problem):
        def infeasibility(self, coef):
            return float(max(-coef.min(), 0))

    with pytest.raises(TypeError, match=r"not NonNegative\. A subclass"):
        solver.solve(NonNegative(X, y, 0.1))
