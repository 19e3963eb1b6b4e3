"""The `[[problems]]` entries of a study."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.fields import Fields, is_number
from reportgen.core.goals import Goal, goals
from reportgen.core.outputs import read_outputs
from reportgen.core.study import Code, ProblemSpec
from reportgen.core.variables import MAX_ITEMS, MAX_VARIABLES, is_permutation, numbered, places
from reportgen.core.words import count
from reportgen.problems.bbob_instances import check_available
from reportgen.problems.bits import BIT_FUNCTIONS, BLOCK_FUNCTIONS
from reportgen.problems.code import gather_code
from reportgen.problems.permutations import ORDER_FUNCTIONS, coordinates
from reportgen.study.command import read_command
from reportgen.study.variables import read_coordinates, read_variables

SUITE_KEYS = ["suite", "functions", "dimension", "instances", "length", "block", "shuffle", "items"]
OWN_KEYS = [
    "name",
    "description",
    "fitness_name",
    "depends_on",
    "constraint_names",
    "time_limit",
    "on_error",
    "objectives",
    "units",
]
OBJECTIVE_KEYS = ["objective", "variables", "maximise", "vectorised", "constraints", "fitness", "limits"]
PYMOO_KEYS = ["pymoo", "options"]
MAX_TIME_LIMIT = 1_000_000


def read_problems(entry: Fields, folder: Path) -> list[ProblemSpec]:
    entry.allow(SUITE_KEYS + OWN_KEYS + OBJECTIVE_KEYS + PYMOO_KEYS + ["command"])
    if sum(key in entry for key in ("suite", "objective", "command", "pymoo")) != 1:
        raise entry.error("give exactly one of 'suite', 'objective', 'command' and 'pymoo'.")
    if "objective" in entry or "command" in entry:
        return [_read_objective(entry, folder)]
    if "pymoo" in entry:
        return [_read_pymoo(entry, folder)]
    suite = entry.choice("suite", ["bbobtorch", "bbob", "bits", "permutations"])
    if suite == "permutations":
        return _read_permutations(entry)
    if suite == "bits":
        return _read_bits(entry)
    return _read_bbob(entry, "bbob" if suite == "bbob" else "bbobtorch")


def read_code(entry: Fields, key: str, folder: Path) -> Code:
    extra = [item.text("depends_on") for item in entry.each("depends_on", [])]
    try:
        return gather_code(entry.text(key), folder, extra)
    except ObjectiveError as error:
        raise entry.error(str(error)) from None


def read_keywords(entry: Fields) -> dict[str, Any]:
    """Keyword arguments for a pymoo class, which must be fit to store."""
    options = entry.table("options")
    try:
        json.dumps(options.values)
    except TypeError:
        raise options.error("dates and times are not supported here. Put them in quotes.") from None
    return dict(options.values)


def _read_bbob(entry: Fields, suite: Literal["bbob", "bbobtorch"]) -> list[ProblemSpec]:
    entry.allow(["suite", "functions", "dimension", "instances"])
    official = suite == "bbob"
    if official and find_spec("ioh") is None:
        raise entry.error("the suite 'bbob' needs ioh. Install it with: pip install ioh")
    dimension = entry.integer("dimension", 10, 2, MAX_VARIABLES)
    first = 1 if official else 0
    instances = [
        item.integer("instances", low=first, high=10**6) for item in entry.each("instances", [first])
    ]
    for instance in () if official else instances:
        try:
            check_available(dimension, instance)
        except InputError as error:
            raise entry.error(str(error)) from None
    return [
        ProblemSpec(
            name=("BBOB-" if official else "")
            + f"F{function}"
            + (f"-d{dimension}" if dimension != 10 else "")
            + (f"-i{instance}" if instance != first else ""),
            suite=suite,
            function=str(function),
            variables=numbered(dimension, "real", -5.0, 5.0),
            instance=instance,
        )
        for function in (_function_number(entry, item) for item in entry.items("functions", [*range(1, 25)]))
        for instance in instances
    ]


def _function_number(entry: Fields, item: object) -> int:
    match = re.fullmatch(r"[Ff]?([0-9]{1,2})", str(item).strip())
    if not match or not 1 <= int(match[1]) <= 24:
        raise entry.error(f"unknown function {item!r}. The functions are numbered 1 to 24.")
    return int(match[1])


def _read_bits(entry: Fields) -> list[ProblemSpec]:
    entry.allow(["suite", "functions", "length", "block", "shuffle"])
    length = entry.integer("length", 40, 2, MAX_VARIABLES)
    block = entry.integer("block", 5, 1, MAX_VARIABLES)
    shuffle = entry.flag("shuffle")
    problems = []
    for item in entry.each("functions", ["checkerboard", "royal-road", "trap5"]):
        function = item.choice("functions", BIT_FUNCTIONS)
        has_blocks = function in BLOCK_FUNCTIONS
        if has_blocks and length % block:
            raise entry.error(
                f"{function} needs a length that the block size divides, "
                f"and {block} does not divide {length}. Change 'length' or 'block'."
            )
        name = (
            function
            + (f"-n{length}" if length != 40 else "")
            + (f"-b{block}" if has_blocks and block != 5 else "")
            + ("-shuffled" if shuffle else "")
        )
        options = {"block": block if has_blocks else 1, "shuffle": shuffle}
        variables = numbered(length, "binary", 0, 1)
        problems.append(ProblemSpec(name, "bits", function, variables, maximise=True, options=options))
    return problems


def _read_permutations(entry: Fields) -> list[ProblemSpec]:
    entry.allow(["suite", "functions", "items", "instances"])
    size = entry.integer("items", 20, 4, MAX_ITEMS)
    instances = [item.integer("instances", high=10**6) for item in entry.each("instances", [0])]
    problems = []
    for item in entry.each("functions", ["tour", "flow-shop", "assignment"]):
        function = item.choice("functions", ORDER_FUNCTIONS)
        variable, noun, measure = ORDER_FUNCTIONS[function]
        for instance in instances:
            map_of = coordinates(function, size, instance)
            problems.append(
                ProblemSpec(
                    function + (f"-n{size}" if size != 20 else "") + (f"-i{instance}" if instance else ""),
                    "permutations",
                    function,
                    places(variable, [f"{noun} {number}" for number in range(1, size + 1)]),
                    options={"instance": instance}
                    | ({} if map_of is None else {"coordinates": map_of.tolist()}),
                    fitness_name=measure,
                )
            )
    return problems


def _read_objective(entry: Fields, folder: Path) -> ProblemSpec:
    entry.allow([*OWN_KEYS, *OBJECTIVE_KEYS, "command"])
    command, code = (
        read_command(entry, folder) if "command" in entry else (None, read_code(entry, "objective", folder))
    )
    variables, choice_values = read_variables(entry.table("variables"))
    options: dict[str, Any] = {"vectorised": entry.flag("vectorised"), "choices": choice_values}
    options |= {"command": entry.values["command"]} if command else {}
    if coordinates := read_coordinates(entry.table("variables"), len(variables)):
        options["coordinates"] = coordinates
    if "constraints" in entry:
        constraints = read_code(entry, "constraints", folder)
        options["constraints"] = constraints.reference
        code = Code(code.reference, code.folder, code.files | constraints.files)
    elif "constraint_names" in entry:
        raise entry.error(
            "'constraint_names' needs 'constraints', the function that gives their values. Add it."
        )
    objectives = _read_objectives(entry)
    if objectives and is_permutation(variables):
        raise entry.error("a permutation cannot have several objectives. Weigh them into one.")
    if objectives and "fitness" in entry:
        raise entry.error("give 'fitness' for one output to optimise, or 'objectives' for several, not both.")
    output = entry.name("fitness", entry.name("fitness_name", "fitness"))
    fitness_name = objectives[0].name if objectives else entry.name("fitness_name", output)
    limits, units = read_outputs(entry)
    units |= {fitness_name: units[output]} if output in units else {}
    if limits and not objectives and "fitness" not in entry:
        raise entry.error(
            "'limits' needs 'fitness', the output to optimise, as in fitness = \"mass\". Add it."
        )
    if limits or "fitness" in entry or (command and objectives):  # these decide the runs, as units do not
        options["outputs"] = [goal.name for goal in objectives] or [output]
        options["limits"] = [[limit.output, limit.side, limit.value] for limit in limits]
    return ProblemSpec(
        name=entry.name("name", Path(code.reference).stem if command else code.reference.rpartition(":")[2]),
        suite="objective",
        command=command,
        function=code.reference,
        variables=variables,
        maximise=objectives[0].maximise if objectives else entry.flag("maximise"),
        options=options,
        code=code,
        description=entry.text("description", ""),
        fitness_name=fitness_name,
        limits=limits,
        units=units,
        objectives=objectives,
        constraint_names=_read_constraint_names(entry),
        time_limit=_read_time_limit(entry),
        on_error=_read_on_error(entry),
    )


def _read_objectives(entry: Fields, count: int = 1) -> tuple[Goal, ...]:
    if "objectives" not in entry and count == 1:
        return ()
    if "fitness_name" in entry:
        raise entry.error("with several objectives, their names go in 'objectives'. Remove 'fitness_name'.")
    names = [
        item.name("objectives") for item in entry.each("objectives", [f"f{n + 1}" for n in range(count)])
    ]
    directions = [item.flag("maximise") for item in entry.each("maximise", [False])]
    return goals(names, directions[0] if len(directions) == 1 else directions, f"{entry.place}: 'objectives'")


def _read_time_limit(entry: Fields) -> float | None:
    if "time_limit" not in entry:
        return None
    seconds = entry.values["time_limit"]
    if not is_number(seconds) or not 0 < seconds <= MAX_TIME_LIMIT:
        raise entry.error(
            f"'time_limit' must be a number of seconds, above 0 and up to {MAX_TIME_LIMIT:,}, "
            f"not {seconds!r}. For no limit, leave it out."
        )
    return float(seconds)


def _read_on_error(entry: Fields) -> Literal["stop", "skip"]:
    return "skip" if entry.choice("on_error", ["stop", "skip"], "stop") == "skip" else "stop"


def _read_constraint_names(entry: Fields) -> tuple[str, ...]:
    names = tuple(item.name("constraint_names") for item in entry.each("constraint_names", []))
    if repeated := [name for name in names if names.count(name) > 1]:
        raise entry.error(f"'constraint_names' has {repeated[0]!r} twice. Name each constraint differently.")
    return names


def _read_pymoo(entry: Fields, folder: Path) -> ProblemSpec:
    from reportgen.problems.from_pymoo import describe_variables, instantiate, limit_names

    entry.allow(OWN_KEYS + PYMOO_KEYS)
    code = read_code(entry, "pymoo", folder)
    options = read_keywords(entry)
    try:
        problem = instantiate(code, options)
        variables = describe_variables(problem)
    except ObjectiveError as error:
        raise entry.error(str(error)) from None
    objectives = _read_objectives(entry, problem.n_obj)
    if (len(objectives) or 1) != problem.n_obj:
        raise entry.error(
            f"the problem has {count(problem.n_obj, 'objective')}. Give 'objectives' as many names."
        )
    names, needed = _read_constraint_names(entry), problem.n_ieq_constr + problem.n_eq_constr
    if names and len(names) != needed:
        raise entry.error(
            f"'constraint_names' has {count(len(names), 'name')}, but the problem has "
            f"{count(needed, 'constraint')}. Name each: the inequalities, then the equalities."
        )
    return ProblemSpec(
        name=entry.name("name", code.reference.rpartition(":")[2]),
        suite="pymoo",
        function=code.reference,
        variables=variables,
        options=options,
        code=code,
        description=entry.text("description", ""),
        fitness_name=objectives[0].name if objectives else entry.name("fitness_name", "fitness"),
        objectives=objectives,
        constraint_names=limit_names(problem, names) if names else (),
        units=read_outputs(entry)[1],
        time_limit=_read_time_limit(entry),
        on_error=_read_on_error(entry),
    )
