"""A search that logs a row for each epoch is one search, and its epochs are no repeats."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame

SETTINGS = ("lr", "dropout", "filters")
ENDS = [52.0, 61.0, 48.0, 70.0, 55.0, 58.0]


def searched(identifier="run", step="epoch", ends=ENDS):
    generator, rows = np.random.default_rng(0), []
    for n, end in enumerate(ends):
        filters = "(16, 32)" if n % 2 else "(32, 64)"
        settings = {"lr": generator.random() / 100, "dropout": generator.random(), "filters": filters}
        rows += [
            {identifier: n + 1, step: e, "val_acc": end - 3 * (12 - e), **settings} for e in range(1, 13)
        ]
    return pd.DataFrame(rows).drop(columns="none", errors="ignore")


@pytest.mark.parametrize("variables", [(), SETTINGS])
@pytest.mark.parametrize("step", ["epoch", "step", "iteration"])
@pytest.mark.parametrize("identifier", ["run", "trial", "config", "id", "none"])
def test_it_is_one_search_whatever_the_identifier(identifier, step, variables):
    (recording,) = read_frame(searched(identifier, step), ReadOptions(variables=variables))
    (run,) = recording.runs
    assert [v.name for v in recording.variables] == ["lr", "dropout", "filters1", "filters2"]
    assert run.fitness.tolist() == ENDS and run.trial_numbers[run.fitness.argmax()] == 4
    assert len(run.curves.step) == 72


def test_an_unfamiliar_column_that_moves_is_a_result():
    table = searched().assign(wobble=np.random.default_rng(1).random(72))
    (recording,) = read_frame(table, ReadOptions(fitness="val_acc"))
    assert recording.runs[0].fitness.tolist() == ENDS and "wobble" in recording.result_names


def test_a_list_that_moves_is_a_solution():
    table = searched().assign(filters=[f"({n}, {n % 7})" for n in range(72)])
    assert len(read_frame(table, ReadOptions())[0].runs) == 6


@pytest.mark.parametrize("step", ["epoch", "generation"])
def test_generations_of_settings_that_never_change_are_no_repeats(step):
    said = str(reportgen.explain(searched(step=step), run="run", variables=SETTINGS))
    assert "70" in said and "averages" not in said and "12 tests" not in said


def test_trials_read_as_runs_keep_all_their_settings():
    (recording,) = read_frame(searched(), ReadOptions(run="run"))
    assert [v.name for v in recording.variables] == ["lr", "dropout", "filters1", "filters2"]
