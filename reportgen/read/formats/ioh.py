"""IOHprofiler's logs: a JSON index for each function, and a .dat file for each dimension."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size, check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.matrices import parse_lines
from reportgen.read.phrases import were


def _is_index(path: Path) -> bool:
    return path.name.startswith("IOHprofiler") and path.suffix == ".json"


def _recognises(path: Path, options: ReadOptions) -> bool:
    return path.name.startswith("IOHprofiler") and path.suffix in (".json", ".dat")


def _data_files(index: Path) -> list[Path]:
    return [index.parent / scenario["path"] for scenario in _index(index)["scenarios"]]


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if path.suffix == ".dat":
        raise InputError(
            f"{path.name} does not give its runs' algorithm, instance and direction. Give the folder "
            "that holds its IOHprofiler JSON file, which the logger writes when it is closed."
        )
    index = _index(path)
    return [log for scenario in index["scenarios"] for log in _scenario_logs(path, index, scenario)]


def _index(path: Path) -> dict[str, Any]:
    try:
        # The logger writes C++'s nan and inf, which are not JSON.
        index = json.loads(re.sub(r"(?<=[ \[])-?(nan|inf)(?=[,\]}])", "NaN", path.read_text("utf-8-sig")))
        return {
            "algorithm": str(index["algorithm"]["name"]),
            "function": str(index["function_name"]),
            "maximise": bool(index["maximization"]),
            "scenarios": [
                {
                    "path": str(scenario["path"]),
                    "dimension": int(scenario["dimension"]),
                    "instances": [int(run["instance"]) for run in scenario["runs"]],
                    "best": [float(run["best"]["y"]) for run in scenario["runs"]],
                }
                for scenario in index["scenarios"]
            ],
        }
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path.name} is not a whole IOHprofiler index ({error}). Close the logger before reading."
        ) from None


def _blocks(path: Path) -> Iterator[tuple[list[str], Floats]]:
    """Each run's column names and rows; the header is repeated before every run."""
    header: list[str] = []
    lines: list[str] = []
    first = 1
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.startswith("evaluations"):
                lines.append(line.replace("None", "nan"))
                continue
            if header:
                yield header, parse_lines(lines, path.name, first, len(header))
            header, lines, first = line.split(), [], number + 1
            check_size(path.name, number, len(header))
    if header:
        yield header, parse_lines(lines, path.name, first, len(header))


def _scenario_logs(path: Path, index: dict[str, Any], scenario: dict[str, Any]) -> Iterator[Log]:
    data, instances = path.parent / scenario["path"], scenario["instances"]
    check_variables(data.name, scenario["dimension"])
    if not data.is_file():
        raise InputError(
            f"{path.name} refers to {scenario['path']}, which is missing. Copy the whole folder."
        )
    titles = tuple(f"x{number}" for number in range(scenario["dimension"]))
    traces = [_trace(data, header, rows, titles) for header, rows in _blocks(data)]
    if len(traces) < len(instances):
        raise InputError(
            f"{data.name} holds {count(len(traces), 'run')}, but {path.name} lists {len(instances)}. "
            "Copy the whole folder once the logger is closed."
        )
    _check_direction(path, index["maximise"], traces, scenario["best"])
    notes = ["This is an IOHprofiler log: raw_y gives the fitness, and the variables count from x0."]
    if extra := len(traces) - len(instances):
        notes.append(f"{count(extra, 'unfinished run')} {were(extra)} left out.")
    by_instance: dict[int, list[Trace]] = defaultdict(list)
    for instance, trace in zip(instances, traces, strict=False):
        by_instance[instance].append(trace)
    if len(by_instance) > 1:
        notes.append("Each instance has its own optimum, so each was taken as a separate problem.")
    for instance, runs in by_instance.items():
        log = Log(
            data.name,
            titles,
            runs,
            path=path,
            algorithm=None if index["algorithm"] == "algorithm_name" else index["algorithm"],
            problem=f"{index['function']}-d{scenario['dimension']}-i{instance}",
            maximise=index["maximise"],
            fitness_name="raw_y",
            notes=list(notes),
        )
        _settle_coverage(log)
        yield log


def _check_direction(path: Path, maximise: bool, traces: list[Trace], best: list[float]) -> None:
    """One logger files functions of two suites that share an id under the first one's name and direction."""
    sign = -1 if maximise else 1
    backwards = [
        np.isclose(sign * value, (sign * trace.fitness).max())
        and not np.isclose(sign * value, (sign * trace.fitness).min())
        for trace, value in zip(traces, best, strict=False)
        if len(trace.fitness)
    ]
    if backwards and all(backwards):
        raise InputError(
            f"{path.name} lists the worst fitness of each run as its best, so it seems to mix functions of "
            "different suites. Log each suite to its own folder."
        )


def _trace(data: Path, header: list[str], rows: Floats, titles: tuple[str, ...]) -> Trace:
    if not set(titles) <= set(header):
        raise InputError(
            f"{data.name} holds fitness but no positions. Log again with ioh.logger.Analyzer(..., "
            "store_positions=True, triggers=[ioh.logger.trigger.ALWAYS])."
        )
    if "raw_y" not in header:
        raise InputError(f"{data.name} has no raw_y column. Log again with ioh.logger.Analyzer.")
    x = np.ascontiguousarray(rows[:, [header.index(title) for title in titles]])
    return Trace(x, rows[:, header.index("raw_y")].copy(), evaluations=rows[:, 0].copy())


def _settle_coverage(log: Log) -> None:
    if all(trace.evaluations is not None and (np.diff(trace.evaluations) == 1).all() for trace in log.traces):
        log.coverage = "full"
        return
    # The logger adds each run's last evaluation, and other triggers add more, whether or not they improved.
    log.coverage = "improvements"
    dropped = 0
    for trace in log.traces:
        cost = np.nan_to_num(-trace.fitness if log.maximise else trace.fitness, nan=np.inf)
        # Ties stay, since rounding to ten decimals hides small gains; but not the closing row's.
        keep = cost <= np.minimum.accumulate(cost)
        if len(cost) > 1:
            keep[-1] = cost[-1] < cost[:-1].min()
        dropped += int((~keep).sum())
        trace.keep(keep)
    if dropped:
        log.notes.append(f"{count(dropped, 'row')} that brought no improvement {were(dropped)} left out.")
    log.notes.append("To log every evaluation, give the logger triggers=[ioh.logger.trigger.ALWAYS].")


FORMAT = Format(recognises=_recognises, read=_read, leads=_is_index, parts=_data_files)
