"""Decides whether fitness is minimised or maximised."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.reading import Evidence
from reportgen.numerics.sampling import MOST_GRID_ROWS, is_grid, ranks
from reportgen.read.infer.meanings import (
    centre_beside,
    direction_in,
    is_aside,
    is_measure,
    is_one_sided,
    is_summary,
    is_timer,
    sums_up,
)
from reportgen.read.infer.shapes import MOST_ROWS, Shape, agreement
from reportgen.read.logs import Log, Trace

_HINT, _PLAIN = 1.64, 3.0  # standard errors
_APART = 33  # six late rows all beyond six early ones, which chance gives twice in a thousand
_FIRST_TRIALS, _MOST_TRIALS = 10, 300
_PLAIN_LEAN, _REPEATED, _FOLLOWS = 0.1, 0.3, 0.6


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


def are_planned(traces: Sequence[Trace]) -> bool:
    """Grids, or sweeps in which a setting goes through evenly spaced or repeated values once."""

    def is_swept(values: Floats, is_ordered: bool) -> bool:
        steps = np.diff(values)
        moves = steps[steps != 0]
        if len(moves) < 2 or not ((moves > 0).all() or (moves < 0).all()):
            return False
        lengths = np.diff(np.flatnonzero(np.r_[True, steps != 0, True]))
        is_regular = np.ptp(lengths) == 0 and (lengths[0] > 1 or np.allclose(moves, moves[0]))
        return bool(is_regular or (not is_ordered and (values % 1 == 0).all()))

    with np.errstate(all="ignore"):
        return are_grids(traces) or all(
            trace.generation is None
            and len(trace.x) <= MOST_GRID_ROWS
            and any(is_swept(values, trace.is_ordered) for values in trace.x.T)
            for trace in traces
        )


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
    if abs(lean) == 0.5 and sum(weights) >= _APART:
        z = np.sign(lean) * max(abs(z), _PLAIN)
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
    reason: str = ""
    is_assumed: bool = False  # then the page tells only what holds either way
    is_stated: bool = False

    @property
    def evidence(self) -> Evidence:
        return "guessed" if self.is_assumed else "stated" if self.is_stated else "evident"

    @property
    def note(self) -> str:
        if self.is_assumed:
            return "Which way is better is not known; --maximise or --minimise says."
        return f"Fitness {self.reason.replace('{way}', 'maximised' if self.maximise else 'minimised', 1)}."


def decide_direction(logs: Sequence[Log], asked: bool | None, where: str) -> Direction:
    """By the user, the tool, the name, a sorting, the trend and the sampler's own choices, in turn."""
    stated, traces = {log.maximise for log in logs} - {None}, [trace for log in logs for trace in log.traces]
    if len(stated) > 1:
        raise InputError(f"{where}: some runs are minimised and some maximised. Read them separately.")
    is_planned = are_planned(traces)
    seen = 0 if is_planned else trend(traces)
    if asked is not None or stated:
        maximise = bool(next(iter(stated)) if asked is None else asked)
        reason = "is {way}, " + ("as the log states" if asked is None else "as you asked")
        if stated - {maximise}:
            reason += ", although the log states the opposite"
        elif (-seen if maximise else seen) >= _PLAIN:
            reason += f", although it plainly {'falls' if maximise else 'rises'} as the search goes on"
        return Direction(maximise, reason, is_stated=True)
    said, is_firm = direction_in(logs[0].fitness_name)
    why = "its name"
    if (measure := logs[0].measure) and all(log.measure == measure for log in logs):
        said, is_firm, why = 1 if measure[1] else -1, True, f'the measure that "{measure[0]}" names'
    is_firm |= said > 0 and any(map(is_one_sided, logs[0].result_names))  # f1, beside precision and recall
    sorting = logs[0].sorted_as or sorted_as(traces)
    if is_firm:
        # A search that plainly goes the other way may have been given the measure's negative.
        is_doubted = not sorting and said * seen <= -_PLAIN and any(trace.is_ordered for trace in traces)
        is_doubted &= all(
            np.isfinite(trace.fitness).all() for trace in traces
        )  # it may flee failures instead
        return Direction(said > 0, "was taken as {way}, going by " + why, is_doubted)
    if beside := _by_other_results(logs[0], said, seen):
        return beside
    if sorting:
        is_plain = said == -sorting or (not said and (logs[0].sorted_as or _gathers(traces[0].x[::-1])))
        return Direction(
            said > 0 if said else sorting < 0,
            "was taken as {way}, " + ("going by its name" if said else "since tables are sorted best first"),
            not is_plain,
        )
    if said and said * seen > -_HINT:
        is_plain = said * seen >= _HINT or (said > 0 and _is_a_models_score(logs[0].fitness_name, traces))
        return Direction(said > 0, "was taken as {way}, going by its name", not is_plain)
    if abs(seen) >= _PLAIN or (seen <= -_HINT and len(traces) > 1):
        reason = f"was taken as {{way}}, since it {'rises' if seen > 0 else 'falls'} as the search goes on"
        # A list of experiments by hand also drifts, with what its author tried next.
        is_listed = not any(trace.is_ordered for trace in traces) and _is_typed(traces[0].x)
        return Direction(seen > 0, reason, is_assumed=said * seen < 0 or is_listed)
    drawn = 0 if is_planned or not traces[0].x.size else attraction(traces[0])
    if abs(drawn) >= _PLAIN and drawn * seen > -abs(drawn) * _HINT:
        end = "highest" if drawn > 0 else "lowest"
        reason = f"was taken as {{way}}, since later trials gather near the earlier {end}"
        return Direction(drawn > 0, reason, is_assumed=abs(seen) < _HINT)
    maximise = seen + drawn >= _PLAIN
    if logs[0].is_minimised_by_default and not maximise:
        return Direction(
            False, "is {way}, by default, as it does not plainly rise; maximise=True overrules this"
        )
    return Direction(maximise, is_assumed=True)


