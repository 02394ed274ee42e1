"""Reading what `fit --json` saved."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lassoproof.arrays import Floats
from lassoproof.cli.readers.common import FORMAT_VERSION
from lassoproof.cli.readers.reader import naming
from lassoproof.inference.encoding import Encoding
from lassoproof.losses import LOSSES
from lassoproof.validation import as_shaped

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
BASELINE_NOTE = re.compile(rf"Column ({QUOTED}) holds categories, each compared with ({QUOTED})\.")


@dataclass(frozen=True)
class SavedFit:
    target: str
    loss: str
    classes: list[str] | None
    offset: str | None  # the name of its column
    encoding: Encoding
    intercept: float
    coef: Floats


def read(path: Path) -> SavedFit:
    with naming(path):
        try:
            return _built(json.loads(path.read_text(encoding="utf-8-sig")))
        except (AttributeError, KeyError, RecursionError, SyntaxError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"it cannot be read as the result of `lassoproof fit --json`: {cause}") from error


def _built(record: dict[str, Any]) -> SavedFit:
    if (version := record["format_version"]) != FORMAT_VERSION:
        raise ValueError(f"it has format version {version}, and this release reads version {FORMAT_VERSION}")
    names = [row["name"] for row in record["coefficients"]]
    values = [record["intercept"], *(row["coef"] for row in record["coefficients"])]
    solved = as_shaped("the coefficients", values, (len(values),))
    loss, classes = record.get("loss", "squared"), record.get("classes")
    if loss not in LOSSES or len(classes or []) != 2 * (loss == "logistic"):
        raise ValueError(f"it has the loss {loss!r} with the classes {classes}")

    categories = record["categories"] if "categories" in record else _from_notes(record["notes"], names)
    source = {f"{name}={category}": name for name, found in categories.items() for category in found[1:]}
    encoding = Encoding(
        {source.get(name, name): categories[source[name]] if name in source else None for name in names}
    )
    if not names or encoding.names != names:
        raise ValueError("its coefficients do not match its columns")
    return SavedFit(record["target"], loss, classes, record.get("offset"), encoding, solved[0], solved[1:])


def _from_notes(notes: list[str], names: list[str]) -> dict[str, list[str]]:
    """Release 0.1.0 names a column's baseline only in a note, and its other categories in the coefficients."""
    found = filter(None, map(BASELINE_NOTE.fullmatch, notes))
    baselines = {ast.literal_eval(note[1]): ast.literal_eval(note[2]) for note in found}
    categories = {source: [baseline] for source, baseline in baselines.items()}
    for name in names:
        if sources := [source for source in baselines if name.startswith(f"{source}=")]:
            source = max(sources, key=len)
            categories[source].append(name.removeprefix(f"{source}="))
    return categories
