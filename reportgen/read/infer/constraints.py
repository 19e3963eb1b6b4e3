"""Lines up the single constraints of a pair's logs, and names them."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.constraints import numbered
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.logs import Trace
from reportgen.read.phrases import shortlist


def align_constraints(
    traces: Sequence[Trace], options: ReadOptions, where: str, notes: list[str]
) -> tuple[str, ...]:
    """The pair's constraints in order. Each trace's are renamed to match."""
    own = (tuple(trace.constraints) for trace in traces)
    named = tuple(dict.fromkeys(name for each in own if each != numbered(len(each)) for name in each))
    for trace in traces:
        if tuple(trace.constraints) == numbered(len(named)):
            trace.constraints = dict(zip(named, trace.constraints.values(), strict=True))
    found = tuple(dict.fromkeys(name for trace in traces for name in trace.constraints))
    given = options.constraint_names
    if given and not found:
        raise InputError(
            f"{where} holds no values of single constraints for --constraint-names to name. Give their "
            "columns with --constraints, or their function with --constraint-function."
        )
    if given and len(given) != len(found):
        raise InputError(
            f"{where} holds {count(len(found), 'constraint')} ({shortlist(found)}), but --constraint-names "
            f"has {count(len(given), 'name')}. Give one for each, in that order."
        )
    if found and _are_clipped(traces):
        notes.append(
            "No constraint is ever below 0, so the records do not show how much each has to spare, and only "
            "their sum was kept. Record their signed values, or give --constraint-function."
        )
        for trace in traces:
            trace.constraints = {}
        return ()
    if lacking := sum(len(trace.constraints) < len(found) for trace in traces):
        notes.append(f"In {count(lacking, 'run')}, not every constraint has values of its own.")
    if given and set(given) != set(found):
        renamed = dict(zip(found, given, strict=True))
        for trace in traces:
            trace.constraints = {renamed[name]: values for name, values in trace.constraints.items()}
    return given or found


def _are_clipped(traces: Sequence[Trace]) -> bool:
    """Violations and flags are 0 wherever they hold, so every one of them would seem to bind."""
    columns = [list(trace.constraints.values()) for trace in traces if trace.constraints]
    if any((values < 0).any() for each in columns for values in each):
        return False
    return any((np.column_stack(each) == 0).all(axis=1).any() for each in columns)
