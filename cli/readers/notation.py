"""How numbers are written: the decimal mark, thousands separators, and the spellings that leave them in doubt."""

import math
import re
from collections.abc import Iterable


def _number(decimal: str, other: str) -> re.Pattern[str]:
    # Digits come in threes, or as in India. Fortran writes an exponent with a D.
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?P<mark>[{other} '’])(\d{{3}}(?P=mark))*\d{{3}}|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    )
    return re.compile(rf"[-+−]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)(([eE][-+−]?|[dD][-+])\d+)?")


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
PLAIN = {
    ".": str.maketrans("−dD", "-ee", ", '’"),
    ",": str.maketrans("−dD,", "-ee.", ". '’"),
}


def number(text: str, decimal: str) -> float:
    """The value of a cell, or NaN if it is no number under this decimal mark."""
    return float(text.translate(PLAIN[decimal])) if NUMBER[decimal].fullmatch(text) else math.nan


def decimal_mark(rows: Iterable[tuple[int, list[str]]], *, point_is_usual: bool, enough: int) -> str:
    """The mark that the cells of these numbered rows show, or an error if a cell such as 1,250 stays in doubt.

    After `enough` rows, the first evidence settles it. Where the point is usual, 1.250 needs no evidence.
    """
    shown: dict[str, int] = {}
    doubtful: dict[str, str] = {}
    for count, (row, cells) in enumerate(rows):
        if shown and count >= enough:
            break
        for cell in (" ".join(cell.split()) for cell in cells if "." in cell or "," in cell):
            marks = [mark for mark in NUMBER if NUMBER[mark].fullmatch(cell)]
            if len(marks) == 1:
                shown[marks[0]] = shown.get(marks[0], 0) + 1
            elif marks:
                doubtful.setdefault("," if "," in cell else ".", f"{cell!r} in row {row}")
    mark = max(".,", key=lambda mark: shown.get(mark, 0))
    if point_is_usual and mark == ".":
        doubtful.pop(".", None)
    if doubtful and len(shown) != 1:
        raise ValueError(
            f"{next(iter(doubtful.values()))} could be a fraction or thousands; "
            "give the decimal mark: --decimal . or --decimal ,"
        )
    return mark
