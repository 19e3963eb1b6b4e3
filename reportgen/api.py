"""Explaining recorded runs from Python."""

import dataclasses
import html
import os
import shutil
import tempfile
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pyarrow as pa

from reportgen.core.errors import InputError, suggestion
from reportgen.core.fields import Fields
from reportgen.core.objective import Objective
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.core.saved_reading import with_saved
from reportgen.core.study import PAPER_THRESHOLDS
from reportgen.narrate.best_solution import Solution as Solution
from reportgen.narrate.best_solution import best_solution
from reportgen.narrate.pages import answer_pages, as_text
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.constraining import ConstraintFunction
from reportgen.pipeline.importing import Import, OnClash
from reportgen.pipeline.simulating import Simulation
from reportgen.pipeline.update import Outcome, add_recordings
from reportgen.present.report import Report
from reportgen.problems.constrained import Constrained, constraints_alone
from reportgen.problems.own import OwnObjective
from reportgen.read.orders import as_logged
from reportgen.read.sources import read_arrays, read_frame, read_paths
from reportgen.record.recorder import Recorder
from reportgen.record.replay import Replay, has_run, number_or_label
from reportgen.record.watch import Watched
from reportgen.site.notebook import notebook_html
from reportgen.store.folder import Folder
from reportgen.study.load import read_analysis
from reportgen.topics.registry import schema
from reportgen.warehouse.connection import open_warehouse, where_pair
from reportgen.warehouse.query import running

if TYPE_CHECKING:
    import altair

PathLike = str | os.PathLike[str]


def explain(
    source: Any,
    fitness: Any = None,
    *,
    out: PathLike | None = None,
    objective: Callable[[Any], Any] | None = None,
    constraint_function: Callable[[Any], Any] | None = None,
    vectorised: bool = False,
    names: Sequence[str] | None = None,
    thresholds: Sequence[float] = PAPER_THRESHOLDS,
    tolerance: float | None = None,
    precision: float | None = None,
    pass_rate: float | None = None,
    extra_evaluations: int | None = None,
    on_clash: OnClash = "error",
    **options: Any,
) -> "Explanation":
    """Explain recorded runs.

    Args:
        source: a `Recorder`; a path or a list of paths; a pandas, polars or Arrow table; or positions shaped
            (evaluations, variables), (generations, population, variables) or (runs, generations, population,
            variables).
        fitness: with positions, their fitness, shaped like them without the last axis, or with one
            for `objectives`. Otherwise the name of the fitness column, if it cannot be guessed.
        out: the folder for the warehouse and the site. Without it they are temporary, and no site is built.
        objective: a function of one solution, a 1-D array, for exact credit. Without it, the function that a
            `Recorder` watched is used, or else a surrogate. It may return a dictionary of outputs.
        constraint_function: a function of the same array, which returns a list, or a dictionary by name, of
            values that are at most 0 where they hold. `constraint_names=` names those of a list.
        vectorised: whether these functions take a row per solution and return a result per row.
        names: with positions, the names of the variables.
        thresholds: the shares of the gain at which the windows end.
        tolerance: the worsening of fitness for which each variable's leeway is given.
        precision: final fitnesses no further apart than this are ties when algorithms are compared.
        pass_rate: wanted of a robust design, 0.99 by default. It goes with `variation={"wall": 0.05}`.
        extra_evaluations: the most evaluations of `objective` to spend on a pair; 0 forbids any.
        on_clash: what to do if `out` holds other runs under the same names: "error", "add" or "replace".
        **options: the flags of `reportgen explain`, such as `maximise=True`, `algorithm=` and `problem=`.
            `objectives=["cost", "lift"]` names several, with `maximise=[False, True]`; `objective` then
            returns a value for each. `permutation=` names the columns of an order of items.
            `limits={"stress": {"max": 160, "unit": "MPa"}}` and `units={"mass": "g"}` are as in a study.

    Raises:
        InputError: with the place, the cause and the remedy.
    """
    Fields(options, "explain").allow(field.name for field in dataclasses.fields(ReadOptions))
    Fields({"on_clash": on_clash}, "explain").choice("on_clash", get_args(OnClash))
    given = {
        "thresholds": thresholds,
        "tolerance": tolerance,
        "precision": precision,
        "pass_rate": pass_rate,
        "extra_evaluations": extra_evaluations,
    }
    plain = {key: np.asarray(value).tolist() for key, value in given.items() if value is not None}
    how = Import(read_analysis(Fields(plain, "explain")), "reportgen.explain(...)", on_clash)
    if isinstance(fitness, str):
        fitness, options = None, options | {"fitness": fitness}
    if constraint_function is not None and not callable(constraint_function):
        raise InputError(
            f"explain: constraint_function must be one function, not {repr(constraint_function)[:80]}. "
            "Have it return every constraint's value, or name a log's columns with constraints=."
        )
    reading = ReadOptions(**options)
    called = reading.constraint_names
    if constraint_function is not None:
        reading = dataclasses.replace(reading, constraint_names=())  # they name the function's values
    recordings = _read(source, fitness, names, reading)
    stated = source._choice_values if isinstance(source, Recorder) else {}
    constrain = None
    if constraint_function is not None:
        if isinstance(source, Recorder) and not any(each.constraint_names for each in recordings):
            called = called or source._setup.constraint_names
        constrain = ConstraintFunction(
            lambda recording: constraints_alone(
                as_logged(constraint_function, recording),
                recording.variables,
                vectorised,
                _numeric_choices(recording) | stated,
            ),
            called,
            lambda message: warnings.warn(message, stacklevel=4),
        )
        recordings, how = list(map(constrain, recordings)), dataclasses.replace(how, constrain=constrain)
    if isinstance(objective, Watched):
        objective = objective.function  # checks are no part of the search
    if objective is not None:
        simulation = Simulation(
            lambda recording, outputs: OwnObjective(
                as_logged(objective, recording),
                recording.variables,
                vectorised=vectorised,
                constraints=constraint_function and as_logged(constraint_function, recording),
                choice_values=_numeric_choices(recording) | stated,
                objectives=len(recording.objectives) or 1,
                outputs=outputs,
            ),
            reading.fitness,
            constraint_function is not None,
            how.settings.extra_evaluations,
        )
        recordings, how = list(map(simulation.completed, recordings)), _exact(how, simulation.objective)
    elif isinstance(source, Recorder):
        recordings, how = _with_watched(source, recordings, how)
        if constrain and (replay := how.objective):
            how = _exact(how, lambda recording: Constrained(replay(recording), constrain.limits(recording)))
    return Explanation(recordings, how, out)


