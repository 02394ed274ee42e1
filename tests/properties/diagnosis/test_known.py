import tomllib

import broken_solvers as broken
import pytest

from lassoproof.adapters import load_solver
from lassoproof.properties import verify
from lassoproof.properties.diagnosis.describe import details

QUICK = {"properties": ["optimal"], "effort": 0.5, "shrink": False, "families": ["ordinary"]}


def test_the_printed_entry_accepts_that_fault_on_other_seeds_and_no_worse_one():
    solve = broken.last_column_lost_when_wide
    report = verify(solve, **QUICK)
    entries = {}
    for failure in report.failures:
        pasted = dict(details(failure, load_solver(solve), report.settings))["to accept"]
        entries |= tomllib.loads(pasted)["tool"]["lassoproof"]["known-failures"]
    assert verify(solve, known_failures=entries, seed=1, **QUICK).passed
    worse = verify(broken.loss_not_halved, known_failures=entries, **QUICK)
    assert any("instances fail as 'penalised:wrong:ordinary'" in failure.hint for failure in worse.failures)


@pytest.mark.parametrize(
    ("bounds", "lam_off_by_one_percent", "loss_not_halved"),
    [({}, True, True), ({"error": 1e-3}, True, False), ({"share": 0.1}, False, False)],
)
def test_an_entry_is_bounded_by_error_and_by_share(bounds, lam_off_by_one_percent, loss_not_halved):
    settings = QUICK | {"known_failures": {"wrong": {"reason": "rounding", **bounds}}, "effort": 0.1}
    assert verify(broken.lam_off_by_one_percent, **settings).passed == lam_off_by_one_percent
    assert verify(broken.loss_not_halved, **settings).passed == loss_not_halved


@pytest.mark.parametrize("entry", [{"share": 0.1}, {"reason": "x", "share": 5}, {"reason": "x", "erorr": 1}, 3])
def test_a_bad_entry_is_named(entry):
    with pytest.raises(ValueError, match="'wrong' must have a reason"):
        verify(broken.right_lasso, known_failures={"wrong": entry})


def test_a_fault_of_one_option_is_told_apart_and_its_entry_accepts_no_other():
    def ignores_positive(X, y, lam, positive):
        return broken.right(X, y, lam)

    def with_a_second_fault(X, y, lam, positive):
        return broken.right(X, y, lam / 2 if X.shape[1] > 50 else lam)

    [failure] = verify(ignores_positive, **QUICK).failures
    entries = {key: {"reason": "to do", **bounds} for key, bounds in failure.entries.items()}
    assert verify(ignores_positive, known_failures=entries, **QUICK).passed
    assert not verify(with_a_second_fault, known_failures=entries, **QUICK).passed
    assert {f.smallest.cause for f in verify(with_a_second_fault, **QUICK).failures} == {"", "positivity"}
