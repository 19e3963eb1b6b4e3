"""The choice between an operator's NumPy form and its kernel, which is the same steps as compiled loops.

Both give the same bits. So a kernel keeps the order of the arithmetic and of each run's draws, and leaves
powers, logarithms and sums of products to NumPy. It calls no other kernel, since numba's cache would miss a
change to one in another file.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Loading numba takes about a second, which is what the kernels save on this many values of variables.
REPAYING_VALUES = 15_000_000

_values_so_far = 0
_is_on = ContextVar("compiled", default=False)


def is_on() -> bool:
    return _is_on.get()


@contextmanager
def where_it_pays(values: int) -> Iterator[None]:
    """Turns the kernels on for a batch, once this process's batches together are large enough."""
    global _values_so_far
    _values_so_far += values
    token = _is_on.set(_values_so_far >= REPAYING_VALUES and _is_available())
    try:
        yield
    finally:
        _is_on.reset(token)


@functools.cache
def _is_available() -> bool:
    try:
        import_module("reportgen.optimise.generator_lists")
    except (ImportError, RuntimeError):  # numba is missing, or has no folder in which to cache
        return False
    return True


def kernel(loops: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compiled at its first call, so that nothing else imports numba."""

    @functools.cache
    def machine_code() -> Callable[Arguments, Result]:
        import numba

        return numba.njit(loops, cache=True, error_model="numpy")  # type: ignore[no-any-return]

    @functools.wraps(loops)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return machine_code()(*arguments, **named)

    return call
