"""COCO's logs: an .info index for each function, and a .dat file of improvements for each dimension."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Benchmark
from reportgen.core.study import BBOB_PRECISION
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.limits import check_variables
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.parsing.info import Entry, data_files, read_info
from reportgen.read.parsing.matrices import parse_lines

_HEADERS = ("% f evaluations |", "% function evaluation |")
_BBOB_SUITES = ("bbob", "bbob-largescale", "bbob-mixint", "bbob-boxed")
_EVALUATIONS, _CONSTRAINT_CALLS, _GAP, _MEASURED, _FIRST_VARIABLE = 0, 1, 2, 3, 5


def _is_index(path: Path) -> bool:
    if path.suffix != ".info" or path.name.startswith("IOHprofiler") or not path.is_file():
        return False
    return starts_with(path, b"suite = ") or starts_with(path, b"funcId = ")


def _recognises(path: Path, options: ReadOptions) -> bool:
    return _is_index(path) or any(starts_with(path, header.encode()) for header in _HEADERS)


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if path.suffix != ".info":
        return list(_logs(path, None))
    return [log for entry in read_info(path, "COCO") for log in _logs(entry.data, entry)]


def _blocks(path: Path) -> list[tuple[str, int, list[str]]]:
    """Each run's header, the number of its first line, and its lines."""
    blocks: list[tuple[str, int, list[str]]] = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if line.startswith(_HEADERS):
                blocks.append((line, number + 1, []))
            elif blocks:
                blocks[-1][2].append("\n" if line.startswith("%") else line)
    return blocks


def _logs(path: Path, entry: Entry | None) -> Iterator[Log]:
    blocks = _blocks(path)
    whole = (line for _, _, lines in blocks for line in lines if line.strip() and line.endswith("\n"))
    width = len(next(whole, "").split())
    if width < _FIRST_VARIABLE:
        raise NotALogError(f"{path.name} (from COCO) holds no whole row. Copy the folder once the runs end.")
    variables = width - _FIRST_VARIABLE
    check_variables(path.name, variables)
    sized = re.search(r"_DIM([0-9]{1,9})", path.name)
    dimension = variables or (entry.dimension if entry else int(sized[1]) if sized else 0)
    listed = entry.instances if entry else []
    # The optimum tells instances apart where no index does, as for a run that is still going.
    labels: dict[str, str] = {}
    optima: dict[str, float] = {}
    problems: dict[str, list[Trace]] = defaultdict(list)
    for index, (header, first, lines) in enumerate(blocks):
        found = re.search(r"Fopt \(([-+]?[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?)\)", header)
        optimum = found[1] if found else "nan"
        if index < len(listed):
            labels[optimum] = f"i{listed[index]}"
        label = labels.setdefault(optimum, f"optimum{len(labels) + 1}")
        if trace := _trace(f"{path.name} (from COCO)", header, first, lines, width, float(optimum)):
            if entry and index < len(listed):
                trace.budget = max(trace.budget or 0, entry.budgets[index]) or None
            problems[label].append(trace)
            optima[label] = float(optimum)
    notes = ["This is a COCO log of improvements: the measured fitness is used, and variables count from x1."]
    if not variables:
        notes = ["This is a COCO log of improvements. COCO leaves out the positions in high dimensions."]
    if len(problems) > 1:
        notes.append("Each instance has its own optimum, so each was taken as a separate problem.")
    fields = entry.fields if entry else {}
    named = re.search(r"_f([0-9]+)_", path.name)
    function = fields.get("funcId") or (named[1] if named else None)
    stem = "-".join(filter(None, (fields.get("suite"), f"f{function}" if function else path.stem)))
    number = int(function) if function and re.fullmatch("[0-9]{1,9}", function) else 0
    is_bbob = fields.get("suite", "bbob") in _BBOB_SUITES and 1 <= number <= 24
    is_noisy = "noisy" in fields.get("suite", "") or number > 100  # a lucky value would pass for a hit
    for label, traces in problems.items():
        best = optima[label] if np.isfinite(optima[label]) and not is_noisy else None
        yield Log(
            path.name,
            tuple(f"x{place}" for place in range(1, variables + 1)),
            traces,
            path=path,
            algorithm=fields.get("algId") or None,
            problem=f"{stem}-d{dimension}" + (f"-{label}" if entry or len(problems) > 1 else ""),
            maximise=False,
            coverage="improvements",
            fitness_name="measured fitness",
            tool="COCO",
            notes=list(notes),
            data=None if variables else "curve",
            benchmark=Benchmark(dimension=dimension, optimum=best, bbob_function=number if is_bbob else None),
        )


def _trace(source: str, header: str, first: int, lines: list[str], width: int, best: float) -> Trace | None:
    rows = parse_lines(lines, source, first, width)
    if not len(rows):
        return None
    if not (np.abs(rows[:, _EVALUATIONS]) < 1e18).all():
        raise InputError(f"{source}: the run from line {first} has a damaged count. Correct or remove it.")
    budget = None
    if len(rows) > 1 and not rows[-1, _GAP] < rows[-2, _GAP]:  # the closing row repeats the best solution
        rows, budget = rows[:-1], int(rows[-1, _EVALUATIONS])
    fitness, gap = rows[:, _MEASURED].copy(), rows[:, _GAP]
    violation = None
    if "g evaluations" in header and rows[:, _CONSTRAINT_CALLS].any():
        # The gap is max(f - Fopt, 0) plus the summed violation, each printed to ten digits.
        with np.errstate(invalid="ignore"):
            excess = gap - np.maximum(fitness - best, 0)
        violation = np.where(excess <= 1e-9 * (np.abs(fitness) + np.abs(gap)), 0.0, excess)
        # Where a digit for each constraint is given, it shows violations that rounding hides.
        for index, cells in enumerate([line.split() for line in lines if line.strip()][: len(rows)]):
            if (digits := cells[_MEASURED + 1]).isdecimal():
                violation[index] = max(violation[index], 1e-12) if digits.strip("0") else 0.0
    else:
        fitness = _unrounded(fitness, gap, best)
    x = rows[:, _FIRST_VARIABLE:].copy()
    trace = Trace(x, fitness, evaluations=rows[:, _EVALUATIONS].copy(), violation=violation, budget=budget)
    # Only a header that gives the optimum makes that column a gap.
    trace.stop = "solved" if np.isfinite(best) and gap[-1] <= BBOB_PRECISION else None
    return trace


def _unrounded(fitness: Floats, gap: Floats, best: float) -> Floats:
    """Both are printed to ten digits, so near the optimum only the gap tells which targets were reached."""
    with np.errstate(invalid="ignore", over="ignore"):
        is_finer = (np.abs(gap) < np.abs(fitness)) & (np.abs(best + gap - fitness) <= 1e-9 * np.abs(fitness))
        return np.where(is_finer, best + gap, fitness)


FORMAT = Format(
    recognises=_recognises, read=_read, leads=_is_index, parts=lambda path: data_files(path, "COCO")
)
