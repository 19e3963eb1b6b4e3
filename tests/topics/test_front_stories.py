"""A front's jumps, its offered designs, what drives its objectives, and how exactly its rules are stated."""

import dataclasses
from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy
from audit import audit
from fronts import false_statements
from meaning import front_stories as stories
from meaning.front_stories import jumps, sampled, table, told, two_metals, two_results, zdt
from support import page_text, query

import reportgen
from reportgen.core.variables import Variable, numbered
from reportgen.numerics.fronts import spanning
from reportgen.numerics.tendencies import agreement, strongest_correlations
from reportgen.problems.own import OwnObjective
from reportgen.topics.fronts import rules

SIZE = Variable("size", "real", 0, 1)


@pytest.mark.parametrize("name", [name for name in stories.FALSE if "slow" not in name])
def test_what_is_not_there_is_not_told(name):
    assert not any(stories.FALSE[name](seed) for seed in range(2000, 2006))


@pytest.mark.parametrize("name", [name for name in stories.TRUE if "slow" not in name])
def test_what_was_planted_is_told(name):
    assert all(stories.TRUE[name](seed) == 1 for seed in range(2000, 2004))


def test_the_gaps_of_zdt3_lie_where_they_are_known_to():
    found = jumps(sampled(partial(zdt, kind=3), 0, sizes=(3000, 3000)))
    edges = np.array(sorted((f.before[0], f.after[0]) for f in found))
    assert edges == pytest.approx(np.array(stories.ZDT3_GAPS), abs=0.004)
    assert {f.variables for f in found} == {("x1",)}


def test_directions_units_and_the_order_of_rows_change_nothing():
    subject, _ = two_metals(0, 1)
    (run,) = subject.runs
    (plain,) = jumps(subject)
    (turned,) = jumps(table(run.x[::-1], -1000 * run.objectives[::-1], subject.variables, maximise=True))
    assert turned.before == pytest.approx(-1000 * np.array(plain.after))
    assert [(c.name, c.before, c.after) for c in turned.changes] == [("metal", 1, 0)]
    design = two_results(0)
    (run,) = design.runs
    assert stories.tendencies(
        table(run.x[::-1], -1000 * run.objectives[::-1], design.variables, "design", True)
    ) == {
        "f1": {"x1": "falls", "x2": "rises"},
        "f2": {"x1": "rises", "x3": "varies"},
    }


def test_a_gap_that_the_objective_can_fill_is_no_jump():
    x = np.concatenate([np.linspace(0, 0.3, 40), np.linspace(0.7, 1, 40)])[:, None]

    def line(x):
        return np.column_stack([x[:, 0], 1 - x[:, 0]])

    subject = table(x, line(x), (SIZE,))
    objective = OwnObjective(line, (SIZE,), vectorised=True, objectives=2)
    assert len(jumps(subject)) == 1 and not jumps(dataclasses.replace(subject, objective=objective))


def test_the_step_between_two_levels_of_a_grid_is_no_jump():
    x = np.array([(level, fine) for level in (0.2, 0.8) for fine in np.linspace(0, 0.1, 30)])
    values = np.column_stack([x.sum(axis=1), 1 - x.sum(axis=1)])
    assert not jumps(table(x, values, numbered(2, "real", 0, 1), "design"))


def test_a_limit_that_binds_from_the_middle_on_is_told_and_one_at_the_end_is_not():
    size = np.linspace(0, 1, 200)
    subject = table(size[:, None], np.column_stack([size, 1 - size]), (SIZE,))
    limits = np.column_stack([np.minimum(size - 0.5, 0), -size])
    runs = [dataclasses.replace(run, constraints=limits, violation=np.zeros(200)) for run in subject.runs]
    (found,) = jumps(dataclasses.replace(subject, runs=runs, constraint_names=("stress", "heat")))
    assert [(c.name, c.after) for c in found.changes] == [("stress", 1)] and not found.is_major
    assert 0.4 < found.before[0] < found.after[0] <= 0.5


def test_a_limit_that_binds_all_along_or_never_is_no_change():
    for limit in (lambda x: 0.3 - x[:, 1], lambda x: x[:, 0] + x[:, 1] - 1.3):
        assert stories.limited(limit, 10) == []


def test_three_objectives_have_jumps_and_drivers():
    x = np.random.default_rng(0).uniform(size=(150, 4))
    x[:, 3] = x[:, 1] > 0.5
    values = np.column_stack([x[:, 0], x[:, 1] + x[:, 3], 2 - x[:, 0] - x[:, 1]])
    subject = table(x, values, (*numbered(3, "real", 0, 1), stories.METAL))
    assert [(f.kind, f.objective, f.variables) for f in jumps(subject)] == [("gap", 1, ("metal",))]
    assert stories.tendencies(subject) == {
        "f1": {"x1": "rises"},
        "f2": {"x2": "rises"},
        "f3": {"x1": "falls", "x2": "falls"},
    }


