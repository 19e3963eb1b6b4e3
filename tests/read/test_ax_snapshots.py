"""Ax's JSON snapshots, laid out as its `storage/json_store` writes them."""

import json

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import InputError
from reportgen.core.variables import Variable

WIDTHS, LOSSES, SIZES = [16, 32, 48, 64, 32], [5.0, 3.0, 1.0, 0.5, 4.0], [10.0, 20.0, 30.0, 40.0, 50.0]


def enum(name):
    return {"__type": "Enum", "name": name}


def metric(name, lower=None):
    return {"__type": "Metric", "name": name, "lower_is_better": lower}


def data(index, arm, **columns):
    frame = pd.DataFrame({"arm_name": arm, "trial_index": index} | columns)
    return {"__type": "Data", "df": {"__type": "DataFrame", "value": frame.to_json()}}


def experiment(objective, constraints=()):
    trials, attached = {}, {}
    for n, width in enumerate(WIDTHS):
        values = {"act": "ab"[n % 2], "rate": 0.1**n, "width": width, "seed": 1}
        arms = [{"name": f"{n}_0", "parameters": values}]
        trials[n] = {"index": n, "status": enum("COMPLETED"), "generator_run": {"arms": arms}}
        measured = data(n, f"{n}_0", metric_name=["val-loss", "size"], mean=[LOSSES[n], SIZES[n]])
        attached[n] = {"__type": "OrderedDict", "value": [[1, measured]]}
    parameters = [
        {"name": "rate", "parameter_type": enum("FLOAT"), "lower": 1e-5, "upper": 1, "log_scale": True},
        {"name": "width", "parameter_type": enum("INT"), "is_ordered": True, "values": [16, 32, 48, 64]},
        {"name": "act", "parameter_type": enum("STRING"), "is_ordered": False, "values": ["a", "b"]},
        {"name": "seed", "parameter_type": enum("INT"), "value": 1},
    ]
    return {
        "__type": "Experiment",
        "search_space": {"parameters": parameters},
        "optimization_config": {"objective": objective, "outcome_constraints": list(constraints)},
        "status_quo": None,
        "trials": trials,
        "data_by_trial": attached,
    }


def single(name="val-loss", minimize=True):
    return {"__type": "Objective", "metric": metric(name), "minimize": minimize}


def written(expression):
    return {"__type": "Objective", "expression": expression}


@pytest.fixture
def saved(read, tmp_path):
    def read_saved(content, client="AxClient", **options):
        path = tmp_path / "snapshot.json"
        path.write_text(json.dumps({"_type": client, "experiment": content} if client else content))
        return read(path, **options)

    return read_saved


@pytest.mark.parametrize(
    ("client", "objective"), [("AxClient", single()), ("Client", written("-val-loss")), (None, single())]
)
def test_the_space_objective_and_other_metrics(saved, client, objective):
    found = saved(experiment(objective), client)
    assert (found.tool, found.fitness_name, found.maximise) == ("Ax", "val-loss", False)
    assert found.variables == (
        Variable("rate", "real", 1e-5, 1, log=True),
        Variable("width", "integer", 16, 64, step=16),
        Variable("act", "choice", choices=("a", "b")),
    )
    (run,) = found.runs
    assert (run.fitness.tolist(), run.x[:, 1].tolist()) == (LOSSES, WIDTHS)
    assert (found.result_names, run.results[:, 0].tolist()) == (("size",), SIZES)


@pytest.mark.parametrize(
    "objective",
    [
        written("size, -val-loss"),
        {"__type": "MultiObjective", "objectives": [single("size", False), single()]},
        {"__type": "MultiObjective", "metrics": [metric("size", False), metric("val-loss", True)]}
        | {"weights": [1, 1], "minimize": False},
    ],
)
def test_several_objectives(saved, objective):
    found = saved(experiment(objective))
    assert [(goal.name, goal.maximise) for goal in found.objectives] == [("size", True), ("val-loss", False)]
    assert found.runs[0].objectives.T.tolist() == [SIZES, LOSSES]


@pytest.mark.parametrize(
    "objective",
    [
        written("0.5*size - val-loss * 2"),
        {"__type": "ScalarizedObjective", "metrics": [metric("size"), metric("val-loss")]}
        | {"weights": [0.5, -2], "minimize": False},
    ],
)
def test_a_weighted_sum(saved, objective):
    found = saved(experiment(objective))
    assert (found.fitness_name, found.maximise) == ("0.5 * size - 2 * val-loss", True)
    assert found.runs[0].fitness.tolist() == [-5, 4, 13, 19, 17]


@pytest.mark.parametrize(
    ("op", "bound", "relative", "violation"),
    [
        ("LEQ", 35, False, [0, 0, 0, 5, 15]),
        ("GEQ", 25, False, [15, 5, 0, 0, 0]),
        ("LEQ", 50, True, [0, 0, 0, 10, 20]),
    ],
)
def test_outcome_constraints(saved, op, bound, relative, violation):
    limit = {"metric": metric("size"), "op": enum(op), "bound": bound, "relative": relative}
    content = experiment(single(), [limit]) | {"status_quo": {"name": "1_0"}}
    assert saved(content).runs[0].violation.tolist() == violation


def test_only_completed_trials_count_and_at_their_last_step(saved):
    content = experiment(single())
    for n, status in {1: "FAILED", 2: "EARLY_STOPPED", 3: "RUNNING"}.items():
        content["trials"][n]["status"] = enum(status)
    curve = data(4, "4_0", metric_name="val-loss", mean=[7, 0.1], step=[9, 2])
    content["data_by_trial"][4]["value"] = [[1, curve]]
    content["data_by_trial"][0]["value"] += [[2, data(0, "0_0", metric_name=["val-loss"], mean=[6])]]
    (run,) = saved(content).runs
    np.testing.assert_array_equal(run.fitness, [6, np.nan, 7])
    assert run.trials.tolist() == [0, 1, 4]


def test_each_arm_of_a_batch_is_a_trial(saved):
    content = experiment(single())
    runs = [trial["generator_run"] for trial in content["trials"].values()]
    batch = {"generator_runs": runs, "abandoned_arms_metadata": {"3_0": {}}}
    content["trials"] = {0: {"index": 0, "status": enum("COMPLETED"), **batch}}
    measured = data(0, [f"{n}_0" for n in range(5)], metric_name="val-loss", mean=LOSSES)
    content["data_by_trial"] = {0: {"value": [[0, measured]]}}
    (run,) = saved(content).runs
    assert (run.fitness.tolist(), run.trial_names) == ([5, 3, 1, 4], ["0_0", "1_0", "2_0", "4_0"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimization_config": None}, "states no objective"),
        ({"trials": {}}, "no finished Ax trials"),
        ({"search_space": {}}, "not as Ax writes it"),
        ({"optimization_config": {"objective": written("(size + 1) / 2")}}, "not a plain sum"),
    ],
)
def test_refusals(saved, change, message):
    with pytest.raises(InputError, match=message):
        saved(experiment(single()) | change)
