"""An external program as the objective: what it is given, and what is said when it fails."""

import dataclasses
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from kills import is_alive
from support import AWKWARD_NAMES

from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.privacy import kind_of_error
from reportgen.pipeline.identity import problem_key
from reportgen.problems.build import build_objective
from reportgen.problems.failed_calls import MOST_KEPT
from reportgen.problems.failures import EvaluationFailed
from reportgen.study.load import load_study

NAMED = 'fitness = "mass"\nlimits = { stress = { max = 2 } }\n'
GOOD = """echo '{"mass": 1.5, "stress": 5}' > output.json"""
USUAL = ("./solver", "{input}", "{output}")
X = np.array([[0.25]])


def problem_of(folder, script=GOOD, command=USUAL, extra=NAMED, variables="a = [0, 1]"):
    folder.mkdir(parents=True, exist_ok=True)
    if script is not None:
        (folder / "solver").write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (folder / "solver").chmod(0o755)
    text = f"[[problems]]\ncommand = {json.dumps(command)}\n{extra}\n[problems.variables]\n{variables}"
    (folder / "study.toml").write_text(text, encoding="utf-8")
    problem = load_study(str(folder / "study.toml")).pairs[0].problem
    return dataclasses.replace(problem, command=dataclasses.replace(problem.command, out=str(folder / "out")))


def under_way(folder):
    return list((folder / "out").glob(".reportgen/scratch/call-*"))


def kept(folder):
    return sorted((folder / "out").glob("failed-calls/*/*"))


def test_each_kind_of_variable_arrives_as_itself(tmp_path):
    variables = 'a = [0, 9]\nribs = { kind = "integer", bounds = [1, 8] }\ncoated = "binary"\n'
    variables += 'metal = ["steel", "7"]\nbolt = { choices = [6, 8.5, true] }\n'
    variables += "".join(f"{json.dumps(name)} = [0, 1]\n" for name in AWKWARD_NAMES)
    problem = problem_of(tmp_path, f'cat "$1" >> {tmp_path}/seen; {GOOD}', variables=variables)
    rest = [0.1 + 0.2] * len(AWKWARD_NAMES)
    found = build_objective(problem)(np.array([[2, 3, 1, 1, bolt, *rest] for bolt in range(3)]))
    seen = [json.loads(line) for line in (tmp_path / "seen").read_text().splitlines()]
    plain = {"a": 2.0, "ribs": 3, "coated": 1, "metal": "7"}
    awkward = dict(zip(AWKWARD_NAMES, rest, strict=True))
    assert repr(seen) == repr([plain | {"bolt": bolt} | awkward for bolt in (6, 8.5, True)])
    assert found.fitness.tolist() == [1.5] * 3 and found.constraints.tolist() == [[3]] * 3
    assert not under_way(tmp_path) and not kept(tmp_path)


@pytest.mark.parametrize(("items", "order"), [("3", [2, 0, 1]), ('["a b", "c", "d"]', ["d", "a b", "c"])])
def test_a_permutation_arrives_as_a_list(tmp_path, items, order):
    script, variables = f'cp "$1" {tmp_path}/seen; echo 7 > "$2"', f'"my route" = {{ permutation = {items} }}'
    problem = problem_of(tmp_path, script, extra="", variables=variables)
    assert build_objective(problem)(np.array([[2.0, 0, 1]])).fitness == [7]
    assert json.loads((tmp_path / "seen").read_text()) == {"my route": order}


def test_arguments_stay_text_and_files_are_found_beside_the_study(tmp_path):
    folder = tmp_path / "a {input} $HOME 'b'"
    (folder / "run").mkdir(parents=True)
    for name in ("wing.msh", "output.json"):
        (folder / name).write_text("mine")
    text = ["$HOME; `id` *", " {} {0} {inputs} \"'", "", "run", "output.json", "x" * 5000]
    command = ["solver", "--in={input}", "wing.msh", "--mesh=wing.msh", "run/", *text]
    script = f'(pwd; cat; printf "%s\\n" "$@") > {tmp_path}/seen; {GOOD}'
    build_objective(problem_of(folder, script, command))(X)
    here, *arguments = (tmp_path / "seen").read_text().splitlines()
    paths = [f"--in={here}/input.json", f"{folder}/wing.msh", f"--mesh={folder}/wing.msh", f"{folder}/run/"]
    assert arguments == [*paths, *text] and Path(here).is_relative_to(folder / "out")
    assert (folder / "output.json").read_text() == "mine"


