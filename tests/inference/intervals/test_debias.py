import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy import stats

from lassoproof import Problem, fast
from lassoproof.inference import debias, paper
from lassoproof.inference.scenarios import Scenario
from lassoproof.studies.coverage import sparse

WIDE, TALL = Scenario(60, 80, 3, rho=0.5), Scenario(60, 8, 3, rho=0.5)


@pytest.fixture(params=[WIDE, TALL], ids=["wide", "tall"])
def data(request, rng):
    return request.param.draw(rng)[:2]


def unit(p, *columns):
    return np.eye(p)[list(columns)]


def test_the_constant_variance_form_has_the_exact_t_and_f_tests(rng):
    X, y, _, _ = TALL.draw(rng)
    design = np.column_stack([X, np.ones(60)])
    coef, (rss,), _, _ = np.linalg.lstsq(design, y)
    stderr = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * rss / 51)[:8]
    result = debias(X, y, level=0.9, robust=False)
    assert result.estimate == pytest.approx(coef[:8])
    assert [*result.coef, result.intercept] == pytest.approx(coef)
    assert result.sigma == pytest.approx(np.sqrt(rss / 51))
    assert result.high == pytest.approx(coef[:8] + stats.t.ppf(0.95, 51) * stderr)
    assert result.pvalue == pytest.approx(2 * stats.t.sf(np.abs(coef[:8]) / stderr, 51))
    statistic = (np.linalg.lstsq(np.delete(design, [3, 4, 5], axis=1), y)[1][0] - rss) / 3 / (rss / 51)
    assert result.joint_test([3, 4, 5]) == pytest.approx((statistic, 3, stats.f.sf(statistic, 3, 51)))


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("y_scale", [-3.0, 1e-80, 1e80])
def test_results_follow_the_user_s_units(data, rng, known, y_scale):
    X, y = data
    p = X.shape[1]
    scales, Sigma = 10.0 ** rng.uniform(-30, 30, p), Scenario(60, p, 3, rho=0.5).Sigma
    plain = debias(X, y, Sigma=Sigma if known else None)
    moved = debias((X + 100) * scales, (y - 50) * y_scale, Sigma=Sigma * np.outer(scales, scales) if known else None)
    assert moved.estimate * scales / y_scale == pytest.approx(plain.estimate, abs=1e-4)
    assert moved.stderr * scales / abs(y_scale) == pytest.approx(plain.stderr, rel=1e-3)


def test_the_order_of_rows_and_columns_does_not_matter(data, rng):
    X, y = data
    rows, columns = rng.permutation(60), rng.permutation(X.shape[1])
    assert debias(X[rows][:, columns], y[rows]).low == pytest.approx(debias(X, y).low[columns], abs=1e-3)


def test_a_coefficient_is_the_same_alone_as_among_all(data):
    X, y = data
    everything, some = debias(X, y), debias(sp.csr_array(X), y[:, None], a=-2 * unit(X.shape[1], 5, 1))
    assert some.high == pytest.approx(-2 * everything.low[[5, 1]], abs=1e-3)


def test_a_sparse_contrast_runs_only_its_own_regressions(rng, monkeypatch):
    X, y, beta, _ = WIDE.draw(rng)
    asked, nodewise = [], fast.nodewise
    monkeypatch.setattr(fast, "nodewise", lambda X, **kw: asked.extend(kw["columns"]) or nodewise(X, **kw))
    counts = []
    debias(X, y, a=beta, progress=counts.append)
    assert asked == [0, 1, 2]
    assert sum(counts) == 80


def test_known_sigma_at_a_given_level_is_the_paper_s_estimator(rng):
    X, y, beta, _ = WIDE.draw(rng)
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()
    coef = fast.solve(Problem(X, y, 0.3)).coef
    fit = paper.Fit(X, y, coef, np.count_nonzero(coef) * 60 / 59)  # centring takes one observation
    result = debias(X, y, a=beta, Sigma=WIDE.Sigma, lam=0.3)
    assert result.estimate == pytest.approx([paper.known_estimate(fit, WIDE.direction(beta))])


