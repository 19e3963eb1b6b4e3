"""A study's own objective under supervision: timed, journalled, spread out, and allowed to fail."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import ObjectiveError, StartOver
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.failures import EvaluationFailed, OutputMissing
from reportgen.problems.journal import Entry, Journal
from reportgen.problems.outcome import Outcome, Spread, attempt
from reportgen.problems.own import UsersObjective
from reportgen.problems.pace import Pace

JOURNAL_SECONDS = 0.001  # a quicker evaluation is as soon repeated as kept
SPREAD_SECONDS = 0.005  # a quicker one is not worth sending to another process
CALL_SECONDS = 0.2  # quick evaluations are made in batches of about this long
SPLIT_COST = 3  # a vectorised function is split only if a row alone costs at most this many in a batch
SKIP_ADVICE = 'To count such inputs as failed evaluations and go on, set on_error = "skip" for the problem.'


@dataclass(frozen=True)
class Helpers:
    """Other processes that can evaluate."""

    spread: Spread
    count: int
    isolate: bool = False  # use them for every call, since the code may crash


class StartAgain(StartOver):
    """Failed rows were handed out before the number of constraints was known. Now it is."""


class Supervised(Objective):
    def __init__(
        self,
        problem: ProblemSpec,
        objective: UsersObjective,
        journal: Journal | None,
        helpers: Helpers | None,
        advance: Callable[[int, bool], None],
        width: int | None = None,
    ) -> None:
        """`advance` is told of each number of finished evaluations, and whether the journal had them."""
        self._problem, self._objective, self._journal = problem, objective, journal
        self._helpers, self._advance = helpers, advance
        self._is_program = problem.command is not None  # then each call is spread and kept, from the first
        self.constraint_names = objective.constraint_names
        self.width = width or objective.width  # of an evaluation's columns
        self.pace, self.objectives = Pace(known_slow=self._is_program), objective.objectives
        self._first_constraint = objective.objectives + 1  # among those columns
        self.skipped, self.first_skipped = 0, ""
        self.observe: Callable[[Evaluation], None] = lambda _: None  # is given values as they arrive
        self._has_guessed_width = False
        self._splits: bool | None = None if objective.vectorised else True

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        parts: list[tuple[Ints, Floats]] = []
        rows = self._replay(self._journal, x, parts) if self._journal else np.arange(len(x))
        while len(rows):
            batches = self._next_batches(x, rows)
            self._run(x, batches, parts)
            rows = rows[sum(map(len, batches)) :]
        if self.width and self._has_guessed_width:
            raise StartAgain
        self._has_guessed_width = not self.width
        columns = np.full((len(x), self.width or self._first_constraint + 1), np.nan)
        for where, values in parts:
            columns[where] = values
        return Evaluation.of_columns(columns, self.objectives)

    def _replay(self, journal: Journal, x: Floats, parts: list[tuple[Ints, Floats]]) -> Ints:
        """Returns the rows that the journal lacks."""
        lacking = []
        for index, row in enumerate(x):
            if (entry := journal.take(row)) is None:
                lacking.append(index)
                continue
            if isinstance(entry.result, str):
                self._skip(entry.result)
            else:
                self._accept(np.array([index]), np.array([entry.result]), entry.constraint_names, parts)
            self.pace.add(entry.seconds, 1)
            self._advance(1, True)
        return np.array(lacking, np.intp)

    def _next_batches(self, x: Floats, rows: Ints) -> list[Ints]:
        """The first of `rows`, or all. The cut never depends on the number of workers."""
        if self._splits is None and self.pace.is_slow and self._problem.time_limit is None:
            # One that spends its time on each call, not on each row, would only get slower.
            self._splits = self._time_alone(x[rows[:1]]) <= SPLIT_COST * self.pace.seconds
        is_spread = self._is_program or (self._splits and self.pace.seconds >= SPREAD_SECONDS)
        if self._problem.time_limit or is_spread:
            return list(rows[:, None])
        if not self._splits:
            return [rows]
        return [rows[: max(1, min(self.pace.rows, int(CALL_SECONDS / max(self.pace.seconds, 1e-9))))]]

    def _time_alone(self, x: Floats) -> float:
        seconds: list[float] = []
        self._call([x], lambda _, outcome: seconds.append(outcome.seconds))
        return seconds[0]

    def _call(self, batches: list[Floats], receive: Callable[[int, Outcome], None]) -> None:
        helpers = self._helpers
        if helpers and (
            helpers.isolate
            or self._is_program
            or self._problem.time_limit
            or (helpers.count > 1 and len(batches) > 1 and self.pace.seconds >= SPREAD_SECONDS)
        ):
            return helpers.spread(self._problem, batches, receive)
        for index, batch in enumerate(batches):
            outcome = attempt(self._objective, batch)
            receive(index, outcome)
            if ends_the_step(self._problem, outcome):
                break

    def _run(self, x: Floats, batches: list[Ints], parts: list[tuple[Ints, Floats]]) -> None:
        errors: dict[int, ObjectiveError] = {}

        def receive(index: int, outcome: Outcome) -> None:
            rows, (seconds, result, names) = batches[index], outcome
            if not isinstance(result, ObjectiveError):
                self._accept(rows, result, names, parts)
                if self._is_program or max(seconds / len(rows), self.pace.seconds) >= JOURNAL_SECONDS:
                    self._keep(x[rows], [Entry(seconds / len(rows), r, names) for r in result.tolist()])
            elif isinstance(result, EvaluationFailed) and len(rows) == 1 and self._problem.on_error == "skip":
                reason = str(result.at(x[rows[0]], self._problem.variables))
                self._skip(reason)
                self._keep(x[rows], [Entry(seconds, reason, ())])
            else:
                errors[index] = result
                return
            self.pace.add(seconds, len(rows))
            self._advance(len(rows), False)

        self._call([x[rows] for rows in batches], receive)
        for index, error in sorted(errors.items()):
            rows, stops = batches[index], self._problem.on_error == "stop"
            if not isinstance(error, EvaluationFailed):
                raise error
            if stops and (len(rows) == 1 or error.names_input):
                said = str(error.at(x[rows[0]], self._problem.variables))
                would_skip_all = isinstance(error, OutputMissing) and not self.pace.rows
                raise ObjectiveError(said if would_skip_all else f"{said}\n{SKIP_ADVICE}")
            for half in np.array_split(rows, 2):  # to find the inputs at fault
                self._run(x, [half], parts)
            if stops:
                raise ObjectiveError(
                    f"{error}\nThat was for {len(rows):,} inputs at once; no part failed alone."
                )

    def _keep(self, x: Floats, entries: list[Entry]) -> None:
        if self._journal is not None:
            self._journal.add(x, entries)

    def _skip(self, reason: str) -> None:
        self.skipped += 1
        self.first_skipped = self.first_skipped or reason

    def _accept(
        self, rows: Ints, columns: Floats, names: tuple[str, ...], parts: list[tuple[Ints, Floats]]
    ) -> None:
        first = self._first_constraint
        if columns.shape[1] == first + 1 != self.width and np.isnan(columns).all():
            return  # one NaN stood for all the constraints
        self.width = self.width or columns.shape[1]
        self.constraint_names = self.constraint_names or names
        if columns.shape[1] != self.width or (names and set(names) != set(self.constraint_names)):
            raise ObjectiveError(
                f"{self._problem.options.get('constraints', self._problem.function)} did not return the "
                "same constraints for every solution. Return them all each time, with NaN where one failed."
            )
        if names and names != self.constraint_names:
            columns = columns[
                :, [*range(first), *(first + names.index(name) for name in self.constraint_names)]
            ]
        parts.append((rows, columns))
        self.observe(Evaluation.of_columns(columns, self.objectives))


def ends_the_step(problem: ProblemSpec, outcome: Outcome) -> bool:
    """Whether there is no point in starting the evaluations after this one."""
    if isinstance(outcome.result, EvaluationFailed):
        return problem.on_error == "stop"
    return isinstance(outcome.result, ObjectiveError)
