import dataclasses
import functools
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vl_convert
from audit import audit
from fronts import random_front, stated, trial
from pymoo.indicators.hv import HV
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from scipy.stats import mannwhitneyu
from support import ROOT, blemishes, page_text, query, run_here, runs_of, write_study

import reportgen
from reportgen.core.errors import InputError
from reportgen.numerics import fronts
from reportgen.present.design_chart import COLOURS
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study
from reportgen.topics.subject import Subject

OWN = """runs = 2\ngenerations = 25\npopulation = 20
[[problems]]\nname = "p"\nobjective = "own.py:f"\nvariables = { a = [0, 1], b = [0, 1] }
objectives = ["cost", "<b>yield"]\n"""


def pymoo_pair(folder, path, options="", runs=4, generations=200, engine="batched"):
    text = f"runs = {runs}\ngenerations = {generations}\npopulation = 80\n[[problems]]\n"
    text += f'pymoo = "pymoo.problems.{path}"\noptions = {{ {options} }}'
    return load_study(str(write_study(folder, text)), engine).pairs[0]


@functools.cache
def searched(path, options, **shape):
    """The same runs are read with the objective and without it."""
    with tempfile.TemporaryDirectory() as folder:
        pair = pymoo_pair(Path(folder), path, options, **shape)
    return pair, runs_of(pair)


def principles(path, options="", with_objective=True, **shape):
    pair, runs = searched(path, options, **shape)
    objective, problem = build_objective(pair.problem), pair.problem
    subject = Subject(runs, pair.runs, pair.generations, problem.variables, objectives=problem.objectives)
    found = stated(dataclasses.replace(subject, objective=objective if with_objective else None))
    return found.roles, {(rule.kind, rule.columns): rule for rule in found.rules}


@pytest.mark.parametrize("with_objective", [True, False])
@pytest.mark.parametrize("name", ["ZDT1", "ZDT2", "ZDT3"])
def test_zdt(name, with_objective):
    roles, rules = principles(f"multi.zdt:{name}", "n_var = 12", with_objective)
    assert roles == {0: "trades"} | dict.fromkeys(range(1, 12), "fixed")
    assert [rules["bound", (j,)].coefficients for j in range(1, 12)] == [(0,)] * 11


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_dtlz2(objectives):
    roles, rules = principles("many.dtlz:DTLZ2", f"n_var = 9, n_obj = {objectives}", runs=2)
    assert roles == {j: "trades" if j < objectives - 1 else "fixed" for j in range(9)}
    assert [rules["constant", (j,)].coefficients[0] for j in range(objectives - 1, 9)] == pytest.approx(
        [0.5] * (10 - objectives), abs=0.01
    )


@pytest.mark.parametrize("with_objective", [True, False])
def test_the_truss_and_its_breakpoint(with_objective):
    _, rules = principles("multi.truss2d:Truss2D", "", with_objective, runs=6)
    before = [rules[key] for key in (("constant", (2,)), ("ratio", (1, 0)), ("power", (4, 3)))]
    assert [rule.coefficients[0] for rule in before] == pytest.approx([2, 2, 400], rel=0.02)
    assert [rule.holds[1] for rule in before] == pytest.approx(
        [0.0447] * 3, abs=0.0015 if with_objective else 0.004
    )
    assert rules["bound", (1,)].holds == pytest.approx((0.0447, 0.0516), abs=0.002)


def test_the_welded_beam():
    _, rules = principles("multi.welded_beam:WeldedBeam")
    assert rules["constraint", (0,)].is_whole
    assert rules["bound", (2,)].coefficients == (10,)
    assert rules["power", (3, 5)].coefficients == pytest.approx((0.0021952, -1), rel=0.005)


@pytest.mark.parametrize("with_objective", [True, False])
@pytest.mark.parametrize("objectives", [2, 3])
def test_wfg8_gets_no_false_constant(objectives, with_objective):
    roles, _ = principles("many.wfg:WFG8", f"n_var = 10, n_obj = {objectives}", with_objective)
    assert "fixed" not in roles.values()


