"""Reading logs for a command: at a terminal a doubt is a question, and elsewhere a command to paste."""

import dataclasses
import shlex
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.questions import Part, Question, Reply, flags
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording, pair_label
from reportgen.core.saved_reading import save, with_saved
from reportgen.core.shell import command_line
from reportgen.read.objectives import split_direction
from reportgen.read.phrases import shortlist
from reportgen.read.sources import read_paths
from reportgen.read.summary import about_direction, parts_of, pinned

from .progress import say, show


def options_in(args: Namespace) -> ReadOptions:
    names = (field.name for field in dataclasses.fields(ReadOptions))
    return ReadOptions(**{name: value for name in names if (value := getattr(args, name)) is not None})


class Unanswered(InputError):
    """Standard input ended at a question."""


class LogReader:
    """Replies hold for every later reading. They join `args.typed`, to give a command that needs none."""

    def __init__(self, args: Namespace, options: ReadOptions) -> None:
        self.paths: Sequence[Path] = args.paths
        self._args, self._options, self._is_first = args, with_saved(args.paths, options), True

    @property
    def command(self) -> str:
        """One that makes the same report. Each file goes by its name alone, since the site shows it."""
        args = self._args
        code = filter(None, [args.objective, args.constraint_function])
        places = {Path(place) for place in (*args.paths, args.out, *code)}

        def shown(word: str) -> str:
            flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
            return flag + equals + ((Path(value).name or value) if Path(value) in places else value)

        return shlex.join(["reportgen", *(shown(word) for word in args.typed if word != "--follow")])

    def read(self) -> list[Recording]:
        can_ask = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
        while True:
            try:
                recordings = read_paths(self.paths, self._options)
            except Question as question:
                if not question.replies:
                    raise
                if not can_ask:
                    raise InputError(_to_paste(question, self._args.typed)) from None
                replied = _ask(question).options
            else:
                doubted = [recording for recording in recordings if recording.direction_assumed]
                # One flag directs every pair, so it must suit them all.
                if not (can_ask and self._is_first and doubted and len(set(map(_goals, recordings))) == 1):
                    break
                replied = _ask_directions(doubted[0], self._options)
            self._options = dataclasses.replace(self._options, **dict[str, Any](replied))
            self._args.typed += flags(replied)
        if self._args.save and self._is_first:
            kept = pinned(recordings[0], self._options) if len(recordings) == 1 else self._options
            say(f"Saved the reading in {shortlist(map(str, save(self.paths, kept)))}.")
        self._is_first = False
        return recordings


def inspect_logs(args: Namespace) -> int:
    for recording in LogReader(args, options_in(args)).read():
        show(f"{pair_label((recording.algorithm, recording.problem))}:")
        show(as_table(parts_of(recording)))
        show("\n".join(["", *(f"  {note}" for note in recording.notes)]))
    return 0


def as_table(parts: Sequence[Part]) -> str:
    width = max(len(part.role) for part in parts)
    rows = (part for part in parts if part.columns)
    return "\n".join(f"  {p.role:<{width}}  {p.evidence:<7}  {shortlist(p.columns, 20)}" for p in rows)


def _goals(recording: Recording) -> tuple[str, ...]:
    return tuple(goal.name for goal in recording.objectives) or (recording.fitness_name,)


def _to_paste(question: Question, typed: Sequence[str]) -> str:
    assert question.proposal is not None
    command = command_line(["reportgen", *typed, *flags(question.proposal.options)])
    table = [as_table(parts)] if (parts := question.proposal.parts) else []
    return "\n".join(
        [question.doubt, *table, "Check the guesses in this command, and run it:", f"  {command}"]
    )


def _ask_directions(recording: Recording, options: ReadOptions) -> Mapping[str, Any]:
    if not recording.objectives:
        return _ask(about_direction(recording)).options
    told = dict(map(split_direction, options.objectives))
    directed: list[str] = []
    for place, name in enumerate(_goals(recording)):
        question = about_direction(recording, place)
        question.parts = () if directed else question.parts
        way = told[name] if told.get(name) is not None else _ask(question).options["maximise"]
        directed.append(f"{name}:{'max' if way else 'min'}")
    return {"objectives": tuple(directed)}


def _ask(question: Question) -> Reply:
    replies = {str(number): reply for number, reply in enumerate(question.replies, 1)}
    lines = ["", as_table(question.parts), ""] if question.parts else []
    say("\n".join([*lines, question.asks, *(f"  {key}  {reply.label}" for key, reply in replies.items())]))
    known = {reply.label.casefold(): reply for reply in question.replies} | replies | {"": replies["1"]}
    while True:
        print("Type a number, or press Enter for 1: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise Unanswered("the question was not answered, so nothing was read or stored.")
        if reply := known.get(line.strip().casefold()):
            return reply
