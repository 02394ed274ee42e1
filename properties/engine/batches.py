"""The work of a run, cut into batches that do not depend on the number of workers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from lassoproof.properties.diagnosis.checking import Checked, check_case
from lassoproof.properties.engine.brake import Brake
from lassoproof.properties.forms import form_of
from lassoproof.properties.generation.case import Case
from lassoproof.properties.generation.data import Dataset, data_cases
from lassoproof.properties.generation.sampling import sample
from lassoproof.properties.generation.source import INSTANCES
from lassoproof.properties.generation.subject import Subject
from lassoproof.properties.registry import Property

#: A solver's further objectives get this share of the instances that its first one gets.
FURTHER_SHARE = 1 / 8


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

    def run(self, brake: Brake) -> list[Checked]:
        subject, done = self.subject, []
        seed = f"{subject.settings.seed}/{self.key}"
        cases = self.cases or sample(self.properties[0].source.strategy(subject), self.size, seed)
        for number, case in enumerate(cases, self.first):
            wanted = self.cases or case.family in (*subject.settings.families, "float32")
            if wanted and brake.admits(case.family):
                due = [prop for prop in self.properties if number % prop.every == 0]
                done.append(check_case(subject, case, due, f"{self.key}/{number}"))
                brake = brake.after(done[-1], subject.settings)
        return done


def drawn_batches(subjects: Sequence[Subject], properties: Sequence[Property], round_: int) -> list[Batch]:
    """One round of drawn cases. The sources and objectives take turns, so that each is reached early."""
    queues = []
    for subject in subjects:
        able = _able(subject, properties)
        for source in dict.fromkeys(prop.source for prop in able):
            sharing = [prop for prop in able if prop.source == source]
            count = math.ceil(source.count * subject.settings.effort * (1 if subject.primary else FURTHER_SHARE))
            key = f"{subject.form}/{source.name}/{round_}"
            firsts = range(0, count, source.batch)
            queues.append([Batch(subject, sharing, f"{key}.{i}", min(source.batch, count - i), i) for i in firsts])
    return [batch for batch in chain.from_iterable(zip_longest(*queues)) if batch]


def data_batches(subjects: Sequence[Subject], properties: Sequence[Property], data: Dataset) -> list[Batch]:
    # The data makes few cases, so the costlier properties take a larger share of them.
    usable = [replace(prop, every=min(prop.every, 3)) for prop in properties if prop.source == INSTANCES]
    return [
        Batch(subject, able, f"{subject.form}/data", 1, number, [case])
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
    """Whether the solver would be told all of the instance. A case may have been saved from another solver."""
    if (instance := case.instance) is None:
        return True
    options = {"groups", "weights", "init"}.intersection(instance.given())
    q_known = subject.names("q") or instance.q in subject.qs
    return form_of(instance) == subject.form and q_known and all(map(subject.names, options))
