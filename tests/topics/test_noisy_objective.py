import dataclasses

import numpy as np
import pytest
from common import own_runs
from noisy_limits import DESIGNS, PLACES, limits_of, noisy_run

from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable, numbered
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.local import Patch
from reportgen.numerics.response import descend_on_average
from reportgen.problems.own import OwnObjective
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import credit, parts
from reportgen.topics.convergence import diagnosis
from reportgen.topics.meter import Meter
from reportgen.topics.solution import limits


def results(subject, topic):
    return {answer.topic.name: answer.result for answer in analyse(subject, [topic])}


@pytest.mark.parametrize("seed", range(4))
def test_a_fitted_surface_finds_planted_multipliers(seed):
    generator = np.random.default_rng(seed)
    normals, optimum = generator.normal(size=(3, 4)) * [[1], [1e3], [1]], generator.uniform(2, 4, 4)
    multipliers = np.array([2, 1e-3, 0])

    def values(x):
        cost = ((x - optimum) ** 2).sum(1) - (x - optimum) @ (multipliers @ normals)
        exact = np.column_stack([cost, (x - optimum) @ normals.T - [0, 0, 2]])
        return exact + 0.01 * generator.normal(size=exact.shape) * [1, 1, 1e3, 1]

    patch = Patch(values, optimum + 0.4, np.zeros(4), np.full(4, 6), Encoding(numbered(4, "real", 0, 6)))
    found = descend_on_average(patch, values, 2000, 0.01)
    assert found.has_arrived and patch.solution(found.optimum.u) == pytest.approx(optimum, abs=0.03)
    assert found.optimum.prices == pytest.approx(multipliers, rel=0.05)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", DESIGNS)
def test_only_limits_that_bind_are_named_under_noise(name, place):
    design = DESIGNS[name]
    truth, (found, _) = design.prices(), limits_of(noisy_run(design, place, seed=0))
    assert found.is_fitted and len(found.named) >= 2
    for limit in found.named:
        assert limit.kind == "constraint" and limit.index in truth
        assert limit.price is None or limit.price == pytest.approx(truth[limit.index], rel=0.25)
    if found.kind == "unconverged":
        assert design.limits(np.array([found.x])).max() < 0.002
        assert design.cost(np.array([found.x]))[0] == pytest.approx(found.fitness, rel=0.01)


@pytest.mark.parametrize("budget", [30, 300, 700])
def test_a_small_allowance_leaves_noisy_limits_open(budget):
    subject = noisy_run(DESIGNS["tube"], "constraints", seed=0)
    subject = dataclasses.replace(subject, settings=AnalysisSettings(extra_evaluations=budget))
    answers = list(analyse(subject))
    found = next(answer for answer in answers if answer.topic is limits.TOPIC).findings()[0]
    assert sum(answer.evaluations for answer in answers) <= budget
    assert {limit.kind for limit in found.named} <= {"constraint"}
    assert {0, 1} <= {limit.index for limit in (*found.named, *found.undecided)}


def test_noisy_constraints_give_no_leeway():
    settled = results(noisy_run(DESIGNS["tube"], "constraints", seed=1), limits.TOPIC)["settling"]
    assert (settled.noise, settled.leeway, settled.no_leeway) == (0, (), "noisy_constraints")
    assert settled.constraint_noise == pytest.approx((0.01, 0.01, 0), rel=0.6)


def test_last_digits_that_depend_on_the_batch_are_no_noise():
    def limit(x):
        return 1e-7 * np.arange(len(x))[:, None]

    objective = OwnObjective(lambda x: x[:, 0], numbered(1, "real", 0, 1), vectorised=True, constraints=limit)
    assert Meter(objective, False, None).noises(np.ones(1)).tolist() == [0, 0]


def test_a_run_that_stalled_in_a_noisy_valley_is_not_called_converged():
    """No variable can gain alone, and slopes from single calls are all noise."""
    generator = np.random.default_rng(0)

    def valley(x):
        return 5 + 300 * (x[:, 0] - x[:, 1]) ** 2 + x.sum(axis=1) + generator.normal(0, 0.03, len(x))

    narrow = own_runs(valley, numbered(2, "real", 4, 5), "de", 1, 60, 12, 0)
    subject = dataclasses.replace(narrow, variables=tuple(Variable(name, "real", 0, 9) for name in "ab"))
    (case,) = results(subject, diagnosis.TOPIC)["diagnosis"].cases
    assert case.state != "finished" and case.shortfall > 4


@pytest.mark.parametrize("seed", range(8))
def test_noise_earns_an_idle_variable_no_credit(seed):
    generator = np.random.default_rng(seed)

    def cost(x):
        return (x[:, :2] - 3) ** 2 @ [3, 1] + generator.normal(0, 0.3, len(x))

    verdict = results(own_runs(cost, numbered(5, "real", -5, 5), "de", 1, 30, 8, seed), credit.TOPIC)[
        "credit"
    ].whole.verdict
    assert verdict.reason == "noise" or max(abs(share.value) for share in verdict.shares[2:]) < 0.03


def test_noise_that_grows_with_the_cost_couples_no_variables():
    generator = np.random.default_rng(0)

    def cost(x):
        return (x**2).sum(axis=1) * (1 + 0.01 * generator.normal(size=len(x)))

    found = results(own_runs(cost, numbered(5, "real", -5, 5), "de", 5, 40, 12, 0), parts.TOPIC)["parts"]
    assert not found.grouping.interacts and not found.scales.crossed
