"""The work that the pool does while Prefect starts. The flow's tasks then take it over."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from reportgen.core.runs import Names
from reportgen.pipeline.jobs import Job

from .pool import Pool


@dataclass(frozen=True)
class Division:
    """A job's steps: one for each of `pieces`, then a last one, which also optimises `left` runs."""

    job: Job
    pieces: list[range]
    left: int


def divide(jobs: list[Job], size: int) -> list[Division]:
    """With pairs enough to keep every worker busy, a short pair is one step and its data stays at hand."""
    most = 2 if len(jobs) >= 2 * size else 1
    return [
        Division(job, [], sum(map(len, missing))) if len(missing) <= most else Division(job, missing, 0)
        for job, missing in ((job, job.missing()) for job in jobs)
    ]


class HeadStart:
    """Begins steps in the flow's order, until the flow is up or a step fails.

    If all are done before that, `conclude` is called, in another thread.
    """

    def __init__(self, divisions: list[Division], pool: Pool, conclude: Callable[[], object]) -> None:
        self.began = time.monotonic()
        self._pool, self._conclude = pool, conclude
        self._waiting: deque[tuple[Job, range | None]] = deque()
        for each in divisions:
            self._waiting += [(each.job, piece) for piece in each.pieces] or [(each.job, None)]
        self._open = {each.job.pair.names: len(each.pieces) + 1 for each in divisions}
        self._begun: dict[tuple[Names, range | None], Future[None]] = {}
        self._lock, self._is_over = threading.Lock(), False
        self._concluding = threading.Lock()
        for _ in range(pool.size):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_done(self) -> bool:
        return not any(self._open.values())

    def hand_over(self) -> None:
        """No step is begun from now on."""
        with self._lock:
            self._is_over = True

    def take(self, job: Job, piece: range | None) -> Future[None] | None:
        """The step's first attempt, if that was made here. Each is given once, so a retry is a new one."""
        with self._lock:
            return self._begun.pop((job.pair.names, piece), None)

    def conclude(self) -> None:
        """Only the first call does anything. Others wait for it."""
        with self._concluding:
            conclude, self._conclude = self._conclude, lambda: None
            conclude()

    def close(self) -> None:
        """Waits for `conclude`, which writes to a folder that the caller is about to let go of."""
        self.hand_over()
        with self._concluding:
            self._conclude = lambda: None

    def _work(self) -> None:
        while True:
            with self._lock:
                if self._is_over or not self._waiting:
                    return
                job, piece = self._waiting.popleft()
                attempt = self._begun[job.pair.names, piece] = Future()
            try:
                self._pool.do_step(job, piece)
            except BaseException as error:
                self.hand_over()
                attempt.set_exception(error)
                return
            with self._lock:
                self._open[job.pair.names] -= 1
                if self._open[job.pair.names] == 1:
                    self._waiting.append((job, None))
                is_all_done = self.is_done
            attempt.set_result(None)
            if is_all_done:
                self.conclude()
