"""The work of a run, cut into batches that do not depend on the number of workers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from hypothesis import strategies as st

from lassoproof.adapters.worker import TIME_LIMIT
from lassoproof.properties.diagnosis.checking import Checked, check_case
from lassoproof.properties.engine.brake import Brake
from lassoproof.properties.families import DATA, LARGE
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.combinations import combination_of, factors_of
from lassoproof.properties.generation.data import Dataset, data_cases
from lassoproof.properties.generation.large import Rung, ladders, large_case
from lassoproof.properties.generation.sampling import steer
from lassoproof.properties.generation.source import INSTANCES
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.generation.varied import varied
from lassoproof.properties.judging.findings import TOO_SLOW, Call, Extent
from lassoproof.properties.registry import Property

#: A solver's further objectives get this share of the instances that its first one gets.
FURTHER_SHARE = 1 / 8


#: A large instance is left out if its call is expected to take this share of the time limit, and the rest of a ladder
#: once it has taken this multiple of it.
PATIENCE, LADDER_PATIENCE = 0.5, 1.5
STEERED = 96


@dataclass(frozen=True)
class Batch:
    subject: Subject
    properties: Sequence[Property]
    #: It names the batch in the report, and seeds its draws.
    key: str
    size: int
    #: The number of its first case among those of its source.
    first: int = 0
    #: None draws them from the properties' source.
    cases: Sequence[Case] | None = None

    @property
    def seed(self) -> str:
        return f"{self.subject.settings.seed}/{self.key}"

    def run(self, brake: Brake) -> list[Checked]:
        subject, done = self.subject, []
        cases = self.cases or self.properties[0].source.draw(subject, self.first, self.size, self.seed)
        for number, case in enumerate(cases, self.first):
            if brake.stopped:
                break
            if (self.cases or _is_wanted(case, subject)) and brake.admits(case.family):
                # Cases come in pairs, one plain and one with options, and a costly property takes whole pairs.
                due = [prop for prop in self.properties if number // 2 % prop.every == 0]
                done.append(check_case(subject, case, due, f"{self.key}/{number}"))
                brake = brake.after(done[-1], subject.settings)
        return done


@dataclass(frozen=True)
class Ladder(Batch):
    """Large cases from the cheapest up, for as long as the solver keeps pace. One that is left out has no endings."""

    rungs: Sequence[Rung] = ()

    def run(self, brake: Brake) -> list[Checked]:
        subject, done = self.subject, list[Checked]()
        limit = getattr(subject.solver, "time_limit", TIME_LIMIT) * max(subject.settings.size, 1)
        spent, rates = 0.0, [0.0]
        for number, rung in enumerate(self.rungs):
            if not brake.admits(LARGE):
                break
            key = f"{self.key}/{number}"
            # Of the last two rates, one may include compiling.
            if spent > LADDER_PATIENCE * limit or min(rates[-2:]) * rung.work > PATIENCE * limit:
                left_out = Call(key, LARGE, TOO_SLOW, None, Extent(*rung.recipe[:4]), 0.0)
                done.append(Checked(subject.form, LARGE, [], left_out))
                continue
            done.append(check_case(subject, large_case(subject, rung), self.properties, key))
            brake = brake.after(done[-1], subject.settings)
            if call := done[-1].call:
                spent += math.inf if call.verdict == "time-out" else call.seconds
                rates.append(call.seconds / rung.work)
        return done


@dataclass(frozen=True)
class Steered(Batch):
    """Small cases that Hypothesis's own engine draws, climbing towards those on which the solver's error is largest."""

    def run(self, brake: Brake) -> list[Checked]:
        subject, done = self.subject, list[Checked]()

        def log_error(drawn: tuple[Case, int]) -> float:
            nonlocal brake
            case = varied(subject, *drawn, self.seed)
            if not (_is_wanted(case, subject) and brake.admits(case.family)):
                return -20.0
            done.append(check_case(subject, case, self.properties, f"{self.key}/{len(done)}"))
            brake = brake.after(done[-1], subject.settings)
            call = done[-1].call
            return math.log10(min(max((call and call.error) or 0.0, 1e-20), 1.0))

        steer(st.tuples(INSTANCES.strategy(subject), st.integers(0, INSTANCES.count)), log_error, self.size, self.seed)
        return done


def _is_wanted(case: Case, subject: Subject) -> bool:
    enough_rows = case.instance is None or case.instance.X.shape[0] >= subject.settings.min_rows
    return enough_rows and case.family in (*subject.settings.families, "float32")


def drawn_batches(subjects: Sequence[Subject], properties: Sequence[Property], round_: int) -> list[Batch]:
    """One round of drawn cases. The sources and objectives take turns, so that each is reached early."""
    queues, large = list[list[Batch]](), list[Batch]()
    for subject in subjects:
        able = _able(subject, properties)
        for source in dict.fromkeys(prop.source for prop in able):
            sharing = [prop for prop in able if prop.source == source]
            count = math.ceil(source.count * subject.settings.effort * (1 if subject.primary else FURTHER_SHARE))
            key = f"{subject.form}/{source.name}/{round_}"
            firsts = range(0, count if set(subject.settings.families) != {LARGE} else 0, source.batch)
            queues.append([Batch(subject, sharing, f"{key}.{i}", min(source.batch, count - i), i) for i in firsts])
        if round_ and (each := [prop for prop in able if prop.source == INSTANCES and prop.every == 1]):
            queues.append([Steered(subject, each, f"{subject.form}/steered/{round_}", STEERED)])
        if at_size := [prop for prop in able if prop.at_size]:
            for i, rungs in enumerate(ladders(subject, round_)):
                large.append(Ladder(subject, at_size, f"{subject.form}/large/{round_}.{i}", len(rungs), rungs=rungs))
    # The large ones come last, since a fault that small ones show too is found there sooner, and reads better.
    return [*(batch for batch in chain.from_iterable(zip_longest(*queues)) if batch), *large]


def data_batches(subjects: Sequence[Subject], properties: Sequence[Property], data: Dataset) -> list[Batch]:
    # The data makes few cases, so the costlier properties take a larger share of them.
    usable = [replace(prop, every=min(prop.every, 3)) for prop in properties if prop.source == INSTANCES]
    return [
        Batch(subject, able, f"{subject.form}/data", 1, 2 * number, [case])
        for subject in subjects
        if (able := _able(subject, usable))
        for number, case in enumerate(data_cases(data, subject))
    ]


def saved_batches(
    subjects: Sequence[Subject], properties: Sequence[Property], saved: Iterable[tuple[str, Case]]
) -> list[Batch]:
    """A batch for each saved case that the solver can take, under a property that is to run."""
    batches = []
    for number, (name, case) in enumerate(saved):
        chosen = [prop for prop in properties if prop.name == name]
        if takers := [subject for subject in subjects if _takes(subject, case) and _able(subject, chosen)]:
            batches.append(Batch(takers[0], chosen, f"saved/{number}", 1, cases=[case]))
    return batches


def _able(subject: Subject, properties: Sequence[Property]) -> list[Property]:
    return [prop for prop in properties if not prop.reason_to_skip(subject)]


def _takes(subject: Subject, case: Case) -> bool:
    """A case may have been saved from another solver, or under other settings."""
    if (instance := case.instance) is None:
        return True
    factors, has = factors_of(subject), combination_of(subject, instance)
    stored = case.family == DATA or all(has[name] in factors[name] for name in ("layout", "dtype", "read_only"))
    return stored and instance.X.shape[0] >= subject.settings.min_rows and subject.takes(instance)
