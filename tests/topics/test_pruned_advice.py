"""The advice on a search in which most trials were pruned, and the wording around it."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.learning_curves import learning_curves
from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.narrate.pair_page import PairPage
from reportgen.numerics.resampling import Estimate
from reportgen.topics.advice import next_search
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.convergence import forecast
from reportgen.topics.subject import Subject


def test_pruned_trials_count_as_tried_and_as_poor():
    generator = np.random.default_rng(0)
    x = generator.random((100, 2))
    cost, finished = (x[:, 0] - 0.15) ** 2, x[:, 0] < 0.3
    pruned = {n: {"a": x[n, 0], "b": x[n, 1]} for n in np.flatnonzero(~finished).tolist()}
    curves = learning_curves({n: {0: cost[n] + 1} for n in range(100)}, pruned)
    numbers = np.flatnonzero(finished)
    run = Run(0, np.arange(len(numbers)) // 2, x[finished], cost[finished], trials=numbers, curves=curves)
    variables = tuple(Variable(name, low=0, high=1) for name in "ab")
    subject = Subject([run], 1, run.generations, variables, by_trial=True, settings_known=True, data="design")
    found = {
        f.topic: f
        for answer in analyse(subject, [next_search.TOPIC, forecast.TOPIC])
        for f in answer.findings()
    }
    a = found["next_space"].narrowed[0]
    assert a.variable == "a" and a.low < 0.15 < a.high < 0.3
    assert found["forecast"].more == found["forecast"].tried == 100


def test_a_bound_beside_a_widening_is_not_a_stop():
    width, depth = np.random.default_rng(0).uniform(2, 3, (2, 120))
    table = pd.DataFrame({"width": width, "depth": depth, "loss": width + 0.1 * (depth - 2.5) ** 2})
    said = str(reportgen.explain(table))
    assert "Next: Change the search: within these ranges, 120 more" in said and "Try lower values" in said


@pytest.mark.parametrize(
    ("share", "untold", "stated"),
    [(0.6, ("b",), (True, True)), (0.98, ("b",), (False, False)), (1.06, (), (True, False))],
)
def test_a_share_is_stated_only_where_it_can_be_meant(share, untold, stated):
    blank = dict.fromkeys(("minor", "idle", "failing", "parents"), ()) | {"explained": 1, "fit": 1}
    shares = (Estimate(share, share - 0.09, share + 0.1),)
    found = ImportanceFinding(
        kind="ranked", shares=shares, method="model", solutions=30, varying=2, untold=untold, **blank
    )
    assert (PairPage.states_share(found), PairPage.states_interval(PairPage, found)) == stated
