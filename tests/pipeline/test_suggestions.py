import dataclasses

import numpy as np
import pytest
from suggestions import compared, diagnosed, fresh_costs, pair_of

from reportgen.pipeline.experiments.proposals import propose, study_entry
from reportgen.pipeline.experiments.suggesting import suggest
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding, Group

pytest.importorskip("bbobtorch")


def bbob(function, size=10):
    return {"suite": "bbobtorch", "functions": [function], "dimension": size}


def moves(manifest, findings):
    return [p.move for p in suggest(manifest, findings, manifest.provenance["population"] * manifest.length)]


def in_states(findings, idle=0.0, **counts):
    """The findings, with this many runs in each state."""
    found = next(f for f in findings if isinstance(f, DiagnosisFinding))
    groups = tuple(Group(state, runs, "level", None) for state, runs in counts.items())
    changes = {"runs": sum(counts.values()), "wasted": idle * found.evaluations, "enough": 10}
    return [dataclasses.replace(found, kind=groups[0].state, groups=groups, **changes)]


@pytest.fixture(scope="module")
def de_on_f10():
    return diagnosed(pair_of(bbob(10), "de", 30, 60), knows_optimum=True)


@pytest.mark.parametrize(("kind", "key"), [("own", "code"), ("pymoo", "pymoo")])
@pytest.mark.parametrize("state", ["improving", "collapsed", "stalled", "finished", "unknown"])
def test_an_option_of_unknown_meaning_is_tested_but_never_suggested(de_on_f10, kind, key, state):
    manifest, findings = de_on_f10
    settings = {"algorithm": {key: "mine:DE", "CR": 0.9, "F": 0.5}}
    own = dataclasses.replace(manifest, provenance=manifest.provenance | {"kind": kind, "settings": settings})
    findings = in_states(findings, **{state: 10})
    assert "setting" not in moves(own, findings)
    assert "lowering CR to 0.23" in [proposal.words for proposal in propose(own, findings, 1800)]


def test_cma_es_that_partly_solved_f12_is_told_to_run_longer_and_not_to_restart():
    pair = pair_of(bbob(12), "cma-es", 50, 230, runs=20, CMA_elitist=True, old_damping=True)
    manifest, findings = diagnosed(pair, knows_optimum=True)
    found = next(f for f in findings if isinstance(f, DiagnosisFinding))
    assert [group.state for group in found.large_groups()] == ["finished", "improving"]
    assert moves(manifest, findings) == ["longer"]


@pytest.mark.parametrize(
    ("idle", "counts", "expected"),
    [
        (0.9, {"finished": 65, "improving": 35}, ["longer"]),
        (0.9, {"finished": 100}, []),
        (0.9, {"finished": 70, "collapsed": 30}, []),
        (0.9, {"collapsed": 60, "improving": 40}, []),
        (0.9, {"collapsed": 100}, ["starts", "larger"]),
        (0.3, {"collapsed": 100}, ["larger"]),
        (0.9, {"stalled": 100}, []),
        (0.0, {"unknown": 100}, []),
    ],
)
def test_recorded_runs_get_only_what_fits_those_that_fell_short(de_on_f10, idle, counts, expected):
    manifest, findings = de_on_f10
    recorded = dataclasses.replace(manifest, imported=True, provenance={})
    assert [p.move for p in suggest(recorded, in_states(findings, idle, **counts), 1800)] == expected


def test_the_first_suggestion_for_de_on_f10_helps_and_none_hurts(de_on_f10):
    pair, (manifest, findings) = pair_of(bbob(10), "de", 30, 60), de_on_f10
    before, suggested = fresh_costs(pair, study_entry(manifest), 7), suggest(manifest, findings, 1800)
    outcomes = [compared(fresh_costs(pair, p.entry, 8), before, 0.0)[0] for p in suggested]
    assert outcomes[0] == "better" and "worse" not in outcomes
    assert "a population of 15 for 120 generations" in [p.words for p in suggested]


def test_the_benchmark_seldom_tells_equal_runs_apart():
    generator = np.random.default_rng(0)
    assert sum(compared(*generator.normal(size=(2, 15)), 0.0)[0] != "same" for _ in range(200)) <= 16
    low, high = np.arange(15.0), np.arange(15.0) + 20
    assert [compared(low, high, 0), compared(high, low, 0)] == [("better", 1), ("worse", 0)]
    assert compared(low, high, 50) == ("same", 0.5)
