"""Are planted roles and rules stated, and no others? And what does the analysis of large fronts cost?

In each problem one variable moves solutions along the front. Each of the others is held at a value or a
bound, follows the first by a ratio, a line or a power law, or has no effect.
"""

import argparse
import dataclasses
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from claims.front_rules import rule_checks
from common import describe_machine, own_runs, timed
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from threadpoolctl import threadpool_limits

from reportgen.core.goals import Goal
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.fronts import rules
from reportgen.topics.subject import Subject

LOW, HIGH = 1.0, 10.0
WITHIN = 0.03  # of the range, for a rule to be true
KINDS = ("constant", "constant", "bound", "ratio", "linear", "power", "free", "free")
LARGE = """runs = 100
generations = 300
population = 100
[[problems]]
pymoo = "pymoo.problems.many.dtlz:DTLZ2"
options = {{ n_obj = {objectives}, n_var = {variables} }}
"""


def planted(seed: int):
    """The kinds of the variables, the function, and the true solutions at places from 0 to 1 on the front."""
    generator = np.random.default_rng(seed)
    kinds = ["leader", *generator.choice(KINDS, generator.integers(2, 8))]
    generator.shuffle(kinds)
    draws, weights = generator.uniform(size=len(kinds)), generator.uniform(1, 5, len(kinds))
    bend, shape = generator.choice([0.5, 1, 2]), (np.square, lambda z: np.sqrt(z**2 + 0.01) - 0.1)[seed % 2]

    def best(leader):
        laws = {
            "constant": lambda u: np.full(len(leader), 2 + 7 * u),
            "bound": lambda u: np.full(len(leader), LOW if u < 0.5 else HIGH),
            "ratio": lambda u: leader * (1 + u),
            "linear": lambda u: 10 - leader * (0.5 + u),
            "power": lambda u: (1.2 + 2 * u) * np.sqrt(leader) if u < 0.5 else (5 + 5 * u) / leader,
        }
        return np.column_stack(
            [laws[k](u) if k in laws else leader for k, u in zip(kinds, draws, strict=True)]
        )

    def function(x):
        leader = x[:, kinds.index("leader")]
        place, off = (leader - 1) / 4, (x - best(np.minimum(leader, 5))) / 9
        errors = np.where(np.equal(kinds, "bound"), np.abs(off), shape(off)) * np.not_equal(kinds, "free")
        lift = errors[:, np.not_equal(kinds, "leader")] @ weights[np.not_equal(kinds, "leader")]
        return np.column_stack([0.3 + place + lift, 1.3 - np.minimum(place, 1) ** bend + lift])

    return kinds, function, lambda places: best(1 + 4 * places)


def stated(subject: Subject):
    with threadpool_limits(1):
        *_, answer = analyse(subject, [rules.TOPIC])
    return answer.result


def trial(seed: int) -> dict[str, Counter]:
    kinds, function, solutions = planted(seed)
    variables, runs = numbered(len(kinds), "real", LOW, HIGH), (1, 4, 6)[seed % 3]
    subject, scores = own_runs(function, variables, "nsga2", runs, 150, 60, seed, objectives=2), {}
    x = solutions(np.linspace(0, 1, 101))
    roles = [{"free": "free", "constant": "fixed", "bound": "fixed"}.get(kind, "trades") for kind in kinds]
    for way, objective in (("with the objective", subject.objective), ("from the log alone", None)):
        found = stated(dataclasses.replace(subject, objective=objective))
        truth = dataclasses.replace(found.stations, run=np.zeros(len(x)), x=x, values=function(x))
        table, ruled, true_rules = np.column_stack([x, truth.values]), set(), 0
        for rule in found.rules:
            covered, j = rule.covers(truth), rule.columns[0]
            errors = np.abs(rule.predicted(truth) - table[:, j])[covered] / (9 if j < len(kinds) else 1)
            is_idle = any(column < len(kinds) and kinds[column] == "free" for column in rule.columns)
            if not is_idle and covered.any() and errors.max() <= WITHIN:
                true_rules += 1
                ruled.update(rule.columns if covered.mean() >= 0.8 else ())
        right = sum(roles[j] == role for j, role in found.roles.items())
        wanted = {j for j, kind in enumerate(kinds) if kind not in ("leader", "free")}
        scores[way] = Counter(
            stated=len(found.roles) + len(found.rules),
            true=right + true_rules,
            planted=len(roles) + len(wanted),
            found=right + len(wanted & ruled),
        )
    return scores


