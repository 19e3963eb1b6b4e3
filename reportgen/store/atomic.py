"""Writes that a crash leaves either done or not done."""

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial as bound
from pathlib import Path

from reportgen.store.sharing import InUse, discard, patiently

PARTIAL = ".partial"
SITE_STAMP = "reportgen-revision.txt"  # vouches for the files around it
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


def replace_folder(new: Path, target: Path, retired: Path) -> None:
    """Put `new` at `target`: in one step on Linux, elsewhere by way of `retired`."""
    if not target.exists():
        patiently(new, lambda: new.rename(target))
    elif _exchange(new, target):
        shutil.rmtree(new)
    elif _retire(target, retired):
        patiently(new, lambda: new.rename(target))
        discard(retired)
    else:
        _replace_files(new, target)


def _retire(target: Path, retired: Path) -> bool:
    """Windows will not rename a folder while anything in it is open."""
    discard(retired)
    if retired.exists():
        return False
    try:
        patiently(target, lambda: target.rename(retired))
    except InUse:
        return False
    return True


def _replace_files(new: Path, target: Path) -> None:
    """The stamp goes last, so that a site which is left half done counts as out of date."""
    wanted = {path.relative_to(new) for path in new.rglob("*")}
    for path in sorted(target.rglob("*"), reverse=True):
        if path.relative_to(target) not in wanted:
            with suppress(OSError):  # no page links to it any more
                path.rmdir() if path.is_dir() else path.unlink()
    for name in sorted(wanted, key=lambda name: (name.name == SITE_STAMP, name)):
        if (new / name).is_dir():
            (target / name).mkdir(exist_ok=True)
            continue
        try:
            (new / name).replace(target / name)
        except PermissionError:  # most readers still let it be overwritten
            patiently(target / name, bound(shutil.copyfile, new / name, target / name))
    discard(new)


def _exchange(first: Path, second: Path) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(rename) and rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE) == 0  # type: ignore[misc]
