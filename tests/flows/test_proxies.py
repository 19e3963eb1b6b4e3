"""The user's objective sees the proxy settings that the user gave."""

import os
from contextlib import closing
from urllib.request import proxy_bypass_environment

import numpy as np
import pytest
from reportgen.flows.evaluators import Evaluators
from reportgen.flows.proxies import reached_directly
from support import write_study

from reportgen.study.load import load_study

STUDY = '[[problems]]\nobjective = "own.py:cost"\nvariables = { a = [0, 1], b = [0, 1] }'
SOURCE = """
import os
def cost(x): return float({k: v for k, v in os.environ.items() if k.upper().endswith("NO_PROXY")} == %r)
"""


@pytest.mark.parametrize(
    "given", [{}, {"NO_PROXY": "a.test"}, {"no_proxy": "a.test", "NO_PROXY": "b.test"}, {"NO_PROXY": "*"}]
)
def test_only_our_own_processes_see_the_added_host(tmp_path, monkeypatch, given):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    problem = load_study(str(write_study(tmp_path, STUDY, own=SOURCE % given))).pairs[0].problem
    before, seen = dict(os.environ), []
    with reached_directly("127.0.0.1"), closing(Evaluators(1)) as evaluators:
        assert proxy_bypass_environment("127.0.0.1")
        assert bool(proxy_bypass_environment("a.test")) == bool(given)
        evaluators.spread(problem, [np.zeros((1, 2))], lambda _, outcome: seen.append(outcome.result.item()))
    assert seen == [1] and dict(os.environ) == before
