"""Where a tool names its own best trial, ours is the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import HalvingGridSearchCV

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.read.parsing.responses import count_inputs
from reportgen.read.sources import read_frame
from reportgen.read.tools.budgets import at_full_budget, on_all_instances

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
optuna.logging.set_verbosity(optuna.logging.ERROR)


def best_row(found):
    (run,) = found.runs
    cost = -run.fitness if found.maximise else run.fitness
    return int(np.nanargmin(cost if run.violation is None else np.where(run.violation > 0, np.inf, cost)))


def best_settings(found):
    values = zip(found.variables, found.runs[0].x[best_row(found)], strict=True)
    return {v.name: v.choices[int(value)] if v.choices else value for v, value in values}


def best(found):
    return found.runs[0].trials[best_row(found)], found.runs[0].fitness[best_row(found)]


def names(found):
    return [variable.name for variable in found.variables]


def says(found, text):
    return any(text in note for note in found.notes)


def test_the_last_round_of_halving_decides(read):
    found = read(CASES / "halving.csv")
    assert best_settings(found) == {"max_depth": 1, "min_samples_leaf": 2}
    assert best(found)[1] == pytest.approx(0.768, abs=5e-4)
    assert len(found.runs[0].x) == 30 and says(found, "estimate")
    assert found.runs[0].x[:3].tolist() == [[1, 1], [1, 2], [1, 4]]


def test_halving_over_a_parameter_agrees_with_scikit_learn():
    x = np.random.default_rng(0).normal(size=(60, 3))
    grid = {"max_depth": [1, 2, 4], "min_samples_leaf": [1, 3, 9]}
    search = HalvingGridSearchCV(
        ExtraTreesRegressor(random_state=0), grid, resource="n_estimators", max_resources=9, cv=2
    ).fit(x, x.sum(axis=1))
    (found,) = read_frame(search, ReadOptions())
    assert best_settings(found) == {name: search.best_params_[name] for name in grid}
    assert best(found)[1] == search.best_score_


def test_an_estimate_never_passes_the_best_full_result():
    rng = np.random.default_rng(0)
    for _ in range(50):
        curves = [dict(enumerate(rng.normal(size=length))) for length in (3, 3, *rng.integers(1, 3, 8))]
        scores = at_full_budget(curves, maximise=True)
        assert scores[:2] == [curves[0][2], curves[1][2]] and max(scores[2:]) < max(scores[:2])
        negated = [{at: -value for at, value in curve.items()} for curve in curves]
        assert at_full_budget(negated, maximise=False) == [-score for score in scores]


def test_smac_compares_on_shared_instances(read):
    found = read(CASES / "smac_instances")
    assert best(found) == (22, pytest.approx(2.007, abs=5e-4))
    assert not says(found, "own incumbent")
    # Its three instances cost 1, 2 and 3 times as much, so each mean is known.
    first = json.loads((CASES / "smac_instances" / "runhistory.json").read_text())["data"]
    truth = {call["config_id"]: 2 * call["cost"] / (int(call["instance"][-1]) + 1) for call in first}
    np.testing.assert_allclose(found.runs[0].fitness, [truth[n] for n in found.runs[0].trials], rtol=1e-3)


def test_signed_costs_are_shifted_and_unshared_ones_unknown():
    assert on_all_instances([{"a": -1, "b": 5}, {"a": 0}, {"c": -9}]) == [2, 3, None]


def test_another_incumbent_is_named(read, tmp_path):
    shutil.copytree(CASES / "smac_instances", tmp_path / "smac")
    (tmp_path / "smac" / "intensifier.json").write_text('{"incumbent_ids": [5]}')
    assert says(read(tmp_path / "smac"), "own incumbent is configuration 5")


def test_rays_stopped_trials_are_compared_at_equal_steps(read):
    found = read(CASES / "ray_asha")
    assert found.runs[0].trials.tolist() == list(range(30))
    assert best(found) == (14, pytest.approx(0.1236, abs=1e-4))
    # The other case has the same trials, without the 1 / iteration that each loss here includes.
    np.testing.assert_allclose(found.runs[0].fitness, read(CASES / "ray_retried").runs[0].fitness + 1 / 9)


def write_ray(folder, curves, settings=lambda curve: {}):
    for number, curve in enumerate(curves):
        (trial := folder / f"fit_ab12c_{number:05d}_{number}_").mkdir()
        (trial / "params.json").write_text(json.dumps({"rate": number / 7, **settings(curve)}))
        lines = [
            {"loss": loss, "training_iteration": step, "done": False, "date": "2026-03-01_09-00-10"}
            for step, loss in enumerate(curve, 1)
        ]
        (trial / "result.json").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return sorted(folder.iterdir())


@pytest.mark.parametrize(
    ("curves", "settings"),
    [
        ([[3, 2, 1], [4, 3, 2], [8], [9]], lambda curve: {"epochs": len(curve)}),
        ([[3, 2, 1], [4, 3, 2], *[[8]] * 9, [0.5]], lambda curve: {}),
    ],
)
def test_rays_last_results_stand_if_length_is_a_setting_or_a_short_trial_wins(
    read, tmp_path, curves, settings
):
    write_ray(tmp_path, curves, settings)
    assert read(tmp_path).runs[0].fitness.tolist() == [curve[-1] for curve in curves]


def test_a_retried_ray_trial_counts(read):
    found = read(CASES / "ray_retried")
    assert best(found) == (14, pytest.approx(0.0125, abs=1e-4)) and not found.runs[0].failed


def test_ray_trials_fail_unless_they_report_afterwards(read, tmp_path):
    trials = write_ray(tmp_path, [[1], [2], [], [4], [], [6]])
    for trial, second in zip(trials, ("05", "15", "05"), strict=False):
        (trial / "error.txt").write_text(
            f"Failure # 1 (occurred at 2026-03-01_09-00-{second})\nworker died\n"
        )
    (run,) = read(tmp_path).runs
    np.testing.assert_array_equal(run.fitness, [1, np.nan, np.nan, 4, 6])
    assert (run.trials.tolist(), run.failed) == ([0, 1, 2, 3, 5], 2)


def test_rays_table_is_in_the_order_of_starting(read):
    spent = np.array([90, 10, 30, 10])
    table = {"loss": [1, 4, 2, 3], "config/rate": [0.1, 0.4, 0.2, 0.3], "training_iteration": spent // 10}
    found = read(pd.DataFrame(table).assign(time_total_s=spent, timestamp=1772355600 + np.arange(4) + spent))
    assert found.runs[0].fitness.tolist() == table["loss"] and says(found, "experiment's folder")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["database", "table", "recorder"])
def test_an_optuna_trial_that_set_no_constraint_is_feasible(read, tmp_path, form):
    source = Path(shutil.copy(CASES / "optuna_conditional_constraint.db", tmp_path))
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{source}")
    if form == "table":
        source = study.trials_dataframe()
    elif form == "recorder":
        reportgen.Recorder(source := tmp_path / "recorded").optuna()(study, study.trials[-1])
    found = read(source, maximise=False)
    assert best(found)[0] == study.best_trial.number == 37
    assert (found.runs[0].violation > 0).tolist() == [
        any(value > 0 for value in trial.constraints.values()) for trial in study.trials
    ]


def test_mlflows_parent_run_is_no_trial(read):
    found = read(CASES / "mlflow_parent.csv")
    assert (len(found.runs[0].x), best_row(found) + 1) == (40, 19)


def test_mlflows_folds_are_no_trials(read):
    rows = [{"run_id": f"t{n}", "params.rate": n / 7, "metrics.loss": n + 1.0} for n in range(5)]
    rows += [
        {"run_id": f"f{n}{k}", "params.fold": k, "metrics.loss": k / 9, "tags.mlflow.parentRunId": f"t{n}"}
        for n in range(5)
        for k in range(3)
    ]
    found = read(pd.DataFrame(rows))
    assert (names(found), found.runs[0].fitness.tolist()) == (["rate"], [1, 2, 3, 4, 5])


def test_mlflows_escaped_signs(read):
    scores = pd.read_csv(CASES / "mlflow_page_negative_metric.csv")["score"].str.lstrip("'").astype(float)
    found = read(CASES / "mlflow_page_negative_metric.csv", maximise=True)
    np.testing.assert_allclose(found.runs[0].fitness, scores[::-1])


@pytest.mark.parametrize(
    ("name", "driver"), [("nevergrad_nan.json", "damping"), ("tune_results.ndjson", "lr0")]
)
def test_stand_ins_for_failures_are_failures(read, name, driver):
    assert read(CASES / name).runs[0].failed == 7
    shares = reportgen.explain(CASES / name).table("importance").to_pandas().set_index("variable")["share"]
    assert shares[driver] > 0.9


def test_nevergrads_options_have_conditional_children(read):
    found = read(CASES / "nevergrad_nested.json")
    x = pd.DataFrame(found.runs[0].x, columns=names(found))
    assert set(x) == {"gap", "m", "m.w", "m.h"} and found.variables[names(found).index("m")].choices == (
        "a",
        "b",
    )
    assert (x["m.w"].notna() == (x["m"] == 0)).all() and (x["m.h"].notna() == (x["m"] == 1)).all()


@pytest.mark.parametrize("fitness", ["weight", "strain", "sag"])
def test_dakotas_responses_are_found_from_any_of_them(read, fitness):
    found = read(CASES / "dakota_three_responses.dat", fitness=fitness, maximise=False)
    assert names(found) == ["bore", "wall", "reach", "load"]


def test_outputs_are_told_from_inputs_in_samples_but_never_invented():
    rng = np.random.default_rng(0)
    for _ in range(40):
        x = rng.random((60, 4))
        assert count_inputs(np.column_stack([x, x @ [1, 2, 3, 1], x[:, 0] ** 2])) == 4
        mixed = np.column_stack([rng.integers(0, 3, (60, 2)), x[:, :2]])
        for inputs in (x, mixed, mixed[:, ::-1], np.cumsum(x - 0.3, axis=0)):
            assert count_inputs(inputs) == 4


def test_dakotas_equality_holds_at_the_best(read):
    found = read(CASES / "dakota_equality.dat")
    assert best_settings(found) == pytest.approx({"span": 0.5, "chord": 0.5}, abs=0.03)


@pytest.mark.parametrize("name", ["dakota_residual.dat", "dakota_residuals.dat"])
def test_dakotas_residuals_are_squared(read, name):
    terms = pd.read_csv(CASES / name, sep=" ").filter(like="least_sq")
    found = read(CASES / name)
    np.testing.assert_allclose(found.runs[0].fitness, (terms**2).sum(axis=1))
    assert not found.maximise and names(found) == ["span", "chord"]


def test_shrunken_bounds_are_widened_to_hold_the_trials(read):
    found = read(CASES / "bayes_opt_shrunk.json")
    for variable, values in zip(found.variables, found.runs[0].x.T, strict=True):
        assert variable.low <= values.min() and values.max() <= variable.high


def test_a_whole_start_point_leaves_a_hyperopt_real_a_real():
    class Trials:
        losses = None
        trials = tuple(
            {"tid": n, "state": 2, "misc": {"vals": {"rate": [rate]}}, "result": {"status": "ok", "loss": n}}
            for n, rate in enumerate([1, 0.5, 0.25, 0.75])
        )

    (found,) = read_frame(Trials(), ReadOptions())
    assert found.variables[0].kind == "real"


def test_a_sweeps_agent_is_no_setting(read):
    rate = np.random.default_rng(0).random(12)
    table = {"Name": [f"owl-{n}" for n in range(12)], "Agent": ["k3x", "p9q"] * 6, "State": "finished"}
    table |= {"Created": [f"2026-03-01T09:{n:02d}:00.000Z" for n in range(12)], "rate": rate, "loss": rate**2}
    assert names(read(pd.DataFrame(table))) == ["rate"]
