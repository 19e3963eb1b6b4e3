"""Writes that a crash leaves either done or not done."""

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.store.sharing import discard, patiently

PARTIAL = ".partial"
PARTIAL_FILES = "[0-9a-f]" * 32 + PARTIAL  # matches ours alone
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """A fresh path in `folder`. Unless it has been committed, it is removed at the end."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{uuid.uuid4().hex}{PARTIAL}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def commit(partial: Path, target: Path) -> None:
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    patiently(target, lambda: partial.replace(target))


def write_bytes(target: Path, data: bytes) -> None:
    with partial_file(target.parent) as partial:
        partial.write_bytes(data)
        commit(partial, target)


def swap_folder(new: Path, target: Path, retired: Path) -> bool:
    """Put `new` at `target`: in one step on Linux, elsewhere by way of `retired`. False if it is in use."""
    if not target.exists():
        patiently(new, lambda: new.rename(target))
    elif _exchange(new, target):
        shutil.rmtree(new)
    elif _retire(target, retired):
        patiently(new, lambda: new.rename(target))
        discard(retired)
    else:
        return False
    return True


def _retire(target: Path, retired: Path) -> bool:
    """Windows will not rename a folder while anything in it is open, and no system renames a mount."""
    discard(retired)
    if retired.exists():
        return False
    try:
        patiently(target, lambda: target.rename(retired))
    except OSError:
        return False
    return True


def _exchange(first: Path, second: Path) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(rename) and rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE) == 0  # type: ignore[misc]
