"""How many processes and threads are worth starting."""

import os

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_thread_defaults() -> dict[str, str]:
    """For our processes. Empty if the user has set any of them, since one overrules another."""
    return {} if any(map(os.environ.get, THREAD_VARIABLES)) else dict.fromkeys(THREAD_VARIABLES, "1")


def default_to_one_thread() -> None:
    """Before NumPy is imported. Our matrices are small, and further threads would only spin."""
    os.environ.update(one_thread_defaults())
