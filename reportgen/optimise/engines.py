"""One way in to every engine."""

from reportgen.core.objective import Objective
from reportgen.core.runs import Run
from reportgen.core.study import Pair
from reportgen.optimise import compiled
from reportgen.optimise.batched import BLOCK, run_batched
from reportgen.optimise.own import run_own
from reportgen.optimise.variations import with_fixed, with_starts

MAX_BATCH_BYTES = 600_000_000
PIECE_SIZES = (BLOCK, 50, 25, 10, 5, 2, 1)  # each divides the block, so no piece straddles two
SLOW_PIECE = 10  # runs between saves where a run takes seconds
_X_BYTES = {"bbobtorch": 4, "bits": 1}


def pieces(pair: Pair, numbers: list[int]) -> list[range]:
    """Split sorted run numbers into ranges that each fit one batch, and become one file."""
    problem, size, dimension = pair.problem, pair.population, len(pair.problem.variables)
    record = pair.generations * size * (dimension * _X_BYTES.get(problem.suite, 8) + 16)
    state = 8 * (size**2 + 5 * dimension**2 + 40 * size * dimension)
    is_slow = pair.engine != "batched" or (problem.code is not None and not problem.options.get("vectorised"))
    most = min(SLOW_PIECE if is_slow else BLOCK, MAX_BATCH_BYTES // (record + state))
    longest = next((count for count in PIECE_SIZES if count <= most), 1)
    ranges: list[range] = []
    for number in numbers:
        if ranges and ranges[-1].stop == number and number % longest:
            ranges[-1] = range(ranges[-1].start, number + 1)
        else:
            ranges.append(range(number, number + 1))
    return ranges


def optimise(pair: Pair, objective: Objective, numbers: range) -> list[Run]:
    if pair.algorithm.fixed:
        return with_fixed(optimise, pair, objective, numbers)
    if pair.algorithm.starts > 1:
        return with_starts(optimise, pair, objective, numbers)
    if pair.engine == "batched":
        values = len(numbers) * pair.generations * pair.population * len(pair.problem.variables)
        with compiled.where_it_pays(values):
            return run_batched(pair, objective, numbers)
    if pair.engine == "own":
        return [run_own(pair, objective, number) for number in numbers]
    from reportgen.optimise.reference import run_reference

    return [run_reference(pair, objective, number) for number in numbers]
