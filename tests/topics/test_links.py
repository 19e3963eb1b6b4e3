import html
import itertools
import json
import re

import numpy as np
import pytest
from audit import audit
from support import (
    ROOT,
    analyse,
    analyse_pair,
    blemishes,
    finding,
    page_text,
    query,
    run_here,
    runs_of,
    write_study,
)

from reportgen.core.errors import InputError
from reportgen.core.runs import Run
from reportgen.core.variables import places
from reportgen.numerics.orders import readings
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study
from reportgen.topics.subject import Subject

SHAPE = "runs = 10\ngenerations = 120\npopulation = 50\n"
OWN = 'runs = 2\ngenerations = 8\npopulation = 12\n[[problems]]\nobjective = "own.py:f"\n'


def suite_pair(folder, function, items, instance=0):
    text = f'[[problems]]\nsuite = "permutations"\nfunctions = ["{function}"]\nitems = {items}\n'
    return load_study(str(write_study(folder, f"{SHAPE}{text}instances = [{instance}]"))).pairs[0]


def test_the_backbone_of_a_circle_is_the_circle(tmp_path):
    pair = suite_pair(tmp_path, "circle", 15)
    x, y = (np.array(pair.problem.options["coordinates"]) - 50).T
    around = np.argsort(np.arctan2(y, x)).tolist()
    found = {frozenset(divmod(link, 15)) for link in analyse_pair(pair).links.backbone.tolist()}
    assert found == set(map(frozenset, itertools.pairwise(around + around[:1])))


@pytest.mark.parametrize("instance", [0, 1, 2])
@pytest.mark.parametrize(
    ("function", "kind"), [("tour", "next_to"), ("flow-shop", "before"), ("assignment", "at")]
)
def test_the_kind_of_link_is_found_unasked(tmp_path, function, kind, instance):
    pair = suite_pair(tmp_path, function, 10 + 5 * instance, instance)
    subject = Subject(runs_of(pair), pair.runs, pair.generations, pair.problem.variables)
    assert finding(analyse(subject), "best_order").kind == kind


@pytest.mark.parametrize("function", ["tour", "flow-shop", "assignment"])
def test_costs_equal_those_of_enumeration(tmp_path, function):
    pair = suite_pair(tmp_path, function, 7)
    found, orders = analyse_pair(pair).links, np.array(list(itertools.permutations(range(7))))
    costs, place = build_objective(pair.problem)(orders.astype(float)).fitness, orders.argsort(axis=1)
    assert len(found.costs) >= 7
    assert found.ordering.reading.holds(orders[np.isclose(costs, costs.min(), 1e-12)], found.backbone).all()
    for link, cost in found.costs.items():
        a, b = divmod(link, 7)
        holds = {
            "next_to": np.isin(np.abs(place[:, a] - place[:, b]), (1, 6)),
            "before": place[:, a] < place[:, b],
            "at": place[:, a] == b,
        }[found.ordering.reading.kind]
        assert cost == pytest.approx(costs[~holds].min() - costs.min())