def _exact(how: Import, objective: Callable[[Recording], Objective]) -> Import:
    # A function's source does not tell whether it has changed.
    return dataclasses.replace(how, objective=objective, objective_key=uuid.uuid4().hex)


def _numeric_choices(recording: Recording) -> dict[str, Sequence[Any]]:
    """Files hold choices as text, but those that are all numbers were numbers to the objective."""
    found = {each.name: [number_or_label(text) for text in each.choices] for each in recording.variables}
    return {name: values for name, values in found.items() if not any(isinstance(v, str) for v in values)}


def _with_watched(
    recorder: Recorder, recordings: list[Recording], how: Import
) -> tuple[list[Recording], Import]:
    """Uses the watched function for exact checks, if it still gives what was recorded."""
    watched = next((each for each in reversed(recorder._watched) if has_run(each)), None)
    allowed = how.settings.extra_evaluations
    if watched is None or (allowed is not None and allowed <= 1):
        return recordings, how
    if not all(Replay(watched, recording).reproduces(recording) for recording in recordings):
        note = (
            "The watched function was not used for exact checks, since calling it again did not give the "
            "recorded fitness, or some variables do not always apply. objective= overrules this."
        )
        return [dataclasses.replace(each, notes=(*each.notes, note)) for each in recordings], how
    if allowed is not None:
        settings = dataclasses.replace(how.settings, extra_evaluations=allowed - 1)  # one is spent
        how = dataclasses.replace(how, settings=settings)
    return recordings, _exact(how, lambda recording: Replay(watched, recording, how.constrain is not None))


def _read(source: Any, fitness: Any, names: Sequence[str] | None, options: ReadOptions) -> list[Recording]:
    if fitness is not None:
        return read_arrays(source, fitness, options, names)
    if names is not None:
        raise InputError(
            "explain: 'names' goes with arrays of positions. Name a Recorder's variables when making it."
        )
    if isinstance(source, Recorder):
        # It only ever appends, so its runs are known by their rows, as are others from memory.
        return [
            dataclasses.replace(each, runs=tuple(dataclasses.replace(run, origin=None) for run in each.runs))
            for each in source.recordings(options)
        ]
    paths = source if isinstance(source, list | tuple) else [source]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        paths = [Path(path) for path in paths]
        return read_paths(paths, with_saved(paths, options))
    if isinstance(source, np.ndarray | list | tuple):
        raise InputError("explain: positions need their fitness. Call explain(x, fitness).")
    return read_frame(source, options)


