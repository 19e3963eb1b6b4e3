"""We delete only what we wrote, and name what we have lost."""

import dataclasses
import shutil
import subprocess
import sys

import duckdb
import pytest
from kills import contents
from reportgen.flows.cli import run_command
from support import page_text, query, run_here, write_study

from reportgen.pipeline import rebuild, update
from reportgen.pipeline.publishing import publish
from reportgen.store import sharing
from reportgen.store.experiments import Shelf
from reportgen.store.folder import SITE_LIST, SITE_STAMP, Folder
from reportgen.store.manifest import read_manifests
from reportgen.store.site_files import install_site
from reportgen.topics.advice.changes.findings import Change
from reportgen.warehouse.draft import drafting

pytestmark = pytest.mark.xdist_group("keeping")
STUDY = """runs = 3\ngenerations = 5\npopulation = 8\n[[algorithms]]\nkind = "pbil"
[[problems]]\nsuite = "bits"\nfunctions = ["onemax"]\nlength = 4\n"""
OWN_WORK = """
CREATE SCHEMA lab; CREATE TYPE mood AS ENUM ('good', 'bad'); CREATE SEQUENCE ids START 5;
CREATE TABLE lab.runs (id INT PRIMARY KEY DEFAULT nextval('ids'), problem VARCHAR, m mood, twice AS (id * 2));
INSERT INTO lab.runs (problem, m) VALUES ('p', 'good'), ('q', 'bad');
CREATE TABLE lab.notes (id INT REFERENCES lab.runs (id), problem INT); INSERT INTO lab.notes VALUES (6, 1);
CREATE INDEX by_id ON lab.notes (id); COMMENT ON TABLE lab.notes IS 'Mine';
CREATE MACRO plus(a, b := 2) AS a + b; CREATE MACRO ours() AS TABLE FROM main.runs;
CREATE VIEW a_view AS SELECT plus(twice) AS n FROM lab.runs; CREATE VIEW lab.seen AS FROM a_view;
ALTER TABLE main.runs ADD COLUMN remark VARCHAR; UPDATE main.runs SET remark = 'odd' WHERE run = 1;
"""


def command(out, *words):
    return run_command([*map(str, words), "--out", str(out)])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A study's pair with experiments, and an imported one."""
    home = tmp_path_factory.mktemp("keeping")
    out, study = home / "out", write_study(home, STUDY)
    (home / "log.csv").write_text(
        "a,loss\n" + "".join(f"{n % 7},{(n % 7 - 3) ** 2 + 1 / n}\n" for n in range(1, 13))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(update, "build_site", lambda *arguments, **named: None)
        run_here(study, out)
        (manifest,) = read_manifests(Folder(out)).values()
        shelf = Shelf.beside(Folder(out), manifest.directory)
        change = Change("longer", "Run longer", {"kind": "pbil"}, "no_difference", "race", 1, 3.0, 3.0)
        trial = {"change": "Run longer", "stage": "heat", "run": 0, "best_fitness": 3.0, "evaluations": 80}
        shelf.write("advice", {"budget": 100, "changes": [dataclasses.asdict(change)], "runs": [trial]})
        bias = {"towards": "none", "central_share": 0.5, "lower_share": 0.5, "p": 1.0, "runs": 9}
        shelf.write("bias", bias | {"shares": [0.1] * 10})
        run_here(study, out)
        assert command(out, "explain", home / "log.csv", "--minimise") == 0
    assert len(query(out, "FROM advice_runs, bias")) == 1
    return out


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made, tmp_path / "out")


@pytest.fixture
def no_site(monkeypatch):
    for module in (update, rebuild):
        monkeypatch.setattr(module, "build_site", lambda *arguments, **named: None)


def execute(out, sql):
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        return connection.execute(sql).fetchall()


def spoil_table(out, name):
    (row,) = query(out, f"SELECT max(block_id) AS block FROM pragma_storage_info('{name}')")
    with (out / "warehouse.duckdb").open("rb+") as file:
        file.seek(3 * 4096 + row["block"] * 262_144 + 1000)
        file.write(b"x" * 64)


