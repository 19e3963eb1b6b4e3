import dataclasses

import numpy as np
import pytest
from common import own_runs
from diagnosis import PLANTS, states
from support import analyse, as_run, finding, query, run_here, runs_of, write_study
from topics.designs import DESIGNS

import reportgen
from reportgen.core.study import AlgorithmSpec, AnalysisSettings, Pair, ProblemSpec
from reportgen.core.variables import Variable, numbered
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics import analysis
from reportgen.topics.convergence import diagnosis
from reportgen.topics.convergence.diagnosis.trend import trend
from reportgen.topics.subject import Subject


def bowl(x):
    return (x**2).sum(1)


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("seed", [100, 103])
def test_planted_states(plant, seed):
    found = states(plant, seed, 10)
    assert found["with"][PLANTS[plant]] >= 9
    assert found["without"][PLANTS[plant]] + found["without"]["unknown"] >= 9


def test_one_log_alone_is_never_called_finished():
    subject = own_runs(lambda x: (x**2).sum(1), numbered(3, "real", -5, 5), "de", 1, 200, 20, 1)
    assert finding(analyse(subject), "diagnosis").kind == "finished"
    assert finding(analyse(dataclasses.replace(subject, objective=None)), "diagnosis").kind == "unknown"


def test_wasted_evaluations_start_where_the_best_levels_off():
    found = trend(np.array([9, 5, 1.05, *[1] * 37]), None, 0.1)
    assert (found.kind, found.level_from) == ("level", 2)
    assert trend(0.9 ** np.arange(40), None, 1e-4).kind == "falling"


@pytest.mark.parametrize(("rate", "share"), [(0.9, 0.9), (0.2, 0.25)])
def test_the_share_that_is_changed_at_once_follows_the_crossover_rate(rate, share):
    subject = own_runs(lambda x: (x**2).sum(1), numbered(20, "real", -5, 5), "de", 3, 40, 30, 1, CR=rate)
    assert finding(analyse(subject), "diagnosis").changed_at_once == pytest.approx(share, abs=0.07)


@pytest.mark.parametrize("options", ["{}", "{ CMA_active = false }"], ids=["batched", "pymoo"])
def test_the_reason_for_stopping_is_kept(tmp_path, options):
    study = f"""runs = 2\ngenerations = 200\npopulation = 10
[[problems]]\nobjective = "own.py:f"\nvariables = {{ a = [-5, 5], b = [-5, 5] }}
[[algorithms]]\nkind = "cma-es"\noptions = {options}\n[[algorithms]]\nkind = "de"\n"""
    run_here(write_study(tmp_path, study, own="def f(x): return x @ x"), tmp_path / "out")
    rows = query(tmp_path / "out", "SELECT DISTINCT algorithm, stopped_by, state FROM diagnoses ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [
        ("CMA-ES", "flat_fitness", "finished"),
        ("DE", "budget", "finished"),
    ]


def test_a_figure_holds_for_every_run_of_its_group():
    subject = own_runs(bowl, numbered(3, "real", -5, 5), "de", 10, 200, 20, 1)
    found = finding(analyse(subject), "diagnosis")
    ends = np.array([run.fitness.min() for run in subject.runs])
    lost = [
        np.array([run.fitness[run.generation < length].min() for run in subject.runs]) - ends
        for length in (found.enough - 1, found.enough)
    ]
    assert lost[0].max() > found.tolerance >= lost[1].max()
    x = np.array([run.x.reshape(200, 20, 3) for run in subject.runs])
    result = reportgen.explain(x, (x**2).sum(-1), objective=bowl, vectorised=True)
    with result._page(None) as page:
        assert f"by generation {found.enough - 1}:" in page.markdown


def test_a_run_that_gains_by_lone_steps_has_not_stagnated():
    generator = np.random.default_rng(0)
    walk = generator.normal(size=(60, 10, 3)).cumsum(axis=0)
    fitness = np.tile(np.linspace(10, 20, 10), (60, 1))
    fitness[55:, 0] = 9
    runs = [as_run(walk, fitness), dataclasses.replace(as_run(walk, fitness - 5), number=1)]
    cases = analyse(Subject(runs, 2, 60, numbered(3, "real", -99, 99))).diagnosis.cases
    assert [(case.trend.kind, case.state) for case in cases] == [("lone_steps", "improving")] * 2


def test_a_run_that_was_cut_off_early_was_still_improving():
    subject = own_runs(bowl, numbered(10, "real", -5, 5), "cma-es", 30, 8, 10, 1)
    *_, answer = analysis.analyse(subject, [diagnosis.TOPIC])
    cases = answer.result.cases
    assert sum(case.state == "improving" for case in cases) >= 27
    assert all(case.state == "improving" or case.trend.kind == "too_short" for case in cases)


def test_trials_were_improving_only_if_their_last_quarter_gained():
    best, typical = np.array([9, 8, 7, 6, 5, 4, 3, 3, 3, 3.0]), np.linspace(20, 4, 10)
    assert trend(best, typical, 0.01, by_trial=True).kind == "level"


@pytest.mark.parametrize(("cap", "is_slow"), [(None, False), (400, False), (None, True)])
def test_runs_that_solved_a_bowl_are_known_to_have_converged_under_any_cap(cap, is_slow):
    runs, size = (1, 2) if is_slow else (10, 10)
    subject = own_runs(bowl, numbered(size, "real", -5, 5), "cma-es", runs, 40 if is_slow else 170, 10, 1)
    subject = dataclasses.replace(subject, is_slow=is_slow, settings=AnalysisSettings(extra_evaluations=cap))
    result = analyse(subject)
    assert [case.state for case in result.diagnosis.cases] == ["finished"] * runs
    assert result.extra_evaluations <= (100 if is_slow else cap or 20_000)


@pytest.mark.parametrize("cap", [None, 2000, 400])
def test_the_welded_beam_keeps_its_prices_and_credit_under_a_cap(cap):
    cost, limits, bounds, _ = DESIGNS["welded beam"]
    variables = tuple(Variable(f"x{j}", "real", *ends) for j, ends in enumerate(bounds))
    objective = OwnObjective(cost, variables, vectorised=True, constraints=limits)
    algorithm = AlgorithmSpec("de", "de", default_options("de"))
    pair = Pair(algorithm, ProblemSpec("p", "objective", "", variables), 6, 200, 40, 1, "batched")
    settings = AnalysisSettings(extra_evaluations=cap, tolerance=0.02)
    result = analyse(
        Subject(runs_of(pair, objective), 6, 200, variables, objective=objective, settings=settings)
    )
    assert (result.limits.state, result.credit.whole.method) == ("priced", "objective")
    assert finding(result, "diagnosis").kind == "finished" and result.extra_evaluations <= (cap or 48_000)
