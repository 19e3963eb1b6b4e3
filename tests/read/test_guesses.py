"""What the readers guess about a table, and the option that overrules each guess."""

import numpy as np
import pytest

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.infer.generations import group_size


def names_of(recording):
    return [variable.name for variable in recording.variables]


def test_bookkeeping_is_not_taken_for_variables(frame, read):
    rng = np.random.default_rng(1)
    extras = {
        "id": rng.permutation(60),
        "parent_id": rng.integers(0, 60, 60),
        "slot": np.tile(range(5), 12),
        "wall_time": rng.random(60),
        "t": np.cumsum(rng.random(60)),
        "when": [f"2025-03-01 10:00:{second:02}" for second in range(60)],
        "tag": [f"job-{number}" for number in rng.permutation(60)],
        "g1": rng.normal(size=60),
        "constraint_stress": rng.normal(size=60),
        "sigma": 0.9**frame.generation,
        "mutation": frame.run / 10,
        "record": frame.groupby("run").fitness.cummin(),
    }
    recording = read(frame.assign(**extras, cure_time=rng.random(60)))
    assert names_of(recording) == ["width", "größe", "cure_time"]
    assert all(f'"{name}"' in " ".join(recording.notes) for name in extras)
    assert names_of(read(frame.assign(**extras), variables=("T", "width"))) == ["t", "width"]


def test_f_among_other_letters_is_not_taken_for_the_fitness(frame, read):
    circuit = frame.rename(columns={"width": "R", "größe": "f", "fitness": "ripple"})
    circuit = circuit[["run", "generation", "R", "f", "ripple"]]
    with pytest.raises(InputError, match="could be the fitness, or a variable"):
        read(circuit)
    assert names_of(read(circuit, fitness="ripple")) == ["R", "f"]
    assert names_of(read(circuit[["run", "generation", "R", "ripple"]].rename(columns={"ripple": "f"}))) == [
        "R"
    ]


def test_an_unknown_column_gets_a_suggestion(frame, read):
    for option in ("ignore", "log", "run"):
        with pytest.raises(InputError, match="Did you mean 'width'"):
            read(frame, **{option: "widht"})


def test_awkward_names_stay_literal(frame, read):
    awkward = ["</script>", "a|b", "*x*{: id=y}", "{{7*7}}", "../up", "a.b[0]"]
    rng = np.random.default_rng(2)
    assert names_of(read(frame.assign(**{name: rng.random(60) for name in awkward})))[2:] == awkward


def test_constraints_are_summed_above_zero(frame, read):
    frame = frame.assign(g1=frame.width, g2=-1.0)
    run = read(frame, constraints=("g1", "g2")).runs[0]
    np.testing.assert_array_equal(run.violation, frame.width[:30].clip(lower=0))
    run = read(frame.assign(feasible=frame.width < 0)).runs[0]
    np.testing.assert_array_equal(run.violation > 0, frame.width[:30] >= 0)


def test_rising_fitness_is_maximised_unless_the_rows_may_be_sorted(frame, read):
    rising = frame.assign(fitness=-frame.fitness)
    assert (read(rising).maximise, read(rising).direction_assumed) == (True, False)
    as_sorted = read(rising.sort_values("fitness")[["fitness", "width"]].reset_index(drop=True))
    assert as_sorted.direction_assumed and as_sorted.is_unordered
    assert read(rising, maximise=True).maximise
    assert "although it plainly rises" in " ".join(read(rising, maximise=False).notes)


def test_a_rise_towards_feasibility_is_not_a_direction(frame, read):
    early = frame.generation < 3
    assert not read(frame.assign(cv=early * 1.0, fitness=frame.fitness.where(~early, 0))).maximise


def test_failures_keep_their_rows_where_they_have_a_position(frame, read):
    frame = frame.astype(object)
    frame.loc[[1, 2, 3], "fitness"] = ["error", np.inf, None]
    frame.loc[3, ["width", "größe"]] = None
    run = read(frame).runs[0]
    assert (run.failed, len(run.x), np.isnan(run.fitness).sum()) == (3, 29, 2)


def test_evaluations_are_grouped_alike_in_every_run(frame, read):
    rows = frame.drop(columns="generation")[:52]
    assert [run.generations for run in read(rows).runs] == [15, 11]
    assert [run.generations for run in read(rows, population=5).runs] == [6, 5]


