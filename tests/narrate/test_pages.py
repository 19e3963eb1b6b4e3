import markdown
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import nodes
from support import blemishes, page_text, run_here, write_study

import reportgen
from reportgen.core.names import distinct_slugs
from reportgen.narrate.page import environment
from reportgen.present import text

HOSTILE = st.text(st.sampled_from(list("\\`*_{}[]()<>#+-.,;!|&\"':=~ 1aß")), min_size=1, max_size=12)


@given(HOSTILE)
def test_any_text_survives_markdown(name):
    from html import unescape

    html = markdown.markdown(text.squash(text.escape(name)), extensions=["attr_list", "tables", "md_in_html"])
    assert html.count("<") == 2 and unescape(html[3:-4]) == name
    assert text.plain(text.squash(text.escape(name))) == name


@given(st.lists(HOSTILE | st.sampled_from(["index", "Index", "README", "a", "A"])))
def test_distinct_names_get_distinct_safe_slugs(names):
    slugs = distinct_slugs(names)
    assert len(set(slugs.values())) == len(set(names))
    assert all(slug.replace("-", "").isalnum() and slug not in ("index", "readme") for slug in slugs.values())


@pytest.mark.parametrize(
    ("value", "spread", "shown"),
    [
        (129.89123, 0.01, "129.891"),
        (54_612_345.0, None, "54,600,000"),
        (-0.000012345, None, "−1.23e−5"),
        (36.0, 0, "36"),
        (1016.72, 28, "1,017"),
    ],
)
def test_numbers_are_rounded_to_what_is_known(value, spread, shown):
    assert text.number(value, spread) == shown


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    source = """
def flat(x): return 3.0
def bowl(x): return float((x ** 2).sum())
def broken(x): return float("nan")
def patchy(x): return float("inf") if x[1] > 1.5 else float((x ** 2).sum())
def never(x): return 1.0
def small(x): return 1.7 - x[0]
"""
    problems = {
        "flat": 'objective = "own.py:flat"\nvariables = { a = [0, 1], b = [0, 1], c = [0, 1] }',
        "one": 'objective = "own.py:bowl"\nvariables = { a = [-1, 2] }',
        "fixed": 'objective = "own.py:bowl"\nvariables = { a = [-1, 2], b = [1, 1] }',
        "frozen": 'objective = "own.py:bowl"\nvariables = { a = [2, 2], b = [1, 1] }',
        "broken": 'objective = "own.py:broken"\nvariables = { a = [0, 1], b = [0, 1] }',
        "patchy": 'objective = "own.py:patchy"\nvariables = { a = [-1, 2], b = [-1, 2] }',
        "never": (
            'objective = "own.py:bowl"\nconstraints = "own.py:never"\nvariables = { a = [0, 1], b = [0, 1] }'
        ),
        "late": (
            'objective = "own.py:bowl"\nconstraints = "own.py:small"\n'
            "variables = { a = [-9, 2], b = [-1, 2] }"
        ),
    }
    entries = "".join(f'[[problems]]\nname = "{name}"\n{entry}\n' for name, entry in problems.items())
    head = (
        'runs = 6\ngenerations = 25\npopulation = 10\n[[algorithms]]\nkind = "de"\n[[algorithms]]\n'
        'kind = "cma-es"\n'
    )
    run_here(write_study(folder, head + entries, own=source), folder / "out")
    generator = np.random.default_rng(0)
    logs = {
        "one row": (np.ones((1, 1, 2)), np.ones((1, 1))),
        "one generation": (generator.random((1, 9, 3)), generator.random((1, 9))),
        "same bits": (np.ones((8, 6, 5)) * [0, 1, 1, 0, 1], np.ones((8, 6))),
        "best only": (np.geomspace([3, 2, 1], [0.1, 0.1, 1], 12)[:, None], np.geomspace(9, 1, 12)[:, None]),
    }
    for name, (x, fitness) in logs.items():
        reportgen.explain(x, fitness, problem=name, maximise=False, out=folder / "out")
    return folder / "out" / "site"


@pytest.mark.slow
@pytest.mark.xdist_group("odd")
@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("flat/de", "nothing can be said to matter"),
        ("frozen/de", "Not known: 1 distinct solution cannot tell"),
        ("frozen/cma-es", "Not known: 1 distinct solution cannot tell"),
        ("one/de", "Over the whole run, a earned most"),
        ("fixed/de", "Over the whole run, a earned most"),
        ("broken/de", "Every solution failed"),
        ("patchy/de", "of 1,500 evaluations failed; the analysis leaves failures out"),
        ("never/de", "No feasible solution was found"),
        ("late/de", "gain is counted from its first feasible solution"),
        ("one-row/optimiser", "Not known: 1 distinct solution cannot tell"),
        ("same-bits/optimiser", "x4 and x5 never changed"),
        ("best-only/optimiser", "nothing is said of the population"),
        ("best-only/optimiser", "12 distinct solutions cannot tell the effects of 2 variables"),
    ],
)
def test_odd_runs_get_an_honest_page(odd_site, page, words):
    assert words in page_text(odd_site / "pairs" / f"{page}.html")


@pytest.mark.slow
@pytest.mark.xdist_group("odd")
def test_odd_runs_break_no_sentence(odd_site):
    assert blemishes(odd_site) == []


@pytest.mark.slow
@pytest.mark.xdist_group("odd")
def test_nobody_wins_where_no_run_is_feasible(odd_site):
    assert "there are no results to compare" in page_text(odd_site / "problems" / "never.html")
    (row,) = [line for line in page_text(odd_site / "index.html").splitlines() if line.startswith(" never")]
    assert "★" not in row
    assert "clearly ahead over 6 problems" in page_text(odd_site / "index.html")  # of the 8 that both ran


def test_an_uneven_contest_is_called_one_wherever_its_winner_is_named(tmp_path):
    study = """
runs = 8
generations = 10
[[problems]]
pymoo = "pymoo.problems.single.sphere:Sphere"
[[algorithms]]
kind = "de"
[[algorithms]]
pymoo = "pymoo.algorithms.soo.nonconvex.de:DE"
name = "small"
options = { pop_size = 6 }
"""
    run_here(write_study(tmp_path, study), tmp_path / "out")
    for page in ("index", "problems/sphere", "algorithms/de"):
        assert "budgets of evaluations differ" in page_text(tmp_path / "out" / "site" / f"{page}.html")
    assert "population 50" not in page_text(tmp_path / "out" / "site" / "pairs" / "sphere" / "small.html")


def test_no_template_makes_a_statistical_cut():
    """A comparison with a fraction is a decision, which belongs in Python and in the warehouse."""
    templates = environment()
    cuts = [
        f"{name}:{node.lineno}"
        for name in templates.list_templates(extensions=["j2"])
        for comparison in templates.parse(templates.loader.get_source(templates, name)[0]).find_all(
            nodes.Compare
        )
        for node in comparison.find_all(nodes.Const)
        if isinstance(node.value, float)
    ]
    assert cuts == []
