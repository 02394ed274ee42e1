"""Every study at its quick size: its verdict, and each of its predictions failing when replaced by a wrong one."""

import io
import math
from dataclasses import replace

import numpy as np
import pytest

from lassoproof import Problem, fast
from lassoproof.cli.plots.study import plot
from lassoproof.studies import STUDIES, compare, mean, simulate, slope

# A wrong value for each prediction, in order: mostly what would be true if the result were not.
WRONG = {
    "figure-1": [0, lambda rows: 3 * mean("least bias")(rows), mean("bias"), 1.5],
    "figure-2": [0, lambda rows: 3 * mean("least bias")(rows), mean("bias")],
    "bias": [1.1, 0],
    "remainder": [-1 / 2, -1 / 4],
    "transition": [lambda rows: slope("rate", "n")(rows) + 1 / 4, -0.5, 0.5],  # a transition at n^(1/2)
    "unadjusted": [-1 / 2],
    "unknown-sigma": [-1 / 2, 0.8],
    "unknown-sigma-drift": [3 / 2],
    "sup-norm": [-2 / 3, mean("rate")],
    "regularity": [lambda rows: -mean("t")(rows), 0.7],  # the Lasso's own bias, and super-efficiency
    "efficiency": [1.1, 1.1, 0.85],
    "sub-gaussian": [1.1, 0],
    "selection": [0.9],
    "irrepresentable": [0],
    "rates": [-3 / 4, 1 / 2, 1 / 2, -3 / 2, 1 / 2, 1 / 2],
    "misspecified": [-1],
    "persistency": [-2],
}


def holds(predictions, draws):
    return all(line.holds for line in compare(predictions, draws))


@pytest.mark.parametrize("name", STUDIES)
def test_the_verdict_turns_with_each_prediction(name):
    study, reproduces = STUDIES[name], name != "irrepresentable"
    draws = simulate(study, study.quick)
    assert holds(study.predictions, draws) == reproduces
    for prediction, wrong in zip(study.predictions, WRONG[name], strict=True):
        assert holds([replace(prediction, predicted=wrong)], draws) != reproduces, prediction.what
    plot(study, draws).savefig(io.BytesIO(), dpi=30)


@pytest.mark.long
def test_figure_1_agrees_with_the_papers_p_values_and_not_with_no_drift():
    study = STUDIES["figure-1"]
    draws = simulate(study, study.full)
    assert holds([*study.predictions, *study.full.predictions], draws)
    assert not holds([replace(study.full.predictions[0], predicted=0)], draws)


def test_at_q_infinity_a_group_with_one_large_entry_has_an_error_of_order_d_squared():
    """(R3) is linear in d, so its constant must depend on the shape of the groups."""
    n, lam = 16, 0.01
    X = math.sqrt(n) * np.eye(n)
    beta = np.eye(n)[0]
    for d in (2, 4, 8):
        coef = fast.solve(Problem(X, X @ beta, lam, q=math.inf, groups=np.arange(n) // d)).coef
        assert np.mean((X @ (coef - beta)) ** 2) == pytest.approx((lam * d) ** 2)
