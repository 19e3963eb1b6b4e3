"""No exception's text, source line, address or path reaches the site or the summary."""

import html
import json

import duckdb
import pytest
from reportgen.flows.cli import run_command
from support import cli, page_text, unpack_fixture, write_study

from reportgen.core.privacy import kind_of_error, without_places

SECRETS = ("hunter2", "alice", "db.internal", "raise Conn")
STUDY = """
runs = 1
generations = 3
population = 6
# The data came from postgres://alice:hunter2@db.internal/loads and lie in /home/alice/loads.
[[algorithms]]
kind = "de"
[[problems]]
name = "good"
objective = "FOLDER/own.py:good"
variables = { a = [0, 1], b = [0, 1] }
[[problems]]
name = "bad"
objective = "own.py:bad"
variables = { a = [0, 1], b = [0, 1] }
[[recorded]]
path = "FOLDER/empty.csv"
"""
OWN = """
def good(x):
    return float(x @ x)

def bad(x):
    raise ConnectionError("postgres://alice:hunter2@db.internal refused")
"""
LOG = "a,b,loss\n" + "".join(f"{n % 5},{n % 7},{n % 5 + n % 3}\n" for n in range(20))


def leaks(out, summary):
    texts = {"summary": summary} | {
        path.name: path.read_text(encoding="utf-8")
        for path in (out / "site").rglob("*")
        if path.suffix in (".html", ".json", ".xml") or path.name.startswith("search_index")
    }
    return [(name, word) for name, text in texts.items() for word in SECRETS if word in html.unescape(text)]


@pytest.mark.slow
def test_a_failed_pair_is_told_by_its_kind_of_error(tmp_path):
    folder, out = tmp_path / "alice", tmp_path / "out"
    study = write_study(folder, STUDY.replace("FOLDER", folder.as_posix()), own=OWN)
    (folder / "empty.csv").write_text("hunter2\n")
    done = cli("run", study, "--out", out)
    assert done.returncode == 2 and "hunter2@db.internal" in done.stderr
    assert "hunter2@db.internal" in (out / ".reportgen" / "errors.log").read_text()
    summary = cli("summary", "--out", out).stdout
    for text in (summary.replace("**", ""), page_text(out / "site" / "index.html")):
        assert "DE on bad failed: the objective raised ConnectionError." in text
    assert not leaks(out, summary)


def test_a_logs_folders_are_not_published(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "alice").mkdir()
    (tmp_path / "alice" / "runs.csv").write_text(LOG + "# a remark\n1,2")
    assert run_command(["explain", "alice/runs.csv", "--out=alice/out"]) == 0
    capsys.readouterr()
    run_command(["summary", "--out", "alice/out"])
    assert not leaks(tmp_path / "alice" / "out", capsys.readouterr().out)


@pytest.mark.slow
def test_a_message_that_an_earlier_release_stored_is_withheld(tmp_path, capsys):
    out = unpack_fixture(2, tmp_path)
    row = ["DE", "bad", "own.py, line 6: the objective failed: KeyError: hunter2\n    raise ConnectionError"]
    heading = out / "trajectories" / "report.json"
    heading.write_text(json.dumps(json.loads(heading.read_text()) | {"failures": [row]}))
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute("INSERT INTO failures VALUES (?, ?, ?)", row)
    run_command(["summary", "--out", str(out)])
    summary = capsys.readouterr().out
    assert "the objective raised KeyError" in summary
    run_command(["site", "--out", str(out)])
    assert "the objective raised KeyError" in page_text(out / "site" / "index.html")
    assert not leaks(out, summary)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('path = "/home/alice/my logs/a.csv"', 'path = "a.csv"'),
        ("path = 'C:\\Users\\alice\\a.csv'", "path = 'a.csv'"),
        ('path = "\\\\\\\\server\\\\alice\\\\logs"', 'path = "logs"'),
        ('paths = ["~/alice/a.csv", "../../alice/logs/"]', 'paths = ["a.csv", "logs/"]'),
        ("--objective=/home/alice/f.py:f --out /tmp/alice/out", "--objective=f.py:f --out out"),
        ('url = "https://alice:hunter2@db.internal/x?key=1"', 'url = "(address)"'),
        ('unit = "m/s" # a / b, DE/rand/1/bin, metrics/loss', None),
    ],
)
def test_paths_and_addresses_are_left_out(text, shown):
    assert without_places(text) == (shown or text)


def test_a_kind_of_error_repeats_nothing_of_the_message():
    for message in ("hunter2", "x.py: the objective failed: OSError: hunter2", "hunter2 cannot be imported"):
        kind = kind_of_error(message)
        assert "hunter2" not in kind and kind_of_error(kind) == kind
