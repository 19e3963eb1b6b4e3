"""What identifies a pair's runs and its results, and the record of how they were made."""

import functools
import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import PurePosixPath
from typing import Any

from reportgen.core.names import digest, slug
from reportgen.core.runs import Names
from reportgen.core.study import PAPER_THRESHOLDS, AlgorithmSpec, AnalysisSettings, Code, Pair, ProblemSpec
from reportgen.optimise import cmaes_two_point
from reportgen.problems import bbob_instances
from reportgen.study.algorithms import authors_cma_es, paper_algorithms

# Raise this when a change alters the runs that a seed gives: stored pairs are then run again.
ENGINE_VERSION = 1
ANALYSIS_LIBRARIES = ("reportgen", "numpy", "scipy", "scikit-learn")
_SUITE_LIBRARIES = {"bbob": ("ioh",), "pymoo": ("pymoo",)}
_version = functools.cache(version)  # each call searches the installed packages


def code_identity(code: Code | None) -> Any:
    """Not its folder: a study that has moved is the same study. Nor its line endings."""
    return code and [
        code.reference,
        {name: data.replace(b"\r\n", b"\n") for name, data in code.files.items()},
    ]


def problem_key(problem: ProblemSpec) -> str:
    variables = [(v.name, v.kind, v.low, v.high, v.choices, v.log) for v in problem.variables]
    definition = [problem.suite, problem.function, problem.instance, problem.maximise, problem.options]
    definition += [[goal.maximise for goal in problem.objectives]] if problem.objectives else []
    key = digest([definition, variables, code_identity(problem.code)])
    return f"{key}.{problem.revision}" if problem.revision else key


def revision_in(key: str | None, first: str) -> int | None:
    """Which revision `key` names, if it is of the problem whose first revision has the key `first`."""
    source, _, revision = (key or "").partition(".")
    return int(revision or 0) if source == first else None


def _variations(algorithm: AlgorithmSpec) -> dict[str, Any]:
    """Only those that are given, which keeps earlier keys."""
    starts = {"starts": algorithm.starts} if algorithm.starts > 1 else {}
    return starts | ({"fixed": algorithm.fixed} if algorithm.fixed else {})


def _step_size_rule(pair: Pair) -> list[str]:
    """Batched runs that were stored without this mark had the cumulative rule at every size."""
    algorithm = pair.algorithm
    if (algorithm.kind, pair.engine) != ("cma-es", "batched"):
        return []
    searched = len(pair.problem.variables) - len(algorithm.fixed)
    return ["two-point"] * cmaes_two_point.applies(searched, algorithm.options.get("old_damping", False))


def trajectory_key(pair: Pair) -> str:
    algorithm: list[Any] = [pair.algorithm.kind, pair.algorithm.options, code_identity(pair.algorithm.code)]
    shape = [pair.generations, pair.population, pair.seed, pair.engine, ENGINE_VERSION]
    # A limit can alter finished runs only where what exceeds it is skipped.
    limit = [pair.problem.time_limit] if pair.problem.time_limit and pair.problem.on_error == "skip" else []
    algorithm += [varied] if (varied := _variations(pair.algorithm)) else []
    algorithm += _step_size_rule(pair)
    return digest([pair.names, algorithm, problem_key(pair.problem), shape, *limit])


def analysis_identity(settings: AnalysisSettings) -> Any:
    """Format 1's keys still match: hence the 1, and no mention of a precision that was not given."""
    later: list[Any] = [] if settings.precision is None else [settings.precision]
    later += [] if settings.pass_rate is None else [["pass_rate", settings.pass_rate]]
    return [(settings.thresholds, settings.tolerance, settings.extra_evaluations, *later), 1]


def result_key(pair: Pair, settings: AnalysisSettings) -> str:
    labels: list[Any] = [
        pair.problem.description,
        pair.problem.fitness_name,
        [v.unit for v in pair.problem.variables],
    ]
    labels += filter(None, [list(pair.problem.constraint_names)])  # only if given, which keeps earlier keys
    labels += filter(None, [pair.algorithm.cell, [goal.name for goal in pair.problem.objectives]])
    labels += filter(None, [{v.name: v.variation for v in pair.problem.variables if v.variation}])
    labels += filter(None, [pair.problem.units])
    return digest([trajectory_key(pair), pair.runs, analysis_identity(settings), labels])


def versions(libraries: Iterable[str]) -> dict[str, str]:
    return {"python": platform.python_version()} | {name: _version(name) for name in libraries}


def engine_versions(pair: Pair) -> dict[str, str]:
    problem, engine = pair.problem, ("pymoo", "cma") if pair.engine == "pymoo" else ()
    found = versions(("reportgen", "numpy", *engine, *_SUITE_LIBRARIES.get(problem.suite, ())))
    if problem.suite == "bbobtorch":
        found |= bbob_instances.makers(len(problem.variables), problem.instance)
    return found


def matching_paper(pair: Pair, settings: AnalysisSettings) -> str | None:
    """The paper whose settings these are, whatever the seed and the number of runs."""
    problem = pair.problem
    if (
        pair.algorithm not in (*paper_algorithms(), authors_cma_es())
        or settings.thresholds != PAPER_THRESHOLDS
    ):
        return None
    shape = (problem.suite, len(problem.variables), pair.generations, pair.population)
    if shape == ("bbobtorch", 10, 300, 50) and problem.instance == 0:
        return "bbob"
    return (
        "bits"
        if shape == ("bits", 40, 100, 100) and problem.name in ("checkerboard", "royal-road", "trap5")
        else None
    )


def provenance(pair: Pair, settings: AnalysisSettings) -> dict[str, Any]:
    problem, algorithm = pair.problem, pair.algorithm
    options = algorithm.options | _variations(algorithm)
    if algorithm.code:
        options["code" if algorithm.kind == "own" else "pymoo"] = algorithm.code.reference
    grid = {"grid": {"name": algorithm.grid, "cell": algorithm.cell}} if algorithm.grid else {}
    return {
        "engine": pair.engine,
        "kind": algorithm.kind,
        "suite": problem.suite,
        "function": problem.function,
        "instance": problem.instance if problem.suite in ("bbobtorch", "bbob") else None,
        "description": problem.description,
        "population": pair.population,
        "seed": pair.seed,
        "settings": {
            "algorithm": json.loads(json.dumps(options), parse_constant=str),
            "problem": json.loads(json.dumps(problem.options), parse_constant=str),
            **grid,
        },
        "paper": matching_paper(pair, settings),
        "problem_key": problem_key(problem),
        "trajectory_key": trajectory_key(pair),
        "result_key": result_key(pair, settings),
    }


def directory(pair: Pair) -> PurePosixPath:
    """Of its runs, within the output folder."""
    algorithm, problem = map(slug, pair.names)
    return PurePosixPath("trajectories", problem, f"{algorithm}-{trajectory_key(pair)}")


def imported_directory(names: Names) -> PurePosixPath:
    """Within the output folder."""
    return PurePosixPath("trajectories", slug(names[1]), f"{slug(names[0])}-recorded-{digest(names)[:8]}")


def imported_provenance(command: str, runs_key: str, key: str) -> dict[str, Any]:
    return {
        "engine": "recorded",
        "description": "",
        "versions": versions(ANALYSIS_LIBRARIES),
        "command": command,
        "trajectory_key": runs_key,
        "result_key": key,
    }
