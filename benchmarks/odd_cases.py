"""Small random tables and studies, of every shape and with odd values. A seed gives one case."""

import csv
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from reportgen.core.arrays import Floats

T = TypeVar("T")
Rng = np.random.Generator
AWKWARD = (
    *("$\\xi$", "constructor", "__proto__", "toString", "</script>", "a|b", "*x*{: id=y}", "{{7*7}}"),
    *("a.b[0]", "größe", "=1+1", "it's", 'say "x"', "100%", "@name", "速度", "select", "{}", "w" * 70),
)
SHAPES = ("plain", "plain", "mixed", "mixed", "bits", "front", "front", "order")

# Each takes a column and, for each row, a number from 0 to 1 that picks the rows to spoil.
ODDITIES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "constant": lambda v, u: np.full_like(v, 3.5),
    "zero": lambda v, u: np.zeros_like(v),
    "ties": lambda v, u: np.round(v),
    "two values": lambda v, u: np.where(u < 0.1, 1.0, 2.0),
    "offset": lambda v, u: v + 1e15,
    "huge": lambda v, u: v * 1e200,
    "tiny": lambda v, u: v * 1e-300,
    "powers": lambda v, u: 10 ** (400 * u - 200),
    "some huge": lambda v, u: np.where(u < 0.05, 1e200, v),
    "some huge below": lambda v, u: np.where(u < 0.05, -1e200, v),
    "some largest": lambda v, u: np.where(u < 0.1, np.finfo(float).max, v),
    "some tiny": lambda v, u: np.where(u < 0.1, 1e-300, v),
    "some infinite": lambda v, u: np.where(u < 0.1, np.where(u < 0.03, -np.inf, np.inf), v),
    "some NaN": lambda v, u: np.where(u < 0.2, np.nan, v),
    "mostly NaN": lambda v, u: np.where(u < 0.9, np.nan, v),
    "all NaN": lambda v, u: np.full_like(v, np.nan),
}
LIMITS = {"some": 0.0, "all feasible": -1e3, "all infeasible": 1e3}
BOUNDS = ((-5, 5), (0, 1), (1e-300, 3e-300), (-1e200, 1e200), (1e9, 1e9 + 1), (0, 1e-12), (1, 1e30))


@dataclass
class Case:
    """A study's file, or else a table's with the arguments of `reportgen.explain`."""

    path: Path
    traits: list[str]
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Function:
    """A bowl for each oddity of `odd`, over numbers and labels alike. It takes a row for each solution."""

    odd: tuple[str | None, ...]
    centre: float
    scales: tuple[float, ...]
    shift: float = 0.0

    def __call__(self, x: Any) -> Floats:
        rows = np.array([[len(v) if isinstance(v, str) else v for v in row] for row in x], float)
        with np.errstate(all="ignore"):
            unit = np.clip(np.nan_to_num(rows / self.scales), -9, 9)
            weights = 3 * 0.5 ** np.arange(unit.shape[1])
            picks = np.abs(np.sin(unit @ np.arange(1, unit.shape[1] + 1) + 1)) * 997 % 1
            bowls = [(unit - self.centre - n / 2) ** 2 @ weights + self.shift for n in range(len(self.odd))]
            values = [ODDITIES[o](v, picks) if o else v for o, v in zip(self.odd, bowls, strict=True)]
        return values[0] if len(values) == 1 else np.column_stack(values)


def make_case(seed: int, folder: Path) -> Case:
    rng = np.random.default_rng(seed)
    return (_study if rng.random() < 0.35 else _table)(rng, _pick(rng, SHAPES), folder)


