"""How a standalone script says each thing, in Python and in R."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lassoproof.adapters import arrays


def python_literal(value: Any) -> str:
    """Python for a value, with its exact digits, dtype and storage."""
    if arrays.is_sparse(value):
        parts = ", ".join(python_literal(getattr(value, part)) for part in arrays.SPARSE_PARTS)
        return f"scipy.sparse.{type(value).__name__}(({parts}), shape={value.shape})"
    if not isinstance(value, np.ndarray):
        return repr(np.asarray(value).tolist()).replace("inf", "np.inf")
    order = arrays.order_of(value)
    options = f", dtype=np.{value.dtype}" * (value.dtype not in (np.float64, np.int64)) + ', order="F"' * (order == "F")
    array = f"np.array({value.tolist()!r}{options})".replace("inf", "np.inf")
    return f"np.repeat({array}, 2, axis=-1)[..., ::2]" if order == "strided" else array


def r_literal(value: Any) -> str:
    """R for a value, as the worker would hand it over."""
    if arrays.is_sparse(value):
        return f'as(as(Matrix::Matrix({r_literal(value.toarray())}, sparse = TRUE), "generalMatrix"), "CsparseMatrix")'
    if value is None or isinstance(value, str | bool):
        return "NULL" if value is None else json.dumps(value) if isinstance(value, str) else str(value).upper()
    array = np.asarray(value, dtype=float)
    numbers = ", ".join(map(repr, array.ravel().tolist())).replace("inf", "Inf")
    return [numbers, f"c({numbers})", f"matrix(c({numbers}), {len(np.atleast_1d(array))}, byrow = TRUE)"][array.ndim]


class Language(NamedTuple):
    """Templates for `str.format`. Both languages assign with = and raise to a power with **."""

    suffix: str
    literal: Callable[[Any], str]
    #: Defines `coef` from `answer`, and the few functions that the formulas use.
    preamble: tuple[str, ...]
    function: str
    product: str
    require: str
    show: str
    #: Row {0}, counting from 0, of {1}.
    row: Callable[[int, str], str]
    #: What came back under this name, or else {1}.
    returned: str
    has_shape: Callable[[tuple[int, ...]], str]
    #: The sum of {0}, an expression in the group's coefficients v and its weight w, over the groups that are not zero.
    over_groups: str


PYTHON = Language(
    ".py",
    python_literal,
    (
        "from numpy import abs, exp, log1p, max, sum",
        'coef = np.asarray(answer["coef"] if isinstance(answer, dict) else answer, dtype=float)',
    ),
    "lambda {0}: {1}",
    "{0} @ {1}",
    'assert {0}, "{1}"',
    "print({0})",
    lambda number, of: f"{of}[{number}]",
    'answer["{0}"] if isinstance(answer, dict) and "{0}" in answer else {1}',
    lambda shape: f"coef.shape == {shape} and np.isfinite(coef).all()",
    "sum([{0} for j, w in enumerate(group_weights) if (v := b[group == j]).any()])",
)
R = Language(
    ".R",
    r_literal,
    ("coef = drop(as.matrix(if (is.list(answer)) answer$coef else answer))",),
    "function({0}) {1}",
    "drop(as.matrix({0} %*% {1}))",
    'if (!isTRUE({0})) stop("{1}")',
    "print(list({0}))",
    lambda number, of: f"matrix({of}, length(lams))[{number + 1}, ]",
    "if (is.list(answer) && !is.null(answer${0})) answer${0} else {1}",
    lambda shape: f"length(coef) == {int(np.prod(shape))} && all(is.finite(coef))",
    "sum(mapply(function(v, w) if (any(v != 0)) {0} else 0, split(c(b), group), group_weights))",
)
