"""Decides whether fitness is minimised or maximised."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.numerics.sampling import is_grid, ranks
from reportgen.read.infer.meanings import direction_in
from reportgen.read.logs import Log, Trace

_HINT, _PLAIN = 1.64, 3.0  # standard errors
_FIRST_TRIALS, _MOST_TRIALS = 10, 300
_PLAIN_LEAN = 0.1


def usable_fitness(trace: Trace) -> Floats:
    """Infeasible solutions say nothing of the direction: fitness often worsens on the way to feasibility."""
    usable = np.isfinite(trace.fitness)
    if trace.violation is not None:
        usable &= trace.violation <= 0
    return trace.fitness[usable]


def steady_trend(traces: Sequence[Trace], changes: int) -> int:
    """1 if fitness never falls, -1 if it never rises, given at least so many changes; otherwise 0."""
    rises = falls = 0
    for trace in traces:
        steps = np.diff(usable_fitness(trace))
        rises, falls = rises + int((steps > 0).sum()), falls + int((steps < 0).sum())
        if rises and falls:
            return 0
    return int(np.sign(rises - falls)) if rises + falls >= changes else 0


def are_grids(traces: Sequence[Trace]) -> bool:
    """Then the fitness may rise or fall with the loops, which says nothing."""
    return all(trace.generation is None and is_grid(trace.x) for trace in traces)


def trend(traces: Sequence[Trace]) -> float:
    """In standard errors, above 0 if fitness rises: a rank test of early against late rows."""
    leans, weights = [], []
    for trace in traces:
        fitness = usable_fitness(trace)
        third = len(fitness) // 3
        if third:
            early = fitness[: min(third, max(20, len(fitness) // 20))]
            late = np.sort(fitness[-third:])
            below = (np.searchsorted(late, early, "left") + np.searchsorted(late, early, "right")) / 2
            leans.append(0.5 - below.mean() / len(late))
            weights.append(12 * len(early) * len(late) / (len(early) + len(late) + 1))
    lean = float(np.average(leans, weights=weights)) if leans else 0.0
    z = lean * float(np.sqrt(sum(weights))) if abs(lean) >= _PLAIN_LEAN else 0.0
    if steady := steady_trend(traces, changes=2):
        return steady * max(abs(z), _PLAIN if steady_trend(traces, changes=5) else _HINT)
    return z


def attraction(trace: Trace) -> float:
    """In standard errors, above 0 if later trials gather near the earlier ones of high fitness."""
    rows = np.flatnonzero(np.isfinite(trace.fitness))[:_MOST_TRIALS]
    if len(rows) < 2 * _FIRST_TRIALS:
        return 0.0
    fitness = trace.fitness[rows]
    places = np.array([ranks(column) for column in np.nan_to_num(trace.x[rows], nan=-np.inf).T]).T
    leans = []
    for row in range(_FIRST_TRIALS, len(rows)):
        nearest = np.abs(places[:row] - places[row]).sum(axis=1).argmin()
        leans.append((ranks(fitness[:row])[nearest] - 0.5) / row - 0.5)
    return float(np.mean(leans) * np.sqrt(12 * len(leans)))


@dataclass(frozen=True)
class Direction:
    maximise: bool
    reason: str
    is_assumed: bool = False  # then the page's opening says so

    @property
    def note(self) -> str:
        return f"Fitness {self.reason.format(way='maximised' if self.maximise else 'minimised')}."


def decide_direction(logs: Sequence[Log], asked: bool | None, where: str) -> Direction:
    """By the user, the tool, the column's words, the trend and the sampler's own choices, in turn."""
    stated, traces = {log.maximise for log in logs} - {None}, [trace for log in logs for trace in log.traces]
    if len(stated) > 1:
        raise InputError(f"{where}: some runs are minimised and some maximised. Read them separately.")
    seen = 0 if are_grids(traces) else trend(traces)
    if asked is not None or stated:
        maximise = bool(next(iter(stated)) if asked is None else asked)
        reason = "is {way}, " + ("as the log states" if asked is None else "as you asked")
        if stated - {maximise}:
            reason += ", although the log states the opposite"
        elif (-seen if maximise else seen) >= _PLAIN:
            reason += f", although it plainly {'falls' if maximise else 'rises'} as the search goes on"
        return Direction(maximise, reason)
    name = logs[0].fitness_name
    said, is_firm = direction_in(name)
    may_be_sorted = bool(seen and steady_trend(traces, changes=2)) and not any(
        trace.is_ordered for trace in traces
    )
    if said and (said * seen > -(_PLAIN if is_firm else _HINT) or (is_firm and may_be_sorted)):
        is_doubted = not may_be_sorted and said * seen < (-_HINT if is_firm else _HINT)
        return Direction(said > 0, "was taken as {way}, going by its name", is_doubted)
    if seen > 0 and may_be_sorted:
        raise InputError(
            f'{where}: "{name}" only rises, as it would if it were maximised, or if the rows were sorted. '
            "Give --maximise (in Python, maximise=True) if higher is better, "
            "or --minimise (maximise=False) if lower is."
        )
    if abs(seen) >= _PLAIN or (seen <= -_HINT and len(traces) > 1):
        reason = f"was taken as {{way}}, since it {'rises' if seen > 0 else 'falls'} as the search goes on"
        return Direction(seen > 0, reason, is_assumed=said * seen < 0)
    drawn = 0 if are_grids(traces) else attraction(traces[0])
    if abs(drawn) >= _PLAIN and drawn * seen > -abs(drawn) * _HINT:
        end = "highest" if drawn > 0 else "lowest"
        reason = f"was taken as {{way}}, since later trials gather near the earlier {end}"
        return Direction(drawn > 0, reason, is_assumed=abs(seen) < _HINT)
    maximise = seen + drawn >= _PLAIN
    other = "--minimise" if maximise else "--maximise"
    return Direction(
        maximise, f"was taken as {{way}}, though the log shows no plain trend; {other} overrules this", True
    )


def is_sorted(traces: Sequence[Trace], maximise: bool) -> bool:
    """No search only ever gets worse, so such rows stand best first."""
    is_worsening = steady_trend(traces, changes=5) == (-1 if maximise else 1)
    return is_worsening and not any(trace.is_ordered for trace in traces) and not are_grids(traces)
