"""Explains optimiser runs. These names are the whole public API; the subpackages are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.api import Explanation, explain
    from reportgen.core.errors import InputError
    from reportgen.core.variables import Variable
    from reportgen.record.recorder import Recorder

__all__ = ["Explanation", "InputError", "Recorder", "Variable", "explain"]

_HOMES = {
    "Explanation": "api",
    "explain": "api",
    "InputError": "core.errors",
    "Recorder": "record.recorder",
    "Variable": "core.variables",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts at once.
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
