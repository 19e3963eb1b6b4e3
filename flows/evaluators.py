"""The evaluator processes that all steps share.

They are not a library's pool, since a time limit must also end the simulator that an objective started,
and an objective may start a pool of its own.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager, suppress

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError
from reportgen.core.processes import kill_tree
from reportgen.core.study import ProblemSpec
from reportgen.problems.failures import EvaluationFailed
from reportgen.problems.outcome import Outcome, Receive
from reportgen.problems.supervised import Helpers, ends_the_step

from .channel import Child, Children, Hangup, Stopped


class _Seat(threading.local):
    """A thread's process, and the problem that it has loaded."""

    child: Child | None = None
    problem = ""


class Evaluators:
    def __init__(self, size: int) -> None:
        self.cores = threading.Semaphore(size)  # one is held by whatever is computing
        self._children, self._seat = Children("evaluator"), _Seat()
        self._threads = ThreadPoolExecutor(size)

    def spread(self, problem: ProblemSpec, batches: Sequence[Floats], receive: Receive) -> None:
        given_up = threading.Event()

        def evaluate(x: Floats) -> Outcome | None:
            with self.cores:
                if given_up.is_set():
                    return None
                outcome = self._evaluate(problem, x)
                if ends_the_step(problem, outcome):
                    given_up.set()
                return outcome

        try:
            futures = {self._threads.submit(evaluate, x): index for index, x in enumerate(batches)}
            for future in as_completed(futures):
                if outcome := future.result():
                    receive(futures[future], outcome)
        finally:
            given_up.set()

    def _ready(self, problem: ProblemSpec) -> Child:
        """Starting and importing do not count against the time limit."""
        seat = self._seat
        if seat.child is None or not seat.child.is_alive:
            seat.child, seat.problem = self._children.start(), ""
        if seat.problem != problem.name:
            seat.problem = ""
            try:
                seat.child.send(problem)
                error = seat.child.receive()
            except Hangup:
                cause, _ = seat.child.cause_of_death()
                error = ObjectiveError(f"the process that was importing {problem.function} {cause}.")
            if error:
                raise Stopped if self._children.is_closed else error
            seat.problem = problem.name
        return seat.child

    def _evaluate(self, problem: ProblemSpec, x: Floats, may_repeat: bool = True) -> Outcome:
        child, started, is_late = self._ready(problem), time.perf_counter(), threading.Event()

        def expire() -> None:
            is_late.set()
            kill_tree(child.process.pid)

        limit = None if problem.command else problem.time_limit  # a program is stopped by its evaluator
        timer = threading.Timer(limit, expire) if limit else None
        outcome: Outcome | None = None
        if timer:
            timer.start()
        with suppress(Hangup):
            child.send(x)
            outcome = child.receive()
        if timer:
            timer.cancel()
            timer.join()
        if outcome and not is_late.is_set():
            return outcome
        seconds, (cause, from_outside) = time.perf_counter() - started, child.cause_of_death()
        kill_tree(child.process.pid)  # a solver may have outlived it
        if self._children.is_closed:
            raise Stopped
        if is_late.is_set():
            what = f"was still running at its time_limit of {problem.time_limit:g} s, and was stopped"
        elif from_outside and may_repeat:  # the input may not be to blame
            return self._evaluate(problem, x, may_repeat=False)
        else:
            what = f"gave no result: its process {cause}"
        return Outcome(seconds, EvaluationFailed(f"an evaluation of {problem.function} {what}."))

    def close(self) -> None:
        self._children.close()
        self._threads.shutdown(wait=False)


@contextmanager
def isolated() -> Iterator[Helpers]:
    """One evaluator for every call. The first call starts it."""
    with closing(Evaluators(1)) as evaluators:
        yield Helpers(evaluators.spread, 1, isolate=True)
