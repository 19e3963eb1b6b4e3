"""Decides how much of the search a log holds, and numbers its generations."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Coverage
from reportgen.core.words import count
from reportgen.read.infer.direction import are_grids, steady_trend, usable_fitness
from reportgen.read.logs import Log, Trace

_STEADY_CHANGES = 4  # five random values are in order once in sixty times
_HOLDS = {
    "improvements": "only improvements",
    "best-of-generation": "one solution a generation, taken to be the best",
}


def decide_coverage(logs: Sequence[Log], options: ReadOptions, where: str, notes: list[str]) -> Coverage:
    traces = [trace for log in logs for trace in log.traces]
    stated = {log.coverage for log in logs}
    if options.coverage:
        coverage, reason = cast(Coverage, options.coverage), "As you said,"
    elif len(stated) > 1:
        raise InputError(f"{where}: some runs hold every evaluation and some do not. Read them separately.")
    elif only := stated.pop():
        coverage, reason = only, "As the tool wrote it,"
    else:
        coverage, reason = _guess(traces, options)
    if coverage != "full":
        notes.append(f"{reason} the log holds {_HOLDS[coverage]}; each row counts as one generation.")
    return coverage


def _guess(traces: Sequence[Trace], options: ReadOptions) -> tuple[Coverage, str]:
    generations = [trace.generation for trace in traces if trace.generation is not None]
    if (options.population and not generations) or are_grids(traces):
        return "full", ""
    lone = bool(generations) and all((np.diff(values) > 0).all() for values in generations)
    spent = [np.diff(trace.evaluations) for trace in traces if trace.evaluations is not None]
    if steady_trend(traces, _STEADY_CHANGES):
        strict = all((np.diff(usable_fitness(trace)) != 0).all() for trace in traces)
        regular = all(len(set(steps.tolist())) <= 1 for steps in (*spent, *map(np.diff, generations)))
        if strict and not (regular and (lone or spent)):
            unless = "" if generations or spent else "unless the rows were sorted by fitness, "
            return "improvements", f"Fitness never turns back, so {unless}".strip()
        if lone or not generations:
            return "best-of-generation", "Fitness never turns back, so it seems that"
    if lone:
        return "best-of-generation", "No generation has a second row, so"
    if not generations and spent and len(steps := np.concatenate(spent)) and np.median(steps) > 1:
        return "best-of-generation", "The count of evaluations jumps from row to row, so"
    return "full", ""


def group_size(rows: int) -> int:
    """Groups of 10 to 50 rows, and smaller only to keep ten groups."""
    return max(2, rows // 10) if rows < 100 else min(50, max(10, rows // 30))


def _typical_length(traces: Sequence[Trace]) -> int:
    """A run that has only just begun does not count, or it would regroup the others."""
    lengths = np.array([len(trace.fitness) for trace in traces])
    return int(np.median(lengths[lengths >= lengths.mean() / 4]))


def number_generations(
    traces: Sequence[Trace], coverage: Coverage, options: ReadOptions, where: str, notes: list[str]
) -> list[Ints]:
    if coverage != "full":
        return [np.arange(len(trace.fitness)) for trace in traces]
    logged = [trace.generation for trace in traces if trace.generation is not None]
    if not logged:
        size = options.population or group_size(_typical_length(traces))
        group = f"a group of {count(size, 'consecutive evaluation')}"
        notes.append(
            f"Each generation is {group}, as you asked."
            if options.population
            else f"The log has no generations, so it is told by trial; in SQL a generation is {group}, "
            "which --population overrules."
        )
        return [np.arange(len(trace.fitness), dtype=np.int32) // size for trace in traces]
    if len(logged) < len(traces):
        raise InputError(f"{where}: some runs have generations and some do not. Read them separately.")
    if options.population:
        notes.append("--population was not used, since the log gives the generations.")
    numbered: list[Ints] = [
        np.cumsum(np.r_[False, values[1:] != values[:-1]], dtype=np.int32) for values in logged
    ]
    if any(values[-1] - values[0] != dense[-1] for values, dense in zip(logged, numbered, strict=True)):
        notes.append("The log skips generations, so those that it holds were renumbered 0, 1, 2 and so on.")
    elif any(values[0] != 0 for values in logged):
        notes.append("Generations were renumbered so that each run starts at 0.")
    return numbered
