"""A script that shows one failure with the solver alone, for a bug report. It is in R for a solver in R."""

import textwrap

import numpy as np

from lassoproof import ScoreProblem
from lassoproof.adapters import Instance, Solver, arrays
from lassoproof.adapters.worker import TIME_LIMIT
from lassoproof.properties.diagnosis.describe import printable
from lassoproof.properties.judging.findings import Evidence, Example
from lassoproof.properties.losses import LOSS_FACTS
from lassoproof.properties.posing import column_scales, last_problem, tuned_to
from lassoproof.properties.storage.languages import PYTHON, Language, R
from lassoproof.properties.storage.reproducer_solver import r_source, solver_code

PYTHON_SCRIPT = """\
{header}
{code}
{imports}

def reproduce():
{body}


if __name__ == "__main__":
    reproduce()
"""
R_SCRIPT = """\
{header}
serve <- function(solve, ...) solver <<- solve
{code}

{body}
"""


def suffix_for(solver: Solver) -> str:
    return (R if r_source(solver) else PYTHON).suffix


def reproducer(example: Example, solver: Solver, tolerance: float) -> str:
    """The script, or "" for a failure that no single call shows."""
    instance = example.instance
    if instance is None:
        return ""
    language = R if (code := r_source(solver)) else PYTHON
    name, code = ("solver", code) if code else solver_code(solver)
    arguments = instance.arguments(solver.parameters, solver.required)
    title = printable(f"{solver.name} {solver.version}".strip() + f": {example.message}")
    header = textwrap.fill(title, 110, initial_indent="# ", subsequent_indent="# ")
    lines = [f"{key} = {language.literal(value)}" for key, value in arguments.items()]
    call = [f"answer = {name}({', '.join(f'{key}={key}' for key in arguments)})"]
    call += [language.show.format('"returned:", answer')]
    checks = _checks(example, instance, tolerance, language)
    if language is R:
        limit = [f"setTimeLimit(elapsed = {getattr(solver, 'time_limit', TIME_LIMIT)})"] * (example.kind == "time-out")
        return R_SCRIPT.format(header=header, code=code, body="\n".join([*lines, *limit, *call, *checks]))

    imports = ["import numpy as np", *["import scipy.sparse"] * arrays.is_sparse(instance.X)]
    changed = example.outcome.changed if example.outcome else ()
    lines += [f"{key}_before = {key}.copy()" for key in changed]
    for key, value in arguments.items():
        lines += [f"{key}{'.data' * arrays.is_sparse(value)}.setflags(write=False)"] * (not arrays.is_writeable(value))
    if example.kind == "time-out":
        imports.insert(0, "import faulthandler")
        lines += [f"faulthandler.dump_traceback_later({getattr(solver, 'time_limit', TIME_LIMIT)}, exit=True)"]
    call += [f'assert ({key} != {key}_before).sum() == 0, "{key} was changed in place"' for key in changed]
    return PYTHON_SCRIPT.format(
        header=header,
        code=code,
        imports="".join(f"{line}\n" for line in imports if line not in code.splitlines()),
        body=textwrap.indent("\n".join([*lines, *call, *checks]), "    "),
    )


def _checks(example: Example, instance: Instance, tolerance: float, language: Language) -> list[str]:
    """Assertions that fail until the solver is mended. A crash, a hang or a refusal needs none."""
    if evidence := example.evidence:
        return [*language.preamble, *_comparison(instance, evidence, min(tolerance, evidence.error / 2), language)]
    if example.kind == "violation":
        return ["# This is the last call that the property made. `lassoproof replay` checks the whole of it."]
    if example.kind not in ("malformed", "announced"):
        return []
    row = (instance.X.shape[1], *np.shape(instance.y)[1:])  # type: ignore[arg-type]
    shape = row if instance.lams is None else (len(instance.lams), *row)
    finite = f"abs(sum({language.returned.format('intercept', 0)})) < 1e300"
    return [
        *language.preamble,
        language.require.format(language.has_shape(shape), "the coefficients are malformed"),
        *[language.require.format(finite, "the intercept is not finite")] * instance.fit_intercept,
    ]


