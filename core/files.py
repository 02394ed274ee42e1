"""The one writer of output files. A write that fails leaves the earlier file as it was, and names the file."""

import os
import shutil
import uuid
from pathlib import Path

STREAMS = ("/dev/std", "/dev/fd/", "/proc/")  # names of files that are already open


def check_writable(path: Path, option: str) -> None:
    """Refuse a path before the work is done, rather than after it."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{option} {path} must name a file in a folder that exists")
    needed = [path] * path.exists() + [path.resolve().parent] * (not _is_stream(path))
    if refused := [place for place in needed if not os.access(place, os.W_OK)]:
        raise ValueError(f"{option} {path}: there is no permission to write to {refused[0]}")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace(path.resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error


def _is_stream(path: Path) -> bool:
    """A pipe or a device must be written to, and not replaced."""
    return str(path.absolute()).startswith(STREAMS) or (path.exists() and not path.is_file())


def _replace(path: Path, content: bytes) -> None:
    unfinished = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with unfinished.open("wb") as file:
            if path.exists():
                shutil.copymode(path, unfinished)  # a private file stays private
            file.write(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
