import numpy as np
import pandas as pd
import pytest

from lassoproof.inference import debias
from lassoproof.inference.scenarios import Clustered, Controls, UnequalNoise
from lassoproof.studies.coverage import false_findings, treatments


def test_two_groups_get_about_welch_s_standard_error_and_degrees_of_freedom(rng):
    treated = np.arange(400) < 20
    y = np.where(treated, 5, 1) * rng.standard_normal(400)
    result = debias(treated[:, None], y)
    assert result.stderr == pytest.approx(np.sqrt(y[:20].var(ddof=1) / 20 + y[20:].var(ddof=1) / 380), rel=0.04)
    assert result.stderr_df == pytest.approx(21, abs=1)
    assert debias(treated[:, None], y, robust=False).stderr < 0.4 * result.stderr


def test_repeating_every_row_within_its_cluster_adds_no_information(rng):
    X, y = rng.standard_normal((80, 3)), rng.standard_normal(80)
    order = rng.permutation(400)
    rows = np.repeat(np.arange(80), 5)[order]
    result = debias(X[rows], y[rows], clusters=[f"patient {row}" for row in rows])
    design = np.c_[np.ones(80), X]
    weights = np.linalg.pinv(design)
    left_out = (y - design @ weights @ y) / (1 - np.diag(design @ weights))
    assert result.stderr == pytest.approx(np.linalg.norm(weights[1:] * left_out, axis=1), rel=0.03)
    assert (result.stderr_df < 79).all()
    assert "80 clusters" in result.assumptions[-1]


def test_a_dummy_for_each_cluster_leaves_the_other_intervals_finite(rng):
    table = pd.DataFrame({"dose": rng.standard_normal(100), "site": [f"s{row % 20}" for row in range(100)]})
    y = rng.standard_normal(100)
    result = debias(table, y, clusters=table.site)
    assert result.stderr[0] == pytest.approx(debias(table, y, robust=False).stderr[0], rel=0.3)
    with pytest.raises(ValueError, match="20 hypotheses needs more than 20 clusters"):
        result.joint_test()
    with pytest.raises(ValueError, match="clusters has the row labels of X in another order"):
        debias(table, y, clusters=table.site.sort_values())


@pytest.mark.parametrize("p", [10, 150])
def test_three_carriers_who_are_all_cases_are_no_finding(rng, p):
    X, y = rng.binomial(2, 0.3, (120, p)), 1.0 * (np.arange(120) < 10)
    X[:, 0] = np.arange(120) < 3
    assert "x0" in debias(X, y, robust=False).survivors()
    assert "x0" not in debias(X, y).survivors()


@pytest.mark.parametrize("kind", [UnequalNoise, Clustered])
def test_a_treatment_is_covered_in_a_short_simulation(kind):
    assert treatments.measure(kind(Controls.simulated(100, 120)), runs=60, seed=1)["treatment"] > 0.85


@pytest.mark.parametrize("clustered", [False, True])
def test_joint_tests_keep_their_size(rng, clustered):
    clusters, pvalues = np.arange(200) // 5, []
    X = np.eye(8)[clusters % 8, :3]
    for _ in range(120):
        noise = rng.standard_normal(200)
        y = noise + rng.standard_normal(40)[clusters] if clustered else noise * (1 + 2 * X[:, :2].sum(axis=1))
        results = debias(X, y, clusters=clusters if clustered else None), debias(X, y, robust=False)
        pvalues.append([result.joint_test().pvalue for result in results])
    robust, constant = np.mean(np.array(pvalues) < 0.05, axis=0)
    assert robust < 0.1 < 0.2 < constant


@pytest.fixture
def designs(dataset):
    return {name: dataset(name)["X"] for name in ("diabetes", "eyedata", "riboflavin", "wheat")}


@pytest.mark.long
def test_treatments_are_covered(designs):
    for scenario in treatments.noisy(designs) + treatments.confounded(designs):
        least = 0.92 if isinstance(scenario, Clustered) else 0.90
        assert treatments.measure(scenario, runs=500, seed=0)["treatment"] >= least, scenario


@pytest.mark.long
def test_false_findings_are_as_rare_as_promised(designs):
    for cell in false_findings.markers(designs):
        assert false_findings.measure(cell, runs=500, seed=0)["family-wise error"] <= 0.07, cell
