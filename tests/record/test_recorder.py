"""The recorder, fed from a loop."""

import signal
import subprocess
import sys
import tempfile

import numpy as np
import pytest

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable
from reportgen.read.sources import read_paths
from reportgen.record.recorder import Recorder


def search(recorder, seed, generations=6, width=2, scale=1.0):
    """Records a shrinking population from one array that it overwrites; returns all positions."""
    x = np.random.default_rng(seed).normal(size=(5, width))
    seen = []
    for _ in range(generations):
        x *= 0.5
        recorder.record(x, scale * (x**2).sum(axis=1))
        seen.append(x.copy())
    return np.vstack(seen)


def test_populations_are_copied_run_by_run(tmp_path):
    with Recorder(tmp_path / "bracket", variables=["a", "b"]) as recorder:
        recorder.new_run()
        first = search(recorder, 0)
        recorder.new_run()
        second = search(recorder, 1, generations=4)
    (recording,) = recorder.recordings()
    assert (recording.algorithm, recording.problem) == ("optimiser", "bracket")
    assert [variable.name for variable in recording.variables] == ["a", "b"]
    assert [(run.number, run.generations) for run in recording.runs] == [(0, 6), (1, 4)]
    np.testing.assert_array_equal(recording.runs[0].x, first)
    np.testing.assert_array_equal(recording.runs[1].x, second)


def test_no_path_means_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    recorder = Recorder()
    assert recorder.path.is_relative_to(tmp_path)
    with pytest.raises(InputError, match="Nothing has been recorded"):
        recorder.recordings()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_script_leaves_its_generations(tmp_path):
    script = (
        "import os, sys; from reportgen.record.recorder import Recorder; recorder = Recorder(sys.argv[1])\n"
        "for step in range(3): recorder.record([[step], [1.5]], [-step, 9])\n"
        "os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGKILL
    assert read_paths([tmp_path], ReadOptions())[0].runs[0].fitness.tolist() == [0, 9, -1, 9, -2, 9]


def test_a_file_cut_anywhere_gives_its_whole_generations(tmp_path):
    recorder = Recorder(tmp_path)
    search(recorder, 0)
    recorder.new_run()
    x = search(recorder, 1)
    path = max(tmp_path.iterdir())
    whole = path.read_bytes()
    lengths = set()
    for size in range(0, len(whole), 53):
        path.write_bytes(whole[:size])
        for run in recorder.recordings()[0].runs[1:]:
            np.testing.assert_array_equal(run.x, x[: len(run.x)])
            lengths.add(len(run.x))
    assert lengths == {5, 10, 15, 20, 25}


def test_running_again_adds_new_runs_only(tmp_path):
    for seed, generations in ((0, 3), (0, 6), (1, 6), (1, 6)):
        search(Recorder(tmp_path), seed, generations)
    (recording,) = Recorder(tmp_path).recordings()
    assert [run.generations for run in recording.runs] == [6, 6]


def test_another_problem_is_not_mixed_in(tmp_path):
    search(Recorder(tmp_path, maximise=False), 0)
    with pytest.raises(InputError, match="the variables x1 and x2"):
        search(Recorder(tmp_path), 1, width=3)
    with pytest.raises(InputError, match="other fitness"):
        search(Recorder(tmp_path), 0, scale=2)
    with pytest.raises(InputError, match="opposite direction"):
        search(Recorder(tmp_path, maximise=True), 1)
    search(Recorder(tmp_path, problem="wider"), 1, width=3)
    assert [len(each.variables) for each in Recorder(tmp_path).recordings()] == [2, 3]


def test_a_forgotten_direction_is_taken_from_the_trend(tmp_path):
    recorder = Recorder(tmp_path)
    search(recorder, 0, scale=-1)
    (recording,) = recorder.recordings()
    assert recording.maximise
    assert any("since it rises" in note for note in recording.notes)
    assert not recorder.recordings(ReadOptions(maximise=False))[0].maximise


def test_declared_variables_dictionaries_failures_and_constraints(tmp_path):
    variables = (
        Variable("rate", low=1e-5, high=1, log=True),
        Variable("metal", "choice", choices=("tin", "iron")),
    )
    recorder = Recorder(tmp_path, variables=variables)
    recorder.record([{"metal": "iron", "rate": 0.1}, {"rate": 0.2}], [2, np.inf], [[1, -5, 2], [0, 0, -1]])
    recorder.record([[0.3, "tin"], [0.4, 1]], [(1,), (0,)])
    (recording,) = recorder.recordings()
    (run,) = recording.runs
    assert recording.variables == variables
    np.testing.assert_array_equal(run.x, [[0.1, 1], [0.2, np.nan], [0.3, 0], [0.4, 1]])
    assert (run.violation.tolist(), run.failed) == ([3, 0, 0, 0], 1)
    with pytest.raises(InputError, match="not among its choices"):
        recorder.record([[0.3, "lead"]], [1])


def test_single_evaluations_are_grouped(tmp_path):
    recorder = Recorder(tmp_path, maximise=False)
    for x in np.random.default_rng(0).random((100, 3)):
        recorder.record(x, x.sum())
    (recording,) = recorder.recordings()
    assert (recording.coverage, recording.runs[0].generations) == ("full", 10)


@pytest.mark.parametrize(
    ("x", "fitness", "message"),
    [
        (np.ones((4, 2)), np.ones(3), "4 solutions"),
        (np.ones((4, 2)), np.ones((4, 2)), "several objectives"),
        (np.ones((4, 3)), np.ones(4), "3 variables"),
        ([], [], "needs a population"),
        ([[1, "tin"]], [1], "choices="),
    ],
)
def test_a_bad_generation_is_refused_and_leaves_the_run_whole(x, fitness, message, tmp_path):
    recorder = Recorder(tmp_path)
    search(recorder, 0)
    with pytest.raises(InputError, match=message):
        recorder.record(x, fitness)
    assert recorder.recordings()[0].runs[0].generations == 6
