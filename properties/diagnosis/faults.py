"""Gather the examples of a run into faults, and decide which of them fail it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from lassoproof.properties.diagnosis.checking import Checked
from lassoproof.properties.diagnosis.simplifications import complexity
from lassoproof.properties.families import DATA, FAMILIES
from lassoproof.properties.forms import INTERVALS, OBJECTIVES
from lassoproof.properties.judging.findings import EXCUSED, EXCUSED_SHARE, KINDS, Example, Failure
from lassoproof.properties.registry import PROPERTIES
from lassoproof.properties.settings import Settings

USUAL = ("ordinary", DATA)
WITNESSES = 8


def check_known_failures(keys: Iterable[str]) -> None:
    choices = [*PROPERTIES, *FAMILIES, DATA, *KINDS, *OBJECTIVES, INTERVALS]
    for key in keys:
        if unknown := [word for word in key.split(":") if word not in choices]:
            raise ValueError(
                f"known_failures: {unknown[0]!r} is no property, family, kind of failure or objective. "
                f"Join any of these by colons: {', '.join(choices)}"
            )


def known_keys(example: Example, form: str, settings: Settings) -> list[str]:
    """The entries of `known_failures` that cover an example.

    Whichever property met it, a wrong answer is a failure of "optimal", and a missing one of "well-formed". So one
    entry covers the fault on every seed.
    """
    words = {example.property, example.case.family, example.kind, form}
    if example.kind not in ("violation", "our-fault"):
        words.add("optimal" if example.evidence else "well-formed")
    return [key for key in settings.known_failures if words.issuperset(key.split(":"))]


def fails_at_once(example: Example, form: str, settings: Settings) -> bool:
    return (settings.strict or example.kind not in EXCUSED) and not known_keys(example, form, settings)


def _plainness(example: Example) -> tuple[float, ...]:
    return example.case.family in ("extreme-scale", "float32"), *complexity(example.case)


@dataclass
class Fault:
    form: str
    known: str | None
    smallest: Example
    worst: Example
    properties: dict[str, None] = field(default_factory=dict)
    families: Counter[str] = field(default_factory=Counter)
    #: Some usual instances of it, on which to try explanations.
    witnesses: list[Example] = field(default_factory=list)
    hint: str | None = None

    def add(self, examples: list[Example]) -> None:
        """Take in what the properties found on one case. The first of them is the plainest."""
        first = examples[0]
        self.properties.update(dict.fromkeys(example.property for example in examples))
        self.families[first.case.family] += 1
        self.smallest = min(self.smallest, first, key=_plainness)
        self.worst = max(self.worst, first, key=lambda example: example.error)
        if first.case.family in USUAL and len(self.witnesses) < WITNESSES:
            self.witnesses.append(first)


class Faults:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.found: dict[tuple[str, ...], Fault] = {}
        self.matched: set[str] = set()
        #: By objective: the usual instances, and those of them that ended in an announced stop or a refusal.
        self.usual: Counter[str] = Counter()
        self.excused: Counter[str] = Counter()

    def add(self, checked: Checked) -> list[Fault]:
        """Take in one case, and return the faults that it is the first to show."""
        form, by_fault = checked.form, dict[tuple[str, str, str, str], list[Example]]()
        for example in filter(None, (ending.example for ending in checked.endings)):
            keys = known_keys(example, form, self.settings)
            self.matched.update(keys)
            by_fault.setdefault((form, example.kind, example.cause, keys[0] if keys else ""), []).append(example)
        new = []
        for key, examples in by_fault.items():
            if key not in self.found:
                self.found[key] = Fault(form, key[-1] or None, examples[0], examples[0])
                new.append(self.found[key])
            self.found[key].add(examples)
        if checked.family in USUAL and checked.call:
            self.usual[form] += 1
            unknown = {kind for _, kind, _, known in by_fault if not known}
            self.excused[form] += checked.call.verdict in unknown.intersection(EXCUSED)
        return new

    def failure(self, fault: Fault) -> Failure:
        fatal, hint = fails_at_once(fault.smallest, fault.form, self.settings), fault.hint
        excused, usual = self.excused[fault.form], self.usual[fault.form]
        if not (fatal or fault.known) and fault.witnesses and excused > EXCUSED_SHARE * usual:
            fatal = True
            hint = (
                f"{excused} of {usual} ordinary instances ended in an announced stop or a refusal, which is over "
                f"{EXCUSED_SHARE:.0%}. {hint or ''}"
            ).strip()
        families = {family: fault.families[family] for family in (*FAMILIES, DATA) if family in fault.families}
        properties = tuple(name for name in PROPERTIES if name in fault.properties)
        return Failure(fault.form, fault.smallest, fault.worst, properties, families, fatal, fault.known, hint)

    def failures(self) -> tuple[Failure, ...]:
        return tuple(sorted(map(self.failure, self.found.values()), key=lambda failure: not failure.fatal))
