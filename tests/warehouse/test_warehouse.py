import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from reportgen.flows.cli import run_command
from support import cli, query, run_here, write_study

from reportgen.topics.registry import schema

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
    assert sum(bool(row["comment"]) for row in query(out, described)) == len(schema())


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
        "EXPLAIN (ANALYZE, FORMAT json) COPY runs TO 'x.csv'",
        "COPY (PIVOT runs ON run USING max(best_fitness)) TO 'x.csv'",
        "EXPLAIN ANALYZE COPY (PIVOT runs ON run USING max(best_fitness)) TO 'x.csv'",
        "SELECT 1; SELECT 2",
        "",
    ],
)
def test_bad_or_writing_sql_is_refused(out, tmp_path, text, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (run_command(["sql", text, "--out", str(out)]), capsys.readouterr().out) == (2, "")
    assert not (tmp_path / "x.csv").exists()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("PIVOT (SELECT run, generations FROM runs) ON run USING max(generations)", "8  8  8"),
        ("WITH r AS (SELECT 'é' AS k) FROM (PIVOT r ON k USING count(*));", "é"),
        ("EXPLAIN (FORMAT json) FROM runs", '"name"'),
        ("/* é */ explain analyze (SELECT 1)", "analyzed_plan"),
        ("EXPLAIN (SELECT 1)", "physical_plan"),
        ("EXPLAIN PIVOT runs ON run USING max(best_fitness)", "physical_plan"),
    ],
)
def test_queries_that_only_read_are_run(out, text, shown, capsys):
    assert run_command(["sql", text, "--out", str(out)]) == 0
    assert shown in capsys.readouterr().out


@pytest.mark.parametrize("place", ["run=7/generation=3", "why?", "a*b#c"])
def test_any_folder_name_gives_the_same_solutions(made, tmp_path, place):
    run_here(write_study(tmp_path, STUDY), tmp_path / place / "out")
    sql = "SELECT run, generation, sum(fitness) AS total FROM solutions GROUP BY ALL ORDER BY ALL"
    assert query(tmp_path / place / "out", sql) == query(made, sql)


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
    assert result.stdout.split() == ["1.4", str(len(schema())), "240"], result.stderr


@pytest.mark.parametrize("change", ["meta SET format_version = 99", "topic_versions SET version = 99"])
def test_a_newer_format_is_refused_untouched(out, tmp_path, change, capsys):
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute(f"UPDATE {change}")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    commands = [
        ["run", str(write_study(tmp_path, STUDY))],
        ["site"],
        ["summary"],
        ["prune", "--yes"],
        ["rebuild"],
    ]
    for command in commands + [["sql", "SELECT 1"]] * change.startswith("meta"):
        assert run_command([*command, "--out", str(out)]) == 2
        assert "Upgrade reportgen" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


@pytest.mark.slow
def test_a_reading_connection_neither_blocks_a_run_nor_sees_it(out, tmp_path):
    script = """import duckdb
c = duckdb.connect("warehouse.duckdb", read_only=True)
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
