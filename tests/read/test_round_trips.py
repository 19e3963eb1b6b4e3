"""Arrays, frames and our own export come back exactly."""

from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_arrays, read_frame

MINIMISE = ReadOptions(maximise=False)
FINITE = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300)
quick = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@quick
@given(
    arrays(float, (6, 3), elements=FINITE), st.sampled_from([(",", "."), (";", ","), ("\t", ","), (" ", ".")])
)
def test_any_floats_survive_any_dialect(read, values, dialect):
    frame = pd.DataFrame(values, columns=["f", "x1", "x2"])
    text = frame.to_csv(index=False, sep=dialect[0], decimal=dialect[1])
    (run,) = read(text, maximise=False, decimal=dialect[1]).runs
    np.testing.assert_array_equal(np.column_stack([run.fitness, run.x]), values)


def test_a_damaged_file_is_read_soundly_or_refused(read, frame):
    clean = frame[3:13].round(2).assign(x="[1, 2]")
    outcomes = Counter()
    marks = st.sampled_from([*',;"\n[]- e#0\0é', "", "nan", "run"])

    def check(damage):
        characters = list(clean.to_csv(index=False))
        for place, character in damage:
            characters[place % len(characters)] = character
        try:
            runs = read("".join(characters)).runs
        except InputError as error:
            assert "log.csv" in str(error)
            outcomes["refused"] += 1
            return
        outcomes["read"] += 1
        for run in runs:
            assert len(run.x) == len(run.fitness) == len(run.generation)
            assert run.generation[0] == 0
            assert set(np.diff(run.generation)) <= {0, 1}

    np.testing.assert_array_equal(read(clean).runs[0].fitness, clean.fitness)
    blows = st.tuples(st.integers(0, 400), marks)
    for most in (1, 6):  # few files survive many blows
        settings(quick, max_examples=150)(given(st.lists(blows, min_size=1, max_size=most))(check))()
    assert min(outcomes["read"], outcomes["refused"]) >= 10


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_our_own_export(ending, tmp_path, frame, read_all):
    wide = np.random.default_rng(0).normal(size=(60, 3)) * [1e-12, 1, 1e15]
    wide[4, 1] = np.nan
    positions = {"F3": wide, "line": wide[:, :1]}
    solutions = pa.table(
        {
            "algorithm": ["GA"] * 120,
            "problem": ["F3"] * 60 + ["line"] * 60,
            **{name: np.tile(frame[name], 2) for name in ("run", "generation", "fitness")},
            "x": pa.array([row for x in positions.values() for row in x.tolist()], from_pandas=True),
            "violation": pa.array([None] * 60 + [0.5] + [0.0] * 59, pa.float64()),
            "evaluations": pa.nulls(120, pa.int64()),
        }
    )
    path = tmp_path / f"solutions.{ending}"
    duckdb.from_arrow(solutions).query("solutions", f"copy solutions to '{path}'")
    first, second = read_all(path)
    assert [(each.algorithm, each.problem) for each in (first, second)] == [("GA", "F3"), ("GA", "line")]
    assert [variable.name for variable in first.variables + second.variables] == ["x1", "x2", "x3", "x1"]
    for recording in (first, second):
        np.testing.assert_array_equal(
            np.vstack([run.x for run in recording.runs]), positions[recording.problem]
        )
        np.testing.assert_array_equal(recording.runs[1].fitness, frame.fitness[30:])
    assert first.runs[0].violation is None
    assert second.runs[0].violation[:2].tolist() == [0.5, 0]


def test_lists_as_numpy_and_deap_print_them(read):
    text = 'fitness,individual\n"(2.5,)","[ 0.5  -1.\n 3. ]"\n"(1.5,)","[np.float64(0.25), null, 1e-3]"\n'
    (run,) = read(text).runs
    np.testing.assert_array_equal(run.x, [[0.5, -1, 3], [0.25, np.nan, 0.001]])
    assert run.fitness.tolist() == [2.5, 1.5]


@pytest.mark.parametrize(
    "convert", [lambda frame: frame, pa.table, lambda frame: frame.set_index(["run", "generation"])]
)
def test_frames(convert, frame, assert_holds):
    (recording,) = read_frame(convert(frame), ReadOptions())
    assert_holds(recording, frame)


def test_arrays_of_each_shape():
    rng = np.random.default_rng(0)
    x, fitness = rng.random((2, 4, 5, 3)).astype(np.float32), rng.random((2, 4, 5))
    (runs,) = read_arrays(x, fitness, MINIMISE, ["a", "b", "c"])
    assert [variable.name for variable in runs.variables] == ["a", "b", "c"]
    assert runs.runs[1].x.dtype == np.float64
    np.testing.assert_array_equal(runs.runs[1].x, x[1].reshape(20, 3))
    (ragged,) = read_arrays([x[0, 0], x[0, 1, :2]], [fitness[0, 0], fitness[0, 1, :2, None]], MINIMISE)
    assert ragged.runs[0].generation.tolist() == [0] * 5 + [1] * 2
    flat = rng.random((40, 3))
    (evaluations,) = read_arrays(flat, fitness.ravel(), MINIMISE)
    assert evaluations.runs[0].generations == 10
    assert not np.shares_memory(evaluations.runs[0].x, flat)


@pytest.mark.parametrize(
    ("x", "fitness", "message"),
    [
        ([], [], "must be shaped"),
        (np.ones((4, 2)), np.ones(3), "4 solutions"),
        (np.ones((4, 2)), np.ones((4, 2)), "several objectives"),
        (np.ones((3, 4, 2)), np.ones((4, 3)), "one length"),
        ([np.ones((2, 2)), np.ones((2, 3))], np.ones((2, 2)), r"x\[1\] has 3 variables"),
        ([["a", "b"]], [1], "real numbers"),
    ],
)
def test_bad_arrays(x, fitness, message):
    with pytest.raises(InputError, match=message):
        read_arrays(x, fitness, MINIMISE)
