import resource
import subprocess
import sys

import pytest
from kills import contents
from support import ROOT, page_text, query, run_here, write_study

from reportgen.core.errors import InputError
from reportgen.pipeline.prune import prune
from reportgen.store.folder import Folder

SOURCE = "from weights import W\ndef cost(x): return x ** 2 @ W"
PROBLEM = (
    '[[problems]]\nname = "p"\nobjective = "own.py:cost"\nvectorised = true\n'
    "variables = { a = [-1, 2], b = [-1, 2], c = [-1, 2] }\n"
)
DE, GA = ('[[algorithms]]\nkind = "de"\n', '[[algorithms]]\nkind = "ga"\n')


@pytest.fixture
def update(tmp_path):
    def run(runs=6, algorithms=DE, extra="", weights="[99, 1, 1]", out="out"):
        text = f"runs = {runs}\ngenerations = 10\npopulation = 10\n{extra}\n{PROBLEM}{algorithms}"
        return run_here(write_study(tmp_path, text, own=SOURCE, weights=f"W = {weights}"), tmp_path / out)

    return run


def files(tmp_path):
    return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.parquet")}


def test_only_what_is_missing_is_computed(update, tmp_path):
    assert update()[0] == {("DE", "p"): 6}
    first, warehouse = files(tmp_path), (tmp_path / "out" / "warehouse.duckdb").read_bytes()
    optimised, _, outcome = update()
    assert (optimised, outcome.computed, outcome.site_built) == ({}, (), False)
    assert (tmp_path / "out" / "warehouse.duckdb").read_bytes() == warehouse
    assert update(algorithms=DE + GA)[0] == {("GA", "p"): 6}
    assert update(runs=9, algorithms=DE + GA)[0] == {("DE", "p"): 3, ("GA", "p"): 3}
    assert update(runs=4, algorithms=DE + GA, extra="thresholds = [0.5]")[0] == {
        ("DE", "p"): 0,
        ("GA", "p"): 0,
    }
    assert first.items() <= files(tmp_path).items()
    update(runs=4, algorithms=DE + GA, extra="thresholds = [0.5]", out="fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


@pytest.mark.slow
def test_a_changed_objective_is_run_again_and_the_old_runs_are_kept(update, tmp_path):
    update()
    optimised, said, _ = update(weights="[1, 1, 999]")
    assert optimised == {("DE", "p"): 6} and any("stay on disk" in line for line in said)
    said = page_text(tmp_path / "out" / "site" / "index.html")
    assert "changed from “a few variables (a)” to “a few variables (c)”" in said
    assert update()[0] == {("DE", "p"): 0}


@pytest.mark.slow
def test_an_unlisted_pair_stays_until_it_is_pruned(update, tmp_path):
    update(algorithms=DE + GA)
    assert any("no longer lists GA on p" in line for line in update()[1])
    folder = Folder(tmp_path / "out")
    assert prune(folder, [], confirmed=False).pairs == [("GA", "p")] and len(files(tmp_path)) == 2
    prune(folder, [], confirmed=True)
    assert query(folder.root, "SELECT DISTINCT algorithm FROM solutions") == [{"algorithm": "DE"}]
    assert len(files(tmp_path)) == 1 and not (folder.site / "pairs" / "p" / "ga.html").exists()


@pytest.mark.slow
def test_a_damaged_file_is_named_and_made_again(update, tmp_path):
    update()
    expected, ((path, data),) = contents(tmp_path / "out"), files(tmp_path).items()
    path.write_bytes(data[:500] + bytes([data[500] ^ 1]) + data[501:])
    optimised, said, _ = update()
    assert optimised == {("DE", "p"): 6} and any(path.name in line and "damaged" in line for line in said)
    assert contents(tmp_path / "out") == expected


def test_a_second_writer_is_turned_away(update, tmp_path):
    with Folder(tmp_path / "out").writing(), pytest.raises(InputError, match="another reportgen is writing"):
        update()


@pytest.mark.parametrize("name", ["site/index.html", "trajectories/mine.txt", "warehouse.duckdb"])
def test_a_folder_that_we_did_not_make_is_never_cleared(update, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(InputError, match="another --out"):
        update()
    assert [p for p in (tmp_path / "out").rglob("*") if p.is_file()] == [path] and path.read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("limit", [2_000, 300_000])
def test_a_disk_that_fills_leaves_the_last_report_whole(update, tmp_path, limit):
    update()
    before = contents(tmp_path / "out"), Folder(tmp_path / "out").site_revision()
    (tmp_path / "study.toml").write_text(
        (tmp_path / "study.toml").read_text().replace("runs = 6", "runs = 8")
    )
    script = "import pathlib, support; support.run_here('study.toml', pathlib.Path('out').resolve())"
    result = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT / 'tests')!r}); {script}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "File too large" in result.stderr
    assert (contents(tmp_path / "out"), Folder(tmp_path / "out").site_revision()) == before
    assert update(runs=8)[0] == ({("DE", "p"): 2} if limit == 2_000 else {})
    update(runs=8, out="fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")
