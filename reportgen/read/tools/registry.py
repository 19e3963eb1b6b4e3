"""The registry of tools."""

from collections.abc import Sequence
from importlib import import_module

from reportgen.read.tools.base import Stated, Tool

# Each is a module of this folder. The first to recognise a table speaks for it.
_NAMES = (
    "sklearn",
    "optuna",
    "mlflow",
    "ray",
    "ultralytics",
    "design_explorer",
    "ax",
    "spotpy",
    "ostrich",
    "metatrader",
    "wandb",
    "marked",
    "solutions",
)
TOOLS: list[Tool] = [import_module(f"reportgen.read.tools.{name}").TOOL for name in _NAMES]


def stated_about(titles: Sequence[str]) -> Stated:
    return next(filter(None, (tool.states(titles) for tool in TOOLS)), Stated())
