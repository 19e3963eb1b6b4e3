"""An objective that returns a dictionary, in a study."""

import numpy as np
import pytest
from audit import audit
from support import blemishes, page_text, query, run_here, runs_of, write_study

from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.outputs import with_unit
from reportgen.pipeline import identity, outputs
from reportgen.pipeline.jobs import Job, _optimise, _Step
from reportgen.pipeline.status import Reporter
from reportgen.problems.build import build_objective
from reportgen.problems.measured import OutputLog
from reportgen.problems.supervised import Supervised
from reportgen.store.folder import Folder
from reportgen.store.trajectories import StoredRuns
from reportgen.study.load import load_study

# The lightest tube has r = 15, and weighs 20 * 6e4 / (15 * the limit on stress).
TUBE = """
import os, time

def simulate(x):
    r, t = x.T
    with open(os.environ["CALLS"], "a") as file:
        file.write("." * r.size)
    return {"mass": 20 * r * t, "stress": 6e4 / (r * r * t), "frequency": 3 * r, "sag": 1 / r, "note": "ok"}

def slow(x):
    time.sleep(0.002)
    if os.path.getsize(os.environ["CALLS"]) == int(os.environ.get("STOP", -1)):
        raise KeyboardInterrupt
    return simulate(x)

def wall(x):
    return {"wall": 0.6 - x.T[1]}
"""
LIMITS = 'limits = { stress = { max = 160, unit = "MPa" }, frequency = { min = 10, max = 45, unit = "Hz" } }'
KEYS = f'fitness = "mass"\nunits = {{ mass = "g" }}\n{LIMITS}'
X = np.array([[15.0, 2.0], [20.0, 0.5]])


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    (path := tmp_path / "calls").touch()
    monkeypatch.setenv("CALLS", str(path))
    return lambda: path.stat().st_size


def study(folder, keys=KEYS, code=TUBE, function="simulate", generations=60):
    text = f"""runs = 2
generations = {generations}
population = 20
[[algorithms]]
kind = "de"
[[problems]]
name = "tube"
objective = "tube.py:{function}"
variables = {{ r = [2, 30], t = [0.5, 6] }}
{keys}
"""
    return write_study(folder, text, tube=code)


def pair_of(*arguments, **options):
    return load_study(str(study(*arguments, **options))).pairs[0]


def test_a_study_calls_once_for_each_evaluation_and_speaks_in_units(tmp_path, calls):
    run_here(study(tmp_path), out := tmp_path / "out")
    (pair,) = query(out, "FROM pairs")
    assert calls() == pair["evaluations"] + pair["extra_evaluations"]
    text = " ".join(page_text(out / "site/pairs/tube/de.html").split())
    assert (
        text.count("stress is at its limit of 160 MPa; 5 MPa more would save 15 g.") == 2
    )  # and in the answer
    assert pytest.approx(15, abs=0.5) == 8e4 / 160 - 8e4 / 165
    assert "It gives stress 160 MPa, frequency 45 Hz and sag 0.0667." in text
    assert "3.13 g per MPa" in text or "3.12 g per MPa" in text
    kept = query(
        out,
        """SELECT value, x FROM results JOIN solutions AS s USING (run, fitness)
        WHERE name = 'sag' AND trial = s.evaluations""",
    )
    assert len(kept) >= 2400 and [r["value"] for r in kept] == pytest.approx([1 / r["x"][0] for r in kept])
    assert blemishes(out / "site") == [] and audit(out)[1] == []


@pytest.mark.parametrize("vectorised", ["true", "false"])
def test_limits_are_constraints_in_their_own_units_beside_a_function(tmp_path, vectorised):
    keys = f'{KEYS}\nconstraints = "tube.py:wall"\nvectorised = {vectorised}'
    objective = build_objective(pair_of(tmp_path, keys).problem)
    found = objective(X)
    assert objective.constraint_names == ("stress", "frequency (min)", "frequency (max)", "wall")
    assert found.fitness.tolist() == [600, 200]
    assert found.constraints[1] == pytest.approx([140, -50, 15, 0.1])
    assert found.violation == pytest.approx([0, 140 / 160 + 15 / 45 + 0.1])


def test_other_units_give_the_same_search(tmp_path):
    in_pascals = pair_of(
        tmp_path / "a", KEYS.replace("160", "160e6"), TUBE.replace("6e4", "6e10"), generations=8
    )
    for one, other in zip(runs_of(in_pascals), runs_of(pair_of(tmp_path / "b", generations=8)), strict=True):
        assert np.array_equal(one.x, other.x) and one.violation == pytest.approx(other.violation)


