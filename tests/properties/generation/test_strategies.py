import math
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, find, settings
from hypothesis import strategies as plain
from hypothesis.extra.numpy import arrays

from lassoproof import ConstrainedProblem, Problem, ScaledProblem, ScoreProblem
from lassoproof import properties as st
from lassoproof.properties import family_of
from lassoproof.properties.families import FLOAT64
from lassoproof.properties.generation.sampling import sample, steer


@pytest.fixture(scope="module")
def drawn():
    return sample(st.problems(), 400, seed=0)


def has_duplicate_columns(X):
    return np.unique(X, axis=1).shape[1] < X.shape[1]


CORNERS = {
    "wide": lambda p: p.n < p.p,
    "tall": lambda p: p.n > 2 * p.p,
    "one row": lambda p: p.n == 1,
    "over 50 columns": lambda p: p.p > 50,
    "duplicate columns": lambda p: p.n > 4 and has_duplicate_columns(p.X),
    "a zero column": lambda p: not p.column_norms.all(),
    "nearly collinear": lambda p: 1e3 < np.linalg.cond(p.X) < 1e7 and family_of(p) == "rank-deficient",
    "unequal norms": lambda p: p.column_norms.max() > 1e3 * p.column_norms.min() > 0,
    "tiny y": lambda p: 0 < np.abs(p.y).max() < 1e-5,
    "huge X": lambda p: np.abs(p.X).max() > 1e5,
    "y is zero": lambda p: not p.y.any(),
    "lam is zero": lambda p: p.lam == 0,
    "lam near zero": lambda p: 0 < p.lam < 1e-4 * p.lam_max,
    "lam is lam_max": lambda p: p.lam == p.lam_max > 0,
    "lam above lam_max": lambda p: p.lam > 1.1 * p.lam_max > 0,
    "q near 1": lambda p: 1 < p.penalty.q < 1.1,
    "q near 2": lambda p: 0 < abs(p.penalty.q - 2) < 0.1,
    "q near infinity": lambda p: 50 < p.penalty.q < math.inf,
    "uneven groups": lambda p: len(set(p.penalty.sizes)) > 2,
    "scattered groups": lambda p: (np.diff(p.penalty.index) < 0).any(),
    "a zero weight": lambda p: not p.penalty.weights.all(),
    "an infinite weight": lambda p: np.isinf(p.penalty.weights).any(),
}


@pytest.mark.parametrize("corner", CORNERS)
def test_one_run_reaches(corner, drawn):
    assert any(map(CORNERS[corner], drawn))


@pytest.mark.parametrize("family", FLOAT64)
def test_families_can_be_chosen(family):
    assert {family_of(problem) for problem in sample(st.problems(families=[family]), 20, seed=0)} == {family}


@pytest.mark.parametrize(
    ("X", "y", "lam", "family"),
    [
        ([[1.5, 0.2], [0.1, 1]], [1, 2], 0.1, "ordinary"),
        ([[0.5, 0], [0, 0.5]], [1, 1], 0.1, "ties"),
        ([[1.5, 1.5], [0.1, 0.1]], [1, 2], 0.1, "rank-deficient"),
        ([[1.5, 0.2], [0.1, 1]], [1, 2], 0.0, "extreme-penalty"),
        ([[1.5, 0.2], [0.1, 1]], [1e-4, 2e-4], 1e-5, "extreme-scale"),
    ],
)
def test_family_of(X, y, lam, family):
    assert family_of(Problem(X, y, lam)) == family


@pytest.mark.parametrize(
    ("strategy", "kind"),
    [
        (st.simultaneous_problems, Problem),
        (st.constrained_problems, ConstrainedProblem),
        (st.scaled_problems, ScaledProblem),
        (st.score_problems, ScoreProblem),
    ],
)
def test_each_objective_keeps_to_its_limits(strategy, kind):
    for problem in sample(strategy(max_rows=5, max_columns=3), 40, seed=0):
        assert type(problem) is kind
        assert problem.n <= 5
        assert problem.p <= 3
        assert (problem.y.ndim == 2) == (kind is Problem)


def test_hypothesis_shrinks_to_what_a_person_can_read():
    """Over several seeds, since where one search ends is luck."""
    quietly = settings(database=None, deadline=None, phases=[Phase.generate, Phase.shrink])
    found = [
        find(st.designs(), lambda X: np.linalg.matrix_rank(X) > 1, settings=quietly, random=Random(seed))
        for seed in range(11)
    ]
    assert np.median([X.size for X in found]) <= 9
    assert any(X.size == 4 and set(X.ravel()) == {0, 1} for X in found)


def test_an_unknown_family_is_refused():
    with pytest.raises(ValueError, match="families must be some of"):
        sample(st.problems(families=["odd"]), 1, seed=0)


def test_draws_depend_on_the_seed_alone_and_leave_no_files(tmp_path, drawn):
    (tmp_path / "solver.py").write_text("CONSTANTS = [101, 202, 303, 1234, 56789]")
    script = (
        "import solver; from lassoproof.properties import problems\n"
        "from lassoproof.properties.generation import sampling\n"
        "print([float(p.X.sum()) for p in sampling.sample(problems(), 400, 0)])"
    )
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == str([float(p.X.sum()) for p in drawn])
    assert [path.name for path in tmp_path.iterdir()] == ["solver.py"]


def test_any_strategy_can_be_sampled_and_meets_its_boundaries():
    assert {array.shape for array in sample(arrays(float, (3, 3)), 30, seed=0)} == {(3, 3)}
    assert len(sample(plain.tuples(plain.text(), plain.binary(), plain.integers()), 30, seed=0)) == 30
    assert {0.25, 7.0} < set(sample(plain.floats(0.25, 7), 200, seed=0))
    assert {0, 10**6} < set(sample(plain.integers(0, 10**6), 200, seed=0))


def test_steering_climbs_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = []
    steer(plain.integers(0, 10**6), lambda x: seen.append(x) or -abs(x - 654_321), 400, "0")
    assert min(abs(x - 654_321) for x in seen) < 100  # Uniform draws would come within about 1,000.
    assert not list(tmp_path.iterdir())
