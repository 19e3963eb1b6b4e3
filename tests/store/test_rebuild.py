import shlex
import shutil

import duckdb
import numpy as np
import pytest
from kills import contents
from reportgen.flows.cli import run_command
from support import ROOT, page_text, query, run_here, unpack_fixture, write_study

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.core.study import AnalysisSettings
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.salvage import salvaged
from reportgen.pipeline.stored import Stored
from reportgen.read.sources import read_paths
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.xdist_group("rebuild"), pytest.mark.slow]
STUDY = """title = "Mine"\nruns = 3\ngenerations = 6\npopulation = 8\n[[algorithms]]\nkind = "de"
[[problems]]\nname = "own"\nobjective = "own.py:cost"\nvariables = { a = [-1, 2], b = [-1, 2] }\n"""


def explain(out, problem, seed=0, **options):
    x = np.random.default_rng(seed).normal(size=(12, 8, 2)) * np.linspace(2, 0.1, 12)[:, None, None]
    score = {"objective": lambda v: -(v**2) @ [9, 1], "maximise": True}
    return reportgen.explain(x, -(x**2) @ [9, 1], problem=problem, out=out, **score, **options)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rebuild")
    run_here(write_study(folder, STUDY, own="def cost(x): return x @ x"), folder / "out")
    explain(folder / "out", "a")
    return folder / "out"


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made, tmp_path / "my report")


def overwrite(path, start=0, step=100_000):
    data = bytearray(path.read_bytes())
    for place in range(start, len(data) - 64, step):
        data[place : place + 64] = b"x" * 64
    path.write_bytes(data)


def spoil_one_table(path):
    with duckdb.connect(path, read_only=True) as connection:
        (block,) = connection.execute("SELECT max(block_id) FROM pragma_storage_info('findings')").fetchone()
    overwrite(path, 3 * 4096 + block * 262_144 + 1000, 10**12)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": overwrite,
    "one block": spoil_one_table,
}


def imported_files(out):
    return {path: path.read_bytes() for path in out.glob("trajectories/*/*-recorded-*/*.parquet")}


def follow(message):
    """Runs the command that a message gives."""
    return run_command(shlex.split(message.split("`")[1])[1:])


@pytest.mark.parametrize("damage", DAMAGE)
def test_after_damage_nothing_is_pruned_and_rebuild_restores_every_pair(made, out, damage, capsys):
    files = imported_files(out)
    DAMAGE[damage](out / "warehouse.duckdb")
    run_command(["prune", "--yes", "--out", str(out)])
    assert imported_files(out) == files
    # This report's summary reads no findings, so it never meets their bad block.
    for command in (["summary"], ["site"], ["sql", "FROM findings"])[damage == "one block" :]:
        capsys.readouterr()
        assert run_command([*command, "--out", str(out)]) == 2
        assert "`reportgen rebuild --out" in (message := capsys.readouterr().err)
    assert follow(message) == 0
    assert contents(out) == contents(made) and query(out, "SELECT title FROM meta") == [{"title": "Mine"}]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_folder_of_format_1_keeps_its_imported_runs(tmp_path, damage):
    out = unpack_fixture(1, tmp_path)
    sql = "FROM solutions JOIN runs USING (algorithm, problem, run) WHERE problem = 'log' ORDER BY ALL"
    files, before = imported_files(out), query(out, sql)
    DAMAGE[damage](out / "warehouse.duckdb")
    for command, status in ((["prune", "--yes"], 2), (["rebuild"], 0), (["prune", "--yes"], 0)):
        assert run_command([*command, "--out", str(out)]) == status
        assert imported_files(out) == files
    assert [{column: row[column] for column in before[0]} for row in query(out, sql)] == before
    assert damage != "one block" or len(query(out, "FROM pairs")) == 4


@pytest.mark.parametrize("lost", ["", "manifest.json"])
def test_an_import_after_losing_the_warehouse_keeps_the_earlier_ones(out, lost):
    files = imported_files(out)
    (out / "warehouse.duckdb").unlink()
    for path in [path for name in lost.split() for path in out.rglob(name)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    explain(out, "b", seed=1)
    assert run_command(["prune", "--yes", "--out", str(out)]) == 0
    assert files.items() <= imported_files(out).items()
    pairs = query(out, "SELECT problem, maximise FROM pairs WHERE engine = 'recorded' ORDER BY 1")
    assert pairs == [{"problem": "a", "maximise": True}, {"problem": "b", "maximise": True}]
    assert (
        "whether higher or lower is better" in page_text(out / "site" / "pairs" / "a" / "optimiser.html")
    ) == bool(lost)


def test_an_assumed_direction_can_be_put_right(tmp_path, capsys):
    out = unpack_fixture(1, tmp_path)
    (out / "warehouse.duckdb").unlink()
    assert run_command(["rebuild", "--out", str(out)]) == 0
    said = capsys.readouterr().err
    assert "3 pairs from a study" in said and "is taken as minimised" in said
    assert run_command(shlex.split(said.partition("If that is wrong: ")[2].splitlines()[0])[1:]) == 0
    (row,) = query(out, "SELECT best_fitness = (SELECT max(fitness) FROM solutions) AS is_turned FROM runs")
    assert row["is_turned"] and "whether higher or lower is better" not in page_text(
        out / "site" / "pairs" / "log" / "optimiser.html"
    )


@pytest.mark.parametrize(
    ("log", "coverage"),
    [("coco", "improvements"), ("coordinates_in_a_cell.txt", "full"), ("", "best-of-generation")],
)
def test_salvage_tells_from_the_runs_what_their_log_held(tmp_path, log, coverage):
    steady = tmp_path / "steady.csv"
    steady.write_text("generation,loss,a\n" + "".join(f"{n},{1 / n},{n % 7 / 9}\n" for n in range(1, 30)))
    (recording,) = read_paths([ROOT / "tests/fixtures/logs" / log if log else steady], ReadOptions())
    folder = Folder(tmp_path / "out")
    folder.root.mkdir()
    import_recordings(
        folder, Stored.of(folder), [recording], Import(AnalysisSettings(), "", "error", say=print)
    )
    (manifest,) = salvaged(folder, ())
    assert (manifest.coverage, manifest.direction_assumed) == (coverage, True)
    assert recording.coverage == coverage


@pytest.mark.parametrize("pattern", ["manifest.json", "results-*.zip", "report.json"])
def test_the_warehouse_mends_a_damaged_store(made, out, pattern):
    for path in out.rglob(pattern):
        overwrite(path, 10, 10**12)
    assert run_command(["site", "--out", str(out)]) == (pattern != "report.json")
    (out / "warehouse.duckdb").unlink()
    assert run_command(["rebuild", "--out", str(out)]) == 0
    assert contents(out) == contents(made) and query(out, "SELECT title FROM meta") == [{"title": "Mine"}]


def test_a_pruned_pair_stays_pruned_and_a_users_table_survives(out):
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute("CREATE TABLE mine AS SELECT 42 AS answer; CREATE VIEW seen AS FROM mine")
    explain(out, "a", seed=5, on_clash="replace")
    assert run_command(["prune", "--pair", "optimiser", "a", "--yes", "--out", str(out)]) == 0
    assert run_command(["rebuild", "--out", str(out)]) == 0
    assert query(out, "SELECT problem FROM pairs") == [{"problem": "own"}]
    assert query(out, "FROM seen") == [{"answer": 42}] and not (out / "trajectories" / "a").exists()
