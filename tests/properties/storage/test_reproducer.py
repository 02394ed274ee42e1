"""A standalone script must fail on the solver at fault, and pass on a right one."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from lassoproof import reference
from lassoproof.adapters import FunctionSolver, Instance, arrays, load_solver
from lassoproof.properties import Case, replay
from lassoproof.properties.posing import problems_of
from lassoproof.properties.storage.reproducer import literal, reproducer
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
    "scaled": Instance(X, y, lam0=0.3),
    "score": Instance(X, a=np.array([1.0, -2, 0.5]), lam=0.01),
}


def solver_of(instance, slip):
    answers = np.array([slip(reference.solve(problem).coef) for problem in problems_of(instance)])
    answer = answers if instance.lams is not None else answers[0]
    answer = {"coef": answer[:-1], "intercept": answer[-1]} if instance.fit_intercept else answer
    solver = FunctionSolver(lambda **_: answer)
    solver.parameters = tuple("Y" if name == "y" and instance.y.ndim == 2 else name for name in instance.given())
    return solver


@pytest.mark.parametrize("slip", [lambda b: 0.9 * b, lambda b: b + 0.2 * np.sign(b)])
@pytest.mark.parametrize("instance", INSTANCES.values(), ids=INSTANCES)
def test_the_script_tells_wrong_from_right(instance, slip):
    wrong = solver_of(instance, slip)
    [failure] = replay(wrong, "optimal", Case(instance)).failures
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
        ("return np.full(3, np.nan)", "well-formed", "^$"),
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
    assert arrays.encode(eval(literal(array))) == arrays.encode(array)
