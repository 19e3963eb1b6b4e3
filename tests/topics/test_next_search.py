"""The next space and the next trials, and each snippet in the tool that it is written for."""

import html
import itertools
import json
import re

import numpy as np
import optuna
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meaning.next_search import advice
from replay.next_space import expected_gain
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectPercentile
from sklearn.model_selection import ParameterSampler, RandomizedSearchCV
from support import ROOT, blemishes, page_text, query

import reportgen
from reportgen.core.grids import on_grid
from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.topics.advice import next_search
from reportgen.topics.advice.next_search.domains import Domain
from reportgen.topics.advice.next_search.extents import whole
from reportgen.topics.advice.next_search.natural_limits import beyond
from reportgen.topics.analysis import analyse
from reportgen.topics.subject import Subject

CASES = ROOT / "tests" / "fixtures" / "cases"


def advised(variables, x, cost):
    """The space by variable, the next trials, and the findings by topic."""
    run = Run(0, np.arange(len(x)) // 10, np.array(x, float), np.array(cost, float))
    known = {"by_trial": True, "settings_known": True, "data": "design"}
    *_, answer = analyse(Subject([run], 1, run.generations, tuple(variables), **known), [next_search.TOPIC])
    space, trials = (list(table.rows) for table in answer.tables())
    findings = {found.topic: found for found in answer.findings()}
    return {row["variable"]: row for row in space}, np.array([row["x"] for row in trials], float), findings


def blocks(out):
    source = (out / "site" / "index.html").read_text().partition('id="next"')[2].partition("<h2")[0]
    return [html.unescape(code) for code in re.findall(r'class="rg-copy"><code>(.*?)</code>', source, re.S)]


def test_the_space_holds_a_known_optimum_and_the_trials_come_near_it():
    x = np.random.default_rng(0).random((60, 3))
    variables = [Variable(name, low=0, high=1) for name in ("a", "b", "idle")]
    space, trials, found = advised(variables, x, (x[:, 0] - 0.3) ** 2 + (x[:, 1] - 0.6) ** 2)
    for name, best in (("a", 0.3), ("b", 0.6)):
        assert best - 0.3 < space[name]["low"] < best < space[name]["high"] < best + 0.3
    assert space["idle"]["high"] - space["idle"]["low"] > 0.7
    assert len(np.unique(trials, axis=0)) == 5 and np.abs(trials[:, :2] - [0.3, 0.6]).max() < 0.15
    assert "edges" not in found


def test_a_choice_is_dropped_only_after_a_fair_trial():
    generator = np.random.default_rng(1)
    rate = np.r_[generator.uniform(0, 1, 60), generator.uniform(0.9, 1, 4)]
    kind = np.r_[np.arange(60) % 2, [2] * 4]
    variables = [Variable("rate"), Variable("kind", "choice", choices=("adam", "poor", "sgd", "untried"))]
    space, *_ = advised(variables, np.c_[rate, kind], 4 * (rate - 0.3) ** 2 + (kind > 0))
    assert space["kind"]["choices"] == ["adam", "sgd", "untried"]


def test_the_next_trials_keep_away_from_failures():
    x = np.random.default_rng(2).random((80, 2)) + 1
    cost = np.where(x[:, 0] > 1.7, np.nan, (x[:, 1] - 1.5) ** 2 - x[:, 0])
    _, trials, found = advised([Variable("a"), Variable("b")], x, cost)
    assert "edges" not in found and (trials[:, 0] > 1.5).all() and np.median(trials[:, 0]) < 1.7


def test_a_grid_goes_past_the_edge_that_rises_and_not_the_one_that_has_levelled_off():
    x = np.array(list(itertools.product([5, 6, 7, 8], [25, 30, 35, 40])), float)
    gain = np.interp(x[:, 0], [5, 6, 7, 8], [2400, 3600, 5510, 5518]) + 33 * (x[:, 1] - 25)
    space, trials, found = advised([Variable("acidity"), Variable("heat")], x, -gain)
    assert (found["edges"].upper, found["edges"].lower) == (("heat",), ())
    assert space["acidity"]["high"] == 8 and trials[0, 1] == space["heat"]["high"] > 40
    assert not set(map(tuple, trials)) & set(map(tuple, x))


def test_the_best_of_a_noisy_grid_at_its_edge_leads_further():
    x = np.repeat(list(itertools.product([0.001, 0.005, 0.01], [0.001, 0.01, 0.1])), 15, axis=0)
    score = np.interp(x[:, 0], [0.001, 0.005, 0.01], [0.9557, 0.9644, 0.9656]) - 0.0015 * (x[:, 1] == 0.1)
    score += 0.0008 * np.random.default_rng(0).normal(size=len(x))
    *_, found = advised([Variable("rate"), Variable("decay", log=True)], x, -score)
    assert found["edges"].variables == found["edges"].upper == ("rate",)


@pytest.mark.parametrize("is_grid", [False, True])
def test_only_a_rising_edge_is_passed_and_noise_gets_no_advice(is_grid):
    assert advice("rising", 0, is_grid)["edges"].upper == ("x1",)
    assert "edges" not in advice("levelled off", 0, is_grid) | advice("peak inside", 0, is_grid)
    assert not advice("noise", 0, is_grid)


@pytest.mark.parametrize(
    ("variable", "tried", "lower", "upper"),
    [
        (Variable("subsample"), [0.5, 0.7, 0.98], 0.26, None),
        (Variable("momentum"), [0.5, 0.7, 0.9], 0.3, 0.95),
        (Variable("dropout"), [0.0, 0.2, 0.4], None, 0.6),
        (Variable("percentile", "integer"), [10, 40, 70, 100], None, None),
        (Variable("trees", "integer"), [40, 70, 100], 10, 130),
        (Variable("batch", "integer"), [16, 32, 64], 8, 128),
        (Variable("split", "integer"), [2, 3, 4], None, 5),
        (Variable("rate", log=True), [1e-4, 1e-3, 1e-2], 1e-5, 0.1),
        (Variable("share", low=0.1, high=0.9, step=0.1), [0.1, 0.9], None, None),
    ],
)
def test_a_range_widens_only_within_its_natural_limits(variable, tried, lower, upper):
    domain = Domain.of(variable, np.repeat(np.array(tried, float), 10))
    assert (beyond(domain, "lower"), beyond(domain, "upper")) == (lower, upper)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(1e-6, 1), min_size=2, max_size=20, unique=True), st.booleans())
