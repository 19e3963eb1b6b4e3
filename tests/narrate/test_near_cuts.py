import re

import numpy as np
import pytest
from support import page_text

import reportgen
from reportgen.topics.trajectory.learning.curves import Curves, pace


def page_of(folder, x, fitness, **options):
    reportgen.explain(x, fitness, problem="p", algorithm="a", maximise=False, out=folder, **options)
    return page_text(folder / "site" / "pairs" / "p" / "a.html")


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.74, 0.76])
def test_credit_reads_alike_on_either_side_of_its_cut(tmp_path, share):
    weights = np.array([share / 2] * 2 + [(1 - share) / 3] * 3)
    x = np.linspace(1, 0, 8)[None, :, None, None] + np.random.default_rng(0).normal(0, 1e-4, (10, 8, 6, 5))
    text = page_of(tmp_path, x, x @ weights, objective=lambda row: row @ weights)
    assert re.search(rf"Changing only [^.]* gives {share:.0%} of the total improvement", text)
    section = text.partition("What earned the improvement")[2]
    assert "earned most" not in section and "No small set" not in section


@pytest.mark.slow
def test_whole_numbers_are_settled_or_contested(tmp_path):
    x = np.random.default_rng(0).integers(1, 4, (5, 6, 8, 7)) + np.arange(6)[::-1, None, None]
    x[:, -1, 0] = [[0, 0, 0, 0, 0, run, 4 - run] for run in range(5)]
    text = page_of(tmp_path, x, x.sum(axis=-1))
    assert "All agree on 5 of the 7 variables. They differ in variables 6 and 7." in text


def test_a_lone_spike_is_no_peak_of_learning():
    overall, hill = np.minimum(np.arange(40.0), 30), np.exp(-(((np.arange(40) - 6) / 3) ** 2)) / 9 + 1e-3
    spiked = np.where(np.arange(40) == 20, 1, hill)
    peaks = [pace(Curves(overall, local, overall, overall, 0 * overall)).peak for local in (hill, spiked)]
    assert peaks == [(6, 6), None]
