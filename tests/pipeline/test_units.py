"""A page says the same whatever unit the fitness is in, and however far a diverged trial flew."""

import functools
import re

import numpy as np
import pytest
from support import page_text, run_here, write_study

import reportgen

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
UNITS = [2.0**-600, 2.0**-50, 2.0**600]  # powers of two, so that the searches are the same
STUDY = """runs = 5\ngenerations = 20\npopulation = 10\n[[algorithms]]\nkind = "ga"
[[problems]]\nobjective = "own.py:cost"\nvariables = { a = [-1, 2], b = [-1, 2] }
"""
NUMBER = re.compile(r"[−-]?\d[\d,]*+(\.\d+)?+(e[−+-]?\d+)?+(?![%–])")


def words(out):
    """With its shares, and without its other figures."""
    return NUMBER.sub("N", page_text(out / "site" / "index.html"))


def explained(out, change):
    narrowing, centre = np.linspace(2, 0.05, 30)[:, None, None], np.linspace(3, 0, 30)[:, None, None]
    x = np.random.default_rng(1).normal(size=(30, 20, 4)) * narrowing + centre
    reportgen.explain(x, change(x**2 @ [30, 3, 1, 0]), maximise=False, out=out)
    return words(out)


def test_a_studys_page_does_not_depend_on_the_unit(tmp_path):
    def page(unit):
        folder, source = tmp_path / str(unit), f"def cost(x): return {unit} * float(x ** 2 @ [9, 1])"
        run_here(write_study(folder, STUDY, own=source), folder / "out")
        return words(folder / "out")

    plain = page(1)
    assert "What earned the improvement" in plain and "according to a surrogate" not in plain
    for unit in UNITS:
        assert page(unit) == plain


def test_a_logs_page_does_not_depend_on_the_unit(tmp_path):
    plain = explained(tmp_path / "plain", lambda fitness: fitness)
    assert re.search(r"xN \(\d+%\) mattered most", plain)
    for unit in UNITS:
        assert explained(tmp_path / str(unit), functools.partial(np.multiply, unit)) == plain


def test_diverged_trials_read_the_same_however_far_they_flew(tmp_path):
    def page(height):
        def diverge(fitness):
            generator = np.random.default_rng(2)
            fitness.flat[generator.choice(200, 30, replace=False)] = height * generator.uniform(0.5, 1, 30)
            return fitness

        return explained(tmp_path / str(height), diverge)

    near = page(1e12)
    assert "mattered most" in near and page(1e200) == near
    assert page(1.79e308) == page(1e305)  # which count as failed
