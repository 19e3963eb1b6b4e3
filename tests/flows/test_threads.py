"""Our computing gets one thread, and the user's objective those that the user gave it."""

import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from reportgen.flows.evaluators import Evaluators
from support import write_study

from reportgen.core.threads import VARIABLES
from reportgen.study.load import load_study

FROM_PYTHON = """
import numpy as np
from threadpoolctl import threadpool_info
from reportgen.core.threads import one_thread
from reportgen.core.variables import numbered
from reportgen.problems.own import OwnObjective

def threads():
    return {pool["num_threads"] for pool in threadpool_info()}

with one_thread(), one_thread():
    import scipy.linalg, sklearn.ensemble
    assert threads() == {1}
    objective = OwnObjective(lambda x: float(threads() == given), numbered(1, "real", 0, 1))
    given = {pool["num_threads"] for pool in before}
    assert objective(np.zeros((1, 1))).fitness.item() == 1 and threads() == {1}
assert threads() == given
"""
STUDY = '[[problems]]\nobjective = "own.py:cost"\nvariables = { a = [0, 1], b = [0, 1] }'
SOURCE = "import os\ndef cost(x): return float([os.environ.get(name) for name in %r] == %r)"


def test_the_limit_reaches_libraries_that_load_late_and_spares_the_objective():
    env = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    script = f"import numpy, threadpoolctl\nbefore = threadpoolctl.threadpool_info(){FROM_PYTHON}"
    subprocess.run([sys.executable, "-c", script], env=env | {"OMP_NUM_THREADS": "2"}, check=True)


@pytest.mark.parametrize(("given", "seen"), [({}, ["1"] * 3), ({"OMP_NUM_THREADS": "3"}, ["3", None, None])])
def test_our_processes_have_one_thread_unless_the_user_chose(tmp_path, monkeypatch, given, seen):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    problem = load_study(str(write_study(tmp_path, STUDY, own=SOURCE % (VARIABLES, seen)))).pairs[0].problem
    results = []
    with closing(Evaluators(1)) as evaluators:
        evaluators.spread(problem, [np.zeros((1, 2))], lambda _, got: results.append(got.result.item()))
    assert results == [1]