def test_a_fraction_stays_one(values, is_log):
    domain = Domain.of(Variable("share", log=is_log), np.array(values))
    kept, drawn = whole(domain), domain.draw(20, np.random.default_rng(0))
    assert 0 <= kept.low <= min(values) <= drawn.min() <= drawn.max() <= max(values) <= kept.high <= 1
    assert 0 < (beyond(domain, "lower") or 1e-9) <= min(values)
    assert max(values) <= (beyond(domain, "upper") or 1) <= 1


def test_optuna_runs_the_snippet_with_its_steps_and_types_and_takes_the_trials(tmp_path):
    reportgen.explain(CASES / "optuna_steps_and_pruning.db", out=tmp_path)
    snippet, trials = blocks(tmp_path)

    def objective(trial):
        exec(snippet, {"trial": trial})
        return 0.0

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    for params in json.loads(trials):
        study.enqueue_trial(params)
    study.optimize(objective, n_trials=30)
    assert [trial.params for trial in study.trials[:5]] == json.loads(trials)
    for trial in study.trials:
        params, kinds = trial.params, trial.distributions
        assert (kinds["batch_size"].step, kinds["dropout"].step, kinds["learning_rate"].log) == (
            16,
            0.05,
            True,
        )
        assert params["batch_size"] % 16 == 0 and params["version"] in ("1", "2", "3")
        assert params["class_weight"] in (None, "balanced")
        assert ("momentum" in params) == (params["optimizer"] == "sgd")
    dropouts = np.array([params["dropout"] for params in json.loads(trials)])
    assert (on_grid(Variable("d", low=0, high=0.5, step=0.05), dropouts) == dropouts).all()


class Scored(BaseEstimator):
    def __init__(self, depth=1, percentile=50, layers=(5,), kernel="linear", gamma=1.0):
        self.depth, self.percentile, self.layers, self.kernel, self.gamma = (
            depth,
            percentile,
            layers,
            kernel,
            gamma,
        )

    def fit(self, x):
        assert isinstance(self.layers, tuple)
        return self

    def score(self, x):
        width = -0.1 * np.log10(self.gamma) ** 2 if self.kernel == "rbf" else -0.05
        return self.percentile / 50 - ((self.depth - 12) / 8) ** 2 + 0.01 * len(self.layers) + width