@pytest.mark.parametrize("seed", [1000, 1001, 1002])
def test_planted_roles_and_rules(seed):
    score = trial(seed)["with the objective"]
    assert score["true"] == score["stated"] and score["found"] == score["planted"]


def test_random_points_get_none():
    assert not any(random_front(seed) for seed in range(1000, 1030))


@pytest.mark.parametrize("objectives", [2, 3, 5, 7])
def test_fronts_and_hypervolumes_equal_pymoos(objectives):
    costs = np.random.default_rng(objectives).uniform(size=(80, objectives))
    assert set(fronts.nondominated(costs)) == set(
        NonDominatedSorting().do(costs, only_non_dominated_front=True)
    )
    true = HV(ref_point=np.full(objectives, 1.1))(costs)
    assert fronts.hypervolume(costs) == pytest.approx(true, rel=1e-9 if objectives <= 5 else 0.01)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["multi.zdt:ZDT1", "multi.truss2d:Truss2D"])
def test_our_nsga2_ends_like_pymoos(tmp_path, path):
    def volumes(engine):
        runs = runs_of(pymoo_pair(tmp_path, path, runs=12, generations=30, engine=engine))
        return [
            HV(ref_point=np.array([1, 5] if "zdt" in path else [0.06, 1e5]))(run.objectives[-80:])
            for run in runs
        ]

    assert mannwhitneyu(volumes("batched"), volumes("pymoo")).pvalue > 0.01


@pytest.mark.parametrize(
    ("code", "extra", "words"),
    [
        ("def f(x): return x[0], (1 - x[0]) ** 4 + x[1]", "", "a balanced choice: cost 0.3"),
        ("def f(x): return x[0], x[0] - x[1]", "maximise = [false, true]", "its lower bound of 0"),
        ("def f(x): return x[0], float('nan') if x[1] > 0.7 else 1 - x[0]", "", "evaluations failed"),
        ("def f(x): return x @ x, 3", "", "The objective <b>yield never changed"),
        ("def f(x): return x[0], 2 * x[0]", "", "One solution is best in every objective"),
        (
            "def f(x): return x\ndef g(x): return 1 + x[0]",
            'constraints = "own.py:g"',
            "No feasible solution was found",
        ),
    ],
)
def test_odd_fronts_get_honest_pages(tmp_path, code, extra, words):
    run_here(write_study(tmp_path, OWN + extra, own=code), tmp_path / "out")
    assert words in page_text(tmp_path / "out/site/index.html")
    assert blemishes(tmp_path / "out/site") == [] and audit(tmp_path / "out")[1] == []


def test_a_choice_is_drawn_and_listed_by_its_labels(tmp_path):
    size = np.random.default_rng(0).permutation(np.linspace(0.01, 1, 80))
    metal = np.where(size < 0.5, "aluminium, $\\xi$ alloy", "copper")
    frame = pd.DataFrame({"size": size, "metal": metal, "mass": 2 * size, "heat": (1 - size) ** 3})
    aims = ["mass:min", "heat:min"]
    result = reportgen.explain(frame, objectives=aims, variables=["size", "metal"], out=tmp_path)
    front, along = (result.charts()[name].to_dict() for name in ("front", "along_front"))
    assert {row["choice"] for row in along["datasets"]["rows"] if row["variable"] == "metal"} == set(metal)
    (menu,) = (param for param in front["params"] if param["name"] == "chosen")
    menu["value"] = menu["bind"]["labels"].index("metal")
    for chart in (front, along):
        drawn = vl_convert.vegalite_to_svg(json.dumps(chart))
        assert ">copper<" in drawn and "e+308" not in drawn
    text = page_text(tmp_path / "site/index.html")
    assert "metal is copper" in text and re.search(r"Best heat[^a-z]+e[^a-z]+copper", text)
    assert audit(tmp_path)[1] == []


