"""Declared variables, and folders from the first release."""

from pathlib import Path

import numpy as np
import pytest

from reportgen import Recorder, Variable, explain
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_paths


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (Variable("a", low=0, log=True), "no logarithm"),
        (Variable("a", "float"), "unknown kind"),
        (Variable("a", low=2, high=1), "Swap"),
        (Variable("a", low="0"), "Give a number"),
        (Variable("a", "choice", choices=(1, 1)), "each once"),
    ],
)
def test_odd_variables_are_refused(variable, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Recorder(tmp_path, variables=[variable])


@pytest.mark.slow
def test_numeric_choices_reach_the_objective_as_numbers(tmp_path):
    recorder = Recorder(tmp_path, variables=["a", Variable("bolt", "choice", choices=(6, 8, 10))])
    rng, seen = np.random.default_rng(1), set()
    for scale in range(8, 0, -1):
        x = np.c_[rng.random(10) * scale, rng.choice([6, 8, 10], 10)]
        recorder.record(x, x.sum(axis=1))
    explain(recorder, objective=lambda x: seen.add(x[1]) or x[0] + x[1])
    assert seen and seen <= {6, 8, 10}


def test_a_released_recorders_folder_opens_whole():
    (recording,) = read_paths([Path(__file__).parent / "released"], ReadOptions())
    assert recording.variables == (Variable("a", low=0, high=9), Variable("b", "choice", choices=("6", "8")))
    (run,) = recording.runs
    assert run.x.tolist() == [[3, 0], [4, 1], [1, 0], [2, 1]]
    assert (run.fitness.tolist(), run.violation.tolist()) == ([9, 12, 7, 10], [0, 1, 0, 1])
