"""The best solution of a pair, as a program gets it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.runs import Recording
from reportgen.narrate.best_settings import results_of
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.where import Where
from reportgen.read.orders import items_of
from reportgen.store.folder import Folder
from reportgen.store.manifest import read_manifests
from reportgen.store.trajectories import StoredRuns
from reportgen.topics.convergence.trials.findings import Best
from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.solution.shortlist.catalogue import Catalogue, tests_of


class Solution(dict[str, Any]):
    """Each variable's value by its name, with the solution's `fitness`, `run` and `trial`.

    With several objectives, `objectives` has each by its name, and `fitness` is the first.
    `results` has what else was measured for it, by name.
    Where results are noisy, `fitness` is the mean of its `repeats`, and a fresh run is `expected` to give a
    value within the 95% `interval`.
    A robust design has a `pass_rate`, and no `run` or `trial`.
    """

    pass_rate: float | None = None
    repeats: int = 1
    expected: float | None = None
    interval: tuple[float, float] | None = None

    def __init__(
        self,
        values: dict[str, Any],
        fitness: float,
        run: int | None,
        trial: int | None,
        objectives: dict[str, float] | None = None,
    ) -> None:
        super().__init__(values)
        self.fitness, self.run, self.trial, self.objectives = fitness, run, trial, objectives or {}
        self.results: dict[str, float] = {}


def best_solution(
    page: PairPage,
    folder: Folder,
    recording: Recording,
    where: Mapping[str, Any] | None,
    by: str | None,
    robust: bool,
) -> Solution | None:
    if not page.is_directed and page.pair["failed_evaluations"] != page.pair["evaluations"]:
        raise InputError(
            "best(): nothing in the log tells whether higher or lower is better. Explain it again "
            "with maximise=True or maximise=False; for several objectives, give a list."
        )
    if robust and (where or by):
        raise InputError(
            "best(): robust=True does not go with where= or by=. Give such limits to explain(), as limits=."
        )
    if robust:
        return _robust(page)
    limits = Where(page.notation, {} if where is None else where, by)
    # The stored runs include those of earlier imports.
    runs = StoredRuns(read_manifests(folder)[page.names].paths(folder))
    if where or by or (page.pair["permutation"] and not page.has_several):
        return _under(limits, page, runs, recording)
    if page.has_several:
        return _knee(page, runs)
    if recommended := _recommended(page):
        return recommended
    if (found := page.first(Best)) is None:
        return None
    solution = Solution(page.notation.solution(found.x), found.fitness, found.run, found.trial)
    solution.results = results_of(page.context, found.run, found.fitness, found.trial)
    return solution


def _recommended(page: PairPage) -> Solution | None:
    if not (chosen := page.recommended):
        return None
    solution = Solution(page.notation.solution(chosen.x), chosen.observed, chosen.run, chosen.trial)
    solution.repeats, solution.expected = chosen.repeats, chosen.expected
    solution.interval = chosen.low, chosen.high
    return solution


def _robust(page: PairPage) -> Solution:
    found = page.first(AsBuilt)
    if found is None:
        raise InputError('best(): a robust design needs a feasible solution, and variation={"name": 0.05}.')
    if not (design := found.buildable()):
        raise InputError(f"best(): there is no robust design. {' '.join(page.answer.plain()[-2:])}")
    solution = Solution(page.notation.solution(design.x), design.fitness, None, None)
    solution.pass_rate = design.pass_rate
    return solution


def _is_at(x: Any, design: Any) -> Any:
    """By row. A blank equals a blank."""
    design = np.array(design, np.float64)
    return ((x == design) | (np.isnan(x) & np.isnan(design))).all(axis=1)


def _under(limits: Where, page: PairPage, runs: StoredRuns, recording: Recording) -> Solution | None:
    pair, names = page.pair, page.pair["result_names"] or ()
    parts = [tests_of(run, len(names), pair["by_trial"]) for run in runs]
    if not any(map(len, parts)):
        return None
    tests = Catalogue.joined(parts)
    if not len(designs := limits.among(tests.distinct() if pair["dimension"] else tests)):
        return None
    # Limits that the recommended design meets are no reason to prefer a luckier one.
    standing = np.flatnonzero(_is_at(designs.x, page.recommended.x)).tolist() if page.recommended else []
    row = standing[0] if standing else limits.best(designs)
    x, values = designs.x[row], designs.objectives[row].tolist()
    if pair["permutation"] and not page.has_several:
        order = items_of(recording)[x.astype(np.intp)].tolist()
        settings = {recording.variables[0].name.removesuffix(" 1"): order}
    else:
        settings = page.notation.solution([None if np.isnan(value) else value for value in x.tolist()])
    by_name = dict(zip(pair["objectives"] or (), values, strict=False))
    solution = Solution(settings, values[0], int(designs.run[row]), int(designs.trial[row]), by_name)
    solution.repeats = len(np.unique(tests.objectives[_is_at(tests.x, x)], axis=0))
    solution = (_recommended(page) if standing else None) or solution
    results = zip(names, designs.results[row].tolist(), strict=True)
    solution.results = {name: value for name, value in results if np.isfinite(value)}
    return solution


def _knee(page: PairPage, runs: StoredRuns) -> Solution | None:
    if not page.rows("front_designs"):
        return None
    if (design := page.chosen_design()) is None:
        raise InputError(
            "best(): the front has no knee, so no solution on it stands out. Give limits with where=, or an "
            'objective with by=, or choose from table("front").'
        )
    run, values = next(run for run in runs if run.number == design["run"]), design["objectives"]
    trial = int(run.trial_numbers[(_is_at(run.x, design["x"]) & (run.fitness == values[0])).argmax()])
    by_name = dict(zip(page.pair["objectives"], values, strict=True))
    return Solution(page.notation.solution(design["x"]), values[0], run.number, trial, by_name)
