"""A pair's results, topic by topic, in one file. Those that took the objective may be impossible to redo."""

import dataclasses
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from reportgen.store.atomic import write_bytes
from reportgen.store.folder import Folder
from reportgen.store.manifest import FILE_NAME, Manifest, all_manifests, write_manifest
from reportgen.store.trajectories import is_intact

Results = Mapping[str, Mapping[str, pa.Table]]  # by topic, then by table
LEAST_COMPRESSED = 16_384  # bytes; each column is compressed by itself, which in a small table saves nothing


@dataclass(frozen=True)
class Analysed:
    manifest: Manifest
    results: Results


def _entries(results: Results) -> Iterator[tuple[str, bytes]]:
    for topic, tables in results.items():
        for name, table in tables.items():
            compression = "zstd" if table.nbytes >= LEAST_COMPRESSED else None
            options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
                writer.write_table(table)
            yield f"{topic}/{name}", sink.getvalue().to_pybytes()


def _zipped(entries: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in entries:
            # A bare ZipInfo has no time in it, so equal results give an equal file.
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def _unpacked(archive: zipfile.ZipFile) -> Results:
    results: dict[str, dict[str, pa.Table]] = {}
    options = pa.ipc.IpcReadOptions(use_threads=False)
    for entry in archive.namelist():
        topic, _, name = entry.partition("/")
        if name:
            stream = pa.ipc.open_stream(archive.read(entry), options=options)
            results.setdefault(topic, {})[name] = stream.read_all()
    return results


def write_pending(path: Path, analysed: Analysed) -> None:
    """For a worker, which leaves the store to the process that holds the folder."""
    write_bytes(path, _zipped([(FILE_NAME, analysed.manifest.as_bytes()), *_entries(analysed.results)]))


def read_pending(path: Path) -> Analysed:
    with zipfile.ZipFile(path) as archive:
        return Analysed(Manifest.from_bytes(archive.read(FILE_NAME), path), _unpacked(archive))


def is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False


def has_results(folder: Folder, manifest: Manifest) -> bool:
    return bool(manifest.results) and is_intact(manifest.path(folder, manifest.results))


def load(folder: Folder, manifest: Manifest) -> Analysed:
    """If the file is lost, no topic has results."""
    if not has_results(folder, manifest):
        return Analysed(dataclasses.replace(manifest, topics={}), {})
    with zipfile.ZipFile(manifest.path(folder, manifest.results)) as archive:
        return Analysed(manifest, _unpacked(archive))


def keep(folder: Folder, analysed: Analysed, replacing: Manifest | None) -> Manifest:
    return _keep(folder, analysed.manifest, _zipped(_entries(analysed.results)), replacing)


def keep_pending(folder: Folder, path: Path, replacing: Manifest | None) -> Manifest:
    """Keep what `write_pending` wrote. Its tables need no decoding for that."""
    with zipfile.ZipFile(path) as archive:
        manifest = Manifest.from_bytes(archive.read(FILE_NAME), path)
        data = _zipped((name, archive.read(name)) for name in archive.namelist() if name != FILE_NAME)
    return _keep(folder, manifest, data, replacing)


def _keep(folder: Folder, manifest: Manifest, data: bytes, replacing: Manifest | None) -> Manifest:
    """Writing the manifest is the one step that changes the pair."""
    manifest = dataclasses.replace(
        manifest,
        results=f"results-{zlib.crc32(data):08x}.zip",
        sequence=replacing.sequence + 1 if replacing else 0,
    )
    write_bytes(manifest.path(folder, manifest.results), data)
    write_manifest(folder, manifest)
    return manifest


def sweep(folder: Folder) -> None:
    """Remove the manifests and results that have been replaced. No trajectory is touched."""
    manifests = all_manifests(folder)
    current = {manifest.names: manifest for manifest in manifests}
    for manifest in manifests:
        is_current = current[manifest.names] is manifest
        for path in manifest.path(folder).parent.glob(f"results-{'[0-9a-f]' * 8}.zip"):
            if not is_current or path.name != manifest.results:
                path.unlink()
        if not is_current:
            manifest.path(folder).unlink()
