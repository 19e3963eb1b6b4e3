"""Loads the registered formats, and finds a file's."""

from importlib import import_module
from pathlib import Path

from reportgen.core.log_formats import LOG_FORMATS
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format

FORMATS: dict[str, Format] = {
    name: import_module(f"reportgen.read.formats.{name}").FORMAT for name in LOG_FORMATS
}
ENDINGS = frozenset(ending for form in FORMATS.values() for ending in form.endings)


def format_of_folder(folder: Path) -> Format | None:
    return next((form for form in FORMATS.values() if form.claims(folder)), None)


def format_of(path: Path, options: ReadOptions) -> Format:
    if path.is_dir() and (whole := format_of_folder(path)):
        return whole
    if options.format:
        return FORMATS[options.format]
    return next(form for form in reversed(FORMATS.values()) if form.recognises(path, options))
