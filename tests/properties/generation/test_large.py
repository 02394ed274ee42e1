import itertools

import numpy as np
import pytest

from lassoproof import certify, fast
from lassoproof.adapters import FunctionSolver
from lassoproof.properties import Settings
from lassoproof.properties.forms import OBJECTIVES
from lassoproof.properties.generation.combinations import combination_at, combination_of, factors_of, plainest
from lassoproof.properties.generation.large import Rung, ladders, large_case
from lassoproof.properties.generation.planting import Recipe
from lassoproof.properties.generation.source import INSTANCES
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.own_solvers import resolve
from lassoproof.properties.posing import last_problem

EVERYTHING = Settings(sparse=True, float32=True, integer=True, read_only=True)
LASSO = FunctionSolver(lambda X, y, lam=None, lams=None: None)


@pytest.mark.parametrize("form", OBJECTIVES)
def test_the_planted_point_is_optimal_under_every_combination(form):
    subject = Subject(resolve("fast"), form, Settings(sparse=True))
    for number, q in zip(range(30), itertools.cycle([1.0, 2.0, np.inf, 1.5])):
        combination = combination_at(subject, number)
        case = large_case(subject, Rung(Recipe(41, 65, 14), combination, q if subject.names("q") else 1.0, number))
        assert case.extras["optimum"].any()
        assert certify(last_problem(case.instance), case.extras["optimum"]).gap <= 1e-11, combination


def test_a_planted_instance_sets_traps_for_screening_rules():
    subject = Subject(LASSO, "penalised", Settings())
    case = large_case(subject, Rung(Recipe(200, 1025, 60), plainest(subject), 1.0, 0))
    problem, optimum = last_problem(case.instance), case.extras["optimum"]
    at_zero, at_optimum = (abs(problem.X.T @ r) / (200 * problem.lam) for r in (problem.y, problem.residual(optimum)))
    assert (np.count_nonzero(optimum), optimum[-1] != 0) == (60, True)
    assert at_zero[-1] < 1e-9
    assert 0.998 < at_optimum[optimum == 0].max() < 1


@pytest.mark.parametrize("seed", range(3))
def test_a_long_path_has_a_column_that_leaves_and_returns(seed):
    subject = Subject(LASSO, "path", Settings(seed=seed))
    paths = [large_case(subject, ladder[0]).instance for ladder in ladders(subject, 0)]
    active = [fast.path(path.X, path.y, path.lams).coefs != 0 for path in paths]
    assert {len(rows) for rows in active} == {100}
    assert any((np.diff(rows.astype(int), axis=0) == 1).sum(axis=0).max() >= 2 for rows in active)


def test_size_scales_the_instances():
    def most(size):
        rungs = [rung for ladder in ladders(Subject(LASSO, "penalised", Settings(size=size)), 0) for rung in ladder]
        return max((rung.work for rung in rungs), default=0)

    assert most(0) == 0
    assert most(1) > 1e6
    assert most(4) == pytest.approx(4 * most(1), rel=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_every_pair_of_options_and_storages_is_posed_and_every_degenerate_input(seed):
    def solve(X, y, lam, groups, weights, loss, l1_ratio, positive, lower, sample_weight, fit_intercept, init): ...

    subject = Subject(FunctionSolver(solve), "penalised", EVERYTHING)
    cases = list(INSTANCES.draw(subject, 0, INSTANCES.count, str(seed)))
    factors = factors_of(subject)
    posed = [combination_of(subject, case.instance) for case in cases]
    for first, second in itertools.combinations(factors, 2):
        assert {(c[first], c[second]) for c in posed} == set(itertools.product(factors[first], factors[second]))
    for intercept in (False, True):
        degenerate = [c.instance for c in cases if c.family == "degenerate" and c.instance.fit_intercept == intercept]
        dense = [(i.X if isinstance(i.X, np.ndarray) else i.X.toarray(), i.y) for i in degenerate]
        assert any(len(y) > 1 and not np.ptp(y) for _, y in dense)
        assert any(len(y) > 1 and (X == 2).all(axis=0).any() for X, y in dense)
        assert any(X.shape[0] == 1 for X, _ in dense)
        assert any(X.shape[1] == 1 for X, _ in dense)
