"""What the latest study said of the report as a whole."""

import dataclasses
import json
import re
from dataclasses import dataclass, field

from reportgen.core.runs import Names
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import Folder


@dataclass(frozen=True)
class Failure:
    algorithm: str | None  # None for recorded runs that could not be read
    problem: str | None
    message: str
    is_bad_input: bool = field(default=False, compare=False)
    public: str = field(default="", compare=False)  # what a page may say, in our own words alone

    def for_publishing(self) -> "Failure":
        """Without the folders of its paths, which a published site should not give away."""
        message = re.sub(r"(?<![\w:/])(?:[A-Z]:\\|/)(?:[^\s/\\:,\"']+[/\\])+", "", self.message)
        return dataclasses.replace(self, message=message)


@dataclass(frozen=True)
class Heading:
    title: str = "Optimiser runs"
    unlisted: frozenset[Names] = frozenset()
    failures: frozenset[Failure] = frozenset()


def write_heading(folder: Folder, heading: Heading) -> None:
    failures = sorted(([f.algorithm, f.problem, f.message] for f in heading.failures), key=str)
    values = {"title": heading.title, "unlisted": sorted(heading.unlisted), "failures": failures}
    write_bytes(folder.heading, json.dumps(values, indent=1).encode())


def read_heading(folder: Folder) -> Heading | None:
    """None if it is missing or damaged; the next run of the study says it all again."""
    try:
        values = json.loads(folder.heading.read_bytes())
        unlisted = frozenset((algorithm, problem) for algorithm, problem in values["unlisted"])
        return Heading(values["title"], unlisted, frozenset(Failure(*row) for row in values["failures"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
