"""Sparing a command's process work that only libraries' defaults ask for."""

import gc
import os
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


_NO_PANDAS = _NoPandas()


def run_alone() -> None:
    """For a process that runs no user's code, before it imports NumPy."""
    sys.meta_path.insert(0, _NO_PANDAS)  # which Arrow and DuckDB load wherever it is installed
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the analyses use one, and the others would spin


def runs_alone() -> bool:
    return _NO_PANDAS in sys.meta_path
