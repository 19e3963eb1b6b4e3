"""One ordinary study: what mattered, where the good values lie, and honest pages otherwise."""

import html
import itertools
import json
import re
import subprocess
import sys
import tomllib

import numpy as np
import optuna
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from support import ROOT, analyse, as_run, blemishes, finding, page_text, query, run_here, write_study

import reportgen
from reportgen.core.variables import Variable, numbered
from reportgen.numerics.anova_process import Fitter, Space
from reportgen.present.text import no_better
from reportgen.problems.own import OwnObjective
from reportgen.topics.subject import Subject

LOGS = ROOT / "tests" / "fixtures" / "logs"


def trials(x, cost, variables=None, objective=None):
    variables = variables or numbered(x.shape[1], "real", None, None)
    run = as_run(np.array_split(x, max(1, len(x) // 10)), [cost])
    objective = objective and OwnObjective(objective, variables, vectorised=True)
    return analyse(Subject([run], 1, run.generations, variables, objective=objective, by_trial=True))


def uniform(rows, columns, seed=0):
    return np.random.default_rng(seed).random((rows, columns))


@given(st.integers(0, 10**6))
def test_the_likelihoods_gradient_is_its_slope(seed):
    generator = np.random.default_rng(seed)
    x, y, values = generator.random((15, 3)), generator.normal(size=15), generator.normal(-1, 0.5, (4, 2))
    x[:, 1], x[:4, 2] = generator.integers(3, size=15), np.nan
    fitter = Fitter(Space(np.array([False, True, False]), np.array([False, False, seed % 2])), x)
    slope = approx_fprime(values.ravel(), lambda v: fitter._evidence(y, [0, 1, 2], v.reshape(4, 2))[0], 1e-7)
    np.testing.assert_allclose(fitter._evidence(y, [0, 1, 2], values)[1].ravel(), slope, atol=1e-4)


def test_one_variables_process_is_scikit_learns():
    x, new = uniform(25, 1), uniform(5, 1, 1)
    y = np.sin(6 * x[:, 0]) + uniform(25, 1, 2)[:, 0]
    ours = Fitter(Space(np.zeros(1, bool), np.zeros(1, bool)), x).fit(y, [0])
    (noise, _), (amplitude, length) = np.exp(ours.parameters)

    def theirs(rows):
        kernel = ConstantKernel(1) + ConstantKernel(amplitude) * Matern(length, nu=1.5)
        return GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(x[rows], y[rows])

    mean, deviation = theirs(slice(None)).predict(new, return_std=True)
    draws = ours.draw(new, 20_000, np.random.default_rng(0))
    np.testing.assert_allclose([draws.mean(axis=0), draws.std(axis=0)], [mean, deviation], rtol=0.03)
    assert ours.held_out()[0][0] == pytest.approx(y[0] - theirs(slice(1, None)).predict(x[:1])[0], abs=1e-5)


@pytest.mark.parametrize("with_objective", [True, False])
def test_shares_of_a_sum_match_the_closed_form(with_objective):
    def parts(x):
        return [5, 2, 0, 0] * (x - 0.3) ** 2

    def cost(x):
        return parts(x).sum(axis=1)

    x = uniform(100, 4)
    gains = parts(x).mean(axis=0) - parts(x[np.argsort(cost(x))[:10]]).mean(axis=0)
    found = trials(x, cost(x), objective=cost if with_objective else None).importance
    assert found.weights.method == ("objective" if with_objective else "model")
    assert found.standings == {0: "named", 1: "named", 2: "idle", 3: "idle"} and found.pair is None
    for j, expected in enumerate(gains / gains.sum()):
        share = found.weights.shares[j]
        assert share.low - 1e-9 <= expected <= share.high + 1e-9 and abs(share.value - expected) < 0.05
    assert found.ranges[0].low < 0.3 < found.ranges[0].high < 0.6


def test_pure_noise_seldom_has_anything_that_matters():
    studies = (
        trials(uniform(40, 5, seed), np.random.default_rng(99 + seed).normal(size=40)) for seed in range(20)
    )
    assert sum(finding(study, "importance").kind == "noise" for study in studies) >= 18


def test_a_conditional_variable_does_not_take_its_parents_credit():
    x = uniform(90, 3)
    x[:, 0] = np.arange(90) % 3
    x[x[:, 0] != 0, 1] = np.nan
    variables = (Variable("kind", "choice", choices=("a", "b", "c")), Variable("only_a"), Variable("idle"))
    idle_child = trials(x, 3.0 * (x[:, 0] != 0) + 0.05 * uniform(90, 1, 5)[:, 0], variables)
    assert finding(idle_child, "importance").variables == ("kind",)
    found = finding(trials(x, np.nan_to_num(4 * (x[:, 1] - 0.8) ** 2, nan=3), variables), "importance")
    assert found.variables == ("kind", "only_a") and found.parents[0].name == "kind"


@pytest.mark.parametrize(("count", "idle"), [(8, ()), (30, ("only_c",))])
def test_only_the_trials_that_set_a_conditional_variable_can_clear_it(count, idle):
    x = uniform(120, 3)
    x[:, 0] = np.where(np.arange(120) < count, 2, np.arange(120) % 2)
    x[x[:, 0] != 2, 1] = np.nan
    x = np.random.default_rng(0).permutation(x)
    variables = (Variable("kind", "choice", choices=("a", "b", "c")), Variable("only_c"), Variable("rate"))
    cost = 3.0 * (x[:, 0] == 0) + x[:, 2] + 0.05 * uniform(120, 1, 5)[:, 0]
    assert finding(trials(x, cost, variables), "importance").idle == idle


def test_two_variables_that_act_through_their_sum_matter_together():
    x = uniform(120, 3)
    assert set(finding(trials(x, (x[:, 0] + x[:, 1] - 1) ** 2), "together").variables) == {"x1", "x2"}


def test_a_variable_that_only_causes_failures_is_not_called_idle():
    x = uniform(120, 3)
    found = finding(trials(x, np.where(x[:, 1] > 0.8, np.nan, (x[:, 0] - 0.5) ** 2)), "importance")
    assert (found.variables, found.failing, found.idle) == (("x1",), ("x2",), ("x3",))


@pytest.mark.parametrize("wild", [1e12, -1e12])
def test_one_wild_trial_is_not_the_whole_story(wild):
    x = uniform(60, 4)
    result = trials(x, np.where(np.arange(60) == 17, wild, (x[:, 2] - 0.5) ** 2))
    assert finding(result, "importance").variables == ("x3",) and finding(result, "best").is_outlier == (
        wild < 0
    )


def test_a_grid_has_no_path_but_still_has_what_mattered():
    x = np.array(list(itertools.product(np.linspace(0, 1, 5), repeat=3)))
    result = trials(x, 3 * (1 - x[:, 0]) + x[:, 2] ** 2)
    assert finding(result, "sampling").kind == "grid" and finding(result, "importance").variables == (
        "x1",
        "x3",
    )
    assert {found.kind for found in result.findings if found.topic == "path"} == {"still"}


@given(st.floats(-1e12, 1e12).filter(lambda value: abs(value) > 1e-200), st.booleans())
@example(sys.float_info.max, False)
@example(-sys.float_info.max, True)
def test_a_rounded_fitness_is_never_better_than_the_true_one(value, maximise):
    shown = float(no_better(value, maximise).replace(",", "").replace("−", "-"))
    assert -1e-13 * abs(value) <= (value - shown) * (1 if maximise else -1) <= 0.01 * abs(value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "maximise", "said"),
    [
        (
            "plateau_study",
            None,
            r"rate \(100%\) mattered most. No effect shows for depth, taper and twist"
            r".* between 0.000[12]\d? and 0.00[4-9]",
        ),
        ("early_best", None, r"loss is 0.05, at trial 1 .*span \(9\d%\) mattered most"),
        (
            "optuna_accuracy",
            True,
            r"batch_size was 32 in 20% of the first, and 100% of the last.*"
            r"optimizer was adam in 20% of the first, and 100% of the last.*learning_rate narrowed",
        ),
        ("with_constants", False, r"bays ?0.568.*span \(4\d%\) mattered most"),
        ("best_of_generation", None, r"12 distinct solutions cannot tell.*gene_5 rose from 0.115 to 0.72"),
        ("rounded_best", None, r"cost found is 6,804\."),
    ],
)
def test_ordinary_logs_get_their_answer(name, maximise, said, tmp_path):
    result = reportgen.explain(LOGS / f"{name}.csv", maximise=maximise, out=tmp_path)
    text = page_text(tmp_path / "site" / "index.html")
    assert re.search(said, text, re.S) and blemishes(tmp_path / "site") == []
    assert not {"verbose", "jobs"} & set(result.table("importance")["variable"].to_pylist())
    if result.table("pairs")["by_trial"][0].as_py():
        assert not re.search("generation|population|drove", text.partition("How this page was made")[0])
        assert len(result.table("windows")) + len(result.table("learning")) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "columns", "cost", "said"),
    [
        (1, 2, lambda x: x[:, 0], "(1 trial in all)"),
        (7, 2, lambda x: x[:, 0], "7 distinct trials cannot tell the effects of 2 variables"),
        (15, 40, lambda x: x[:, 0], "15 distinct trials cannot tell the effects of 40 variables"),
        (30, 3, lambda x: 0 * x[:, 0] + 2, "The trials hardly differ in fitness"),
        (50, 3, lambda x: np.sin(x @ [1e5, 3e5, 7e5]), "no variable stands out from the scatter"),
    ],
)
def test_a_study_that_cannot_tell_says_so(rows, columns, cost, said, tmp_path):
    x = uniform(rows, columns)
    result = reportgen.explain(x, cost(x), maximise=False, out=tmp_path)
    assert "looks like a result" not in str(result)
    assert said in str(result) and not any(result.table("importance")["named"].to_pylist())
    assert blemishes(tmp_path / "site") == []


