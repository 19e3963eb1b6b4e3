"""Completes a question with the likeliest replies to all that follow it, so that one command will do."""

import dataclasses
from collections.abc import Callable
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.questions import Proposal, Question, Value
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.read.summary import parts_of

_MOST_QUESTIONS, _MOST_LISTED = 4, 30
Read = Callable[[ReadOptions], list[Recording]]


def read_or_propose(read: Read, options: ReadOptions) -> list[Recording]:
    try:
        return read(options)
    except Question as question:
        question.proposal = _likeliest(read, options, question)
        raise


def _likeliest(read: Read, options: ReadOptions, question: Question) -> Proposal | None:
    replied: dict[str, Value] = {}
    for _ in range(_MOST_QUESTIONS):
        if not question.replies:
            break
        replied |= question.replies[0].options
        try:
            recordings = read(dataclasses.replace(options, **dict[str, Any](replied)))
        except Question as further:
            question = further
        except InputError:
            break
        else:
            return _completed(recordings, options, replied)
    return Proposal(replied) if replied else None


def _completed(recordings: list[Recording], options: ReadOptions, replied: dict[str, Value]) -> Proposal:
    """The settings are spelt out too, since they were told from the results by a fitness that is a guess."""
    first = recordings[0]
    if first.direction_assumed and first.objectives:
        replied["objectives"] = tuple(f"{g.name}:{'max' if g.maximise else 'min'}" for g in first.objectives)
    elif first.direction_assumed:
        replied["maximise"] = first.maximise
    doubted = {"settings" if option == "variables" else option for option in replied}
    parts = [
        dataclasses.replace(part, evidence="guessed") if part.role in doubted else part
        for part in parts_of(first)
    ]
    listed = {
        tuple(column.name for column in each.reading.having("setting")) for each in recordings if each.reading
    }
    is_inferred = any(part.role == "settings" and part.evidence != "stated" for part in parts)
    if is_inferred and not options.variables and len(listed) == 1:
        settings = listed.pop()
        if len(settings) <= _MOST_LISTED and not any("," in name for name in settings):
            replied = {name: value for name, value in replied.items() if name != "results"}
            replied["variables"] = settings
    return Proposal(replied, parts)
