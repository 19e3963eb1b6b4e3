"""What IOHprofiler's triggers and the exports of Weights & Biases leave."""

import ioh
import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize("each", [True, False])
def test_an_ioh_log_of_set_evaluations_keeps_its_direction_and_instances(read_all, tmp_path, each):
    trigger = ioh.logger.trigger.Each(5) if each else ioh.logger.trigger.At({1, 10, 20, 40})
    logger = ioh.logger.Analyzer([trigger], root=str(tmp_path), store_positions=True)
    rng, problems = np.random.default_rng(0), {}
    for instance in range(1, 13):
        problem = ioh.get_problem(1, instance, 2)
        problem.attach_logger(logger)
        problem(rng.uniform(-5, 5, (40, 2)).tolist())
        problem.reset()
        problem.detach_logger()
        problems[f"Sphere-d2-i{instance}"] = problem
    logger.close()
    recordings = read_all(tmp_path)
    assert len(recordings) > 2
    for recording in recordings:
        (run,), optimum = recording.runs, problems[recording.problem].optimum.x
        assert not recording.maximise and run.violation is None
        np.testing.assert_allclose(run.fitness, ((run.x - optimum) ** 2).sum(axis=1), atol=1e-4)


RUNS = pd.DataFrame({"rate": [0.3, 0.1, 0.5, 0.2, 0.4], "loss": [3.0, 1.5, 5.0, 2.0, 4.5]})


@pytest.mark.parametrize(
    "shown", [{"Sweep": "k3"}, {"Created": [f"2026-03-0{n}T09:00:00.000Z" for n in range(1, 6)]}]
)
def test_a_preempted_wandb_run_is_unfinished(read, shown):
    states = ["finished", "preempted", "crashed", "finished", "finished"]
    own = pd.DataFrame({"Name": list("abcde"), "State": states} | shown)
    found = read(pd.concat([own, RUNS], axis=1))
    assert found.tool == "Weights & Biases"
    np.testing.assert_array_equal(found.runs[0].fitness, [3, np.nan, 2, 4.5])


def test_wandbs_runs_from_its_api(read):
    summary = {
        "_runtime": [9, 7, 8, 6, 9],
        "_step": [35, 43, 37, 45, 46],
        "_timestamp": 1.7e9 - np.arange(5) * 500,
    }
    found = read(RUNS.assign(**summary, _wandb="{'runtime': 9}", name=list("abcde")))
    assert [variable.name for variable in found.variables] == ["rate"]
    assert (found.tool, found.runs[0].fitness.tolist()) == ("Weights & Biases", RUNS.loss.tolist())
