"""The text format of Search Trajectory Networks: a row for each step from one solution to the next."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size, check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.text import encoding_of, first_lines, open_text
from reportgen.read.phrases import HOW_TO_RECORD, natural

_HEADER = ["run", "fitness1", "solution1", "fitness2", "solution2"]
# Without a header, only bits tell these files from other tables. A row is a step, or one solution.
_BARE = re.compile(r"[0-9]+([,\s]+[-+]?[0-9.]+([eE][-+]?[0-9]+)?[,\s]+[01]{8,}){1,2}")
Point = tuple[float, str]


def _cells(line: str) -> list[str]:
    # Commas separate cells only where nothing else does, since they may be decimal marks.
    cells = re.split(r"[\s;]+", line.strip().strip(";"))
    if len(cells) != len(_HEADER):
        cells = re.findall(r'\s*"[^"]*"|[^,]+', line.strip())
    return [cell.strip(' ",\t') for cell in cells]


def _is_header(line: str) -> bool:
    return [names.key(cell) for cell in _cells(line)] == _HEADER


def _head(path: Path, options: ReadOptions) -> list[str]:
    try:
        return [line.strip() for line in first_lines(path, options.encoding, 20) if line.strip()]
    except (InputError, UnicodeError):
        return []  # a binary format's file, or one that its reader will refuse


def _recognises(path: Path, options: ReadOptions) -> bool:
    lines = _head(path, options)
    return any(map(_is_header, lines)) or (len(lines) > 1 and all(map(_BARE.fullmatch, lines)))


def _read(path: Path, options: ReadOptions) -> list[Log]:
    runs: dict[str, list[Point]] = defaultdict(list)
    width, coordinates = 0, False
    head = _head(path, options)
    started = not any(map(_is_header, head))
    is_single = started and bool(head) and len(re.split(r"[,\s]+", head[0])) == 3
    with open_text(path, encoding_of(path, options.encoding)) as file:
        for number, line in enumerate(file, 1):
            if not line.strip(" ,;\t\n") or not started or (not line[0].isdigit() and _is_header(line)):
                started = started or _is_header(line)
                continue
            run, step = (_solution if is_single else _step)(line, f"{path.name}, line {number}")
            if not width:
                coordinates = bool(re.search("[.,]", step[0][1]))
                width = step[0][1].count(",") + 1 if coordinates else len(step[0][1])
            for point in step:
                check = _check_coordinates if coordinates else _check_bits
                check(point[1], width, f"{path.name}, line {number}")
            check_variables(path.name, width)
            check_size(path.name, number, width)
            # A step starts where the last one ended, so that solution is not counted again.
            runs[run] += step[1:] if not is_single and runs[run][-1:] == step[:1] else step
    if not runs:
        raise InputError(f"{path.name} has no steps. Give a file with a row for each step of each run.")
    traces = [_trace(run, runs[run], width, coordinates) for run in sorted(runs, key=natural)]
    parts = "coordinates" if coordinates else "bits"
    notes = [f"This is a Search Trajectory Networks file; its {parts} are x1 to x{width}, from the left."]
    titles = tuple(f"x{number}" for number in range(1, width + 1))
    log = Log(path.name, titles, traces, path=path, tool="Search Trajectory Networks", notes=notes)
    if {step for trace in traces for step in np.sign(np.diff(trace.fitness)).tolist()} in ({-1}, {1}):
        log.coverage = "improvements"
    # The format's own convention for naming files is ALGORITHM_instance.
    if found := re.fullmatch(
        r"([A-Z][A-Za-z0-9-]*[A-Z])_(?!run|seed)([A-Za-z].*?)(\.\w+)?(\.gz)?", path.name
    ):
        log.algorithm, log.problem = found[1], found[2]
    return [log]


def _solution(line: str, place: str) -> tuple[str, list[Point]]:
    try:
        run, fitness, solution = re.split(r"[,\s]+", line.strip())
        return run, [(float(fitness), solution)]
    except ValueError:
        raise InputError(f"{place} is not a run, a fitness and a solution. Correct or remove it.") from None


def _step(line: str, place: str) -> tuple[str, list[Point]]:
    try:
        run, before, start, after, end = _cells(line)
        return run, [(float(before.replace(",", ".")), start), (float(after.replace(",", ".")), end)]
    except ValueError:
        raise InputError(
            f"{place} is not a step. Each line needs Run, Fitness1, Solution1, Fitness2 and Solution2."
        ) from None


def _check_bits(solution: str, width: int, place: str) -> None:
    if not solution or solution.strip("01"):
        raise InputError(
            f"{place}: {solution[:40]!r} is not a string of bits, and other signatures do not give the "
            f"variables' values. {HOW_TO_RECORD}"
        )
    if len(solution) != width:
        raise InputError(
            f"{place}: a solution has length {len(solution)}, but the first has {width}. A spreadsheet "
            "may have dropped leading zeros: use the original file."
        )


def _coordinates(solution: str) -> list[float]:
    return [float(cell) for cell in solution.strip("[]()").split(",")]


def _check_coordinates(solution: str, width: int, place: str) -> None:
    with suppress(ValueError):
        if len(_coordinates(solution)) == width:
            return
    raise InputError(
        f"{place}: {solution[:40]!r} is not {width} numbers between commas, like the first solution of this "
        "Search Trajectory Networks file. Correct or remove the line."
    )


def _trace(run: str, points: list[Point], width: int, coordinates: bool) -> Trace:
    if coordinates:
        x = np.array([_coordinates(solution) for _, solution in points])
    else:
        x = np.frombuffer("".join(solution for _, solution in points).encode(), np.uint8) - ord("0")
    return Trace(
        x.reshape(-1, width).astype(np.float64),
        np.array([fitness for fitness, _ in points]),
        number=int(run) if re.fullmatch("[0-9]{1,9}", run) else None,
        generation=np.arange(len(points), dtype=np.float64),
    )


FORMAT = Format(recognises=_recognises, read=_read)
