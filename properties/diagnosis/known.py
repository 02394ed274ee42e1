"""The entries of `known_failures`: which failures each covers, and within what bounds."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lassoproof.properties.diagnosis.causes import REMEDIES, parts
from lassoproof.properties.families import DATA, FAMILIES
from lassoproof.properties.forms import INTERVALS, OBJECTIVES
from lassoproof.properties.judging.findings import KINDS, Example, is_excusable
from lassoproof.properties.registry import PROPERTIES
from lassoproof.properties.settings import Settings


class Entry(NamedTuple):
    reason: str
    #: The largest share of its instances that may fail, and the largest error that one may have.
    share: float = 1.0
    error: float = math.inf


def entry_of(settings: Settings, key: str) -> Entry:
    value = settings.known_failures[key]
    return Entry(value) if isinstance(value, str) else Entry(**value)


def check_known_failures(entries: Mapping[str, Any]) -> None:
    choices = [*PROPERTIES, *FAMILIES, DATA, *KINDS, *OBJECTIVES, INTERVALS, *cause_words(REMEDIES)]
    for key, value in entries.items():
        if unknown := [word for word in key.split(":") if word not in choices]:
            raise ValueError(
                f"known_failures: {unknown[0]!r} is no property, family, kind of failure, objective or cause. "
                f"Join any of these by colons: {', '.join(dict.fromkeys(choices))}"
            )
        if not isinstance(value, str) and not _is_bounded_entry(value):
            raise ValueError(
                f"known_failures: {key!r} must have a reason, or a table of `reason`, a `share` from 0 to 1 and an "
                f"`error` above 0, not {value!r}"
            )


def _is_bounded_entry(value: Any) -> bool:
    try:
        entry = Entry(**value)
        return bool(isinstance(entry.reason, str) and entry.reason and 0 <= entry.share <= 1 and entry.error > 0)
    except TypeError:
        return False


def cause_words(causes: Iterable[str]) -> list[str]:
    """Causes as they are written in a key. "float32" is there already, as a family."""
    return [cause.replace(" ", "-") for cause in causes if cause not in FAMILIES]


def needs_of(example: Example) -> list[str]:
    """The words for the options and storages that a wrong answer needs."""
    return cause_words(parts(example.cause)) if example.kind == "wrong" else []


def matching_keys(example: Example, form: str, settings: Settings) -> list[str]:
    """The keys whose words all fit an example, whatever their bounds.

    Whichever property met it, a wrong answer is a failure of "optimal", and a missing one of "well-formed". So one
    entry covers the fault on every seed.
    """
    words = {example.property, example.case.family, example.kind, form, *needs_of(example)}
    if example.kind not in ("violation", "our-fault"):
        words.add("optimal" if example.evidence else "well-formed")
    return [key for key in settings.known_failures if words.issuperset(key.split(":"))]


def known_keys(example: Example, form: str, settings: Settings) -> list[str]:
    """Those of them whose bound on the error it keeps."""
    return [key for key in matching_keys(example, form, settings) if example.error <= entry_of(settings, key).error]


def fails_at_once(example: Example, form: str, settings: Settings) -> bool:
    return (settings.strict or not is_excusable(example)) and not known_keys(example, form, settings)


def is_within(key: str, form: str, family: str) -> bool:
    """Whether an instance is among those of which the key's `share` is a share."""
    return set(key.split(":")).intersection((*FAMILIES, DATA, *OBJECTIVES, INTERVALS)) <= {form, family}


def bounds_for(count: int, total: int, error: float) -> dict[str, float]:
    """Bounds that a fault seen `count` times in `total` should keep on other seeds too."""
    total = max(total, count, 1)
    share = math.ceil(100 * min((count + 4 * math.sqrt(count * (1 - count / total)) + 4) / total, 1)) / 100
    return {"share": share} | ({"error": float(f"{10 * error:.0e}")} if error < 1e100 else {})
