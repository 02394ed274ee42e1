"""Find the function that `module:function` or `file.py:function` names. A worker imports this file."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import operator
import os
import sys
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any


def import_function(target: str) -> Callable[..., Any]:
    """Raise an ImportError of one line, whatever goes wrong."""
    source, _, name = target.rpartition(":")
    try:
        module = import_file(Path(source).resolve()) if source.endswith(".py") else import_module(source)
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
        where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise ImportError(f"cannot import {source}: {type(error).__name__}: {error}{where}") from error
    try:
        function: Callable[..., Any] = operator.attrgetter(name)(module)
    except AttributeError:
        raise ImportError(f"{source} has no function named {name!r}") from None
    return function


def import_module(name: str) -> ModuleType:
    search_also(os.getcwd())
    return importlib.import_module(name)


@functools.cache
def import_file(path: Path) -> ModuleType:
    """Import a file under a name that clashes with no other module, and let it import its neighbours."""
    name = f"{path.stem}_{zlib.crc32(bytes(path)):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    if path.parent != Path(__file__).resolve().with_name("peers"):
        search_also(str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def search_also(folder: str) -> None:
    if folder not in sys.path:
        sys.path.insert(0, folder)


def target_of(function: Callable[..., Any]) -> str:
    """The inverse of `import_function`, or "" for a function that is not at the top of a file."""
    module, name = sys.modules.get(getattr(function, "__module__", "")), getattr(function, "__name__", "")
    file = getattr(module, "__file__", None)
    if module is None or file is None or getattr(module, name, None) is not function:
        return ""
    installed = "site-packages" in Path(file).parts or module.__name__.startswith("lassoproof.")
    return f"{module.__name__ if installed else file}:{name}"


def version_of(package: str) -> str:
    return str(getattr(sys.modules.get(package), "__version__", ""))
