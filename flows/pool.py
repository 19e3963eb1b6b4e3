"""Local worker processes. Unlike in a process pool, one that dies takes only its own step with it."""

import os
import pickle
import queue
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress

from reportgen.pipeline.jobs import Job

from .lifeline import kill_tree, start_child

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Keeps glibc from handing NumPy's short-lived arrays back to the kernel every generation.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class Stopped(Exception):
    """The pool was closed, so there is no point in trying again."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, size: int, preload: Sequence[str]) -> None:
        self.size = size
        self._environment = _ENVIRONMENT | {"REPORTGEN_PRELOAD": " ".join(preload)}
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: queue.Queue[subprocess.Popen[bytes]] = queue.Queue()
        self._lock, self._closed = threading.Lock(), False
        for _ in range(size):
            self._idle.put(self._start())

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise Stopped
            self._all.append(start_child("worker", self._environment))
            return self._all[-1]

    def do_step(self, job: Job, piece: range | None) -> None:
        worker = self._idle.get()
        try:
            if worker.poll() is not None:
                worker = self._start()
            assert worker.stdin and worker.stdout
            try:
                pickle.dump((job, piece), worker.stdin)
                worker.stdin.flush()
                failure = pickle.load(worker.stdout)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                worker.kill()
                status = worker.wait()
                died = RuntimeError(
                    f"its worker process died with status {status}; it may have run out of memory."
                )
                failure = Stopped() if self._closed else died
        finally:
            self._idle.put(worker)
        if failure:
            raise failure

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._all:
            if worker.poll() is None:
                kill_tree(worker.pid)
            worker.wait()
            with suppress(OSError):
                assert worker.stdin
                worker.stdin.close()
