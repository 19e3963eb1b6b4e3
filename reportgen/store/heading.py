"""What the latest study said of the report as a whole."""

import dataclasses
import json
from dataclasses import dataclass, field

from reportgen.core.privacy import kind_of_error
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
        """With none of the message, which may quote passwords, paths and source lines."""
        public = self.public or kind_of_error(self.message)
        return dataclasses.replace(self, message=public, public=public)


@dataclass(frozen=True)
class Heading:
    title: str = "Optimiser runs"
    unlisted: frozenset[Names] = frozenset()
    failures: frozenset[Failure] = frozenset()
    against: str | None = None  # the algorithm that tables mark the others against


def write_heading(folder: Folder, heading: Heading) -> None:
    failures = sorted(
        ([f.algorithm, f.problem, f.for_publishing().message] for f in heading.failures), key=str
    )
    values = {"title": heading.title, "unlisted": sorted(heading.unlisted), "public_failures": failures}
    values |= {"against": heading.against} if heading.against else {}
    write_bytes(folder.heading, json.dumps(values, indent=1).encode())


def read_heading(folder: Folder) -> Heading | None:
    """None if it is missing or damaged; the next run of the study says it all again."""
    try:
        values = json.loads(folder.heading.read_bytes())
        unlisted = frozenset((algorithm, problem) for algorithm, problem in values["unlisted"])
        # Formats 1 and 2 kept the whole message.
        failures = [Failure(*row).for_publishing() for row in values.get("failures", ())]
        failures += [Failure(a, p, said, public=said) for a, p, said in values.get("public_failures", ())]
        return Heading(values["title"], unlisted, frozenset(failures), values.get("against"))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