def test_several_objectives_are_read_by_name(tmp_path):
    problem = problem_of(tmp_path, command=["sh", "solver"], extra='objectives = ["stress", "mass"]')
    assert build_objective(problem)(X).fitness.tolist() == [[5, 1.5]]


@pytest.mark.parametrize("output", ["null", '{"mass": null}', '{"mass": NaN}', '{"mass": 1, "stress": null}'])
def test_null_is_a_failed_evaluation_and_no_error(tmp_path, output):
    assert np.isnan(build_objective(problem_of(tmp_path, f"echo '{output}' > output.json"))(X).fitness).all()


FAILURES = [
    ("exit 3", "solver gave no result: it exited with status 3."),
    (f"{GOOD}; exit 1", "exited with status 1"),
    ("kill -SEGV $$", "crashed with SIGSEGV"),
    ("kill -KILL $$", "was killed (SIGKILL)"),
    ("true", "without writing its output. It must write JSON to the file that {output} names"),
    ('echo "mass = 3" > "$2"', "not JSON: Expecting value: line 1 column 1"),
    ('printf "\\377\\001\\002" > "$2"', "not JSON"),
    ('echo "[1, 2]" > "$2"', 'by name, as in {"mass": 1.5}'),
    ("""echo '{"mass": 1, "Stress": 2}' > "$2" """, "wrote no output 'stress'. It wrote 'mass' and 'Stress'"),
    ("""echo '{"mass": "1", "stress": 2}' > "$2" """, "wrote \"1\" as 'mass'. It must be a number"),
    ("sleep 60", "was still running at its time_limit of 1 s"),
]


@pytest.mark.parametrize(("script", "words"), FAILURES)
def test_a_failure_is_told_with_its_input_its_last_words_and_its_files(tmp_path, script, words):
    script = f"echo ERROR; seq 5000 >&2; printf '\\033[31mno mesh\\n' >&2; touch deck.inp; {script}"
    with pytest.raises(EvaluationFailed) as error:
        build_objective(problem_of(tmp_path, script, extra=NAMED + "time_limit = 1"))(X)
    message, (place,) = str(error.value), kept(tmp_path)
    assert words in message and "    5000\n    no mesh\n" in message and "4990" not in message
    assert "Its standard output ended:\n    ERROR\n" in message
    assert message.endswith(f"The call's files are in {place}\nThe input was a = 0.25.")
    assert json.loads((place / "input.json").read_text()) == {"a": 0.25} and (place / "deck.inp").exists()
    assert not under_way(tmp_path) and kind_of_error(message) != "an error stopped it"


def test_a_kept_call_can_be_repeated_by_hand(tmp_path):
    with pytest.raises(EvaluationFailed, match=r'standard output ended:\n    \{"a": 0\.25'):
        build_objective(problem_of(tmp_path / "a b", 'cat "$1"; exit 4'))(X)
    again = subprocess.run(["sh", "command.txt"], cwd=kept(tmp_path / "a b")[0], capture_output=True)
    assert (again.returncode, again.stdout) == (4, b'{"a": 0.25}\n')


def test_few_failed_calls_are_kept_and_those_that_matter_make_room(tmp_path):
    def fail(script, on_error, values):
        objective = build_objective(problem_of(tmp_path, script, extra=f'{NAMED}on_error = "{on_error}"'))
        for value in values:
            with pytest.raises(EvaluationFailed):
                objective(np.array([[value]]))
        assert len(kept(tmp_path)) == MOST_KEPT and not under_way(tmp_path)
        return {json.loads((place / "input.json").read_text())["a"] for place in kept(tmp_path)}

    assert fail("exit 1", "skip", range(MOST_KEPT + 3)) == set(range(MOST_KEPT))
    assert 50 in fail("exit 1", "stop", [50])
    assert {60, 61} <= fail("exit 2", "skip", [60, 61])


