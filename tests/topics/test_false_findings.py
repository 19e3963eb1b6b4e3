"""Tables on which attribution could easily say something fluent and wrong."""

import html
import itertools
import re

import numpy as np
import pyarrow as pa
import pytest
from meaning.attribution import KINDS, checks
from support import ROOT

import reportgen
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.narrate.page import FIGURES_TAG
from reportgen.numerics.additive import RIDGES, Additive
from reportgen.numerics.shapley import Orders
from reportgen.topics.attribution.outputs import computed_columns
from reportgen.topics.subject import Subject

CASES = ROOT / "tests" / "fixtures" / "cases"


def page(result):
    """Its text, and its figures."""
    with result._page(None) as own:
        assert not own.missing
        return html.unescape(own.markdown.partition(FIGURES_TAG)[0]).replace("\\", ""), own.figures()


@pytest.mark.parametrize("kind", KINDS)
def test_the_checks_of_meaning_hold(kind):
    assert [name for name, holds in checks(kind, 1).items() if not holds] == []


def test_a_setting_that_alone_decides_the_fitness_is_not_taken_for_its_function():
    x = np.random.default_rng(0).random((100, 3))
    subject = Subject([Run(0, np.zeros(100, int), x, np.exp(x[:, 1]))], 1, 1, numbered(3, "real", None, None))
    assert computed_columns(subject) == []


def test_a_parent_always_moves_before_its_children():
    turns = Orders(200, 5, np.random.default_rng(0), [[3, 1], [1, 0], [3, 4]]).turns
    assert (np.sort(turns) == np.arange(5)).all()
    assert (turns[..., [3, 1, 3]] < turns[..., [1, 0, 4]]).all()


def test_the_additive_models_errors_are_those_of_refitting_without_each_row():
    from sklearn.linear_model import RidgeCV

    generator = np.random.default_rng(0)
    x = np.column_stack([generator.random(40), generator.integers(3, size=40)])
    y = np.sin(4 * x[:, 0]) + x[:, 1] + generator.normal(0, 0.3, 40)
    ours = Additive(x, y, np.array([False, True]), [])
    theirs = RidgeCV(RIDGES[3:], store_cv_results=True).fit(ours._terms(x), y)
    assert np.mean(ours.errors**2) == pytest.approx(theirs.cv_results_.mean(axis=0).min())
    np.testing.assert_allclose(ours.draw(x, 2, generator).mean(axis=0), theirs.predict(ours._terms(x)))


def test_a_sum_seen_along_one_path_has_no_interaction():
    text, _ = page(reportgen.explain(CASES / "separable_path.csv", maximise=False))
    assert "depends on" not in text and "c is best at the lower end of what was tried" in text


def test_a_few_variables_do_not_take_the_credit_of_many():
    result = reportgen.explain(CASES / "many_small_effects.csv.gz", maximise=False)
    (largest,) = result.sql("SELECT max(share) AS share, max(low) AS low FROM importance").to_pylist()
    assert largest["share"] < 0.09 and largest["low"] <= 0.07 and "mattered most" not in page(result)[0]


def test_a_condition_on_a_count_is_told_as_a_range():
    text, _ = page(reportgen.explain(CASES / "nested_shares.csv", maximise=False))
    assert "size_1 applies only with 2 or more stages" in text and "2 or 3" not in text


def test_a_good_range_names_only_values_that_were_tried():
    generator = np.random.default_rng(0)
    size, idle = generator.choice([2, 8, 16, 64], 80), generator.random(80)
    result = reportgen.explain(pa.table({"size": size, "idle": idle, "loss": np.abs(size - 8) ** 0.5}))
    assert set(re.findall(r"have size ([^.]*)\.", page(result)[0])) == {"= 8"}
    assert result.sql("SELECT low, high FROM good_ranges").to_pylist() == [{"low": 8, "high": 8}]


def test_many_long_choices_are_ranked_with_intervals_under_their_whole_labels():
    generator = np.random.default_rng(0)
    worth = {f"{'C(=O)N' * 12}{n}": float(rank) for n, rank in enumerate(generator.permutation(14))}
    ligand, heat = zip(*itertools.product(worth, range(6)), strict=True)
    gained = [
        worth[name] + 0.5 * level + generator.normal(0, 0.1) for name, level in zip(ligand, heat, strict=True)
    ]
    table = pa.table({"ligand": ligand, "heat": heat, "yield": gained})
    figure = page(reportgen.explain(table, fitness="yield", maximise=True))[1]["effect_1"]
    axis = figure.standalone()["layer"][0]["encoding"]["y"]
    assert axis["scale"]["domain"] == sorted(worth, key=worth.get, reverse=True)
    assert (axis["axis"]["labelLimit"], axis["axis"]["labelOverlap"]) == (0, False)
    fitted = [row for row in figure.rows if row["point"] == "fitted"]
    assert len(fitted) == 14 and all(row["low"] < row["drawn"] < row["high"] for row in fitted)


def test_no_share_is_given_that_rests_on_infeasible_mixtures():
    x = np.linspace(1, 0, 8)[None, :, None, None] + np.random.default_rng(0).normal(0, 1e-3, (10, 8, 6, 2))
    rows = x.reshape(-1, 2)
    run, generation, _ = np.indices(x.shape[:3]).reshape(3, -1)
    table = {
        "run": run,
        "generation": generation,
        "a": rows[:, 0],
        "b": rows[:, 1],
        "fitness": rows @ [3, -1],
    }
    table["violation"] = np.maximum(np.abs(rows @ [1, -1]) - 0.003, 0)
    text, figures = page(reportgen.explain(pa.table(table), objective=lambda x: x @ [3, -1], maximise=False))
    section = text.partition("## What earned the improvement")[2].partition("<figure")[0]
    assert "if the constraints are left aside" in section and "%" not in section
    assert "travel" in figures and "credit" not in figures


def test_a_large_move_in_a_minority_of_runs_is_not_denied():
    def valley(x):
        return 100 * (x[..., 0] - x[..., 1]) ** 2 - np.abs(x.sum(axis=-1))

    ends = np.array([1] * 5 + [-0.2] * 5)[:, None, None, None]
    x = ends * np.linspace(0, 1, 8)[:, None, None] + np.random.default_rng(0).normal(0, 1e-3, (10, 8, 6, 2))
    text, figures = page(reportgen.explain(x, valley(x), objective=valley, maximise=False))
    section = text.partition("{ #credit }")[2].partition("<figure")[0]
    assert all(row["travel"] > 0.3 for row in figures["travel"].rows)
    assert "only by changing together" in section and not re.search("moved|raised|lowered", section)
