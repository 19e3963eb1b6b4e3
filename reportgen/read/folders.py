"""Finds the files in a folder that may be logs."""

import re
from collections.abc import Iterator
from pathlib import Path

from reportgen.read import ioh_logs, journal, pycma_logs
from reportgen.read.phrases import natural

_LOG_ENDINGS = {
    ".csv", ".tsv", ".tab", ".txt", ".dat", ".log", ".out", ".gz", ".parquet", ".pq", ".xlsx", ".xlsm",
    journal.SUFFIX,
}  # fmt: skip
_PROSE = re.compile(r"(?i)(readme|licen[cs]e|changelog|requirements)\b")


def is_report(folder: Path) -> bool:
    return (folder / ".reportgen").is_dir()


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """The possible logs and the unrelated entries, in natural order."""
    entries = list(_walk(folder, set()))
    # These are read through another file, so they are neither logs nor unrelated.
    parts: set[Path] = set()
    for entry in entries:
        if ioh_logs.is_ioh_index(entry):
            parts.update(ioh_logs.data_files(entry))
        elif entry.name.endswith(pycma_logs.BEST):
            parts.update(pycma_logs.companions(entry))
    possible: list[Path] = []
    unrelated: list[Path] = []
    for entry in entries:
        if entry not in parts:
            likely = entry.suffix.lower() in _LOG_ENDINGS and not _PROSE.match(entry.name)
            (possible if entry.is_file() and (likely or ioh_logs.is_ioh_index(entry)) else unrelated).append(
                entry
            )
    return possible, unrelated


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: natural(entry.name)):
        if entry.name.startswith((".", "~$", "__")):
            continue
        if not entry.is_dir() or is_report(entry) or (entry / "pyvenv.cfg").exists():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)
