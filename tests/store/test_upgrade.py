import json
import os
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pytest
from kills import contents
from reportgen.flows.cli import run_command
from support import blemishes, page_text, query, run_here, unpack_fixture, write_study
from toy_release import Release

import reportgen
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.pipeline.renewal import renew
from reportgen.pipeline.upgrade import upgraded
from reportgen.store.folder import FORMAT_VERSION, Folder
from reportgen.topics.registry import PAIR_TOPICS
from reportgen.warehouse.connection import fetch, open_warehouse

STUDY = (
    'runs = 6\ngenerations = 8\npopulation = 10\n[[algorithms]]\nkind = "de"\n[[problems]]\nname = "own"\n'
)
STUDY += (
    'objective = "own.py:cost"\nvectorised = true\nvariables = { a = [-1, 2], b = [-1, 2], c = [-1, 2] }\n'
)
SOURCE = "def cost(x): return x ** 2 @ [50, 1, 1]"
ABOUT_THE_FOLDER = ("meta", "changes", "published", "highlights", "manifests", "topic_versions", "opening")
ANALYSED_AGAIN = (".findings", *(f".{name}." for t in PAIR_TOPICS if t.version > 1 for name in t.schema))
RETIRED_FINDINGS = ("influence", "trial_progress")
# Importance draws other orders than in format 2, which moves its estimates where the objective is at hand.
SAMPLED_AGAIN = {"importance": ("F10-d3", "trap5-n10"), "effects": ("F10-d3", "trap5-n10")}
SAMPLED_AGAIN["landscape"] = ("F10-d3",)  # it is drawn over the two most important variables


def stored_numbers(out, columns):
    """The results that the fixture's release stored, in its own columns."""
    listed = {
        name: ", ".join(json.dumps(c) for c in names if c not in ("listed", "extra_evaluations", "influence"))
        for name, names in columns.items()
        if name not in ABOUT_THE_FOLDER
    }
    with open_warehouse(Folder(out).warehouse) as connection:
        return {
            name: fetch(connection, f"SELECT {text} FROM {name} WHERE problem != 'own' ORDER BY ALL")
            for name, text in listed.items()
        }


def comparable(tables):
    """Without what later methods have replaced. A pair whose estimates have moved must still have some."""
    kept = dict(tables)
    for name in SAMPLED_AGAIN.keys() & tables.keys():
        kept[name] = [row for row in tables[name] if row["problem"] not in SAMPLED_AGAIN[name]]
        kept[f"pairs in {name}"] = sorted({(row["algorithm"], row["problem"]) for row in tables[name]})
    if "next_space" in tables:  # it comes from another method than in format 2, for the same variables
        kept["next_space"] = [(r["algorithm"], r["problem"], r["variable"]) for r in tables["next_space"]]
    if "targets" in tables:  # now from exact hit times, up to the same budgets
        by_budget = sorted(tables["targets"], key=lambda row: row["evaluations"])
        kept["targets"] = {(row["algorithm"], row["problem"]): row["evaluations"] for row in by_budget}
    findings = (
        row | {"position": None}
        for row in tables["findings"]
        if row["topic"] not in RETIRED_FINDINGS and row["problem"] not in SAMPLED_AGAIN.get(row["topic"], ())
    )
    kept["findings"] = sorted(findings, key=lambda row: (row["algorithm"], row["problem"], row["topic"]))
    return kept


def assert_kept(old, new, place="", is_single=False):
    """Facts may gain and lose keys, and findings and their order may be added to; nothing may change."""
    if place == ".findings.facts.peak" and new is None:
        return  # a corrected result: a lone spike is no peak
    if isinstance(old, dict):
        for key, value in old.items():
            if ".facts" in place and key not in new:
                continue  # no sentence uses it any more
            assert_kept(value, new[key], f"{place}.{key}", is_single or old.get("problem") == "F10-d3")
    elif isinstance(old, list):
        if place in (".findings", ".problem_findings"):
            new = [row for row in new if row["topic"] in {found["topic"] for found in old}]
        if place == ".landscape":  # the best solution has been added after the others
            places = {(row["algorithm"], row["problem"], row["position"]) for row in old}
            new = [row for row in new if (row["algorithm"], row["problem"], row["position"]) in places]
        assert new is not None and len(old) == len(new), place
        for before, after in zip(old, new, strict=True):
            assert_kept(before, after, place, is_single)
    elif place.startswith(".shared_paths") and isinstance(old, float):
        assert new == pytest.approx(old, abs=1e-9)  # worked out again, by this machine's linear algebra
    elif is_single and isinstance(old, float) and not place.startswith((".solutions", ".runs")):
        assert new == pytest.approx(old, rel=1e-4, abs=1e-5), place  # its objective is in single precision
    elif place == ".loadings.probe" and isinstance(old, float):
        # The SVR stops within 1e-3 of its optimum, at a point that its input's last digits decide.
        assert new == pytest.approx(old, abs=1e-5)
    elif place in (".effects.low", ".effects.high") and isinstance(old, float):
        # Draws from a singular covariance: the fixture's own release misses them by 1e-7 on other processors.
        assert new == pytest.approx(old, rel=1e-6, abs=1e-6), place
    elif place.startswith(ANALYSED_AGAIN) and isinstance(old, float):
        assert new == pytest.approx(old, rel=1e-6, abs=1e-7), place  # a model's fit magnifies last digits
    else:
        assert old == new, place


