"""What a format's module declares, as `FORMAT`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.read_options import ReadOptions
from reportgen.read.logs import Log
from reportgen.read.parsing.table import Table


@dataclass(frozen=True)
class Format:
    recognises: Callable[[Path, ReadOptions], bool]
    # A table still has its columns' roles worked out; logs come from a fixed layout.
    read: Callable[[Path, ReadOptions], Table | list[Log]]
    endings: tuple[str, ...] = ()  # in lower case: tried in a folder, and cut from a problem's name
    leads: Callable[[Path], bool] = lambda path: False  # a file to try in a folder, whatever its ending
    parts: Callable[[Path], list[Path]] = lambda path: []  # the files that are read through a leading one
    claims: Callable[[Path], bool] = lambda folder: False  # a folder that is read whole, as one log


def starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(mark)) == mark