@pytest.mark.parametrize("runs", [1, 3, 12])
@pytest.mark.parametrize("seed", range(3))
def test_random_tours_have_no_backbone(runs, seed):
    generator, size = np.random.default_rng(seed), 8 + 6 * seed
    points, made = generator.uniform(size=(size, 2)), []
    for number in range(runs):
        x = generator.random((400, size)).argsort(axis=1)
        lengths = np.linalg.norm(points[x] - points[np.roll(x, 1, axis=1)], axis=2).sum(axis=1)
        made.append(Run(number, np.arange(400) // 20, x.astype(float), generator.permutation(lengths)))
    found = analyse(Subject(made, runs, 20, places("stop", list(map(str, range(size))))))
    assert finding(found, "backbone").size == 0


@pytest.mark.parametrize("others", [1, 2])
def test_links_that_a_tied_run_does_without_are_not_in_the_backbone(others):
    """On a ring with two items in one place, those two may swap. The last of 12 tied runs swap them."""
    angles = 2 * np.pi * np.array([0, 1, 2, 3, 3, 4, 5, 6, 7, 8]) / 9
    points, generator, made = np.exp(1j * angles), np.random.default_rng(0), []
    for number in range(12):
        x = generator.random((60, 10)).argsort(axis=1)
        x[-1] = np.roll([0, 1, 2, *((4, 3) if number >= 12 - others else (3, 4)), 5, 6, 7, 8, 9], number)
        lengths = np.abs(points[x] - points[np.roll(x, 1, axis=1)]).sum(axis=1)
        made.append(Run(number, np.arange(60) // 10, x.astype(float), lengths))
    found = analyse(Subject(made, 12, 6, places("stop", list("abcdefghij"))))
    backbone = finding(found, "backbone")
    assert (backbone.size, backbone.links, backbone.good) == (8, 10, 12)
    assert not {23, 45} & set(found.links.backbone.tolist())


@pytest.mark.parametrize("seed", range(4))
def test_links_agree_with_holds_and_parts_rebuild_the_other_order(seed):
    a, b = np.random.default_rng(seed).random((2, 9)).argsort(axis=1)
    for reading in readings(9):
        links = reading.links(np.array([a, b]))
        assert reading.holds(a[None], links[1])[0].tolist() == np.isin(links[1], links[0]).tolist()
        mixed = reading.mixture(a, b, np.concatenate(reading.parts(a, b)))
        assert set(reading.links(mixed[None])[0]) == set(links[1])


@pytest.mark.parametrize(
    "algorithm",
    [
        'kind = "permutation-ga"',
        'pymoo = "pymoo.algorithms.soo.nonconvex.de:DE"',
        'pymoo = "pymoo.algorithms.soo.nonconvex.ga:GA"',
    ],
)
def test_the_objective_gets_only_valid_orders_of_the_users_items(tmp_path, algorithm):
    items = ["<b>Ayr", "Elgin|", "O'ban", "Perth", "Wick"]
    code = f"def f(x):\n    assert sorted(x) == {items}\n"
    code += "    return float(list(x).index('Wick') + 2 * list(x).index('Perth'))\n"
    (tmp_path / "own.py").write_text(code)
    text = f"{OWN}variables = {{ route = {{ permutation = {items} }} }}\n[[algorithms]]\n{algorithm}"
    *_, outcome = run_here(write_study(tmp_path, text), out := tmp_path / "out")
    assert not outcome.failures
    page = out / "site/index.html"
    assert "<b>Ayr" in page_text(page) and "<b>Ayr" not in page.read_text().split("<script")[0]
    assert audit(out)[1] == []


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ('r = { permutation = ["a", "b", "a"] }', "lists 'a' 2 times"),
        ("r = { permutation = 5 }, speed = [0, 1]", "together with other variables"),
        ("r = { permutation = 3, coordinates = [[0, 0], [1, 1]] }", "each of the 3 items"),
    ],
)
def test_bad_permutations_are_refused(tmp_path, variables, message):
    (tmp_path / "own.py").write_text("def f(x):\n    return 0\n")
    with pytest.raises(InputError, match=message):
        load_study(str(write_study(tmp_path, f"{OWN}variables = {{ {variables} }}")))


def test_a_better_order_is_given_to_copy(tmp_path):
    code = "def f(x):\n    return float(abs(x - sorted(x)).sum())\n"
    text = f"extra_evaluations = 200_000\n{OWN}variables = {{ route = {{ permutation = 8 }} }}"
    run_here(
        write_study(tmp_path, text.replace("generations = 8", "generations = 2"), own=code), tmp_path / "out"
    )
    page = tmp_path / "out/site/index.html"
    assert "A further search found an order with fitness 0," in page_text(page)
    copied = re.search(r'rg-copy"><code>(\[.*?\])<', html.unescape(page.read_text()))[1]
    assert json.loads(copied) == sorted(json.loads(copied)) and audit(tmp_path / "out")[1] == []


def test_the_example(tmp_path):
    run_here(ROOT / "examples/deliveries/study.toml", tmp_path)
    page = page_text(tmp_path / "site/index.html")
    assert "The best tour on the map" in page and "next to" in page and not blemishes(tmp_path / "site")
    assert "12 of the 14 pairs of neighbours" in page  # two tours tie, and differ in two links
    assert query(tmp_path, "SELECT count(*) AS n FROM links WHERE in_best") == [{"n": 14}]
    assert audit(tmp_path)[1] == []