def test_rules_print_no_more_digits_than_they_know(tmp_path):
    study = """runs = 2\ngenerations = 40\npopulation = 30\n[[problems]]\nname = "p"\nobjective = "own.py:f"
objectives = ["f", "g"]\n[problems.variables]\na = [0, 1]
b = { bounds = [0, 3.141592653589793], unit = "rad" }\nc = [0, 1]\nd = [1000, 1001]"""
    code = "def f(x): return x[0], 4.2 - x[0] - x[1] + 9 * (x[2] - 0.123456) ** 2 + 9 * (x[3] - 1000.3) ** 2"
    run_here(write_study(tmp_path, study, own=code), tmp_path / "out")
    text = page_text(tmp_path / "out/site/index.html")
    assert "upper bound of 3.141593 rad" in text
    for words in (r"c \w+ within 0\.0*\d of 0\.123\b", r"d \w+ within 0\.0*\d of 1,000\.3\b"):
        assert re.search(words, text)


@pytest.mark.parametrize("page", ["#ffffff", "#1e2129"])
def test_dots_stand_out_on_the_light_and_the_dark_page(page):
    def channels(colour):
        return np.array(list(bytes.fromhex(colour[1:]))) / 255

    def luminance(rgb):
        return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    dots = luminance(np.array([*map(channels, COLOURS)]))
    assert np.abs(np.log((dots + 0.05) / (luminance(channels(page)) + 0.05))).min() >= np.log(3)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("", "returned 3 numbers for one solution. Return one for each of the 2 objectives"),
        ("maximise = [true, true, false]", "Give one for each, or one for all"),
        ('[[algorithms]]\nkind = "de"', "needs a problem with one objective"),
    ],
)
def test_bad_studies(tmp_path, extra, message):
    with pytest.raises(InputError, match=message):
        run_here(write_study(tmp_path, OWN + extra, own="def f(x): return 1, 2, 3"), tmp_path / "out")


@pytest.mark.slow
def test_algorithms_are_compared_by_hypervolume(tmp_path):
    study = """runs = 6\ngenerations = 20\npopulation = 20
[[problems]]\npymoo = "pymoo.problems.multi.zdt:ZDT1"\noptions = { n_var = 5 }
[[problems]]\npymoo = "pymoo.problems.many.dtlz:DTLZ2"\noptions = { n_var = 6, n_obj = 4 }
[[algorithms]]\nkind = "nsga2"\ngenerations = 80
[[algorithms]]\npymoo = "pymoo.algorithms.moo.moead:MOEAD"\ngenerations = 4"""
    out = tmp_path / "out"
    run_here(write_study(tmp_path, study), out)
    text = page_text(out / "site/problems/zdt1.html")
    assert "NSGA-II did best" in text and "NSGA-II is ahead of its rival" in text
    assert query(out, "SELECT DISTINCT evaluations FROM runs WHERE algorithm = 'MOEAD'") == [
        {"evaluations": 80}
    ]
    assert query(out, "FROM solutions WHERE fitness != objectives[1]") == []
    assert blemishes(out / "site") == [] and audit(out)[1] == []


@pytest.mark.slow
def test_the_example_prints_feasible_designs(tmp_path):
    run_here(ROOT / "examples/two_objectives/study.toml", tmp_path)
    objective = build_objective(load_study(str(ROOT / "examples/two_objectives/study.toml")).pairs[0].problem)
    designs = query(tmp_path, "FROM front_designs")
    found = objective(np.array([row["printed_x"] for row in designs]))
    assert len(designs) == 7 and not found.violation.any()
    assert found.fitness == pytest.approx(np.array([row["objectives"] for row in designs]), rel=0.02)
    text = page_text(tmp_path / "site/index.html")
    assert re.search(
        r"Why At mass 2\d\d\S* g the front jumps to 6\d\d\S* g, where material changes from alu", text
    )
    assert "fins stays at" not in text
    assert blemishes(tmp_path / "site") == [] and audit(tmp_path)[1] == []