@pytest.mark.parametrize("rows", [20, 99, 100, 450, 10**6])
def test_there_are_ten_groups_of_at_most_fifty(rows):
    assert min(10, rows // 10) <= group_size(rows) <= min(50, rows // 10)


def test_thin_logs(frame, read):
    best = frame.loc[frame.groupby(["run", "generation"]).fitness.idxmin()]
    assert read(best).coverage == "best-of-generation"
    improvements = read(best.drop(columns="generation").assign(evals=[1, 4, 9, 30, 31, 80] * 2))
    assert improvements.coverage == "improvements"
    assert improvements.runs[1].evaluations.tolist() == [1, 4, 9, 30, 31, 80]
    assert improvements.runs[1].generation.tolist() == [0, 1, 2, 3, 4, 5]
    assert read(best, coverage="full").coverage == "full"


def test_an_iteration_for_each_row_is_an_evaluation(frame, read):
    recording = read(frame.drop(columns="generation").assign(iteration=[*range(30)] * 2))
    assert (recording.coverage, recording.runs[0].generations) == ("full", 10)


def test_a_log_sorted_by_fitness_is_put_back_in_order(frame, read):
    rows = frame[:30].drop(columns=["run", "generation"])
    np.testing.assert_array_equal(read(rows.sort_values("fitness").to_csv()).runs[0].fitness, rows.fitness)


def test_generations_that_start_again_start_a_run(frame, read):
    assert [len(run.x) for run in read(frame.drop(columns="run")).runs] == [30, 30]
    with pytest.raises(InputError, match=r"line 32.*starts again within run 1"):
        read(frame.assign(run=1))
    assert len(read(frame.assign(run=1), restarts="runs").runs) == 2


def test_a_repeated_header_alone_is_ambiguous(frame, read):
    rows = frame.drop(columns=["run", "generation"])
    text = rows[:30].to_csv(index=False) + rows[30:].to_csv(index=False)
    with pytest.raises(InputError, match="--restarts"):
        read(text)
    assert [len(run.x) for run in read(text, restarts="runs").runs] == [30, 30]
    assert [len(run.x) for run in read(text, restarts="ignore").runs] == [60]


def test_runs_with_different_labels_are_not_pooled(frame, read, read_all, tmp_path):
    with pytest.raises(InputError, match=r'"variant".*--algorithm-column'):
        read(frame.assign(variant=np.repeat(["fast", "slow"], 30)))
    found = read_all(tmp_path / "log.csv", algorithm_column="variant")
    assert [(each.algorithm, each.problem) for each in found] == [("fast", "log"), ("slow", "log")]


def test_a_method_that_varies_by_row_is_a_variable(frame, read):
    methods = np.random.default_rng(3).choice(["adam", "sgd", "rms"], 60)
    assert read(frame.assign(optimizer=methods)).variables[2].choices == ("adam", "rms", "sgd")


def test_variables_with_the_names_of_bookkeeping(frame, read):
    rng = np.random.default_rng(5)
    extras = {name: rng.integers(1, 9, 60) for name in ("step", "number", "repeat")}
    rows = frame.drop(columns=["run", "generation"]).assign(**extras, state=rng.choice(["on", "off"], 60))
    assert names_of(read(rows, maximise=False))[2:] == [*extras, "state"]


def test_the_best_so_far_is_not_each_rows_fitness(frame, read):
    rows = frame.assign(best=frame.groupby("run").fitness.cummin()).drop(columns="fitness")
    with pytest.raises(InputError, match="best so far"):
        read(rows)


def test_kinds_and_scales(frame, read):
    rng = np.random.default_rng(4)
    frame = frame.assign(
        on=rng.random(60) < 0.5,
        teeth=rng.integers(8, 12, 60),
        rate=10 ** rng.uniform(-5, 0, 60),
        gap=rng.random(60) * np.where(frame.generation > 3, 1e-9, 1),
    )
    found = {variable.name: variable for variable in read(frame).variables}
    assert [found[name].kind for name in ("width", "on", "teeth")] == ["real", "binary", "integer"]
    assert [name for name, variable in found.items() if variable.log] == ["rate"]
    assert all(variable.low is None for variable in found.values())
    told = read(frame, linear=("rate",), log=("gap",), choices=("teeth",)).variables
    assert [variable.name for variable in told if variable.log] == ["gap"]
    assert told[3].choices == ("8", "9", "10", "11")
    with pytest.raises(InputError, match="no logarithm"):
        read(frame, log=("width",))


def test_bit_strings_keep_their_leading_zeros(read):
    assert read("f,genome\n3,0010\n2,0001\n").runs[0].x.tolist() == [[0, 0, 1, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize("bad", [{"population": 0}, {"format": "cvs"}, {"maximise": "yes"}, {"run": 3}])
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError, match=f"--{next(iter(bad))}"):
        ReadOptions(**bad)
