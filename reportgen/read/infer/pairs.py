"""Decides which logs are runs of the same algorithm on the same problem, and names the pairs."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.registry import ENDINGS
from reportgen.read.limits import MAX_PAIRS
from reportgen.read.logs import Log
from reportgen.read.phrases import shortlist

Family = tuple[str, ...]  # a path without its endings and its run number

_ENDINGS = re.compile(f"(?i)({'|'.join(map(re.escape, sorted(ENDINGS)))})+$")
_RUN_MARK = re.compile(r"(?i)(?<![a-z])(run|seed|rep|repeat|trial|part|r|s)[-_ =]?[0-9]+(\.0+(?![0-9]))?")
_LAST_NUMBER = re.compile(r"(?<![0-9.])[0-9]+(?=[^0-9]*$)")
_NOT_A_RUN = re.compile(r"(?i)(?<![a-z])(f|fn|func|function|problem|d|dim|n|i|instance|pop|v)[-_ =]?$")
_GENERATION_MARK = re.compile(r"(?i)(?<![a-z])(gen|generation|iter|iteration)[-_ =]?$")


def group_pairs(logs: Sequence[Log], options: ReadOptions) -> dict[tuple[str, str], list[Log]]:
    _check_renaming("algorithm", options.algorithm, {log.algorithm for log in logs})
    _check_renaming("problem", options.problem, {log.problem for log in logs})
    named = [(log, options.algorithm or log.algorithm, options.problem or log.problem) for log in logs]
    open_logs = [log for log, algorithm, problem in named if not (algorithm and problem)]
    labels = _labels(open_logs, options)
    several = len(set(labels.values())) > 1
    pairs: dict[tuple[str, str], list[Log]] = defaultdict(list)
    for log, algorithm, problem in named:
        label = labels.get(log.path, "problem")
        if (
            several
            and not algorithm
            and (options.files == "algorithms" or (options.problem and not options.files))
        ):
            algorithm, problem = label, problem or _common_folder(open_logs)
        elif (
            several
            and not problem
            and log.algorithm
            and options.files != "problems"
            and _one_each(open_logs, labels)
        ):
            problem = _common_folder(open_logs)
        elif several and not problem:
            log.notes.append(
                f'"{label}" was taken as a problem of its own, going by the names of the files; --files runs '
                "or --files algorithms overrules this."
            )
        pairs[algorithm or "optimiser", problem or label].append(log)
    if len(pairs) > MAX_PAIRS:
        raise InputError(
            f"The logs hold {len(pairs):,} pairs of algorithm and problem; the limit is {MAX_PAIRS:,}. Read "
            "fewer at a time, or give --files runs if the files are runs of one pair."
        )
    return pairs


def _check_renaming(role: str, name: str | None, own: set[str | None]) -> None:
    if name and len(found := sorted(filter(None, own))) > 1:
        raise InputError(
            f"--{role} gives one name, but the logs hold several {role}s: {shortlist(found)}. Leave --{role} "
            "out, or read them one at a time."
        )


def _one_each(logs: Sequence[Log], labels: dict[Path | None, str]) -> bool:
    """Whether the files differ just as the algorithms that they name do."""
    found = {(labels[log.path], log.algorithm) for log in logs}
    return len(found) == len({label for label, _ in found}) == len({algorithm for _, algorithm in found})


def _common_folder(logs: Sequence[Log]) -> str:
    return Path(os.path.commonpath([log.path.resolve().parent for log in logs if log.path])).name or "problem"


def _labels(logs: Sequence[Log], options: ReadOptions) -> dict[Path | None, str]:
    """A name for each file, which the runs of one pair share."""
    by_path: dict[Path, list[Log]] = defaultdict(list)
    for log in logs:
        if log.path:
            by_path[log.path].append(log)
    if options.files == "runs" and len(by_path) > 1:
        return dict.fromkeys(by_path, _common_folder(logs))
    families: dict[Family, list[Path]] = defaultdict(list)
    for path in by_path:
        families[_without_run(_parts(path))].append(path)
    chosen: dict[Path, Family] = {}
    for family, paths in families.items():
        # If nothing else tells the files apart, --files must be about their numbers.
        overruled = options.files and len(families) == 1
        # In a folder, the first run gets the name that it will keep when others join it.
        may_grow = Path(by_path[paths[0]][0].given or paths[0]).is_dir() and not options.files
        together = (len(paths) > 1 or may_grow) and not overruled and _are_runs(paths, by_path, options)
        for path in paths if together else ():
            _number_by_path(path, by_path[path])
        chosen |= {path: family if together else _parts(path) for path in paths}
    distinct = set(chosen.values())
    labels = {family: _shortest_name(family, distinct) for family in distinct}
    return {path: labels[family] for path, family in chosen.items()}


def _number_by_path(path: Path, logs: Sequence[Log]) -> None:
    """So that the folder run_2 holds run 2."""
    marks = (found for part in reversed(_parts(path)[-2:]) if (found := _RUN_MARK.search(part)))
    traces = [trace for log in logs for trace in log.traces]
    if (mark := next(marks, None)) and len(traces) == 1 and traces[0].number is None:
        number = int(re.findall("[0-9]+", mark[0])[0])
        traces[0].number = number if number < 10**9 else None


def _parts(path: Path) -> Family:
    return (*path.resolve().parent.parts[1:], _ENDINGS.sub("", path.resolve().name) or path.name)


def _without_run(parts: Family) -> Family:
    nearest = range(len(parts) - 1, max(len(parts) - 3, -1), -1)
    for pattern in (_RUN_MARK, _LAST_NUMBER):
        for index in nearest:
            part = parts[index]
            if (found := pattern.search(part)) and not (
                pattern is _LAST_NUMBER and _NOT_A_RUN.search(part[: found.start()])
            ):
                rest = (part[: found.start()].rstrip("-_ .(") + part[found.end() :]).strip("-_ .)")
                return tuple(filter(None, (*parts[:index], rest, *parts[index + 1 :])))
    return parts


def _are_runs(paths: Sequence[Path], by_path: dict[Path, list[Log]], options: ReadOptions) -> bool:
    stem = _parts(paths[0])[-1]
    if (
        not options.files
        and (found := _LAST_NUMBER.search(stem))
        and _GENERATION_MARK.search(stem[: found.start()])
    ):
        raise InputError(
            f"{shortlist((path.name for path in paths), 4)} look like one file a generation. Join them "
            "into one file with a generation column, or give --files runs if each is a whole run."
        )
    logs = [log for path in paths for log in by_path[path]]
    numbers = [(log.algorithm, log.problem, trace.number) for log in logs for trace in log.traces]
    return all(len(log.traces) == 1 for log in logs) or len(set(numbers)) == len(numbers)


def _shortest_name(family: Family, families: set[Family]) -> str:
    for length in range(1, len(family)):
        if sum(other[-length:] == family[-length:] for other in families) == 1:
            return "-".join(family[-length:])
    return "-".join(family) or "problem"
