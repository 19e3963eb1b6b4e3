"""A spring with narrow limits and variation, from the study file to the advice on its page."""

import html
import re
import tomllib

import numpy as np
import pyarrow as pa
import pytest
from common import own_runs
from support import page_text, query, run_here, write_study

import reportgen
from reportgen.core.errors import ObjectiveError
from reportgen.core.variables import numbered
from reportgen.problems.build import build_objective
from reportgen.problems.supervised import Supervised
from reportgen.study.load import load_study
from reportgen.topics.analysis import analyse
from reportgen.topics.convergence import diagnosis, forecast
from reportgen.topics.convergence.forecast.leaders import Leaders
from reportgen.topics.solution import limits
from reportgen.topics.solution.limits.compute import Limits
from reportgen.topics.topic import Inputs

MODEL = """def simulate(x):
    d, D, n, F = x.T
    C = D / d
    K = (4 * C - 1) / (4 * C - 4) + 0.615 / C
    mass = 0.01937 * d * d * D * (n + 2)
    return dict(mass=mass, stress=2.546 * K * F * D / d**3, rate=9912 * d**4 / D**3 / n)
"""
STUDY = """runs = 2
generations = 35
population = 12
extra_evaluations = {budget}
[[problems]]
objective = "model.py:simulate"
vectorised = true
fitness = "mass"
limits = {{ {stress} = {{ max = 600 }}, rate = {{ min = 18, max = 22 }} }}
[problems.variables]
wire = {{ bounds = [2, 6], unit = "mm", variation = 0.02 }}
coil = {{ bounds = [18, 45], unit = "mm", variation = 0.15 }}
turns = {{ bounds = [4, 14], variation = "1%" }}
load = {{ bounds = [400, 400], unit = "N", variation = {load} }}
[[algorithms]]
kind = "cma-es"
"""


def study(folder, budget=800, stress="stress", load=12):
    return write_study(folder, STUDY.format(budget=budget, stress=stress, load=load), model=MODEL)


def page(folder, **changes):
    run_here(study(folder, **changes), folder / "out")
    return max(
        (folder / "out/site").rglob("*.html"),
        key=lambda path: path.name != "methods.html" and 'id="as-built"' in path.read_text("utf-8"),
    )


def test_the_advice_can_be_followed(tmp_path):
    scant = page_text(page(tmp_path, budget=40, load=10))
    (budget,) = re.findall(r"Raise extra_evaluations to (\d+) to get a robust design", scant)
    path = page(tmp_path, budget=budget)
    said = page_text(path)
    assert "Build the robust design" in said and "to learn what relaxing" not in said
    assert "load would improve the robust design most" in said
    assert said.index("Build the robust") < said.index("Halving")

    pasted = re.search(r"(?s)<code>(\[problems.variables\].*?)</code>", path.read_text("utf-8"))[1]
    variables = tomllib.loads(html.unescape(pasted))["problems"]["variables"]
    assert [each["variation"] for each in variables.values()] == [0.02, 0.15, "1%", 12]

    (robust,) = query(tmp_path / "out", "SELECT x FROM robustness WHERE design = 'robust'")
    for value, variable in zip(robust["x"], variables.values(), strict=True):
        assert variable["bounds"][0] <= value <= variable["bounds"][1]

    model = {}
    exec(MODEL, model)
    x = np.array([row["x"] for row in query(tmp_path / "out", "FROM next_trials")], float).reshape(-1, 4)
    outputs = model["simulate"](x)
    assert ((outputs["stress"] <= 600) & (abs(outputs["rate"] - 20) <= 2)).sum() >= 0.8 * len(x) > 0


def test_a_misspelt_limit_is_not_to_be_skipped(tmp_path):
    problem = load_study(study(tmp_path, stress="stres")).pairs[0].problem
    with pytest.raises(ObjectiveError, match=r"not 'stres'. Correct the name") as raised:
        Supervised(problem, build_objective(problem), None, None, lambda *_: None)(
            np.array([[3.0, 20, 7, 400]])
        )
    assert "skip" not in str(raised.value)


def test_a_better_solution_nearby_overrules_convergence():
    subject = own_runs(lambda x: 1 + (x**2).sum(axis=1), numbered(2, "real", -5, 5), "de", 1, 80, 20, 0)
    *_, answer = analyse(subject, [forecast.TOPIC])
    assert answer.result.reason == "converged"
    inputs = answer.inputs
    results = {diagnosis.TOPIC.name: inputs.result(diagnosis.TOPIC)}
    results[limits.TOPIC.name] = Limits("unconverged", (), cost=0.9)
    told = forecast.TOPIC.compute(
        Inputs(
            inputs.shared,
            {need.name: None for need in forecast.TOPIC.needs} | results,
            inputs.gathered(Leaders),
            None,
        )
    )
    assert (told.kind, told.reason) == ("continue", "local_search")


def test_active_limits_lead_the_reasons():
    wall = np.r_[np.random.default_rng(0).uniform(0.5, 2, 80), 1]
    log = pa.table({"wall": wall, "mass": 2 * wall, "weak": 1 - wall})
    told = reportgen.explain(
        log, variation={"wall": 0.05}, fitness="mass", maximise=False, constraints="weak"
    )
    assert told.sentences()[1].startswith("Why: The best solution sits at its limit on weak.")
