"""Is our expected running time cocopp's? Give a COCO result folder, or let cocoex write one.

It needs `pip install cocopp coco-experiment`. cocopp's online archive is kept out of reach.
"""

import argparse
import contextlib
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

import duckdb
import numpy as np

import reportgen
from reportgen.numerics.runtimes import COCO_GAPS
from reportgen.store.folder import Folder

Figures = dict[tuple[str, int, int], tuple[list[float], list[int]]]  # by algorithm, function and dimension


def write_folder(root: Path, functions: str, dimensions: str, budget: int, seed: int) -> None:
    """Two (1+1) evolution strategies, of which one shrinks its step too fast. Each stops once it is done."""
    import cocoex

    random = np.random.default_rng(seed)
    for name, shrink in (("ES", 1.5**-0.25), ("hasty", 0.8)):
        with contextlib.chdir(root):
            observer = cocoex.Observer("bbob", f"result_folder: {name} algorithm_name: {name}")
            options = f"function_indices: {functions} dimensions: {dimensions}"
            for problem in cocoex.Suite("bbob", "instances: 1-3", options):
                problem.observe_with(observer)
                x, step = random.uniform(-4, 4, problem.dimension), 2.0
                best = problem(x)
                while problem.evaluations < budget * problem.dimension and not problem.final_target_hit:
                    trial = x + step * random.normal(size=len(x))
                    value = problem(trial)
                    x, best, step = (trial, value, 1.5 * step) if value < best else (x, best, shrink * step)
                problem.free()


def cocopps(folder: Path) -> Figures:
    sys.modules["cocopp.archiving"] = mock.MagicMock()  # importing the real one downloads its lists
    with mock.patch("socket.socket.connect", side_effect=OSError("no network")):
        from cocopp.pproc import DataSetList

        sets = [each for index in sorted(folder.rglob("*.info")) for each in DataSetList([str(index)])]
        return {
            (own.algId, own.funcId, own.dim): (
                [float(ert) for ert in own.detERT(list(COCO_GAPS))],
                [int(hits) for hits in own.detSuccesses(list(COCO_GAPS))],
            )
            for own in sets
        }


def ours(folder: Path, out: Path) -> Figures:
    with mock.patch("reportgen.pipeline.update.build_site"):
        reportgen.explain(folder, out=out)
    with duckdb.connect(Folder(out).warehouse, read_only=True) as connection:
        rows = connection.sql(
            r"""SELECT algorithm, name, list(coalesce(ert, 'inf') ORDER BY level), list(hits ORDER BY level)
            FROM (SELECT algorithm, regexp_extract(problem, 'f\d+-d\d+') AS name, level,
              sum(successes) AS hits, sum(evaluations) / nullif(hits, 0) AS ert
              FROM runtimes GROUP BY algorithm, name, level) GROUP BY ALL"""
        ).fetchall()
    return {(a, *map(int, re.findall(r"\d+", name))): (erts, hits) for a, name, erts, hits in rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--functions", default="1,7,8,15,21")
    parser.add_argument("--dimensions", default="2,10")
    parser.add_argument("--budget", type=int, default=200, help="evaluations for each dimension")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not given.folder:
            write_folder(Path(scratch), given.functions, given.dimensions, given.budget, given.seed)
        source = given.folder or Path(scratch, "exdata")
        expected, found = cocopps(source), ours(source, Path(scratch, "out"))
    assert expected and expected.keys() == found.keys(), expected.keys() ^ found.keys()
    theirs, own = (np.array([figures[key] for key in expected]) for figures in (expected, found))
    agree = np.isclose(own, theirs, rtol=1e-12, atol=0).all(axis=1)
    for place, level in np.argwhere(~agree)[:20]:
        print(list(expected)[place], COCO_GAPS[level], own[place, :, level], theirs[place, :, level])
    print(f"{agree.sum()} of {agree.size} ERTs and counts agree; {(theirs[:, 1] > 0).sum()} are finite.")
    sys.exit(not agree.all())
