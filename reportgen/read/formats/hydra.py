"""Hydra's multirun folder. Hydra keeps each job's overrides, but its results only if the job saves them."""

import re
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.documents import laid_out_by, read_documents
from reportgen.read.parsing.records import fill_from_records, flattened
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import natural
from reportgen.read.tools.base import Stated

_TOOL = "Hydra"
_RESULTS = re.compile(r"(?i).*(metric|result|score|summary|eval).*\.json")
_JOB = "job number"  # no override has a space in its name


def _jobs(folder: Path) -> list[Path]:
    found = (file.parents[1] for file in folder.glob("*/.hydra/overrides.yaml"))
    return sorted(found, key=lambda job: natural(job.name))


def _results(job: Path, options: ReadOptions) -> dict[str, float]:
    results = {}
    for file in sorted(file for file in job.iterdir() if _RESULTS.fullmatch(file.name)):
        values = read_documents(file, options).values if file.stat().st_size else []
        if len(values) == 1 and isinstance(values[0], dict):
            for name, value in flattened(values[0], file.name).items():
                if isinstance(value, int | float):
                    results[f"{file.stem}.{name}" if name in results else name] = value
    return results


def _is_sweep(folder: Path) -> bool:
    """Not where each job wrote a whole log of its own, since those are read as runs."""
    jobs = _jobs(folder) if (folder / "multirun.yaml").is_file() else []
    files = [file for job in jobs for file in job.iterdir() if file.name != ".hydra"]
    has_results = any(_RESULTS.fullmatch(file.name) and _is_object(file) for file in files)
    return has_results or (bool(jobs) and all(file.suffix == ".log" for file in files))


def _is_object(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1) == b"{" and not file.read(1 << 16).count(b"}\n{")


def _yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError:
        raise ValueError(f"{path.name} is not valid YAML") from None


def _read(path: Path, options: ReadOptions) -> Table:
    folder = path if path.is_dir() else path.parent
    table = Table(folder.resolve().name, unit="job", first=0)
    overrides, results = [], []
    for job in (jobs := _jobs(folder)):
        with laid_out_by(_TOOL, f"{table.source}/{job.name}"):
            pairs = (text.partition("=") for text in _yaml(job / ".hydra/overrides.yaml"))
            overrides.append({name.lstrip("+"): value for name, _, value in pairs})
            results.append(_results(job, options))
    given = dict.fromkeys(name for row in overrides for name in row)
    swept = tuple(name for name in given if len({row.get(name) for row in overrides}) > 1)
    measured = tuple(dict.fromkeys(name for row in results for name in row if name not in given))
    if not measured:
        raise NotALogError(
            f"{table.source} is a Hydra multirun, but Hydra does not keep what a job returns. Have each job "
            'write a metrics.json, such as {"loss": 0.3}, in its output folder.'
        )
    if not swept:
        raise NotALogError(f"The jobs in {table.source} all have the same overrides. Give a sweep.")
    records = [
        {name: own.get(name) for name in swept} | {name: row.get(name) for name in measured}
        for own, row in zip(overrides, results, strict=True)
    ]
    is_numbered = all(job.name.isdecimal() for job in jobs)
    for job, record in zip(jobs, records, strict=True):
        record.update({_JOB: job.name} if is_numbered else {})
    fill_from_records(table, records, options)
    with laid_out_by(_TOOL, table.source):
        fitness, maximise = _objective(folder, results, measured)
    table.stated = Stated(
        tool=_TOOL,
        fitness=fitness,
        settings=swept,
        results=measured,
        order=_JOB if is_numbered else None,
        maximise=maximise,
    )
    return table


def _objective(
    folder: Path, results: list[dict[str, float]], measured: tuple[str, ...]
) -> tuple[tuple[str, ...], bool | None]:
    """A sweeper that optimises saves its best value, which is one end of one result."""
    path = folder / "optimization_results.yaml"
    summary = _yaml(path) if path.is_file() else {}
    best = summary.get("best_value", summary.get("best_evaluated_result"))
    ends = [
        ((name,), end is max)
        for name in measured
        for end in (min, max)
        if end(row[name] for row in results if name in row) == best
    ]
    return ends[0] if len(ends) == 1 else (measured, None)


FORMAT = Format(recognises=lambda path, options: path.name == "multirun.yaml", read=_read, claims=_is_sweep)
