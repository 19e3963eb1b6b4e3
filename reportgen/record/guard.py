"""Recording never stops a search."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Guard:
    """Turns the recorder's faults into a warning, once for each kind."""

    def __init__(self) -> None:
        self._told: set[type[Exception]] = set()

    @contextmanager
    def __call__(self, kind: type[Exception] = Exception) -> Iterator[None]:
        try:
            yield
        except kind as error:
            if type(error) not in self._told:
                self._told.add(type(error))
                _warn(f"reportgen could not record part of this search, which goes on. {error}")


def _warn(message: str) -> None:
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    except RuntimeWarning:  # the user has made warnings errors
        with suppress(OSError):
            print(message, file=sys.stderr)
