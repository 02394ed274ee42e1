import broken_solvers as broken
import pytest
from broken_solvers import fitted, right, spreads

from lassoproof.properties import verify

QUICK = {"properties": ["optimal"], "effort": 0.125, "shrink": False, "size": 0, "families": ["ordinary"]}


@pytest.mark.parametrize(
    ("solve", "loss", "hint"),
    [
        (lambda X, y, lam: fitted(X, y, lam, l1_ratio=0.5), None, "a ridge term, at l1_ratio = 0.5"),
        (lambda X, y, lam: fitted(X, y, lam, positive=True), None, "with b ≥ 0"),
        (lambda X, y, lam: right(X / spreads(X), y, lam) / spreads(X), None, "with standardised columns"),
        (lambda X, y, lam: fitted(X, y, lam, fit_intercept=True)["coef"], None, "with an intercept"),
        (lambda X, y, lam: fitted(X, y, lam, fit_intercept=True, l1_ratio=0.3), None, "an intercept and a ridge term"),
        (lambda X, y, lam, sample_weight: right(X, y, lam), None, "without `sample_weight`"),
        (lambda X, y, lam: fitted(X, y, lam / len(y), l1_ratio=0), None, "l1_ratio = 0, and a loss that is summed"),
        (broken.expects_labels_of_plus_or_minus_one, "logistic", "labels of ±1"),
        (broken.logistic_loss_summed, "logistic", "summed over the rows"),
    ],
)
def test_answers_that_are_right_for_another_objective_get_its_name(solve, loss, hint):
    [failure] = verify(solve, loss=loss, **QUICK).failures
    assert hint in failure.hint


def test_a_fault_that_needs_two_options_is_reported_once_with_both():
    [failure] = verify(broken.no_intercept_when_sparse, sparse=True, properties=["optimal"], effort=0.25).failures
    assert failure.smallest.cause == "intercept + sparse storage"
    assert failure.smallest.instance.X.shape[0] <= 3


def test_a_fault_that_needs_no_option_is_reported_once():
    def solve(X, y, lam, fit_intercept, positive, sample_weight, init):
        return fitted(X, y, lam / 2, fit_intercept=fit_intercept, positive=positive, sample_weight=sample_weight)

    [failure] = verify(solve, properties=["optimal"], effort=0.25, shrink=False).failures
    assert failure.smallest.cause == ""


def test_a_counterexample_is_in_small_whole_numbers_that_are_not_all_zero():
    instance = (
        verify(lambda X, y, lam: right(X, y, lam) + 1, properties=["optimal"], effort=0.1).failures[0].smallest.instance
    )
    assert (abs(instance.X).tolist(), abs(instance.y).tolist()) == ([[1]], [1])
