"""Sparing a command's process work that only libraries' defaults ask for."""

import gc
import sys
from importlib.abc import MetaPathFinder
from typing import Any

MANY_MODULES = 100


def collect_less() -> None:
    """Imports make many objects and no garbage, and collecting takes a fifth of their time."""
    imported = len(sys.modules)

    def pass_over_imports(phase: str, info: Any) -> None:
        nonlocal imported
        if phase == "start" and len(sys.modules) >= imported + MANY_MODULES:
            imported = len(sys.modules)
            gc.freeze()

    gc.set_threshold(100_000)
    gc.callbacks.append(pass_over_imports)


def keep_freed_memory() -> None:
    """Once glibc has seen a block this large freed, it stops handing smaller ones back to the kernel."""
    bytes(31 << 20)


class _NoPandas(MetaPathFinder):
    def find_spec(self, fullname: str, path: Any, target: Any = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=fullname)


def do_without_pandas() -> None:
    """Arrow and DuckDB load it wherever it is installed. Only for a process that runs no user's code."""
    sys.meta_path.insert(0, _NoPandas())