def test_a_study_whose_trials_all_failed_gets_a_page(tmp_path):
    study = optuna.create_study()
    study.optimize(lambda trial: trial.suggest_float("rate", 0, 1) / 0, n_trials=12, catch=ZeroDivisionError)
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    result = reportgen.explain(tmp_path / "trials.csv", out=tmp_path / "out")
    assert str(result).startswith("Result: Every trial failed.") and result.best() is None


def test_a_good_range_stays_on_feasible_ground():
    x = uniform(150, 2)
    run = as_run([x], [x[:, 0]], violation=np.maximum(0.5 - x[:, 0], 0))
    found = analyse(Subject([run], 1, 1, numbered(2, "real", None, None), by_trial=True)).importance.ranges[0]
    assert 0.48 <= found.low < found.high < 0.65 and found.edge is None


def code_blocks(out):
    """The next search, and the best settings."""
    source = (out / "site" / "index.html").read_text()
    patterns = (r'id="next".*?class="rg-copy"><code>(.*?)</code>', r'data-copy="(.*?)"')
    return [html.unescape(re.search(pattern, source, re.S)[1]) for pattern in patterns]


@pytest.mark.slow
def test_the_best_trial_and_the_next_search_can_be_pasted_into_optuna(tmp_path):
    odd = 'a "b"\\'

    def loss(trial, sizes=(16, 32, 64)):
        kind, size = (
            trial.suggest_categorical(odd, ["x'", "y"]),
            trial.suggest_categorical("size", sizes),
        )
        extra = 4 * (trial.suggest_float("momentum", 0, 1) - 0.7) ** 2 if kind == "y" else 3
        trial.suggest_float("idle", 0, 1)
        return extra + 0.5 * (np.log10(trial.suggest_float("rate", 1e-5, 1, log=True)) + 3) ** 2 + size / 16

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(loss, n_trials=120)
    result = reportgen.explain(study.trials_dataframe(), maximise=False, out=tmp_path)
    best, (suggestion, solution) = result.best(), code_blocks(tmp_path)
    assert (best, best.fitness, best.trial) == (study.best_params, study.best_value, study.best_trial.number)
    assert json.loads(solution) == study.best_params
    assert f"momentum applies only with {odd} = y" in page_text(tmp_path / "site" / "index.html")
    scope = {"trial": optuna.create_study(sampler=optuna.samplers.RandomSampler(0)).ask()}
    exec(suggestion, scope)
    assert scope["params"].keys() == best.keys() and scope["params"][odd] == "y"
    # The loss falls with the size all the way to 16, so the series goes on.
    sizes = scope["trial"].distributions["size"].choices
    assert sizes[:2] == (8, 16)
    assert loss(optuna.trial.FixedTrial(scope["params"]), sizes) < np.median([t.value for t in study.trials])
    notebook = result._repr_html_()
    assert notebook.count("<svg") == 2 and "momentum" in notebook and "120 trials in all" in notebook
    assert {"convergence", "importance", "effect_1", "parallel", "contributions"} <= result.charts().keys()


