"""The `[[algorithms]]` entries of a study, and which engine can run each."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen.core.fields import Fields
from reportgen.core.study import AlgorithmSpec, Engine, ProblemSpec
from reportgen.core.variables import is_permutation
from reportgen.optimise.algorithm import BitAlgorithm
from reportgen.optimise.options import Rule, rules, stated
from reportgen.optimise.registry import ALGORITHMS, algorithm_class
from reportgen.study.problems import read_code, read_keywords

PAPER_SELECTIONS = ("trunc20", "trunc50", "tour5")
SHAPE_KEYS = ("population", "generations", "starts")
COMMON_KEYS = ("name", "options", *SHAPE_KEYS, "fixed", "grid")
POPULATIONS, GENERATIONS, MOST_STARTS = (6, 5_000), (1, 1_000_000), 1_000


def _rules(kind: str) -> dict[str, Rule]:
    return rules(algorithm_class(kind).options_type)


def default_options(kind: str) -> dict[str, Any]:
    """The defaults of what a study gives under `options`, as a pair states them."""
    return {key: rule.default for key, rule in _rules(kind).items() if not (rule.in_entry or rule.quiet)}


def paper_algorithms() -> list[AlgorithmSpec]:
    entries = [{"kind": kind} for kind in ("ga", "de", "pso", "cma-es")]
    entries += [{"kind": kind, "selection": s} for kind in ("bit-ga", "pbil") for s in PAPER_SELECTIONS]
    return [read_algorithm(Fields(entry, "defaults"), Path()) for entry in entries]


def default_algorithms() -> list[AlgorithmSpec]:
    others = (
        read_algorithm(Fields({"kind": kind}, "defaults"), Path()) for kind in ("nsga2", "permutation-ga")
    )
    return [*paper_algorithms(), *others]


def authors_cma_es() -> AlgorithmSpec:
    """CMA-ES as the presets run it. The paper names neither option: they are inferred from its tables."""
    entry = {"kind": "cma-es", "options": {"CMA_elitist": True, "old_damping": True}}
    return read_algorithm(Fields(entry, "defaults"), Path())


def read_algorithm(entry: Fields, folder: Path) -> AlgorithmSpec:
    entry.allow(["kind", "pymoo", "code", "depends_on", *COMMON_KEYS, *_owners_of_entry_keys()])
    if sum(key in entry for key in ("kind", "pymoo", "code")) > 1:
        raise entry.error("give only one of 'kind', 'pymoo' and 'code'.")
    return dataclasses.replace(
        _read_from_code(entry, folder) if "pymoo" in entry or "code" in entry else _read_built_in(entry),
        population=entry.integer("population", None, *POPULATIONS) if "population" in entry else None,
        generations=entry.integer("generations", None, *GENERATIONS) if "generations" in entry else None,
        starts=entry.integer("starts", 1, 1, MOST_STARTS),
        fixed=dict(entry.table("fixed").values),
    )


def _read_from_code(entry: Fields, folder: Path) -> AlgorithmSpec:
    key = "code" if "code" in entry else "pymoo"
    entry.allow([key, "depends_on", *COMMON_KEYS])
    code = read_code(entry, key, folder)
    name = entry.name("name", code.reference.rpartition(":")[2])
    return AlgorithmSpec(name, "own" if key == "code" else "pymoo", read_keywords(entry), code)


def _read_built_in(entry: Fields) -> AlgorithmSpec:
    owners = _owners_of_entry_keys()
    entry.allow(["kind", *COMMON_KEYS, *owners])
    kind, given = entry.choice("kind", ALGORITHMS), entry.table("options")
    cls, known = algorithm_class(kind), _rules(kind)
    given.allow([key for key, rule in known.items() if not rule.in_entry])
    values = {key: known[key].read(given, key) for key in given.values}
    for key, kinds in owners.items():
        if key not in entry:
            continue
        if kind not in kinds:
            raise entry.error(f"{key!r} belongs to the kinds {_quoted(kinds, 'and')}. Remove it.")
        values[key] = known[key].read(entry, key)
    options = cls.options_type(**values)
    return AlgorithmSpec(entry.name("name", cls.default_name(options)), kind, stated(options))


def with_settings(entry: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """An entry with these settings, each in its place: beside `kind`, or under `options`."""
    beside = {*SHAPE_KEYS, "fixed", *(_owners_of_entry_keys() if "kind" in entry else ())}
    options = {**entry.get("options", {}), **{k: v for k, v in settings.items() if k not in beside}}
    return {
        **entry,
        **{k: v for k, v in settings.items() if k in beside},
        **({"options": options} if options else {}),
    }


def _owners_of_entry_keys() -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for kind in ALGORITHMS:
        for key, rule in _rules(kind).items():
            if rule.in_entry:
                owners.setdefault(key, []).append(kind)
    return owners


def _quoted(kinds: list[str], conjunction: str) -> str:
    *others, last = map(repr, kinds)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def kinds_for(problem: ProblemSpec) -> str:
    """The kinds that suit the problem, in words."""
    return _quoted([kind for kind in ALGORITHMS if algorithm_class(kind).suits(problem)], "or")


def is_for_bits(algorithm: AlgorithmSpec) -> bool:
    return algorithm.kind in ALGORITHMS and issubclass(algorithm_class(algorithm.kind), BitAlgorithm)


def suits(algorithm: AlgorithmSpec, problem: ProblemSpec) -> bool:
    if algorithm.kind == "pymoo" and algorithm.code and problem.objectives:
        return not algorithm.code.reference.startswith("pymoo.algorithms.soo.")
    if algorithm.kind == "pymoo" and is_permutation(problem.variables):
        return True
    return algorithm_class(algorithm.kind).suits(problem)


def lacking_in_pymoo(algorithm: AlgorithmSpec) -> bool:
    return algorithm.kind in ALGORITHMS and not algorithm_class(algorithm.kind).is_in_pymoo()


def lacking_in_batched(algorithm: AlgorithmSpec) -> list[str]:
    """What the batched engine lacks to run this algorithm."""
    if algorithm.code is not None:
        return [algorithm.code.reference] if algorithm.kind == "pymoo" else []
    return [
        f"{key} = {algorithm.options[key]}"
        for key, rule in _rules(algorithm.kind).items()
        if not rule.batched and algorithm.options[key] != rule.default
    ]


def engine_for(algorithm: AlgorithmSpec, wanted: Engine) -> Engine:
    if algorithm.kind == "own":
        return "own"
    return "batched" if lacking_in_pymoo(algorithm) else "pymoo" if lacking_in_batched(algorithm) else wanted
