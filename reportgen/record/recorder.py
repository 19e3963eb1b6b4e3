"""Records an optimiser's populations from the user's own loop."""

import inspect
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

from reportgen.core.errors import InputError
from reportgen.core.goals import goals
from reportgen.core.names import checked_names
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.core.variables import Variable, check_declared, is_permutation, places
from reportgen.read.arrays import check_names
from reportgen.read.formats.recorder import SUFFIXES
from reportgen.read.objectives import numbered_objectives, split_direction
from reportgen.read.sources import read_paths
from reportgen.record import workers
from reportgen.record.callbacks import PymooCallback, ScipyCallback
from reportgen.record.journal import Journal
from reportgen.record.optuna import OptunaCallback
from reportgen.record.track import Setup, Track
from reportgen.record.watch import Watched, watched

P = ParamSpec("P")
R = TypeVar("R")


class Recorder:
    """Copies each generation to disk as it is recorded.

    Args:
        path: The folder to write to; runs already there are kept. By default, a new temporary folder.
        variables: Names, or `Variable`s for bounds, scales, choices or a permutation. By default x1, x2, ...
        maximise: Whether higher fitness is better, or a list with that for each objective. If unset, it is
            inferred from the search.
        algorithm: The name on the page. By default the tool's, or "optimiser".
        problem: The name on the page. By default the tool's, or the folder's.
        constraint_names: A name for each constraint, in the order of their values. By default numbers.
        objectives: A name for each of several objectives, in the order of their values.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        variables: Sequence[str | Variable] | None = None,
        maximise: bool | Sequence[bool] | None = None,
        algorithm: str | None = None,
        problem: str | None = None,
        constraint_names: Sequence[str] | None = None,
        objectives: Sequence[str] | None = None,
    ) -> None:
        checked = ReadOptions(maximise=maximise, algorithm=algorithm, problem=problem)
        titles, directions = _objectives(objectives, checked.maximise)
        names, declared = _described(variables)
        limits = () if constraint_names is None else checked_names(constraint_names, "constraint_names")
        try:
            # The inner folder gives a problem without a name a plain one.
            folder = Path(tempfile.mkdtemp(prefix="reportgen-"), "problem") if path is None else Path(path)
            self.path = folder.expanduser().absolute()
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{path} cannot be a folder of runs: {error.strerror}. Give another path."
            ) from None
        self._setup = Setup(
            self.path,
            algorithm,
            problem,
            directions,
            names,
            declared,
            constraint_names=limits,
            objectives=titles,
        )
        self._track = Track(self._setup)
        self._choice_values = {
            item.name: tuple(item.choices)
            for item in (variables if declared and variables is not None else ())
            if isinstance(item, Variable)
        }
        self._watched: list[Watched] = []
        self._shared: dict[str, Journal] = {}

    def record(self, x: object, fitness: object, violation: object = None) -> None:
        """Adds one generation to the current run.

        Args:
            x: (population, variables), a list of dictionaries, or one solution.
            fitness: (population,) or (population, objectives), in your own sign; NaN or infinity where the
                evaluation failed.
            violation: (population,) or (population, constraints); above 0 is infeasible. Give each
                constraint its signed value, so that the page can tell which of them bind.
        """
        self._track.record(x, fitness, violation)

    def new_run(self) -> None:
        """Ends the current run, if it has begun; the next `record` starts another."""
        self._track = Track(self._setup)
        for each in self._watched:
            each.journal.renew()
        for key, journal in self._shared.items():
            workers.share(key, journal)

    def watch(self, objective: Callable[P, R]) -> Callable[P, R]:
        """The objective, recording every call. Each `watch` is a new run, and so is `new_run`.

        The solution, or a batch of them, is the first argument; or else it is all the arguments, by name.
        """
        function = watched(objective, Journal(self._setup))
        self._watched.append(function)
        frame = inspect.currentframe()
        if key := workers.key_of(frame.f_back if frame else None):
            self._shared[key] = function.journal
            workers.share(key, function.journal)
        return function

    def optuna(self) -> OptunaCallback:
        """A callback for Optuna's `study.optimize`. Each study is a run."""
        return OptunaCallback(self._setup)

    def pymoo(self, *, offspring: bool = False) -> PymooCallback:
        """A callback for pymoo's `minimize`. Each call of `minimize` is a new run.

        Args:
            offspring: Whether to record the solutions that each generation tried, and not its survivors.
        """
        return PymooCallback(self._setup, offspring)

    def scipy(self) -> ScipyCallback:
        """A callback for SciPy's `differential_evolution`. Each call of it is a new run."""
        return ScipyCallback(self._setup)

    def recordings(self, options: ReadOptions | None = None) -> list[Recording]:
        """Everything in the folder so far, earlier scripts' runs included."""
        if not any(path.suffix in SUFFIXES for path in self.path.glob("*")):
            raise InputError(
                f"Nothing has been recorded in {self.path}. Call record(), or give the optimiser the "
                "recorder's callback or the function that watch() returns."
            )
        return read_paths([self.path], options or ReadOptions())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.new_run()

    def __deepcopy__(self, memo: object) -> Self:
        # Optimisers copy problems that hold a recorder; a copy would miss new_run().
        return self

    def __getstate__(self) -> dict[str, Any]:
        # A watched function may not be picklable.
        return self.__dict__ | {"_watched": []}

    def __repr__(self) -> str:
        return f"Recorder({str(self.path)!r})"


def _objectives(
    given: Sequence[str] | None, maximise: bool | Sequence[bool] | None
) -> tuple[tuple[str, ...], bool | tuple[bool, ...] | None]:
    """The names, if there are several, and the directions."""
    if given is None:
        if not isinstance(maximise, Sequence):
            return (), maximise
        given = numbered_objectives(len(maximise))
    names = checked_names([given] if isinstance(given, str) else given, "objectives")
    if directed := [name for name in names if split_direction(name)[1] is not None]:
        raise InputError(
            f"Recorder: objectives has {directed[0]!r}. Give plain names, and their directions as in "
            "maximise=[False, True]."
        )
    found = goals(names, False if maximise is None else maximise, "Recorder: objectives")
    return names, None if maximise is None else tuple(goal.maximise for goal in found)


def _described(
    variables: Sequence[str | Variable] | None,
) -> tuple[tuple[str, ...] | None, tuple[Variable, ...] | None]:
    if variables is None:
        return None, None
    if isinstance(variables, str) or not len(variables):
        raise InputError(f"variables must be a list of names or Variables, not {variables!r}.")
    declared = [item if isinstance(item, Variable) else Variable(str(item)) for item in variables]
    for variable in declared:
        check_declared(variable)
    if is_permutation(declared):
        if len(declared) > 1:
            name = next(variable.name for variable in declared if variable.kind == "permutation")
            raise InputError(
                f"Recorder: the permutation {name!r} cannot be explained together with other variables. "
                "Make it the only one, with all its items as choices=(...)."
            )
        declared = list(places(declared[0].name, [str(item) for item in declared[0].choices]))
    names = check_names([variable.name for variable in declared], len(declared))
    if not any(isinstance(item, Variable) for item in variables):
        return names, None
    return names, tuple(replace(variable, choices=tuple(map(str, variable.choices))) for variable in declared)
