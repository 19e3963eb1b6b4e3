"""Decides which way each of several objectives is better.

One objective often worsens while another improves, so the trend is judged for all of them together.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.errors import InputError
from reportgen.core.goals import Goal
from reportgen.core.read_options import ReadOptions
from reportgen.core.reading import Evidence
from reportgen.read import names
from reportgen.read.infer.direction import are_grids
from reportgen.read.infer.meanings import direction_in
from reportgen.read.logs import Log, Trace
from reportgen.read.objectives import asked_directions

_FEWEST_ROWS, _MOST_ROWS, _MOST_RUNS = 15, 60, 5  # compared, from each end of a run
_PLAIN_PROGRESS, _PLAIN_LEAD = 0.4, 0.25  # shares of those rows
_STEADY_CHANGES = 5
_MOST_MEMBERS, _BEATEN = 300, 0.1


def decide_goals(
    logs: Sequence[Log], options: ReadOptions, where: str, notes: list[str]
) -> tuple[tuple[Goal, ...], Evidence]:
    """By the user, the tool, the words and the search, in turn; and the weakest evidence for any."""
    titles = logs[0].objectives
    asked, stated = asked_directions(titles, options, where), _stated(logs, where)
    known = [log if user is None else user for user, log in zip(asked, stated, strict=True)]
    # Beside f2, f1 is no measure of a classifier.
    are_numbered = sum(bool(names.OBJECTIVE.fullmatch(names.key(title))) for title in titles) > 1
    said = [(0, False) if are_numbered and names.key(t) == "f1" else direction_in(t) for t in titles]
    expected = [sign > 0 if way is None else way for way, (sign, _) in zip(known, said, strict=True)]
    traces = [trace for log in logs for trace in log.traces]
    seen = _as_the_search_went(traces, expected, [way is None for way in known])
    goals, is_assumed = [], False
    for place, title in enumerate(titles):
        maximise, (sign, is_firm) = expected[place], said[place]
        if asked[place] is not None:
            reason = "is {way}, as you asked"
            reason += ", although the log states the opposite" * (stated[place] not in (None, maximise))
        elif stated[place] is not None:
            reason = "is {way}, as the log states"
        elif is_firm or (sign and seen[place] == maximise):
            reason = "was taken as {way}, going by its name"
            is_assumed |= not is_firm
        else:
            maximise, is_assumed = seen[place], True
            reason = "was taken as {way}, " + (
                "going by how the search went" if maximise != expected[place] else "as nothing says otherwise"
            )
        goals.append(Goal(title, maximise))
        notes.append(f'"{title}" {reason.format(way="maximised" if maximise else "minimised")}.')
    if is_assumed:
        taken = ",".join(f"{goal.name}:{'max' if goal.maximise else 'min'}" for goal in goals)
        notes.append(f'To confirm or change the directions, give them as in --objectives "{taken}".')
    return tuple(goals), "guessed" if is_assumed else "evident" if None in known else "stated"


def _stated(logs: Sequence[Log], where: str) -> list[bool | None]:
    stated = []
    for place, title in enumerate(logs[0].objectives):
        ways = {log.directions[place] for log in logs} - {None}
        if len(ways) > 1:
            raise InputError(f'{where}: some runs minimise "{title}" and some maximise it. Read them apart.')
        stated.append(next(iter(ways), None))
    return stated


def _usable(trace: Trace) -> Floats:
    assert trace.objectives is not None
    usable = np.isfinite(trace.fitness)
    return trace.objectives[usable if trace.violation is None else usable & (trace.violation <= 0)]


def _as_the_search_went(traces: Sequence[Trace], expected: list[bool], is_open: list[bool]) -> list[bool]:
    """The directions under which late rows beat early ones but not each other, if plainly the best."""
    if not any(is_open) or are_grids(traces) or are_sorted(traces):
        return expected
    bits = 1 << np.arange(len(expected))
    usual, fixed = int(bits[expected].sum()), int(bits[~np.array(is_open)].sum())
    ways = np.array([way for way in range(2 ** len(bits)) if not (way ^ usual) & fixed])
    progress, spread = [], []
    for values in map(_usable, traces[:_MOST_RUNS]):
        if (rows := min(len(values) // 3, _MOST_ROWS)) >= _FEWEST_ROWS:
            early, late = values[:rows], values[-rows:]
            progress.append(_beaten(early, late, ways) - _beaten(late, early, ways))
            spread.append(1 - _beaten(late, late, ways))
    if not progress:
        return expected
    gains = np.mean(progress, axis=0)
    merits = gains + np.mean(spread, axis=0)
    best = int(merits.argmax())
    if gains[best] < _PLAIN_PROGRESS or merits[best] - merits[ways == usual][0] < _PLAIN_LEAD:
        return expected
    return [bool(ways[best] & bit) for bit in bits]


def _beaten(rows: Floats, rivals: Floats, ways: Ints) -> Floats:
    """The share of the rows that a rival dominates, for each way: a bit for each maximised objective."""
    bits = 1 << np.arange(rows.shape[1])
    higher, lower = (rivals > rows[:, None]) @ bits, (rivals < rows[:, None]) @ bits
    differs: Bools = (higher | lower) > 0
    return np.array([(differs & ((higher & ~way | lower & way) == 0)).any(axis=1).mean() for way in ways])


def is_final_set(traces: Sequence[Trace], goals: Sequence[Goal]) -> bool:
    """No column gives the time, and far fewer rows are beaten than any search or sample would leave."""
    if any(trace.is_ordered for trace in traces) or are_grids(traces):
        return False
    way = np.array([sum(goal.maximise << place for place, goal in enumerate(goals))])
    samples = [values[:: 1 + len(values) // _MOST_MEMBERS] for values in map(_usable, traces[:_MOST_RUNS])]
    return all(
        len(values) >= _FEWEST_ROWS and _beaten(values, values, way)[0] <= _BEATEN for values in samples
    )


def are_sorted(traces: Sequence[Trace]) -> bool:
    """As a final front often is, by one of its objectives."""
    if any(trace.is_ordered for trace in traces) or are_grids(traces):
        return False
    steps = np.concatenate([np.diff(_usable(trace), axis=0) for trace in traces])
    rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    return bool(((np.minimum(rises, falls) == 0) & (rises + falls >= _STEADY_CHANGES)).any())
