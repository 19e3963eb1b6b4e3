"""Altair, imported on first use: once the charts' templates are cached, no page needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["alt"]


class _Altair:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools that inspect a module's globals ask for such names
            raise AttributeError(name)
        return getattr(import_module("altair"), name)


if TYPE_CHECKING:
    import altair as alt
else:
    alt = _Altair()
