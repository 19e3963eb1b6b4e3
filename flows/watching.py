"""Noticing that logs have changed, without reading them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.read.folders import is_report
from reportgen.read.formats.registry import FORMATS

Stamps = dict[Path, tuple[int, int, int]]  # each file's size, time of change and inode


def stamps_of(paths: Sequence[Path]) -> Stamps:
    stamps, seen = Stamps(), set[Path]()
    for file in (file for path in paths for file in _files(path.expanduser(), seen)):
        with suppress(OSError):  # it has just gone
            # Reading SQLite touches its shared memory, and may leave an empty write-ahead log.
            if (stat := file.stat()).st_size and not file.name.endswith("-shm"):
                stamps[file] = stat.st_size, stat.st_mtime_ns, stat.st_ino
    return stamps


def _files(path: Path, seen: set[Path]) -> Iterator[Path]:
    if path.is_dir():
        yield from _below(path, seen)
        return
    yield from (path, Path(f"{path.resolve()}-wal"))
    with suppress(OSError, InputError):  # an index that is missing, or half written
        for form in FORMATS.values():
            yield from form.parts(path) if form.leads(path) else ()


def _below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    for root, folders, names in os.walk(folder, followlinks=True):
        here = Path(root)
        if here.resolve() in seen or is_report(here) or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        yield from (here / name for name in names)
