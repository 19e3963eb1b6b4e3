"""The batched engine beside evosax, on one core: 100 runs of 300 generations of 50, with everything recorded.

evosax is compiled over all runs and generations, calls its own functions without their noise model, and
counts with the faster of two random generators. The functions are one from each BBOB group.
"""

import os
import time
from contextlib import suppress
from statistics import geometric_mean

import psutil
from common import describe_machine, load_kernels
from threadpoolctl import threadpool_limits

from reportgen.optimise.engines import optimise
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

FUNCTIONS = {
    "F3": "rastrigin",
    "F8": "rosenbrock",
    "F12": "bent_cigar",
    "F17": "schaffers_f7",
    "F24": "lunacek",
}
PEERS = {"ga": "SimpleGA", "de": "DifferentialEvolution", "pso": "PSO", "cma-es": "CMA_ES"}
GENERATORS = ("threefry2x32", "unsafe_rbg")


def seconds_of(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def evosax_run(pair):
    """A function from a key to all the populations of one run."""
    import jax
    from evosax import algorithms
    from evosax.problems import BBOBProblem
    from evosax.problems.bbob.bbob_fns import bbob_fns

    size, name = len(pair.problem.variables), FUNCTIONS[pair.problem.name]
    given = BBOBProblem(name, size)._params
    cost = jax.vmap(lambda x: sum(bbob_fns[name](x, given.x_opt, given.R, given.Q, size)))
    algorithm = getattr(algorithms, PEERS[pair.algorithm.kind])(pair.population, jax.numpy.zeros(size))
    options = algorithm.default_params

    def step(state, key):
        x, state = algorithm.ask(key, state, options)
        fitness = cost(x)
        return algorithm.tell(key, x, fitness, state, options)[0], (x, fitness)

    def run(key):
        x = jax.random.uniform(key, (pair.population, size), minval=-5, maxval=5)
        start = (x[0],) if pair.algorithm.kind == "cma-es" else (x, cost(x))
        keys = jax.random.split(key, pair.generations - 1)
        return jax.lax.scan(step, algorithm.init(key, *start, options), keys)[1]

    return run


def evosax_seconds(pair, generator: str) -> tuple[float, float]:
    """For the runs, and for compiling."""
    import jax

    keys = jax.random.split(jax.random.key(0, impl=generator), pair.runs)
    compiling, compiled = seconds_of(jax.jit(jax.vmap(evosax_run(pair))).lower(keys).compile)
    return seconds_of(lambda: jax.block_until_ready(compiled(keys)))[0], compiling


def batched_seconds(pair) -> float:
    """Scaled to the full length, since CMA-ES stops early here and does not in evosax."""
    load_kernels(pair)
    seconds, runs = seconds_of(optimise, pair, build_objective(pair.problem), range(pair.runs))
    return seconds * pair.runs * pair.generations / sum(run.generations for run in runs)


def main() -> None:
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    with suppress(AttributeError):  # macOS cannot pin a process
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[-1:])
    describe_machine()
    fastest, rows = {}, []
    with threadpool_limits(1):
        for pair in (pair for pair in load_study("bbob").pairs if pair.problem.name in FUNCTIONS):
            tried = {g: evosax_seconds(pair, g) for g in fastest.get(pair.algorithm.kind, GENERATORS)}
            (generator,) = fastest[pair.algorithm.kind] = [min(tried, key=tried.get)]
            rows.append((pair.algorithm.name, batched_seconds(pair), *tried[generator]))
            print(
                "  {} on {}: {:.2f} s; evosax {:.2f} s after compiling for {:.1f} s".format(
                    *pair.names, *rows[-1][1:]
                ),
                flush=True,
            )
    for name in (*dict.fromkeys(row[0] for row in rows), "all"):
        own = [row[1:] for row in rows if name in (row[0], "all")]
        compiled = geometric_mean(theirs / ours for ours, theirs, _ in own)
        whole = geometric_mean((theirs + compiling) / ours for ours, theirs, compiling in own)
        print(
            f"{name}: {compiled:.2f} times as fast as compiled evosax, {whole:.1f} times with its compiling"
        )


if __name__ == "__main__":
    main()
