"""With noise in a simulator, are only the limits that really bind named?

Each seed is one short run. The truth is the optimum of the same problem without noise, by SciPy's SLSQP.
"""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np
from beam_in_shares import beam_cost, beam_limits
from scipy.optimize import minimize

from reportgen.core.study import AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import Variable
from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import limits
from reportgen.topics.subject import Subject

PLACES = ("constraints", "fitness", "both")


def tube_mass(x):
    width, height, wall, fillet = x.T
    return (width * height - (width - 2 * wall) * (height - 2 * wall)) * 600 * 2.7e-6 + 0.0004 * fillet**2


def tube_limits(x):
    width, height, wall, fillet = x.T
    inertia = (width * height**3 - (width - 2 * wall) * (height - 2 * wall) ** 3) / 12
    stress = 6e5 * height / inertia * (1 + 1.2 / (1 + fillet / 2))
    deflection = 2000 * 600**3 / (3 * 7e4 * inertia)
    return np.column_stack([stress / 160, deflection / 6, height / wall / 40]) - 1


@dataclass(frozen=True)
class Design:
    cost: object
    limits: object
    bounds: list
    simulated: list  # 1 for each constraint that a simulator gives, and 0 for those of plain geometry
    start: list

    def solved(self, allowed=0):
        size = np.array(self.start)
        found = minimize(
            lambda u: self.cost((u * size)[None])[0],
            np.ones(len(size)),
            method="SLSQP",
            bounds=np.array(self.bounds) / size[:, None],
            constraints={"type": "ineq", "fun": lambda u: allowed - self.limits((u * size)[None])[0]},
            options={"ftol": 1e-13, "maxiter": 300},
        )
        return found.x * size, found.fun

    def prices(self):
        """Of the constraints that bind. No bound does, in either design."""
        x, best = self.solved()
        assert (np.abs(np.array(self.bounds).T - x) > 0.05 * x).all()
        worths = [(best - self.solved(step)[1]) / 1e-4 for step in 1e-4 * np.eye(len(self.simulated))]
        return {index: worth for index, worth in enumerate(worths) if worth > 1e-4}


DESIGNS = {
    "welded beam": Design(
        beam_cost,
        beam_limits,
        [(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)],
        [1, 1, 1, 1, 0],
        [0.2, 3.5, 9, 0.2],
    ),
    "tube": Design(
        tube_mass, tube_limits, [(20, 80), (30, 120), (1, 6), (0.5, 12)], [1, 1, 0], [45, 75, 2, 6]
    ),
}


def noisy_run(design, place, seed, noise=0.01, generations=60, runs=1):
    generator = np.random.default_rng(seed)
    in_cost, in_limits = (
        noise * (place != "constraints"),
        noise * (place != "fitness") * np.array(design.simulated),
    )

    def cost(x):
        return design.cost(x) * (1 + in_cost * generator.normal(size=len(x)))

    def constraints(x):
        values = design.limits(x)
        return values + (values + 1) * in_limits * generator.normal(size=values.shape)

    variables = tuple(Variable(f"x{j + 1}", "real", *ends) for j, ends in enumerate(design.bounds))
    objective = OwnObjective(cost, variables, vectorised=True, constraints=constraints)
    algorithm = AlgorithmSpec("cma-es", "cma-es", default_options("cma-es"))
    pair = Pair(
        algorithm, ProblemSpec("p", "objective", "", variables), runs, generations, 16, seed, "batched"
    )
    made = [run for piece in pieces(pair, list(range(runs))) for run in optimise(pair, objective, piece)]
    return Subject(made, runs, generations, variables, objective=objective)


def limits_of(subject):
    *_, answer = analyse(subject, [limits.TOPIC])
    return answer.findings()[0], answer.evaluations


def measure(design, place, seeds, **how):
    truth, states, errors, calls = design.prices(), Counter(), [], []
    false = named = 0
    for seed in seeds:
        found, spent = limits_of(noisy_run(design, place, seed, **how))
        true = [limit for limit in found.named if limit.kind == "constraint" and limit.index in truth]
        states[found.kind] += 1
        false, named = false + (len(true) < len(found.named)), named + len(true)
        errors += [abs(limit.price / truth[limit.index] - 1) for limit in true if limit.price]
        calls.append(spent)
    return {
        "seeds with a false limit": false,
        "active limits named": f"{named} of {len(seeds) * len(truth)}",
        "states": dict(states),
        "prices": len(errors),
        "their median and worst error": np.round(np.quantile(errors or [0], [0.5, 1]), 2).tolist(),
        "median calls": int(np.median(calls)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--noise", type=float, default=0.01)
    asked = parser.parse_args()
    for name, design in DESIGNS.items():
        for place in PLACES:
            seeds = range(asked.first, asked.first + asked.seeds)
            print(f"{name}, noise in {place}:", measure(design, place, seeds, noise=asked.noise), flush=True)
