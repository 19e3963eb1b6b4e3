import dataclasses

import numpy as np
import pyarrow as pa

from reportgen.core.study import AnalysisSettings
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest
from reportgen.store.results import Analysed, keep, keep_pending, load, write_pending

MANIFEST = Manifest(
    algorithm="a",
    problem="p",
    directory="trajectories/p/a",
    files=("runs.parquet",),
    variables=(),
    maximise=False,
    imported=False,
    runs=1,
    length=1,
    settings=AnalysisSettings(),
    provenance={},
)
RESULTS = {
    "first": {"small": pa.table({"name": ["x", None]}), "large": pa.table({"value": np.zeros(100_000)})},
    "second": {"empty": pa.table({"value": np.zeros(0)})},
}


def test_a_workers_results_are_kept_just_as_any_others(tmp_path):
    by_worker, direct = Folder(tmp_path / "worker"), Folder(tmp_path / "direct")
    analysed, old = Analysed(MANIFEST, RESULTS), dataclasses.replace(MANIFEST, sequence=4)
    write_pending(tmp_path / "pending.zip", analysed)
    kept = keep_pending(by_worker, tmp_path / "pending.zip", old)
    assert kept == keep(direct, analysed, old) and kept.sequence == 5
    assert load(by_worker, kept).results == RESULTS
    assert kept.path(by_worker, kept.results).stat().st_size < 10_000
