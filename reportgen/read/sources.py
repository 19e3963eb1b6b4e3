"""The ways in: files and folders, data frames, and arrays."""

import functools
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from reportgen.core.errors import InputError
from reportgen.core.learning_curves import learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.read import contests
from reportgen.read.arrays import array_log
from reportgen.read.folders import is_report, list_folder
from reportgen.read.formats.registry import format_of
from reportgen.read.infer.assemble import assemble
from reportgen.read.infer.final_results import final_results
from reportgen.read.infer.folds import side_by_side, with_their_mean
from reportgen.read.infer.learning_curves import keep_last_steps
from reportgen.read.infer.long_measures import spread_measures
from reportgen.read.infer.replicates import mark_seeds
from reportgen.read.infer.tabular import table_logs
from reportgen.read.infer.unnamed_curves import numbered_curve, state_logbook
from reportgen.read.logs import Log, NotALogError
from reportgen.read.objectives import choose_objectives, named_columns, state_objectives
from reportgen.read.parsing.archives import is_archive, unpacked
from reportgen.read.parsing.frames import frame_table
from reportgen.read.parsing.objects import object_content
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.text import unknown_encoding
from reportgen.read.phrases import shortlist, were
from reportgen.read.proposal import read_or_propose
from reportgen.read.tools.lookup import find, matching

_COLUMN_OPTIONS = (
    "fitness", "run", "generation", "evaluations", "violation", "constraints", "algorithm_column",
    "problem_column",
)  # fmt: skip


def read_paths(paths: Sequence[Path], options: ReadOptions) -> list[Recording]:
    """One Recording for each algorithm and problem in these files and folders."""
    return read_or_propose(functools.partial(_read_paths, paths), options)


def _read_paths(paths: Sequence[Path], options: ReadOptions) -> list[Recording]:
    if not paths:
        raise InputError("There is nothing to read. Give at least one file or folder.")
    logs: list[Log] = []
    skipped: list[str] = []
    seen: set[Path] = set()
    for given in paths:
        path = Path(given).expanduser()
        with _explained(path):
            if not path.exists():
                raise InputError(f"{given} does not exist. Check the path.")
            if path.is_dir():
                found = _read_folder(path, options, seen, skipped)
            elif is_archive(path):
                found = _read_archive(path, options, seen, skipped)
            elif path.is_file():
                found = _read_once(path, options, seen)
            else:
                raise InputError(f"{given} is not an ordinary file. Save the log to a file first.")
        for log in found:
            log.given = str(given)
        logs += found
    notes = [f"{shortlist(skipped, 6)} held no log and {were(len(skipped))} skipped."] if skipped else []
    return assemble(logs, options, notes)


def read_frame(frame: object, options: ReadOptions) -> list[Recording]:
    """One Recording for each algorithm and problem in a pandas, polars or Arrow table, or a tool's object."""
    return read_or_propose(functools.partial(_read_frame, frame), options)


def _read_frame(frame: object, options: ReadOptions) -> list[Recording]:
    content = object_content(frame, options) or frame_table(frame, options)
    return assemble(_logs(content, None, options), options)


def read_arrays(
    x: object, fitness: object, options: ReadOptions, names: Sequence[str] | None = None
) -> list[Recording]:
    """The Recording of positions and their fitness.

    `x` is shaped (evaluations, d), (generations, population, d) or (runs, generations, population, d), or
    is ragged lists of those; `fitness` is shaped like it without the last axis, or with one of objectives.
    """
    return assemble([_narrowed(array_log(x, fitness, names, options), options)], options)


def _read_folder(folder: Path, options: ReadOptions, seen: set[Path], skipped: list[str]) -> list[Log]:
    if is_report(folder):
        raise InputError(f"{folder} is a report that reportgen wrote. Give the logs that it was made from.")
    possible, unrelated = list_folder(folder)
    already = any(path.resolve() in seen for path in possible)
    logs, reasons = [], []
    for path in possible:
        try:
            logs += _read_once(path, options, seen)
        except NotALogError as error:
            reasons.append(str(error))
            unrelated.append(path)
    if not logs and not already:
        remedy = (
            reasons[0]
            if reasons
            else "Give CSV, Parquet or xlsx files, JSON, or the folder that an optimisation tool wrote."
        )
        raise InputError(f"{folder} holds no log that can be explained. {remedy}")
    skipped += [path.relative_to(folder).as_posix() for path in unrelated]
    return logs


