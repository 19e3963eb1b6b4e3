"""Importance, fronts and rankings, where the same settings give different results."""

import itertools

import numpy as np
import pandas as pd
import pytest
from meaning.noise import answer, contest, fronts, grids, planted, rates, steering, table, two_aims
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from support import query

import reportgen
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.study_pages import HomePage
from reportgen.numerics.design_means import DesignMeans
from reportgen.pipeline.reading import open_report
from reportgen.store.folder import Folder
from reportgen.topics.attribution import importance
from reportgen.topics.comparison import retests
from reportgen.topics.convergence import trials
from reportgen.topics.fronts import front, rules
from reportgen.topics.fronts.front.noise import is_close


@pytest.mark.parametrize("seed", range(5))
def test_means_and_noise_are_those_of_pandas(seed):
    generator = np.random.default_rng(seed)
    x, values = generator.choice([0.0, -0.0, 1, np.nan], (40, 2)), generator.normal(size=(40, 1))
    designs = DesignMeans(x, values)
    groups = pd.Series(values[:, 0]).groupby(list(np.nan_to_num(x, nan=9).T))
    apart = values[:, 0] - groups.transform("mean")
    assert designs.means[designs.design, 0] == pytest.approx(groups.transform("mean"))
    assert designs.noise() == pytest.approx([((apart**2).sum() / (40 - groups.ngroups)) ** 0.5])
    copied = DesignMeans(np.tile(x, (3, 1)), np.tile(values, (3, 1)))
    assert (copied.counts == designs.counts).all()
    assert not DesignMeans(x, np.nan_to_num(x) + 1 + 1e-15 * values).are_noisy


def test_the_best_tenth_goes_by_designs_and_their_gain_holds_little_luck():
    generator = np.random.default_rng(0)
    true = generator.normal(size=1000)
    values = true.repeat(2) + 2 * generator.normal(size=2000)
    sample = answer(table(true.repeat(2)[:, None], values, data="design"), trials.TOPIC).result.sample
    best = np.argsort(values.reshape(-1, 2).mean(axis=1))[:100]
    assert sample.x[sample.good, 0].tolist() == true[best].tolist()
    assert sample.gain == pytest.approx(true.mean() - true[best].mean(), rel=0.25)


def test_repeats_and_a_noisy_objective_name_the_true_settings_alone():
    for label, held in rates(planted, [0]).items():
        assert set(held) == {"a true" in label}, label


def test_a_small_grid_takes_no_shared_effect_for_evidence():
    held = rates(grids, range(40))
    assert sum(held["small grid: an idle setting is named"]) <= 2
    assert np.mean(held["small grid: a true setting is named"]) >= 0.9


def test_repeats_that_agree_are_evidence_in_the_smallest_grid():
    x = np.array(list(itertools.product([0.0, 1], repeat=2))).repeat(8, axis=0)
    values = x @ [2, 1] + 0.4 * np.random.default_rng(1).normal(size=32)
    assert answer(table(x, values, data="design"), importance.TOPIC).result.weights.named == [0, 1]


def test_uneven_repeats_are_no_search():
    (taken,) = rates(steering, range(20)).values()
    assert sum(taken) <= 1


@pytest.mark.parametrize("runs", [1, 4])
def test_the_front_is_of_the_designs_means(runs):
    generator = np.random.default_rng(0)
    x = np.tile(generator.random((50, 2)), (4, 1))
    values = two_aims(x) + 0.1 * generator.normal(size=(200, 2))
    found = answer(table(x, values, runs), front.TOPIC)
    means = values.reshape(4, 50, 2).mean(axis=0)
    true = means[NonDominatedSorting().do(means, only_non_dominated_front=True)]
    assert np.sort(found.result.joint.values, axis=0) == pytest.approx(np.sort(true, axis=0))
    assert found.findings()[0].noise == pytest.approx((0.1, 0.1), rel=0.2)


def test_only_a_noisy_front_is_called_noisy():
    for label, held in rates(fronts, range(2)).items():
        assert set(held) == {label.startswith("a noisy")}, label


def test_membership_is_uncertain_only_where_designs_are_close():
    costs = np.array([[0, 1], [1, 0], [1.5, 1.5]])
    assert not is_close(costs, np.full((3, 2), 0.1))
    assert is_close(costs, np.full((3, 2), 0.4))