def test_strong_signals_do_not_widen_the_intervals(rng):
    X, y, beta, noise = Scenario(100, 200, 8, spread=True).draw(rng)
    assert np.median(debias(X, 1e4 * X @ beta + noise).stderr) < 1.2 * np.median(debias(X, y).stderr) < 0.18


def test_names_come_from_the_table_and_contrasts_can_use_them(data):
    X, y = data
    frame = pd.DataFrame(X, columns=[f"gene {j}" for j in range(X.shape[1])])
    result = debias(frame, pd.Series(y))
    assert list(result.to_frame().index) == list(frame.columns)
    assert "gene 2" in str(result)
    expected = debias(X, y, a=unit(X.shape[1], 0)[0] - unit(X.shape[1], 4)[0]).estimate
    assert debias(frame, y, a={"gene 4": -1, "gene 0": 1}).estimate == pytest.approx(expected)
    named = debias(frame, y, a=pd.DataFrame({"gene 4": [-1, None], "gene 0": [1, 1]}, index=["gap", "first"]))
    assert named.names == ["gap", "first"]
    assert named.estimate == pytest.approx([expected[0], result.estimate[0]], abs=1e-3)
    by_mask = result.joint_test(np.isin(np.arange(X.shape[1]), [1, 5]))
    assert result.joint_test(["gene 1", "gene 5"]) == result.joint_test([1, 5]) == by_mask


def test_constant_and_duplicated_columns_get_no_interval(data):
    X, y = data
    p, plain = X.shape[1], debias(X, y)
    X = np.column_stack([X, 5 - 2 * X[:, 0], np.full(60, 0.1)])
    result = debias(X, y)
    assert result.notes == [f"x{p} duplicates x0", *[""] * (p - 1), f"x{p} duplicates x0", f"x{p + 1} is constant"]
    assert result.low[[0, p, p + 1]].tolist() == [-np.inf] * 3
    assert result.high[[0, p, p + 1]].tolist() == [np.inf] * 3
    assert np.isnan(result.to_frame().iloc[[0, p, p + 1]][["estimate", "pvalue", "holm", "bh"]]).all(axis=None)
    assert result.low[1:p] == pytest.approx(plain.low[1:], abs=1e-3)
    assert debias(X, y, a={"x0": 1, f"x{p}": -2}).low == pytest.approx(plain.low[:1], abs=1e-3)
    with pytest.raises(ValueError, match="duplicates"):
        result.joint_test([0, p + 1])
    assert result.joint_test([0, 1]) == pytest.approx(result.joint_test([1]))


def test_a_full_set_of_dummies_gets_no_interval(data):
    X, y = data
    X = np.column_stack([np.eye(3)[np.arange(60) % 3], X])
    assert debias(X, y).notes[:4] == ["collinear with other columns: drop one of them"] * 3 + [""]
    assert not any(debias(X[:, 1:], y).notes)


def test_least_squares_estimates_a_difference_of_dummies(rng):
    X, y, _, _ = TALL.draw(rng)
    X = np.column_stack([np.eye(3)[np.arange(60) % 3], X])
    difference = debias(X, y, a={"x0": 1, "x1": -1})
    assert difference.low == pytest.approx(debias(np.delete(X, 1, axis=1), y).low[:1])


@pytest.mark.parametrize("copies", [1, 8])
def test_a_near_copy_of_a_signal_is_not_mistaken_for_it(rng, copies):
    covered = []
    for _ in range(40):
        X, y, beta, _ = Scenario(80, 100, 1).draw(rng)
        X[:, 1 : 1 + copies] = X[:, :1] + 0.05 * X[:, 1 : 1 + copies]
        result = debias(X, y, a=np.eye(100)[: 1 + copies])
        covered.append(np.abs(result.estimate - beta[: 1 + copies]) < 2 * result.stderr)
    assert np.mean(covered, axis=0).min() > 0.8


def test_the_sum_of_all_coefficients_is_covered_on_a_correlated_design(rng):
    """The nodewise scores' small errors add up here, and alone they cover about half of the time."""
    scenario = Scenario(100, 300, 8, rho=0.9, amplitude=0.5, spread=True)
    results = [debias(*scenario.draw(rng)[:2], a=np.ones(300)) for _ in range(40)]
    assert np.mean([result.low < 4 < result.high for result in results]) > 0.8


