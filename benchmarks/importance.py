"""From one ordinary study's log, are the settings that the page names the ones that matter?

Each study goes through the reader and the importance topic as a user's would, and through Optuna's three
evaluators. These get the cut that is best for them on these very studies.
"""

import argparse
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import optuna
from common import describe_machine
from threadpoolctl import threadpool_limits
from tuning_studies import make_study

from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.subject import Subject

FRESH_SEEDS = 10_000  # the method was tuned on seeds below 160
RIVALS = {
    "fANOVA": lambda: optuna.importance.FanovaImportanceEvaluator(seed=0, n_trees=16),
    "PED-ANOVA": lambda: optuna.importance.PedAnovaImportanceEvaluator(),
    "mean decrease in impurity": lambda: optuna.importance.MeanDecreaseImpurityImportanceEvaluator(seed=0),
}
CUTS = np.arange(0.01, 0.6, 0.01)


def ours(recording):
    (run,) = recording.runs
    subject = Subject(
        [run], 1, run.generations, recording.variables, recording.maximise, by_trial=True, settings_known=True
    )
    with threadpool_limits(1):
        return list(analyse(subject, [importance.TOPIC]))[-1].result


def score(named, truth) -> Counter:
    return Counter(
        cases=1, naming=bool(named), named=len(named), true=len(truth), hits=len(set(named) & set(truth))
    )


def judged(recording, optima) -> Counter:
    found, variables = ours(recording), recording.variables
    counts = score([variables[j].name for j in found.weights.named], optima)
    idle = [variables[j].name for j, standing in found.standings.items() if standing == "idle"]
    counts.update(together=bool(found.pair))
    counts.update(idle=len(idle), wrongly_idle=len(set(idle) & set(optima)))
    for j, good in found.ranges.items():
        if (best := optima.get(variables[j].name)) is not None:
            labels = [variables[j].choices[index] for index in good.choices]
            counts.update(
                ranges=1, holding=best in labels if labels else good.low - 1e-12 <= best <= good.high + 1e-12
            )
    return counts


def trial(seed: int, is_noise: bool):
    planted = make_study(seed, is_noise)
    options = ReadOptions(maximise=planted.study.direction.name == "MAXIMIZE")
    (recording,) = read_frame(planted.study.trials_dataframe(), options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        shares = {
            name: optuna.importance.get_param_importances(planted.study, evaluator=make())
            for name, make in RIVALS.items()
        }
    counts = judged(recording, planted.optima)
    if len(planted.optima) > 1:
        counts.update({planted.form: 1, f"together in {planted.form}": counts["together"]})
    return planted.sampler, planted.optima, counts, shares


def f1(counts: Counter) -> float:
    return 2 * counts["hits"] / (counts["named"] + counts["true"])


def show(name: str, planted: Counter, noise: Counter) -> None:
    figures = (
        planted["hits"] / planted["named"],
        planted["hits"] / planted["true"],
        noise["naming"] / noise["cases"],
    )
    print(f"{name:48}" + "".join(f"{figure:16.1%}" for figure in figures) + f"{f1(planted):8.3f}")


def at_cut(results, name: str, cut: float) -> Counter:
    scores = (
        score([k for k, v in shares[name].items() if v >= cut], truth) for _, truth, _, shares in results
    )
    return sum(scores, Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=FRESH_SEEDS)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.studies)
    describe_machine()
    with ProcessPoolExecutor() as pool:
        planted = list(pool.map(trial, seeds, [False] * len(seeds)))
        noise = list(pool.map(trial, seeds, [True] * (len(seeds) // 2)))
    print(f"{len(planted)} planted and {len(noise)} noise studies")
    print(f"{'':48}{'named are true':>16}{'true are named':>16}{'named in noise':>16}{'F1':>8}")
    totals = defaultdict(lambda: (Counter(), Counter()))
    for side, results in enumerate((planted, noise)):
        for sampler, _, counts, _ in results:
            totals["reportgen"][side].update(counts)
            totals[f"  {sampler}"][side].update(counts)
    for name, sides in totals.items():
        show(name, *sides)
    for name in RIVALS:
        cut = max(CUTS, key=lambda cut, name=name: f1(at_cut(planted, name, cut)))
        show(f"{name}, from a share of {cut:.0%}", at_cut(planted, name, cut), at_cut(noise, name, cut))
    counts = totals["reportgen"][0]
    print(f"{counts['holding'] / counts['ranges']:.1%} of {counts['ranges']} good ranges hold the optimum")
    print(f"{counts['wrongly_idle']} of the {counts['idle']} settings said to show no effect have one")
    for form in ("sum", "product"):
        print(
            f"Two settings are said to matter together in {counts[f'together in {form}']} "
            f"of {counts[form]} {form}s"
        )


if __name__ == "__main__":
    main()
