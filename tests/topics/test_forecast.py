"""One verdict on whether to stop."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import numbered
from reportgen.numerics.extrapolation import tail_scale
from reportgen.read.formats import pycma
from reportgen.topics.analysis import analyse
from reportgen.topics.convergence import forecast
from reportgen.topics.subject import Subject

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def verdict(subject):
    return next(
        answer for answer in analyse(subject, [forecast.TOPIC]) if answer.topic is forecast.TOPIC
    ).findings()[0]


def design(x, fitness, **more):
    run = Run(0, np.arange(len(x)) // 10, np.asarray(x, float), np.asarray(fitness, float))
    variables = numbered(run.x.shape[1], "real", None, None)
    return Subject([run], 1, run.generations, variables, by_trial=True, data="design", **more)


def bowl(seed, rows):
    x = np.random.default_rng(seed).random((rows, 2))
    return x, 1 + ((x - 0.4) ** 2).sum(axis=1)


def told(case):
    """The first pair's Next line, and its page's text."""
    result = reportgen.explain(CASES / case)
    with result._page(result.pairs[0]) as page:
        text = re.sub(r"(?s)<script.*|<pre.*?</pre>|<[^>]+>", "", page.markdown)
        assert "still improving" not in text and "larger population" not in text
        return page.answer.plain()[-1], text


def test_the_tail_scale_of_exponential_gains_is_their_mean():
    costs = np.sort(-np.random.default_rng(0).exponential(3, (2000, 60)))
    assert np.mean([tail_scale(each, 60) for each in costs]) == pytest.approx(3, rel=0.03)


def test_the_bound_holds_for_random_searches_of_a_bowl():
    held = []
    for seed in range(40):
        x, cost = bowl(seed, 36)
        held.append(cost[:18].min() - cost.min() <= verdict(design(x[:18], cost[:18])).high)
    assert np.mean(held) >= 0.9


def test_the_verdict_is_the_same_in_any_order_direction_and_unit():
    x, cost = bowl(1, 150)
    plain, turned = verdict(design(x, cost)), verdict(design(x[::-1], -1000 * cost[::-1], maximise=True))
    assert (plain.kind, plain.more) == (turned.kind, turned.more) == ("stop", 150)
    assert (turned.gain, turned.high) == pytest.approx((1000 * plain.gain, 1000 * plain.high))
    copied = verdict(design(x.repeat(3, axis=0), cost.repeat(3)))
    assert (copied.gain, copied.high) == pytest.approx((plain.gain, plain.high))


def test_the_users_tolerance_decides():
    subject = design(*bowl(1, 18))
    found = verdict(subject)
    tolerances = (found.gain / 2, (found.gain + found.high) / 2, 2 * found.high)
    kinds = [verdict(replace(subject, settings=AnalysisSettings(tolerance=each))).kind for each in tolerances]
    assert kinds == ["continue", "unknown", "stop"]


def test_a_grid_has_only_its_untried_combinations_left():
    x = np.array(list(itertools.product(range(4), range(4), range(2))))
    cost = 1 + ((x - 1.2) ** 2).sum(axis=1)
    whole, part = verdict(design(x, cost)), verdict(design(x[:-3], cost[:-3]))
    assert (whole.kind, whole.reason, whole.more, whole.high) == ("stop", "complete", 0, 0)
    assert (part.more, part.is_rest_of_grid) == (3, True)
    assert verdict(design(np.column_stack([x, 2 * x[:, 0]]), cost)).reason == "complete"
    assert verdict(design(np.arange(15)[:, None], cost[:15])).reason != "complete"


@pytest.mark.parametrize(
    ("name", "best", "is_perfect"),
    [("val_accuracy", 1, True), ("yield", 100, True), ("yield", 1, False), ("accuracy_per_second", 1, False)],
)
def test_a_score_at_its_ceiling_is_solved(name, best, is_perfect):
    x, cost = bowl(0, 15)
    found = verdict(design(x, best * (cost.min() / cost), maximise=True, fitness_name=name))
    assert (found.reason == "perfect") == is_perfect


def test_no_bound_passes_the_ceiling():
    x, cost = bowl(0, 15)
    found = verdict(design(x, 0.999 * cost.min() / cost, maximise=True, fitness_name="accuracy"))
    assert found.gain <= found.high == pytest.approx(0.001)


@pytest.mark.parametrize(
    ("budget", "expected"),
    [(None, ("unknown", "unseen")), (101, ("continue", "forecast")), (900, ("stop", "idle"))],
)
def test_a_log_of_improvements_ends_at_its_budget(budget, expected):
    steps = np.arange(21)
    run = Run(0, steps, steps[:, None] / 20, 50.0 - steps, evaluations=1 + 5 * steps, budget=budget)
    found = verdict(
        Subject([run], 1, 21, numbered(1, "real", 0, 1), has_populations=False, only_improvements=True)
    )
    assert (found.kind, found.reason) == expected


def test_a_stalled_log_gets_one_verdict():
    said, text = told("stalled_and_improving.csv")
    assert said.startswith("Next: Stop: 400 more trials would gain under 0.00")
    assert "Stop or go on" in text and not re.search("Nothing improved|Go on|levelled|Had it converged", text)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("stopped_too_soon.csv", "Go on: 40 trials are too few for ten variables."),
        ("all_runs_at_the_optimum", "Stop: all 8 runs ended at the same fitness."),
        ("ioh_stalled_early", "Stop: the last gain came at evaluation 60 of 2,000."),
        ("coco_solved", "Stop: the problem is solved."),
        ("flat_outcmaes", "Start again with a larger step: the search ended on a plateau"),
    ],
)
def test_the_next_line_leads_with_the_verdict(case, expected):
    assert told(case)[0].startswith(f"Next: {expected}")


@pytest.mark.parametrize(
    ("function", "options", "expected"),
    [
        (lambda x: float(x @ x), {"ftarget": 1e-2}, "target"),
        (lambda x: float(x @ x), {"maxiter": 5}, "budget"),
        (lambda x: float(x @ x), {"tolx": 1e-2}, "tiny_steps"),
        (lambda x: float(x @ x), {"tolfun": 1e-3}, "flat_fitness"),
        (lambda x: float(x @ x > 1e-6), {}, "plateau"),
    ],
)
def test_pycmas_reason_for_stopping_is_read(tmp_path, function, options, expected):
    cma = pytest.importorskip("cma")
    quiet = {"seed": 1, "verbose": -3, "verb_disp": 0, "verb_log": 1, "verb_filenameprefix": f"{tmp_path}/"}
    cma.fmin2(function, [2, 2], 0.3, quiet | options)
    (log,) = pycma.FORMAT.read(tmp_path / "xrecentbest.dat", ReadOptions())
    assert [trace.stop for trace in log.traces] == [expected]


def test_an_order_that_is_proven_best_is_solved():
    def length(order):
        return float(np.abs(np.diff(np.asarray(order, float))).sum())

    generator = np.random.default_rng(0)
    x = np.array([*(generator.permutation(5) for _ in range(29)), np.arange(5)])
    result = reportgen.explain(
        x, np.array([*map(length, x)]), maximise=False, permutation="order", objective=length
    )
    assert result.sentences()[-1] == "Next: Stop: the problem is solved."
