"""What an output folder already holds."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reportgen.core.errors import InputError, suggestion
from reportgen.core.runs import Names, pair_label
from reportgen.pipeline.adoption import held_heading, held_manifest, held_pairs
from reportgen.store.folder import Folder
from reportgen.store.heading import Heading, read_heading
from reportgen.store.manifest import Manifest, read_manifests
from reportgen.warehouse.connection import open_warehouse


@dataclass(frozen=True)
class Stored:
    pairs: dict[Names, Manifest]
    heading: Heading

    @classmethod
    def of(cls, folder: Folder) -> "Stored":
        """In a folder that has yet to be upgraded, the warehouse stands in for the manifests."""
        manifests, heading = read_manifests(folder), read_heading(folder)
        if folder.warehouse.exists():
            with open_warehouse(folder.warehouse) as connection:
                heading = heading or held_heading(connection)
                for names in set(held_pairs(connection)) - manifests.keys():
                    manifests[names] = held_manifest(connection, names)
        ordered = sorted(manifests, key=lambda names: names[::-1])
        return cls(
            {names: manifests[names] for names in ordered if manifests[names].files}, heading or Heading()
        )


def check_held(folder: Folder, named: Iterable[Names], held: Collection[Names]) -> None:
    for names in named:
        if names not in held:
            hint = suggestion(pair_label(names), map(pair_label, held))
            raise InputError(f"{folder.root} holds no pair {pair_label(names)}. {hint}")
