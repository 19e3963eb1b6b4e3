"""pycma's outcmaes folder, in which only xrecentbest.dat holds evaluated positions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Stop
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.limits import check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.matrices import parse_lines

_BEST = "xrecentbest.dat"
_OTHERS = (
    "axlen.dat", "axlencorr.dat", "axlenprec.dat", "fit.dat", "sigvec.dat", "stddev.dat", "xmean.dat",
    "x0.dat", "version.txt", "parameters.json2", "stoppings.json2", "all_stoppings.json2",
)  # fmt: skip
_ITERATION, _EVALUATIONS, _SIGMA, _FITNESS, _FIRST_VARIABLE = 0, 1, 2, 4, 5
_LOWEST, _MEDIAN = 5, 6  # in fit.dat
_STILL_LARGE = 0.1  # of the first step size
# Where several conditions were met at once, the first of these tells most.
_STOPS: dict[str, Stop] = {
    "ftarget": "target",
    **dict.fromkeys(("tolflatfitness", "tolfun", "tolfunhist", "tolfunrel"), "flat_fitness"),
    **dict.fromkeys(("tolx", "noeffectcoord", "noeffectaxis"), "tiny_steps"),
    **dict.fromkeys(("tolstagnation", "tolxstagnation"), "stagnation"),
    **dict.fromkeys(("tolfacupx", "tolupsigma"), "huge_steps"),
    "tolconditioncov": "ill_conditioned",
    **dict.fromkeys(("maxfevals", "maxiter", "timeout"), "budget"),
}


def _companions(best: Path) -> list[Path]:
    return [best.with_name(best.name.removesuffix(_BEST) + name) for name in _OTHERS]


def _companion(best: Path, name: str) -> str:
    """Its text, if it is there."""
    path = best.with_name(best.name.removesuffix(_BEST) + name)
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _fit_rows(best: Path) -> list[list[float]]:
    rows = []
    for line in _companion(best, "fit.dat").splitlines():
        with suppress(ValueError):
            rows.append([float(cell) for cell in line.split()])
    return rows


def _stops(best: Path, pieces: list[Floats], fit: list[list[float]]) -> Iterator[Stop | None]:
    """Each restart's. Older versions record none, but a plateau shows in fit.dat."""
    earlier = re.findall(r"\{[^{}]*\}", _companion(best, "all_stoppings.json2"))
    conditions = [*(earlier + [""] * len(pieces))[: len(pieces) - 1], _companion(best, "stoppings.json2")]
    flat = {(*row[:2], row[_LOWEST]) for row in fit if len(row) > _MEDIAN and row[_LOWEST] == row[_MEDIAN]}
    for piece, met in zip(pieces, conditions, strict=True):
        stop = next((stop for name, stop in _STOPS.items() if f"'{name}'" in met), None)
        is_flat = len(piece) > (0 if stop else 1) and all(
            (*row[:2], row[_FITNESS]) in flat for row in piece[-2:]
        )
        is_wide = is_flat and piece[-1, _SIGMA] >= _STILL_LARGE * piece[0, _SIGMA]
        yield "plateau" if is_wide and stop in (None, "flat_fitness") else stop


def _violations(fit: list[list[float]]) -> dict[tuple[float, float], float]:
    """By evaluations and fitness. fmin_con2 adds to fit.dat the violation, and a code for how many failed."""
    found = {}
    for row in fit:
        if len(row) != 14:
            continue
        violation, code = row[-2:]
        if np.isnan(violation) and code == 1:
            found[row[1], row[5]] = 0.0
        elif violation > 0 and (code >= 10 or np.isclose(code, 10 ** (np.arange(1, 10) / 10)).any()):
            found[row[1], row[5]] = violation
        elif not np.isnan(violation):
            return {}  # the user's own extra values
    return found


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if not path.name.endswith(_BEST) and path.name.endswith(_OTHERS):
        raise InputError(
            f"{path.name} holds no evaluated positions. Give pycma's whole folder, or its {_BEST}."
        )
    with path.open(encoding="utf-8-sig") as file:
        lines = ["\n" if line.startswith("%") else line for line in file]
    width = next((len(line.split()) for line in lines if line.strip()), 0)
    if width <= _FIRST_VARIABLE:
        raise InputError(f"{path.name} holds no positions. Let pycma run with verb_log=1, and read it again.")
    check_variables(path.name, width - _FIRST_VARIABLE)
    rows = parse_lines(lines, path.name, 1, width)
    # The last iteration is written twice, and iteration 0 has evaluated nothing.
    rows = rows[
        np.r_[True, (rows[1:, :2] != rows[:-1, :2]).any(axis=1)][: len(rows)] & (rows[:, _ITERATION] > 0)
    ]
    pieces = np.split(rows, np.flatnonzero(np.diff(rows[:, _ITERATION]) <= 0) + 1)
    notes = ["This is a pycma log; its variables are named x1, x2 and so on."]
    if len(pieces) > 1:
        notes.append("Each restart was taken as a run.")
    if any((np.diff(piece[:, _ITERATION]) > 1).any() for piece in pieces):
        notes.append("pycma did not log every iteration, so generations here count only the logged ones.")
    fit = _fit_rows(path)
    violations = _violations(fit)
    if violations:
        notes.append(
            "With constraints, pycma logs its augmented Lagrangian and not the objective, so the values are "
            "not the objective's. To explain that, record it with reportgen.Recorder."
        )
    traces = [
        Trace(
            piece[:, _FIRST_VARIABLE:].copy(),
            piece[:, _FITNESS].copy(),
            evaluations=piece[:, _EVALUATIONS],
            violation=np.array([violations.get((row[_EVALUATIONS], row[_FITNESS]), np.nan) for row in piece])
            if violations
            else None,
            stop=stop,
        )
        for piece, stop in zip(pieces, _stops(path, pieces, fit), strict=True)
    ]
    prefix = path.name.removesuffix(_BEST).strip("-_.")
    return [
        Log(
            f"{path.resolve().parent.name}/{path.name}",
            tuple(f"x{number}" for number in range(1, width - _FIRST_VARIABLE + 1)),
            traces,
            path=path.parent / prefix,
            algorithm="CMA-ES",
            maximise=False,
            coverage="best-of-generation",
            fitness_name="augmented Lagrangian" if violations else "fitness",
            tool="pycma",
            notes=notes,
        )
    ]


FORMAT = Format(
    recognises=lambda path, options: starts_with(path, b"% # columns="),
    read=_read,
    leads=lambda path: path.name.endswith(_BEST),
    parts=_companions,
)
