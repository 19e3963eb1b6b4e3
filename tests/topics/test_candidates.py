"""Is the best real? The recommended design, what to expect of it, its ties and its baseline."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT

import reportgen
from reportgen.core.runs import Run
from reportgen.core.variables import Variable, numbered
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.posterior import Posterior
from reportgen.numerics.scatter import trend
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import candidates
from reportgen.topics.subject import Subject

CASES = ROOT / "tests/fixtures/cases"
BARREL = ROOT.parent / "shared/measured/barrel.csv"


def explained(x, fitness, results=None, violation=None, **more):
    rows = np.arange(len(x))
    run = Run(0, rows // 10, x, fitness, violation, trials=rows, results=results)
    variables = tuple(Variable(f"x{j}") for j in range(x.shape[1]))
    subject = Subject([run], 1, run.generations, variables, by_trial=True, **more)
    answer = next(a for a in analyse(subject, [candidates.TOPIC]) if a.topic is candidates.TOPIC)
    tables = {table.table: list(table.rows) for table in answer.tables()}
    return tables, {finding.topic: finding for finding in answer.findings()}


def bowl(designs, repeats, sd, seed):
    generator = np.random.default_rng(seed)
    x = generator.random((designs, 2)).repeat(repeats, axis=0)
    truth = ((x - 0.4) ** 2).sum(axis=1)
    return x, truth + generator.normal(0, sd, len(x)), truth


@pytest.mark.skipif(not BARREL.exists(), reason="the measured tables are not part of the project")
def test_the_barrel_with_the_best_mean_is_recommended():
    table = np.loadtxt(BARREL, delimiter=",", skiprows=1)
    _, found = explained(table[:, :-1], table[:, -1], maximise=True)
    assert found["recommended"].x == (12, 150, 1.9, 1.4) and found["ties"].others > 2
    assert found["recommended"].observed == pytest.approx(46.711, abs=1e-3)


def test_a_page_with_repeats_goes_by_designs():
    result = reportgen.explain(CASES / "noisy_repeats.csv", maximise=True)
    groups = pd.read_csv(CASES / "noisy_repeats.csv").groupby(["bonus_a", "bonus_b"]).win_score
    best = result.best()
    own = groups.get_group((best["bonus_a"], best["bonus_b"]))
    assert (best.fitness, best.repeats) == (pytest.approx(own.mean()), len(own)) and own.mean() > 0.54
    assert best.interval[0] < best.expected < best.fitness
    assert "its four tests average 0.5" in str(result)
    assert result.table("runs")["best_fitness"].to_pylist() == [0.70833]
    pooled = np.sqrt((groups.var() * (groups.size() - 1)).sum() / (groups.size() - 1).sum())
    assert result.table("noise").select(["source", "sd"]).to_pylist() == [
        {"source": "repeats", "sd": pytest.approx(pooled)}
    ]
    with result._page(None) as page:
        assert (
            "best_trials" not in page.tables() and page.tables()["candidates"].rows[0]["trial"] == best.trial
        )
        assert page.best_settings.rows == [(name, str(value)) for name, value in best.items()]
        drawn = [row["test"] for row in page.figures()["candidates"].rows if row["trial"] == best.trial]
    assert drawn == sorted(own)


def test_a_best_where_results_scatter_is_a_fluke():
    result = reportgen.explain(CASES / "fluke_best.csv")
    assert 0.0003 < result.best()["rate"] < 0.003 and result.best().expected == pytest.approx(0.2, abs=0.003)
    assert "0.06407 at trial 39, may be a fluke" in str(result)


def test_identical_duplicates_are_counted_and_are_no_noise():
    result = reportgen.explain(CASES / "duplicate_trials.csv")
    assert "83 of 150 trials repeat an earlier one" in str(result) and not len(result.table("noise"))
    assert not any(word in str(result) for word in ("nois", "luck", "Repeat"))
    assert sum(result.table("candidates")["tied"].to_pylist()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_smooth_objective_shows_no_noise(seed):
    tables, found = explained(*bowl(60, 1, 0, seed)[:2])
    assert not found and "noise" not in tables and sum(row["tied"] for row in tables["candidates"]) == 1


@pytest.mark.parametrize("repeats", [1, 3])
def test_copied_rows_and_a_turned_direction_change_nothing(repeats):
    x, cost, _ = bowl(60 // repeats, repeats, 0.1, 1)
    _, plain = explained(x, cost, data="design")
    _, copied = explained(np.vstack([x, x]), -1000 * np.r_[cost, cost], maximise=True, data="design")
    assert (plain["recommended"].x, plain["ties"].others) == (copied["recommended"].x, copied["ties"].others)
    assert copied["recommended"].low == pytest.approx(-1000 * plain["recommended"].high, rel=1e-3)


def test_the_promise_is_nearer_the_truth_than_the_best_seen():
    misses, held = [], []
    for seed in range(12):
        x, cost, truth = bowl(20, 3, 0.15, seed)
        rows = explained(x, cost)[0]["candidates"]
        misses.append([truth[rows[0]["trial"]] - rows[0]["expected"], truth[cost.argmin()] - cost.min()])
        held.append(truth.argmin() in {row["trial"] for row in rows if row["tied"]})
    promised, seen = np.mean(misses, axis=0)
    assert abs(promised) < seen / 3 and sum(held) >= 11


def test_folds_tie_by_the_corrected_paired_test_and_the_cheapest_is_named():
    generator = np.random.default_rng(0)
    x, _, truth = bowl(30, 1, 0, 0)
    folds, seconds = (
        truth[:, None] + generator.normal(0, 1, 5) + generator.normal(0, 0.05, (30, 5)),
        1e4 ** x[:, 0],
    )
    mean = folds.mean(axis=1)
    names = tuple(f"split{k}_test_score" for k in range(5))
    more = {"result_names": (*names, "seconds"), "folds": names, "cost": "seconds"}
    tables, found = explained(x, mean, np.column_stack([folds, seconds]), **more)
    gaps = folds - folds[mean.argmin()]
    tied = np.flatnonzero(gaps.mean(axis=1) <= stats.t.ppf(0.975, 4) * gaps.std(axis=1, ddof=1) * 0.45**0.5)
    assert sorted(row["trial"] for row in tables["candidates"] if row["tied"]) == tied.tolist()
    assert 1 < len(tied) < 25 and found["ties"].cheapest.trial == tied[seconds[tied].argmin()]


@pytest.mark.parametrize("repeats", [1, 3])
def test_only_a_real_gain_beats_the_baseline(repeats):
    for seed in range(5):
        x, cost, truth = bowl(45 // repeats, repeats, 0.05, seed)
        baseline = (0, int(truth.argmax()))
        assert explained(x, cost, baseline=baseline)[1]["baseline"].kind in ("beaten", "ahead")
        assert explained(x, cost - truth, baseline=baseline)[1]["baseline"].kind != "beaten"


def test_a_design_that_broke_a_limit_in_one_repeat_is_not_recommended():
    x, cost, _ = bowl(10, 3, 0.01, 0)
    violation = 1.0 * (np.arange(30) == cost.reshape(10, 3).mean(axis=1).argmin() * 3 + 1)
    rows = explained(x, cost, violation=violation)[0]["candidates"]
    assert len(rows) == 9 and violation.argmax() - 1 not in {row["trial"] for row in rows}


def test_the_posterior_holds_the_truth_at_new_points():
    x, cost, _ = bowl(60, 1, 0.03, 2)
    new, _, truth = bowl(100, 1, 0, 3)
    posterior = Posterior(Encoding(numbered(2, "real", 0, 1)), x[cost.argsort()], np.sort(cost))
    low, high = np.quantile(posterior.draw(new, 401, np.random.default_rng(0)), [0.025, 0.975], axis=0)
    assert np.mean((low < truth) & (truth < high)) > 0.85 and np.median(high - low) < 0.12
    assert np.median(np.abs(posterior.mean(new) - truth)) < 0.02
    assert np.median(posterior.nugget) == pytest.approx(0.03, rel=0.4)


def test_uneven_noise_is_found_only_where_it_is():
    generator = np.random.default_rng(0)
    x, ones = generator.random((120, 3)), np.ones(120)
    *even, squares = generator.chisquare(1, (101, 120))
    assert sum(np.ptp(trend(x, np.zeros(3, bool), each, ones)) > 0 for each in even) <= 5
    found = trend(x, np.zeros(3, bool), squares * np.where(x[:, 1] > 0.5, 100, 1), ones)
    assert 20 < np.median(found[x[:, 1] > 0.5]) / np.median(found[x[:, 1] < 0.5]) < 500


def in_close_pairs(seed):
    generator = np.random.default_rng(seed)
    x = generator.random((60, 3))
    x = np.vstack([x, x[:4] + generator.normal(0, 1e-4, (4, 3))])
    return x, ((x - 0.4) ** 2).sum(axis=1), generator


@pytest.mark.parametrize("seed", range(3))
def test_close_trials_tell_roughness_from_noise(seed):
    x, smooth, generator = in_close_pairs(seed)
    rough = smooth + 0.15 * np.sin(x @ [70, 90, 50]) * np.sin(x @ [80, -60, 40])
    tables, found = explained(x, rough, data="design")
    assert "noise" not in found
    assert [row["trial"] for row in tables["candidates"] if row["tied"]] == [rough.argmin()]
    assert "noise" in explained(x, smooth + generator.normal(0, 0.075, len(x)), data="design")[1]


def test_a_wild_result_widens_its_own_noise():
    x, cost, _ = bowl(80, 1, 0.03, 0)
    cost[:4] += [-0.25, 0.2, -0.2, 0.2]
    order = cost.argsort()
    posterior = Posterior(Encoding(numbered(2, "real", 0, 1)), x[order], cost[order])
    noise = posterior.draw_tried(1000, np.random.default_rng(0))[1].mean(axis=0)
    assert noise[order == 0] > 2 * np.median(noise)


def test_the_promise_from_independent_folds_is_unbiased():
    misses = []
    for seed in range(20):
        x, _, truth = bowl(40, 1, 0, seed)
        folds = truth[:, None] + np.random.default_rng([seed, 1]).normal(0, 0.15, (40, 5))
        names, mean = tuple(f"fold {k}" for k in range(5)), folds.mean(axis=1)
        best = explained(x, mean, folds, result_names=names, folds=names)[0]["candidates"][0]
        misses.append(truth[best["trial"]] - np.array([best["expected"], best["observed"]]))
    promised, seen = np.mean(misses, axis=0)
    assert abs(promised) < seen / 3


def test_a_lead_from_two_tests_is_to_be_confirmed():
    table = pd.DataFrame({"rate": [1, 1, 2, 2, 3, 3], "loss": [0.1, 0.32, 2.0, 2.5, 3.1, 3.6]})
    said = " ".join(str(reportgen.explain(table, maximise=False)).split())
    assert "No other design ties with it on average, but that rests on only two tests." in said
    assert "Repeat" in said
