"""What is said of learning curves, against Optuna's own pruner and planted curves."""

import numpy as np
import optuna
import pandas as pd
import pytest
from meaning.pruning import planted, pruned, rates, said

import reportgen
from reportgen.numerics.pruning import at_equal_steps, replay

STEPS = np.arange(20)


def parallel(trials=20):
    return np.random.default_rng(0).permutation(trials)[:, None] / 20 + 2 * 0.7**STEPS


def with_pruned(costs, curve):
    row = np.r_[curve, np.full(len(STEPS) - len(curve), np.nan)]
    return said(np.vstack([costs, row]), np.arange(len(costs) + 1) < len(costs))


@pytest.mark.parametrize(("keep", "warm_up"), [(0.5, 0), (0.25, 4)])
def test_a_replay_stops_the_trials_that_optuna_stops(keep, warm_up):
    generator = np.random.default_rng(warm_up)
    costs = generator.normal(size=(40, 1)) + generator.normal(size=(40, 10)).cumsum(axis=1)
    study = optuna.create_study(pruner=optuna.pruners.PercentilePruner(100 * keep, n_warmup_steps=warm_up))

    def train(trial):
        for step, cost in enumerate(costs[trial.number]):
            trial.report(cost, step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return cost

    study.optimize(train, n_trials=len(costs))
    played = replay(costs, np.ones(len(costs), bool), keep, warm_up)
    assert played.ends.tolist() == [trial.last_step for trial in study.trials]
    assert played.finishes.tolist() == [trial.state.name == "COMPLETE" for trial in study.trials]


def test_trials_that_report_at_other_steps_are_compared_by_their_latest():
    trial, step, cost = np.array([[4, 0, 9], [4, 2, 8], [4, 4, np.nan], [7, 1, 5], [7, 3, 4]]).T
    costs = at_equal_steps(trial.astype(int), step, cost)[2]
    np.testing.assert_array_equal(costs, [[9, 9, 8, 8, np.inf], [np.nan, 5, 5, 4, np.nan]])


def test_the_winners_are_told_once_the_last_of_them_leads():
    costs, everyone = parallel(), np.ones(20, bool)
    assert said(costs, everyone)["early_lead"].step == 0
    costs[costs[:, -1].argmin(), :15] = 9
    found = said(costs, everyone)
    assert (found["early_lead"].kind, found["early_lead"].step) == ("late", 15)
    assert found.keys() == {"early_lead"}


def test_the_saving_is_counted_in_steps():
    """In the order of merit, all but the first five stop at the second step."""
    rule = said(np.sort(parallel(), axis=0), np.ones(20, bool))["stricter_rule"]
    assert rule.from_step == 1 and rule.saved == pytest.approx(15 * 18 / 400)


@pytest.mark.parametrize(
    ("curve", "kind"),
    [
        (0.6 + 2 * 0.7 ** STEPS[:5], "no_sign"),
        ([3, np.inf], "no_sign"),
        (0.07 + 2 * 0.7 ** STEPS[:5], "ahead"),
        ([5, 4, 3, 2, 1], "overtaking"),
        ([5, 5, 4.95, 4.8, 4.5], "speeding_up"),
    ],
)
def test_each_doubt_needs_its_evidence(curve, kind):
    found = with_pruned(parallel(), curve)
    assert found["pruner_check"].kind == kind
    assert ("stricter_rule" in found) == (kind == "no_sign")


@pytest.mark.parametrize(("lead", "kind"), [(0.0005, "no_sign"), (0.2, "ahead")])
def test_a_lead_must_pass_the_wobble(lead, kind):
    costs = parallel() + 0.01 * (-1) ** STEPS
    third = costs[np.argsort(costs[:, -1])[2]]
    assert with_pruned(costs, third[:5] - lead)["pruner_check"].kind == kind


def test_early_values_that_rank_badly_raise_a_doubt():
    costs = parallel()
    costs[:, :6] = costs[::-1, :6]
    assert with_pruned(costs, [9, 9, 9])["pruner_check"].kind == "poor_ranking"


def test_the_direction_and_the_units_change_nothing():
    costs, finished = pruned(planted(np.random.default_rng(1), 60, late=0.15), 12)
    assert said(costs, finished) == said(1024 * costs, finished, sign=-1)


def test_a_sound_pruner_is_seldom_doubted():
    doubts = rates(planted, 40, seed=2)["a doubt, of studies whose best finished"]
    assert len(doubts) > 20 and np.mean(doubts) <= 0.1


def test_a_doubt_is_on_the_line_how_sure():
    costs = parallel()
    rows = [
        (n, s, cost[-1], value, "complete") for n, cost in enumerate(costs) for s, value in enumerate(cost)
    ]
    rows += [(20, step, 0.33, 0.01 + 2 * 0.7**step, "pruned") for step in range(4)]
    table = pd.DataFrame(rows, columns=["trial", "epoch", "rate", "loss", "state"])
    result = reportgen.explain(table)
    assert "How sure: The pruner may have cut a winner: trial 20 was beating one of the eventual best" in str(
        result
    )
    assert "(21 trials, of which 1 was pruned)" in str(result) and "learning_curves" in result.charts()
