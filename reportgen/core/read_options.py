"""The options that overrule the readers' guesses. Flags, study keys and keywords are made from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields

from reportgen.core.errors import InputError, suggestion
from reportgen.core.log_formats import LOG_FORMATS
from reportgen.core.names import checked_names
from reportgen.core.outputs import as_texts
from reportgen.core.variables import read_variations

ALLOWED = {
    "format": LOG_FORMATS,
    "coverage": ("full", "best-of-generation", "improvements"),
    "data": ("search", "design", "final_set", "curve", "final_results"),
    "files": ("runs", "algorithms", "problems"),
    "restarts": ("runs", "ignore"),
    "decimal": (".", ","),
}


def _about(kind: str, text: str) -> dict[str, str]:
    return {"type": kind, "help": text}


def _flags(value: object, flag: str) -> bool | tuple[bool, ...]:
    """One, or one for each objective."""
    items = list(value) if isinstance(value, Iterable) and getattr(value, "ndim", None) != 0 else [value]
    if not items or any(hasattr(item, "__len__") or item not in (True, False) for item in items):
        raise InputError(f"{flag} must be true or false, not {value!r}.")
    return tuple(map(bool, items)) if len(items) > 1 else bool(items[0])


@dataclass(frozen=True)
class ReadOptions:
    """What the user knows about a log. Whatever is left unset is worked out from the log."""

    maximise: bool | Sequence[bool] | None = field(
        default=None, metadata=_about("bool", "whether higher fitness is better")
    )
    algorithm: str | None = field(default=None, metadata=_about("str", "the name to give the algorithm"))
    problem: str | None = field(default=None, metadata=_about("str", "the name to give the problem"))
    format: str | None = field(default=None, metadata=_about("str", ", ".join(ALLOWED["format"])))
    fitness: str | None = field(default=None, metadata=_about("str", "the column of fitness"))
    run: str | None = field(default=None, metadata=_about("str", "the column that tells runs apart"))
    generation: str | None = field(default=None, metadata=_about("str", "the column of generations"))
    evaluations: str | None = field(
        default=None, metadata=_about("str", "the column that counts the evaluations spent")
    )
    violation: str | None = field(
        default=None, metadata=_about("str", "the column of summed constraint violation; 0 is feasible")
    )
    constraints: tuple[str, ...] = field(
        default=(), metadata=_about("names", "columns of constraints that are met at or below 0")
    )
    algorithm_column: str | None = field(
        default=None, metadata=_about("str", "the column that names the algorithm")
    )
    problem_column: str | None = field(
        default=None, metadata=_about("str", "the column that names the problem")
    )
    variables: tuple[str, ...] = field(
        default=(), metadata=_about("names", "the columns of variables; no others are used")
    )
    results: tuple[str, ...] = field(
        default=(), metadata=_about("names", "columns that were measured, beside the fitness")
    )
    context: tuple[str, ...] = field(
        default=(), metadata=_about("names", "columns that nobody can choose, such as a dataset")
    )
    repeats: tuple[str, ...] = field(
        default=(),
        metadata=_about(
            "names",
            "columns that tell repeats apart, such as a seed; or results that are repeats side by side",
        ),
    )
    cost: str | None = field(
        default=None, metadata=_about("str", "the column that says what a trial cost, such as its duration")
    )
    baseline: str | int | None = field(
        default=None,
        metadata=_about("str", "the trial that tuning had to beat: its number, name or settings (a=1,b=2)"),
    )
    data: str | None = field(
        default=None,
        metadata=_about("str", "what the rows are: search, design, final_set, curve or final_results"),
    )
    ignore: tuple[str, ...] = field(default=(), metadata=_about("names", "columns to leave out"))
    log: tuple[str, ...] = field(default=(), metadata=_about("names", "variables on a logarithmic scale"))
    linear: tuple[str, ...] = field(default=(), metadata=_about("names", "variables on a linear scale"))
    choices: tuple[str, ...] = field(
        default=(), metadata=_about("names", "variables whose values are labels, not amounts")
    )
    population: int | None = field(
        default=None, metadata=_about("int", "rows per generation, where there is no generation column")
    )
    coverage: str | None = field(
        default=None, metadata=_about("str", "what the log holds: full, best-of-generation or improvements")
    )
    files: str | None = field(
        default=None, metadata=_about("str", "what separate files are: runs, algorithms or problems")
    )
    restarts: str | None = field(
        default=None,
        metadata=_about("str", "what a repeated header or a count that starts again means: runs or ignore"),
    )
    delimiter: str | None = field(
        default=None, metadata=_about("str", "the character between cells, or tab or space")
    )
    decimal: str | None = field(default=None, metadata=_about("str", "the decimal mark: . or ,"))
    encoding: str | None = field(default=None, metadata=_about("str", "the text encoding, such as cp1250"))
    header: int | None = field(
        default=None, metadata=_about("int", "the line or row of column names, counting from 1")
    )
    sheet: str | None = field(default=None, metadata=_about("str", "the sheet of a workbook to read"))
    constraint_names: tuple[str, ...] = field(
        default=(), metadata=_about("names", "the names to give the constraints, in their order")
    )
    objectives: tuple[str, ...] = field(
        default=(), metadata=_about("names", "the columns of several objectives, as in cost:min,lift:max")
    )
    permutation: tuple[str, ...] = field(
        default=(), metadata=_about("names", "the column or columns that hold an order of items, or none")
    )
    limits: tuple[str, ...] = field(
        default=(), metadata=_about("names", 'limits on results, as in "stress<=160 MPa,frequency>=40"')
    )
    units: tuple[str, ...] = field(
        default=(), metadata=_about("names", "the units of columns, as in mass=g,wall=mm")
    )
    variation: tuple[str, ...] = field(
        default=(), metadata=_about("names", "standard deviations as built, as in wall=0.05,length=2%")
    )

    def __post_init__(self) -> None:
        for name, texts in zip(("limits", "units"), as_texts(self.limits, self.units), strict=True):
            object.__setattr__(self, name, texts)
        if isinstance(self.variation, Mapping):
            object.__setattr__(self, "variation", [f"{name}={sd}" for name, sd in self.variation.items()])
        elif isinstance(self.variation, float):
            object.__setattr__(self, "variation", [self.variation])
        if isinstance(self.permutation, bool):
            raise InputError("--permutation takes names. Give its columns, a name for arrays, or 'none'.")
        if hasattr(self.baseline, "__index__") and not isinstance(self.baseline, bool):
            object.__setattr__(self, "baseline", str(self.baseline))
        if not isinstance(self.baseline, str | None):
            raise InputError(
                f"--baseline must be a trial's number or name, or its settings, not {self.baseline!r}."
            )
        for option in fields(self):
            value = getattr(self, option.name)
            flag = "--" + option.name.replace("_", "-")
            kind = option.metadata["type"]
            if kind == "names":
                # Keywords and TOML hand over lists, lone names and numbers.
                names = [value] if isinstance(value, str | int) else value or ()
                object.__setattr__(self, option.name, tuple(str(name) for name in names))
            elif value is None:
                continue
            elif kind == "int" and (isinstance(value, bool) or not hasattr(value, "__index__") or value < 1):
                raise InputError(f"{flag} must be a whole number of 1 or more, not {value!r}.")
            elif kind == "bool":
                object.__setattr__(self, option.name, _flags(value, flag))
            elif kind == "str" and not (isinstance(value, str) and value):
                raise InputError(f"{flag} must be some text, not {value!r}.")
            elif option.name in ALLOWED and value not in ALLOWED[option.name]:
                raise InputError(f"{flag} cannot be {value!r}. {suggestion(value, ALLOWED[option.name])}")
        read_variations(self.variation)
        checked_names(self.constraint_names, "--constraint-names")
        if self.fitness and self.objectives:
            raise InputError("--fitness explains one objective, and --objectives several. Give only one.")
        if both := sorted(set(self.log) & set(self.linear)):
            raise InputError(f"{both[0]!r} is given to both --log and --linear. Choose one.")
