import json
import os
import shutil
import subprocess
import sys
import tarfile

import duckdb
import pytest
from support import ROOT, blemishes, cli, page_text, query, run_here, write_study

from reportgen.warehouse.schema import tables

pytestmark = pytest.mark.xdist_group("warehouse")
STUDY = (
    'runs = 3\ngenerations = 8\npopulation = 10\n[[problems]]\nsuite = "bits"\nfunctions = ["onemax"]\n'
    'length = 6\n[[algorithms]]\nkind = "pbil"\n'
)
FIXED_NAMES = {
    "runs": "run generations best_fitness",
    "solutions": "run generation fitness x",
    "windows": "threshold generation",
    "explained_variance": "component ratio",
    "contributions": "threshold component variable contribution",
    "alignment": "generation component all_variables top_variables",
    "learning": "generation global_gain local_gain origin_angle step_angle",
    "credit": "from_threshold threshold variable share low high",
    "verdicts": "from_threshold threshold verdict drivers recovered interaction",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warehouse")
    run_here(write_study(folder, STUDY), folder / "out")
    return folder / "out"


@pytest.fixture
def out(made, tmp_path):
    """A copy in another place, so that every test also shows that the folder can be moved."""
    return shutil.copytree(made, tmp_path / "it's moved, [here]")


def test_the_fixed_names_exist_and_everything_has_a_comment(out):
    columns = query(
        out, "FROM duckdb_columns() WHERE database_name = 'warehouse' AND NOT internal ORDER BY column_index"
    )
    for table, names in FIXED_NAMES.items():
        expected = ["algorithm", "problem", *names.split()]
        assert [c["column_name"] for c in columns if c["table_name"] == table][: len(expected)] == expected
    assert [c["column_name"] for c in columns if not c["comment"]] == []
    described = (
        "SELECT comment FROM duckdb_tables() UNION ALL SELECT comment FROM duckdb_views() WHERE NOT internal"
    )
    assert sum(bool(row["comment"]) for row in query(out, described)) == len(tables())


def test_sql_formats(out):
    def sql(text, style):
        return cli("sql", text, "--out", out, "--format", style, cwd="/").stdout

    assert json.loads(
        sql("SELECT count(*) AS n, max(len(x)) AS d, 'nan'::DOUBLE AS z FROM solutions", "json")
    ) == [{"n": 240, "d": 6, "z": None}]
    assert sql("SELECT '=a' AS t, -1.5 AS n, [1, NULL] AS l", "csv") == 't,n,l\n\'=a,-1.5,"[1, null]"\n'
    assert sql("SELECT 1 AS one", "table").split() == ["one", "---", "1"]


@pytest.mark.parametrize(
    "text",
    [
        "SELEC 1",
        "FROM nowhere",
        "DROP TABLE runs",
        "COPY runs TO 'x.csv'",
        "EXPLAIN ANALYZE COPY runs TO 'x.csv'",
        "SELECT 1; SELECT 2",
        "",
    ],
)
def test_bad_or_writing_sql_is_refused(out, tmp_path, text):
    result = cli("sql", text, "--out", out, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and "Traceback" not in result.stderr
    assert not (tmp_path / "x.csv").exists()


def test_duckdb_1_4_opens_the_folder(out, needs):
    old = needs(
        os.environ.get("REPORTGEN_OLD_DUCKDB"), "REPORTGEN_OLD_DUCKDB names no folder with duckdb 1.4 in it"
    )
    script = """import duckdb
c = duckdb.connect("warehouse.duckdb", read_only=True)
sizes = {name: len(c.execute(f"FROM {name}").fetchall()) for (name,) in c.execute("SHOW TABLES").fetchall()}
print(duckdb.__version__[:3], len(sizes), sizes["solutions"])"""
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=out,
        env=os.environ | {"PYTHONPATH": old},
        capture_output=True,
        text=True,
    )
    assert result.stdout.split() == ["1.4", str(len(tables())), "240"], result.stderr


def test_a_newer_format_is_refused_untouched(out, tmp_path):
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute("UPDATE meta SET format_version = 99")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    for command in (["run", write_study(tmp_path, STUDY)], ["site"], ["sql", "SELECT 1"], ["prune", "--yes"]):
        result = cli(*command, "--out", out)
        assert result.returncode == 2 and "Upgrade reportgen" in result.stderr
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_connection_neither_blocks_a_run_nor_sees_it(out, tmp_path, read_only):
    script = f"""import duckdb
c = duckdb.connect("warehouse.duckdb", read_only={read_only})
if not {read_only}:
    c.execute("CREATE TABLE mine AS SELECT 42 AS answer")
for _ in range(2):
    sizes = c.execute("SELECT (SELECT count(*) FROM runs), (SELECT count(*) FROM solutions)")
    print(sizes.fetchall(), flush=True)
    input()"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=out, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as reader:
        assert reader.stdout.readline() == "[(3, 240)]\n"
        run_here(write_study(tmp_path, STUDY.replace("runs = 3", "runs = 5")), out)
        assert reader.communicate("\n\n")[0] == "[(3, 240)]\n"
    assert query(out, "SELECT count(*) AS n FROM solutions") == [{"n": 400}]
    assert read_only or query(out, "FROM mine") == [{"answer": 42}]


def test_format_1_still_opens_whole(tmp_path):
    """The fixture was written by the first release. It must never be regenerated."""
    with tarfile.open(ROOT / "tests" / "fixtures" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    out, held = tmp_path / "report", json.loads((tmp_path / "contents.json").read_text())

    def check():
        for table, (columns, size) in held.items():
            where = (
                "WHERE problem != 'onemax-n6'"
                if "problem" in columns and table not in ("highlights", "changes")
                else ""
            )
            rows = query(out, f"SELECT {', '.join(map(json.dumps, columns))} FROM {table} {where}")
            assert len(rows) == size or table in ("highlights", "changes")

    check()
    assert cli("site", "--out", out).returncode == 0
    assert "The variable width earned most" in page_text(out / "site" / "pairs" / "log" / "optimiser.html")
    run_here(write_study(tmp_path / "new", STUDY), out)
    check()
    assert blemishes(out / "site") == []
