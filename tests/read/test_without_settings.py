"""Final results, curves and files of bare numbers, and the tables that only resemble them."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.questions import Question

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
SHIFTS = {"GA": 3.0, "PSO": 0.0, "DE": 6.0}


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    rows = itertools.product(SHIFTS, ["Sphere", "Ackley"], range(1, 9))
    return pd.DataFrame(
        [(name, problem, run, round(SHIFTS[name] + rng.random(), 6)) for name, problem, run in rows],
        columns=["algorithm", "problem", "run", "fitness"],
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame, **options):
        frame.to_csv(tmp_path / "table.csv", **{"index": False} | options)
        return tmp_path / "table.csv"

    return save


def held(recordings):
    assert {(each.data, each.variables) for each in recordings} == {("final_results", ())}
    return {(r.algorithm, r.problem): sorted(run.fitness.item() for run in r.runs) for r in recordings}


def expected(frame, column="fitness"):
    return {pair: sorted(rows[column]) for pair, rows in frame.groupby(["algorithm", "problem"])}


def by_algorithm(frame):
    return frame.pivot(index=["problem", "run"], columns="algorithm", values="fitness").reset_index()


@pytest.mark.parametrize(
    "arrange",
    [
        lambda f: f,
        lambda f: f.sample(frac=1, random_state=0),
        lambda f: f.drop(columns="run"),
        lambda f: f.rename(columns={"algorithm": "name", "problem": "instance", "run": "seed"}),
        lambda f: f.assign(generations=500, time=np.linspace(1, 2, len(f)), x1=f.fitness / 7),
        by_algorithm,
        lambda f: (
            f.pivot(index=["algorithm", "problem"], columns="run", values="fitness")
            .add_prefix("run_")
            .reset_index()
        ),
    ],
)
def test_every_arrangement_of_scores_gives_the_same_runs(scores, arrange, saved, read_all):
    recordings = read_all(saved(arrange(scores)))
    assert held(recordings) == expected(scores)
    assert not any(each.maximise or each.direction_assumed for each in recordings)


@pytest.mark.parametrize("sheet", ["problem", "algorithm"])
def test_a_workbook_has_a_sheet_for_each_problem_or_algorithm(scores, sheet, tmp_path, read_all):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for title, rows in (by_algorithm(scores) if sheet == "problem" else scores).groupby(sheet):
            rows.drop(columns=sheet).to_excel(book, sheet_name=title, index=False)
    assert held(read_all(tmp_path / "book.xlsx")) == expected(scores)


@pytest.mark.parametrize("best", ["min", "max"])
def test_summaries_are_compared_by_their_means_and_show_the_direction(scores, best, saved, read_all):
    summary = scores.groupby(["algorithm", "problem"]).fitness.agg(best=best, mean="mean", std="std")
    summary = summary.round(6).reset_index()
    recordings = read_all(saved(summary))
    assert held(recordings) == expected(summary, "mean")
    assert {(each.maximise, each.direction_assumed) for each in recordings} == {(best == "max", False)}


def test_a_table_from_a_paper_has_a_row_for_each_statistic(saved, read_all):
    rows = [["F1", "Mean", 1.5, 2], [None, "Std", 7, 8], ["F2", "Mean", 3.5, 4], [None, "Std", 9, 6]]
    found = held(read_all(saved(pd.DataFrame(rows, columns=["Function", "Metric", "GWO", "PSO"]))))
    assert found == {("GWO", "F1"): [1.5], ("PSO", "F1"): [2], ("GWO", "F2"): [3.5], ("PSO", "F2"): [4]}


def test_a_size_makes_problems(scores, saved, read_all):
    sized = pd.concat([scores.assign(dimension=size) for size in (10, 30)])
    assert {each.problem for each in read_all(saved(sized))} == {
        f"{name}, dimension {size}" for name in ("Sphere", "Ackley") for size in (10, 30)
    }


def test_scores_without_a_sign_of_direction_are_told_either_way(saved):
    frame = pd.read_csv(CASES / "final_results.csv").query("Function in ('G1', 'G2') and Run < 5")
    said = str(reportgen.explain(saved(frame.replace({"G1": "north", "G2": "south"}))))
    assert "lowest result is most often that of moth (2 of 2 problems), and the highest that of wren" in said
    assert "--maximise" in said and "did best" not in said


@pytest.mark.parametrize(
    "columns",
    [
        {"optimizer": ["adam", "sgd"] * 12, "lr": np.repeat([0.1, 0.01, 0.001], 8), "seed": [0, 0, 1, 1] * 6},
        {"method": np.repeat(["tpe", "random"], 12), "run": [*range(12)] * 2, "lr": np.sin(range(24)) + 2},
        {"n_nodes": [64, 16, 32] * 8},
        {"model": [f"net{n}" for n in range(24)], "depth": [2, 3, 4] * 8},
    ],
)
def test_a_sweep_keeps_its_settings(columns, saved, read_all):
    frame = pd.DataFrame(columns).assign(accuracy=np.random.default_rng(0).random(24))
    assert all(each.variables for each in read_all(saved(frame)))


def test_the_answer_names_the_winner_and_tells_no_search(scores, saved):
    found = reportgen.explain(saved(scores))
    assert "PSO did best" in str(found)
    own = scores[(scores.algorithm == "GA") & (scores.problem == "Ackley")].fitness
    said = " ".join(found.sentences(("GA", "Ackley")))
    assert f"{own.median():.3f}" in said and "ranks second of three" in said
    assert said.count("positions") == 1 and "improv" not in said


def test_means_are_counted_but_not_tested(scores, saved):
    means = scores.groupby(["algorithm", "problem"]).fitness.mean().reset_index()
    said = str(reportgen.explain(saved(means)))
    assert "PSO has the best result on 2 of 2 problems" in said
    assert "too few results" in said and "significant" not in said


FALLING = 100 * 0.8 ** np.arange(20)


def test_a_population_without_positions_gives_its_best(read):
    fitness = np.round(FALLING[:, None] * np.random.default_rng(0).uniform(1, 2, (20, 6)), 6)
    frame = pd.DataFrame({"generation": np.repeat(range(20), 6), "individual": [*range(6)] * 20})
    recording = read(frame.assign(fitness=fitness.ravel()))
    assert recording.data == "curve"
    np.testing.assert_array_equal(recording.runs[0].fitness, fitness.min(axis=1))


def test_what_an_annealer_reports_is_no_setting_but_a_tried_temperature_is(read):
    frame = pd.DataFrame({"iteration": range(20), "temperature": 50 * 0.9 ** np.arange(20), "cost": FALLING})
    assert read(frame).data == "curve"
    tried = read(frame.assign(temperature=np.random.default_rng(0).uniform(20, 90, 20)))
    assert [variable.name for variable in tried.variables] == ["temperature"]


def test_curves_one_after_another_are_runs_or_rivals(saved, read_all):
    frame = pd.DataFrame({"iteration": [*range(20)] * 2, "best_cost": np.r_[FALLING, 2 * FALLING]})
    assert [len(each.runs) for each in read_all(saved(frame))] == [2]
    rivals = read_all(saved(frame.assign(rate=np.repeat([0.1, 0.5], 20))))
    assert [each.algorithm for each in rivals] == ["rate = 0.1", "rate = 0.5"]


@pytest.mark.parametrize(("sign", "column"), [(1, "min"), (-1, "max")])
def test_a_logbooks_mean_shows_which_end_counts(read, sign, column):
    mean = sign * FALLING
    recording = read(
        pd.DataFrame({"gen": range(20), "nevals": 40, "avg": mean, "min": mean - 1, "max": mean + 1})
    )
    assert (recording.fitness_name, recording.maximise) == (column, sign < 0)
    assert recording.data == "curve" and not recording.direction_assumed


@pytest.mark.parametrize("options", [{"header": False}, {"header": False, "sep": " "}, {}, {"index": True}])
@pytest.mark.parametrize("columns", [[FALLING], [range(1, 21), 2 * FALLING, FALLING]])
def test_bare_numbers_that_improve_are_a_curve(columns, options, saved, read):
    frame = pd.DataFrame(dict(enumerate(columns)))
    if options.get("index") and len(columns) > 1:
        frame = frame.drop(columns=0).set_axis([0, 1], axis=1)
    recording = read(saved(frame, **options))
    assert recording.data == "curve" and not recording.maximise
    np.testing.assert_allclose(recording.runs[0].fitness, FALLING)


def test_other_bare_numbers_ask_for_the_fitness(saved, read):
    values = np.random.default_rng(0).random((30, 4))
    path = saved(pd.DataFrame(values), header=False)
    with pytest.raises(Question, match="--fitness") as asked:
        read(path)
    assert asked.value.replies[0].options == {"fitness": "4"}
    recording = read(path, fitness="4")
    np.testing.assert_allclose(np.column_stack([recording.runs[0].x, recording.runs[0].fitness]), values)


def test_a_curve_that_strays_is_judged_as_its_rivals_are(saved, read_all):
    curves = {f"run-{n} - measure": FALLING + n for n in range(5)} | {"odd - measure": FALLING[::-1]}
    recordings = read_all(saved(pd.DataFrame({"Step": range(20)} | curves)))
    assert len(recordings) == 6 and not any(each.maximise for each in recordings)


def test_bare_seconds_are_a_clock_but_even_steps_are_a_setting(saved, read):
    rng = np.random.default_rng(0)
    scores = rng.random(60)
    timed = pd.DataFrame({0: np.cumsum(rng.uniform(1, 3, 60)), 1: scores})
    assert read(saved(timed, header=False)).data == "curve"
    with pytest.raises(Question):
        read(saved(pd.DataFrame({0: np.linspace(0.1, 3, 60), 1: scores}), header=False))


def test_columns_with_unfamiliar_names_beside_a_clock_stay_settings(read):
    tried = np.random.default_rng(0).random((20, 2))
    frame = pd.DataFrame({"iteration": range(20), "chord": tried[:, 0], "twist": tried[:, 1]})
    recording = read(frame.assign(cost=tried.sum(axis=1)))
    assert [variable.name for variable in recording.variables] == ["chord", "twist"]
