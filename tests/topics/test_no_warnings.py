"""No warning of a numerical library reaches the user, and the arithmetic behind those that did is right."""

import numpy as np
import pyarrow as pa
import pytest

from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.subject import Subject

pytestmark = pytest.mark.filterwarnings("error")
ROWS = 48
UNITS = (1.0, 2.0**700, 2.0**-700)


def settings(count):
    """The loss depends on the last."""
    x = np.random.default_rng(0).random((count, ROWS))
    return {f"p{chr(97 + j)}": column for j, column in enumerate(x)}, 5 * x[-1]


def standings(columns, loss, context=()):
    variables = tuple(name for name in columns if name not in context)
    options = ReadOptions(fitness="loss", maximise=False, variables=variables, context=context)
    (log,) = read_frame(pa.table(columns | {"loss": loss}), options)
    subject = Subject(
        log.runs,
        1,
        log.runs[0].generations,
        log.variables,
        by_trial=True,
        settings_known=True,
        contexts=context,
    )
    *_, answer = analyse(subject, [importance.TOPIC])
    return {log.variables[j].name: standing for j, standing in answer.result.standings.items()}


def named(found):
    return [name for name, standing in found.items() if standing == "named"]


def test_among_many_settings_one_that_only_failed_trials_had_is_not_weighed():
    columns, loss = settings(18)
    has_failed = np.arange(ROWS) % 8 == 1
    columns["solver"] = np.where(has_failed, "iterative", "direct")
    columns["damping"] = np.where(has_failed, np.linspace(0.1, 0.9, ROWS), np.nan)
    found = standings(columns, np.where(has_failed, np.nan, loss))
    assert named(found) == ["pr"] and found.get("damping", "unknown") == "unknown"


@pytest.mark.parametrize("unit", UNITS)
def test_many_settings_are_screened_in_any_unit(unit):
    columns, loss = settings(24)
    assert named(standings(columns, unit * loss)) == ["px"]


@pytest.mark.parametrize("unit", UNITS)
def test_contexts_are_levelled_in_any_unit(unit):
    (columns, loss), dataset = settings(3), np.arange(ROWS) % 2
    columns["dataset"] = np.where(dataset, "hard", "easy")
    assert named(standings(columns, unit * (loss + 20 * dataset), ("dataset",))) == ["pc"]
