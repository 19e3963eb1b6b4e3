"""The callbacks, driven by pymoo and SciPy themselves."""

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.constraints.eps import AdaptiveEpsilonConstraintHandling
from pymoo.core.callback import CallbackCollection
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy.optimize import LinearConstraint, differential_evolution, dual_annealing

from reportgen.core.variables import Variable
from reportgen.record.recorder import Recorder


@pytest.mark.parametrize(
    ("algorithm", "name", "generations"),
    [(GA, "GA", 6), (PSO, "PSO", 6), (lambda **how: CMAES(x0=np.full(3, 0.9), **how), "CMA-ES", 5)],
)
def test_each_pymoo_call_is_a_run(algorithm, name, generations, tmp_path):
    recorder = Recorder(tmp_path)
    callback, problem = recorder.pymoo(), get_problem("sphere", n_var=3)
    for seed in (1, 2):
        result = minimize(problem, algorithm(pop_size=8), ("n_gen", 6), seed=seed, callback=callback)
    (recording,) = recorder.recordings()
    assert (recording.algorithm, recording.problem) == (name, "Sphere")
    assert recording.variables[0] == Variable("x1", "real", 0, 1)
    assert [np.bincount(run.generation).tolist() for run in recording.runs] == [[8] * generations] * 2
    run = recording.runs[1]
    np.testing.assert_allclose(run.fitness, problem.evaluate(run.x)[:, 0])
    assert run.fitness.min() == result.F[0]


def test_pymoo_constraints_with_the_callback_on_a_copied_algorithm(tmp_path):
    recorder = Recorder(tmp_path)
    problem, algorithm = get_problem("g1"), GA(pop_size=10, callback=recorder.pymoo())
    for seed in (1, 2):
        minimize(problem, algorithm, ("n_gen", 4), seed=seed, save_history=True)
    _, run = recorder.recordings()[0].runs
    np.testing.assert_allclose(run.violation, problem.evaluate(run.x)[1].clip(0).sum(axis=1))


class Gear(ElementwiseProblem):
    def __init__(self):
        variables = {
            "metal": Choice(options=["tin", "iron"]),
            "teeth": Integer(bounds=(8, 20)),
            "oiled": Binary(),
            "width": Real(bounds=(0, 2)),
        }
        super().__init__(vars=variables, n_obj=1)

    def _evaluate(self, x, out, *args, **kwargs):
        out["F"] = -(100 * (x["metal"] == "iron") + x["teeth"] + 30 * x["oiled"] + x["width"])


def test_pymoo_mixed_variables_maximised(tmp_path):
    recorder = Recorder(tmp_path, maximise=True)
    minimize(Gear(), MixedVariableGA(pop_size=8), ("n_gen", 4), seed=1, callback=recorder.pymoo())
    (recording,) = recorder.recordings()
    assert recording.maximise
    assert recording.variables[:2] == (
        Variable("metal", "choice", choices=("tin", "iron")),
        Variable("teeth", "integer", 8, 20),
    )
    np.testing.assert_allclose(recording.runs[0].fitness, recording.runs[0].x @ [100, 1, 30, 1])


def sphere(x):
    return (x**2).sum()


def test_each_scipy_call_is_a_run(tmp_path):
    recorder = Recorder(tmp_path, variables=["a", "b"])
    callback = recorder.scipy()
    for seed, iterations in ((1, 1), (2, 1), (3, 6)):
        result = differential_evolution(
            sphere, [(-5, 5)] * 2, maxiter=iterations, rng=seed, polish=False, callback=callback
        )
    (recording,) = recorder.recordings()
    assert [run.generations for run in recording.runs] == [1, 1, 6]
    run = recording.runs[2]
    np.testing.assert_allclose(run.fitness, (run.x**2).sum(axis=1))
    assert (run.fitness.min(), run.evaluations[-1]) == (result.fun, result.nfev)


def test_scipys_infeasible_members_are_not_failures(tmp_path):
    recorder = Recorder(tmp_path)
    constraint = LinearConstraint([[1, 0]], 3, np.inf)
    differential_evolution(
        sphere,
        [(-5, 5)] * 2,
        maxiter=4,
        rng=1,
        polish=False,
        constraints=constraint,
        callback=recorder.scipy(),
    )
    (run,) = recorder.recordings()[0].runs
    assert run.violation.any()
    np.testing.assert_array_equal(run.violation > 0, run.x[:, 0] < 3)
    assert run.failed == 0


def test_vectorised_scipy_counts_solutions(tmp_path):
    recorder = Recorder(tmp_path)
    how = {"maxiter": 20, "tol": 0, "rng": 1, "vectorized": True, "updating": "deferred"}
    differential_evolution(lambda x: (x**2).sum(axis=0), [(-5, 5)] * 3, callback=recorder.scipy(), **how)
    assert recorder.recordings()[0].runs[0].evaluations[-1] == 945


def test_scipys_other_methods_are_sent_to_watch(tmp_path):
    with pytest.warns(RuntimeWarning, match="watch"):
        dual_annealing(sphere, [(-5, 5)] * 2, rng=1, maxiter=5, callback=Recorder(tmp_path).scipy())


def test_a_wrapped_pymoo_algorithm_in_a_collection_of_callbacks(tmp_path):
    recorder = Recorder(tmp_path)
    algorithm = AdaptiveEpsilonConstraintHandling(GA(pop_size=10))
    minimize(
        get_problem("g1"), algorithm, ("n_gen", 4), seed=1, callback=CallbackCollection(recorder.pymoo())
    )
    (recording,) = recorder.recordings()
    assert (recording.algorithm, recording.runs[0].evaluations[-1]) == ("GA", 40)


def test_pymoos_offspring_are_all_that_was_evaluated(tmp_path):
    recorder, problem, tried = Recorder(tmp_path), get_problem("sphere", n_var=3), []
    problem.callback = lambda x, out: tried.extend(x.tolist())
    minimize(problem, GA(pop_size=8), ("n_gen", 4), seed=1, callback=recorder.pymoo(offspring=True))
    assert recorder.recordings()[0].runs[0].x.tolist() == tried
