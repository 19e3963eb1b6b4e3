import numpy as np
import pyarrow as pa
import pytest
from noisy_limits import DESIGNS, noisy_run
from racing import NOISES, VARIABLES, bowl, findings, measure, study

import reportgen
from reportgen.problems.own import OwnObjective
from reportgen.topics.analysis import analyse
from reportgen.topics.meter import REPEATS, Meter
from reportgen.topics.solution import candidates, settling
from reportgen.topics.solution.race import race


@pytest.mark.parametrize("budget", [16, 17, 39, 40, 100, 333])
def test_a_race_spends_its_budget_and_no_more(budget):
    subject = study(0, NOISES["normal, sd 0.5"])
    meter, (run,) = Meter(subject.objective, False, 1000), subject.runs
    assert race(meter, run.x, budget).spent == meter.spent == budget
    assert race(meter, run.x, 15) is None


def test_leaders_that_fail_or_break_a_constraint_on_average_lose():
    generator = np.random.default_rng(0)
    objective = OwnObjective(
        lambda x: np.where(x[:, 0] < 0, np.nan, x[:, 0]),
        VARIABLES,
        vectorised=True,
        constraints=lambda x: 0.3 - x[:, :1] + generator.normal(0, 0.1, (len(x), 1)),
    )
    raced = race(Meter(objective, False, None), np.outer([-0.5, 0.2, 0.4, 0.6], np.ones(3)), 800)
    assert (raced.winner, raced.tied.tolist()) == (2, [False, False, True, False])
    assert raced.passes == pytest.approx(0.84, abs=0.07)


def test_the_winner_holds_no_luck():
    found = measure(NOISES["normal, sd 0.5"], None, range(40))
    assert abs(found["bias of the winner"]) < 0.015 and found["bias of the best seen"] < -0.5
    assert found["mean covered"] >= 0.85 and 0.92 < found["fresh call covered"] < 0.98
    assert found["regret of the winner"] < found["regret of the best seen"] / 3


def test_a_short_race_does_not_rule_out_the_trials_that_it_left_out():
    assert measure(NOISES["normal, sd 0.5"], 400, range(20))["ties hold the best"] >= 0.9


def test_maximising_mirrors_minimising():
    low, high = (findings(study(1, NOISES["skewed, sd 0.3"], sign=sign))[0]["race"] for sign in (1, -1))
    assert (high.mean, high.low) == (-low.mean, -low.high)


def test_an_exact_objective_is_not_raced():
    answers = list(analyse(study(0, lambda *_: 0), [settling.TOPIC, candidates.TOPIC]))
    assert answers[-1].evaluations == 0 and not answers[-1].findings()
    assert findings(study(0, lambda *_: 0))[1].evaluations == REPEATS


def test_a_study_recommends_what_is_feasible_on_average():
    tube = DESIGNS["tube"]
    subject = noisy_run(tube, "constraints", seed=0, runs=3)
    found, answer = findings(subject)
    assert tube.limits(answer.inputs.summaries.best.best_x[None]).max() > 0.005
    assert tube.limits(np.array([found["recommended"].x])).max() < 0.001


def test_the_page_and_best_give_the_winner():
    generator = np.random.default_rng(0)

    def noisy(x):
        return bowl(np.atleast_2d(x))[0] + generator.normal(0, 0.1)

    x = generator.uniform(-1, 1, (60, 3))
    table = pa.table(dict(zip("abc", x.T, strict=True)) | {"loss": list(map(noisy, x))})
    result = reportgen.explain(table, objective=noisy, maximise=False)
    best, said = result.best(), " ".join(str(result).split())
    assert best.fitness == pytest.approx(sum(value**2 for value in best.values()), abs=0.02)
    assert f"(trial {best.trial})" in said and f"over {best.repeats} fresh calls" in said
    assert "raced in 1,200 calls" in said
    assert result.table("noise")["source"].to_pylist() == ["calls"]
