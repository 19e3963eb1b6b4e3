"""From a TOML file or a preset's name to a checked study."""

import dataclasses
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError, suggestion
from reportgen.core.fields import Fields
from reportgen.core.outputs import read_outputs
from reportgen.core.read_options import ReadOptions
from reportgen.core.saved_reading import with_saved
from reportgen.core.study import (
    PAPER_THRESHOLDS,
    AlgorithmSpec,
    AnalysisSettings,
    Engine,
    Pair,
    ProblemSpec,
    RecordedSource,
    Study,
)
from reportgen.core.text import decode
from reportgen.core.variables import is_permutation
from reportgen.optimise.algorithm import BitAlgorithm
from reportgen.optimise.registry import algorithm_class
from reportgen.study.algorithms import (
    GENERATIONS,
    POPULATIONS,
    default_algorithms,
    engine_for,
    kinds_for,
    lacking_in_batched,
    lacking_in_pymoo,
    suits,
)
from reportgen.study.grids import expand
from reportgen.study.problems import read_problems

PRESETS = Path(__file__).parent / "presets"
ANALYSIS_KEYS = ["thresholds", "tolerance", "extra_evaluations", "precision", "pass_rate"]
KEYS = [
    "title",
    "runs",
    "generations",
    "population",
    "seed",
    "problems",
    "algorithms",
    "recorded",
    "advise",
    "bias",
    "against",
]
MAX_FILE_BYTES = 1_000_000
MAX_VALUES_A_RUN = 50_000_000
MAX_THRESHOLDS = 10
PASS_RATES = (0.5, 0.9999)


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_study(source: str, engine: Engine = "batched") -> Study:
    path = PRESETS / f"{source}.toml" if source in preset_names() else Path(source)
    text = _read_text(path, source)
    try:
        top = Fields(tomllib.loads(text), source)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source}: this is not valid TOML: {error}. Correct that line.") from None
    top.allow(KEYS + ANALYSIS_KEYS)
    folder = path.resolve().parent
    problems = [problem for entry in top.tables("problems") for problem in read_problems(entry, folder)]
    recorded = tuple(_read_recorded(entry, path.parent) for entry in top.tables("recorded"))
    if not problems and not recorded:
        raise top.error("the study is empty. Add a [[problems]] or a [[recorded]] entry.")
    algorithms = _read_algorithms(top, problems, folder)
    _refuse_clashes(top, "problems", (problem.name for problem in problems))
    _refuse_clashes(top, "algorithms", (algorithm.name for algorithm in algorithms))
    pairs = tuple(_pair(top, a, p, engine) for p in problems for a in algorithms if suits(a, p))
    title = top.name("title", path.stem)
    analysis, notices = read_analysis(top), _notices(algorithms, engine)
    advised = tuple(pair.names for entry in top.tables("advise") for pair in _read_advised(entry, pairs))
    against = top.text("against") if "against" in top else None
    if against is not None and not recorded:  # whose algorithms are not known until they are read
        top.choice("against", [algorithm.name for algorithm in algorithms])
    return Study(title, source, text, pairs, recorded, analysis, notices, advised, top.flag("bias"), against)


def _read_advised(entry: Fields, pairs: Sequence[Pair]) -> list[Pair]:
    entry.allow(["algorithm", "problem"])
    algorithm, problem = (entry.text(key) if key in entry else None for key in ("algorithm", "problem"))
    try:
        return chosen_pairs(pairs, algorithm, problem)
    except InputError as error:
        raise entry.error(str(error)) from None


def chosen_pairs(pairs: Sequence[Pair], algorithm: str | None, problem: str | None) -> list[Pair]:
    """None stands for all."""
    for side, (what, name) in enumerate((("algorithm", algorithm), ("problem", problem))):
        known = [pair.names[side] for pair in pairs]
        if name is not None and name not in known:
            raise InputError(f"the study runs no such {what} as {name!r}. {suggestion(name, known)}")
        pairs = [pair for pair in pairs if name in (None, pair.names[side])]
    return list(pairs)


def read_analysis(fields: Fields) -> AnalysisSettings:
    thresholds = [item.number("thresholds", 0, 1) for item in fields.each("thresholds", [*PAPER_THRESHOLDS])]
    if thresholds != sorted(set(thresholds) - {0, 1}) or len(thresholds) > MAX_THRESHOLDS:
        raise fields.error(
            f"'thresholds' must be up to {MAX_THRESHOLDS} rising numbers above 0 and below 1, "
            f"such as {list(PAPER_THRESHOLDS)}."
        )
    return AnalysisSettings(
        tuple(thresholds),
        fields.number("tolerance") if "tolerance" in fields else None,
        fields.integer("extra_evaluations") if "extra_evaluations" in fields else None,
        fields.number("precision") if "precision" in fields else None,
        fields.number("pass_rate", *PASS_RATES) if "pass_rate" in fields else None,
    )