def test_a_fit_that_uses_nearly_every_observation_gives_no_interval(rng):
    result = debias(*WIDE.draw(rng)[:2], lam=1e-3)
    assert all("degrees of freedom" in note for note in result.notes)
    assert np.isinf(result.stderr).all()
    assert "degrees of freedom" in str(result)


@pytest.mark.parametrize(("slope", "grouped"), [(0, False), (0, True), (2, False)])
def test_a_response_without_noise_gives_no_interval(data, slope, grouped):
    X, _ = data
    result = debias(X, 1 + slope * X[:, 0], groups=np.arange(X.shape[1]) // 2 if grouped else None)
    assert all("noise cannot be estimated" in note for note in result.notes)


@pytest.mark.parametrize("shape", [(3, 1), (3, 2), (3, 50), (4, 3), (6, 4), (10, 1), (10, 2000), (15, 9)])
def test_tiny_data_get_an_interval_or_a_reason(rng, shape):
    for _ in range(5):
        result = debias(rng.integers(0, 3, shape) + rng.integers(2) * rng.random(shape), rng.standard_normal(shape[0]))
        assert [bool(note) for note in result.notes] == list(~np.isfinite(result.high - result.low))


def test_adjusted_p_values_follow_their_definitions(data):
    result = debias(*data)
    p, m = result.pvalue, len(result.pvalue)
    rank = stats.rankdata(p)
    assert result.adjusted("holm") == pytest.approx([min(1, ((m - rank + 1) * p)[p <= own].max()) for own in p])
    assert result.adjusted("bh") == pytest.approx([(m * p / rank)[p >= own].min() for own in p])
    with pytest.raises(ValueError, match="'holm' or 'bh'"):
        result.adjusted("sidak")


@pytest.mark.parametrize("Sigma", [None, WIDE.Sigma])
def test_a_joint_test_depends_only_on_the_hypothesis(rng, Sigma):
    X, y, _, _ = WIDE.draw(rng)
    pairs = np.array([[1, -1, 0], [1, 0, -1], [0, 7, -7]]) @ unit(80, 0, 10, 20)
    result = debias(X, y, a=pairs, Sigma=Sigma)
    assert result.joint_test() == pytest.approx(result.joint_test([0, 2]))
    assert result.joint_test().df == 2
    assert result.joint_test("a1").pvalue == pytest.approx(result.pvalue[1])


@pytest.mark.parametrize("known", [False, True])
def test_joint_tests_keep_their_size_and_have_power(rng, known):
    scenario, pvalues = Scenario(100, 150, 4, rho=0.7, amplitude=0.4), []
    for _ in range(200):
        result = debias(*scenario.draw(rng)[:2], a=np.eye(150)[:12], Sigma=scenario.Sigma if known else None)
        pvalues.append([result.joint_test(range(4, 12)).pvalue, result.joint_test(range(4)).pvalue])
    size, power = np.mean(np.array(pvalues) < 0.05, axis=0)
    assert size < 0.11
    assert power > 0.95


def test_a_joint_test_of_too_many_names_the_alternative(rng):
    with pytest.raises(ValueError, match="holm"):
        debias(*WIDE.draw(rng)[:2]).joint_test()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": sp.csc_array((10**5, 10**6))}, "at most 100,000,000 entries"),
        ({"level": 95}, "between 0 and 1"),
        ({"a": np.zeros(8)}, "all zeros"),
        ({"a": np.ones(7)}, "8 entries"),
        ({"a": np.full(8, np.nan)}, "finite"),
        ({"a": {"age": 1}}, "'age', which is unknown"),
        ({"names": "abc"}, "3 entries"),
        ({"Sigma": np.eye(7)}, "shape"),
        ({"Sigma": np.ones((8, 8))}, "positive definite"),
        ({"Sigma": np.tri(8)}, "symmetric"),
        ({"groups": [0, 1]}, "one label for each column"),
        ({"q": 0.5}, "at least 1"),
        ({"lam": -1}, "at least 0"),
        ({"unpenalised": ["age"]}, "unpenalised names 'age', which is unknown"),
        ({"unpenalised": [True]}, "mask has 1 entries"),
        ({"clusters": [0, 1]}, "one label for each of the 60 rows"),
        ({"clusters": np.zeros(60)}, "every row in one cluster"),
        ({"clusters": [None, *range(59)]}, "missing label"),
        ({"clusters": np.arange(60), "robust": False}, "clusters need robust"),
        ({"y": np.ones((60, 2))}, "one response"),
        ({"y": np.ones(59)}, "row"),
        ({"y": np.full(60, np.nan)}, "y "),
        ({"X": np.eye(2), "y": np.ones(2)}, "at least 3 rows"),
    ],
)
def test_bad_input_is_named(rng, change, message):
    X, y, _, _ = TALL.draw(rng)
    with pytest.raises(ValueError, match=message):
        debias(**{"X": X, "y": y, **change})


