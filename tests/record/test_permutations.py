"""Permutations from the recorder."""

import numpy as np
import pytest

from reportgen import InputError, Recorder, Variable, explain
from reportgen.read.orders import as_logged, items_of
from reportgen.record.replay import Replay

TOWNS = ("Wick", "Ayr", "Oban", "Elgin", "Perth")
ROUTE = Variable("route", "permutation", choices=TOWNS)
ORDERS = np.random.default_rng(0).permuted(np.tile(np.arange(5), (30, 1)), axis=1)
NAMED = [[TOWNS[index] for index in order] for order in ORDERS]
COSTS = ORDERS @ np.arange(5.0)


@pytest.mark.parametrize("orders", [ORDERS.tolist(), NAMED])
def test_declared_items_come_back_as_they_were_given(tmp_path, orders):
    recorder = Recorder(tmp_path, variables=[ROUTE])
    recorder.record(orders, COSTS)
    [recording] = recorder.recordings()
    assert recording.variables[0].choices == TOWNS
    assert as_logged(np.ndarray.tolist, recording)(items_of(recording)[ORDERS]) == orders


def test_bad_input(tmp_path):
    with pytest.raises(InputError, match="together with other variables"):
        Recorder(tmp_path, variables=[ROUTE, "speed"])
    with pytest.raises(InputError, match=r'solution 1 .* repeats "Wick" and lacks "Perth"'):
        Recorder(tmp_path, variables=[ROUTE]).record([range(5), [0, 0, 1, 2, 3]], [1, 2])


@pytest.mark.parametrize("variables", [None, [ROUTE]])
@pytest.mark.parametrize("orders", [list(ORDERS), NAMED])
def test_a_watched_function_is_replayed(tmp_path, variables, orders):
    def cost(order):
        return [TOWNS.index(item) if orders is NAMED else item + 0 for item in order] @ np.arange(5.0)

    recorder = Recorder(tmp_path, variables=variables, maximise=False)
    watched = recorder.watch(cost)
    for order in orders:
        watched(order)
    [recording] = recorder.recordings()
    assert recording.variables[0].kind == "permutation"
    assert (Replay(watched, recording)(recording.runs[0].x).fitness == COSTS).all()


@pytest.mark.parametrize("variables", [None, [ROUTE]])
def test_pymoo(tmp_path, variables):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import PermutationRandomSampling
    from pymoo.optimize import minimize
    from pymoo.problems.single.traveling_salesman import TravelingSalesman

    recorder = Recorder(tmp_path, variables=variables)
    search = GA(10, PermutationRandomSampling(), crossover=OrderCrossover(), mutation=InversionMutation())
    problem = TravelingSalesman(np.random.default_rng(0).random((5, 2)))
    minimize(problem, search, ("n_gen", 3), seed=1, callback=recorder.pymoo())
    assert {variable.kind for variable in recorder.recordings()[0].variables} == {"permutation"}


def test_added_runs_may_list_the_items_in_another_order(tmp_path):
    for items, rows in ((TOWNS, slice(15)), (TOWNS[::-1], slice(15, None))):
        route = Variable("route", "permutation", choices=items)
        recorder = Recorder(tmp_path / items[0], variables=[route], maximise=False, problem="round")
        recorder.record(NAMED[rows], COSTS[rows] - 100 * (items is TOWNS))
        found = explain(recorder, out=tmp_path / "report", on_clash="add")
    assert found.best() == {"route": NAMED[COSTS[:15].argmin()]}
