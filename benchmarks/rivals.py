"""One run of another library's nearest algorithm, on the same objective and budget. Nothing is recorded."""

import numpy as np

LOW, HIGH = -5.0, 5.0


def run_pygmo(pair, objective) -> None:
    import pygmo

    dimension, steps = len(pair.problem.variables), pair.generations - 1

    class Problem:
        def fitness(self, x):
            return objective(x[None]).fitness

        def batch_fitness(self, x):
            return objective(x.reshape(-1, dimension)).fitness

        def get_bounds(self):
            return [LOW] * dimension, [HIGH] * dimension

        def __deepcopy__(self, memo):
            return self

    algorithm = {
        "ga": lambda: pygmo.sga(steps),
        "de": lambda: pygmo.de(steps, F=0.5, CR=0.9, variant=7, ftol=0, xtol=0),
        "pso": lambda: pygmo.pso_gen(steps),
        "cma-es": lambda: pygmo.cmaes(steps, sigma0=0.1, force_bounds=True),
    }[pair.algorithm.kind]()
    if hasattr(algorithm, "set_bfe"):
        algorithm.set_bfe(pygmo.bfe(pygmo.member_bfe()))
    pygmo.algorithm(algorithm).evolve(pygmo.population(Problem(), pair.population, seed=1))


def run_evox(pair, objective) -> None:
    import torch
    from evox import algorithms
    from evox.core import Problem
    from evox.workflows import StdWorkflow

    class Wrapped(Problem):
        def evaluate(self, x):
            return torch.from_numpy(objective(x.detach().numpy()).fitness.astype(np.float32))

    size, ones = pair.population, torch.ones(len(pair.problem.variables))
    algorithm = {
        "pso": lambda: algorithms.PSO(size, LOW * ones, HIGH * ones),
        "cma-es": lambda: algorithms.CMAES(ones / 2, sigma=1.0, pop_size=size),
        # EvoX has no single-objective GA, so its DE stands in.
    }.get(pair.algorithm.kind, lambda: algorithms.DE(size, LOW * ones, HIGH * ones))()
    workflow = StdWorkflow(algorithm, Wrapped())
    workflow.init_step()
    for _ in range(pair.generations - 1):
        workflow.step()


RIVALS = {"pygmo": ("pygmo", run_pygmo), "EvoX": ("evox", run_evox)}
