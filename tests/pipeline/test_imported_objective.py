import shutil

import numpy as np
from reportgen.flows.cli import run_command
from support import query

import reportgen

OWN = """
import os

def cost(v):
    return float(os.environ["WEIGHT"]) * v[0] ** 2 + v[1] ** 2
"""
X = np.random.default_rng(0).uniform(-1, 1, (40, 2))
COST = 9 * X[:, 0] ** 2 + X[:, 1] ** 2


def test_a_logs_results_follow_what_its_objective_returns(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("reportgen.pipeline.update.refresh_site", lambda *given: False)
    (tmp_path / "own.py").write_text(OWN)
    np.savetxt(tmp_path / "log.csv", np.c_[X, COST], delimiter=",", header="a,b,cost", comments="")
    command = [
        "explain",
        f"{tmp_path}/log.csv",
        f"--out={tmp_path}/out",
        f"--objective={tmp_path}/own.py:cost",
    ]
    seen = []
    for weight in ("9", "9", "1", "9"):
        monkeypatch.setenv("WEIGHT", weight)
        assert run_command(command) == 0
        (whole,) = query(tmp_path / "out", "FROM verdicts WHERE threshold - from_threshold = 1")
        seen.append(("already in the report" in capsys.readouterr().err, whole["reason"] == "mismatch"))
    assert seen == [(False, False), (True, False), (False, True), (False, False)]


def test_a_users_copy_of_a_pairs_folder_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.refresh_site", lambda *given: False)
    reportgen.explain(X[:30], COST[:30], out=tmp_path)
    (home,) = (tmp_path / "trajectories").glob("*/*")
    copy = shutil.copytree(home, home.with_name(f"{home.name} copy"))
    before = {path.name: path.read_bytes() for path in copy.iterdir()}
    assert reportgen.explain(X, COST, out=tmp_path, on_clash="replace").table("solutions").num_rows == 40
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == before
