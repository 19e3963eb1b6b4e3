"""The output folder: its layout, and the right to write to it."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.core.errors import InputError
from reportgen.store.atomic import PARTIAL_FILES
from reportgen.store.error_log import logging_errors

FORMAT_VERSION = 3
SITE_STAMP = "reportgen-revision.txt"  # vouches for the files around it
SITE_LIST = "reportgen-files.json"  # says which of them we wrote


def newer_format(place: Path, version: int) -> InputError:
    return InputError(
        f"{place} has format {version}, which is newer than this release's format {FORMAT_VERSION}. "
        "It was left untouched. Upgrade reportgen."
    )


def newer_release(place: Path) -> InputError:
    return InputError(f"{place} holds results of a newer release. It was left untouched. Upgrade reportgen.")


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def trajectories(self) -> Path:
        return self.root / "trajectories"

    @property
    def experiments(self) -> Path:
        return self.root / "experiments"

    @property
    def failed_calls(self) -> Path:
        return self.root / "failed-calls"

    @property
    def heading(self) -> Path:
        return self.trajectories / "report.json"

    @property
    def history(self) -> Path:
        return self.trajectories / "history.json"

    @property
    def holds_runs(self) -> bool:
        return any(self.trajectories.glob("*/*/run*-*-*-*.parquet"))

    def unused(self, stem: str, suffix: str = "") -> Path:
        """A place for a backup: numbered, if an earlier one or its log is there."""
        names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
        taken = {path.name.removesuffix(".wal") for path in self.root.iterdir()}
        return self.root / next(name for name in names if name not in taken)

    @property
    def site(self) -> Path:
        return self.root / "site"

    @property
    def state(self) -> Path:
        """Its presence marks the folder as ours."""
        return self.root / ".reportgen"

    @property
    def error_log(self) -> Path:
        return self.state / "errors.log"

    @property
    def kept_pages(self) -> Path:
        """Markdown that the next build can reuse. It sweeps out whatever else is there."""
        return self.state / "sheets"

    @property
    def incomplete_pages(self) -> Path:
        """Lists, a line each, the site's pages that lack a part."""
        return self.state / "incomplete-pages.txt"

    @property
    def pending(self) -> Path:
        """Analysed pairs that have yet to enter the store."""
        return self.state / "pending"

    @property
    def scratch(self) -> Path:
        return self.state / "scratch"

    @property
    def retired_site(self) -> Path:
        return self.scratch / "retired-site"

    def site_revision(self) -> str | None:
        stamp = self.site / SITE_STAMP
        return (
            stamp.read_text(encoding="utf-8")
            if stamp.is_file() and (self.site / "index.html").is_file()
            else None
        )

    def check_ours(self) -> None:
        """Refuse, before touching anything, a folder whose contents we might destroy."""
        is_marked = any((self.site / name).is_file() for name in (SITE_STAMP, SITE_LIST))
        is_another_site = self.site.is_file() or (self.site / "index.html").exists()
        foreign = [self.site] if is_another_site and not is_marked else []
        if not self.state.is_dir() and not self.warehouse.exists() and not self.holds_runs:
            foreign.append(self.trajectories)
        for path in foreign:
            if path.exists() and (not path.is_dir() or any(path.iterdir())):
                raise InputError(
                    f"{path} was not made by reportgen, so it is left alone. Move it, or use another --out."
                )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder as its only writer, after clearing what a crash left."""
        lock = FileLock(self.state / "lock", timeout=0)
        try:
            self.check_ours()
            self.state.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{self.root}: another reportgen is writing to this folder. Wait for it, "
                "or use another --out."
            ) from None
        except OSError as error:
            raise InputError(
                f"{self.root}: cannot write here ({error.strerror}). Use another --out."
            ) from None
        try:
            self._tidy()
            self.scratch.mkdir(exist_ok=True)  # Windows keeps it while a file in it is open
            with logging_errors(self.error_log):
                yield
        finally:
            try:
                self._tidy()
            finally:
                lock.release()

    def _tidy(self) -> None:
        if self.retired_site.exists() and not self.site.exists():
            self.retired_site.rename(self.site)
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in (self.trajectories, self.experiments, self.pending):
            for partial in folder.rglob(PARTIAL_FILES):
                with suppress(FileNotFoundError, PermissionError):
                    partial.unlink()