def test_a_limit_of_zero_holds(tmp_path):
    code = TUBE.replace('"note": "ok"', '"margin": 160e6 - 6e10 / (r * r * t)')
    keys = 'fitness = "mass"\nlimits = { margin = { min = 0 }, frequency = { max = 45 } }'
    for run in runs_of(pair_of(tmp_path, keys, code)):
        assert run.fitness[run.violation == 0].min() == pytest.approx(500, rel=1e-3)


def test_a_resumed_search_keeps_the_outputs_and_repeats_no_call(tmp_path, calls, monkeypatch):
    pair = pair_of(tmp_path, function="slow", generations=3)
    job = Job(pair, None, Folder(tmp_path / "out"), "", "")
    job.folder.scratch.mkdir(parents=True)

    def search():
        _optimise(_Step(job, build_objective(pair.problem), None, Reporter(job.status(None))), range(2))

    monkeypatch.setenv("STOP", "80")
    with pytest.raises(KeyboardInterrupt):
        search()
    monkeypatch.delenv("STOP")
    search()
    assert calls() == 120
    for run in StoredRuns(list(job.files())):
        assert run.results[:, 2] == pytest.approx(1 / run.x[:, 0])


def test_a_long_run_keeps_the_outputs_of_its_best_and_last_solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "MOST_VALUES", 100)
    pair = pair_of(tmp_path, f"{KEYS}\nvectorised = true")
    objective = build_objective(pair.problem)
    objective.log = OutputLog()
    for run in outputs.with_outputs(runs_of(pair, objective), objective.log, pair.problem):
        kept = np.isfinite(run.results[:, 2])
        assert kept[np.where(run.violation > 0, np.inf, run.fitness).argmin()] and kept[-20:].all()
        assert kept.sum() < 100 and run.results[kept, 2] == pytest.approx(1 / run.x[kept, 0])


@pytest.mark.parametrize(
    ("returned", "said"),
    [
        ('{"mass": 1, "strss": 2}', "returned 'mass' and 'strss', but not 'stress'"),
        ('{"mass": 1, "stress": "high"}', "returned 'mass' and 'stress', but 'stress' is 'high'"),
        ('{"mass": None, "stress": 1}', "'mass' is None"),
        ('{"mass": 1, "stress": [1, 2]}', r"'stress' is \[1, 2\]"),
        ("{}", "an empty dictionary, but not 'mass' and 'stress'"),
        ("3.0", "returned 3.0, which names no outputs"),
    ],
)
def test_a_bad_result_stops_the_search_or_is_skipped(tmp_path, returned, said):
    code = f'def simulate(x):\n    return {returned} if x[0] == 20 else {{"mass": 5, "stress": 1}}'

    def evaluate(policy):
        keys = f'fitness = "mass"\nlimits = {{ stress = {{ max = 2 }} }}\non_error = "{policy}"'
        problem = pair_of(tmp_path, keys, code).problem
        return Supervised(problem, build_objective(problem), None, None, lambda *_: None)(X)

    with pytest.raises(ObjectiveError, match=f"(?s){said}.*r = 20.0"):
        evaluate("stop")
    assert np.array_equal(evaluate("skip").fitness, [5, np.nan], equal_nan=True)


def test_a_dictionary_needs_a_fitness(tmp_path):
    with pytest.raises(ObjectiveError, match=r"'sag' and 'note', and none .* fitness = .mass."):
        build_objective(pair_of(tmp_path, "").problem)(X)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("limits = { a = { min = 3, max = 2 } }", "min = 3 must be below max = 2"),
        ("limits = { a = 3 }", "needs a max, a min or both"),
        ('limits = { a = { max = "3 MPa" } }', "must be a finite number"),
        ('limits = { a = { max = 3, units = "m" } }', "unknown key 'units'"),
        ("limits = { a = { max = 3 } }", "'limits' needs 'fitness'"),
        ('fitness = "a"\nobjectives = ["a", "b"]', "not both"),
    ],
)
def test_bad_keys_are_refused(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        pair_of(tmp_path, keys)


def test_a_new_limit_runs_again_and_a_new_unit_does_not(tmp_path):
    first, moved, renamed = (
        identity.trajectory_key(pair_of(tmp_path, keys))
        for keys in (KEYS, KEYS.replace("160", "161"), KEYS.replace("MPa", "N/mm²"))
    )
    assert first == renamed != moved


def test_units_stand_where_readers_expect_them():
    said = [with_unit("−2", unit) for unit in ("g", "$", "%", "")]
    assert said == ["−2 g", "−$2", "−2%", "−2"]
