"""How often the sentences of curves, of final sets and of "varies with" appear when they are false."""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import scipy

from reportgen.core.runs import Run
from reportgen.core.variables import Variable, numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.convergence import progress
from reportgen.topics.solution.endings.members import members
from reportgen.topics.subject import Subject

Cases = Iterator[tuple[str, bool]]  # a sentence and its case, and whether it was said


def finding(subject: Subject, topic, name: str):
    *_, answer = analyse(subject, [topic])
    if answer.failed:
        raise RuntimeError("The analysis failed.")
    return next(found for found in answer.findings() if found.topic == name)


def course(values: np.ndarray):
    """Of (runs, steps) costs."""
    steps = np.arange(values.shape[1])
    runs = [Run(n, steps, np.empty((len(steps), 0)), own) for n, own in enumerate(values, 1)]
    return finding(Subject(runs, len(runs), len(steps), ()), progress.TOPIC, "course")


def table(x: np.ndarray, cost: np.ndarray, variables: tuple[Variable, ...]) -> Subject:
    run = Run(0, np.arange(len(x)) // 4, x.astype(float), cost)
    return Subject(
        [run], 1, run.generations, variables, by_trial=True, is_unordered=True, settings_known=True
    )


def curves(generator: np.random.Generator) -> Cases:
    shape = int(generator.choice([1, 1, 2, 5])), int(generator.choice([12, 30, 100, 400]))
    time, size = np.linspace(0, 1, shape[1]), generator.choice([0.01, 0.03, 0.1])
    white = generator.normal(size=shape)
    noises = {
        "no noise": 0 * white,
        "noise": white,
        "heavy-tailed noise": generator.standard_t(3, shape),
        "lingering noise": 0.7 * scipy.signal.lfilter([1], [1, -0.7], white),
    }
    plateau = 1 + np.maximum(0, 1 - time / generator.uniform(0.1, 0.6)) ** 2
    for name, noise in noises.items():
        flat, steady = course(plateau + size * noise), course(2 - time + size * noise)
        yield f"False: still improving, on a plateau with {name}", flat.kind == "improving"
        yield f"False: levelled off, on a steady fall with {name}", steady.kind == "level"
        powers = course(10 ** (-12 * time + size * noise))
        yield f"False: levelled off, on a fall through powers of ten with {name}", powers.kind == "level"
        if name != "no noise":
            yield f"False: when the gain came, in {name} alone", bool(course(1 + size * noise).most_by)
        if name in ("no noise", "noise"):
            yield f"True: levelled off, with {name}", flat.kind == "level"
            yield f"True: still improving, with {name}", steady.kind == "improving"
            yield f"True: when the gain came, with {name}", bool(flat.most_by and steady.most_by)


def final_sets(generator: np.random.Generator) -> Cases:
    shape = int(generator.choice([5, 6, 8, 12, 30, 100])), int(generator.choice([2, 6, 20]))
    even, labels = generator.random(shape), ("a", "b")
    choices = tuple(Variable(f"x{j}", "choice", choices=labels) for j in range(shape[1]))
    scattered = {
        "numbers with bounds": (even, numbered(shape[1], "real", 0, 1)),
        "numbers without bounds": (1 + 2 * even, numbered(shape[1], "real", None, None)),
        "small integers": (1 + 3 * even // 1, numbered(shape[1], "integer", None, None)),
        "bits": (even.round(), numbered(shape[1], "binary", 0, 1)),
        "choices": (even.round(), choices),
        "copies of one of them": (
            even[[0] * 20 * shape[0] + [*range(shape[0])]],
            numbered(shape[1], "real", 0, 1),
        ),
    }
    for name, (x, variables) in scattered.items():
        found = members(table(x, generator.normal(size=len(x)), variables))
        yield f"False: members share a value, among scattered {name}", bool(found.shared)
    even[:, 0] = 0.5 + 0.01 * generator.normal(size=len(even))
    found = members(table(even, even[:, 1], numbered(shape[1], "real", 0, 1)))
    yield "False: no value is common, where one is", not found.shared


def varies_with(generator: np.random.Generator) -> Cases:
    rows, size = int(generator.choice([12, 30, 60])), int(generator.choice([2, 4, 8]))
    x, noise = generator.random((rows, size)), generator.normal(size=rows)
    copies = generator.integers(rows, size=2 * rows)

    def named(x: np.ndarray, cost: np.ndarray) -> set[str]:
        subject = table(x, cost, numbered(size, "real", None, None))
        return set(finding(subject, importance.TOPIC, "importance").variables)

    yield "False: varies with, in noise", bool(named(x, noise))
    yield "False: varies with, in skewed noise", bool(named(x, np.exp(noise)))
    yield "False: varies with, in noise with copied rows", bool(named(x[copies], noise[copies]))
    found = named(x, x[:, 0] + 0.1 * noise)
    yield "False: varies with an idle setting, beside a real one", bool(found - {"x1"})
    yield "True: varies with the real one", "x1" in found


CHECKS = {check.__name__: check for check in (curves, final_sets, varies_with)}


def rates(check, seeds: range) -> dict[str, float]:
    said = defaultdict(list)
    for seed in seeds:
        for name, is_said in check(np.random.default_rng(seed)):
            said[name].append(is_said)
    return {name: float(np.mean(own)) for name, own in sorted(said.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=400, help="of each case")
    parser.add_argument("--seed", type=int, default=50_000)
    parser.add_argument("--only", choices=CHECKS)
    arguments = parser.parse_args()
    for check in [arguments.only] if arguments.only else CHECKS:
        for name, rate in rates(
            CHECKS[check], range(arguments.seed, arguments.seed + arguments.count)
        ).items():
            print(f"| {name} | {rate:.1%} |", flush=True)


if __name__ == "__main__":
    main()
