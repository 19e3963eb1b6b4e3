"""A small population log, and a short way to read files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_paths


@pytest.fixture
def frame():
    """Two runs of six generations of five solutions, with fitness falling."""
    rng = np.random.default_rng(0)
    generation = np.tile(np.repeat(np.arange(6), 5), 2)
    return pd.DataFrame(
        {
            "run": np.repeat([3, 7], 30),
            "generation": generation,
            "fitness": 1500 * 0.5**generation + rng.random(60),
            "width": rng.normal(size=60),
            "größe": rng.normal(size=60) * 1e6,
        }
    )


@pytest.fixture
def read_all():
    return lambda *paths, **options: read_paths(paths, ReadOptions(**options))


@pytest.fixture
def read(tmp_path, read_all):
    """Reads a path, or a frame, text or bytes saved as log.csv, that holds one pair."""

    def read_one(content, **options):
        path = content if isinstance(content, Path) else tmp_path / "log.csv"
        if isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False)
        elif not isinstance(content, Path):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        (recording,) = read_all(path, **options)
        return recording

    return read_one


@pytest.fixture
def assert_holds():
    """Checks that a recording is exactly the `frame` fixture."""

    def check(recording, frame):
        assert [variable.name.lower() for variable in recording.variables] == ["width", "größe"]
        assert [run.number for run in recording.runs] == [3, 7]
        for run in recording.runs:
            rows = frame[frame.run == run.number]
            np.testing.assert_array_equal(run.x, rows[["width", "größe"]])
            np.testing.assert_array_equal(run.fitness, rows.fitness)
            np.testing.assert_array_equal(run.generation, rows.generation)

    return check


@pytest.fixture
def withstands(read_all):
    """Checks a log whole, and then after each blow, which is a file and its damaged bytes.

    `first` is the first fitness as the log has it. A blow may cost rows, or alter one, but invents no others.
    The check returns how many of the damaged logs were read.
    """

    def fitness(path):
        return np.concatenate([run.fitness for recording in read_all(path) for run in recording.runs])

    def check(path, rows, first, blows):
        whole, survived = fitness(path), 0
        assert (len(whole), whole[0]) == (rows, pytest.approx(first))
        for file, damaged in blows:
            intact = file.read_bytes()
            file.write_bytes(damaged)
            try:
                found = fitness(path)
            except InputError as error:
                assert any(each.name in str(error) for each in (path, *path.rglob("*"))), error
            else:
                assert len(found) <= rows and np.isin(found, whole, invert=True).sum() <= 1
                survived += 1
            file.write_bytes(intact)
        return survived

    return check
