"""A campaign that was saved as a file for each round."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read.infer.kinds import align, recode
from reportgen.read.logs import Log, Trace
from reportgen.read.phrases import shortlist

_ROUND = re.compile(r"(?i)(.*?)(?<![a-z])(?:round|batch|cycle|gen|generation)[-_ ]?([0-9]{1,6})")
_START = re.compile(r"(?i).*(?<![a-z])(init|initial|start)(?![a-z]).*")


def joined_rounds(logs: Sequence[Log], options: ReadOptions) -> Sequence[Log]:
    """One run, with a generation for each file, if that is all that the logs are."""
    stems = [log.path.name.split(".")[0] if log.path else "" for log in logs]
    rounds = [_ROUND.fullmatch(stem) for stem in stems]
    starts = [stem for stem, found in zip(stems, rounds, strict=True) if not found]
    numbers = [int(found[2]) if found else -1 for found in rounds]
    are_rounds = len(set(numbers)) == len(logs) > len(starts) + 1 and all(map(_START.fullmatch, starts))
    layouts = {
        (log.path and log.path.parent, log.fitness_name, log.objectives, log.result_names) for log in logs
    }
    if options.files or not are_rounds or len(layouts) > 1 or len({f[1] for f in rounds if f}) > 1:
        return logs
    if not all(len(log.traces) == 1 and log.traces[0].generation is None and log.path for log in logs):
        return logs
    logs = [log for _, log in sorted(zip(numbers, logs, strict=True), key=lambda pair: pair[0])]
    first, titles, traces = logs[0], align(logs), [log.traces[0] for log in logs]
    if len({(trace.violation is None, *trace.constraints) for trace in traces}) > 1 or first.path is None:
        return logs
    # Each file numbers its own labels.
    choices = {
        title: recode(logs, index, title, first.source)
        for index, title in enumerate(titles)
        if any(title in log.choices for log in logs)
    }
    whole = Trace(np.vstack([trace.x for trace in traces]), np.concatenate([t.fitness for t in traces]))
    whole.generation = np.repeat(np.arange(len(traces), dtype=np.float64), [len(t.x) for t in traces])
    for name in ("violation", "objectives", "results"):
        if getattr(traces[0], name) is not None:
            setattr(whole, name, np.concatenate([getattr(trace, name) for trace in traces]))
    whole.is_baseline = np.concatenate(
        [np.zeros(len(t.x), bool) if t.is_baseline is None else t.is_baseline for t in traces]
    )
    whole.constraints = {n: np.concatenate([t.constraints[n] for t in traces]) for n in traces[0].constraints}
    folder = first.path.resolve().parent
    files = shortlist((log.source for log in logs), 5)
    note = f"{files} were taken as rounds of one run; --files overrules this."
    notes = [*logs[-1].notes, note]
    return [
        replace(
            first,
            source=folder.name,
            names=titles,
            choices=choices,
            traces=[whole],
            path=folder,
            file=folder,
            notes=notes,
        )
    ]
