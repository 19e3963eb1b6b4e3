"""A pair's shortlist, as rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.topics.finding import Finding
from reportgen.topics.solution.shortlist.catalogue import Catalogue, tests_of
from reportgen.topics.solution.shortlist.selection import REACHES, Reach, Selection, select
from reportgen.topics.topic import Inputs, Rows, Tables, has_solution

MOST_POOLED = 4_000_000  # values that are held at once


@dataclass(frozen=True, kw_only=True)
class Offer(Finding):
    topic = "offer"

    kind: Reach
    designs: int


def applies(inputs: Inputs) -> bool:
    subject = inputs.subject
    results = set(subject.result_names) - {*subject.folds, subject.cost}
    return has_solution(inputs) and bool(subject.variables) and bool(subject.objectives or results)


def compute(inputs: Inputs) -> Selection:
    subject = inputs.subject
    signs = subject.space.signs if subject.space else np.array([subject.sign])
    is_choice = [variable.kind in ("choice", "binary") for variable in subject.variables]
    parts: list[Catalogue] = []
    reaches: list[Reach] = []
    for run in subject.runs:
        if sum(part.x.size for part in parts) > MOST_POOLED:
            so_far = select(Catalogue.joined(parts).distinct(), signs, is_choice)
            parts = [so_far.designs]
            reaches.append(so_far.reach)
        parts.append(tests_of(run, len(subject.result_names), subject.by_trial))
    found = select(Catalogue.joined(parts).distinct(), signs, is_choice)
    reach = max([found.reach, *reaches], key=REACHES.index)
    return Selection(found.designs, found.on_front, reach)


def tables(found: Selection, inputs: Inputs) -> Tables:
    names = ("run", "trial", "x", "objectives", "results")
    columns = [getattr(found.designs, name).tolist() for name in names]
    rows = zip(*columns, found.on_front.tolist(), range(1, len(found.designs) + 1), strict=True)
    yield Rows("shortlist", (dict(zip((*names, "on_front", "position"), row, strict=True)) for row in rows))


def findings(found: Selection, inputs: Inputs) -> Iterator[Offer]:
    yield Offer(kind=found.reach, designs=len(found.designs))
