"""The events by which a run says what it is doing."""

from dataclasses import dataclass
from typing import TypeAlias

from lassoproof.properties.engine.report import PropertyResult, Report
from lassoproof.properties.judging.findings import Failure


@dataclass(frozen=True)
class Progress:
    """Sent at the start, and after each batch. `total` grows while `minutes` keeps the search going."""

    results: tuple[PropertyResult, ...]
    done: int
    total: int


@dataclass(frozen=True)
class Found:
    """Sent as soon as a fault is seen, and again with the same `failure.key` once it has been shrunk."""

    failure: Failure


@dataclass(frozen=True)
class Shrinking:
    failure: Failure


@dataclass(frozen=True)
class Finished:
    """Always the last event, even when Ctrl-C ends the run."""

    report: Report


Event: TypeAlias = Progress | Found | Shrinking | Finished
