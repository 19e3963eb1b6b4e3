"""What lies beside a pair's trajectories, so that the warehouse can be made again from the store alone."""

import dataclasses
import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from reportgen.core.errors import InputError
from reportgen.core.goals import Goal
from reportgen.core.names import digest
from reportgen.core.outputs import OutputLimit
from reportgen.core.reading import Reading
from reportgen.core.runs import Coverage, Data, Names, Origin
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable, as_stored, read_variable
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import FORMAT_VERSION, Folder, newer_format

REMEMBERED = 1024  # one command goes through the manifests several times
FILE_NAME = "manifest.json"
State = Literal["done", "kept", "without_objective", "waiting", "failed"]


@dataclass(frozen=True)
class Stamp:
    """How one topic's stored results were made."""

    version: int | None  # None while there are none
    state: State = "done"
    evaluations: int = 0


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Earlier releases' manifests are read too, so a new field needs a default."""

    algorithm: str
    problem: str
    directory: str  # within the output folder
    files: tuple[str, ...]  # none once the pair has been pruned
    variables: tuple[Variable, ...]
    maximise: bool
    imported: bool
    runs: int
    length: int  # in generations
    settings: AnalysisSettings
    provenance: Mapping[str, Any]  # further columns of the table `pairs`
    has_objective: bool = False
    optimum: float | None = None
    fitness_name: str = "fitness"
    coverage: Coverage = "full"
    by_trial: bool = False
    notes: tuple[str, ...] = ()
    direction_assumed: bool = False
    is_unordered: bool = False  # the rows were sorted by fitness, so their order in time is lost
    settings_known: bool = False  # else a variable may really be a result
    constraint_names: tuple[str, ...] = ()
    objectives: tuple[Goal, ...] = ()  # if there are several
    booleans: tuple[str, ...] = ()  # the variables whose 0 and 1 the log wrote as False and True
    data: Data | None = None  # as it was read; None leaves it to the analysis
    result_names: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()  # the variables that nobody can choose
    folds: tuple[str, ...] = ()  # the results that hold the fitness on each fold, the same for every trial
    cost: str | None = None  # the result that says what a trial cost, such as its duration
    baseline: tuple[int, int] | None = None  # the run and the trial that tuning had to beat
    reading: Reading | None = None  # of an imported log, from format 3 on
    limits: tuple[OutputLimit, ...] = ()  # those of the constraints that are limits on outputs
    units: Mapping[str, str] = field(default_factory=dict)  # of the fitness, objectives and results
    is_slow: bool = False  # its objective is, so the analysis spends less by default
    spare: tuple[str, ...] = ()  # files that may hold imported runs, though the pair does not use them
    origins: Mapping[str, Origin] = field(default_factory=dict)  # of imported `files`, from format 3 on
    topics: Mapping[str, Stamp] = field(default_factory=dict)
    results: str = ""  # the file of those topics' tables
    experiments: str = ""  # a digest of the conclusions that the warehouse is to show
    sequence: int = 0  # of two manifests for one pair, the higher counts

    @property
    def names(self) -> Names:
        return self.algorithm, self.problem

    @functools.cached_property
    def digest(self) -> str:
        """Of what the warehouse shows, which a source that has only moved leaves as it is."""
        return digest({key: value for key, value in self._plain().items() if key != "origins"})

    def path(self, folder: Folder, name: str = FILE_NAME) -> Path:
        return folder.root / self.directory / name

    def paths(self, folder: Folder) -> list[Path]:
        return [self.path(folder, name) for name in self.files]

    def as_bytes(self) -> bytes:
        values = self._plain()
        return json.dumps({"format": FORMAT_VERSION, "digest": digest(values), **values}, indent=1).encode()

    def _plain(self) -> dict[str, Any]:
        values = dataclasses.asdict(self, dict_factory=as_stored)
        values = {key: value for key, value in values.items() if value or key not in ("limits", "units")}
        return dict(json.loads(json.dumps(values, default=lambda scalar: scalar.item())))

    @classmethod
    def from_bytes(cls, data: bytes, place: Path) -> "Manifest":
        """Raises ValueError, KeyError or TypeError if it is damaged."""
        values = dict(json.loads(data))
        version, expected = values.pop("format"), values.pop("digest")
        if version > FORMAT_VERSION:
            raise newer_format(place, version)
        if digest(values) != expected:
            raise ValueError("The digest does not match.")
        values |= {key: tuple(value) for key, value in values.items() if isinstance(value, list)}
        values["variables"] = tuple(map(read_variable, values["variables"]))
        values["objectives"] = tuple(Goal(**goal) for goal in values.get("objectives", ()))
        values["limits"] = tuple(OutputLimit(**limit) for limit in values.get("limits", ()))
        values["reading"] = values.get("reading") and Reading.from_plain(values["reading"])
        values["settings"] = read_settings(values["settings"])
        values["topics"] = {name: Stamp(**stamp) for name, stamp in values["topics"].items()}
        values["origins"] = {name: Origin(**origin) for name, origin in values.get("origins", {}).items()}
        return cls(**values)


def read_settings(values: Mapping[str, Any]) -> AnalysisSettings:
    return AnalysisSettings(**{**values, "thresholds": tuple(values["thresholds"])})


@functools.lru_cache(REMEMBERED)
def _parsed(data: bytes, path: Path) -> Manifest:
    return Manifest.from_bytes(data, path)


def all_manifests(folder: Folder) -> list[Manifest]:
    """Oldest first. A damaged one counts as missing, and is made again from what else there is."""
    found = []
    for path in sorted(folder.trajectories.glob(f"*/*/{FILE_NAME}")):
        try:
            manifest = _parsed(path.read_bytes(), path)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            continue
        if (here := path.parent.relative_to(folder.root).as_posix()) == manifest.directory:
            found.append(manifest)
        elif not manifest.path(folder).parent.exists():  # else this is a copy that the user made
            found.append(dataclasses.replace(manifest, directory=here))
    return sorted(found, key=lambda manifest: manifest.sequence)


def read_manifests(folder: Folder) -> dict[Names, Manifest]:
    return {manifest.names: manifest for manifest in all_manifests(folder)}


def write_manifest(folder: Folder, manifest: Manifest) -> None:
    write_bytes(manifest.path(folder), manifest.as_bytes())


def as_unfinished(made: Mapping[str, Any]) -> dict[str, Any]:
    """The provenance of what an interrupted study shows of a pair. No later run takes it for the whole."""
    return {**made, "result_key": f"unfinished-{made['result_key']}"}


def is_unfinished(made: Mapping[str, Any]) -> bool:
    return str(made.get("result_key")).startswith("unfinished-")