def test_a_variable_that_turns_back_has_no_trend():
    size = np.linspace(0, 1, 200) ** 3  # so that most designs lie before the turn
    x = np.column_stack([size, 1 - np.abs(size - 0.7)])
    subject = table(x, np.column_stack([size, 1 - size]), (SIZE, Variable("fins", "real", 0, 1)))
    assert [(f.kind, f.variables) for f in told(subject, rules.TOPIC, "trend")] == [("always", ("size",))]


def test_agreement_counts_the_untied_pairs():
    along = np.repeat(np.arange(20.0), 2)
    values = np.round(np.random.default_rng(0).normal(-along, 1.5) / 2)
    signs = np.sign(along - along[:, None]) * np.sign(values - values[:, None])
    assert agreement(along, values, 1) == pytest.approx(-(signs < 0).sum() / (signs != 0).sum())


def test_offered_designs_are_evenly_spaced():
    line = np.column_stack([np.linspace(0, 1, 61), np.linspace(1, 0, 61)])
    assert sorted(spanning(line, [0, 60, 20], 4)) == [10, 30, 40, 50]
    assert spanning(line[:3], [0, 2], 5) == [1]


@pytest.mark.parametrize("seed", [2000, 2001])
def test_stated_rules_hold_in_the_listed_designs(seed):
    false, stated = false_statements(seed)
    assert stated and not false


def test_a_page_tells_the_jump_and_how_exactly_each_rule_holds(tmp_path):
    size, rows = np.linspace(0, 1, 200), np.arange(200)
    is_copper = size > 0.7
    frame = pd.DataFrame(
        {
            "size": size,
            "metal": np.where(is_copper, "copper", "aluminium"),
            "fins": np.where(size < 0.4, 13 + (rows % 14 == 3) - (rows % 14 == 9), 20 + rows // 8),
            "coat": np.where(rows % 20 == 7, "none", "black"),
            "mass": 100 + 100 * size + 200 * is_copper,
            "heat": (1 - size) ** 2,
        }
    )
    result = reportgen.explain(
        frame, objectives=["mass:min", "heat:min"], variables=list(frame)[:4], data="final_set", out=tmp_path
    )
    why = "At mass 169.9 the front jumps to 370.4, where metal changes from aluminium to copper."
    assert why in result.sentences()[1] and "Set a limit on heat" in result.sentences()[3]
    text = page_text(tmp_path / "site/index.html")
    assert "coat is black in 190 of 200 designs" in text and "fins is 12 to 14" in text
    roles = [row["role"] for row in query(tmp_path, "FROM front_designs ORDER BY position")]
    assert len(roles) == 7 and roles[0] == roles[-1] == "end" and "after_jump" in roles
    assert audit(tmp_path)[1] == []


def test_the_strongest_correlation_is_spearmans():
    generator = np.random.default_rng(0)
    x = np.column_stack([generator.integers(5, size=(30, 2)), np.ones(30), np.r_[np.nan, 1:30]])
    y = generator.normal(size=(30, 2)) - np.outer(x[:, 1], [0, 1])
    expected = scipy.stats.spearmanr(x[:, 1], y[:, 1]).statistic
    assert strongest_correlations(x, y) == {1: (1, pytest.approx(expected))}


def test_a_small_front_names_a_correlation_and_keeps_the_other_columns(tmp_path):
    generator = np.random.default_rng(0)
    values = generator.uniform(size=(20, 3))
    frame = pd.DataFrame(
        values / np.linalg.norm(values, axis=1, keepdims=True), columns=["mass", "sag", "cost"]
    )
    frame[["a", "b", "c"]] = generator.uniform(size=(20, 3))
    frame["a"] = 0.7 * frame.a - frame.sag
    frame = frame.assign(radius_mm=generator.uniform(size=20), n_eng=[2, 3] * 10, maker="Acme")
    result = reportgen.explain(
        frame, objectives=["mass:min", "sag:min", "cost:min"], variables=["a", "b", "c"], out=tmp_path
    )
    assert "sag tends to fall with a." in result.sentences()[1]
    (pair,) = query(tmp_path, "FROM pairs")
    assert pair["result_names"] == ["radius_mm", "n_eng"]
    assert '"maker" was not among --variables, and left out.' in pair["notes"]
    text = page_text(tmp_path / "site/index.html")
    assert f"(rank correlation −{-frame.a.corr(frame.sag, method='spearman'):.2f})" in text
    assert "no simple rule" not in text
    html = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    beside = html.partition('class="rg-best"')[2].partition("</table>")[0]
    assert beside.index(">mass<") < beside.index(">sag<") < beside.index(">cost<") < beside.index(">a<")
    assert audit(tmp_path)[1] == []
