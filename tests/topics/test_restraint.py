"""Ordinary situations in which the plain answer would be wrong."""

import json

import numpy as np
import pyarrow as pa
import pytest
from support import analyse_function, blemishes, finding, page_text, runs_of

import reportgen
from reportgen.core.study import AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import numbered
from reportgen.narrate.layout import Section
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.attribution import credit
from reportgen.topics.trajectory.learning.structure import find_structure


def told(result):
    """The section on credit, wherever the outline puts it."""
    with result._page(None) as page:
        return next(page.sections([Section(credit.TOPIC)]))


def bowl(x):
    return 10 * (x[..., 0] - 1) ** 2 + 3 * (x[..., 1] + 2) ** 2


@pytest.fixture(scope="module")
def log():
    """(runs, generations, population, 4) positions of DE on the bowl."""
    variables = numbered(4, "real", -5, 5)
    problem = ProblemSpec("p", "objective", "", variables)
    pair = Pair(AlgorithmSpec("de", "de", default_options("de")), problem, 6, 25, 20, 1, "batched")
    return np.array([run.x for run in runs_of(pair, OwnObjective(bowl, variables, vectorised=True))]).reshape(
        6, 25, 20, 4
    )


def test_runs_that_meet_a_penalty_do_not_drown_the_others():
    def penalised(x):
        return np.where(x[:, 0] + x[:, 1] > -4, 1e7, 30 * (x[:, 2] - 3) ** 2 + (x[:, 3] - 1) ** 2)

    verdict = analyse_function(penalised, 4, runs=24, generations=40).credit.spans[0].verdict
    assert verdict.outsized > 0 and verdict.drivers == (2,)


def test_slight_noise_is_not_taken_for_narrow_leeway():
    generator = np.random.default_rng(0)

    def noisy(x):
        return bowl(x) + generator.normal(0, 0.02, len(x))

    analysis = analyse_function(noisy, 4, runs=12, generations=60)
    assert analysis.settling.tolerance > 0.08
    assert [room.is_free for room in analysis.settling.leeway] == [False, False, True, True]
    ending = finding(analysis, "ending")
    assert (ending.kind, ending.drifting) == ("one_place", ("x3", "x4"))
    strict = analyse_function(noisy, 4, runs=12, generations=60, tolerance=0.001)
    assert (strict.settling.leeway, strict.settling.no_leeway) == ((), "noise")


def test_constraints_that_cannot_be_evaluated_give_no_leeway(log, tmp_path):
    table = dict(zip("abcd", log[0].reshape(-1, 4).T, strict=True))
    table |= {"fitness": bowl(log[0]).ravel(), "violation": np.maximum(table["c"], 0)}
    result = reportgen.explain(pa.table(table), objective=bowl, maximise=False, out=tmp_path)
    assert result.table("settling")["leeway_low"].null_count == 4
    assert "if the constraints are left aside" in told(result) and blemishes(tmp_path / "site") == []
    assert "takes the constraint function too" in page_text(tmp_path / "site" / "index.html")


@pytest.mark.parametrize("wrong", [lambda x: -bowl(x), lambda x: bowl(x[::-1]), lambda x: bowl(x) / 1000])
def test_an_objective_that_does_not_match_the_record_is_not_called_noisy(log, wrong):
    assert "does not give the recorded fitness" in told(reportgen.explain(log, bowl(log), objective=wrong))


@pytest.mark.parametrize("runs", [1, 6])
@pytest.mark.parametrize(
    "output", [lambda x: 30 * (x[..., 0] - 1) ** 2 + x[..., 2], lambda x: 1e5 / x[..., 0] / x[..., 1] ** 3]
)
def test_a_logged_result_gets_no_credit(log, output, runs):
    x, names = log[:runs] + 5.5, ["a", "b", "c", "d", "stress"]
    result = reportgen.explain(np.concatenate([x, output(x)[..., None]], -1), bowl(log[:runs]), names=names)
    assert set(result.table("verdicts")["reason"].to_pylist()) <= {"dependent", "no_gain"}
    assert "stress looks like a result; if so, add --ignore stress" in str(result)
    named = result.sql("SELECT variable FROM importance WHERE named ORDER BY 1")
    assert named["variable"].to_pylist() == ["a", "b"]


def test_a_large_constant_does_not_hide_the_gain(log):
    result = reportgen.explain(log, 1e9 + bowl(log))
    start = np.median(bowl(log[:, 0]).min(axis=1))
    (facts,) = result.sql("SELECT facts FROM findings WHERE topic = 'outcome'")["facts"].to_pylist()
    assert json.loads(facts)["start"] == pytest.approx(1e9 + start, rel=0, abs=1e-6)
    assert "is 1,000,000,000. The median of 6 runs reached 1,000,000,000.1." in str(result)


def test_random_sampling_has_no_path_to_lead():
    x = np.random.default_rng(1).uniform(-5, 5, (400, 4))
    paths = reportgen.explain(x, bowl(x), maximise=False).sql(
        "SELECT kind FROM findings WHERE topic = 'path'"
    )
    assert set(paths["kind"].to_pylist()) == {"still"}


def test_a_few_odd_runs_make_no_group():
    finals = np.ones((100, 6))
    finals[:3, :2] = finals[50:80, 3:] = 0
    assert [group.members for group in find_structure(finals, True).groups] == [(3, 4, 5)]