def _read_text(path: Path, source: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        hint = suggestion(source, preset_names())
        raise InputError(
            f"{source}: there is no such study file, and no preset of that name. {hint}"
        ) from None
    except OSError as error:
        raise InputError(f"{source}: cannot read the study ({error.strerror}). Name a TOML file.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"{source}: a study file is at most 1 MB. For recorded runs use `reportgen explain`."
        )
    decoded = decode(data)
    if decoded is None:
        raise InputError(f"{source}: this is not a text file. Save the study as UTF-8.")
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n")


def _read_algorithms(top: Fields, problems: list[ProblemSpec], folder: Path) -> list[AlgorithmSpec]:
    entries = top.tables("algorithms")
    if not entries:
        return [algorithm for algorithm in default_algorithms() if any(suits(algorithm, p) for p in problems)]
    read = [(entry, algorithm) for entry in entries for algorithm in expand(entry, folder)]
    algorithms = [algorithm for _, algorithm in read]
    for entry, algorithm in read:
        _check_fixed(entry, algorithm, [problem for problem in problems if suits(algorithm, problem)])
        if not any(suits(algorithm, problem) for problem in problems):
            need = algorithm_class(algorithm.kind).needs
            raise entry.error(
                f"{algorithm.name} suits none of the problems: it needs {need}. Add one, or remove it."
            )
    for problem in problems:
        if not any(suits(algorithm, problem) for algorithm in algorithms):
            kinds = kinds_for(problem)
            raise top.error(f"no algorithm suits the problem {problem.name}. Add one of kind {kinds}.")
    return algorithms


def _check_fixed(entry: Fields, algorithm: AlgorithmSpec, problems: list[ProblemSpec]) -> None:
    fixed = entry.table("fixed")
    for problem in problems if algorithm.fixed else ():
        if is_permutation(problem.variables):
            raise fixed.error(
                f"a place in the permutation of {problem.name} cannot be fixed. Remove 'fixed'."
            )
        variables = {variable.name: variable for variable in problem.variables}
        Fields(fixed.values, f"{fixed.place}, for {problem.name}").allow(variables)
        if len(fixed.values) == len(variables):
            raise fixed.error(f"no variable of {problem.name} is left to search. Fix fewer.")
        for name, value in fixed.values.items():
            variable = variables[name]
            if variable.choices:
                if str(value) not in variable.choices:
                    raise fixed.error(
                        f"{name} cannot be {value!r}. {suggestion(str(value), variable.choices)}"
                    )
            elif fixed.number(name, variable.low or 0, variable.high or 0) % 1 and variable.kind != "real":
                raise fixed.error(f"{name} cannot be {value!r}. Give a whole number.")


def _refuse_clashes(top: Fields, what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise top.error(f"{count} {what} are named {name!r}. Remove one, or give it another 'name'.")


def _pair(top: Fields, algorithm: AlgorithmSpec, problem: ProblemSpec, engine: Engine) -> Pair:
    is_own_on_bits = algorithm.kind == "own" and problem.suite == "bits"  # whose rivals have a smaller budget
    cls = BitAlgorithm if is_own_on_bits else algorithm_class(algorithm.kind)
    generations = algorithm.generations or top.integer("generations", cls.default_generations, *GENERATIONS)
    usual = top.integer("population", cls.default_population, *POPULATIONS)
    population = algorithm.population or usual
    if "population" in algorithm.cell and "generations" not in algorithm.cell:  # at equal evaluations
        generations = max(1, round(generations * usual / population))
    if algorithm.starts > generations:
        raise top.error(
            f"{algorithm.name} has more starts than its {generations} generations. Lower 'starts'."
        )
    if generations * population * len(problem.variables) > MAX_VALUES_A_RUN:
        raise top.error(
            f"a run on {problem.name} would hold more than {MAX_VALUES_A_RUN:,} values "
            "(generations × population × variables). Lower one of them."
        )
    runs, seed = top.integer("runs", 100, 1, 100_000), top.integer("seed", 1)
    return Pair(algorithm, problem, runs, generations, population, seed, engine_for(algorithm, engine))


def _notices(algorithms: list[AlgorithmSpec], engine: Engine) -> tuple[str, ...]:
    if engine == "pymoo":
        return tuple(
            f"{a.name} runs on the batched engine: pymoo lacks it." for a in algorithms if lacking_in_pymoo(a)
        )
    return tuple(
        f"{algorithm.name} runs on pymoo: the batched engine lacks {', '.join(lacking)}."
        for algorithm in algorithms
        if (lacking := lacking_in_batched(algorithm))
    )


def _read_recorded(entry: Fields, folder: Path) -> RecordedSource:
    known = {field.name: field.metadata["type"] for field in dataclasses.fields(ReadOptions)}
    entry.allow(["path", *known])
    options: dict[str, Any] = {}
    for key in entry.values.keys() - {"path"}:
        if key in ("limits", "units") and isinstance(entry.values[key], dict):
            read_outputs(Fields({key: entry.values[key]}, entry.place))  # for a message that names the entry
            options[key] = entry.values[key]
        elif key == "variation" and isinstance(entry.values[key], dict):
            options[key] = entry.values[key]
        elif known[key] == "names":
            options[key] = tuple(item.text(key) for item in entry.each(key))
        elif known[key] == "int":
            options[key] = entry.integer(key)
        elif known[key] == "bool":
            options[key] = tuple(item.flag(key) for item in entry.each(key))  # one, or one for each objective
        elif key == "baseline":
            options[key] = entry.values[key]  # a number or a name
        else:
            # A delimiter may be white space, which `text` would strip.
            options[key] = entry.text(key) or entry.values[key]
    paths = tuple(folder / Path(item.text("path")).expanduser() for item in entry.each("path"))
    return RecordedSource(paths, with_saved(paths, ReadOptions(**options)))