def _pick(rng: Rng, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def _oddity(rng: Rng, chance: float) -> str | None:
    return _pick(rng, list(ODDITIES)) if rng.random() < chance else None


def _names(rng: Rng, count: int) -> list[str]:
    """All different, and in a third of the cases awkward."""
    awkward = [str(name) for name in rng.permutation(AWKWARD)] if rng.random() < 1 / 3 else []
    return [awkward.pop() if awkward and rng.random() < 0.7 else f"p{chr(97 + n)}" for n in range(count)]


def _goals(rng: Rng, shape: str) -> tuple[str | None, ...]:
    count = _pick(rng, (2, 2, 3, 5)) if shape == "front" else 1
    return tuple(_oddity(rng, 0.6 / count) for _ in range(count))


def _table(rng: Rng, shape: str, folder: Path) -> Case:
    layout = _pick(rng, ("trials", "trials", "generations", "generations", "thin"))
    runs, rivals = _pick(rng, (1, 1, 1, 2, 6)), _pick(rng, (1, 1, 1, 1, 2))
    length = min(_pick(rng, (1, 2, 3, 5, 12, 25, 40, 60, 120, 300)), 360 // (runs * rivals))
    step = np.tile(np.arange(length), runs * rivals)
    width = _pick(rng, (3, 5, 9) if shape in ("order", "bits") else (1, 2, 3, 4, 7))
    odd_goals = _goals(rng, shape)
    names = _names(rng, width + len(odd_goals) + 5)
    goals, labels = names[width:-5], names[-5:]
    narrowing = 1 - _pick(rng, (0, 0.9, 1)) * step / length
    x, traits = _positions(rng, shape, narrowing, width)
    function = Function(odd_goals, rng.uniform(-1, 1), (1.0,) * width, _pick(rng, (0, 0, -4)))
    # A variable that went wrong may or may not take the fitness with it.
    before = function(x)
    spoiled = [_oddity(rng, 0.5 / width) if shape not in ("order", "bits") else None for _ in range(width)]
    columns: dict[str, Any] = {}
    for j, odd in enumerate(spoiled):
        if odd:
            x[:, j] = ODDITIES[odd](x[:, j], rng.random(len(x)))
        columns[names[j]] = x[:, j]
    has_objective = rng.random() < 0.3
    values = function(x) if has_objective or rng.random() < 0.3 else before
    arguments: dict[str, Any] = {"permutation" if shape == "order" else "variables": names[:width]}
    if shape == "mixed":
        codes = rng.integers(_pick(rng, (1, 2, 3)), size=len(x))
        columns[names[0]] = [labels[code] for code in codes]
        if width > 1 and rng.random() < 0.6:
            columns[names[1]] = np.where(codes == 0, x[:, 1], np.nan)
            traits.append("conditional")
    if has_objective:
        arguments |= {"objective": function, "vectorised": True, "extra_evaluations": _budget(rng)}
    columns |= dict(zip(goals, values.reshape(len(x), -1).T, strict=True))
    if shape == "front":
        arguments["objectives"] = [f"{goal}:{_pick(rng, ('min', 'min', 'max'))}" for goal in goals]
    else:
        arguments |= {"fitness": goals[0], "maximise": _pick(rng, (None, False, False, True))}
    if rng.random() < 0.25:
        limit, odd = _pick(rng, list(LIMITS)), _oddity(rng, 0.3)
        slack = rng.normal(size=len(x)) + LIMITS[limit]
        columns["g1"] = ODDITIES[odd](slack, rng.random(len(x))) if odd else slack
        arguments["constraints"] = ["g1"]
        traits.append(f"constraint: {limit}, {odd}")
    if layout != "trials":
        columns["generation"] = step // (1 if layout == "thin" else _pick(rng, (2, 6, 10)))
    if runs > 1:
        columns["run"] = np.arange(len(x)) // length % runs
    if rivals > 1:
        columns["algorithm"] = np.repeat(labels[3:], runs * length)
    if shape != "order" and rng.random() < 0.3:
        del arguments["variables"]
        arguments.pop("objective", None)  # it needs to know its columns
    blank = _pick(rng, ("", "NaN"))
    with (path := folder / "log.csv").open("w", newline="", encoding="utf-8") as file:
        cells = (
            [blank if value != value else value for value in np.asarray(column).tolist()]
            for column in columns.values()
        )
        csv.writer(file).writerows([list(columns), *zip(*cells, strict=True)])
    traits += [f"{rivals} x {runs} x {length} rows of {width}", f"x: {spoiled}", f"fitness: {odd_goals}"]
    return Case(
        path, ["table", shape, layout, *traits, *["objective"] * ("objective" in arguments)], arguments
    )


def _positions(rng: Rng, shape: str, narrowing: Floats, width: int) -> tuple[Floats, list[str]]:
    x = rng.uniform(-2, 2, (len(narrowing), width)) * narrowing[:, None]
    if shape == "order":
        x = np.argsort(x + np.linspace(0, 1, width), axis=1).astype(float)
    elif shape == "bits":
        x = (x > -0.3).astype(float)
    elif shape == "mixed":
        x[:, -1] = np.round(3 * x[:, -1])
    if rng.random() < 0.15:
        return x[rng.integers(min(len(x), _pick(rng, (1, 3, 10))), size=len(x))], ["duplicates"]
    return x, []


def _budget(rng: Rng) -> int:
    return _pick(rng, (0, 5, 100, 1000, 5000))


def _study(rng: Rng, shape: str, folder: Path) -> Case:
    width = _pick(rng, (3, 5, 9) if shape in ("order", "bits") else (1, 2, 3, 5))
    odd_goals = _goals(rng, shape)
    names = _names(rng, width + len(odd_goals) + 5)
    variables, scales = _declared(rng, shape, names[:width], names[-3:])
    function = Function(odd_goals, rng.uniform(-1, 1), scales, _pick(rng, (0, 0, -4)))
    problem = {"name": names[-4], "objective": "odd.py:cost", "vectorised": True, "variables": variables}
    problem["maximise"] = bool(rng.random() < 0.25)
    problem |= {"objectives": names[width:-5]} if shape == "front" else {"fitness_name": names[width]}
    code = f"from odd_cases import Function\n\ndef cost(x):\n    return {function!r}(x)\n"
    traits = [f"fitness: {odd_goals}"]
    if rng.random() < 0.3:
        limit, odd = _pick(rng, list(LIMITS)), _oddity(rng, 0.3)
        code += f"\ndef limit(x):\n    return {Function((odd,), 0.0, scales, LIMITS[limit] - 1.5)!r}(x)\n"
        problem |= {"constraints": "odd.py:limit", "constraint_names": [names[-5]]}
        traits.append(f"constraint: {limit}, {odd}")
    suited = {"front": ["nsga2"], "order": ["permutation-ga"], "bits": ["bit-ga", "pbil"]}
    kinds = rng.permutation(suited.get(shape, ["ga", "de", "pso", "cma-es"]))[: _pick(rng, (1, 1, 1, 2))]
    sizes = {
        "runs": _pick(rng, (1, 1, 2, 6)),
        "generations": _pick(rng, (2, 3, 8, 25)),
        "population": _pick(rng, (6, 12)),
        "extra_evaluations": _budget(rng),
    }
    study = sizes | {"problems": [problem], "algorithms": [{"kind": str(kind)} for kind in kinds]}
    (folder / "odd.py").write_text(code, encoding="utf-8")
    text = "".join(f"{key} = {_toml(value)}\n" for key, value in study.items())
    (path := folder / "study.toml").write_text(text, encoding="utf-8")
    return Case(path, ["study", shape, *map(str, kinds), *traits, str(sizes), str(list(variables.values()))])


def _declared(
    rng: Rng, shape: str, names: list[str], labels: list[str]
) -> tuple[dict[str, Any], tuple[float, ...]]:
    """A study's variables, and the size of each."""
    if shape == "order":
        return {labels[0]: {"permutation": _pick(rng, (names, len(names)))}}, (1.0,) * len(names)
    if shape == "bits":
        return dict.fromkeys(names, "binary"), (1.0,) * len(names)
    others = (labels, "binary", {"kind": "integer", "bounds": [0, 3]}, {"bounds": [1e-300, 1], "log": True})
    variables: dict[str, Any] = {}
    scales = []
    for name in names:
        bounds = _pick(rng, BOUNDS) if rng.random() < 0.3 else (-2, 2)
        is_other = shape != "plain" and rng.random() < (0.7 if shape == "mixed" else 0.2)
        variables[name] = _pick(rng, others) if is_other else list(bounds)
        scales.append(1.0 if is_other else bounds[1] / 2)
    return variables, tuple(scales)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
