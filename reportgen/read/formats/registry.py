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


def format_of(path: Path, options: ReadOptions) -> Format:
    if options.format:
        return FORMATS[options.format]
    return next(form for form in reversed(FORMATS.values()) if form.recognises(path, options))
