"""The work on one pair of a study. Every step can be repeated, and keeps what it has finished."""

import re
import threading
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from reportgen.core.names import digest, slug
from reportgen.core.objective import Objective
from reportgen.core.study import AnalysisSettings, Pair
from reportgen.optimise.engines import optimise, pieces
from reportgen.pipeline import identity
from reportgen.pipeline.renewal import renew
from reportgen.problems.build import build_objective
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest
from reportgen.store.results import Analysed, load, write_pending
from reportgen.store.trajectories import StoredRuns, footer, read_runs, write_runs
from reportgen.topics.registry import PAIR_TOPICS

# torch, pycma and the user's modules keep global state, so a process does one step at a time.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Job:
    pair: Pair
    settings: AnalysisSettings
    folder: Folder
    command: str
    study_text: str
    outdated: Manifest | None = None  # of these very runs, if only some of its topics are to be renewed

    @property
    def directory(self) -> Path:
        algorithm, problem = map(slug, self.pair.names)
        return self.folder.trajectories / problem / f"{algorithm}-{identity.trajectory_key(self.pair)}"

    @property
    def result(self) -> Path:
        versions = [(topic.name, topic.version) for topic in PAIR_TOPICS]
        return (
            self.folder.pending / f"{digest([identity.result_key(self.pair, self.settings), versions])}.zip"
        )

    def stored(self) -> dict[Path, range]:
        matches = (
            (path, re.match(r"runs-(\d+)-(\d+)-", path.name))
            for path in sorted(self.directory.glob("*.parquet"))
        )
        return {path: range(int(match[1]), int(match[2]) + 1) for path, match in matches if match}

    def files(self) -> dict[Path, range]:
        """Stored files that hold only wanted runs, and none of them twice."""
        chosen, end = {}, 0
        for path, numbers in sorted(self.stored().items(), key=lambda item: (item[1].start, -item[1].stop)):
            if end <= numbers.start and numbers.stop <= self.pair.runs:
                chosen[path], end = numbers, numbers.stop
        return chosen

    def missing(self) -> list[range]:
        """The pieces still to be optimised."""
        held = {number for numbers in self.stored().values() for number in numbers}
        return pieces(self.pair, [number for number in range(self.pair.runs) if number not in held])


def do_step(job: Job, piece: range | None) -> None:
    """Optimise one piece; or, for None, all that is missing, and analyse the pair."""
    with _ONE_AT_A_TIME, threadpool_limits(1):
        objective = build_objective(job.pair.problem)
        for numbers in job.missing() if piece is None else [piece]:
            if numbers not in job.stored().values():
                _optimise(job, objective, numbers)
        if piece is None:
            _analyse(job, objective)


def _label(numbers: range) -> str:
    return f"runs-{numbers.start:05d}-{numbers.stop - 1:05d}"


def _optimise(job: Job, objective: Objective, numbers: range) -> None:
    runs = optimise(job.pair, objective, numbers)
    write_runs(
        job.directory, _label(numbers), job.pair.names, runs, {"versions": identity.engine_versions(job.pair)}
    )


def _copy_out_wanted_runs(job: Job) -> None:
    """When fewer runs are wanted than a file holds, they get a file of their own, and that one stays."""
    for path, numbers in job.stored().items():
        held = {number for chosen in job.files().values() for number in chosen}
        for part in pieces(job.pair, [n for n in numbers if n < job.pair.runs and n not in held]):
            runs = [run for run in read_runs(path) if run.number in part]
            write_runs(
                job.directory, _label(part), job.pair.names, runs, {"versions": footer(path)["versions"]}
            )


def _analyse(job: Job, objective: Objective) -> None:
    _copy_out_wanted_runs(job)
    pair, paths = job.pair, list(job.files())
    problem = pair.problem
    made = identity.versions(identity.ANALYSIS_LIBRARIES) | footer(paths[0])["versions"]
    manifest = Manifest(
        algorithm=pair.algorithm.name,
        problem=problem.name,
        directory=job.directory.relative_to(job.folder.root).as_posix(),
        files=tuple(path.name for path in paths),
        variables=problem.variables,
        maximise=problem.maximise,
        imported=False,
        runs=pair.runs,
        length=pair.generations,
        settings=job.settings,
        provenance=identity.provenance(pair, job.settings)
        | {"versions": made, "command": job.command, "study": job.study_text},
        has_objective=True,
        optimum=objective.optimum,
        fitness_name=problem.fitness_name,
        constraint_names=problem.constraint_names or objective.constraint_names,
    )
    old = load(job.folder, job.outdated) if job.outdated else Analysed(manifest, {})
    write_pending(job.result, renew(old, StoredRuns(paths), objective))