def false_statements(seed: int) -> tuple[int, int]:
    """Of those that a page would make of a short search, by the audit, on a front that is found anew."""
    kinds, function, _ = planted(seed)
    variables = numbered(len(kinds), "real", LOW, HIGH)
    subject = own_runs(function, variables, "nsga2", 1 + seed % 3, 60, 40, seed, objectives=2)
    subject = dataclasses.replace(subject, objective=subject.objective if seed % 2 else None)
    rows = np.unique(np.vstack([np.hstack([run.objectives, run.x]) for run in subject.runs]), axis=0)
    rows = rows[np.sort(NonDominatedSorting().do(rows[:, :2], only_non_dominated_front=True))]
    columns = dict(zip(("f1", "f2", *subject.labels), rows.T, strict=True))
    designs = SimpleNamespace(values=rows[:, :2], columns=columns, extents=dict.fromkeys(columns, HIGH - LOW))
    found = [SimpleNamespace(**dataclasses.asdict(each)) for each in stated(subject).stretches]
    false = sum(not holds for f in found for holds, _ in rule_checks(f, designs))
    return false, sum(len(f.statements) for f in found)


def random_front(seed: int) -> bool:
    """Whether anything is stated of points that have nothing to do with their objectives."""
    generator = np.random.default_rng(seed)
    size, count, runs = int(generator.integers(3, 11)), int(generator.integers(12, 300)), []
    for number in range(1 + seed % 4):
        values = generator.uniform(size=(count, 2 + seed % 2))
        values /= np.linalg.norm(values, axis=1, keepdims=True)  # so that none dominates another
        x = generator.uniform(LOW, HIGH, (count, size))
        runs.append(Run(number, np.arange(count) // 10, x, values[:, 0], objectives=values))
    goals = tuple(Goal(f"f{n}") for n in range(values.shape[1]))
    found = stated(
        Subject(runs, len(runs), runs[0].generations, numbered(size, "real", LOW, HIGH), objectives=goals)
    )
    return bool(found.rules or found.roles)


def cost_of_large_fronts() -> None:
    for objectives in (2, 3, 10):
        with tempfile.TemporaryDirectory() as scratch:
            study, out = Path(scratch, "study.toml"), Path(scratch, "out")
            text = LARGE.format(objectives=objectives, variables=objectives + 9)
            study.write_text(text)
            whole = timed("run", study, "--out", out)
            study.write_text("thresholds = [0.3, 0.5, 0.75, 0.99]\n" + text)  # which keeps the runs
            again = timed("run", study, "--out", out)
            print(
                f"{objectives} objectives: {whole.seconds:.0f} s in all; analysis to site in "
                f"{again.seconds:.0f} s and {again.peak_gb:.2f} GB",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=120)
    parser.add_argument(
        "--large", action="store_true", help="time 100 runs of 300 generations of 100 instead"
    )
    arguments = parser.parse_args()
    describe_machine()
    if arguments.large:
        return cost_of_large_fronts()
    seeds = range(arguments.problems)
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(trial, seeds))
        for way in results[0]:
            c = sum((result[way] for result in results), Counter())
            print(
                f"{way}: {c['true'] / c['stated']:.1%} of {c['stated']} stated are true, "
                f"{c['found'] / c['planted']:.1%} of {c['planted']} planted are stated"
            )
        false, made = np.sum(list(pool.map(false_statements, seeds)), axis=0)
        print(f"{false} of {made} statements are false of the listed designs")
        print(f"{sum(pool.map(random_front, seeds))} of {len(seeds)} random fronts get a role or a rule")


if __name__ == "__main__":
    main()
