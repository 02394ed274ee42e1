"""The part of a standalone script that defines the solver."""

import ast
import re
import shlex
import tokenize
from pathlib import Path

from lassoproof.adapters import Solver, WorkerSolver
from lassoproof.adapters.catalogue import COMMAND
from lassoproof.adapters.estimator import IMPORTS
from lassoproof.adapters.importing import split_target

MOST_LINES = 150

CALL_A_PROGRAM = '''\
import json
import os
import subprocess


def solve(**arguments):
    """One call of the program, by lassoproof's worker protocol."""

    def encode(value):
        if hasattr(value, "indptr"):
            parts = {{part: encode(getattr(value, part)) for part in ("data", "indices", "indptr")}}
            return {{"sparse": value.format, "shape": value.shape, **parts}}
        return {{"shape": value.shape, "dtype": value.dtype.name, "data": value.ravel().tolist()}}

    request = json.dumps({{"arguments": arguments}}, default=encode).replace("Infinity", '"inf"')
    request = request.replace('-"inf"', '"-inf"')
    environment = os.environ | {environment!r}
    printed = subprocess.check_output({command!r}, input=request + "\\n", text=True, env=environment)
    reply = json.loads(printed.rpartition("@lassoproof ")[2].splitlines()[0])
    assert reply["status"] == "answered", reply
    decode = lambda v: np.array(v["data"], float).reshape(v["shape"]) if isinstance(v, dict) else np.array(v, float)
    return {{name: decode(value) for name, value in reply["values"].items()}}'''


def solver_code(solver: Solver) -> tuple[str, str]:
    """The function's name, and code that defines it: its own source where that can stand alone."""
    if isinstance(solver, WorkerSolver) and solver.target.startswith(COMMAND):
        command = shlex.split(solver.target.removeprefix(COMMAND))
        return "solve", CALL_A_PROGRAM.format(command=command, environment=solver.environment)
    if not solver.target:
        return "solve", "solve = ...  # Put the solver here: it was not defined at the top of a file."
    source, name, keywords = split_target(solver.target)
    code = _definition(source, name.partition(".")[0])
    settings = ", ".join(f"{key}={value!r}" for key, value in keywords.items()).replace("=inf", "=float('inf')")
    if solver.wrapper:
        made = f"{name}({settings}) if isinstance({name}, type) else clone({name}).set_params({settings})"
        made = f"{name}({settings})" if name.rpartition(".")[2][0].isupper() else made
        return "solve", f"{code}\n{IMPORTS}\n\nestimator = {made}\n\n\n{solver.wrapper}"
    return (f"partial({name}, {settings})", f"{code}\nfrom functools import partial") if keywords else (name, code)


def _definition(source: str, name: str) -> str:
    if not source.endswith(".py"):
        return f"import sys\n\nsys.path.append('')\nfrom {source} import {name}"
    path = Path(source).resolve()
    by_path = f"sys.path.append({str(path.parent)!r})\n{name} = runpy.run_path({str(path)!r})[{name!r}]"
    return _excerpt(path, name) or f"import runpy\nimport sys\n\n{by_path}"


def r_source(solver: Solver) -> str:
    """The text of an R solver's file, less the line that loads the worker; or "" for any other solver."""
    words = shlex.split(solver.target.removeprefix(COMMAND)) if solver.target.startswith(COMMAND) else []
    path = Path(getattr(solver, "cwd", ""), words[-1]) if words and Path(words[0]).stem == "Rscript" else None
    text = path.read_text(encoding="utf-8") if path and path.is_file() else ""
    without_worker, found = re.subn(r"(?m)^source\(.*LASSOPROOF_WORKER_R.*\n", "", text)
    return without_worker.strip() if found else ""


def _excerpt(path: Path, name: str) -> str:
    """The statements of a file that `name` needs, or "" if they are long or lean on the file's neighbours."""
    with tokenize.open(path) as file:
        text = file.read()
    statements = [s for s in ast.parse(text).body if not _is_docstring(s) and "__name__" not in _used(s)]
    # What defines no name is there for its effect, which the solver may need.
    kept = {s for s in statements if not _defined(s) or name in _defined(s)}
    while needed := {s for s in statements if s not in kept and any(_defined(s) & _used(k) for k in kept)}:
        kept |= needed
    if any("__file__" in _used(s) or _imports_a_neighbour(s, path.parent) for s in kept):
        return ""
    lines, pieces = text.split("\n"), []
    for statement in filter(kept.__contains__, statements):
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        piece = "\n".join(lines[first - 1 : statement.end_lineno])
        pieces.append(f"\n\n{piece}" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else piece)
    code = "\n".join(dict.fromkeys(pieces)).lstrip()
    return code if code.count("\n") < MOST_LINES else ""


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _used(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _defined(node: ast.AST) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]} - {"*", "annotations"}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    # A loop or a `with` sets names in passing, but runs for its effect.
    return set() if isinstance(node, ast.For | ast.With) else set().union(*map(_defined, ast.iter_child_nodes(node)))


def _imports_a_neighbour(statement: ast.stmt, folder: Path) -> bool:
    nodes = list(ast.walk(statement))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    tops = {module.partition(".")[0] for module in modules}
    return any(entry.name.partition(".")[0] in tops for entry in folder.iterdir())