@pytest.fixture(params=[1, 2])
def fixture(request, tmp_path):
    """The folder, and a check that it still holds all that it did."""
    out = unpack_fixture(request.param, tmp_path / "run=7")
    (out.parent / "format").write_text(str(request.param))
    held = json.loads((out.parent / "contents.json").read_text())
    columns = {name: names for name, (names, _) in held.items()}
    before = stored_numbers(out, columns)
    assert {name: len(rows) for name, rows in before.items()} == {name: held[name][1] for name in before}
    assert len({row["run"] for row in before["solutions"]}) == 10
    return out, lambda: assert_kept(comparable(before), comparable(stored_numbers(out, columns)))


def headline(out):
    """What the summary says of the fixture's results."""
    said = {
        1: "On log, the lowest cost is **0.002433**",
        2: "**No algorithm did clearly best** over 2 problems",
    }
    return said[format_of(out)]


def format_of(out):
    return int((out.parent / "format").read_text())


def snapshot(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_commands_that_only_read_work_on_an_old_folder_and_leave_it_alone(fixture, tmp_path, capsys):
    out, before = fixture[0], snapshot(fixture[0])
    export = ["export", "--to", str(tmp_path / "export"), "--figures", "none"]
    for command in (["sql", "FROM runs"], export, ["prune"], ["summary"]):
        assert run_command([*command, "--out", str(out)]) == 0
    assert headline(out) in capsys.readouterr().out
    with open_report(Folder(out)) as report:
        result, why, *_ = PairPage(report, ("optimiser", "log")).answer.plain()
    assert re.search("The lowest cost (found )?is 0.002", result) and "width" in why
    table = {1: "settling.csv", 2: "best_trials.csv"}[format_of(out)]
    assert "width" in (tmp_path / "export" / "pairs" / "log" / "optimiser" / table).read_text()
    assert snapshot(out) == before


def test_an_old_folder_is_upgraded_whole_and_can_be_added_to(fixture, tmp_path):
    out, check = fixture
    (made,) = query(out, "SELECT made_at FROM meta")
    assert run_command(["site", "--out", str(out)]) == 0
    check()
    assert query(out, "SELECT format_version, made_at FROM meta") == [
        {"format_version": FORMAT_VERSION, **made}
    ]
    assert "width mattered" in page_text(out / "site" / "pairs" / "log" / "optimiser.html")
    run_here(write_study(tmp_path / "new", STUDY, own=SOURCE), out)
    check()
    assert blemishes(out / "site") == []
    (out / "warehouse.duckdb").unlink()
    assert run_command(["rebuild", "--out", str(out)]) == 0
    check()


@pytest.mark.slow
def test_an_old_folder_loses_nothing_without_torch_and_is_not_run_again_with_it(
    fixture, tmp_path, monkeypatch
):
    """Its F10 has three dimensions, so it is not among the shipped instances."""
    out, check = fixture
    with monkeypatch.context() as patch:
        patch.setattr("reportgen.problems.bbob_instances.find_spec", lambda name: None)
        with upgraded(Folder(out), print):
            check()
    assert query(out, "FROM topic_versions WHERE problem = 'F10-d3' AND state = 'kept'")
    (made,) = query(out, "SELECT DISTINCT study FROM pairs WHERE suite = 'bbobtorch'")
    suites = made["study"].partition('[[problems]]\nname = "beam"')[0]
    monkeypatch.setattr("reportgen.pipeline.update.build_site", lambda *_, **__: [])
    optimised, _, _ = run_here(write_study(tmp_path, suites), out)
    assert not any(optimised.values())
    assert not query(out, "FROM topic_versions WHERE problem = 'F10-d3' AND state != 'done'")
    check()


@pytest.mark.slow
def test_a_new_topic_reaches_every_pair_of_an_old_folder(fixture, tmp_path):
    (out, check), release = fixture, Release(tmp_path / "release").add_toy_topic()
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute("CREATE TABLE tally AS SELECT 42 AS answer")
    assert headline(out) in release.cli("summary", "--out", out).stdout
    assert "yours is called my_tally" in release.cli("site", "--out", out).stderr
    check()
    assert query(out, "FROM my_tally") == [{"answer": 42}]
    tally = query(out, "FROM tally ORDER BY ALL")
    counted = "SELECT algorithm, problem, run, count(*) AS solutions FROM solutions GROUP BY ALL ORDER BY ALL"
    assert tally == query(out, counted)
    for page, names in (("log/optimiser", ("optimiser", "log")), ("f10-d3/de", ("DE", "F10-d3"))):
        path = out / "site" / "pairs" / f"{page}.html"
        rows = [
            [row["run"], row["solutions"]] for row in tally if (row["algorithm"], row["problem"]) == names
        ]
        assert f"The runs hold {sum(size for _, size in rows):,} solutions." in page_text(path)
        assert (
            'data-figure="tally"' in path.read_text()
            and json.dumps(rows).replace(" ", "") in path.read_text()
        )


@pytest.mark.slow
def test_a_new_method_renews_what_it_can_and_marks_what_needs_the_objective(tmp_path):
    out, study = tmp_path / "out", write_study(tmp_path, STUDY, own=SOURCE)
    run_here(study, out)
    x = np.random.default_rng(0).normal(size=(12, 8, 3)) * np.linspace(2, 0.1, 12)[:, None, None]
    reportgen.explain(x, x**2 @ [50, 1, 1], problem="log", maximise=False, out=out)
    release = Release(tmp_path / "release").add_toy_topic()
    version = query(out, "SELECT DISTINCT version FROM topic_versions WHERE topic = 'credit'")[0]["version"]
    release.edit("topics/attribution/credit/__init__.py", f"version={version}", f"version={version + 1}")
    release.edit("topics/attribution/credit/verdict.py", "FEW_RECOVERED = 0.75", "FEW_RECOVERED = 2.0")

    def states():
        rows = query(
            out,
            """SELECT problem, verdict, method, list(state ORDER BY topic) AS states FROM verdicts
            JOIN topic_versions USING (algorithm, problem)
            WHERE threshold - from_threshold = 1 AND topic IN ('credit', 'path', 'toy') GROUP BY ALL""",
        )
        return {row["problem"]: (row["verdict"], row["method"], *row["states"]) for row in rows}

    assert "need its objective. Run its study" in release.cli("site", "--out", out).stderr
    assert states() == {
        "log": ("spread", "surrogate", "done", "done", "done"),
        "own": ("few", "objective", "kept", "done", "without_objective"),
    }
    assert "come from an earlier method" in page_text(out / "site" / "pairs" / "own" / "de.html")
    assert release.cli("site", "--out", out).stderr == ""
    assert release.run_here(study, out).strip() == "{('DE', 'own'): 0}"
    assert states()["own"] == ("spread", "objective", "done", "done", "done")
    assert "earlier method" not in page_text(out / "site" / "pairs" / "own" / "de.html")


@pytest.mark.slow
def test_a_new_topic_that_spends_evaluations_changes_no_other_and_keeps_the_cap(tmp_path):
    study = write_study(tmp_path, f"extra_evaluations = 700\n{STUDY}", own=SOURCE)
    run_here(study, tmp_path / "old")
    Release(tmp_path / "release").add_toy_topic().run_here(study, tmp_path / "new")
    old, new = contents(tmp_path / "old"), contents(tmp_path / "new")
    assert {name for name in old if old[name] != new[name]} == {
        "pairs",
        "findings",
        "topic_versions",
    }
    spent = [query(tmp_path / name, "FROM pairs")[0]["extra_evaluations"] for name in ("old", "new")]
    assert spent[0] + 1 == spent[1] <= 700


@pytest.mark.slow
def test_an_upgrade_stopped_at_any_step_leaves_a_folder_that_opens(tmp_path, monkeypatch):
    """A copy is taken before each rename and removal, which is what a kill at that instant would leave."""
    out, copies, analyses = unpack_fixture(1, tmp_path / "fixture"), [], {}

    def renew_once(old, *arguments):
        """The same stored pair always gives the same results, and dozens of copies hold it."""
        if old.manifest.digest not in analyses:
            analyses[old.manifest.digest] = renew(old, *arguments)
        return analyses[old.manifest.digest]

    monkeypatch.setattr("reportgen.pipeline.upgrade.renew", renew_once)

    def watched(function):
        def call(path, *arguments, **options):
            if Path(path).is_relative_to(out) and Path(path).exists():
                copies.append(shutil.copytree(out, tmp_path / str(len(copies))))
            return function(path, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(os, name, watched(getattr(os, name)))
        with upgraded(Folder(out), print):
            pass
    assert len(copies) >= 10
    counted = "SELECT count(*) FROM solutions"
    solutions, tables = query(out, counted), contents(out)
    for copy in copies:
        assert query(copy, counted) == solutions
        with upgraded(Folder(copy), print):
            assert contents(copy) == tables
        shutil.rmtree(copy)