@pytest.mark.slow
def test_a_studys_next_search_can_be_pasted_into_it_and_reaches_past_an_edge(tmp_path):
    head = 'runs = 1\ngenerations = 20\npopulation = 12\n[[algorithms]]\nkind = "de"\n'
    head += '[[problems]]\nname = "p"\nobjective = "own.py:cost"\n'
    source = "def cost(x): return (x[0] - 12) ** 2 + 30 * (x[2] != 'b')"
    run_here(
        write_study(tmp_path, head + 'variables = { a = [2, 8], n = [0, 1], c = ["a", "b"] }', own=source),
        tmp_path / "1",
    )
    assert "Try higher values of a" in page_text(tmp_path / "1" / "site" / "index.html")
    suggestion = code_blocks(tmp_path / "1")[0]
    assert list(tomllib.loads(suggestion)["problems"]["variables"]) == ["a", "n", "c"]
    run_here(write_study(tmp_path, head + suggestion), tmp_path / "2")
    first, second = (query(tmp_path / name, "FROM runs")[0]["best_fitness"] for name in "12")
    assert second < 2 and first >= 16


@pytest.mark.slow
def test_the_tuned_model_names_its_live_settings_and_no_inert_one(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "tune_a_model.py"], cwd=tmp_path, check=True)
    rows = query(tmp_path / "report", "SELECT variable FROM importance WHERE named")
    assert {row["variable"] for row in rows} == {"C", "gamma"} and len(
        pd.read_csv(tmp_path / "svc.csv")
    ) == 60
