"""Columns of lists beside single settings."""

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import InputError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"span": RNG.random(30), "sweep": RNG.random(30), "loss": RNG.random(30)})
RAGGED = [str(RNG.integers(0, 90, 2 + row % 3).tolist()) for row in range(30)]
EVEN = [str(tuple(row)) for row in RNG.random((30, 3)).tolist()]


def names(recording):
    return [variable.name for variable in recording.variables]


@pytest.mark.parametrize(("place", "cells"), [(0, RAGGED), (3, RAGGED), (3, EVEN)])
def test_they_are_left_out_with_a_note(read, place, cells):
    frame = FRAME.copy()
    frame.insert(place, "plies", cells)
    recording = read(frame)
    assert names(recording) == ["span", "sweep"]
    assert any(note.startswith('Column "plies" was left out') for note in recording.notes)


def test_the_notes_remedies_work(read):
    frame = FRAME.assign(plies=RAGGED[:3] * 10)[["span", "sweep", "plies", "loss"]]
    assert read(frame, choices=("plies",)).variables[2].kind == "choice"
    assert len(read(FRAME.assign(plies=EVEN), variables=("span", "plies")).variables) == 4


def test_even_lists_among_the_settings_or_named_as_the_solution_stay(read):
    assert len(read(FRAME.assign(plies=EVEN)[["span", "plies", "loss"]]).variables) == 4
    assert len(read(FRAME.assign(genes=EVEN)).variables) == 5


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (FRAME[["loss"]].assign(plies=RAGGED), {}),
        (FRAME[["loss"]].assign(load=5, plies=RAGGED), {}),
        (FRAME.assign(solution=RAGGED), {}),
        (FRAME.assign(plies=RAGGED), {"variables": ("span", "plies")}),
    ],
)
def test_a_ragged_solution_is_refused(read, frame, options):
    with pytest.raises(InputError, match="has length 2, but others have 4"):
        read(frame, **options)