def test_all_riboflavin_intervals_come_from_one_call(dataset):
    data, counts = dataset("riboflavin"), []
    result = debias(data["X"], data["y"], progress=counts.append)
    assert np.isfinite(result.high - result.low).sum() == sum(counts) == 4088
    assert len(counts) > 4


@pytest.mark.parametrize("cell", [sparse.UNKNOWN[5], sparse.UNKNOWN[-1], sparse.KNOWN[2]], ids=str)
def test_intervals_cover_in_a_short_simulation(cell):
    measured = sparse.measure(cell, runs=60, seed=1)
    assert measured["non-zeros"] > 0.88
    assert min(measured[target] for target in sparse.TARGETS) > 0.8


@pytest.mark.long
@pytest.mark.parametrize("cell", sparse.UNKNOWN, ids=str)
def test_default_intervals_cover(cell):
    measured = sparse.measure(cell, runs=500, seed=0)
    assert min(measured["non-zeros"], measured["neighbours"]) >= 0.92
    assert min(measured["sign(β)"], measured["differences"]) >= 0.90


@pytest.mark.long
@pytest.mark.parametrize("cell", sparse.KNOWN, ids=str)
def test_intervals_for_known_sigma_cover_and_are_not_too_wide(cell):
    measured = sparse.measure(cell, runs=2000, seed=0)
    assert all(0.92 <= measured[target] <= 0.97 for target in sparse.TARGETS)


def test_sigma_and_groups_labelled_by_column_are_matched_by_name(rng):
    X, y = WIDE.draw(rng)[:2]
    X = pd.DataFrame(X).add_prefix("gene")
    Sigma = pd.DataFrame(0.5 ** np.abs(np.subtract.outer(range(80), range(80))), X.columns, X.columns)
    groups = pd.Series(np.arange(80) // 4, X.columns)
    expected = debias(X, y, Sigma=Sigma.to_numpy(), groups=groups.to_numpy())
    result = debias(X, y, Sigma=Sigma.sort_index().sort_index(axis=1), groups=groups.sort_index())
    assert result.estimate == pytest.approx(expected.estimate)
    assert result.stderr == pytest.approx(expected.stderr)


def test_rows_in_another_order_are_refused(rng):
    X, y = TALL.draw(rng)[:2]
    X, y = pd.DataFrame(X), pd.Series(y).sort_values()
    with pytest.raises(ValueError, match="row labels of X in another order"):
        debias(X, y)
    assert debias(X.loc[y.index], y).estimate == pytest.approx(debias(X, y.loc[X.index]).estimate)


def test_a_missing_value_in_a_named_contrast_is_not_zero(rng):
    with pytest.raises(ValueError, match="a must be finite"):
        debias(*TALL.draw(rng)[:2], a={"x0": 1, "x1": np.nan})


def test_a_joint_test_never_reads_its_entries_as_other_ones(rng):
    X, y = TALL.draw(rng)[:2]
    result = debias(X, y, names=range(1, 9))
    assert result.joint_test(3).pvalue == pytest.approx(result.pvalue[2])
    assert result.joint_test((result.to_frame().pvalue == result.pvalue[2])[::-1]) == result.joint_test(3)
    with pytest.raises(ValueError, match="mask has 2 entries"):
        result.joint_test([True, False])
    with pytest.raises(ValueError, match="names 0"):
        result.joint_test([0, 1])
