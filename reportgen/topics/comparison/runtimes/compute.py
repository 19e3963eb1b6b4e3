"""Expected running times, and the distribution of runtimes, on one problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.runtimes import COCO_GAPS, TARGETS, runtimes
from reportgen.present.report import best_informed
from reportgen.topics.topic import ProblemInputs, Rows, Tables
from reportgen.warehouse.connection import Row

BUDGETS = np.unique(np.round(10 ** np.arange(0, 12, 0.1)).astype(np.int64))
DISCRETE_SUITES = ("bits", "permutations")  # where most of COCO's targets would be one and the same


@dataclass(frozen=True)
class Runtimes:
    algorithm: str
    targets: Floats  # (targets,) gaps to the optimum, or else values of the fitness
    hits: Floats  # (runs, targets) in evaluations; infinite where a target was missed
    first: int  # the earliest evaluation that is known
    spent: Floats  # (runs,)
    is_counted: bool


def coco_optimum(pairs: Sequence[Row]) -> float | None:
    """That from which COCO's targets are measured, on a problem that has them."""
    stated = ((pair.get("benchmark") or {}).get("optimum") for pair in pairs)
    known = (pair["optimum"] for pair in pairs if pair["suite"] not in DISCRETE_SUITES)
    return next((optimum for optimum in (*known, *stated) if optimum is not None), None)


def compute(inputs: ProblemInputs) -> list[Runtimes]:
    sign = -1.0 if inputs.rivals[0]["maximise"] else 1.0
    runs = inputs.by_algorithm(
        f"""SELECT algorithm, runs.evaluations AS spent, coalesce(i.evaluations, []) AS evaluations,
          coalesce(i.best_fitness, []) AS fitness, counted
        FROM (FROM runs WHERE {inputs.where}) AS runs
        LEFT JOIN (FROM improvements WHERE {inputs.where}) AS i USING (algorithm, problem, run)
        ORDER BY run"""
    )
    finals = [sign * run["fitness"][-1] for own in runs.values() for run in own if run["fitness"]]
    if not finals:
        return []
    if (optimum := coco_optimum(inputs.rivals)) is not None:
        costs, targets = sign * optimum + COCO_GAPS, COCO_GAPS
    else:
        costs = _from_start_to_best(inputs, sign, min(finals))
        targets = sign * costs
    return [
        Runtimes(
            name,
            targets,
            np.array(
                [runtimes(sign * np.array(r["fitness"]), np.array(r["evaluations"]), costs) for r in own]
            ),
            first=min((run["evaluations"] or [run["spent"]])[0] for run in own),
            spent=np.array([run["spent"] for run in own], float),
            is_counted=all(run["counted"] is not False for run in own),
        )
        for name, own in runs.items()
        if own
    ]


def _from_start_to_best(inputs: ProblemInputs, sign: float, best: float) -> Floats:
    (typical,) = inputs.rows(
        f"""SELECT median(start) AS start FROM (SELECT arg_min(best_fitness, generation) AS start
        FROM progress WHERE {inputs.where} AND best_fitness IS NOT NULL GROUP BY algorithm, run)"""
    )
    optimum = best_informed(inputs.rivals)["optimum"]
    start = best if typical["start"] is None else sign * typical["start"]
    return np.linspace(start, best if optimum is None else sign * optimum, TARGETS)


def tables(found: list[Runtimes], inputs: ProblemInputs) -> Tables:
    yield Rows("runtimes", (row for own in found if own.is_counted for row in _expected(own)))
    yield Rows("targets", (row for own in found for row in _distribution(own)))


def _expected(own: Runtimes) -> Iterator[Row]:
    is_hit = np.isfinite(own.hits)
    spent = np.where(is_hit, own.hits, own.spent[:, None]).sum(axis=0).tolist()
    for level, successes in enumerate(is_hit.sum(axis=0).tolist()):
        yield {
            "algorithm": own.algorithm,
            "target": own.targets[level],
            "ert": spent[level] / successes if successes else None,
            "successes": successes,
            "runs": len(own.spent),
            "evaluations": int(spent[level]),
            "level": level,
        }


def _distribution(own: Runtimes) -> Iterator[Row]:
    budgets = BUDGETS[np.searchsorted(BUDGETS, own.first) : np.searchsorted(BUDGETS, own.spent.max()) + 1]
    reached = np.searchsorted(np.sort(own.hits, axis=None), budgets, side="right") / own.hits.size
    for budget, share in zip(budgets.tolist(), reached.tolist(), strict=True):
        yield {"algorithm": own.algorithm, "evaluations": budget, "share": share}
