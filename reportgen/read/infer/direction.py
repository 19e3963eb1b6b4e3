"""Decides whether fitness is minimised or maximised."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.read import names
from reportgen.read.logs import Log, Trace

_PLAIN_Z = 1.64  # one aimless search in twenty draws a needless question, which beats a wrong page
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


def trend(traces: Sequence[Trace]) -> int:
    """1 if fitness plainly rises, -1 if it plainly falls, else 0: a rank test of early against late rows."""
    if steady := steady_trend(traces, changes=2):
        return steady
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
    if not leans:
        return 0
    lean = np.average(leans, weights=weights)
    plain = abs(lean) >= _PLAIN_LEAN and abs(lean) * np.sqrt(sum(weights)) >= _PLAIN_Z
    return int(np.sign(lean)) if plain else 0


def decide_direction(logs: Sequence[Log], asked: bool | None, where: str) -> tuple[bool, str]:
    """Whether to maximise, and a sentence that says why."""
    stated = {log.maximise for log in logs} - {None}
    if len(stated) > 1:
        raise InputError(f"{where}: some runs are minimised and some maximised. Read them separately.")
    seen = trend([trace for log in logs for trace in log.traces])
    if asked is not None or stated:
        maximise = bool(next(iter(stated)) if asked is None else asked)
        reason = "as the log states" if asked is None else "as you asked"
        if stated - {maximise}:
            reason += ", although the log states the opposite"
        elif seen == (-1 if maximise else 1):
            reason += f", although it plainly {'falls' if maximise else 'rises'} as the search goes on"
        return maximise, f"Fitness is {'maximised' if maximise else 'minimised'}, {reason}."
    name = logs[0].fitness_name
    if seen > 0 or (seen == 0 and names.key(name) in names.USUALLY_MAXIMISED):
        sign = "rises as the search goes on" if seen else "is usually maximised"
        raise InputError(
            f'{where}: "{name}" {sign}, and no direction was given. Give --maximise (in Python, '
            "maximise=True) if higher is better, or --minimise (maximise=False) if lower is."
        )
    if seen < 0:
        return False, "Fitness was taken as minimised, since it falls as the search goes on."
    return (
        False,
        "Fitness was taken as minimised, though the log shows no plain trend; --maximise overrules this.",
    )
