"""One way in to both engines."""

from reportgen.optimise.batched import BLOCK, run_batched
from reportgen.problems.base import Objective
from reportgen.runs import Run
from reportgen.study.model import Pair

MAX_BATCH_VALUES = 40_000_000
SLOW_PIECE = 10  # runs between saves where a run takes seconds


def pieces(pair: Pair, numbers: list[int]) -> list[range]:
    """Split sorted run numbers into ranges that each fit one batch, and become one file."""
    dimension = len(pair.problem.variables)
    values = pair.population * (pair.generations * (dimension + 4) + pair.population) + 4 * dimension**2
    is_slow = pair.engine == "pymoo" or (
        pair.problem.code is not None and not pair.problem.options.get("vectorised")
    )
    longest = max(1, min(SLOW_PIECE if is_slow else BLOCK, MAX_BATCH_VALUES // values))
    ranges: list[range] = []
    for number in numbers:
        if ranges and ranges[-1].stop == number and number % BLOCK and len(ranges[-1]) < longest:
            ranges[-1] = range(ranges[-1].start, number + 1)
        else:
            ranges.append(range(number, number + 1))
    return ranges


def optimise(pair: Pair, objective: Objective, numbers: range) -> list[Run]:
    if pair.engine == "batched":
        return run_batched(pair, objective, numbers)
    from reportgen.optimise.reference import run_reference

    return [run_reference(pair, objective, number) for number in numbers]
