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
_CLIPPED = 5e20  # what `tell` makes of NaN and infinity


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
            if "indices" in own and "0" in own:  # the whole parametrization is one choice
                own = {title if title == "0" else f"0.{title}": value for title, value in own.items()}
            settings = dict(pair for title, value in _chosen(own).items() for pair in _scalars(title, value))
            failed = any(isinstance(loss, float) and loss >= _CLIPPED for loss in losses.values())
            latest[key].append(Trial(told, settings, None if failed else list(losses.values())))
    with laid_out_by(_TOOL, path.name):
        logs = [trial_log(path.name, _TOOL, trials, options, None, len(names)) for _, trials, names in runs]
    for log, (algorithm, _, names) in zip(logs, runs, strict=True):
        log.path, log.algorithm = path, algorithm
        state_objectives(log, names, [False] * len(names))
    logs[-1].notes += found.notes
    return logs


def _chosen(logged: dict[str, Any]) -> dict[str, Any]:
    """A choice is logged with its value, its place in the list, and the parameters of every option."""
    choices = [title for title in logged if f"{title}.indices" in logged]
    if not choices:
        return logged
    name = min(choices, key=len)
    places, value = logged[f"{name}.indices"], logged[name]
    inside = f"{name}.choices.{places[0]}"
    children = {
        title.removeprefix(inside): own
        for title, own in logged.items()
        if len(places) == 1 and f"{title}.".startswith(f"{inside}.")
    }
    if children or isinstance(value, dict):
        # An option is known by what is fixed in it.
        fields = value.items() if isinstance(value, dict) else ()
        fixed = [
            str(own)
            for key, own in sorted(fields)
            if not any(f"{title}.".startswith(f".{key}.") for title in children)
        ]
        value = ", ".join(fixed) or f"option {places[0]}"
    elif len(places) == 1 and isinstance(value, list):
        value = str(value)
    rest = {
        title: own
        for title, own in logged.items()
        if title != f"{name}.indices" and not title.startswith(f"{name}.choices.")
    }
    stem = f"{name}.value" if "" in children else name  # the option is itself a parameter
    return _chosen(rest | {name: value} | {stem + title: own for title, own in children.items()})


def _scalars(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    name = f"x{name}" if name.isdecimal() else name  # a positional argument
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _scalars(f"{name}_{index}", item)
    else:
        yield name, value


FORMAT = Format(recognises=lambda path, options: '"#num-tell"' in opening(path, options), read=_read)
