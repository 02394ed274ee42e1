"""Findings in words and aligned numbers, which every report shows alike."""

import textwrap
from typing import Any

import numpy as np

from lassoproof.adapters import Instance, Solver, arrays
from lassoproof.properties.judging.findings import EXCUSED, KINDS, Example, Failure

MOST_SHOWN = 80  # entries of an array
WIDTH = 100


def printable(text: str) -> str:
    """Text from a solver, with nothing in it that a terminal would obey or XML would refuse."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def headline(failure: Failure) -> str:
    cause = failure.smallest.cause if failure.kind in ("wrong", "announced") else ""
    details = ", ".join(filter(None, [failure.form * (failure.form != "penalised"), cause]))
    return f"{failure.smallest.property}: {KINDS[failure.kind]}" + f" ({details})" * bool(details)


def standing(failure: Failure) -> str:
    return (
        "known"
        if failure.known
        else "noted"
        if not failure.fatal
        else "error"
        if failure.kind == "our-fault"
        else "failed"
    )


def details(failure: Failure, solver: Solver, reason: str = "") -> list[tuple[str, str]]:
    """A failure as labelled rows. `reason` is the user's own, for a known one."""
    example, worst = failure.smallest, failure.worst
    rows = [
        ("known as", f"{failure.known}: {reason}" * bool(failure.known)),
        ("what", example.message),
        ("hint", failure.hint or ""),
        ("seen on", ", ".join(f"{count} {family}" for family, count in failure.families.items())),
        ("seen by", ", ".join(failure.properties)),
        *_call(example, solver),
    ]
    if worst.instance and worst.error > example.error and np.isfinite(worst.error):
        n, p = worst.instance.X.shape
        rows += [("worst case", f"an error of {worst.error:.3g}, on an instance of {n} × {p} ({worst.case.family})")]
    if failure.kind == "time-out":
        rows += [("note", "if the solver is only slow, or compiles on its first call, raise --time-limit")]
    if failure.kind in EXCUSED and not (failure.fatal or failure.known):
        rows += [("note", "the solver said so itself, so this fails only a strict run")]
    return [(label, printable(text)) for label, text in rows if text]


def as_text(failure: Failure, rows: list[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in rows) + 2
    lines = [f"  {label:{width}}" + textwrap.indent(text, " " * (width + 2))[width + 2 :] for label, text in rows]
    return "\n".join([headline(failure), *lines])


def _call(example: Example, solver: Solver) -> list[tuple[str, str]]:
    rows = _inputs(example.instance, solver) if example.instance else []
    if outcome := example.outcome:
        rows += [("returned" if name == "coef" else name, _show(value)) for name, value in outcome.values.items()]
        rows += [("it said", "\n".join(outcome.warnings[:2]))]
    if (evidence := example.evidence) and evidence.better is not None:
        at = f" at lam = {evidence.lam}" * (evidence.lam is not None)
        rows += [
            ("better", _show(evidence.better)),
            (
                "objective",
                f"{evidence.objective:.12g} as returned{at}, {evidence.better_objective:.12g} at the better point",
            ),
        ]
    trace = example.details or (example.outcome.details if example.outcome and example.kind != "refused" else "")
    return [*rows, ("traceback", "\n".join(trace.strip().splitlines()[-12:]))]


def _inputs(instance: Instance, solver: Solver) -> list[tuple[str, str]]:
    X = instance.X
    storage = (
        [X.format]
        if arrays.is_sparse(X)
        else {"F": ["Fortran order"], "strided": ["strided"]}.get(arrays.order_of(X), [])
    )
    storage += [str(X.dtype)] * (X.dtype != np.float64)
    arguments = instance.arguments(solver.parameters, solver.required)
    shown = [(name, _show(value, exact=True)) for name, value in arguments.items() if value is not None]
    return [("input", ", ".join([f"{X.shape[0]} × {X.shape[1]}", *storage])), *shown]


def _show(value: Any, exact: bool = False) -> str:
    """Inputs are shown exactly, since 1 and 1 + 1e-9 may be the whole point."""
    if arrays.is_sparse(value):
        return _show(value.toarray(), exact) if np.prod(value.shape) <= MOST_SHOWN else f"{value.nnz} stored entries"

    def number(x: Any) -> str:
        return str(x).removesuffix(".0") if exact else f"{x + 0.0:.8g}"

    array = np.asarray(value)
    width = max(map(len, map(number, array.flat[:MOST_SHOWN]))) if array.ndim == 2 and array.size else 0
    return np.array2string(
        array, WIDTH, separator=", ", threshold=MOST_SHOWN, formatter={"all": lambda x: number(x).rjust(width)}
    )
