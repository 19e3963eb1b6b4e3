"""What a table is read as: its kind, each column's role, and the direction."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.questions import Question

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
MEASURED = Path(__file__).parents[3] / "shared" / "measured"


def settings(recording):
    return [variable.name for variable in recording.variables]


def best(recording):
    values = np.concatenate([run.fitness for run in recording.runs])
    return np.nanmax(values) if recording.maximise else np.nanmin(values)


@pytest.mark.parametrize(
    ("case", "value"),
    [("sorted_highest_first", 0.799), ("cost_with_late_penalty", 52.23), ("late_trials_all_higher", 0.4)],
)
def test_the_direction_is_evident(read, case, value):
    recording = read(CASES / f"{case}.csv")
    assert best(recording) == pytest.approx(value, rel=1e-3) and not recording.direction_assumed


def test_there_is_no_best_without_a_direction():
    path = CASES / "direction_unknowable.csv"
    with pytest.raises(reportgen.InputError, match="maximise=True"):
        reportgen.explain(path).best()
    assert reportgen.explain(path, maximise=True).best().fitness == pd.read_csv(path).value.max()


def test_arrays_are_minimised_without_a_trend():
    rng = np.random.default_rng(0)
    x, fitness = rng.random((30, 2)), rng.random(30)
    assert reportgen.explain(x, fitness).best().fitness == fitness.min()


@pytest.mark.parametrize(
    ("case", "options", "chosen", "results"),
    [
        ("simulator_outputs.csv", {}, "drive gap span trim tilt", "lift_N heat_W"),
        ("setting_taken_for_result.csv", {}, "drive gap span trim tilt", "lift_N heat_W"),
        ("rig_replicates.csv", {"fitness": "runtime_ms"}, "gain speed brake", "wobbleScore made_it"),
        ("value_is_the_setting.csv", {}, "knob value device", ""),
        ("choice_named_penalty.csv", {}, "a b c d kind penalty", ""),
        ("lab_rounds", {"fitness": "yield"}, "medium_index heat_index dose_index", ""),
        ("foreign_generation_column.csv", {"fitness": "best_val"}, "x y", ""),
        ("explorer_two_outputs.csv", {"fitness": "Energy"}, "glazing insulation fins", "out:Daylit_%"),
    ],
)
def test_settings_are_told_from_results(read, case, options, chosen, results):
    recording = read(CASES / case, **options)
    assert settings(recording) == chosen.split()
    assert [name.replace(" ", "_") for name in recording.result_names] == results.split()


@pytest.mark.skipif(not MEASURED.exists(), reason="other people's data is not kept here")
def test_a_measured_table_has_six_settings_and_six_results(read):
    recording, table = (
        read(MEASURED / "translation.csv", fitness="dev_bleu"),
        pd.read_csv(MEASURED / "translation.csv"),
    )
    assert [*settings(recording), recording.fitness_name, *recording.result_names] == list(table)
    assert len(recording.variables) == 6
    np.testing.assert_allclose(recording.runs[0].results, table.iloc[:, 7:])


def planted(rng):
    """A grid or a random design with nameless columns, and up to three results before the fitness."""
    count, rows = rng.integers(2, 5), rng.integers(30, 120)
    x = rng.integers(1, 5, (rows, count)) * 0.25 if rng.random() < 0.5 else rng.random((rows, count))
    made = [np.exp(x @ rng.normal(size=count)) * rng.normal(1, 0.01, rows) for _ in range(rng.integers(4))]
    loss = ((x - 0.4) ** 2).sum(axis=1) + rng.normal(0, 0.01, rows)
    chosen, results = ["ara", "bok", "cil", "dun"][:count], ["pol", "qua", "rix"][: len(made)]
    return pd.DataFrame(np.column_stack([x, *made, loss]), columns=[*chosen, *results, "loss"]), chosen


def test_planted_results_are_found_without_their_names(read):
    rng, right, lost = np.random.default_rng(7), 0, 0
    for _ in range(60):
        table, chosen = planted(rng)
        found = settings(read(table))
        right, lost = right + (found == chosen), lost + bool(set(chosen) - set(found))
    assert right >= 54 and lost <= 1


def test_the_share_that_completes_a_mixture_is_a_setting(read):
    shares = np.random.default_rng(1).dirichlet([1, 1, 1], 60)
    table = pd.DataFrame(shares, columns=["sand", "clay", "lime"]).assign(loss=(shares**2) @ [1, 2, 3])
    assert settings(read(table)) == ["sand", "clay", "lime"]


def test_a_dataset_is_a_context(read):
    assert read(CASES / "dataset_column.csv").contexts == ("dataset",)
    assert read(CASES / "dataset_column.csv", context=("net",)).contexts == ("net",)


def test_scores_that_agree_need_no_question_and_others_do(read):
    rng = np.random.default_rng(2)
    accuracy = rng.random(40)
    table = pd.DataFrame({"rate": rng.random(40), "loss": rng.random(40), "val_loss": 1 - accuracy})
    assert read(table.assign(val_accuracy=accuracy)).fitness_name == "val_accuracy"
    with pytest.raises(Question) as asked:
        read(table.assign(val_accuracy=rng.random(40)))
    assert [reply.label for reply in asked.value.replies[:2]] == ["val_accuracy", "val_loss"]
    with pytest.raises(Question, match="runtime_ms"):
        read(CASES / "rig_replicates.csv")


def test_a_setting_called_generations_is_no_clock(read):
    rows = [(size, length, 1 / (size * length)) for length in (50, 100, 200) for size in (10, 20, 40)]
    assert settings(read(pd.DataFrame(rows, columns=["size", "generations", "cost"]))) == [
        "size",
        "generations",
    ]


def test_rounds_are_one_campaign_and_folders_keep_their_numbers(read):
    assert [run.generations for run in read(CASES / "lab_rounds").runs] == [7]
    for run in read(CASES / "numbered_folders").runs:
        own = pd.read_csv(CASES / "numbered_folders" / f"run_{run.number}" / "history.csv")
        np.testing.assert_allclose(run.fitness, own.accuracy)


def test_each_round_keeps_its_own_labels(read):
    recording = read(CASES / "lab_rounds")
    written = pd.concat(map(pd.read_csv, sorted((CASES / "lab_rounds").glob("*.csv")))).medium_index
    assert [recording.variables[0].choices[int(code)] for code in recording.runs[0].x[:, 0]] == list(written)


def test_rows_that_are_still_to_be_run_have_not_failed(read):
    (run,) = read(CASES / "pending_scope.csv", objectives=("yield:max", "purity:max")).runs
    assert (run.failed, len(run.x)) == (
        0,
        (pd.read_csv(CASES / "pending_scope.csv")["yield"] != "PENDING").sum(),
    )


def test_an_order_that_never_changes_is_no_curve(read):
    table = pd.DataFrame({"generation": range(12), "cost": 5.0, "first": 1, "second": 2, "third": 3})
    recording = read(table, permutation=("first", "second", "third"))
    assert (recording.data, len(recording.variables)) == (None, 3)


def test_kinds_of_table(read, read_all):
    assert read(CASES / "final_front_unordered.csv", objectives=("mass:min", "sag:min")).data == "final_set"
    curve = read(CASES / "statistics_and_a_count.csv")
    assert (curve.data, curve.fitness_name, curve.variables) == ("curve", "Cost_min", ())
    curves = read_all(CASES / "chart_export.csv")
    assert {(each.algorithm, each.data, each.fitness_name) for each in curves} == {
        (name, "curve", "eval_gap") for name in ("calm-hill-3", "odd-lake-2", "warm-fox-1")
    }


def test_the_reading_is_a_table_of_the_warehouse():
    found = reportgen.explain(CASES / "rig_replicates.csv", fitness="runtime_ms")
    rows = {row["name"]: (row["role"], row["evidence"]) for row in found.table("log_columns").to_pylist()}
    assert list(rows) == list(pd.read_csv(CASES / "rig_replicates.csv"))
    assert rows["runtime_ms"] == ("fitness", "stated") and rows["gain"] == ("setting", "evident")
    assert rows["made_it"][0] == "result"


@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_lies_on_the_good_side_of_the_mean(read, sign):
    rng = np.random.default_rng(3)
    best = rng.random(8)
    table = pd.DataFrame({"generation": range(8), "best_fitness": best, "avg_fitness": best - sign})
    recording = read(table)
    assert (recording.maximise, recording.direction_assumed) == (sign > 0, False)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_figure_of_merit_goes_with_the_measures_in_it(read, sign):
    rng = np.random.default_rng(4)
    rate, accuracy = rng.random((2, 40))
    merit = sign * (accuracy + 0.2 * rng.random(40))
    recording = read(pd.DataFrame({"rate": rate, "accuracy": accuracy, "composite": merit}))
    assert (recording.fitness_name, recording.maximise) == ("composite", sign > 0)
    assert not recording.direction_assumed


def test_a_column_computed_from_the_fitness_is_never_a_setting_in_silence(read):
    rng = np.random.default_rng(5)
    for computed in (np.exp, np.negative, np.sqrt) * 4:
        table, chosen = planted(rng)
        table.insert(len(chosen), "zed", computed(table.loss - table.loss.min()))
        try:
            assert "zed" not in settings(read(table))
        except Question as asked:
            assert "--variables" in str(asked)


def test_a_choice_after_the_fitness_does_not_turn_the_settings_into_results(read):
    rng = np.random.default_rng(6)
    table = pd.DataFrame(rng.random((40, 3)), columns=["span", "sweep", "loss"])
    assert settings(read(table.assign(foil=rng.choice(["thin", "thick"], 40)))) == ["span", "sweep", "foil"]


@pytest.mark.parametrize(
    ("case", "options", "leader"),
    [
        ("lab_rounds", {"fitness": "yield"}, "medium_index"),
        ("choice_named_penalty.csv", {}, "penalty"),
        ("labels_differ_in_case.csv", {}, "unit"),
        ("simulator_outputs.csv", {}, "drive"),
        ("setting_taken_for_result.csv", {}, "drive"),
    ],
)
def test_what_was_read_as_a_setting_is_found_to_matter(case, options, leader):
    found = reportgen.explain(CASES / case, **options)
    assert (
        found.sql("SELECT variable FROM importance WHERE named ORDER BY share DESC")[0][0].as_py() == leader
    )


def test_a_file_called_a_front_is_not_judged_by_one_of_its_objectives(read, tmp_path):
    width = np.random.default_rng(8).random(30)
    table = pd.DataFrame({"width": width, "cost": width**2, "emissions": 1 - width})
    table.to_csv(tmp_path / "pareto_front.csv", index=False)
    with pytest.raises(Question) as asked:
        read(tmp_path / "pareto_front.csv")
    assert asked.value.proposal.options["objectives"] == ("cost:min", "emissions:min")