def test_scikit_learn_runs_the_snippet_and_reads_a_range_as_a_range(tmp_path):
    def searched(space, count):
        folds = [(np.arange(1), np.arange(1))]
        return RandomizedSearchCV(Scored(), space, n_iter=count, cv=folds, random_state=0).fit(
            np.zeros((2, 1))
        )

    shared = {"depth": range(1, 31), "percentile": range(1, 101), "layers": [(5,), (8, 15)]}
    gammas = list(np.geomspace(0.01, 100, 30))
    first = searched(
        [shared | {"kernel": ["linear"] * 30}, shared | {"kernel": ["rbf"], "gamma": gammas}], 70
    )
    reportgen.explain(pd.DataFrame(first.cv_results_), out=tmp_path)
    scope = {}
    exec(blocks(tmp_path)[0], scope)
    second = searched(scope["param_distributions"], 20)
    assert np.median(second.cv_results_["mean_test_score"]) > np.quantile(
        first.cv_results_["mean_test_score"], 0.75
    )
    drawn = list(ParameterSampler(scope["param_distributions"], 200, random_state=0))
    assert len({params["depth"] for params in drawn}) > 2
    assert all(("gamma" in params) == (params["kernel"] == "rbf") for params in drawn)
    SelectPercentile(percentile=max(params["percentile"] for params in drawn)).fit(
        np.eye(4) + np.arange(4)[:, None] ** 2, [0, 0, 1, 1]
    )


def test_another_tools_log_gets_a_table(tmp_path):
    frame = pd.DataFrame({"a|b": np.random.default_rng(0).uniform(2, 9, 40), "kind": ["<b>", "plain"] * 20})
    frame["warm"] = np.arange(40) % 3 == 0
    frame["loss"] = (frame["a|b"] - 5) ** 2 + 9 * (frame.kind == "plain")
    reportgen.explain(frame, maximise=False, out=tmp_path)
    (row,) = query(tmp_path, "FROM next_space WHERE variable = 'a|b'")
    text = page_text(tmp_path / "site" / "index.html")
    assert f"{row['low']:g} to {row['high']:g}" in text and "without plain" in text
    (trials,) = map(json.loads, blocks(tmp_path))
    assert {trial["kind"] for trial in trials} == {"<b>"} and not blemishes(tmp_path / "site")


def test_the_judges_expectation_is_the_mean_over_every_draw():
    costs, study = np.array([3.0, 0, 5, 1, 2, 9]), type("Study", (), {"best": 2.5})
    gains = [max(2.5 - min(drawn), 0) for drawn in itertools.combinations(costs, 3)]
    assert expected_gain(study, costs, 3) == pytest.approx(np.mean(gains))


def test_a_range_is_not_rounded_to_zero_where_the_trials_pile_up_above_it():
    masses = np.r_[1.01, 1.02, 1.04, 1.08, 1.13, np.linspace(1.4, 14.7, 30)]
    assert whole(Domain.of(Variable("mass"), masses)).low == 1
    uniform = (np.random.default_rng(seed).uniform(0, 15, 100) for seed in range(50))
    assert np.mean([whole(Domain.of(Variable("mass"), each)).low == 0 for each in uniform]) > 0.9


def test_a_choice_of_one_of_the_best_trials_stays():
    rate, kind = np.random.default_rng(0).random(60), np.arange(60) % 2
    cost = (rate - 0.3) ** 2 + kind
    cost[np.where(kind, cost, np.inf).argmin()] = np.sort(cost)[2:4].mean()
    variables = [Variable("rate"), Variable("kind", "choice", choices=("good", "fourth"))]
    assert advised(variables, np.c_[rate, kind], cost)[0]["kind"]["choices"] == ["good", "fourth"]


def test_the_next_trials_lie_apart():
    x = np.random.default_rng(0).random((80, 2))
    space, trials, _ = advised([Variable(n, low=0, high=1) for n in "ab"], x, ((x - 0.4) ** 2).sum(axis=1))
    widths = [space[name]["high"] - space[name]["low"] for name in "ab"]
    assert len(trials) == 5
    assert all((np.abs(p - q) / widths).max() >= 0.1 for p, q in itertools.combinations(trials, 2))


@pytest.mark.parametrize(("high", "is_advised"), [(1e200, True), (np.finfo(float).max, False)])
def test_a_range_without_an_end_gets_no_next_search(high, is_advised):
    x = np.random.default_rng(0).random((60, 2))
    variables = [Variable("rate", "real", 0, 1), Variable("cap", "real", 0, high)]
    space, trials, _ = advised(variables, x * [1, high], (x[:, 0] - 0.3) ** 2)
    assert bool(space) == bool(len(trials)) == is_advised and np.isfinite(trials).all()
