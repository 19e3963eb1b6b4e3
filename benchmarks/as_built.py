"""Pass rates, robust designs and blame, against independent draws and an independent optimiser.

python benchmarks/as_built.py [--seeds 100 110] [--cases NAME ...] [--budgets cheap slow log]
"""

import argparse
import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from beam_in_shares import beam_cost, beam_limits
from scipy import optimize, special, stats

from reportgen.core.study import AlgorithmSpec, AnalysisSettings, Pair, ProblemSpec
from reportgen.core.variables import Variable
from reportgen.optimise.engines import optimise
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import robustness
from reportgen.topics.subject import Subject

DRAWS = 100_000
# An analysis of a slow objective has a quarter of the search's evaluations: here, of 1,200.
BUDGETS = {"cheap": 20_000, "slow": 300, "log": 0}


@dataclass(frozen=True)
class Case:
    cost: Callable
    limits: Callable | None
    variables: tuple[Variable, ...]
    start: tuple[float, ...] = ()  # the published optimum, for the independent optimiser
    is_linear: bool = False  # with independent limits, so that its rates have a closed form

    def sd(self, x):
        return np.array(
            [v.deviation[0] + v.deviation[1] * abs(at) for v, at in zip(self.variables, x, strict=True)]
        )

    def scaled(self, factors):
        sds = np.array([v.variation for v in self.variables]) * factors
        return replace(
            self,
            variables=tuple(
                replace(v, variation=sd) for v, sd in zip(self.variables, sds.tolist(), strict=True)
            ),
        )


def reals(bounds, variations):
    pairs = enumerate(zip(bounds, variations, strict=True))
    return tuple(Variable("abcdefgh"[j], "real", *ends, variation=sd) for j, (ends, sd) in pairs)


def vessel_cost(x):
    shell, head, radius, length = x.T
    walls = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return walls + shell**2 * (3.1661 * length + 19.84 * radius)


def vessel_limits(x):
    shell, head, radius, length = x.T
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    return np.column_stack(
        [0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1_296_000, length / 240 - 1]
    )


PRICES = np.array([10.0, 2, 0.5])  # so unequal that an equal risk for each limit is dear
CASES = {
    "beam": Case(
        beam_cost,
        beam_limits,
        reals([(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)], [0.005, 0.04, 0.02, 0.002]),
        (0.2057, 3.4705, 9.0366, 0.2057),
    ),
    "vessel": Case(
        vessel_cost,
        vessel_limits,
        reals([(0.0625, 6.1875)] * 2 + [(10, 200)] * 2, [0.01, 0.01, 0.2, 1.0]),
        (0.7782, 0.3846, 40.32, 200),
    ),
    "linear": Case(
        lambda x: x @ PRICES, lambda x: 1 - x, reals([(0, 5)] * 3, [0.2, 0.1, 0.1]), (1, 1, 1), True
    ),
}


def runs_of(case, seed, runs=2, generations=120):
    objective = OwnObjective(case.cost, case.variables, vectorised=True, constraints=case.limits)
    algorithm = AlgorithmSpec("de", "de", default_options("de"))
    pair = Pair(
        algorithm, ProblemSpec("p", "objective", "", case.variables), runs, generations, 30, seed, "batched"
    )
    return optimise(pair, objective, range(runs))


def analysed(case, runs, budget=20_000, maximise=False, **settings):
    """The finding, and all the evaluations that were spent."""
    objective = OwnObjective(case.cost, case.variables, vectorised=True, constraints=case.limits)
    subject = Subject(
        runs,
        len(runs),
        runs[0].generations,
        case.variables,
        maximise,
        objective=objective if budget else None,
        settings=AnalysisSettings(extra_evaluations=budget, **settings),
    )
    answers = list(analyse(subject, [robustness.TOPIC], _spent_by_others(budget)))
    return answers[-1].findings()[0], sum(answer.evaluations for answer in answers)


