"""The folder holds a study, results beside the fitness, a context, a curve and an unknown direction."""

from pathlib import Path

import pandas as pd
import pytest
from reportgen.flows.cli import run_command
from support import blemishes, query, unpack_fixture

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
RESULTS = "SELECT problem, run, trial, fitness, position, name, value FROM results ORDER BY ALL"
READING = "SELECT problem, data, direction_known, contexts, result_names, maximise FROM pairs ORDER BY ALL"


@pytest.mark.slow
def test_it_opens_whole_and_can_be_rebuilt_from_its_runs(tmp_path):
    out = unpack_fixture(3, tmp_path)
    assert run_command(["site", "--out", str(out)]) == 0
    held = [query(out, sql) for sql in (READING, "FROM solutions ORDER BY ALL", RESULTS)]
    pairs = {pair["problem"]: pair for pair in held[0]}
    assert len(pairs) == 5 and pairs["statistics_and_a_count"]["data"] == "curve"
    assert pairs["dataset_column"]["contexts"] == ["dataset"]
    assert pairs["direction_unknowable"]["direction_known"] is False
    lifts = [row["value"] for row in held[2] if row["name"] == "lift_N"]
    assert sorted(lifts) == sorted(pd.read_csv(CASES / "simulator_outputs.csv").lift_N)
    assert blemishes(out / "site") == []
    (out / "warehouse.duckdb").unlink()
    assert run_command(["rebuild", "--out", str(out)]) == 0
    assert held == [query(out, sql) for sql in (READING, "FROM solutions ORDER BY ALL", RESULTS)]
