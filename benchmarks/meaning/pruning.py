"""How often is each sentence on pruning false?

Studies are drawn from whole curves and pruned by a median rule, so the pruned trials' true results are known.
What is said of the winners' lead and of a stricter rule is tried on a fresh study from the same source.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.core.learning_curves import learning_curves
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.numerics.pruning import carried_on, last_steps, replay
from reportgen.topics.analysis import analyse
from reportgen.topics.convergence import pruning
from reportgen.topics.subject import Subject

Source = Callable[[np.random.Generator, int], np.ndarray]


def planted(generator, trials, late=0.0):
    """Losses that decay towards their own floors. A share `late` stays high at first, and then falls far."""
    steps, floor = np.arange(1, 41), generator.uniform(0.1, 0.6, (trials, 1))
    costs = floor + (1.2 - floor) * np.exp(-steps / (6 * generator.lognormal(0, 0.03, (trials, 1))))
    floor, turn = generator.uniform(0, 0.4, (trials, 1)), generator.uniform(8, 18, (trials, 1))
    slow = floor + (1.2 - floor) / (1 + np.exp((steps - turn) / 3))
    costs = np.where(generator.random((trials, 1)) < late, slow, costs)
    return costs + generator.normal(0, 0.004, costs.shape)


def pruned(costs, warm_up):
    """The curves as far as a median rule lets them go, and which finish. No rule if `warm_up` is None."""
    everyone = np.ones(len(costs), bool)
    if warm_up is None:
        return costs, everyone
    played = replay(costs, everyone, 0.5, warm_up)
    return np.where(np.arange(costs.shape[1]) <= played.ends[:, None], costs, np.nan), played.finishes


def said(costs, finished, sign=1):
    """The findings, by their names in SQL. Steps count from 0."""
    curves = {n: {s: sign * c for s, c in enumerate(row.tolist()) if c == c} for n, row in enumerate(costs)}
    rows = np.flatnonzero(finished)
    run = Run(
        0,
        np.arange(len(rows)) // 10,
        np.random.default_rng(0).random((len(rows), 1)),
        sign * costs[rows, last_steps(costs)[rows]],
        trials=rows,
        curves=learning_curves(curves, {int(n): {} for n in np.flatnonzero(~finished)}),
    )
    subject = Subject([run], 1, run.generations, numbered(1, "real", 0, 1), sign < 0, by_trial=True)
    (result,) = analyse(subject, [pruning.TOPIC])
    return {finding.topic: finding for finding in result.findings()}


def trial(source: Source, generator: np.random.Generator) -> Iterator[tuple[str, bool]]:
    """Each sentence that one study is told, and whether it misleads."""
    size, warm_up = generator.choice([30, 60, 120]), [None, 2, 5, 12, 25][generator.integers(5)]
    whole = source(generator, size)
    costs, finished = pruned(whole, warm_up)
    found, final = said(costs, finished), carried_on(whole)[:, -1]
    if check := found.get("pruner_check"):
        was_cut = final[~finished].min() < final[finished].min()
        yield "the best was cut, of all pruned studies", was_cut
        if check.is_doubt:
            yield "'may have cut a winner', but the best finished", not was_cut
        else:
            yield "no doubt raised, but the best was cut", was_cut
        if not was_cut:
            yield "a doubt, of studies whose best finished", check.is_doubt
    fresh, finishes = pruned(source(generator, size), warm_up)
    known = carried_on(fresh)
    best = np.flatnonzero(finishes)[known[finishes, -1].argmin()]
    if (lead := found["early_lead"]).kind == "early":
        there = known[:, int(lead.step)]
        place = (there[finishes] <= there[best]).sum()
        yield (
            "an early lead, but a fresh best lags there",
            place > np.ceil(lead.leaders / lead.finished * finishes.sum()),
        )
    if rule := found.get("stricter_rule"):
        played = replay(fresh, finishes, rule.keep, int(rule.from_step))
        yield "a stricter rule, but it cuts a fresh best", not played.finishes[best]


def rates(source: Source, studies: int, seed: int) -> dict[str, list[bool]]:
    generator, outcomes = np.random.default_rng(seed), defaultdict(list)
    for _ in range(studies):
        for name, outcome in trial(source, generator):
            outcomes[name].append(bool(outcome))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measured", type=Path, help="the folder that holds alexnet_curves.csv")
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--tuning", action="store_true", help="the seed and half that the cuts were set on")
    args = parser.parse_args()
    sources: dict[str, Source] = {"planted": planted, "late bloomers": lambda g, n: planted(g, n, 0.15)}
    if args.measured:
        table = pd.read_csv(args.measured / "alexnet_curves.csv").pivot(index="trial", columns="epoch")
        half = -table.to_numpy()[int(not args.tuning) :: 2]
        sources["AlexNet"] = lambda generator, size: generator.choice(half, size, replace=False)
    for name, source in sources.items():
        for claim, outcomes in sorted(rates(source, args.studies, int(not args.tuning)).items()):
            print(f"{name:14} {claim:50} {np.mean(outcomes):4.0%} of {len(outcomes)}")


if __name__ == "__main__":
    main()
