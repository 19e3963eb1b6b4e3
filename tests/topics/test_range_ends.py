"""What is said to end a variable's range, where the best solution is only near the optimum."""

import numpy as np
import pytest

from reportgen.core.objective import Evaluation
from reportgen.core.runs import Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable
from reportgen.problems.own import OwnObjective
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import limits, settling, trade_offs
from reportgen.topics.subject import Subject

NAMES = ("shear", "bending", "buckling", "weld within bar")
VARIABLES = tuple(Variable(name, "real", 0.1, 10) for name in ("weld", "length", "height", "thickness"))
FOUND = [0.201084, 3.58453, 9.00891, 0.207025]  # by a GA, 0.013 short of the optimum


def cost(x):
    weld, length, height, thickness = x.T
    return 1.10471 * weld**2 * length + 0.04811 * height * thickness * (14 + length)


def shares(x):
    weld, length, height, thickness = x.T
    radius = np.hypot(length, weld + height) / 2
    inertia = 2 * np.sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, torsion = 6000 / (np.sqrt(2) * weld * length), 6000 * (14 + length / 2) * radius / inertia
    shear = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    buckling = 4.013 * 30e6 * height * thickness**3 / (6 * 14**2) * (1 - height / 28 * np.sqrt(30 / 48))
    bending = 6 * 6000 * 14 / (thickness * height**2)
    return np.column_stack([shear / 13_600 - 1, bending / 30_000 - 1, 1 - buckling / 6000, weld - thickness])


@pytest.fixture(scope="module", params=[(1, 1, 1, 1), (1e-3, 2e8, 6000, 1)], ids=["shares", "mixed units"])
def beam(request):
    def constraints(x):
        return shares(x) * request.param

    x = np.vstack([FOUND * np.random.default_rng(0).uniform(1.05, 1.5, (39, 4)), FOUND])
    run = Run(0, np.arange(40) // 10, x, **Evaluation.constrained(cost(x), constraints(x)).recorded())
    objective = OwnObjective(cost, VARIABLES, vectorised=True, constraints=constraints)
    settings = AnalysisSettings(tolerance=0.02)
    subject = Subject([run], 1, 4, VARIABLES, objective=objective, settings=settings, constraint_names=NAMES)
    return {answer.topic.name: answer for answer in analyse(subject, [limits.TOPIC, trade_offs.TOPIC])}


def test_each_range_is_ended_by_what_a_walk_from_the_printed_solution_meets_first(beam):
    rows = next(part.rows for part in beam[settling.TOPIC.name].tables() if part.table == "settling")
    printed = np.array([row["printed_value"] for row in rows])
    for j, row in enumerate(rows):
        for side, way in (("low", -1), ("high", 1)):
            walk = np.tile(printed, (20_000, 1))
            walk[:, j] *= 1 + way * np.linspace(0, 0.1, len(walk))
            broken = np.column_stack([cost(walk) > cost(np.array(FOUND)) + 0.02, shares(walk) > 0])
            assert row[f"{side}_limit"] == (None, *NAMES)[broken[broken.any(axis=1).argmax()].argmax()]


def test_a_limit_that_holds_the_optimum_is_not_met_on_the_way(beam):
    """All four hold it, and each refitted range ends where the tolerance is used up."""
    ends = [end for both in beam[trade_offs.TOPIC.name].result.profiles.values() for end in both]
    assert [cost(end.x) for end in ends] == pytest.approx([cost(np.array(FOUND)) + 0.02] * 8, abs=1e-3)
    assert [end.stop.kind for end in ends] == ["fitness"] * 8


def test_the_table_of_limits_is_about_one_solution(beam):
    found = next(iter(beam[limits.TOPIC.name].findings()))
    assert cost(np.array(found.polished)) == pytest.approx(1.7249, abs=0.002)
    assert (shares(np.array([found.polished])) > -0.002).all() and (
        shares(np.array([found.polished])) <= 0
    ).all()
    assert all(0 <= limit.polished_slack < 0.01 * limit.step for limit in found.named)
