"""Tuners, calibrators and engineering tools, and files that are ragged or have no header."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.registry import format_of

CASES = Path(__file__).parents[1] / "fixtures/cases"


def names(recording):
    return [variable.name for variable in recording.variables]


def as_stated(path):
    return format_of(path, ReadOptions()).read(path, ReadOptions())


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize("given", ["", "oracle.json"])
def test_keras_tuners_best_trial_is_ours(read, given):
    states = [json.loads(path.read_text()) for path in sorted(CASES.glob("tuner_project/*/trial.json"))]
    best = max(states, key=lambda state: state["score"])
    recording = read(CASES / "tuner_project" / given)
    (run,) = recording.runs
    assert (recording.fitness_name, recording.maximise, recording.direction_assumed) == (
        "val_auc",
        True,
        False,
    )
    assert names(recording) == ["cells", "act"]
    assert run.trials[run.fitness.argmax()] == int(best["trial_id"])
    assert run.x[run.fitness.argmax(), 0] == best["hyperparameters"]["values"]["cells"]


def keras_trial(folder, name, units, losses, status="COMPLETED"):
    def metric(direction, values):
        steps = [{"value": [value - 0.125, value + 0.125], "step": i} for i, value in enumerate(values)]
        return {"direction": direction, "observations": steps}

    space = [{"class_name": "Int", "config": {"name": "units", "min_value": 1, "max_value": 99}}]
    state = {
        "trial_id": name,
        "hyperparameters": {"space": space, "values": {"units": units, "tuner/epochs": 2, "tuner/round": 0}},
        "metrics": {"metrics": {"hits": metric("max", [units, 0]), "val_loss": metric("min", losses)}},
        "score": min(losses),
        "best_step": losses.index(min(losses)),
        "status": status,
    }
    write(folder / f"trial_{name}/trial.json", state)


def test_keras_tuners_objective_results_and_states(read, tmp_path):
    for number, (losses, status) in enumerate(
        [([3, 4], "COMPLETED"), ([5, 2], "COMPLETED"), ([1, 1], "FAILED"), ([0, 0], "RUNNING")]
    ):
        keras_trial(tmp_path, str(number), 10 + number, losses, status)
    recording = read(tmp_path)
    (run,) = recording.runs
    assert (recording.fitness_name, recording.maximise, names(recording)) == ("val_loss", False, ["units"])
    assert (recording.variables[0].low, recording.variables[0].high) == (1, 99)
    np.testing.assert_array_equal(run.fitness, [3, 2, np.nan])
    assert recording.result_names == ("hits", "tuner/epochs")
    assert run.results[:2].tolist() == [[10, 2], [0, 2]]
    other = read(tmp_path, fitness="hits", maximise=True)
    np.testing.assert_array_equal(other.runs[0].fitness, [10, 0, np.nan])
    assert other.result_names == ("val_loss", "tuner/epochs")
    both = read(tmp_path, objectives=["hits:max", "val_loss"])
    assert both.runs[0].objectives[:2].tolist() == [[10, 3], [0, 2]]


def test_an_early_keras_tuner_keeps_no_order(read, tmp_path):
    for units, name in enumerate(["9f" * 16, "0a" * 16, "c3" * 16], 10):
        keras_trial(tmp_path, name, units, [units / 4, 7])
    assert read(tmp_path).data == "design"


def test_spotpy_states_its_columns_but_no_direction(read):
    path = CASES / "calibration_db.csv"
    recording = read(path, maximise=False)
    assert (recording.tool, recording.fitness_name) == ("SPOTPY", "like1")
    assert names(recording) == ["parleak", "parstore", "parlag", "parmelt"]
    stated = as_stated(path).stated
    assert (stated.maximise, stated.results) == (None, ("simulation_0", "simulation_1", "simulation_2"))


def test_axs_own_columns_are_no_settings(read):
    frame = pd.read_csv(CASES / "service_export.csv", index_col=0)
    recording = read(CASES / "service_export.csv")
    assert (recording.tool, recording.fitness_name, recording.maximise) == ("Ax", "top_accuracy", True)
    assert names(recording) == ["width", "depth"]
    frame.loc[[1, 2, 3], "trial_status"] = ["FAILED", "EARLY_STOPPED", "ABANDONED"]
    (run,) = read(frame).runs
    assert (run.failed, run.trials[:3].tolist()) == (1, [0, 1, 4])


@pytest.mark.parametrize("given", [[""], ["FUN.tsv"], ["VAR.tsv"], ["FUN.tsv", "VAR.tsv"]])
def test_jmetals_files_are_one_final_set(read_all, given):
    folder = CASES / "fun_var"
    (recording,) = read_all(*(folder / name for name in given))
    (run,) = recording.runs
    assert (recording.data, [goal.maximise for goal in recording.objectives]) == ("final_set", [False, False])
    np.testing.assert_array_equal(run.objectives, np.loadtxt(folder / "FUN.tsv"))
    np.testing.assert_array_equal(run.x, np.loadtxt(folder / "VAR.tsv"))


def test_jmetals_numbered_runs_of_bits(read, tmp_path):
    for run in range(2):
        write(tmp_path / f"FUN{run}.csv", f"1.0,{5 + run}\n2.0,3.0\n1.5,4.0\n")
        write(tmp_path / f"VAR{run}.csv", "00110\n10001\n11100\n")
    assert [run.x[0].tolist() for run in read(tmp_path).runs] == [[0, 0, 1, 1, 0]] * 2
    write(tmp_path / "VAR1.csv", "00110\n")
    with pytest.raises(InputError, match=r"FUN1\.csv has 3 solutions, but VAR1\.csv has 1"):
        read(tmp_path)


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_ansys_design_points_are_a_design_with_their_own_names(read, delimiter):
    text = (CASES / "design_points.csv").read_text(encoding="utf-8").replace(",", delimiter)
    recording = read(text, fitness="peak [K]", maximise=False)
    assert (recording.data, names(recording)) == ("design", ["gap [mm]", "pitch [mm]"])
    assert (len(recording.runs[0].x), recording.runs[0].fitness[0]) == (30, 305.3942)


def test_openmdaos_cases(read, tmp_path):
    shutil.copy(CASES / "recorder_cases.sql", tmp_path)
    write(tmp_path / "schema.sql", "SELECT 1;")
    recording = read(tmp_path, maximise=False)
    assert recording.fitness_name == "drag"
    assert [(v.name, v.low, v.high) for v in recording.variables] == [("chord", 1, 2), ("twist", 0, 5)]
    assert (recording.runs[0].x[0].tolist(), recording.runs[0].fitness[0]) == ([1.453, 0.858], 0.0114)


def record_cases(path, version, driver, scaled):
    """A lift to maximise, with a stress of at most 5 and two of three spans free."""
    settings = {
        "span": {"source": "_auto_ivc.v0", "lower": 0, "upper": 9 * scaled, "scaler": 2, "indices": [0, 2]},
        "lift": {"source": "wing.lift", "type": "obj", "total_scaler": -1},
        "stress": {"source": "wing.stress", "lower": -1e30, "upper": 5 * scaled, "equals": None, "scaler": 2},
        "execution_order": ["wing"],
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE metadata(openmdao_version, var_settings)")
        database.execute(
            "INSERT INTO metadata VALUES(?, ?)", (version, zlib.compress(json.dumps(settings).encode()))
        )
        database.execute("CREATE TABLE driver_iterations(id, iteration_coordinate, success, outputs)")
        for i, stress in enumerate([4, 6, 5 + 1e-9, 1]):
            outputs = {"_auto_ivc.v0": [i + 0.5, 7, 1.5 * i], "wing.lift": [i], "wing.stress": [stress]}
            row = (i, f"rank0:{driver}|{i}", i < 3, json.dumps(outputs | {"wing.mass": [10 + i]}))
            database.execute("INSERT INTO driver_iterations VALUES(?, ?, ?, ?)", row)
    return path


@pytest.mark.parametrize(("version", "scaled"), [("3.30.0", 2), ("3.45.1", 1)])
def test_openmdaos_scaling_limits_and_failures(read, tmp_path, version, scaled):
    recording = read(record_cases(tmp_path / "cases.sql", version, "ScipyOptimize_SLSQP", scaled))
    (run,) = recording.runs
    assert [(v.name, v.high) for v in recording.variables] == [("span[0]", 9), ("span[2]", 9)]
    assert (recording.maximise, recording.direction_assumed, run.failed) == (True, False, 1)
    assert (run.violation[:3] > 0).tolist() == [False, True, False]
    assert (recording.result_names, run.results[0, 0]) == (("wing.mass",), 10)


def test_openmdaos_design_of_experiments_has_no_direction(tmp_path):
    (log,) = as_stated(record_cases(tmp_path / "cases.sql", "3.45.1", "DOEDriver_Uniform", 1))
    assert (log.data, log.maximise) == ("design", None)


@pytest.fixture
def multirun(tmp_path):
    write(tmp_path / "multirun.yaml", "hydra: {}\n")
    for job in range(12):
        overrides = f"- optim.lr={(job % 4 + 1) / 8}\n- +model={'abc'[job // 4]}\n- data=small\n"
        write(tmp_path / f"{job}/.hydra/overrides.yaml", overrides)
        write(tmp_path / f"{job}/train.log", "")
    return tmp_path


def test_hydras_overrides_are_the_settings(read, multirun):
    with pytest.raises(InputError, match=r"does not keep what a job returns.*metrics\.json"):
        read(multirun)
    for job in range(11):
        write(multirun / f"{job}/metrics.json", {"val": {"merit": job * 7 % 11 + 0.5}, "size": job % 3})
    recording = read(multirun, fitness="val.merit", maximise=True)
    (run,) = recording.runs
    assert (names(recording), run.failed) == (["optim.lr", "model"], 1)
    assert run.fitness[:11].tolist() == [job * 7 % 11 + 0.5 for job in range(11)]
    assert as_stated(multirun).stated.maximise is None
    write(multirun / "optimization_results.yaml", "name: optuna\nbest_value: 10.5\n")
    recording = read(multirun)
    assert (recording.fitness_name, recording.maximise) == ("val.merit", True)


def test_hydra_jobs_that_each_wrote_a_log_stay_runs(read, multirun, frame):
    for job in range(2):
        frame[frame.run == (3, 7)[job]].drop(columns="run").to_csv(multirun / f"{job}/log.csv", index=False)
    assert len(read(multirun, files="runs").runs) == 2


def test_a_ragged_side_file_does_not_stop_a_folder_but_a_damaged_log_does(read, tmp_path):
    recording = read(CASES / "ragged_side_file")
    assert names(recording) == ["width", "depth"]
    assert "space.csv held no log and was skipped." in recording.notes
    shutil.copytree(CASES / "ragged_side_file", tmp_path / "logs")
    write(tmp_path / "logs/more.csv", "trial,width,depth,loss\n0,1,2\n1,2,3\n")
    with pytest.raises(InputError, match=r"more\.csv, line 2 has 3 cells"):
        read(tmp_path / "logs")


def test_cocos_dimensions_without_positions_are_curves(read_all):
    recordings = read_all(CASES / "coco_dims")
    assert [len(recording.variables) for recording in recordings] == [2, 5, 0]
    assert (recordings[2].problem, recordings[2].data) == ("bbob-f1-d10-i1", "curve")
    assert recordings[2].benchmark == {"dimension": 10, "optimum": 79.48, "bbob_function": 1}


def test_ostrichs_runs_are_evaluations(read):
    recording = read(CASES / "ostrich_like.txt")
    (run,) = recording.runs
    assert (recording.fitness_name, recording.maximise) == ("obj.function", False)
    assert (names(recording), run.trials.tolist()) == (["kfast", "kslow"], list(range(1, 31)))


def test_a_tour_that_spills_beyond_the_header(read):
    recording = read(CASES / "ragged_tour.csv")
    assert recording.fitness_name == "Best value"
    assert [variable.kind for variable in recording.variables] == ["permutation"] * 12
    items = recording.variables[0].choices
    assert ",".join(items[int(i)] for i in recording.runs[0].x[0]) == "1,9,8,3,4,6,11,10,5,2,0,7"


def test_search_trajectories_without_a_header(read):
    runs = read(CASES / "stn_without_header").runs
    assert [len(run.x) for run in runs] == [10, 11, 12, 14, 10, 13, 15, 16]
    assert "".join(str(int(bit)) for bit in runs[0].x[0]) == "000011100001010101101000"
    assert runs[0].fitness[0] == 1157


def test_metatraders_passes(read, tmp_path):
    path = CASES / "spreadsheet_passes.xml"
    recording = read(path, maximise=True)
    assert (recording.fitness_name, names(recording), recording.data) == (
        "Result",
        ["Fast", "Slow"],
        "design",
    )
    blank = '<Cell><Data ss:Type="Number">40</Data></Cell>\n<Cell>'
    write(tmp_path / "gap.xml", path.read_text().replace(blank, '<Cell ss:Index="4">', 1))
    assert read(tmp_path / "gap.xml", maximise=True).runs[0].x[0].tolist() == [2, 20]
    write(tmp_path / "cut.xml", path.read_text()[:900])
    with pytest.raises(InputError, match="not whole XML"):
        read(tmp_path / "cut.xml")


@pytest.mark.parametrize(
    ("case", "options", "driver"),
    [("tuner_project", {}, "cells"), ("calibration_db.csv", {"maximise": False}, "parleak")],
)
def test_the_planted_setting_matters_most(case, options, driver):
    assert reportgen.explain(CASES / case, **options).sentences()[1].startswith(f"Why: {driver} mattered")
