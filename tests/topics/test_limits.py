import dataclasses
import re
import runpy

import numpy as np
import pytest
from audit import audit
from claims.pages import PairPage
from claims.printed import numbers
from scipy.optimize import minimize
from support import ROOT, analyse, blemishes, finding, page_text, query, run_here, runs_of, write_study
from topics.designs import DESIGNS

from reportgen.core.study import AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import Variable
from reportgen.present.report import Report
from reportgen.problems.own import OwnObjective
from reportgen.store.folder import Folder
from reportgen.study.algorithms import default_options
from reportgen.study.scaffold import write_starter
from reportgen.topics.subject import Subject
from reportgen.warehouse.connection import open_warehouse


def one_run(cost, limits, bounds, generations=500, maximise=False, kinds=None, runs=1):
    variables = tuple(
        Variable(f"x{j + 1}", (kinds or {}).get(j, "real"), *ends) for j, ends in enumerate(bounds)
    )
    objective = OwnObjective(cost, variables, vectorised=True, constraints=limits)
    problem = ProblemSpec("p", "objective", "", variables, maximise)
    pair = Pair(
        AlgorithmSpec("de", "de", default_options("de")), problem, runs, generations, 40, 1, "batched"
    )
    return Subject(runs_of(pair, objective), runs, generations, variables, maximise, objective=objective)


def prices(analysed):
    found = finding(analysed, "limits")
    assert found.kind == "priced"
    return {(limit.name, limit.kind): limit.price for limit in found.named}


