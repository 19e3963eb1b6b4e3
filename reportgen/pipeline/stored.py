"""What an output folder's warehouse already holds."""

from dataclasses import dataclass, field
from pathlib import Path

from reportgen.store.folder import Folder
from reportgen.warehouse.connection import Row, fetch, open_warehouse
from reportgen.warehouse.publish import Failure, Names


@dataclass(frozen=True)
class Stored:
    title: str | None = None
    revision: str | None = None
    pairs: dict[Names, Row] = field(default_factory=dict)
    files: dict[Names, list[Path]] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()

    @classmethod
    def of(cls, folder: Folder) -> "Stored":
        if not folder.warehouse.exists():
            return cls()
        with open_warehouse(folder.warehouse) as connection:
            (meta,) = fetch(connection, "FROM meta")
            pairs = {
                (row["algorithm"], row["problem"]): row
                for row in fetch(connection, "FROM pairs ORDER BY 2, 1")
            }
            files: dict[Names, list[Path]] = {names: [] for names in pairs}
            for row in fetch(connection, "FROM trajectory_files ORDER BY path"):
                files[row["algorithm"], row["problem"]].append(folder.root / row["path"])
            failures = tuple(Failure(**row) for row in fetch(connection, "FROM failures"))
        return cls(meta["title"], meta["revision"], pairs, files, failures)


def pair_label(names: Names) -> str:
    return f"{names[0]} on {names[1]}"


def listing(pairs: list[Names], most: int = 4) -> str:
    return ", ".join(map(pair_label, pairs[:most])) + (
        f" and {len(pairs) - most} more" if len(pairs) > most else ""
    )
