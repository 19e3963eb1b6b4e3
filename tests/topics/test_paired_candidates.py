"""Designs that share their seeds or folds, and how a user names and sees them."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.read.infer.replicates import mark_seeds
from reportgen.read.logs import Log, Trace
from reportgen.read.sources import read_paths
from reportgen.store.folder import Folder
from reportgen.store.trajectories import read_runs, write_runs
from reportgen.topics.shared_seeds import shared_seeds
from reportgen.topics.solution.candidates import figures
from reportgen.topics.solution.candidates.pairs import gain_by_seed, tied_by_seed


def sweep(second=0.0003, of_seed=0.001, own=0.0002):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        itertools.product([0.001, 0.005, 0.01], [0.001, 0.01, 0.1], range(15)),
        columns=["lr", "decay", "seed"],
    )
    means = 0.96 - np.array([0.01, 0.011, 0.012, 0.004, 0.005, 0.006, 0, second, 0.003])
    noise = np.tile(generator.normal(0, of_seed, 15), 9) + generator.normal(0, own, 135)
    return table.assign(metric_value=means.repeat(15) + noise)


@pytest.fixture
def read(tmp_path):
    def read_one(table, **options):
        table.to_csv(tmp_path / "log.csv", index=False)
        return read_paths([tmp_path / "log.csv"], ReadOptions(**options))[0]

    return read_one


def test_shared_seeds_are_compared_in_pairs_in_any_order_of_rows():
    table = sweep()
    best, base = table.metric_value.to_numpy().reshape(9, 15)[6:8]
    low, high = stats.ttest_rel(best, base).confidence_interval()
    result = reportgen.explain(
        table.sample(frac=1, random_state=0),
        fitness="metric_value",
        maximise=True,
        baseline="lr=0.01,decay=0.01",
    )
    assert f"beats the baseline by about {(best - base).mean():.2g} ({low:.2g} to {high:.2g})" in str(result)
    assert "Repeat" not in str(result) and sum(result.table("candidates")["tied"].to_pylist()) == 1
    assert np.ptp(result.best().interval) >= 4 * best.std(ddof=1)


def test_well_repeated_ties_with_little_between_them_are_not_repeated():
    table = sweep(second=0).replace({"lr": {0.005: 0.02}, "decay": {0.1: 0.0001}})  # the best is at no edge
    said = str(reportgen.explain(table, fitness="metric_value", maximise=True))
    assert "1 other design ties" in said and "Repeat" not in said and "no tie is likely to beat it" in said


def rates(designs, seeds, studies, start=0):
    """How often equal designs beat a baseline, and how often the ties hold a barely best design."""
    beaten, held = [], []
    for study in range(start, start + studies):
        generator = np.random.default_rng(study)
        cost = generator.normal(size=seeds) + generator.normal(0, 0.1, (designs, seeds))
        order = cost.mean(axis=1).argsort()
        found = shared_seeds(*np.indices(cost.shape).reshape(2, -1), cost[order].ravel())
        if found:
            base = int(order.argmin())
            beaten.append(base > 0 and gain_by_seed(found, base, 0, 0)[0] > 0)
            held.append(tied_by_seed(found, np.array([base]), 0, np.array([False]))[0])
    return np.mean(beaten), np.mean(held)


@pytest.mark.parametrize(("designs", "seeds"), [(9, 15), (30, 3)])
def test_pairing_finds_no_gain_where_there_is_none(designs, seeds):
    beaten, held = rates(designs, seeds, 200)
    assert beaten <= 0.05 and held >= 0.9


def test_seeds_without_an_effect_or_of_each_designs_own_are_not_paired():
    design, seed = np.indices((9, 15)).reshape(2, -1)
    assert shared_seeds(design, seed, sweep().metric_value.to_numpy())
    assert not shared_seeds(design, seed, sweep(of_seed=0).metric_value.to_numpy())
    assert not shared_seeds(design, np.arange(135), sweep().metric_value.to_numpy())


def test_seeds_are_stored(read, tmp_path):
    runs = read(sweep(), fitness="metric_value", maximise=True).runs
    (stored,) = read_runs(write_runs(tmp_path, "runs", ("a", "p"), runs, {}))
    assert pd.factorize(stored.seeds)[0].tolist() == sweep().seed.tolist()


def test_trials_identical_on_every_fold_are_one_candidate():
    scores = 0.9 + np.random.default_rng(1).normal(0, 0.01, (4, 5))
    scores += 0.9 - scores.mean(axis=1, keepdims=True) - np.array([[0], [0.001], [0.002], [0.2]])
    table = pd.DataFrame(itertools.product([1, 2, 3, 4], [5, 7, 9]), columns=["param_gamma", "param_C"])
    table[[f"split{k}_test_score" for k in range(5)]] = scores.repeat(3, axis=0)
    result = reportgen.explain(table.assign(mean_test_score=scores.mean(axis=1).repeat(3)), maximise=True)
    assert "2 other trials scored the same on every fold, and 6 more tie" in str(result)
    (named,) = (s for s in str(result).split("Repeat trials ")[1:])
    trials = [int(word.strip(",")) for word in named.split(" on ")[0].split() if word != "and"]
    assert sorted((trial - 1) // 3 for trial in trials) == [0, 1, 2]


@pytest.mark.parametrize(
    ("column", "measure", "maximise"),
    [
        ("metric_key_used", "best_val_metrics.f1_macro", True),
        ("metric", "f1", True),
        ("objective", "rmse", False),
        ("scoring", "neg_log_loss", None),  # yet the values are positive
        ("metric", "euclidean", None),
        ("remark", "accuracy", None),
    ],
)
def test_a_column_that_names_the_measure_gives_the_direction(read, column, measure, maximise):
    found = read(sweep().assign(**{column: measure}), fitness="metric_value")
    assert (None if found.direction_assumed else found.maximise) == maximise


def test_a_baseline_is_named_by_its_settings(read):
    table = sweep().assign(kind=lambda t: np.where(t.lr > 0.001, "a,b", "c"))
    options = {"fitness": "metric_value", "maximise": True, "variables": ("lr", "decay", "kind")}
    for settings, trial in [
        ("lr=5e-3, decay=0.001", 46),
        ("kind=c,decay=0.1", 31),
        ("kind=a,b,lr=.01,decay=.01", 106),
    ]:
        assert read(table, baseline=settings, **options).baseline == (0, trial)
    for settings, cause in [
        ("lr=0.005", 'differ in "decay"'),
        ("lr=0.004", "tried at 0.001, 0.005, 0.01"),
        ("lr=fast", "tried at"),
        ("rate=1", "has no 'rate'"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(table, baseline=settings, **options)


def test_a_source_of_fixed_layout_keeps_its_seeds():
    x = np.array([[1, 3], [1, 4], [2, 4], [2, 3], [2, np.nan]])
    log = Log("study", ("a", "seed"), [Trace(x, np.zeros(5))], repeats=("seed",))
    mark_seeds(log)
    a, b, c, d, blank = log.traces[0].seeds
    assert a == d != b == c and blank == -1


def test_the_chart_gives_the_settings_that_differ(tmp_path, monkeypatch):
    options = {"algorithm": "a", "problem": "p", "variables": ["lr", "decay", "depth"], "maximise": True}
    reportgen.explain(sweep().assign(depth=3), fitness="metric_value", out=tmp_path, **options)
    with open_report(Folder(tmp_path)) as report:
        context = PairPage(report, ("a", "p")).context
        assert context.rows(figures.candidates(context).sql)[0]["design"] == "trial 91\nlr=0.01, decay=0.001"
        monkeypatch.setattr(figures, "LONGEST_LABEL", 10)
        top = context.rows(figures.candidates(context).sql)[0]
    assert (top["design"], top["settings"]) == ("trial 91", "lr=0.01, decay=0.001")