@pytest.mark.parametrize("event", ["run", "rebuild", "damage"])
def test_all_that_a_user_made_in_the_warehouse_stays(out, tmp_path, event, request, capsys):
    execute(out, OWN_WORK + "CREATE TABLE big AS SELECT hash(range) AS n FROM range(100000)")
    if event == "run":
        run_here(write_study(tmp_path, STUDY.replace("runs = 3", "runs = 4")), out)
    else:
        request.getfixturevalue("no_site")
        if event == "damage":
            spoil_table(out, "big")
        assert command(out, "rebuild") == (event == "damage")
        assert ("your main.big" in capsys.readouterr().err) == (event == "damage")
    assert execute(out, "FROM lab.seen ORDER BY n") == [(12,), (14,)]
    assert execute(out, "SELECT run, remark FROM ours() WHERE remark NOTNULL") == [(1, "odd")]
    assert execute(out, "INSERT INTO lab.runs (m) VALUES ('bad'::mood) RETURNING id") == [(7,)]
    assert execute(out, "FROM lab.notes") == [(6, 1)]
    assert execute(out, "SELECT index_name FROM duckdb_indexes()") == [("by_id",)]
    assert execute(out, "SELECT comment FROM duckdb_tables() WHERE table_name = 'notes'") == [("Mine",)]
    with pytest.raises(duckdb.ConstraintException):
        execute(out, "INSERT INTO lab.notes VALUES (99, 1)")


def test_rebuild_undoes_edits_to_our_rows_and_overwrites_no_backup(made, out, no_site):
    old = []
    for edit in ("DELETE FROM pairs", "UPDATE runs SET problem = 'other'"):
        execute(out, edit)
        old.append((out / "warehouse.duckdb").read_bytes())
        assert command(out, "rebuild") == 0
        assert contents(out) == contents(made)
    assert [(out / f"warehouse-before-rebuild{end}.duckdb").read_bytes() for end in ("", "-2")] == old


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def read(root):
    return {p.relative_to(root).as_posix(): p.read_text() for p in root.rglob("*") if p.is_file()}


def test_a_users_files_stay_anywhere_in_the_folder(out, no_site):
    home = next(out.glob("trajectories/*/*")).relative_to(out)
    names = ("experiments/run1/model.ckpt.partial", f"{home}/a.partial", f"{home}/results-mine.zip")
    mine = dict.fromkeys((*names, ".reportgen/errors.log"), "mine")
    write(out, mine | {(left := f"{home}/{'0' * 32}.partial"): "ours"})
    assert command(out, "rebuild") == 0
    assert {name: (out / name).read_text() for name in mine} == mine and not (out / left).exists()


@pytest.mark.parametrize("has_list", [True, False])
def test_a_users_files_stay_in_the_site_while_our_stale_pages_go(out, has_list):
    site = out / "site"
    mine = dict.fromkeys(
        (".git/HEAD", "CNAME", "about.html", "assets/logo.svg", "pairs/log/mine.html"), "mine"
    )
    write(site, {".git/HEAD": "mine"})
    assert command(out, "site") == 0
    write(site, mine)
    if not has_list:
        (site / SITE_LIST).unlink()
    assert command(out, "prune", "--pair", "optimiser", "log", "--yes") == 0
    assert {name: (site / name).read_text() for name in mine} == mine
    assert [path.name for path in site.glob("pairs/log/*")] == ["mine.html"]
    assert not (site / "problems" / "log.html").exists() and not list(out.glob("set-aside*"))
    assert Folder(out).site_revision() == query(out, "FROM meta")[0]["revision"]


def install(folder, files):
    with folder.writing():
        write(folder.scratch / "new", files | {SITE_STAMP: "stamp"})
        return install_site(folder.scratch / "new", folder)


def test_what_stands_in_the_way_of_a_page_is_set_aside(tmp_path):
    folder = Folder(tmp_path)
    install(folder, {"index.html": "1", "stale/a.html": "1", "edited.html": "1"})
    write(folder.site, {"index.html": "mine", "edited.html": "mine", "pairs": "mine", "b.html/c": "mine"})
    new = {"index.html": "2", "pairs/a.html": "2", "b.html": "2"}
    assert len(install(folder, new)) == 3
    assert read(tmp_path / "set-aside-from-site") == dict.fromkeys(
        ("index.html", "pairs", "b.html/c"), "mine"
    )
    assert read(folder.site).items() > (new | {"edited.html": "mine"}).items()
    assert not (folder.site / "stale").exists()
    write(folder.site, {"index.html": "again"})
    assert install(folder, new) == [tmp_path / "set-aside-from-site-2" / "index.html"]


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs privileges")
def test_a_site_that_is_a_link_stays_one(tmp_path):
    folder = Folder(tmp_path / "out")
    write(tmp_path, {"www/CNAME": "mine", "out/notes.txt": ""})
    folder.site.symlink_to(tmp_path / "www")
    install(folder, {"index.html": "1", "a.html": "1"})
    install(folder, {"index.html": "2"})
    assert folder.site.is_symlink() and set(read(tmp_path / "www")) == {
        "CNAME",
        "index.html",
        SITE_LIST,
        SITE_STAMP,
    }


