"""The project's own rules: what `help()` shows of each public name, the size of folders, and one name for one thing."""

import ast
import doctest
import inspect
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ["adapters", "benchmarks", "fast", "inference", "properties", "reference", "studies"]
SOURCES = [
    path for top in ("core", "cli", *PACKAGES) for path in (ROOT / top).rglob("*") if path.suffix in (".py", ".R")
]
#: Public by being shown in the manual, though in no `__all__`.
SHOWN = {
    "properties.registry": ["holds"],
    "cli.cluster": ["workers"],
    "inference.scenarios": ["Scenario"],
    "inference.paper": [
        *("lasso_level", "Direction", "Fit", "known_estimate", "plug_in_estimate", "score_problem", "score_estimate"),
        *("nodewise_estimates", "pivot", "t_statistic", "remainder"),
    ],
}
MODULES = {name: import_module(f"lassoproof.{name}".rstrip(".")) for name in ("", *PACKAGES, *SHOWN)}
PUBLIC = {
    f"{package}.{name}".lstrip("."): thing
    for package, module in MODULES.items()
    for name in SHOWN.get(package) or module.__all__
    if inspect.isclass(thing := getattr(module, name)) or inspect.isfunction(inspect.unwrap(thing))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_help_gives_parameters_result_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    thing = PUBLIC[name]
    text = inspect.getdoc(thing) or ""
    sections = set(re.findall(r"^(\w+)\n-+$", text, re.M))
    assert "Examples" in sections
    if not inspect.isclass(thing):
        assert sections & {"Returns", "Yields"}
        assert [key for key in inspect.signature(thing).parameters if not re.search(rf"\b{key}\b", text)] == []
    elif not issubclass(thing, Exception):
        assert sections & {"Parameters", "Attributes"}
        members = [key for key in vars(thing) if key[0] != "_" and inspect.isfunction(getattr(thing, key))]
        members = [key for key in members if key not in getattr(thing, "__annotations__", {})]
        assert [key for key in members if not inspect.getdoc(getattr(thing, key))] == []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(thing, name):
        runner.run(test)
    assert (runner.failures, runner.tries > 0) == (0, True)


def test_no_folder_has_over_16_source_files():
    assert [folder for folder, count in Counter(path.parent for path in SOURCES).items() if count > 16] == []


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES if path.suffix == ".py"]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
