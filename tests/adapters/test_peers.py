"""The adapters against the real packages, and the faults that docs/findings.md says the default run finds."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from lassoproof import certify
from lassoproof.adapters import ADAPTERS, Instance, load_solver
from lassoproof.properties import verify
from lassoproof.properties.posing import problems_of
from lassoproof.properties.storage.reproducer import reproducer

pytestmark = pytest.mark.peers

PYTHON = os.environ.get("LASSOPROOF_PEERS_PYTHON")


@cache
def default_run(name):
    with load_solver(name, python=PYTHON) as solver:
        return solver, verify(solver)


@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapter_poses_the_right_problem(name, rng):
    with load_solver(name, python=PYTHON) as solver:
        grouped, many = "groups" in solver.parameters, "Y" in solver.parameters
        # Large enough to travel as files, with uneven and scattered groups.
        X = rng.normal(size=(120, 50))
        y = X[:, :3] @ rng.normal(size=(3, 2)) + rng.normal(size=(120, 2))
        groups = rng.permutation(np.arange(50) % 12) if grouped else None
        for stored in (X, np.asfortranarray(X)):
            instance = Instance(stored, y if many else y[:, 0], 0.05, 2.0 if grouped or many else 1.0, groups)
            outcome = solver.call(instance)
            assert (outcome.status, outcome.warnings, "converged" in outcome.values) == ("answered", (), False)
            assert outcome.coef.any()
            assert certify(problems_of(instance)[0], outcome.coef).gap < 1e-8
        assert solver.version


def test_scikit_learns_lasso_passes():
    assert default_run("sklearn")[1].passed


@pytest.mark.parametrize(
    ("name", "kind", "family", "words"),
    [
        ("sklearn-lars", "wrong", "ties", "lower"),
        ("adelie", "malformed", "rank-deficient", "NaN"),
        ("adelie", "announced", "extreme-scale", "NaN"),
        ("celer-group", "announced", "ties", "lower"),
        ("skglm-group", "crash", "rank-deficient", "ZeroDivisionError"),
        ("glmnet", "wrong", "ties", "lower"),
    ],
)
def test_the_default_run_finds_a_published_fault(tmp_path, name, kind, family, words):
    solver, report = default_run(name)
    example = next(
        f.smallest for f in report.failures if f.kind == kind and family in f.families and words in f.smallest.message
    )
    assert max(example.instance.X.shape) <= 4
    (tmp_path / "report").write_text(reproducer(example, solver, report.settings.tolerance))
    program = "Rscript" if name == "glmnet" else PYTHON or sys.executable
    run = subprocess.run([program, "report"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert any(said in run.stderr for said in ("is not optimal", "are malformed", words))
