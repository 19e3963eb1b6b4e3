"""What tables that compare algorithms call their columns, their algorithms and their problems."""

import re

from reportgen.read import names

# These label rivals only where nothing else is varied.
VARIANT = names.words(
    "agent strategy heuristic metaheuristic variant approach technique policy scheme config configuration "
    "model classifier"
)
_ALGORITHM = names.ALGORITHM[0] | names.ALGORITHM[1] | names.words("algorithms methods")
_PROBLEM = (names.PROBLEM[0] | names.PROBLEM[1] | names.INSTANCE | names.CONTEXT) | names.words(
    "problems functions fun fn instances testfunction benchmarkfunction testcase case graph file"
)
_FUNCTION = names.words("function functions func fun fn testfunction benchmarkfunction")
_SIZE = re.compile(r"(n|num)?(cities|nodes|vertices|items|jobs|machines|customers|queens|dims?|vars)")
_SUFFIX = re.compile(r"(name|id|no|num|number)$")
_RUN = names.RUN[0] | names.RUN[1] | names.RUN[2] | names.REPEAT | names.words("execution")
_COUNTED = re.compile(
    r"(exec|execution|sample|rep|repeat|repetition|replica|replicate|replication|attempt|experiment|exp|sim"
    r"|simulation|independentrun|seed)(id|no|nr|num|number|index|idx)?"
)
_WELL_KNOWN = re.compile(
    r"[a-z]{0,2}(pso|gwo|woa|aco|abc|shade|cmaes|nsga)\w*|[a-z]?(ga|de)|sa|es|ts|hc|fa|ba|cs|hs|ils|vns|hho|ssa"
    r"|sca|mfo|tlbo|gsa|cma|grasp|tabu|greedy|random|genetic|annealing|swarm|evolution|climbing|bayesian|tpe"
)
_MINIMISED = re.compile(
    r"(?i)sphere|rastrigin|ackley|rosenbrock|griewank|schwefel|zakharov|michalewicz|levy|branin|bbob|cec_?\d|\.a?tsp$"
)


def names_algorithms(title: str) -> bool:
    return bool({key := names.key(title), _SUFFIX.sub("", key)} & _ALGORITHM)


def names_problems(title: str) -> bool:
    key = names.key(title)
    return bool({key, _SUFFIX.sub("", key)} & _PROBLEM or _SIZE.fullmatch(key))


def can_only_be_a_problem(title: str) -> bool:
    """Unlike a dimension or a file, which a sweep may also vary."""
    key = _SUFFIX.sub("", names.key(title))
    is_size = bool(_SIZE.fullmatch(key)) and not key.endswith(("dim", "dims", "nodes", "vars", "jobs"))
    return is_size or key in ("problem", "benchmark", "instance", "dataset", "testfunction")


def names_runs(title: str) -> bool:
    return names.key(title) in _RUN


def may_name_runs(title: str) -> bool:
    """If it also counts them."""
    return bool(_COUNTED.fullmatch(names.key(title)))


def is_an_algorithm(label: str) -> bool:
    parts = (names.key(label), *re.findall(r"[a-z]+", label.casefold()))
    return any(map(_WELL_KNOWN.fullmatch, parts))


def is_a_numbered_function(title: str, label: str) -> bool:
    """F7 in any column, and also G7 or 7 in a column of functions."""
    if _SUFFIX.sub("", names.key(title)) in _FUNCTION:
        return bool(re.fullmatch(r"(?i)[a-z]?[-_ ]?\d+", label))
    return bool(re.fullmatch(r"(?i)(f|fun|func|function)[-_ ]?\d+", label))


def is_a_test_function(label: str) -> bool:
    """One of those that everybody minimises."""
    return bool(_MINIMISED.search(label))