def _spent_by_others(budget):
    """Leaving topics out must not hand their share to this one."""
    return {"parts": budget // 3}


def built(case, x, seed=12345):
    x = np.array(x)
    return x + case.sd(x) * np.random.default_rng(seed).standard_normal((DRAWS, len(x)))


def true_rate(case, x):
    if case.is_linear:
        return float(special.ndtr((np.array(x) - 1) / case.sd(x)).prod())
    rows = built(case, x)
    return float((np.isfinite(case.cost(rows)) & (case.limits(rows) <= 0).all(axis=1)).mean())


def least_cost(case, rate):
    """By SLSQP on the real functions, under a quantile of the worst limit over common draws."""
    start = np.array(case.start, float)
    sd = case.sd(start)
    if case.is_linear:  # each margin z has the hazard phi(z) / Phi(z) = its price * sd / multiplier

        def margins(multiplier):
            def gap(z, worth):
                return -(z**2) / 2 - special.log_ndtr(z) - np.log(worth / multiplier)

            return np.array([optimize.brentq(gap, -1e3, 30, (worth,)) for worth in PRICES * sd])

        found = optimize.brentq(lambda m: special.ndtr(margins(m)).prod() - rate, 0.1, 1e6)
        return float(PRICES @ (1 + sd * margins(found)))
    errors = sd * special.ndtri(stats.qmc.Sobol(len(sd), seed=7).random(2**14))
    spread, rank = case.limits(start + errors).std(axis=0), int(rate * len(errors))

    def room(u):
        worst = np.sort((case.limits(start + u * sd + errors) / spread).max(axis=1))
        return -worst[rank - 20 : rank + 20].mean()

    bounds = [
        ((v.low - at) / s, (v.high - at) / s) for v, at, s in zip(case.variables, start, sd, strict=True)
    ]
    scale = 0.01 * case.cost(start[None])[0]
    found = optimize.minimize(
        lambda u: case.cost((start + u * sd)[None])[0] / scale,
        np.zeros(len(sd)),
        method="SLSQP",
        bounds=bounds,
        constraints={"type": "ineq", "fun": room},
        options={"eps": 0.01, "ftol": 1e-3, "maxiter": 40},
    )
    assert room(found.x) > -0.01
    return float(found.fun * scale)


def savings(case, rate):
    least, count = least_cost(case, rate), len(case.variables)
    return least, np.array(
        [least - least_cost(case.scaled(1 - halved / 2), rate) for halved in np.eye(count)]
    )


def checks(case, found, truth):
    """Each statement, and whether it is true."""
    for design in filter(None, (found.best, found.robust)):
        rate, rows = true_rate(case, design.x), built(case, design.x)
        luck = 0 if case.is_linear else 2 * np.sqrt(rate * (1 - rate) / DRAWS)  # the reference's own
        yield "interval", design.low - luck <= rate <= design.high + luck
        costs = case.cost(rows)
        yield (
            "fitness range",
            abs(np.mean((design.fitness_low <= costs) & (costs <= design.fitness_high)) - 0.95) < 0.02,
        )
    if found.best:
        fails = dict(
            zip(found.limits, (case.limits(built(case, found.best.x)) > 0).mean(axis=0), strict=True)
        )
        yield (
            "fails on",
            all(fails[name] > 0.025 * (1 - true_rate(case, found.best.x)) for name in found.failing),
        )
    for n in range(len(found.limits)):
        if blame := found.scattered_by(n):
            x, rows = np.array(found.best.x), built(case, found.best.x)[:5000]
            alone = np.where(np.arange(len(x)) == found.blames.index(blame), rows, x)
            yield "scatter from", case.limits(alone)[:, n].var() > 0.47 * case.limits(rows)[:, n].var()
    if found.kind in ("unreachable", "short"):
        yield "none found", False  # every case has a design
    if found.kind == "robust":
        least, gains = truth()
        yield "reaches the rate", true_rate(case, found.robust.x) >= found.wanted - 0.001
        yield "cost within 2%", case.cost(np.array([found.robust.x]))[0] <= 1.02 * least
        if blame := found.culprit:
            own = gains[found.blames.index(blame)]
            yield "blame", own == gains.max()
            yield "gain within 20%", abs(blame.saving - own) <= 0.2 * own


def window_checks(seed, budget):
    """Two variables, each within a window of its own, whose rates have a closed form."""
    random = np.random.default_rng(seed)
    sds, halves = random.uniform(0.02, 0.1, 2), random.uniform(0.1, 0.4, 2)
    variables = reals([(0, 2)] * 2, sds.tolist())

    def most(factors):
        return (2 * special.ndtr(halves / (sds * factors)) - 1).prod()

    def limits(x):
        return np.hstack([x - 1 - halves, 1 - halves - x])

    def found_for(case):
        return analysed(case, runs_of(case, seed, generations=40), budget)[0]

    # The cost pulls the best design to the windows' edges for half the seeds, and else to their middle.
    aim = 1 - seed % 2
    found = found_for(Case(lambda x: 1 + ((x - aim) ** 2).sum(axis=1), limits, variables))
    for design in filter(None, (found.best, found.robust)):
        off = np.array(design.x) - 1
        rate = (special.ndtr((halves - off) / sds) - special.ndtr((-halves - off) / sds)).prod()
        yield "interval", design.low <= rate <= design.high
    if found.kind in ("passes", "robust"):
        yield found.kind, rate >= 0.989
    else:
        yield "none found", most(1) < 0.9915
    if found.tightening:
        yield "cut every variation", most(found.tightening) >= 0.989
    if found.kind == "unreachable" and (blame := found.culprit):
        rates = [most(1 - halved / 2) for halved in np.eye(2)]
        own = rates[found.blames.index(blame)]
        yield "blame", own == max(rates) and abs(blame.pass_rate - own) < 0.01
    found = found_for(Case(lambda x: ((x - 1) ** 2).sum(axis=1), None, variables))
    if blame := found.culprit:
        share = sds[found.blames.index(blame)] ** 4 / (sds**4).sum()
        yield "share of variance", share > 0.5 and abs(blame.shares[0] - share) < 0.05


def windows(seeds, budgets):
    for budget in filter(BUDGETS.get, budgets):
        results = [result for seed in seeds for result in window_checks(seed, BUDGETS[budget])]
        said, false = (
            Counter(what for what, _ in results),
            Counter(what for what, holds in results if not holds),
        )
        print(
            f"windows, {budget}\n  false:", ", ".join(f"{what} {false[what]}/{n}" for what, n in said.items())
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110))
    parser.add_argument("--cases", nargs="+", default=[*CASES, "windows"])
    parser.add_argument("--budgets", nargs="+", default=list(BUDGETS))
    args = parser.parse_args()
    if "windows" in args.cases:
        windows(range(*args.seeds), args.budgets)
    for name in filter(CASES.get, args.cases):
        told = {budget: (Counter(), Counter(), Counter(), []) for budget in args.budgets}
        for seed in range(*args.seeds):
            # Other variations for each seed, from half to twice the case's own.
            case = CASES[name].scaled(
                2 ** np.random.default_rng(seed).uniform(-1, 1, len(CASES[name].variables))
            )
            runs, truth = runs_of(case, seed), functools.cache(functools.partial(savings, case, 0.99))
            for budget, (kinds, said, false, excess) in told.items():
                found, _ = analysed(case, runs, BUDGETS[budget])
                kinds[found.kind] += 1
                for what, holds in checks(case, found, truth):
                    said[what] += 1
                    false[what] += not holds
                if found.kind == "robust":
                    excess.append(case.cost(np.array([found.robust.x]))[0] / truth()[0] - 1)
        for budget, (kinds, said, false, excess) in told.items():
            print(f"{name}, {budget}: {dict(kinds)}; dearer by at most {max(excess, default=np.nan):.2%}")
            print("  false:", ", ".join(f"{what} {false[what]}/{count}" for what, count in said.items()))


if __name__ == "__main__":
    main()
