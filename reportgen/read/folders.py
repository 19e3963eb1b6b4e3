"""Finds the files in a folder that may be logs."""

import re
from collections.abc import Iterator
from pathlib import Path

from reportgen.read.formats.registry import ENDINGS, FORMATS, format_of_folder
from reportgen.read.phrases import natural

_PROSE = re.compile(r"(?i)(readme|licen[cs]e|changelog|requirements)\b")


def is_report(folder: Path) -> bool:
    return (folder / ".reportgen").is_dir()


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """The possible logs and the unrelated entries, in natural order."""
    entries = list(_walk(folder, set()))
    leading = {entry: form for entry in entries for form in FORMATS.values() if form.leads(entry)}
    # These are read through another file, so they are neither logs nor unrelated.
    parts = {part for entry, form in leading.items() for part in form.parts(entry)}
    possible: list[Path] = []
    unrelated: list[Path] = []
    for entry in entries:
        if entry not in parts:
            likely = (entry in leading or entry.suffix.lower() in ENDINGS) and not _PROSE.match(entry.name)
            is_log = bool(format_of_folder(entry)) if entry.is_dir() else likely and entry.is_file()
            (possible if is_log else unrelated).append(entry)
    return possible, unrelated


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    if format_of_folder(folder):
        yield folder
        return
    for entry in sorted(folder.iterdir(), key=lambda entry: natural(entry.name)):
        if entry.name.startswith((".", "~$", "__")):
            continue
        if not entry.is_dir() or is_report(entry) or (entry / "pyvenv.cfg").exists():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)
