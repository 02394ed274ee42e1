"""Each property as a pytest test: `test_solver = property_tests(solve)`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lassoproof.adapters import Solver
from lassoproof.properties.checks import PROPERTIES
from lassoproof.properties.diagnosis.describe import as_text, details, headline
from lassoproof.properties.diagnosis.known import entry_of
from lassoproof.properties.engine.runner import Solve
from lassoproof.properties.own_solvers import resolve
from lassoproof.properties.project import read_project
from lassoproof.properties.project_run import ProjectRun, run_for_project
from lassoproof.properties.storage.baseline import read_baseline

STALENESS, BASELINE = "known-failures-are-current", "no-worse-than-the-baseline"


def property_tests(
    solve: Solve | None = None, *, baseline: str | Path | None = None, **overrides: Any
) -> Callable[..., None]:
    """Make a pytest test for each property. The tests that are selected share one run of `verify`.

    Parameters
    ----------
    solve : callable, estimator or str, optional
        As for `verify`. By default it is the `solver` of [tool.lassoproof] in the nearest pyproject.toml.
    baseline : path, optional
        A file from `lassoproof verify --save-baseline`. By default it is the project's `baseline`, if it has one.
    **overrides
        Fields of `Settings`, in place of the project's.

    Returns
    -------
    callable
        A test function. Assign it to a name that starts with `test`.

    Raises
    ------
    ValueError
        If no solver is given or set, or a setting or the baseline is invalid.

    Examples
    --------
    >>> from sklearn.linear_model import Lasso
    >>> test_lasso = property_tests(Lasso(tol=1e-12, max_iter=100_000))
    """
    import pytest

    project = read_project()
    before = read_baseline(Path(file)) if (file := baseline or project.baseline) else None
    settings = replace(project.settings, **{"jobs": 1, **({"seed": before.seed} if before else {}), **overrides})
    chosen = project.solver if solve is None else solve
    if chosen is None:
        raise ValueError("give property_tests a solver, or set `solver` in [tool.lassoproof]")
    names = [
        *(settings.properties or PROPERTIES),
        *[STALENESS] * bool(settings.known_failures),
        *[BASELINE] * bool(before),
    ]

    @cache
    def run(selected: frozenset[str]) -> tuple[Solver, ProjectRun]:
        # Only a search with every property can show that nothing matches an entry, or that nothing got worse.
        whole = selected & {STALENESS, BASELINE}
        narrowed = settings if whole else replace(settings, properties=[name for name in names if name in selected])
        options = {"python": project.python, "in_process": not project.python, "time_limit": project.time_limit}
        with resolve(chosen, **options) as solver:
            done = run_for_project(solver, narrowed, project.failures, before)
        if done.report.interrupted:
            raise KeyboardInterrupt
        return solver, done

    @pytest.mark.parametrize("name", names)
    def test(name: str, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        items: list[Any] = [item for item in request.session.items if getattr(item, "function", None) is test]
        selected = frozenset([name, *(item.callspec.params["name"] for item in items)])
        solver, done = run(selected)
        print(*done.report.scope, sep="\n")
        if name == STALENESS:
            for key in done.report.stale:
                warnings.warn(f"the known failure {key!r} was not seen: remove it if it is fixed", stacklevel=1)
        elif name == BASELINE:
            if worse := [f"{aspect}: {text}" for aspect, text in done.regressions.items() if text]:
                pytest.fail("\n".join(worse), pytrace=False)
        else:
            _conclude(name, selected, solver, done)

    return test


def _conclude(name: str, selected: frozenset[str], solver: Solver, done: ProjectRun) -> None:
    """Fail, xfail or skip as the property did. A fault is printed whole under the first test that meets it."""
    import pytest

    __tracebackhide__ = True
    report = done.report
    own, texts = [failure for failure in report.failures if name in failure.properties], []
    for failure in (failure for failure in own if failure.fatal):
        first = next(other for other in failure.properties if other in selected)
        rows = [*details(failure, solver, report.settings), ("saved as", str(done.paths.get(failure.key, "nothing")))]
        texts.append(as_text(failure, rows) if name == first else f"{headline(failure)}, as shown under [{first}]")
    if texts:
        pytest.fail("\n\n".join(texts), pytrace=False)
    result = next(result for result in report.results if result.name == name)
    if result.status == "known":
        pytest.xfail("; ".join(dict.fromkeys(entry_of(report.settings, f.known).reason for f in own if f.known)))
    if result.status == "skipped":
        pytest.skip(result.reason)
