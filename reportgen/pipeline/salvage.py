"""Manifests for imported runs of which nothing is left but their Parquet files."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from reportgen.core.constraints import numbered, stated
from reportgen.core.goals import Goal
from reportgen.core.names import digest
from reportgen.core.runs import Coverage, Names, Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable, read_variable
from reportgen.pipeline import identity
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest
from reportgen.store.trajectories import StoredRuns, footer, is_intact, lacking_lists, names_in, read_runs

NOTE = "These runs were recovered from their stored files, after the record of their import was lost."
IMPORTED_FILES = "run-*.parquet"


def imported_directories(folder: Folder) -> list[Path]:
    return sorted(folder.trajectories.glob("*/*-recorded-????????"))


def salvaged(folder: Folder, known: Collection[Names]) -> Iterator[Manifest]:
    for directory in imported_directories(folder):
        if any(directory.name == identity.imported_directory(names).name for names in known):
            continue
        paths = sorted(
            filter(is_intact, directory.glob(IMPORTED_FILES)), key=lambda p: (p.stat().st_mtime, p)
        )
        if paths and names_in(paths[-1]) not in known:
            yield _manifest(folder, paths)


def _variables(path: Path) -> tuple[Variable, ...]:
    return tuple(map(read_variable, footer(path)["variables"]))


def _constraints(path: Path) -> tuple[str, ...]:
    values = next(read_runs(path)).constraints
    return tuple(footer(path).get("constraint_names", ())) or numbered(
        0 if values is None else values.shape[1]
    )


def _goals(path: Path) -> tuple[Goal, ...]:
    return tuple(Goal(**goal) for goal in footer(path).get("objectives", ()))


def _fits(old: Sequence[Variable], new: Sequence[Variable]) -> bool:
    return len(old) == len(new) and all(
        (a.name, a.choices) == (b.name, b.choices[: len(a.choices)]) for a, b in zip(old, new, strict=True)
    )


def _numbers(path: Path) -> list[int]:
    return [run["number"] for run in footer(path)["runs"]]


def _newest(paths: Sequence[Path]) -> dict[int, Path]:
    """By their first run's number, the files that share no run with a newer one."""
    found, taken = {}, set[int]()
    for path in reversed(paths):
        if taken.isdisjoint(numbers := _numbers(path)):
            found[numbers[0]] = path
            taken.update(numbers)
    return found


def _manifest(folder: Folder, paths: list[Path]) -> Manifest:
    """`paths` are oldest first. Of several versions of a run the newest counts, and the others are kept."""
    names, variables = names_in(paths[-1]), _variables(paths[-1])
    goals = _goals(paths[-1])
    alike = (p for p in paths if _fits(_variables(p), variables) and _goals(p) == goals)
    by_number = _newest(list(alike))
    limits = {
        p: _constraints(p) for p in paths if p in by_number.values() and "constraints" not in lacking_lists(p)
    }
    newest = next(reversed(limits.values()), ())
    by_number = {number: p for number, p in by_number.items() if limits.get(p, newest) == newest}
    measured = {p: footer(p).get("result_names") for p in paths if p in by_number.values()}
    results: list[str] = next(filter(None, reversed(measured.values())), [])
    by_number = {number: p for number, p in by_number.items() if measured[p] in (None, results)}
    used = [by_number[number] for number in sorted(by_number)]
    runs = StoredRuns(used)
    manifest = Manifest(
        algorithm=names[0],
        problem=names[1],
        directory=paths[0].parent.relative_to(folder.root).as_posix(),
        files=tuple(path.name for path in used),
        spare=tuple(sorted(p.name for p in paths[0].parent.glob(IMPORTED_FILES) if p not in used)),
        variables=variables,
        maximise=sum(map(_trend, runs)) > 0,
        direction_assumed=True,
        imported=True,
        runs=sum(len(_numbers(path)) for path in used),
        data=footer(paths[-1]).get("data"),
        length=max(run.generations for run in runs),
        settings=AnalysisSettings(),
        coverage=_coverage(runs),
        notes=(NOTE,),
        constraint_names=stated(newest),
        result_names=tuple(results),
        contexts=tuple(footer(paths[-1]).get("contexts", ())),
        provenance=identity.imported_provenance(
            "reportgen rebuild", digest([names, [p.name for p in used]]), ""
        ),
    )
    if not goals:
        return manifest
    return dataclasses.replace(
        manifest,
        objectives=goals,
        maximise=goals[0].maximise,
        fitness_name=goals[0].name,
        direction_assumed=footer(paths[-1])["direction_assumed"],
        coverage="full",
    )


def _coverage(runs: Iterable[Run]) -> Coverage:
    """A log of improvements has one row a generation, each better than the last, at uneven intervals."""
    is_strict, is_uneven = True, False
    for run in runs:
        if len(run.fitness) != run.generations:
            return "full"
        is_strict &= bool((np.diff(run.fitness) * _trend(run) > 0).all())
        is_uneven |= run.evaluations is not None and len(np.unique(np.diff(run.evaluations))) > 1
    return "improvements" if is_strict and is_uneven else "best-of-generation"


def _trend(run: Run) -> float:
    known = run.fitness[np.isfinite(run.fitness)]
    third = max(1, len(known) // 3)
    return float(np.sign(np.median(known[-third:]) - np.median(known[:third]))) if len(known) else 0
