"""A script that shows one failure with NumPy and the solver alone, for a bug report."""

import textwrap
from typing import Any

import numpy as np

from lassoproof import ConstrainedProblem, ScoreProblem
from lassoproof.adapters import Instance, Solver, arrays
from lassoproof.adapters.worker import TIME_LIMIT
from lassoproof.properties.diagnosis.describe import printable
from lassoproof.properties.judging.findings import Evidence, Example
from lassoproof.properties.posing import problems_of, tuned_to
from lassoproof.properties.storage.reproducer_solver import solver_code

SCRIPT = """\
{header}
{code}

{imports}

def reproduce():
{body}


if __name__ == "__main__":
    reproduce()
"""


def reproducer(example: Example, solver: Solver, tolerance: float) -> str:
    """The script, or "" for a failure that no single call shows."""
    instance = example.instance
    if instance is None:
        return ""
    arguments = instance.arguments(solver.parameters, solver.required)
    name, code = solver_code(solver)
    imports = ["import numpy as np", *["import scipy.sparse"] * arrays.is_sparse(instance.X)]
    changed = example.outcome.changed if example.outcome else ()
    lines = [f"{key} = {literal(value)}" for key, value in arguments.items()]
    lines += [f"{key}_before = {key}.copy()" for key in changed]
    if example.kind == "time-out":
        imports.insert(0, "import faulthandler")
        lines += [f"faulthandler.dump_traceback_later({getattr(solver, 'time_limit', TIME_LIMIT)}, exit=True)"]
    lines += [f"answer = {name}({', '.join(f'{key}={key}' for key in arguments)})", 'print("returned:", answer)']
    lines += [f'assert ({key} != {key}_before).sum() == 0, "{key} was changed in place"' for key in changed]
    title = printable(f"{solver.name} {solver.version}".strip() + f": {example.message}")
    return SCRIPT.format(
        header=textwrap.fill(title, 110, initial_indent="# ", subsequent_indent="# "),
        code=code,
        imports="".join(f"{line}\n" for line in imports if line not in code.splitlines()),
        body=textwrap.indent("\n".join([*lines, *_checks(example, instance, tolerance)]), "    "),
    )


def _checks(example: Example, instance: Instance, tolerance: float) -> list[str]:
    """Assertions that fail until the solver is mended. A crash, a hang or a refusal needs none."""
    coef = 'coef = np.asarray(answer["coef"] if isinstance(answer, dict) else answer, dtype=float)'
    if example.evidence:
        return [coef, *_comparison(instance, example.evidence, min(tolerance, example.evidence.error / 2))]
    if example.kind == "violation":
        return ["# This is the last call that the property made. `lassoproof replay` checks the whole of it."]
    if example.kind not in ("malformed", "announced"):
        return []
    row = (instance.X.shape[1], *np.shape(instance.y)[1:])  # type: ignore[arg-type]
    shape = row if instance.lams is None else (len(instance.lams), *row)
    return [coef, f"assert coef.shape == {shape} and np.isfinite(coef).all()"]


def _comparison(instance: Instance, evidence: Evidence, tolerance: float) -> list[str]:
    """The objective in NumPy, at the answer and at the better point."""
    lines, row = [], ""
    y = "Y" if instance.y is not None and instance.y.ndim == 2 else "y"
    if instance.lams is not None and evidence.lam is not None:
        row = f"[{instance.lams.tolist().index(evidence.lam)}]"
        lines += [f"lam, coef = lams{row}, coef{row}"]
        instance = tuned_to(instance, evidence.lam)
    problem = problems_of(instance)[0]
    fitted = "X @ b"
    if instance.fit_intercept:
        fitted = "X @ b[:-1] - b[-1]"
        best = f"np.mean({y} - X @ coef, axis=0)"
        lines += [
            f'intercept = answer["intercept"]{row} if isinstance(answer, dict) and "intercept" in answer else {best}',
            "coef = np.concatenate([coef, np.reshape(intercept, (1, *coef.shape[1:]))])",
        ]
    if isinstance(problem, ScoreProblem):
        lines += [f"y = X @ np.eye(len(a))[{problem.j}] / a[{problem.j}]"]
    penalty = problem.penalty
    if penalty.q == 1 and (penalty.weights == 1).all():
        lines += ["penalty = lambda b: np.abs(b).sum()"]
    else:
        lines += [
            f"group, w, order = {literal(penalty.index)}, {literal(penalty.weights)}, {literal(penalty.q)}",
            "norm = lambda v: np.abs(v).max() * np.linalg.norm(v.ravel() / np.abs(v).max(), order)",
            "penalty = lambda b: sum(w[j] * norm(b[group == j]) for j in range(len(w)) if b[group == j].any())",
        ]
    mean_square = f"np.sum(({y} - {fitted}) ** 2) / len({y})"
    if isinstance(problem, ConstrainedProblem):
        objective = f"{mean_square} / 2"
        lines += [f'assert penalty(coef) * (1 - {tolerance:.3g}) <= radius, "the penalty is past the radius"']
    else:
        objective = f"np.sqrt({mean_square}) + lam0" if problem.scaled else f"{mean_square} / 2 + lam"
        objective += " * penalty(b)"
    if isinstance(problem, ScoreProblem):
        lines += [f'assert abs(a @ coef) <= {tolerance:.3g} * max(1, np.abs(a * coef).sum()), "a @ coef is not 0"']
    if evidence.better is None:
        return lines
    return [
        *lines,
        f"objective = lambda b: {objective}",
        f"better = {literal(evidence.better)}",
        'print("objective:", objective(coef), "but", objective(better), "at", better)',
        f"assert objective(coef) <= objective(better) + {tolerance:.3g} * (objective(0 * better) or 1)",
    ]


def literal(value: Any) -> str:
    """Python for a value, with its exact digits, dtype and storage."""
    if arrays.is_sparse(value):
        parts = ", ".join(literal(getattr(value, part)) for part in arrays.SPARSE_PARTS)
        return f"scipy.sparse.{type(value).__name__}(({parts}), shape={value.shape})"
    if not isinstance(value, np.ndarray):
        return repr(np.asarray(value).tolist()).replace("inf", "np.inf")
    order = arrays.order_of(value)
    options = f", dtype=np.{value.dtype}" * (value.dtype not in (np.float64, np.int64)) + ', order="F"' * (order == "F")
    array = f"np.array({value.tolist()!r}{options})".replace("inf", "np.inf")
    return f"np.repeat({array}, 2, axis=-1)[..., ::2]" if order == "strided" else array