def test_a_noisy_front_says_so_and_checks_no_rule():
    generator = np.random.default_rng(0)

    def noisy(x):
        return two_aims(x) + 0.02 * generator.normal(size=(len(x), 2))

    x = generator.random((200, 2)) * [1, 0.05]
    roles = answer(table(x, noisy(x), function=noisy), rules.TOPIC).findings()[0]
    assert (roles.kind, roles.is_too_noisy, roles.free) == ("observed", True, ())
    x = x[:40].repeat(3, axis=0)
    said = str(reportgen.explain(x, noisy(x), objectives=["cost:min", "mass:min"]))
    assert "noisy, so it is uncertain which designs lie on the front" in " ".join(said.split())


def test_equal_algorithms_with_unequal_luck_have_no_winner():
    held = rates(contest, range(20))
    assert np.mean(held["equal algorithms have no winner, by best values"]) < 0.6
    assert sum(held["equal algorithms have no winner, by fresh evaluations"]) >= 18


def test_a_deterministic_objective_is_called_twice_and_not_retested():
    x = np.random.default_rng(0).random((60, 2))
    found = answer(table(x, x[:, 0], 6, lambda x: x[:, 0]), retests.TOPIC)
    assert (found.result, found.evaluations) == ([], 2)


def _contest(out):
    """The runs of `lucky` end at worse solutions, but stay there long enough to see better values."""
    generator = np.random.default_rng(0)

    def noisy(x):
        return float(x[0] + generator.normal())

    options = {"objective": noisy, "extra_evaluations": 2000}
    for name, level, stay in (("sound", 0, 2), ("lucky", 0.8, 150)):
        x = level + np.broadcast_to(0.1 * generator.random((8, 1, 1, 1)), (8, 1, stay, 1))
        values = x[..., 0] + generator.normal(size=x.shape[:-1])
        reportgen.explain(x, values, algorithm=name, problem="p", maximise=False, out=out, **options)
    with open_report(Folder(out)) as report:
        page = ProblemPage(report, "p")
        return " ".join(page.answer.plain()), page.medians, page.markdown


def test_fresh_evaluations_overturn_a_lucky_lead(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.build_site", lambda *arguments, **options: None)
    said, medians, text = _contest(tmp_path)
    assert "sound did best" in said
    assert medians == pytest.approx({"sound": 0.05, "lucky": 0.85}, abs=0.3)
    assert "the mean of fresh evaluations" in text
    assert len(query(tmp_path, "FROM retests WHERE calls > 0")) == 16


def test_without_the_objective_a_lead_is_called_lucky(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.build_site", lambda *arguments, **options: None)
    generator = np.random.default_rng(0)
    for name, level in (("ahead", 0), ("behind", 3)):
        x = generator.random((6, 1, 5, 1)).repeat(3, axis=2)
        values = level + x[..., 0] + 0.3 * generator.normal(size=x.shape[:-1])
        reportgen.explain(x, values, algorithm=name, problem="p", maximise=False, out=tmp_path)
    with open_report(Folder(tmp_path)) as report:
        assert "this ranking rests on each run's luckiest values" in ProblemPage(report, "p").markdown


def test_every_page_leads_with_the_best_mean(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.build_site", lambda *arguments, **options: None)
    x = np.repeat([0.0, 1, 2], 4).reshape(1, 1, 12, 1)
    for name, level, scatter in (("sound", 2, [-0.1, 0.1, -0.2, 0.2]), ("lucky", 3, [-2, 2, -1, 1])):
        values = level + 5 * x[..., 0] + np.tile(scatter, 3)
        reportgen.explain(x, values, algorithm=name, problem="p", maximise=False, out=tmp_path)
    with open_report(Folder(tmp_path)) as report:
        problem, home = ProblemPage(report, "p"), HomePage(report)
        assert (problem.leader.pair["algorithm"], problem.best_fitness) == ("sound", pytest.approx(2))
        assert "averages fitness 2 over four tests" in " ".join(problem.answer.plain())
        assert "On p, the recommended settings average fitness 2." in " ".join(home.answer.plain())