@pytest.mark.parametrize("is_late", [True, False])
def test_a_call_leaves_no_process(tmp_path, is_late):
    note = f"echo $! >> {tmp_path}/pids"
    script = f"sleep 60 & {note}; (sleep 60 & {note}); "  # a child, and an orphan
    script += f"setsid sleep 60 & {note}; wait" if is_late else GOOD
    objective = build_objective(problem_of(tmp_path, script, extra=NAMED + "time_limit = 1"))
    if is_late:
        with pytest.raises(EvaluationFailed, match="time_limit"):
            objective(X)
    else:
        assert objective(X).fitness == [1.5]
    pids, deadline = set(map(int, (tmp_path / "pids").read_text().split())), time.monotonic() + 20
    assert len(pids) == 2 + is_late
    while any(is_alive(process) for process in psutil.process_iter() if process.pid in pids):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("command", "extra", "words"),
    [
        (["./solve"], "", "'./solve' is not at .*solve. Paths start at the study file"),
        (["no-such-solver"], "", "neither in .* nor on PATH"),
        (["./study.toml"], "", "is not executable. Make it so with chmod"),
        (["./solver {input}"], "", "each argument as an item of its own"),
        ("./solver {input}", "", "must be a list"),
        ([], "", "must be a list"),
        (["{python}", "-S", "solve.py"], "", "the script 'solve.py' is not at"),
        (["./solver", 4], "", "must be text in quotes"),
        (USUAL, 'depends_on = "mesh"', "cannot read .*mesh"),
        (USUAL, "vectorised = true", "once for each solution"),
        (USUAL, 'constraints = "a.py:b"', "bound them in 'limits'"),
        (USUAL, 'objective = "a.py:b"', "exactly one of"),
    ],
)
def test_a_bad_command_is_refused_with_the_study(tmp_path, command, extra, words):
    with pytest.raises(InputError, match=rf"study.toml.*entry 1: .*{words}"):
        problem_of(tmp_path, command=command, extra=extra)


def test_faults_that_no_input_causes_cannot_be_skipped(tmp_path):
    def error_of(problem):
        with pytest.raises(ObjectiveError) as error:
            build_objective(problem)(X)
        assert not isinstance(error.value, EvaluationFailed) and not under_way(tmp_path)
        return str(error.value)

    assert "'mass' and 'stress'. Name the one to optimise" in error_of(
        problem := problem_of(tmp_path, extra="")
    )
    (tmp_path / "solver").write_text(GOOD)
    assert "solver changed while the study was running" in error_of(problem)
    assert "cannot be started (Exec format error)" in error_of(problem_of(tmp_path, None))
    (tmp_path / "solver").unlink()
    assert "Every worker needs it" in error_of(problem)


def test_an_edit_makes_another_problem_and_a_move_does_not(tmp_path):
    def key(folder, command=("./solver", "wrap.py")):
        return problem_key(problem_of(folder, None, command, NAMED + 'depends_on = "table.csv"'))

    home = tmp_path / "home"
    problem_of(home)
    for name, text in {"wrap.py": "import beside", "beside.py": "", "table.csv": "1"}.items():
        (home / name).write_text(text)
    keys = [key(home)]
    os.utime(home / "solver", (1, 1))
    assert key(home) == key(shutil.copytree(home, tmp_path / "moved")) == keys[0]
    for name in ("solver", "wrap.py", "beside.py", "table.csv"):
        with (home / name).open("a") as file:
            file.write("\n# edited")
        keys.append(key(home))
    assert len({*keys, key(home, ["./solver", "wrap.py", "--fine"])}) == 6
