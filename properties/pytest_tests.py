"""Each property as a pytest test: `test_solver = property_tests(solve)`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lassoproof.properties.checks import PROPERTIES
from lassoproof.properties.diagnosis.describe import as_text, details
from lassoproof.properties.engine.runner import Solve, verify
from lassoproof.properties.own_solvers import resolve
from lassoproof.properties.project import read_project
from lassoproof.properties.storage.failures import FailureStore

STALENESS = "known-failures-are-current"


def property_tests(solve: Solve | None = None, **overrides: Any) -> Callable[..., None]:
    """A test function with one case for each property. Assign it to a name that starts with `test`.

    The solver and the settings default to those in [tool.lassoproof]; keywords are fields of `Settings`.
    """
    import pytest

    project = read_project()
    settings = replace(project.settings, **{"jobs": 1, **overrides})
    chosen = solve or project.solver
    if chosen is None:
        raise ValueError("give property_tests a solver, or set `solver` in [tool.lassoproof]")
    names = [*(settings.properties or PROPERTIES), *([STALENESS] if settings.known_failures else [])]

    @pytest.mark.parametrize("name", names)
    def test(name: str) -> None:
        __tracebackhide__ = True
        with resolve(
            chosen, python=project.python, in_process=not project.python, time_limit=project.time_limit
        ) as solver:
            store = FailureStore(project.failures, solver, settings.tolerance)
            if name == STALENESS:
                # Only a search with every property can show that nothing matches an entry.
                for key in verify(solver, settings, saved=store.cases(), shrink=False).stale:
                    warnings.warn(f"the known failure {key!r} was not seen: remove it if it is fixed", stacklevel=1)
                return
            report = verify(solver, settings, saved=store.cases(), on_event=store, properties=[name])
        if fatal := [failure for failure in report.failures if failure.fatal]:
            texts = [
                as_text(f, [*details(f, solver), ("saved as", str(store.paths.get(f.key, "nothing")))]) for f in fatal
            ]
            pytest.fail("\n\n".join(texts), pytrace=False)
        [result] = report.results
        if result.status == "known":
            pytest.xfail("; ".join(dict.fromkeys(settings.known_failures[f.known] for f in report.failures if f.known)))
        if result.status == "skipped":
            pytest.skip(result.reason)

    return test
