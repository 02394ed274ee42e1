"""A standalone script must fail on the solver at fault, and pass on a right one."""

import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from lassoproof import fast
from lassoproof.adapters import FunctionSolver, Instance, arrays, load_solver
from lassoproof.properties import Case, Settings, replay
from lassoproof.properties.posing import column_scales, problems_of
from lassoproof.properties.storage.languages import python_literal, r_literal
from lassoproof.properties.storage.reproducer import reproducer
from lassoproof.properties.storage.reproducer_solver import solver_code

X = np.array([[1.0, 2, 0], [0, 1, 1], [2, 0, 1], [1, 1, -1]])
y = np.array([1.0, -2, 3, 0.5])
GROUPS = np.array([1, 0, 1])
INSTANCES = {
    "lasso": Instance(X, y, 0.1),
    "sparse": Instance(sparse.csc_array(X), y, 0.1),
    "groups": Instance(X, y, 0.1, q=np.inf, groups=GROUPS, weights=np.array([np.inf, 0.5])),
    "intercept": Instance(X, y, 0.1, fit_intercept=True),
    "path": Instance(X, y, lams=np.array([0.5, 0.1]), q=1.5, groups=GROUPS),
    "simultaneous": Instance(X, np.column_stack([y, y[::-1]]), 0.1, q=2.0),
    "constrained": Instance(X, y, radius=0.5, q=3.0, groups=GROUPS),
    "centred": Instance(X, np.column_stack([y, y[::-1]]), 0.1, q=2.0, fit_intercept=True),
    "elastic": Instance(X, y, 0.1, groups=GROUPS, l1_ratio=0.5, sparse_ratio=0.3, standardize=True, fit_intercept=True),
    "bounded": Instance(X, y, 0.1, positive=True, upper=np.array([0.5, 1, np.inf]), read_only=True),
    "logistic": Instance(X, 1.0 * (y > 0), 0.1, loss="logistic", sample_weight=abs(y), offset=y / 9),
    "poisson path": Instance(X, abs(y), lams=np.array([0.1, 0.01]), loss="poisson", fit_intercept=True),
    "scaled": Instance(X, y, lam0=0.3),
    "score": Instance(X, a=np.array([1.0, -2, 0.5]), lam=0.01),
}


def solver_of(instance, slip):
    solutions = [fast.solve(problem) for problem in problems_of(instance)]
    coefs = np.array([slip(solution.coef / column_scales(instance)) for solution in solutions])
    answer = coefs if instance.lams is not None else coefs[0]
    if instance.fit_intercept and instance.y.ndim == 1:
        answer = {"coef": answer, "intercept": np.squeeze([solution.intercept for solution in solutions])}
    solver = FunctionSolver(lambda **_: answer)
    solver.parameters = tuple("Y" if name == "y" and instance.y.ndim == 2 else name for name in instance.given())
    return solver


@pytest.mark.parametrize("slip", [lambda b: 0.9 * b, lambda b: b + 0.2 * np.sign(b)])
@pytest.mark.parametrize("instance", INSTANCES.values(), ids=INSTANCES)
def test_the_script_tells_wrong_from_right(instance, slip):
    wrong = solver_of(instance, slip)
    [failure] = replay(wrong, "optimal", Case(instance), Settings(loss=instance.loss)).failures
    script = {"__name__": "script"}
    exec(reproducer(failure.smallest, wrong, 1e-6), script)
    script["solve"] = solver_of(instance, lambda b: b).function
    script["reproduce"]()
    script["solve"] = wrong.function
    with pytest.raises(AssertionError):
        script["reproduce"]()


@pytest.mark.parametrize(
    ("body", "name", "error"),
    [
        ("X *= 2; return y", "inputs-unchanged", "X was changed"),
        ("return np.full(3, np.nan)", "well-formed", "are malformed"),
        ("return 1 / 0", "well-formed", "division by zero"),
    ],
)
def test_the_script_stands_without_the_solvers_file(tmp_path, body, name, error):
    file = tmp_path / "mine.py"
    file.write_text(
        f"import json\nimport numpy as np\ndef helper(X, y): {body}\nsolve = lambda X, y, lam: helper(X, y)\n"
    )
    solver = load_solver(f"{file}:solve", in_process=True)
    [failure] = replay(solver, name, Case(INSTANCES["lasso"])).failures
    script = reproducer(replace(failure.smallest, message="two\nlines"), solver, 1e-6)
    file.write_text(script)
    assert "json" not in script
    assert "lassoproof." not in script
    with pytest.raises((AssertionError, ZeroDivisionError), match=error):
        runpy.run_path(str(file), run_name="__main__")


def test_a_file_that_leans_on_a_neighbour_is_imported(tmp_path):
    (tmp_path / "a_neighbour.py").write_text("ANSWER = 42")
    (tmp_path / "mine.py").write_text("from a_neighbour import ANSWER\ndef solve(): return ANSWER")
    name, code = solver_code(load_solver(f"{tmp_path}/mine.py:solve", in_process=True))
    exec(code, script := {})
    assert "runpy" in code
    assert script[name]() == 42


@pytest.mark.parametrize("array", [np.asfortranarray(X / 3), (X / 3).astype(np.float32), X[:, ::2], np.array([np.inf])])
def test_literals_keep_digits_and_storage(array):
    assert arrays.encode(eval(python_literal(array))) == arrays.encode(array)


@pytest.mark.peers
@pytest.mark.skipif(not shutil.which("Rscript"), reason="it needs R")
@pytest.mark.parametrize("name", INSTANCES)
def test_a_solver_in_r_gets_a_script_in_r(name, tmp_path):
    instance, file = INSTANCES[name], tmp_path / "solver.R"

    def r_solver(slip):
        solver = solver_of(instance, slip)
        answer = solver.function()
        answer = answer if isinstance(answer, dict) else {"coef": answer}
        body = ", ".join(f"{key} = {r_literal(value)}" for key, value in answer.items())
        return f"serve(function({', '.join(set(solver.parameters) - {'read_only'})}) list({body}))"

    wrong, mended = r_solver(lambda b: 0.9 * b), r_solver(lambda b: b)
    file.write_text(f'source(Sys.getenv("LASSOPROOF_WORKER_R"))\n{wrong}\n')
    with load_solver(f"command:Rscript {file}") as solver:
        [failure] = replay(solver, "optimal", Case(instance), Settings(loss=instance.loss)).failures
        script = reproducer(failure.smallest, solver, 1e-6)
    for text, said in ((script, "the answer is not optimal"), (script.replace(wrong, mended), "")):
        file.write_text(text)
        run = subprocess.run(["Rscript", file], capture_output=True, text=True)
        assert (run.returncode, said in run.stderr) == (bool(said), True), run.stderr
