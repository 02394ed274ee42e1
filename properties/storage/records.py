"""The files that users keep: JSON that names its format and version, written whole or not at all."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lassoproof.adapters import Instance, arrays
from lassoproof.files import write_text
from lassoproof.properties.generation.case import Case
from lassoproof.properties.posing import problems_of

T = TypeVar("T")

VERSION = 1


def write_record(path: Path, kind: str, record: dict[str, Any]) -> None:
    """One line for each key, which keeps arrays compact and differences readable."""
    entries = {"format": f"lassoproof {kind}", "version": VERSION, **record}
    lines = [f" {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in entries.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_record(path: Path, kind: str, build: Callable[[Any], T]) -> T:
    """What `build` makes of the record in a file, or a ValueError that names the file."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if not isinstance(record, dict) or record.get("format") != f"lassoproof {kind}":
            raise ValueError(f'it lacks "format": "lassoproof {kind}"')
        if record["version"] != VERSION:
            raise ValueError(f"it has format version {record['version']}, and this release reads version {VERSION}")
        return build(record)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read {path} as a {kind}: {cause}") from None


def encode_case(case: Case) -> dict[str, Any]:
    instance = case.instance and {name: arrays.encode(value) for name, value in case.instance.given().items()}
    extras = {name: arrays.encode(value) for name, value in case.extras.items()}
    return {"family": case.family, "instance": instance, "extras": extras}


def decode_case(record: Any) -> Case:
    instance = None
    if record["instance"] is not None:
        instance = Instance(**{name: arrays.decode(value) for name, value in record["instance"].items()})
        if all(tuning is None for tuning in (instance.lam, instance.lams, instance.lam0, instance.radius)):
            raise KeyError("lam")
        problems_of(instance)  # to refuse arrays that pose no problem
    return Case(instance, record["family"], {name: arrays.decode(value) for name, value in record["extras"].items()})
