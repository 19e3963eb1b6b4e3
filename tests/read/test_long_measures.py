"""Tables with a row for each run and measure, and columns of runs under any name."""

import itertools

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import InputError
from reportgen.core.questions import Question

KEYS = ["Algorithm", "Instance", "ExecutionId"]


@pytest.fixture
def wide():
    frame = pd.DataFrame(
        itertools.product(["wren", "moth", "newt"], ["north", "south"], range(8)), columns=KEYS
    )
    rng = np.random.default_rng(0)
    return frame.assign(**{name: rng.random(len(frame)).round(6) for name in ("SP", "HV", "IGD")})


@pytest.fixture
def read_table(tmp_path, read_all):
    def read(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_all(tmp_path / "table.csv", **options)

    return read


def long(wide, naming="MetricName", value="MetricValue"):
    return wide.melt(KEYS, var_name=naming, value_name=value)


def assert_holds(recordings, wide, measure):
    assert {(each.data, each.fitness_name) for each in recordings} == {("final_results", measure)}
    found = {(r.algorithm, r.problem): sorted(run.fitness.item() for run in r.runs) for r in recordings}
    assert found == {pair: sorted(rows[measure]) for pair, rows in wide.groupby(KEYS[:2])}


@pytest.mark.parametrize("naming", ["MetricName", "metric", "indicator", "measure", "tag", "key"])
def test_the_user_is_asked_which_measure_counts(wide, naming, read_table):
    with pytest.raises(Question) as asked:
        read_table(long(wide, naming, "value"))
    assert [reply.options for reply in asked.value.replies[:2]] == [{"fitness": "HV"}, {"fitness": "IGD"}]


def test_the_column_of_all_values_is_no_fitness(wide, read_table):
    with pytest.raises(Question, match="several measures"):
        read_table(long(wide), fitness="MetricValue")


@pytest.mark.parametrize(("measure", "maximise"), [("HV", True), ("IGD", False)])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda f: f,
        lambda f: f.sample(frac=1, random_state=0),
        lambda f: pd.concat([f, f.head(1).assign(MetricName=None)]),
        lambda f: f.drop(columns="ExecutionId"),
        lambda f: f.assign(id=range(len(f)), timestamp=np.arange(len(f)) + 0.5, unit=f.MetricName + "s"),
    ],
)
def test_a_measure_has_its_own_values_and_direction(wide, arrange, measure, maximise, read_table):
    recordings = read_table(arrange(long(wide)), fitness=measure)
    assert_holds(recordings, wide, measure)
    assert {(each.maximise, each.direction_assumed) for each in recordings} == {(maximise, False)}


def test_a_lone_measure_names_the_fitness(wide, read_table):
    recordings = read_table(long(wide).query("MetricName == 'HV'"))
    assert_holds(recordings, wide, "HV")
    assert all(each.maximise and not each.direction_assumed for each in recordings)


def test_a_boosters_metric_does_not_name_one_of_several_scores(read):
    rate, auc = np.random.default_rng(0).random((2, 30))
    frame = pd.DataFrame({"learning_rate": rate, "metric": "auc", "val_auc": auc, "score": 1 - auc})
    assert read(frame).fitness_name == "score"


def test_a_models_metric_stays_a_setting(read):
    frame = pd.DataFrame(itertools.product(["euclidean", "cosine"], range(1, 9)), columns=["metric", "k"])
    recording = read(frame.assign(score=np.random.default_rng(0).random(16)))
    assert [variable.name for variable in recording.variables] == ["metric", "k"]


@pytest.mark.parametrize("run", ["ExecutionId", "exec", "sample", "repetition", "Lauf"])
def test_runs_may_have_any_name(wide, run, read_table):
    assert_holds(read_table(wide[[*KEYS, "HV"]].rename(columns={"ExecutionId": run})), wide, "HV")


def test_a_count_that_the_scores_follow_is_a_setting(wide, read_table):
    swept = (
        wide[KEYS].assign(HV=wide.HV - (wide.ExecutionId - 4) ** 2).rename(columns={"ExecutionId": "elites"})
    )
    assert all(each.data != "final_results" for each in read_table(swept))


def test_a_refusal_names_the_flag_for_final_results(wide, read_table):
    with pytest.raises(InputError, match="--data final_results"):
        read_table(wide[["HV"]].rename(columns={"HV": "fitness"}))
