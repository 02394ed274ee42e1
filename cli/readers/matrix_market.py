"""Reading a Matrix Market file. SciPy takes whatever begins like a number, so each line is checked first."""

import io
import re
from pathlib import Path
from typing import Any

HEAD = re.compile(rb"(?:[ \t\r]*(?:%.*)?\n)*+(.*\n)")  # the comments, then the line of sizes
VALUE = rb"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eEdD][-+]?+\d++)?+|(?i:nan))"
WITH_E = bytes.maketrans(b"dD", b"ee")


def read(path: Path, layout: str, field: str, symmetry: str) -> Any:
    """The matrix in a file, given what `scipy.io.mminfo` says of it."""
    from scipy.io import mmread

    if field == "complex":
        raise ValueError("it must hold real numbers, not complex ones")
    text = path.read_bytes() + b"\n"
    head = HEAD.match(text)
    assert head  # mminfo has found the sizes
    cells = [rb"\d++", rb"\d++"] * (layout == "coordinate") + [VALUE] * (field != "pattern")
    lines = re.compile(rb"(?:[ \t]*+(?:" + rb"[ \t]++".join(cells) + rb")?+[ \t\r]*+\n)*+").match(text, head.end())
    assert lines  # it may match no line
    if (end := lines.end()) < len(text):
        number, line = text.count(b"\n", 0, end) + 1, text[end : text.index(b"\n", end)].decode(errors="replace")
        form = "a row, a column and " * (layout == "coordinate") + "a finite number like -1234.5"
        raise ValueError(f"line {number} is {line.strip()[:60]!r}, not {'two indices' if field == 'pattern' else form}")
    # Read as integers, 1.5 and 1e3 would be cut short. SciPy refuses a plus sign.
    banner = f"%%MatrixMarket matrix {layout} {'pattern' if field == 'pattern' else 'real'} {symmetry}\n"
    text = banner.encode() + text[head.start(1) :].translate(WITH_E, b"+")
    return mmread(io.BytesIO(text))
