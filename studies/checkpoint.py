"""Finished draws on disk, so that an interrupted study resumes. JSON lines: a header, then one line a draw."""

import json
import os
import re
from pathlib import Path

from lassoproof.studies.declaration import Row

FORMAT = 1

Finished = dict[tuple[int, int], list[Row]]  # by cell and run


def resume(path: Path, settings: Row) -> Finished:
    """The draws that `path` holds. A new file is started, and one made under other settings is refused."""
    header = json.dumps({"format": FORMAT, **settings}).encode()
    if not path.exists() or not path.stat().st_size:
        path.write_bytes(header + b"\n")
    *lines, unfinished = path.read_bytes().split(b"\n")
    if not lines or _without_release(lines[0]) != _without_release(header):
        raise ValueError(f"{path} is not a checkpoint of this study, size and seed: move it to start again")
    try:
        finished = {(draw["cell"], draw["run"]): draw["rows"] for draw in map(json.loads, lines[1:])}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"the checkpoint {path} is damaged: move it to start again") from error
    os.truncate(path, path.stat().st_size - len(unfinished))  # a kill can leave half a line
    return finished


def append(path: Path, cell: int, run: int, rows: list[Row]) -> None:
    with path.open("a") as file:
        file.write(json.dumps({"cell": cell, "run": run, "rows": rows}) + "\n")


def _without_release(header: bytes) -> bytes:
    """The header says which release began the file. Any later one may go on with it."""
    return re.sub(rb'"version": "[^"]*"', b"", header)
