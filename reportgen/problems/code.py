"""Finding, loading and blaming the user's code."""

import ast
import functools
import importlib
import os
import sys
import sysconfig
import tempfile
import traceback
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reportgen.core.errors import ObjectiveError, suggestion
from reportgen.core.names import digest
from reportgen.core.study import Code

_LIBRARY_FOLDERS = (
    str(Path(__file__).parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


def gather_code(reference: str, folder: Path, extra_files: Iterable[str] = ()) -> Code:
    """The file that `reference` names, the modules beside it that it imports, and `extra_files`."""
    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not module or not name.isidentifier() or reference.endswith(".py"):
        raise ObjectiveError(f"{reference!r} must be written as 'file.py:name' or 'package.module:name'.")
    pending = [folder / module] if module.endswith(".py") else _module_files(folder, module)
    root = pending[0].parent if module.endswith(".py") else folder
    pending += [folder / extra for extra in extra_files]
    files: dict[str, bytes] = {}
    while pending:
        path = pending.pop()
        relative = Path(os.path.relpath(path, folder)).as_posix()
        if relative in files:
            continue
        try:
            files[relative] = path.read_bytes()
        except OSError as error:
            raise ObjectiveError(
                f"cannot read {path} ({error.strerror}). Paths start at the study file."
            ) from None
        if path.suffix == ".py":
            pending += _imported_files(path, files[relative], root)
    return Code(f"{module}:{name}", str(folder), files)


def _module_files(root: Path, module: str) -> list[Path]:
    parts = [part for part in module.split(".") if part]
    stems = [root.joinpath(*parts[: count + 1]) for count in range(len(parts))]
    return [path for stem in stems for path in (Path(f"{stem}.py"), stem / "__init__.py") if path.is_file()]


def _imported_files(path: Path, source: bytes, root: Path) -> list[Path]:
    try:
        tree = ast.parse(source, str(path))
    except (SyntaxError, ValueError) as error:
        raise ObjectiveError(blame(error, "it cannot be imported")) from None
    found: list[Path] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [file for alias in node.names for file in _module_files(root, alias.name)]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else root
            found += [
                f for alias in node.names for f in _module_files(base, f"{node.module or ''}.{alias.name}")
            ]
    return found


def load(code: Code, reference: str | None = None) -> Any:
    """The object that `reference` names, from exactly the source that `code` holds."""
    module_name, _, name = (reference or code.reference).rpartition(":")
    with blamed(f"{module_name} cannot be imported"):
        module = _import(module_name, code.folder, tuple(sorted(code.files.items())))
    if not hasattr(module, name):
        known = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise ObjectiveError(f"{module_name} defines no {name!r}. {suggestion(name, known) if known else ''}")
    return getattr(module, name)


class _Modules:
    """The modules of one version of a study's code. A long-lived worker may hold others of the same names."""

    active: "_Modules | None" = None

    def __init__(self, folder: str, files: tuple[tuple[str, bytes], ...]) -> None:
        self.home = _home(Path(folder), dict(files))
        self._paths = {os.path.normpath(self.home / name) for name, _ in files}
        self._set_aside: dict[str, types.ModuleType] = {}
        self._foreign: set[str] = set()

    def activate(self) -> None:
        if _Modules.active is self:
            return
        if old := _Modules.active:
            names = [n for n in set(sys.modules) - old._foreign if _file_of(sys.modules[n]) in old._paths]
            old._set_aside = {name: sys.modules.pop(name) for name in names}
        self._foreign = set(sys.modules)
        sys.modules.update({n: module for n, module in self._set_aside.items() if n not in self._foreign})
        _Modules.active = self

    def run(self, path: Path) -> types.ModuleType:
        """Under the file's own name if that is free, so that processes which it starts can import it."""
        is_free = path.stem not in self._foreign and "." not in path.stem
        if taken := sys.modules.get(path.stem):
            is_free = is_free and _file_of(taken) == os.path.normpath(path)
        name = path.stem if is_free else f"reportgen_user_{digest(str(path))}"
        if name not in sys.modules:
            module = sys.modules[name] = types.ModuleType(name)
            module.__file__ = str(path)
            try:
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


_modules = functools.lru_cache(maxsize=8)(_Modules)


def _file_of(module: object) -> str:
    file = getattr(module, "__dict__", {}).get("__file__")
    return os.path.normpath(file) if isinstance(file, str) else ""


def _import(module_name: str, folder: str, files: tuple[tuple[str, bytes], ...]) -> types.ModuleType:
    if not files:
        return importlib.import_module(module_name)
    modules = _modules(folder, files)
    modules.activate()
    path = modules.home / module_name
    root = path.parent if module_name.endswith(".py") else modules.home
    sys.path[:] = [str(root), *(entry for entry in sys.path if entry != str(root))]
    importlib.invalidate_caches()
    return modules.run(path) if module_name.endswith(".py") else importlib.import_module(module_name)


def _home(folder: Path, files: dict[str, bytes]) -> Path:
    """The study's folder if it still holds these files; else a copy of them, as on a remote worker."""
    if all(
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in files.items()
    ):
        return folder
    depth = max(Path(name).parts.count("..") for name in files)
    home = Path(tempfile.mkdtemp(prefix="reportgen-code-")).joinpath(*["study"] * depth)
    for name, data in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(data)
    return home


def blame(error: BaseException, what: str) -> str:
    """One message for an exception, at the last line of the user's own code that it passed through."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {what}: {error.msg}\n    {(error.text or '').strip()}"
    cause = f"{what}: {type(error).__name__}: {error}"
    own = _own_frames(traceback.extract_tb(error.__traceback__))
    return f"{own[-1].filename}, line {own[-1].lineno}: {cause}\n    {own[-1].line}" if own else cause


def _own_frames(stack: traceback.StackSummary) -> list[traceback.FrameSummary]:
    return [frame for frame in stack if not frame.filename.startswith(_LIBRARY_FOLDERS)]


def last_own_line(stack: traceback.StackSummary) -> str:
    """The start of a message."""
    return "".join(f"{frame.filename}, line {frame.lineno}: " for frame in _own_frames(stack)[-1:])


def defined_at(function: object) -> str:
    """The start of a message."""
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""


@contextmanager
def blamed(what: str, kind: type[ObjectiveError] = ObjectiveError) -> Iterator[None]:
    try:
        yield
    except ObjectiveError:
        raise
    except (Exception, SystemExit) as error:
        raise kind(blame(error, what)) from None
