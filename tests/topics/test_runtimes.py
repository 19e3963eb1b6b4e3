from unittest import mock

import ioh
import numpy as np
import pandas as pd
import pytest
from meaning.contests import rates, simulated_moves
from support import ROOT, query, run_here, write_study

import reportgen
from reportgen.narrate.pages import all_pages
from reportgen.numerics.runtimes import COCO_GAPS, runtimes
from reportgen.present.report import Report
from reportgen.site.export import as_latex, drawn
from reportgen.store.folder import Folder
from reportgen.topics.comparison.searches.losses import mismatch_of
from reportgen.warehouse.connection import open_warehouse

FIXTURES = ROOT / "tests" / "fixtures"
# What cocopp 2.9.1 gives for coco_rivals, at gaps of 10, 0.1, 1e-4 and 1e-8, with the successes at the last.
COCOPP = {
    ("f1", "ES"): [74.66666666666667, 207.33333333333334, 448.6666666666667, 750.6666666666666, 3],
    ("f1", "hasty"): [90.66666666666667, 226.33333333333334, 409.0, 692.6666666666666, 3],
    ("f21", "ES"): [134.0, None, None, None, 0],
    ("f21", "hasty"): [3042.0, None, None, None, 0],
}


@pytest.fixture(autouse=True)
def without_a_site():
    with mock.patch("reportgen.pipeline.update.build_site"):
        yield


def pages_in(out):
    with open_warehouse(Folder(out).warehouse) as connection:
        pages = {page.path: page for page in all_pages(Report(connection))}
        assert not [page.path for page in pages.values() if "incomplete: true" in page.markdown]
        return pages


def test_runtimes_are_those_of_a_plain_search():
    random = np.random.default_rng(0)
    for _ in range(50):
        cost = np.minimum.accumulate(random.integers(0, 30, random.integers(0, 12))).astype(float)
        spent, targets = np.cumsum(random.integers(1, 9, len(cost))), np.arange(30.0)
        plain = [min(spent[cost <= target], default=np.inf) for target in targets]
        assert runtimes(cost, spent, targets).tolist() == plain


def test_instances_pool_into_their_function_as_in_cocopp(tmp_path):
    reportgen.explain(FIXTURES / "logs" / "coco_rivals", out=tmp_path)
    pages = pages_in(tmp_path)
    home = pages["index.md"]
    table = home.tables()["ert_d10"]
    assert {tuple(row[:2]): row[2:7] for row in (list(r.values()) for r in table.rows)} == COCOPP
    assert r"f21 & ES & \textbf{134} & " in as_latex(table) and r"$\infty$ & 0/3" in as_latex(table)
    assert home.markdown.count("explaining a search takes its positions") == 1
    assert pages["functions/bbob-f1-d10/index.md"].tables()["ert_d10"].rows == table.rows[:2]

    groups = home.figures()["ecdf_groups_d10"]
    ends = {(row["place"], row["algorithm"]): row["share"] for row in groups.rows}
    (hits,) = query(
        tmp_path,
        "SELECT avg(successes) AS share FROM runtimes WHERE algorithm = 'ES' AND problem LIKE '%f21%'",
    )
    assert ends[0, "ES"] == 1 and ends[4, "ES"] == pytest.approx(hits["share"], abs=1e-4)
    overall = {row["algorithm"]: row["share"] for row in home.figures()["ecdf_d10"].rows}
    assert overall["ES"] == pytest.approx((1 + hits["share"]) / 2, abs=1e-4)
    assert drawn(groups, "pdf").startswith(b"%PDF")
    # Every row of such a log is an improvement, which is no sign that the run was still improving at its end.
    courses = query(
        tmp_path, "SELECT DISTINCT kind FROM findings WHERE topic = 'course' AND algorithm = 'hasty'"
    )
    assert courses == [{"kind": "level"}]
    assert query(tmp_path, "SELECT DISTINCT reason FROM forecasts WHERE problem LIKE '%f1-%'") == [
        {"reason": "solved"}
    ]


def test_a_study_has_exact_runtimes_and_never_pools_dimensions(tmp_path):
    problems = "".join(f'[[problems]]\nsuite = "bbob"\nfunctions = [1]\ndimension = {d}\n' for d in (2, 3))
    algorithms = '[[algorithms]]\nkind = "de"\n[[algorithms]]\nkind = "pso"\n'
    head = "runs = 3\ngenerations = 30\npopulation = 8\nextra_evaluations = 0\n"
    run_here(write_study(tmp_path, head + problems + algorithms), out := tmp_path / "out")
    for pair in query(out, "FROM pairs"):
        where = f"algorithm = '{pair['algorithm']}' AND problem = '{pair['problem']}'"
        rows = pd.DataFrame(query(out, f"SELECT run, fitness, evaluations FROM solutions WHERE {where}"))
        runs = [own for _, own in rows.groupby("run")]
        for row, gap in zip(
            query(out, f"FROM runtimes WHERE {where} ORDER BY level"), COCO_GAPS, strict=True
        ):
            reached = [own.evaluations[own.fitness <= pair["optimum"] + gap] for own in runs]
            spent = sum(min(at, default=own.evaluations.max()) for at, own in zip(reached, runs, strict=True))
            hits = sum(len(at) > 0 for at in reached)
            assert (row["successes"], row["ert"]) == (hits, spent / hits if hits else None)
    assert {"ecdf_d2", "ecdf_d3"} <= pages_in(out)["index.md"].figures().keys()


def test_without_an_optimum_the_targets_run_from_the_start_to_the_best(tmp_path):
    frames = [
        pd.DataFrame({"algorithm": name, "problem": problem, "evaluations": spent, "best_score": scores})
        for problem in "pq"
        for name, spent, scores in (
            ("a", [1, 10, 30, 99], [0, 6, 9.5, 10]),
            ("b", [1, 4, 50, 80], [0, 5, 7, 8]),
        )
    ]
    reportgen.explain(pd.concat(frames), maximise=True, out=tmp_path)
    home = pages_in(tmp_path)["index.md"]
    assert [list(row.values())[2:6] for row in home.tables()["ert_d0"].rows[:2]] == [
        [10, 30, 99, 99],
        [4, None, None, None],
    ]
    assert "from the typical start to the best value known" in home.markdown


@pytest.mark.parametrize("placed", ["A", "B"])
def test_an_algorithm_without_positions_meets_one_with_them(tmp_path, placed):
    random = np.random.default_rng(0)
    for name, width in (("A", 5), ("B", 50)):
        logger = ioh.logger.Analyzer(
            root=str(tmp_path / "logs"), folder_name=name, algorithm_name=name, store_positions=name == placed
        )
        problem = ioh.get_problem(1, 1, 2)
        problem.attach_logger(logger)
        for _ in range(6):
            problem(random.uniform(-width, width, (200, 2)))
            problem.reset()
        logger.close()
    reportgen.explain(tmp_path / "logs", out=(out := tmp_path / "out"))
    assert [row["algorithm"] for row in query(out, "FROM rankings ORDER BY position")] == ["A", "B"]
    assert pages_in(out)["index.md"].tables()["ert_d2"].rows[0]["runs"] == 6


def test_a_way_of_moving_must_separate_the_loser_from_the_winner():
    assert mismatch_of([0.9, 1, 0.95, 0.9, 1], [0.2, 0.3, 0.2, 0.25, 0.3], {True}) == "separable"
    assert mismatch_of([1, 1, 0.2, 1, 0.2], [0.2, 1, 0.2, 0.2, 0.2], {True}) is None
    assert np.mean(rates(simulated_moves(500, seed=0))["a way of moving"]) >= 0.95
