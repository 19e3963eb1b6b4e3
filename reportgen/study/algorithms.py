"""The `[[algorithms]]` entries of a study, and which engine can run each."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.core.study import AlgorithmSpec, ProblemSpec
from reportgen.study.fields import Fields
from reportgen.study.problems import read_code, read_keywords

Reader = Callable[[Fields, str], Any]


def _number(low: float, high: float) -> Reader:
    return lambda fields, key: fields.number(key, low, high)


def _count(low: int) -> Reader:
    return lambda fields, key: fields.integer(key, low=low, high=10**6)


def _word(*known: str) -> Reader:
    return lambda fields, key: fields.choice(key, known)


_RATE = _number(0, 1)
_ETA = _number(1, 100)
_VARIANTS = [
    f"DE/{s}/{n}/{x}" for s in ("rand", "best", "target-to-best") for n in (1, 2) for x in ("bin", "exp")
]


@dataclass(frozen=True)
class Option:
    default: Any
    read: Reader
    batched: bool = True  # False: any value but the default needs pymoo


@dataclass(frozen=True)
class AlgorithmKind:
    name: str
    options: dict[str, Option] = field(default_factory=dict)
    for_bits: bool = False


KINDS = {
    "ga": AlgorithmKind(
        "GA",
        {
            "crossover_prob": Option(0.9, _RATE),
            "crossover_eta": Option(15.0, _ETA),
            "mutation_prob": Option(0.9, _RATE),
            "mutation_eta": Option(20.0, _ETA),
            "eliminate_duplicates": Option(True, Fields.flag, batched=False),
            "n_offsprings": Option(None, _count(1), batched=False),
        },
    ),
    "de": AlgorithmKind(
        "DE",
        {
            "CR": Option(0.9, _RATE),
            "F": Option(0.5, _number(0, 2)),
            "prob_mut": Option(0.1, _RATE),
            "variant": Option("DE/rand/1/bin", _word(*_VARIANTS), batched=False),
            "jitter": Option(False, Fields.flag, batched=False),
        },
    ),
    "pso": AlgorithmKind(
        "PSO",
        {
            "w": Option(0.9, _number(0, 2)),
            "c1": Option(2.0, _number(0, 10)),
            "c2": Option(2.0, _number(0, 10)),
            "adaptive": Option(True, Fields.flag),
            "initial_velocity": Option("random", _word("random", "zero")),
            "max_velocity_rate": Option(0.2, _RATE),
            "pertube_best": Option(True, Fields.flag),
        },
    ),
    "cma-es": AlgorithmKind(
        "CMA-ES",
        {
            "sigma": Option(0.1, _number(1e-9, 1 / 3)),
            "restarts": Option(0, _count(0), batched=False),
            "bipop": Option(False, Fields.flag, batched=False),
            "CMA_active": Option(True, Fields.flag, batched=False),
        },
    ),
    "bit-ga": AlgorithmKind(
        "GA", {"crossover_rate": Option(1.0, _RATE), "mutation_rate": Option(0.005, _RATE)}, for_bits=True
    ),
    "pbil": AlgorithmKind(
        "PBIL",
        {
            "learning_rate": Option(0.1, _RATE),
            "negative_learning_rate": Option(0.0, _RATE),
            "mutation_rate": Option(0.005, _RATE),
            "mutation_shift": Option(0.05, _RATE),
        },
        for_bits=True,
    ),
}
PAPER_SELECTIONS = ("trunc20", "trunc50", "tour5")


def default_options(kind: str) -> dict[str, Any]:
    return {key: option.default for key, option in KINDS[kind].options.items()}


def paper_algorithms() -> list[AlgorithmSpec]:
    entries = [{"kind": kind} for kind in ("ga", "de", "pso", "cma-es")]
    entries += [{"kind": kind, "selection": s} for kind in ("bit-ga", "pbil") for s in PAPER_SELECTIONS]
    return [read_algorithm(Fields(entry, "defaults"), Path()) for entry in entries]


def read_algorithm(entry: Fields, folder: Path) -> AlgorithmSpec:
    entry.allow(["kind", "name", "options", "selection", "pymoo"])
    if "pymoo" in entry:
        entry.allow(["name", "options", "pymoo"])
        code = read_code(entry, "pymoo", folder)
        name = entry.name("name", code.reference.rpartition(":")[2])
        return AlgorithmSpec(name, "pymoo", read_keywords(entry), code)
    key = entry.choice("kind", KINDS)
    kind, given = KINDS[key], entry.table("options")
    given.allow(kind.options)
    options = default_options(key) | {name: kind.options[name].read(given, name) for name in given.values}
    if not kind.for_bits:
        if "selection" in entry:
            raise entry.error("'selection' belongs to the kinds 'bit-ga' and 'pbil'. Remove it.")
        return AlgorithmSpec(entry.name("name", kind.name), key, options)
    selection = _read_selection(entry)
    return AlgorithmSpec(
        entry.name("name", f"{kind.name}-{selection}"), key, options | {"selection": selection}
    )


def _read_selection(entry: Fields) -> str:
    selection = entry.text("selection", "trunc20").lower()
    match = re.fullmatch(r"(trunc|tour)([0-9]+(?:\.[0-9]+)?)", selection)
    size = float(match[2]) if match else 0
    if not match or not 0 < size <= 100 or (match[1] == "tour" and size != int(size)):
        raise entry.error(
            f"unknown selection {selection!r}. Write 'trunc' with a percentage up to 100, or 'tour' with a "
            "tournament size from 1 to 100, as in 'trunc20' or 'tour5'."
        )
    return selection


def is_for_bits(algorithm: AlgorithmSpec) -> bool:
    return algorithm.kind in KINDS and KINDS[algorithm.kind].for_bits


def suits(algorithm: AlgorithmSpec, problem: ProblemSpec) -> bool:
    if is_for_bits(algorithm):
        return all(variable.kind == "binary" for variable in problem.variables)
    return problem.suite != "bits"


def lacking_in_batched(algorithm: AlgorithmSpec) -> list[str]:
    """What the batched engine lacks to run this algorithm."""
    if algorithm.code is not None:
        return [algorithm.code.reference]
    return [
        f"{name} = {algorithm.options[name]}"
        for name, option in KINDS[algorithm.kind].options.items()
        if not option.batched and algorithm.options[name] != option.default
    ]