class Explanation:
    """What `explain` found. Printing it gives its sentences."""

    def __init__(self, recordings: Sequence[Recording], how: Import, out: PathLike | None) -> None:
        self._recordings, self._how = recordings, how
        self._folder = Folder(Path(tempfile.mkdtemp(prefix="reportgen-") if out is None else out).resolve())
        root = self._folder.root
        self._cleanup = (
            weakref.finalize(self, shutil.rmtree, root, ignore_errors=True) if out is None else None
        )
        self._changes: list[str] = []
        telling = dataclasses.replace(how, say=self._changes.append)
        _warn(add_recordings(recordings, self._folder, telling, _quiet, with_site=out is not None))

    @property
    def changes(self) -> list[str]:
        """What this reading changed in the runs that `out` already held, as sentences."""
        return list(self._changes)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The algorithm and the problem of each pair that was read."""
        return [(recording.algorithm, recording.problem) for recording in self._recordings]

    def sentences(self, pair: tuple[str, str] | None = None) -> list[str]:
        """The answer, as a string for each line, such as "Result: ...". Among several, name the `pair`."""
        with self._page(pair) as page:
            return page.answer.plain()

    def charts(self, pair: tuple[str, str] | None = None) -> "dict[str, altair.TopLevelMixin]":
        """The page's charts by name, such as "convergence" and "credit"."""
        import altair

        with self._page(pair, in_full=True) as page:
            figures = page.figures()
        return {name: altair.Chart.from_dict(figure.standalone()) for name, figure in figures.items()}

    def best(
        self,
        pair: tuple[str, str] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        by: str | None = None,
        robust: bool = False,
    ) -> Solution | None:
        """The best feasible solution, as a dictionary by name; None if there is none.

        With repeats it is the design that the page recommends, which may not hold the best single result.
        A permutation has one entry, the list of its items in order.
        With several objectives it is the front's knee, and an InputError if the front has none.
        `robust=True` gives the design that passes often enough as built, and an InputError if there is none.
        It is also an InputError if nothing tells which way is better.

        Args:
            where: limits on objectives, results and variables, by name: `(lowest, highest)` with None for an
                open end, one value, or a list of a choice's values. Every recorded design is searched. The
                answer is the best in the objective that has no limit, or else the knee of what remains.
            by: the objective to be best in.
        """
        with self._page(pair) as page:
            recording = self._recordings[self.pairs.index(page.names)]
            return best_solution(page, self._folder, recording, where, by, robust)

    def table(self, name: str) -> pa.Table:
        """These pairs' rows of a warehouse table, such as "credit". `.to_pandas()` makes it a data frame."""
        known = [t.name for t in schema().values() if {"algorithm", "problem"} <= {c.name for c in t.columns}]
        if name not in known:
            raise InputError(f"There is no table {name!r}. {suggestion(name, known)}")
        return self.sql(f"FROM {name} WHERE {' OR '.join(where_pair(*pair) for pair in self.pairs)}")

    def sql(self, query: str) -> pa.Table:
        """The result of a read-only query on the warehouse."""
        with open_warehouse(self._folder.warehouse) as connection, running(connection, query):
            return connection.sql(query).to_arrow_table()

    def site(self, out: PathLike | None = None) -> Path:
        """Build the site, in `out` if that is given, and return the path of its home page."""
        folder = self._folder if out is None else Folder(Path(out).resolve())
        _warn(add_recordings(self._recordings, folder, self._how, _quiet))
        if out is None and self._cleanup:
            self._cleanup.detach()  # the path must outlive this object, and the program
        return folder.site / "index.html"

    def html(self, path: PathLike, pair: tuple[str, str] | None = None) -> Path:
        """Write the pair's page, or among several the whole report, as one file that opens offline."""
        from reportgen.site.single_file import write_single_file

        chosen = None if pair is None and len(self.pairs) > 1 else self._chosen(pair)
        with open_warehouse(self._folder.warehouse) as connection:
            write_single_file(Report(connection), Path(path), chosen)
        return Path(path)

    def __str__(self) -> str:
        with open_warehouse(self._folder.warehouse) as connection:
            return as_text(answer_pages(Report(connection), self.pairs))

    def _repr_html_(self) -> str:
        if len(self.pairs) > 1:
            return "".join(f"<p>{html.escape(line)}</p>" for line in str(self).splitlines())
        with self._page(None) as page:
            return notebook_html(page)

    def _chosen(self, pair: tuple[str, str] | None) -> tuple[str, str]:
        chosen = self.pairs[0] if pair is None and len(self.pairs) == 1 else tuple(pair or ())
        if chosen not in self.pairs:
            raise InputError(f"Say which pair you mean, as one of {self.pairs}.")
        return chosen[0], chosen[1]

    @contextmanager
    def _page(self, pair: tuple[str, str] | None, in_full: bool = False) -> Iterator[PairPage]:
        with open_warehouse(self._folder.warehouse) as connection:
            yield PairPage(Report(connection), self._chosen(pair), in_full)


def _warn(outcome: Outcome) -> None:
    for failure in outcome.failures:
        warnings.warn(failure.message, RuntimeWarning, stacklevel=3)


def _quiet(message: str) -> None:
    """A library call reports through its result, not on the terminal."""
