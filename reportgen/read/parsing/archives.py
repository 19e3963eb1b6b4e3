"""Unpacks a zip of logs into a temporary folder."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from reportgen.core.errors import InputError

MAX_FILES = 20_000
MAX_BYTES = 2_000_000_000
_REMEDY = "Unpack it yourself, and give the folder."


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix="reportgen-") as scratch:
        folder = Path(scratch).resolve() / "logs"
        folder.mkdir()
        try:
            with zipfile.ZipFile(path) as archive:
                _unpack(archive, folder, path.name)
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError):
            raise InputError(f"{path.name} is not a whole zip archive. Copy or make it again.") from None
        except RuntimeError:
            raise InputError(f"{path.name} needs a password or another unpacker. {_REMEDY}") from None
        yield folder


def _unpack(archive: zipfile.ZipFile, folder: Path, source: str) -> None:
    members = archive.infolist()
    # zipfile never gives more of a member than its stated size.
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_BYTES:
        raise InputError(
            f"{source} is too large: the limits for a zip are {MAX_FILES:,} files and {MAX_BYTES:,} bytes "
            f"unpacked. {_REMEDY}"
        )
    for member in members:
        member.filename = member.filename.replace("\\", "/")
        name = PurePosixPath(member.filename)
        if name.is_absolute() or ".." in name.parts or not name.parts:
            raise InputError(
                f"{source} holds {member.filename!r}, which is not a path inside the archive. Make it again "
                "from within the folder of logs."
            )
        archive.extract(member, folder)
