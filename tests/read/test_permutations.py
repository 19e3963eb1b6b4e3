"""Permutations in logs and arrays."""

import csv
import json

import numpy as np
import pyarrow as pa
import pytest

import reportgen
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import is_permutation, numbered, places
from reportgen.pipeline.merging import as_order, common_variables
from reportgen.read.orders import as_logged, items_of
from reportgen.read.sources import read_arrays, read_frame, read_paths
from reportgen.study.load import load_study

TOWNS = ["Ayr", "Elgin", "Fort William", "Oban", "Perth", "Wick"]
ORDERS = np.random.default_rng(0).permuted(np.tile(np.arange(6), (40, 1)), axis=1)
NAMED = [[TOWNS[index] for index in order] for order in ORDERS]
COSTS = np.abs(np.diff(ORDERS)).sum(axis=1) + 0.0
STOPS = [f"stop{number}" for number in range(1, 7)]


def read(folder, header, rows, **options):
    with (folder / "log.csv").open("w", newline="") as file:
        lines = ([*row, cost] for row, cost in zip(rows, COSTS, strict=True))
        csv.writer(file).writerows([[*header, "cost"], *lines])
    return read_paths([folder / "log.csv"], ReadOptions(**options))[0]


def held(recording):
    return as_logged(np.ndarray.tolist, recording)(items_of(recording)[recording.runs[0].x.astype(int)])


@pytest.mark.parametrize("column", ["route", "solution"])
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("orders", [ORDERS.tolist(), (ORDERS + 1).tolist(), NAMED])
@pytest.mark.parametrize("style", ["-", ",", " > ", " -> ", ";", json.dumps, str, lambda o: str(np.array(o))])
def test_one_cell(tmp_path, column, closed, orders, style):
    orders = [order + order[:closed] for order in orders]
    cells = [[style(order) if callable(style) else style.join(map(str, order))] for order in orders]
    recording = read(tmp_path, [column], cells)
    assert recording.variables[0].name == f"{column} 1"
    assert held(recording) == orders
    assert "a permutation of 6 items" in " ".join(recording.notes)


@pytest.mark.parametrize("options", [{}, {"permutation": "stop"}])
def test_columns_with_a_fixed_start(tmp_path, options):
    orders = [["Depot", *order, "Depot"] for order in NAMED]
    assert held(read(tmp_path, [f"stop{n}" for n in range(8)], orders, **options)) == orders


def test_lists_of_names_in_a_frame_and_in_json(tmp_path):
    table = pa.table({"solution": NAMED, "cost": COSTS})
    (tmp_path / "log.json").write_text(json.dumps(table.to_pylist()))
    assert held(read_frame(table, ReadOptions())[0]) == NAMED
    assert held(read_paths([tmp_path / "log.json"], ReadOptions())[0]) == NAMED


@pytest.mark.parametrize(
    "x",
    [ORDERS[:4], ORDERS % 2, ORDERS // 2, np.array([[0, 1]] * 9 + [[1, 0]] * 9), np.tile([1, 2, 3], (30, 1))],
)
def test_small_integers_are_not_mistaken(x):
    assert not is_permutation(read_arrays(x, COSTS[: len(x)], ReadOptions())[0].variables)


def test_a_few_orders_beside_other_variables_stay_a_choice(tmp_path):
    rows = [[["a-b-c", "b-a-c", "c-a-b"][order[0] % 3], order[1] / 7] for order in ORDERS]
    assert read(tmp_path, ["block", "rate"], rows).variables[0].kind == "choice"


@pytest.mark.parametrize("options", [{}, {"permutation": STOPS}])
def test_a_repeated_item(tmp_path, options):
    orders = [*NAMED[:7], ["Ayr", *TOWNS[:-1]], *NAMED[8:]]
    with pytest.raises(InputError, match=r'line 9: the order repeats "Ayr" and lacks "Wick".*none'):
        read(tmp_path, STOPS, orders, **options)
    for remedy in ({"permutation": "none"}, {"variables": STOPS}):
        assert read(tmp_path, STOPS, orders, **remedy).variables[0].kind == "choice"


def test_a_missing_item(tmp_path):
    cells = [[" ".join(map(str, order))] for order in [*ORDERS[:7], range(5), *ORDERS[8:]]]
    with pytest.raises(InputError, match=r'line 9, column "tour": the order lacks "5"'):
        read(tmp_path, ["tour"], cells)


def test_other_variables(tmp_path):
    header, rows = ["route", "speed", "vans"], [["-".join(o), n * 7 % 11, 2] for n, o in enumerate(NAMED)]
    with pytest.raises(InputError, match="--ignore speed,"):
        read(tmp_path, header, rows)
    assert held(read(tmp_path, header, rows, ignore="speed")) == NAMED
    assert len(read(tmp_path, header, rows, permutation="none").variables) == 8


def test_several_objectives_are_refused():
    with pytest.raises(InputError, match="cannot have several objectives"):
        read_arrays(ORDERS, np.c_[COSTS, -COSTS], ReadOptions(objectives=["a", "b"]))


def test_stored_runs_take_the_new_indices():
    run = read_arrays(ORDERS, COSTS, ReadOptions())[0].runs[0]
    old, new = places("route", TOWNS), places("tour", TOWNS[::-1])
    assert common_variables(old, new) == new
    assert common_variables(old, places("route", list("abcdef"))) is None
    assert (as_order(run, old, TOWNS[::-1]).x == 5 - ORDERS).all()
    assert (as_order(run, numbered(6, "integer", None, None), list("012345")).x == ORDERS).all()


def test_the_objective_gets_what_the_arrays_hold():
    seen = []

    def cost(order):
        seen.append(sorted(order.tolist()))
        return np.abs(np.diff(order)).sum()

    found = reportgen.explain(ORDERS + 1, COSTS, objective=cost, permutation="route", maximise=False)
    assert found.best() == {"route": (ORDERS[COSTS.argmin()] + 1).tolist()}
    assert all(order == [1, 2, 3, 4, 5, 6] for order in seen)


def test_a_study_gives_a_direction_for_each_objective(tmp_path):
    (tmp_path / "study.toml").write_text(
        '[[recorded]]\npath = "a.csv"\nobjectives = ["a", "b"]\nmaximise = [false, true]\n'
        '[[recorded]]\npath = "b.csv"\npermutation = "route"\nmaximise = true\n'
    )
    first, second = (each.options for each in load_study(str(tmp_path / "study.toml")).recorded)
    assert (first.maximise, second.maximise, second.permutation) == ((False, True), True, ("route",))
