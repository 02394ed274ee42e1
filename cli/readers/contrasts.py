"""Contrasts written with column names, such as "0.5*a + 0.5*b - c"."""

import re
from collections.abc import Sequence

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.cli.readers.common import find, tidy

FACTOR = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def parse(text: str, columns: Sequence[str], baselines: Sequence[str] = ()) -> Floats:
    """The multiplier of each column. The longest name that fits is taken, so names may hold signs themselves.

    `baselines` are the categories that have no column. Their coefficients are zero, so they drop out.
    """
    names = [*columns, *baselines]
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    term = re.compile(rf"([-+−]?) ?(?:({FACTOR}) ?\* ?)?({known}|[^-+−]+?) ?(?=[-+−]|$)", re.IGNORECASE)
    option = f"--contrast {text!r}"
    contrast, rest = np.zeros(len(names)), tidy(text)
    while rest:
        if not (match := term.match(rest)):
            raise ValueError(f"{option}: cannot read {rest!r}; write it like '2*a - b'")
        sign, factor, name = match.groups()
        kind = "category" if "=" in name else "predictor"
        contrast[names.index(find(name, names, option, kind))] += float(factor or 1) * (1 if sign in "+" else -1)
        rest = rest[match.end() :]
    if not contrast[: len(columns)].any() and contrast.any():
        raise ValueError(
            f"{option} names only a baseline category, whose coefficient is zero; subtract it from another"
        )
    if not contrast.any():
        raise ValueError(f"{option} is zero for every column")
    return contrast[: len(columns)]