def test_a_damaged_trajectory_is_named_by_every_command_until_it_is_restored(made, out, capsys, request):
    (path,) = out.glob("trajectories/log/*/*.parquet")
    whole, name = path.read_bytes(), path.relative_to(out).as_posix()
    path.write_bytes(whole[:-100])
    assert command(out, "rebuild") == 1 and name in capsys.readouterr().err
    assert name in page_text(out / "site" / "index.html")
    request.getfixturevalue("no_site")
    path.write_bytes(whole[:20] + b"x" * 40 + whole[60:])  # which leaves its footer whole
    for words in (["site"], ["explain", made.parent / "log.csv", "--minimise", "--problem", "b"]):
        assert command(out, *words) == 1 and name in capsys.readouterr().err
    (failure,) = run_here(made.parent / "study.toml", out)[2].failures
    assert name in failure.public and str(out) not in failure.public
    assert query(out, "FROM runs WHERE problem = 'log'") == query(made, "FROM runs WHERE problem = 'log'")
    assert len(query(out, "FROM solutions")) == 3 * 5 * 8 + 12
    path.write_bytes(whole)
    assert command(out, "site") == 0 and not query(out, "FROM failures")
    assert len(query(out, "FROM solutions")) == 3 * 5 * 8 + 24


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("experiments/*/*/*.json", "rebuild"),
        ("experiments/*/*/bias.json", "run"),
        ("trajectories/*/*/results-*.zip", "rebuild"),
        ("trajectories/*/*/manifest.json", "site"),
    ],
)
def test_rows_that_only_the_warehouse_holds_are_kept_and_the_loss_is_named(
    made, out, pattern, words, no_site, capsys
):
    for path in (paths := list(out.glob(pattern))):
        path.unlink()
    if words == "run":
        said = str(run_here(made.parent / "study.toml", out)[2].failures)
    else:
        assert command(out, words) == 1
        said = capsys.readouterr().err
    for name in (path.relative_to(out).as_posix() for path in paths):
        assert name in said and name in str(query(out, "FROM failures"))
    (out / "warehouse.duckdb").unlink()
    assert command(out, "rebuild") == 0
    assert contents(out) == contents(made)


def test_experiments_that_nothing_can_replace_stay_named(made, out, no_site, capsys):
    shutil.move(out / "experiments", out / "backup")
    (out / "warehouse.duckdb").unlink()
    assert command(out, "rebuild") == 1 and "missing: experiments/" in capsys.readouterr().err
    assert len(run_here(made.parent / "study.toml", out)[2].failures) == 1
    shutil.move(out / "backup", out / "experiments")
    assert command(out, "site") == 0
    assert contents(out) == contents(made)


def client(out):
    """Another program with the warehouse open for writing, which runs each line that it is sent."""
    script = """import duckdb, sys
with duckdb.connect("warehouse.duckdb") as c:
    c.execute("CREATE TABLE mine AS SELECT 1 AS n")
    print(flush=True)
    for line in sys.stdin:
        c.execute(line)"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", script], cwd=out, text=True, **pipes)
    assert process.stdout.readline() == "\n"
    return process


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(sharing, "PAUSES", ())


def test_a_run_stops_for_a_writer_and_neither_side_loses_anything(out, tmp_path, no_site, impatient, capsys):
    study = write_study(tmp_path, STUDY.replace("runs = 3", "runs = 4"))
    with client(out) as writer:
        with pytest.raises(sharing.InUse, match="open for writing"):
            run_here(study, out)
        assert command(out, "rebuild") == 1 and "Close that connection" in capsys.readouterr().err
        writer.communicate("INSERT INTO mine VALUES (2)\n")
    assert run_here(study, out)[0] == {}
    assert query(out, "FROM mine") == [{"n": 1}, {"n": 2}] and len(query(out, "FROM runs")) == 5


@pytest.mark.parametrize("stays", [True, False])
def test_a_writer_that_comes_while_the_draft_is_written_loses_nothing(out, stays, impatient):
    with pytest.raises(sharing.InUse), Folder(out).writing(), drafting(Folder(out)):
        writer = client(out)
        stays or writer.communicate()
    stays and writer.communicate()
    assert query(out, "FROM mine") == [{"n": 1}]


def test_what_a_killed_writer_left_in_the_log_is_kept(out):
    with client(out) as writer:
        writer.kill()
    assert (out / "warehouse.duckdb.wal").exists()
    with Folder(out).writing():
        publish(Folder(out), print)
    assert query(out, "FROM mine") == [{"n": 1}] and not (out / "warehouse.duckdb.wal").exists()


def test_a_writer_in_this_process_is_not_taken_for_damage(out, capsys):
    with duckdb.connect(out / "warehouse.duckdb"):
        assert command(out, "site") == 1 and "open for writing" in capsys.readouterr().err
