"""'No effect' is said only where a large one is ruled out, and the replay that measures it."""

import itertools

import numpy as np
import pandas as pd
import pytest
from replay import effects, studies
from replay.tables import Source, all_of, table_of
from table_effects import subject_of

import reportgen
from reportgen.numerics.anova_process import Fitter, Space
from reportgen.numerics.ruling_out import LeftOut
from reportgen.numerics.selection import Selection, Warp
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance


def said(x, cost):
    *_, answer = analyse(subject_of(x, cost), [importance.TOPIC])
    return answer.findings()[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_bound_sees_an_effect_that_is_all_interaction(seed):
    """Of the variance of 2a + 2ab, with both uniform about 0, b has a part in a quarter."""
    generator = np.random.default_rng(seed)
    x = generator.random((100, 3))
    a, b = 2 * x[:, 0] - 1, 2 * x[:, 1] - 1
    cost = 2 * a + 2 * a * b
    warp = Warp.of(cost, np.inf)
    process = Fitter(Space(np.zeros(3, bool), np.zeros(3, bool)), x).fit(warp(cost), [0])
    bounds = LeftOut(Selection(process, warp, ()), x[:48], cost.std())
    assert bounds.possible_share(2) < 0.15 < bounds.possible_share(1) < 0.45


def test_more_trials_turn_too_few_into_no_effect():
    generator = np.random.default_rng(0)
    x = generator.random((150, 3))
    cost = 4 * x[:, 0] + generator.normal(0, 0.5, 150)
    few, many = said(x[:20], cost[:20]), said(x, cost)
    assert (few.variables, few.idle, few.untold) == (("x1",), (), ("x2", "x3"))
    assert 20 < few.trials_to_tell <= 200
    assert (many.variables, many.idle, many.untold) == (("x1",), ("x2", "x3"), ())


def test_the_page_says_how_many_trials_would_tell():
    generator = np.random.default_rng(0)
    log = pd.DataFrame(generator.random((150, 3)), columns=["a", "b", "c"])
    log["loss"] = 4 * log.a + generator.normal(0, 0.5, 150)
    with reportgen.explain(log[:20])._page(None) as page:
        text = page.markdown
    assert "too few trials to tell the effect of b and c. About" in text and "No effect" not in text


@pytest.fixture
def table(tmp_path, monkeypatch):
    for module in (studies, effects):
        monkeypatch.setattr(module, "CACHE", tmp_path)
    frame = pd.DataFrame(itertools.product("pqr", [1, 2, 4, 8], range(8)), columns=["kind", "size", "spare"])
    frame["score"] = frame["size"] + 4.0 * (frame.kind == "q")
    twice = pd.concat([frame.assign(score=frame.score + error) for error in (-0.1, 0.1)])
    return table_of(
        Source("grid", "score", True, {"kind": "choice"} | all_of("levels", "size", "spare")), twice
    )


def test_a_table_averages_repeats_and_finds_the_nearest_row(table):
    row = table.nearest({"kind": "q", "size": 7, "spare": 0.2})
    assert list(table.designs.iloc[row]) == ["q", 8, 0] and table.truth[row] == pytest.approx(12)
    assert table.within({"kind": ["p"], "size": (1.5, 4)}).sum() == 2 * 8


def test_a_settings_worth_is_its_share_of_a_sums_variance(table):
    size, kind = np.var([1, 2, 4, 8]), np.var([0, 4, 0])
    worth = effects.worth(table)
    assert worth["size"] > worth["kind"] > kind / (size + kind) - 0.05 and abs(worth["spare"]) < 0.02


@pytest.mark.parametrize("sampler", studies.SAMPLERS)
def test_a_study_is_carried_on_within_a_space(table, sampler):
    first, space = studies.draw(table, sampler, 20, 0, idle=2), {"kind": ["q"], "size": (2, 8)}
    more, again = (studies.draw(table, sampler, 15, 0, space, first) for _ in range(2))
    assert more.first(20).frame().equals(first.frame()) and more.frame().equals(again.frame())
    assert len(more) == 35 and table.within(space)[more.rows[20:]].all()
    np.testing.assert_allclose(np.abs(more.fitness - table.truth[more.rows]), 0.1)
