"""Is the winner of a race promised what it really gives?

Each study is a random search of a bowl with planted noise, explained with its objective.
"""

import argparse
from collections import defaultdict

import numpy as np

from reportgen.core.runs import Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import numbered
from reportgen.problems.own import OwnObjective
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import candidates
from reportgen.topics.subject import Subject

VARIABLES = numbered(3, "real", -1, 1)
NOISES = {
    "normal, sd 0.05": lambda generator, x: generator.normal(0, 0.05, len(x)),
    "normal, sd 0.5": lambda generator, x: generator.normal(0, 0.5, len(x)),
    "uneven, sd 0.05 to 0.65": lambda generator, x: generator.normal(0, 0.35 + 0.3 * x[:, 0]),
    "skewed, sd 0.3": lambda generator, x: 0.3 - generator.exponential(0.3, len(x)),
}


def bowl(x):
    return (x**2).sum(axis=1)


def study(seed, noise, budget=None, truth=bowl, sign=1, **more):
    generator = np.random.default_rng(seed)

    def fitness(x):
        return sign * (truth(x) + noise(generator, x))

    x = generator.uniform(-1, 1, (100, len(VARIABLES)))
    return Subject(
        [Run(0, np.zeros(len(x), int), x, fitness(x))],
        1,
        1,
        VARIABLES,
        maximise=sign < 0,
        objective=OwnObjective(fitness, VARIABLES, vectorised=True),
        by_trial=True,
        data="design",
        settings=AnalysisSettings(extra_evaluations=budget),
        **more,
    )


def findings(subject):
    *_, answer = analyse(subject, [candidates.TOPIC])
    return {finding.topic: finding for finding in answer.findings()}, answer


def measure(noise, budget, seeds):
    seen = defaultdict(list)
    for seed in seeds:
        subject = study(seed, noise, budget)
        (run,), (found, answer) = subject.runs, findings(subject)
        race, best, lucky = found["race"], found["recommended"], run.fitness.argmin()
        x, truths = np.array([best.x]), bowl(run.x)
        true, fresh = bowl(x)[0], subject.objective(np.tile(x, (50, 1))).fitness
        tied = bowl(answer.result.designs.x[answer.result.tied])
        for name, value in {
            "calls": race.spent,
            "bias of the best seen": run.fitness[lucky] - truths[lucky],
            "bias of the winner": race.mean - true,
            "mean covered": race.low <= true <= race.high,
            "fresh call covered": np.mean((best.low <= fresh) & (fresh <= best.high)),
            "regret of the best seen": truths[lucky] - truths.min(),
            "regret of the winner": true - truths.min(),
            "ties hold the best": tied.min() == truths.min(),
            "ties": len(tied),
        }.items():
            seen[name].append(value)
    return {name: round(float(np.mean(values)), 4) for name, values in seen.items()}


def falsely_beaten(seeds):
    """The share of studies with no real effect that are said to beat their first trial."""
    studies = (study(seed, NOISES["normal, sd 0.5"], None, lambda x: 0, baseline=(0, 1)) for seed in seeds)
    return np.mean([findings(subject)[0]["baseline"].kind == "beaten" for subject in studies])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    count = parser.parse_args().seeds
    cases = [(name, budget) for name in NOISES for budget in (None, 400)]
    for number, (name, budget) in enumerate(cases, 1):
        print(f"{name}:", measure(NOISES[name], budget, range(30_000 + 1000 * number)[-count:]), flush=True)
    print("no effect, but the baseline is beaten:", falsely_beaten(range(20_000, 20_000 + count)))
