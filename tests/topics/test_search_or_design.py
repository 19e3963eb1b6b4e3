import itertools

import numpy as np
import pytest
from meaning.designs import SHAPES, design, is_recognised, searched, told

import reportgen


@pytest.mark.parametrize("shape", ["log", "levels", "sorted", "replicated"])
def test_a_design_is_seldom_taken_for_a_search(shape):
    assert sum(is_recognised(*design(shape, seed)[:2]) for seed in range(100)) <= 3


@pytest.mark.parametrize("kind", ["tpe", "ga", "cma-es"])
def test_a_search_is_known_for_one_until_it_is_shuffled(kind):
    x, fitness = searched(kind, 0)
    order = np.random.default_rng(0).permutation(len(x))
    assert is_recognised(x[:50], fitness[:50]) and not is_recognised(x[order], fitness[order])


@pytest.mark.parametrize("passes", [1, 3])
def test_nested_loops_with_gaps_are_no_search(passes):
    x = np.array(list(itertools.product(np.linspace(0, 1, 5), repeat=3)))
    x = np.tile(x[np.random.default_rng(0).random(len(x)) < 0.6], (passes, 1))
    assert not is_recognised(x, -x @ [5, 1, 1])


@pytest.mark.parametrize("shape", [SHAPES[0], *SHAPES[-3:]])
def test_the_page_of_a_design_tells_no_story_of_a_search(shape):
    assert told(*design(shape, 0))[0] == []


def test_the_page_of_a_search_does():
    assert {"so far", "search went"} <= set(told(*searched("ga", 0), {})[0])


def test_a_design_has_the_same_best_in_any_order_and_no_findings_of_time():
    x, fitness, _ = design("levels", 1)
    assert len(np.unique(x[fitness == fitness.min()], axis=0)) > 1
    forwards, backwards = (reportgen.explain(x[::way], fitness[::way], maximise=False) for way in (1, -1))
    assert dict(forwards.best()) == dict(backwards.best())
    for query in ("SELECT best_x FROM runs", "SELECT x FROM trials WHERE rank <= 10 ORDER BY rank"):
        assert forwards.sql(query) == backwards.sql(query)
    assert forwards.sql("SELECT data FROM pairs").to_pylist() == [{"data": "design"}]
    topics = set(forwards.sql("SELECT topic FROM findings")["topic"].to_pylist())
    assert not topics & {"shifts", "diagnosis", "suggestions", "decades", "feasibility"}


def test_the_best_trials_read_in_their_order():
    x = np.random.default_rng(0).random((40, 2))
    fitness = np.r_[1.724852, 1.724855, 1.72486, 1.7249, 1.73 + x[4:, 0]]
    order = np.random.default_rng(1).permutation(40)
    with reportgen.explain(x, fitness[order], maximise=False)._page(None) as page:
        printed = [float(cells[2]) for cells in page.tables()["best_trials"].cells]
    assert printed == sorted(printed) and (printed >= np.sort(fitness)[:10]).all()
