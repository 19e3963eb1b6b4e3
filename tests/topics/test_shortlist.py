"""Choosing under limits, checked against pandas on the table that was explained."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.site.export import as_csv
from reportgen.topics.solution.shortlist.catalogue import Catalogue
from reportgen.topics.solution.shortlist.selection import select


@pytest.fixture(scope="module")
def frame():
    """Copper is cooler at any mass, so it dominates. Some designs break a constraint, and one failed."""
    generator = np.random.default_rng(0)
    size, metal = generator.random(90), generator.choice(["aluminium", "copper"], 90)
    table = pd.DataFrame({"size": size, "metal": metal, "ribs": generator.integers(1, 9, 90)})
    table["mass"], table["cooling"] = 1 + 9 * size, 1 - (1 - size) ** 4 - 0.4 * (metal == "aluminium")
    table["price"], table["g1"] = generator.random(90), generator.random(90) - 0.9
    table.loc[3, "mass"] = np.nan
    return table


def explained(frame, **options):
    return reportgen.explain(frame, variables=["size", "metal", "ribs"], constraints=["g1"], **options)


@pytest.fixture(scope="module")
def front(frame):
    return explained(frame, objectives=["mass:min", "cooling:max"], results=["price"])


@pytest.mark.parametrize(
    ("limits", "condition", "column", "pick"),
    [
        ({"where": {"cooling": (0.9, None)}}, "cooling >= 0.9", "mass", "idxmin"),
        (
            {"where": {"mass": (None, 4), "metal": "aluminium"}},
            "mass <= 4 and metal == 'aluminium'",
            "cooling",
            "idxmax",
        ),
        (
            {"where": {"price": (0.2, 0.9), "ribs": 3}, "by": "mass"},
            "0.2 <= price <= 0.9 and ribs == 3",
            "mass",
            "idxmin",
        ),
        ({"where": {"metal": ["aluminium", "copper"]}, "by": "cooling"}, "size > 0", "cooling", "idxmax"),
    ],
)
def test_best_is_the_best_row_that_meets_the_limits(front, frame, limits, condition, column, pick):
    row = frame.loc[getattr(frame.dropna().query(f"g1 <= 0 and {condition}")[column], pick)()]
    best = front.best(**limits)
    assert best == row[["size", "metal", "ribs"]].to_dict() and best.trial == row.name + 1
    assert best.objectives == row[["mass", "cooling"]].to_dict() and best.results == {"price": row.price}


def test_with_no_objective_singled_out_it_is_the_knee_of_what_remains(front):
    # The slope of (1 - size)^4 is that of its chord at 0.37.
    best = front.best(where={"metal": "aluminium"})
    assert best["metal"] == "aluminium" and best["size"] == pytest.approx(0.37, abs=0.06)
    assert front.best(where={"mass": (None, 0.5)}) is None


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"where": {"colling": (0, 1)}}, "no objective, result or variable 'colling'.*cooling"),
        ({"where": {"metal": "coper"}}, "no choice 'coper'.*copper"),
        ({"where": {"mass": [1, 2]}}, r"tuple \(lowest, highest\)"),
        ({"where": {"mass": (np.nan, 2)}}, r"tuple \(lowest, highest\)"),
        ({"where": {"mass": (5, 2)}}, r"lowest first: \(2, 5\)"),
        ({"where": "mass < 2"}, "must be a dictionary"),
        ({"by": "price"}, "mass and cooling"),
    ],
)
def test_a_bad_limit_is_named(front, limits, message):
    with pytest.raises(InputError, match=message):
        front.best(**limits)


def test_the_exported_front_has_one_labelled_row_a_design(front, frame):
    with front._page(None) as page:
        rows = list(csv.DictReader(io.StringIO(as_csv(page.tables()["front"]))))
    known = frame.dropna().query("g1 <= 0").sort_values("mass")
    true = known[known.cooling == known.cooling.cummax()]
    assert [(float(row["size"]), row["metal"]) for row in rows] == list(
        zip(true["size"], true.metal, strict=True)
    )


def test_one_objective_is_limited_by_another_result_and_judged_by_its_mean():
    width = np.repeat(np.arange(1.0, 13), 2)
    gain = width + np.tile([-0.1, 0.1], 12)
    gain[:2] = [-20, 20]  # the luckiest test, of the worst design
    table = pd.DataFrame({"width": width, "gain": gain, "heat": width**2})
    result = reportgen.explain(table, "gain", maximise=True, variables=["width"], results=["heat"])
    best = result.best(where={"heat": (None, 30)})
    assert (best, best.fitness, best.repeats) == ({"width": 5}, pytest.approx(5), 2)
    assert result.best(where={"heat": (0, None)}) == result.best()


@pytest.mark.parametrize("seed", range(6))
def test_a_shortlist_loses_no_answer_that_it_promises(seed):
    generator, count, width = np.random.default_rng(seed), 3_000, 2 + seed % 3
    x = np.column_stack([generator.integers(0, 3, count), generator.random(count)])
    signs = generator.choice([-1.0, 1.0], width)
    costs = generator.random((count, width)) + 0.3 * x[:, :1]
    numbers = np.arange(count)
    every = Catalogue(numbers, numbers, x, signs * costs, np.empty((count, 0)), np.ones(count, bool))
    found = select(every, signs, [True, False], 500 * (width + 2))
    assert found.reach == "choices" and len(found.designs) <= 500
    for _ in range(50):
        meets = (costs[:, 1:] <= generator.uniform(0.3, 1.2, width - 1)).all(axis=1)
        meets &= np.isin(x[:, 0], generator.integers(0, 3, 2))
        kept = found.designs.run[meets[found.designs.run]]
        assert costs[kept, 0].min(initial=9) == costs[meets, 0].min(initial=9)


def test_a_front_that_does_not_fit_is_said_to_be_thinned_and_keeps_its_ends():
    place, numbers = np.linspace(0, 1, 400), np.arange(400)
    costs = np.column_stack([place, 1 - place])
    every = Catalogue(numbers, numbers, place[:, None], costs, np.empty((400, 0)), np.ones(400, bool))
    found = select(every, np.ones(2), [False], 300)
    assert (found.reach, len(found.designs), *found.designs.run[[0, -1]]) == ("thinned", 100, 0, 399)
