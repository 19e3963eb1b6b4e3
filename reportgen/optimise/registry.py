"""The built-in algorithms, by the `kind` that a study gives."""

from pkgutil import resolve_name
from typing import Any, cast

from reportgen.optimise.algorithm import Algorithm, OwnAlgorithm

# A kind seeds its algorithm's runs and is part of their stored key, so it is never renamed.
ALGORITHMS = {
    "ga": "reportgen.optimise.ga:GeneticAlgorithm",
    "de": "reportgen.optimise.de:DifferentialEvolution",
    "pso": "reportgen.optimise.pso:ParticleSwarm",
    "cma-es": "reportgen.optimise.cmaes:CmaEs",
    "bit-ga": "reportgen.optimise.bit_ga:BitGeneticAlgorithm",
    "pbil": "reportgen.optimise.pbil:Pbil",
    "nsga2": "reportgen.optimise.nsga2:Nsga2",
    "permutation-ga": "reportgen.optimise.permutation_ga:PermutationGa",
}


def algorithm_class(kind: str) -> type[Algorithm[Any]]:
    """An algorithm that the study names by its pymoo path has the defaults of the base class."""
    stand_in = {"pymoo": Algorithm, "own": OwnAlgorithm}.get(kind)
    return cast(type[Algorithm[Any]], stand_in or resolve_name(ALGORITHMS[kind]))


def description(kind: str | None) -> str:
    """What a pair's algorithm is, as a sentence without its full stop."""
    if kind in (*ALGORITHMS, "own"):
        return algorithm_class(kind).description
    if kind == "pymoo":
        return "An algorithm from pymoo, named by the study"
    return "Runs that were recorded elsewhere and imported"
