"""Keeping what is the same for every report, such as charts' templates, in the user's cache folder."""

import functools
import hashlib
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2.bccache import Bucket, BytecodeCache, FileSystemBytecodeCache
from platformdirs import user_cache_path

from reportgen.store.atomic import partial_file

SITE_SOURCES = Path(str(files("reportgen.site_src")))
TEMPLATES = Path(str(files("reportgen.templates")))
# In a wheel the configuration lies among the sources; in a checkout, at its top.
MKDOCS_CONFIG = next(
    path for path in (SITE_SOURCES / "mkdocs.yml", SITE_SOURCES.parent / "mkdocs.yml") if path.exists()
)
VERSIONS_KEPT = 8
_LIBRARIES = ("reportgen", "altair", "duckdb", "jinja2")


@functools.cache
def source_version() -> str:
    """Changes with anything but the data that could change a page. A checkout keeps its version number."""
    found = hashlib.sha256(repr([sys.version, *map(version, _LIBRARIES)]).encode())
    for root in (Path(__file__).parents[1], TEMPLATES, SITE_SOURCES):
        for folder, inner, names in os.walk(root):
            inner[:] = sorted(name for name in inner if name != "__pycache__")
            for name in sorted(names):
                with suppress(OSError):  # an editor's passing file
                    found.update(name.encode() + Path(folder, name).read_bytes())
    return found.hexdigest()[:24]


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr((source_version(), parts)).encode()).hexdigest()[:32]


@functools.cache
def cache_folder() -> Path:
    """This source version's. It may not be writable, which only costs time."""
    folder = user_cache_path("reportgen") / "editions" / source_version()
    with suppress(OSError):
        folder.mkdir(parents=True)
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-VERSIONS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


class _OptionalBytecode(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # the folder may be read-only, or deleted at any time
            super().dump_bytecode(bucket)


def bytecode_cache() -> BytecodeCache | None:
    """For Jinja, which takes longer to compile the templates than to write a small report with them."""
    folder = cache_folder()
    return _OptionalBytecode(str(folder)) if os.path.isdir(folder) else None  # noqa: PTH112


def read_kept(path: Path) -> bytes | None:
    """None if it is missing or damaged, which zlib's checksum tells."""
    with suppress(OSError, zlib.error):
        return zlib.decompress(path.read_bytes())
    return None


def write_kept(path: Path, content: bytes) -> None:
    with suppress(OSError), partial_file(path.parent) as partial:
        partial.write_bytes(zlib.compress(content, 1))
        partial.replace(path)


def remembered(make: Callable[[], str], *key: object) -> str:
    path = cache_folder() / key_of(*key)
    if (kept := read_kept(path)) is None:
        write_kept(path, kept := make().encode())
    return kept.decode()
