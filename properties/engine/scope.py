"""What a run did and did not check, in words. A pass says nothing of the rest."""

import difflib
from collections.abc import Collection, Sequence

from lassoproof.adapters.instance import KNOWN, RESPONSES, TUNINGS
from lassoproof.properties.forms import INTERVALS
from lassoproof.properties.generation.combinations import factors_of
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.judging.findings import TOO_SLOW, Call
from lassoproof.properties.layouts import SPARSE


def scope_of(subjects: Sequence[Subject], calls: Sequence[Call], varied: Collection[str]) -> list[str]:
    """`varied` are the parameters that were not always plain."""
    if subjects[0].form == INTERVALS:
        return []
    return [line for line in (_reach(calls), _excused(calls), *_unvaried(subjects[0], varied)) if line]


def _reach(calls: Sequence[Call]) -> str:
    too_slow = sum(call.verdict == TOO_SLOW for call in calls)
    slow = f" The solver was too slow for {too_slow} larger instances." * bool(too_slow)
    if not (sizes := [call.size for call in calls if call.verdict in ("right", "wrong")]):
        return slow.strip()
    rows, columns, support, lams = map(max, zip(*sizes, strict=True))
    entries = max(size.rows * size.columns for size in sizes)
    reach = f"{rows:,} rows, {columns:,} columns, {entries:,} entries, {support:,} non-zero coefficients"
    return f"Judged up to: {reach}{f', {lams} lams' * (lams > 1)}.{slow}"


def _excused(calls: Sequence[Call]) -> str:
    announced, refused, undecided = (sum(c.verdict == v for c in calls) for v in ("announced", "refused", "undecided"))
    counts = f"{announced} wrong answers that the solver announced, and {refused} refusals"
    return f"Excused, of {len(calls):,} instances: {counts}." + f" Undecided: {undecided}." * bool(undecided)


def _unvaried(subject: Subject, varied: Collection[str]) -> list[str]:
    solver, factors = subject.solver, factors_of(subject)
    parameters = []
    for name in solver.parameters:
        if name not in ("X", "knots", *RESPONSES, *TUNINGS, *varied):
            meant = [] if name in KNOWN else difflib.get_close_matches(name, KNOWN, 1, 0.75)
            parameters.append(f"`{name}`" + "".join(f" (did you mean `{other}`?)" for other in meant))
    parameters += [f"`{name}` (held at {value!r})" for name, value in solver.fixed.items()]
    settings = {
        "sparse": SPARSE[0] in factors["layout"],
        "float32": "float32" in factors["dtype"],
        "integer": "int64" in factors["dtype"],
        "read-only": True in factors["read_only"],
    }
    off = [name for name, on in settings.items() if not on]
    return [
        f"Never varied: {', '.join(parameters)}." * bool(parameters),
        f"Settings left off: {', '.join(off)}." * bool(off),
    ]
