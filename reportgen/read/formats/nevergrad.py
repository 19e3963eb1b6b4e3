"""Nevergrad's ParametersLogger: a line for each `tell`, whose own keys hold a #. It always minimises."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.logs import Log
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.documents import laid_out_by, opening, read_documents
from reportgen.read.parsing.trials import Trial, trial_log

_TOOL = "Nevergrad"


def _read(path: Path, options: ReadOptions) -> list[Log]:
    found = read_documents(path, options)
    runs: list[tuple[str, list[Trial], list[str]]] = []
    latest: dict[tuple[str, str], list[Trial]] = {}
    for line, record in zip(found.lines, found.values, strict=True):
        with laid_out_by(_TOOL, f"{path.name}, line {line}"):
            key, told = (record["#optimizer"], record["#session"]), int(record["#num-tell"])
            losses = {
                title.replace("#losses#", "loss_"): value
                for title, value in record.items()
                if title.startswith("#losses#")
            } or {"loss": record["#loss"]}
            # The logger appends, and sessions that start in the same second share a name.
            if key not in latest or told <= latest[key][-1].number:
                latest[key] = []
                runs.append((str(key[0]), latest[key], list(losses)))
            own = {title: value for title, value in record.items() if "#" not in title}
            for title in list(own):
                # A choice is logged twice: as its value, and as its place in the list.
                own.pop(f"{title}.indices", None)
            own.pop("indices" if "0" in own else "", None)
            settings = dict(pair for title, value in own.items() for pair in _scalars(title, value))
            latest[key].append(Trial(told, settings, list(losses.values())))
    with laid_out_by(_TOOL, path.name):
        logs = [trial_log(path.name, _TOOL, trials, options, None, len(names)) for _, trials, names in runs]
    for log, (algorithm, _, names) in zip(logs, runs, strict=True):
        log.path, log.algorithm = path, algorithm
        state_objectives(log, names, [False] * len(names))
    logs[-1].notes += found.notes
    return logs


def _scalars(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    name = f"x{name}" if name.isdecimal() else name  # a positional argument
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _scalars(f"{name}_{index}", item)
    else:
        yield name, value


FORMAT = Format(recognises=lambda path, options: '"#num-tell"' in opening(path, options), read=_read)
