"""Importance within contexts, beside penalties, and on small grids."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
import scipy
from support import ROOT, blemishes, page_text, query

import reportgen
from reportgen.core.runs import Recording, Run
from reportgen.core.variables import Variable
from reportgen.narrate.pair_page import PairPage
from reportgen.numerics.blocked import effect_p
from reportgen.pipeline.reading import open_report
from reportgen.store.folder import Folder
from reportgen.topics.advice import next_search
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.attribution.importance import figures
from reportgen.topics.convergence.trials.penalties import least_penalty
from reportgen.topics.convergence.trials.sample import draw_sample
from reportgen.topics.subject import Subject

CASES = ROOT / "tests" / "fixtures" / "cases"


def columns(frame):
    """The variables and the run of a table whose last column is the fitness."""
    variables, x = [], []
    for name, column in frame.iloc[:, :-1].items():
        if column.dtype.kind in "if":
            variables.append(Variable(name, "integer" if column.dtype.kind == "i" else "real"))
            x.append(column.to_numpy(float))
        else:
            codes, labels = pd.factorize(column.astype(str))
            variables.append(Variable(name, "choice", choices=tuple(labels)))
            x.append(codes.astype(float))
    return tuple(variables), Run(
        0, np.arange(len(frame)) // 4, np.column_stack(x), frame.iloc[:, -1].to_numpy()
    )


def subject_of(frame, **options):
    variables, run = columns(frame)
    known = {"by_trial": True, "is_unordered": True, "settings_known": True}
    return Subject([run], 1, run.generations, variables, **known | options)


def weighed(frame, **options):
    *_, answer = analyse(subject_of(frame, **options), [importance.TOPIC])
    assert not answer.failed
    return answer.findings()[0]


def published(frame, out, monkeypatch, **options):
    variables, run = columns(frame)
    known = {
        "by_trial": True,
        "is_unordered": True,
        "settings_known": True,
        "fitness_name": frame.columns[-1],
    }
    read = Recording("a", "p", variables, (run,), **known | options)
    monkeypatch.setattr("reportgen.api._read", lambda *arguments: [read])
    reportgen.explain("unread.csv", out=out)
    assert not blemishes(out / "site")
    return page_text(out / "site/index.html")


def scatter(rows, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((rows, 3)), columns=["a", "b", "c"])


def test_a_dataset_is_held_fixed(tmp_path, monkeypatch):
    frame = pd.read_csv(CASES / "dataset_column.csv")
    text = published(frame, tmp_path, monkeypatch, maximise=True, contexts=("dataset",))
    standings = {row["variable"]: row["standing"] for row in query(tmp_path, "FROM importance")}
    assert [standings[name] for name in ("dataset", "norm", "layers")] == ["context", "named", "named"]
    assert "named" not in (standings["net"], standings["pool"])
    assert "layers also mattered" in text
    suggested = [row["variable"] for row in query(tmp_path, "FROM next_space")]
    assert "norm" in suggested
    assert "dataset" not in suggested
    with open_report(Folder(tmp_path)) as report:
        page = PairPage(report, ("a", "p"))
        rows, best = page.tables()["best_of_contexts"].rows, page.best_settings
    assert {row["dataset"]: row["fitness"] for row in rows} == dict(frame.groupby("dataset").test_acc.max())
    assert "dataset" not in json.loads(best.json)
    assert best.caption.endswith(f"for dataset = {frame.dataset[frame.test_acc.idxmax()]}")
    assert "The best for each dataset" in text


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_setting_that_goes_with_an_easy_context_gets_no_credit_for_it(scale):
    frame, is_easy = scatter(60), np.arange(60) % 2 == 0
    frame["b"] += 0.7 * is_easy
    frame["task"] = np.where(is_easy, "easy", "hard")
    frame["rows"] = np.where(is_easy, 10, 20)  # never changes within a task
    frame["loss"] = np.where(is_easy, 1, scale) * (frame.a + 0.1 * scatter(60, 1).a) + 50 * ~is_easy
    found = weighed(frame, contexts=("task",))
    assert found.variables == ("a",)
    assert not {"task", "rows"} & {*found.idle, *found.minor}


def test_a_setting_whose_effect_turns_with_the_context_is_not_idle():
    frame = scatter(60).assign(task=["one", "other"] * 30)
    assert weighed(frame.assign(loss=frame.a * ([1, -1] * 30)), contexts=("task",)).variables == ("a",)


def test_a_penalty_is_told_and_the_rest_explained(tmp_path, monkeypatch):
    frame = pd.read_csv(CASES / "penalty_constant.csv")
    text = published(frame, tmp_path, monkeypatch)
    assert f"In {(frame.gap > 0.6).mean():.0%} of the distinct trials, loss is 1,000,000." in text
    assert "exactly in those with gap above 0.6." in text
    standings = {
        row["variable"]: row["standing"] for row in query(tmp_path, "FROM importance ORDER BY share DESC")
    }
    assert next(iter(standings)) == "tilt"
    assert standings["gap"] != "idle"
    assert "failed goes with" not in text
    (gap,) = query(tmp_path, "FROM next_space WHERE variable = 'gap'")
    assert gap["high"] <= 0.6


def test_a_cluster_under_one_end_is_a_penalty_and_that_end_is_no_edge_to_pass():
    frame = scatter(80) + 1
    frame["gain"] = np.where(frame.a < 1.3, -1e5 * (3 - frame.a), frame.b - 2 * frame.a)
    answers = {each.topic: each for each in analyse(subject_of(frame, maximise=True), [next_search.TOPIC])}
    answer, advice = answers[importance.TOPIC], answers[next_search.TOPIC]
    found, others = answer.findings()[0], advice.findings()
    assert (found.penalised.variable, found.penalised.side, found.penalised.is_constant) == (
        "a",
        "below",
        False,
    )
    assert found.variables == ("a", "b")
    assert not any("a" in other.variables for other in others if other.topic == "edges")


def test_where_only_the_penalty_is_known_to_matter_its_variable_is_named():
    frame = scatter(60)
    found = weighed(frame.assign(loss=np.where(frame.a > 0.7, 99, scatter(60, 1).a)))
    assert (found.variables, found.idle, found.penalised.is_left_out) == (("a",), (), False)


def test_penalties_that_fall_at_random_are_given_no_place():
    frame = scatter(60)
    found = weighed(frame.assign(loss=np.where(scatter(60, 1).a > 0.8, 999, frame.b)))
    assert (found.variables, found.penalised.variable) == (("b",), None)


def test_heavy_tails_and_a_choices_own_effect_are_no_penalty():
    generator, frame = np.random.default_rng(0), scatter(60).assign(unit=["W", "W", "mW"] * 20)
    tails = [np.exp(3 * generator.normal(size=60)).round(2) for _ in range(100)]
    for loss in (*tails, (1 + frame.a) * np.where(frame.unit == "W", 1, 1000)):
        subject = subject_of(frame.assign(loss=loss))
        assert least_penalty(draw_sample(subject, next(iter(subject.runs)), False)) is None


def test_a_small_grid_is_explained_by_its_main_effects():
    frame = pd.read_csv(CASES / "small_grid.csv")
    found = weighed(frame, maximise=True)
    gains = np.array([frame.groupby(name).val_accuracy.mean().max() for name in ("depth", "trees")])
    gains -= frame.val_accuracy.mean()
    assert found.variables == ("depth", "trees")
    assert [share.value for share in found.shares] == pytest.approx(gains / gains.sum())
    assert weighed(frame[1:], maximise=True).kind == "few_trials"


def test_a_small_grid_of_noise_seldom_names_anything():
    frame = pd.DataFrame(itertools.product([1, 2, 4], repeat=2), columns=["a", "b"])
    noise = np.random.default_rng(0).normal(size=(60, 9))
    assert sum(bool(weighed(frame.assign(loss=loss)).variables) for loss in noise) <= 6


def test_the_model_decides_among_repeats_of_three_models():
    lines = str(reportgen.explain(CASES / "day_first_dates.csv"))
    assert "Why: model mattered most" in lines and "model = Forest" in lines


def test_uneven_repeats_of_a_grid_give_the_shares_of_least_squares():
    frame = pd.DataFrame([(0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 1), (1, 1)], columns=["a", "b"])
    loss = 3 * frame.a + frame.b + 1e-4 * scatter(7).a
    gains = np.array([3 * frame.a.mean(), frame.b.mean()])
    found = weighed(frame.assign(loss=loss))
    assert [share.value for share in found.shares] == pytest.approx(gains / gains.sum(), abs=1e-3)


def test_two_trials_in_each_context_seldom_name_noise_and_still_name_an_effect():
    false = true = 0
    for seed in range(40):
        generator, task = np.random.default_rng(seed), np.repeat(np.arange(15), 2)
        levels, frame = generator.normal(size=15)[task], scatter(30, 100 + seed).assign(task=task)
        frame["a"] += levels / 4
        loss = 20 * levels + generator.normal(size=30)
        false += bool(weighed(frame.assign(loss=loss), contexts=("task",)).variables)
        if seed < 10:
            true += "b" in weighed(frame.assign(loss=loss + 8 * frame.b), contexts=("task",)).variables
    assert false <= 2 and true >= 8


def test_the_test_within_blocks_is_the_paired_t_test_for_pairs():
    y, x = np.random.default_rng(0).normal(size=20), np.tile([[0.0], [1.0]], (10, 1))
    found = effect_p(x, y, np.arange(20) // 2, np.array([False]), 0, [])
    assert found == pytest.approx(scipy.stats.ttest_rel(y[::2], y[1::2]).pvalue)


def test_the_chart_ends_an_interval_where_the_text_does(tmp_path, monkeypatch):
    text = published(pd.read_csv(CASES / "objectives_agree.csv").iloc[:, :-1], tmp_path, monkeypatch)
    assert query(tmp_path, "FROM importance WHERE variable = 'cells'")[0]["high"] > 1.05
    with open_report(Folder(tmp_path)) as report:
        context = PairPage(report, ("a", "p")).context
        top = context.rows(figures.importance(context).sql)[0]
    assert top["high"] == 1 and f"between {top['low']:.0%} and 100%" in text
