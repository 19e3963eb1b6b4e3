"""Numerical libraries get one thread: our matrices are small, and further threads would only spin."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from importlib import import_module

from threadpoolctl import ThreadpoolController

VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Within `one_thread`, the libraries that had more before it, and how many.
_TAKEN: ContextVar[tuple[ThreadpoolController, dict[str, int]] | None] = ContextVar("taken", default=None)


def one_thread_defaults() -> dict[str, str]:
    """The environment for a process of ours. Empty if the user has set any, since one overrules another."""
    return {} if any(map(os.environ.get, VARIABLES)) else dict.fromkeys(VARIABLES, "1")


@contextmanager
def one_thread() -> Iterator[None]:
    """For our own computing, whatever the environment says."""
    if any(os.environ.get(name) != "1" for name in VARIABLES):
        for module in ("scipy.linalg", "sklearn"):  # a limit reaches only the libraries that are loaded
            import_module(module)
    controller, outer = ThreadpoolController(), _TAKEN.get()
    taken = {each["prefix"]: each["num_threads"] for each in controller.info() if each["num_threads"] > 1}
    taken |= outer[1] if outer else {}
    token = _TAKEN.set((controller, taken) if taken else None)
    try:
        with controller.limit(limits=1):
            yield
    finally:
        _TAKEN.reset(token)


def users_threads() -> AbstractContextManager[object]:
    """For a call of the user's objective, which keeps the threads that the user gave it."""
    taken = _TAKEN.get()
    return taken[0].limit(limits=taken[1]) if taken else nullcontext()