def _by_other_results(log: Log, said: int, seen: float) -> Direction | None:
    """The best lies on the good side of the mean, and a figure of merit goes with the measures in it."""
    trace = next(iter(log.traces), None)
    if trace is None or trace.results is None:
        return None
    results = dict(zip(log.result_names, trace.results[:MOST_ROWS].T, strict=True))
    fitness = Shape(trace.fitness[:MOST_ROWS], False)
    if centre := centre_beside(log.fitness_name, log.result_names):
        above, below = (fitness.values > results[centre]).sum(), (fitness.values < results[centre]).sum()
        if bool(above) != bool(below):
            return Direction(bool(above), "was taken as {way}, going by which side of the mean the best lies")
    ways = {
        int(np.sign(follows)) * direction_in(name)[0]
        for name, values in results.items()
        if is_measure(name) and direction_in(name)[1] and not is_aside(name) and not is_timer(name)
        if abs(follows := agreement(Shape(values, False), fitness)) >= _FOLLOWS
    }
    if len(ways) != 1 or len(fitness.known) < 2 * _FIRST_TRIALS or not (said or sums_up(log.fitness_name)):
        return None
    (way,) = ways
    is_opposed = way * said < 0 or way * seen <= -_HINT
    return None if is_opposed else Direction(way > 0, "was taken as {way}, going by the other results")


def _is_a_models_score(name: str, traces: Sequence[Trace]) -> bool:
    """A best, mean or validation score that stays within a percentage's range."""
    scores = np.concatenate([usable_fitness(trace) for trace in traces])
    return is_summary(name) and bool(((scores >= 0) & (scores <= 100)).all())


def _is_typed(x: Floats) -> bool:
    """It is short, or every setting has a few levels."""
    return len(x) < 2 * _FIRST_TRIALS or (
        x.size > 0 and all(Shape(values, False).is_chosen or not np.ptp(values) for values in x[:MOST_ROWS].T)
    )


def sorted_as(traces: Sequence[Trace]) -> int:
    """The steady trend of rows that were sorted, and not logged one improvement after another."""
    trace = traces[0]  # people sort a whole table, and not each run in it
    if len(traces) > 1 or trace.is_ordered or not trace.x.size or are_planned(traces):
        return 0
    trend = steady_trend(traces, changes=5)
    return 0 if trend and _is_a_path(trace) else trend


def _is_a_path(trace: Trace) -> bool:
    """A record of the best so far repeats its rows, or closes in on its last."""
    repeats = (trace.x[1:] == trace.x[:-1]).all(axis=1).mean() if len(trace.x) > 1 else 1
    return bool(repeats > _REPEATED or _gathers(trace.x) or not _scatters(trace.x))


def _steps(x: Floats) -> Floats:
    x = np.nan_to_num(x[:: 1 + len(x) // 1000] / 4)
    return np.asarray(np.abs(np.diff(x, axis=0) / np.maximum(np.ptp(x, axis=0), 1e-300)).mean(axis=1))


def _gathers(x: Floats) -> bool:
    steps = _steps(x)
    third = max(1, len(steps) // 3)
    return bool(len(steps) and 2 * steps[-third:].mean() < steps[:third].mean())


def _scatters(x: Floats) -> bool:
    """Neighbours are hardly nearer than any two rows."""
    return bool(2 * _steps(x).mean() > _steps(np.random.default_rng(0).permutation(x)).mean())


def is_sorted(traces: Sequence[Trace], maximise: bool) -> bool:
    """No search only ever gets worse, so such rows stand best first even where they form a path."""
    is_worsening = steady_trend(traces, changes=5) == (-1 if maximise else 1)
    is_timed = any(trace.is_ordered for trace in traces) or are_grids(traces)
    return bool(sorted_as(traces)) or (is_worsening and not is_timed)