def _read_archive(path: Path, options: ReadOptions, seen: set[Path], skipped: list[str]) -> list[Log]:
    if path.resolve() in seen:
        return []
    seen.add(path.resolve())
    with unpacked(path) as folder:
        try:
            logs = _read_folder(folder, options, set(), skipped)
        except InputError as error:
            message = str(error).replace(str(folder), str(path))
            raise InputError(message if path.name in message else f"In {path.name}: {message}") from None
    for log in logs:
        log.file = path.resolve()
        # Pairs are named as if the archive had been unpacked where it lies.
        log.path = log.path and path.with_suffix("") / log.path.relative_to(folder)
    return logs


def _read_once(path: Path, options: ReadOptions, seen: set[Path]) -> list[Log]:
    if path.resolve() in seen:
        return []
    with _explained(path):
        logs = _read_file(path, options)
    seen.add(path.resolve())
    for log in logs:
        log.file = path.resolve()
    return logs


def _read_file(path: Path, options: ReadOptions) -> list[Log]:
    return _logs(format_of(path, options).read(path, options), path, options)


def _logs(content: Table | list[Log], path: Path | None, options: ReadOptions) -> list[Log]:
    if isinstance(content, Table):
        if content.stated.amend:
            content.stated.amend(content, options)
        options = keep_last_steps(content, spread_measures(content, options))
        repeats = side_by_side(content, options)
        is_contest = options.data == "final_results" or any(map(contests.names_algorithms, content.columns))
        if (is_contest or not options.repeats) and (logs := final_results(content, path, options)):
            return logs
        if repeats:
            options = with_their_mean(content, repeats, options)
        state_logbook(content, options)
        logs = table_logs(content, path, numbered_curve(content, options))
        for log in logs if content.stated.is_design else ():
            log.data = "design"
        return logs
    return [_narrowed(log, options) for log in content]


def _narrowed(log: Log, options: ReadOptions) -> Log:
    """Applies the options about columns to a source whose layout is fixed."""
    given = [name for name in _COLUMN_OPTIONS if getattr(options, name)]
    is_named = bool(log.tool or log.objectives or log.result_names or log.fitness_name != "fitness")
    _promote_results(log, options)
    choose_objectives(log, options)
    if is_named and options.fitness and matching(options.fitness, [log.fitness_name]):
        given.remove("fitness")
    if unused := ["--" + name.replace("_", "-") for name in given]:
        log.notes.append(
            f"{shortlist(unused)} {were(len(unused))} not used, since this format has a fixed layout."
        )
    log.repeats = tuple(find(name, log.names, log.source, "--repeats") for name in options.repeats)
    if options.variables or options.ignore or log.repeats:
        wanted = [find(name, log.names, log.source, "--variables") for name in options.variables] or log.names
        ignored = [find(name, log.names, log.source, "--ignore") for name in options.ignore]
        ignored += log.repeats
        kept = [index for index, name in enumerate(log.names) if name in wanted and name not in ignored]
        if not kept:
            flag = "--ignore" if options.ignore else "--repeats"
            raise InputError(f"{log.source} has no variables left. Take some out of {flag}.")
        mark_seeds(log)
        log.names = tuple(log.names[index] for index in kept)
        log.declared = log.declared and tuple(log.declared[index] for index in kept)
        for trace in log.traces:
            trace.x = trace.x.take(kept, axis=1)
    return log


def _promote_results(log: Log, options: ReadOptions) -> None:
    """Where --fitness or --objectives names another result, it changes places with the tool's objectives."""
    own = log.objectives or (log.fitness_name,)
    titles = [*own, *log.result_names]
    wanted = named_columns(options, titles)
    if set(wanted) <= set(own):
        return
    log.result_names = tuple(title for title in titles if title not in wanted)
    for trace in log.traces:
        assert trace.results is not None
        trace.curves = trace.curves and learning_curves({}, trace.curves.pruned)  # of the old fitness
        scores = trace.fitness if trace.objectives is None else trace.objectives
        values = np.column_stack([scores, trace.results])
        trace.results = values[:, [titles.index(title) for title in log.result_names]]
        values[np.isnan(trace.fitness)] = np.nan  # a failed trial stays failed
        trace.set_scores(values[:, [titles.index(title) for title in wanted]])
    directions = dict(zip(own, log.directions or (log.maximise,), strict=True))
    state_objectives(log, wanted, [directions.get(title) for title in wanted])


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turns the libraries' complaints about a file into ours."""
    try:
        yield
    except UnicodeError:
        raise unknown_encoding(path) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0][:200].rstrip(".")
        raise InputError(
            f"{path.name} cannot be read: {cause}. Check that the file is whole and readable."
        ) from None
