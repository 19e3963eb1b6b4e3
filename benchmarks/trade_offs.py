"""Are planted products, ratios and sums found with their weights, and is none found where there is none?

Each problem is a curve fit or a bowl in three to eight variables, with one run of one algorithm.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import describe_machine, own_runs
from threadpoolctl import threadpool_limits

from reportgen.core.arrays import Floats
from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import trade_offs

PLANTED = ("product", "ratio", "sum")
WITHOUT = ("separate", "rotated", "idle", "narrow")
WITHIN = 0.02  # of each weight
Planted = tuple[list[int], Floats, bool]


def problem(seed: int, kind: str) -> tuple[int, Callable[[Floats], Floats], Planted | None]:
    generator = np.random.default_rng(seed)
    size = int(generator.integers(3, 9))
    members = sorted(generator.choice(size, generator.choice([2, 2, 3]), replace=False).tolist())
    weights = generator.choice([1.0, 1.0, 2.0, 3.0, 0.5], len(members))
    if kind == "sum":
        weights = generator.choice([weights, generator.uniform(0.3, 3, len(members))])
        weights *= generator.choice([-1, 1], len(members))
    elif kind == "ratio":
        weights[-1] *= -1
    centre, is_log = generator.uniform(2, 8, size), kind in ("product", "ratio")
    others = [j for j in range(size) if j not in members]

    def features(x: Floats) -> Floats:
        if kind not in PLANTED:
            return x[:, others + members[:1]] if kind == "idle" else x
        combined = (
            np.exp(np.log(x[:, members] / centre[members]) @ weights) if is_log else x[:, members] @ weights
        )
        return np.column_stack([combined, x[:, others]])

    target = features(centre[None])[0]
    mixing = np.diag(generator.uniform(0.5, 3, len(target)))
    if kind in ("rotated", "narrow") or (kind in PLANTED and generator.integers(2)):
        mixing = np.linalg.qr(generator.normal(size=mixing.shape))[0] @ mixing
    if kind == "narrow":  # a long valley that is not flat
        mixing[:, 0] /= 10
    shape = (np.square, lambda z: np.log1p(z**2), lambda z: np.sqrt(1 + z**2))[generator.integers(3)]
    floor = generator.choice([0.0, 1.0])
    planted = (members, weights, is_log) if kind in PLANTED else None
    return size, lambda x: floor + shape((features(x) - target) @ mixing).sum(axis=1), planted


def trial(seed: int, kind: str) -> str:
    size, function, planted = problem(seed, kind)
    algorithm = ("de", "cma-es", "pso", "ga")[seed // 12 % 4]
    with threadpool_limits(1):
        subject = own_runs(function, numbered(size, "real", 0.5, 10), algorithm, 1, 200, 30, seed)
        *_, answer = analyse(subject, [trade_offs.TOPIC])
    found = answer.result.valleys
    if not found:
        return "none"
    if planted is None or len(found) > 1 or found[0].weights.shape != (1, len(planted[0])):
        return "wrong"
    members, weights, is_log = planted
    ratios = found[0].weights[0] / weights
    is_right = (list(found[0].members), found[0].is_log) == (members, is_log)
    return "right" if is_right and np.abs(ratios / ratios[0] - 1).max() <= WITHIN else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=240)
    seeds = range(parser.parse_args().problems)
    describe_machine()
    with ProcessPoolExecutor() as pool:
        for group in (PLANTED, WITHOUT):
            kinds = [group[seed % len(group)] for seed in seeds]
            outcomes = list(zip(kinds, pool.map(trial, seeds, kinds), strict=True))
            for kind in group:
                print(f"{kind:10}", dict(Counter(outcome for each, outcome in outcomes if each == kind)))
            total = Counter(outcome for _, outcome in outcomes)
            print(f"right {total['right'] / len(seeds):.1%}, wrong {total['wrong'] / len(seeds):.1%}")


if __name__ == "__main__":
    main()