def _comparison(instance: Instance, evidence: Evidence, tolerance: float, language: Language) -> list[str]:
    """The constraints at the answer, and then the objective there and at the better point."""
    literal, require, lines = language.literal, language.require.format, []
    # A solver that returns no intercept gets the better of two: the best for this answer, and for a right one.
    guesses = [evidence.best_intercept, evidence.better_intercept] if evidence.best_intercept is not None else []
    intercepts = [f"({language.returned.format('intercept', literal(guess))})" for guess in guesses]
    if instance.lams is not None and evidence.lam is not None:
        number, count = instance.lams.tolist().index(evidence.lam), len(instance.lams)
        lines += [f"lam = {literal(evidence.lam)}", f"coef = {language.row(number, 'coef')}"]
        rows = [literal(np.array([guess] * count)) for guess in guesses]
        intercepts = [language.row(number, f"({language.returned.format('intercept', row)})") for row in rows]
        instance = tuned_to(instance, evidence.lam)
    problem = last_problem(instance)
    lines += [f"coef = coef.reshape({problem.coef_shape})"] * (language is PYTHON)
    lines += _penalty(instance, language)
    if isinstance(problem, ScoreProblem):
        lines += [f"y = {language.product.format('X', literal(problem.u))}"]
        lines += [
            require(
                f"abs(sum(a * coef)) <= {tolerance:.3g} * (1 + sum(abs(a * coef)))", "the answer is not orthogonal to a"
            )
        ]
    if instance.radius is not None:
        lines += [require(f"penalty(coef) * (1 - {tolerance:.3g}) <= radius", "the penalty is past the radius")]
    for name, sign, bound in (("lower", "-", instance.lower), ("upper", "", instance.upper)):
        if (bound := np.zeros(problem.p) if name == "lower" and instance.positive else bound) is not None:
            within = f"max({sign}(coef - {literal(bound)})) <= {tolerance:.3g} * max(abs(coef))"
            lines += [require(within, f"a coefficient is past its {name} bound")]
    if evidence.better is None:
        return lines
    better = (
        "objective(better, " + literal(0.0 if evidence.better_intercept is None else evidence.better_intercept) + ")"
    )
    returned = f"min({', '.join(f'objective(coef, {c})' for c in intercepts)})" if intercepts else "objective(coef, 0)"
    return [
        *lines,
        *_objective(instance, language),
        f"better = {literal(evidence.better)}",
        f"as_returned = {returned}",
        f"at_better = {better}",
        language.show.format('"objective:", as_returned, "but", at_better, "at", better'),
        require(
            f"as_returned <= at_better + {tolerance * (problem.objective_at_zero or 1):.3g}",
            "the answer is not optimal",
        ),
    ]


def _penalty(instance: Instance, language: Language) -> list[str]:
    """Defines `penalty`, of which the objective takes lam times."""
    penalty, literal, function = last_problem(instance).penalty, language.literal, language.function.format
    alpha, tau = instance.l1_ratio, instance.sparse_ratio
    if penalty.q == 1 and (penalty.weights == 1).all() and alpha == 1:
        return [f"penalty = {function('b', 'sum(abs(b))')}"]
    peak = "max(abs(v))"
    term = "w * " + (
        peak if penalty.q == np.inf else f"{peak} * sum((abs(v) / {peak}) ** {penalty.q}) ** (1 / {penalty.q})"
    )
    term = f"{1 - tau} * {term} + {tau} * (w > 0) * sum(abs(v))" if tau else term
    term = f"{alpha} * ({term}) + {1 - alpha} * w * sum(v**2) / 2" if alpha < 1 else term
    return [
        f"group = {literal(penalty.index)}",
        f"group_weights = {literal(penalty.weights)}",
        f"penalty = {function('b', language.over_groups.format(term))}",
    ]


def _objective(instance: Instance, language: Language) -> list[str]:
    """Defines `objective`, of the coefficients and the intercept."""
    literal, function, n = language.literal, language.function.format, instance.X.shape[0]
    several = np.ndim(instance.y) == 2  # type: ignore[arg-type]
    constant = f"rep(constant, each = {n})" if language is R and several else "constant"
    eta = f"{language.product.format('X', 'b')} + {constant}" + " + offset" * (instance.offset is not None)
    losses = f"loss({'Y' if several else 'y'}, {eta})"
    mean = (
        f"sum({losses}) / {n}"
        if instance.sample_weight is None
        else f"sum(sample_weight * {losses}) / sum(sample_weight)"
    )
    penalised = f"penalty({f'b * {literal(column_scales(instance))}' if instance.standardize else 'b'})"
    whole = f"(2 * {mean}) ** 0.5 + lam0 * {penalised}" if instance.lam0 is not None else f"{mean} + lam * {penalised}"
    return [
        f"loss = {function('y, eta', LOSS_FACTS[instance.loss].formula)}",
        f"objective = {function('b, constant', mean if instance.radius is not None else whole)}",
    ]
