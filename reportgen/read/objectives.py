"""Which of a log's objectives the user wants, under what names, and in which directions."""

import re
from collections.abc import Sequence

from reportgen.core.errors import InputError
from reportgen.core.goals import MAX_OBJECTIVES
from reportgen.core.read_options import ReadOptions
from reportgen.core.shell import command_line
from reportgen.read.logs import Log
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup

_DIRECTED = re.compile(r"(?is)(.*\S)\s*:\s*(min|max)(?:imi[sz]ed?|imum)?\s*")


def numbered_objectives(number: int) -> tuple[str, ...]:
    return tuple(f"f{place}" for place in range(1, number + 1))


def split_direction(text: str, known: Sequence[str] = ()) -> tuple[str, bool | None]:
    """'lift:max' gives lift and True, unless something in `known` is really called that."""
    found = _DIRECTED.fullmatch(text)
    if not found or lookup.matching(text, known):
        return text, None
    return found[1], found[2].lower() == "max"


def bare_names(options: ReadOptions, known: Sequence[str] = ()) -> list[str]:
    return [split_direction(text, known)[0] for text in options.objectives]


def named_columns(options: ReadOptions, titles: Sequence[str]) -> list[str]:
    """The titles that --fitness or --objectives names, as far as there are such."""
    wanted = [options.fitness] if options.fitness else bare_names(options, titles)
    return [title for name in wanted if (title := lookup.matching(name, titles))]


def check_objectives(names: Sequence[str], source: str) -> None:
    if len(names) == 1:
        raise InputError(
            f"{source}: --objectives names only {quoted(names)}. Name at least two, with commas between "
            f"them (in Python, a list), or give --fitness {command_line([names[0]])} to explain that one."
        )
    if len(names) > MAX_OBJECTIVES:
        raise InputError(
            f"{source}: {len(names)} objectives are more than the limit of {MAX_OBJECTIVES}. Name at most "
            "that many with --objectives."
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f'{source}: --objectives names "{twice[0]}" twice. Name each objective once.')


def how_to_choose(names: Sequence[str]) -> str:
    together = command_line([",".join(names[:MAX_OBJECTIVES])])
    return (
        f"Explain them together with --objectives {together}, or one alone with --fitness "
        f"{command_line([names[0]])}."
    )


def state_objectives(log: Log, names: Sequence[str], maximise: Sequence[bool | None]) -> None:
    """For a log whose traces hold a value for each of these."""
    log.fitness_name, log.maximise = names[0], maximise[0]
    # A tool's own duration gives way to an objective of that name.
    log.result_names = tuple(f"{name} (s)" if name in names else name for name in log.result_names)
    log.objectives, log.directions = (tuple(names), tuple(maximise)) if len(names) > 1 else ((), ())


def choose_objectives(log: Log, options: ReadOptions) -> None:
    """Narrows a source of fixed layout to the objectives that are asked for, in that order."""
    if not log.objectives:
        if options.objectives:
            raise InputError(f"{log.source} holds only one objective. Leave --objectives out.")
        return
    if options.fitness:
        wanted = [lookup.find(options.fitness, log.objectives, log.source, "--fitness")]
    else:
        asked = bare_names(options, log.objectives) or log.objectives
        wanted = [lookup.find(name, log.objectives, log.source, "--objectives") for name in asked]
        check_objectives(wanted, log.source)
    places = [log.objectives.index(name) for name in wanted]
    for trace in log.traces:
        assert trace.objectives is not None
        trace.set_scores(trace.objectives[:, places])
    state_objectives(log, wanted, [log.directions[place] for place in places])


def asked_directions(names: Sequence[str], options: ReadOptions, where: str) -> list[bool | None]:
    """A suffix overrules `maximise`."""
    given = options.maximise
    asked: list[bool | None] = list(given) if isinstance(given, Sequence) else [given] * len(names)
    if len(asked) != len(names):
        raise InputError(
            f"{where}: maximise has {len(asked)} values, but what is optimised is {quoted(names)}. Give "
            "one for each, or one for all."
        )
    # A lone name is that of a column of lists, and stands for all.
    texts = options.objectives * len(names) if len(options.objectives) == 1 else options.objectives
    for place, text in enumerate(texts):
        if (suffix := split_direction(text, [names[place]])[1]) is not None:
            asked[place] = suffix
    return asked