@pytest.mark.parametrize("maximise", [False, True])
def test_prices_equal_closed_form_multipliers(maximise):
    """The nearest point to 0 with x1 + 2 x2 >= 5 costs 25 / 5, and x3 >= 1 adds 3 x3²."""
    sign = -1 if maximise else 1
    subject = one_run(
        lambda x: sign * (x**2 @ [1, 1, 3]),
        lambda x: np.column_stack([5 - x[:, 0] - 2 * x[:, 1], x[:, 0] - 4]),
        [(-5, 5), (-5, 5), (1, 5)],
        maximise=maximise,
    )
    expected = {("constraint 1", "constraint"): 2, ("x3", "lower bound"): 6}
    assert prices(analyse(subject)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_prices_of_random_quadratic_programs(seed):
    """The optimum and its multipliers are chosen first, and the cost is built to suit."""
    generator = np.random.default_rng(seed)
    normals, optimum = generator.normal(size=(4, 5)) * [[1], [1e3], [1e-2], [1]], generator.uniform(-2, 2, 5)
    multipliers = generator.uniform(0.5, 2, 2) / [1, 1e3]
    slack = np.array([0, 0, 0.02, 1])
    subject = one_run(
        lambda x: 10 + ((x - optimum) ** 2).sum(1) - (x - optimum) @ (multipliers @ normals[:2]),
        lambda x: (x - optimum) @ normals.T - slack,
        [(-5, 5)] * 5,
    )
    expected = {(f"constraint {n}", "constraint"): value for n, value in enumerate(multipliers, 1)}
    assert prices(analyse(subject)) == pytest.approx(expected, rel=0.02)


def slsqp_prices(cost, limits, bounds, start, published):
    """Each limit's worth, from solving the relaxed problem again."""
    low, high = np.array(bounds, float).T
    scale = np.maximum(1, np.abs(limits(((low + high) / 2)[None])[0]))

    def solve(allowed=0, low=low, high=high):
        return minimize(
            lambda u: cost((u * start)[None])[0] / published,
            np.ones(len(start)),
            method="SLSQP",
            bounds=list(zip(low / start, high / start, strict=True)),
            constraints={"type": "ineq", "fun": lambda u: (allowed - limits((u * start)[None])[0]) / scale},
            options={"ftol": 1e-14, "maxiter": 500},
        ).fun

    best, found = solve(), {}
    assert best == pytest.approx(1, rel=1e-4)
    for n, step in enumerate(np.diag(1e-5 * scale)):
        found[f"constraint {n + 1}", "constraint"] = best - solve(step), step[n]
    for j, step in enumerate(np.diag(1e-5 * start)):
        found[f"x{j + 1}", "lower bound"] = best - solve(low=low - step), step[j]
        found[f"x{j + 1}", "upper bound"] = best - solve(high=high + step), step[j]
    return {key: published * gain / step for key, (gain, step) in found.items() if gain > 1e-8}


@pytest.mark.parametrize("name", DESIGNS)
def test_classic_designs_agree_with_slsqp(name):
    cost, limits, bounds, published = DESIGNS[name]
    analysed = analyse(one_run(cost, limits, bounds, 800))
    expected = slsqp_prices(cost, limits, bounds, analysed.settling.best_x, published)
    assert sum(kind == "constraint" for _, kind in expected) == (3 if name == "pressure vessel" else 4)
    assert prices(analysed) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("name", DESIGNS)
def test_an_unconverged_run_says_so_and_prices_nothing(name):
    cost, limits, bounds, _ = DESIGNS[name]
    found = finding(analyse(one_run(cost, limits, bounds, 12)), "limits")
    assert (found.kind, found.named) == ("unconverged", ())
    assert limits(np.array([found.x])).max() <= 0
    assert cost(np.array([found.x]))[0] == pytest.approx(found.fitness, rel=0.01)


def test_a_log_alone_shows_what_binds_but_no_price():
    subject = dataclasses.replace(one_run(*DESIGNS["welded beam"][:3]), objective=None)
    found = finding(analyse(subject), "limits")
    assert (found.kind, found.no_prices) == ("observed", "functions")
    assert {limit.index: limit.price for limit in found.named} == dict.fromkeys([0, 1, 3, 4])


@pytest.mark.parametrize("with_objective", [True, False])
def test_the_landscape_holds_the_best_design_and_no_infeasible_point_has_a_fitness(with_objective):
    cost, limits, bounds, _ = DESIGNS["welded beam"]
    subject = one_run(cost, limits, bounds, 100)
    found = analyse(subject if with_objective else dataclasses.replace(subject, objective=None))
    view, best = found.landscape, found.settling.best_x
    assert view.kind == ("slice" if with_objective else "recorded")
    (at_best, *_) = view.cost[(view.x == best).all(axis=1)]
    assert at_best == pytest.approx(cost(best[None])[0])
    is_broken = limits(view.x).max(axis=1) > 1e-6
    assert is_broken.any() and np.isinf(view.cost[is_broken]).all()
    assert np.isfinite(view.cost).sum() > 100


def test_no_window_is_credited_to_a_move_that_breaks_a_constraint():
    found = analyse(one_run(*DESIGNS["welded beam"][:3], 100, runs=10))
    windows = zip((f for f in found.findings if f.topic == "path"), found.credit.spans[1:], strict=False)
    broken = [window for window, span in windows if window.variables and span.path_broken]
    assert broken and {(window.kind, window.recovered) for window in broken} == {("unchecked", None)}


def test_nothing_is_evaluated_beyond_a_bound():
    def cost(x):
        assert (x >= 1).all() and (x <= 9).all()
        return x @ [2, -3, 5]

    expected = {("x1", "lower bound"): 2, ("x2", "upper bound"): 3, ("x3", "lower bound"): 5}
    subject = one_run(cost, None, [(1, 9)] * 3, kinds={2: "integer"})
    assert prices(analyse(subject)) == pytest.approx(expected, rel=1e-3)


def test_the_constraint_that_kept_the_search_infeasible_is_named():
    def limits(x):
        return np.column_stack([x[:, 0] - 4.9, np.abs(x - 1).sum(1) - 0.01])

    found = analyse(one_run(lambda x: x.sum(1), limits, [(-5, 5)] * 3, 200))
    assert finding(found, "hurdle").constraints == ("constraint 2",)


def test_without_a_feasible_solution_the_nearest_is_given(tmp_path):
    study = """runs = 2\ngenerations = 60\npopulation = 20\n[[algorithms]]\nkind = "de"
[[problems]]\nname = "p"\nobjective = "own.py:cost"\nconstraints = "own.py:limits"
variables = { a = [0, 1] }"""
    code = 'cost = sum\ndef limits(x): return {"reach": 3 - x[0], "easy": -1}'
    run_here(write_study(tmp_path, study, own=code), tmp_path / "out")
    text = page_text(tmp_path / "out/site/pairs/p/de.html")
    assert "and breaks reach." in text and re.search(r"reach −2\b", text)
    assert blemishes(tmp_path / "out/site") == [] and audit(tmp_path / "out")[1] == []


@pytest.mark.slow
@pytest.mark.parametrize("example", ["welded beam", "starter"])
def test_printed_designs_and_leeways_are_safe_to_copy(tmp_path, example):
    if example == "starter":
        write_starter(tmp_path)
    study = (tmp_path if example == "starter" else ROOT / "examples/welded_beam") / "study.toml"
    code, out = runpy.run_path(str(next(study.parent.glob("*.py")))), tmp_path / "out"
    cost, limits = (
        (code["cost"], code.get("limits", lambda x: 0)) if example == "starter" else DESIGNS[example][:2]
    )
    run_here(study, out)
    with open_warehouse(Folder(out).warehouse) as connection:
        report = Report(connection)
        pages = [PairPage(report, out, pair) for pair in report.pairs.values()]
    for page in pages:
        (rows,) = page.tables("Leeway")
        best = [numbers(row["Best solution"])[0] for row in rows]
        ends = [
            [*best[:j], end, *best[j + 1 :]] for j, row in enumerate(rows) for end in numbers(row["Leeway"])
        ]
        assert ends
        for design in np.array([best, *ends]):
            assert np.max(limits(design)) <= 0, design
            assert cost(design) <= page.finals.min() + page.pair["tolerance"], design
    assert blemishes(out / "site") == [] and audit(out)[1] == []
    if example == "welded beam":
        assert all(" (in)" in row["Variable"] for page in pages for row in next(page.tables("Leeway")))
        binding = query(out, "SELECT name FROM limits WHERE algorithm = 'DE' AND binding ORDER BY position")
        assert [row["name"] for row in binding] == ["shear", "bending", "buckling load", "weld overhang"]
