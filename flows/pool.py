"""Local worker processes. Unlike in a process pool, one that dies takes only its own step with it."""

import queue

from reportgen.core.arrays import Floats
from reportgen.pipeline.jobs import Job

from .channel import Child, Children, Hangup, Stopped
from .evaluators import Evaluators


class Pool:
    """`size` steps at a time. Together with their evaluations, they keep at most `cores` busy."""

    def __init__(self, size: int, cores: int) -> None:
        self.size = size
        self._cores, self._evaluators = cores, Evaluators(cores)
        self._children = Children("worker")
        self._idle: queue.Queue[Child | None] = queue.Queue()  # None has yet to start
        self._crashing: set[str] = set()  # problems whose code may have taken a worker down
        for _ in range(size):
            self._idle.put(None)

    def start(self) -> None:
        """Ahead of the steps, which otherwise start the workers as they need them."""
        for _ in range(self.size):
            self._idle.put(self._take())

    def _take(self) -> Child:
        worker = self._idle.get()
        try:
            return worker if worker and worker.is_alive else self._children.start()
        except BaseException:
            self._idle.put(None)
            raise

    def do_step(self, job: Job, piece: range | None) -> None:
        problem, worker = job.pair.problem, self._take()
        isolate = problem.name in self._crashing
        try:
            with self._evaluators.cores:
                worker.send((job, piece, self._cores, isolate))
                while isinstance(answer := worker.receive(), list):
                    self._evaluate_for(worker, job, answer)
        except Hangup:
            cause, from_outside = worker.cause_of_death()
            if self._children.is_closed:
                raise Stopped from None
            if isolate or from_outside or not problem.code:
                raise RuntimeError(f"its worker process {cause}.") from None
            self._crashing.add(problem.name)
        except BaseException:
            worker.end()  # it is left waiting for evaluations
            raise
        else:
            if answer:
                raise answer
            return
        finally:
            self._idle.put(worker)
        self.do_step(job, piece)  # with each call in an evaluator, which shows the input at fault

    def _evaluate_for(self, worker: Child, job: Job, batches: list[Floats]) -> None:
        self._evaluators.cores.release()  # the worker only waits meanwhile
        try:
            self._evaluators.spread(job.pair.problem, batches, lambda *finished: worker.send(finished))
        finally:
            self._evaluators.cores.acquire()
        worker.send(None)

    def close(self) -> None:
        self._children.close()
        self._evaluators.close()
