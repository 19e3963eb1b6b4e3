"""The runs that one command stores of a growing log, time after time, and deleting those that it replaces."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.core.runs import Names, Recording
from reportgen.pipeline.origins import runs_by_file
from reportgen.pipeline.prune import prune
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest, read_manifests
from reportgen.store.trajectories import footer


class Snapshots:
    """Nothing that another command stored is deleted. Nor is a pair's longest reading, if its log shrinks."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._own: dict[Path, int] = {}  # with their rows
        self._longest: dict[Names, list[Path]] = {}

    def are_outgrown(self, pairs: Iterable[Names], recordings: Sequence[Recording]) -> bool:
        """Whether these pairs hold only what this command read earlier, from files that now give no less."""
        manifests = read_manifests(self._folder)
        held = [manifests[names] for names in pairs if names in manifests]
        paths = [path for manifest in held for path in manifest.paths(self._folder)]
        sources = {origin.file for manifest in held for origin in manifest.origins.values()}
        return (
            self._own.keys() >= set(paths)
            and sources <= {file for each in recordings for file in runs_by_file(each)}
            and self._rows(paths) <= sum(len(run.x) for each in recordings for run in each.runs)
        )

    @contextmanager
    def replacing(self, recordings: Sequence[Recording]) -> Iterator[None]:
        """Around the import of these recordings."""
        read = {(each.algorithm, each.problem) for each in recordings}
        before = set(self._folder.trajectories.glob("*/*/run-*.parquet"))
        try:
            yield
        finally:
            manifests = read_manifests(self._folder)
            for names in read & manifests.keys():
                self._note(manifests[names], before)
        # A pair's name can change with its log, as when a folder gets its second file.
        renamed = [
            names
            for names in self._longest.keys() & manifests.keys() - read
            if manifests[names].files
            and self._longest[names] == manifests[names].paths(self._folder)
            and self._own.keys() >= set(manifests[names].path(self._folder).parent.glob("run-*"))
            and self.are_outgrown([names], recordings)
        ]
        if renamed:
            prune(self._folder, renamed, confirmed=True)
        self._delete_replaced()

    def _rows(self, paths: Iterable[Path]) -> int:
        return sum(self._own.get(path, 0) for path in paths)

    def _note(self, manifest: Manifest, before: set[Path]) -> None:
        paths = manifest.paths(self._folder)
        for path in (path for path in paths if path not in before and path.exists()):
            self._own[path] = sum(run["rows"] for run in footer(path)["runs"])
        if self._rows(paths) >= self._rows(self._longest.get(manifest.names, ())):
            self._longest[manifest.names] = paths

    def _delete_replaced(self) -> None:
        with self._folder.writing():
            wanted = {path for paths in self._longest.values() for path in paths}
            for manifest in read_manifests(self._folder).values():
                wanted |= {manifest.path(self._folder, name) for name in (*manifest.files, *manifest.spare)}
            for path in self._own.keys() - wanted:
                with suppress(PermissionError):  # Windows, while it is open; the next time will do
                    path.unlink(missing_ok=True)
                    del self._own[path]
