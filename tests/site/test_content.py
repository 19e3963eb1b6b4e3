import html
import json
import re

import altair
import pytest
from site_links import dangling
from support import blemishes, cli, page_text

from reportgen.narrate.pages import all_pages
from reportgen.present.report import Report
from reportgen.present.style import FOR_A_COLUMN
from reportgen.warehouse.connection import fetch, open_warehouse

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


def test_every_query_on_the_site_gives_its_charts_data(report):
    checked = 0
    with open_warehouse(report / "warehouse.duckdb") as connection:
        for path in (report / "site").rglob("*.html"):
            source = path.read_text(encoding="utf-8")
            queries = [
                html.unescape(sql) for sql in re.findall(r'<code class="rg-sql">(.*?)</code>', source, re.S)
            ]
            data = re.search(r'id="rg-figures">(.*?)</script>', source, re.S)
            results = [[list(row) for row in connection.execute(sql).fetchall()] for sql in queries]
            assert all(results)
            for name, sql in zip(re.findall(r'data-figure="(\w+)"', source), queries, strict=False):
                figure, rows = json.loads(data[1])[name], fetch(connection, sql)
                shown = [dict(zip(figure["columns"], row, strict=True)) for row in figure["rows"]]
                if "card" in figure["columns"]:  # which stands for the solution
                    assert [row.pop("card") is None for row in shown] == [r.pop("x") is None for r in rows]
                assert shown == rows
            checked += len(queries)
    assert checked > 100


def test_every_kind_of_chart_is_valid_vega_lite(report):
    with open_warehouse(report / "warehouse.duckdb") as connection:
        figures = {
            (page.template, name): f
            for page in all_pages(Report(connection))
            for name, f in page.figures().items()
        }
    assert len(figures) >= 18
    for figure in figures.values():
        chart = altair.Chart.from_dict(figure.standalone() | {"datasets": {"rows": figure.rows[:2]}})
        title = chart.to_dict().get("title")
        if figure.spec.get("usermeta") == FOR_A_COLUMN:  # a paper's caption takes its place
            assert title is None
        else:
            assert (" ".join(title["text"]), title["subtitle"]) == (figure.title, figure.subject)


def test_no_link_dangles(report):
    assert dangling(report / "site") == []


def test_no_sentence_is_broken(report):
    assert [line for line in blemishes(report / "site") if "{: id=y}" not in line] == []


def test_no_two_paragraphs_of_a_pair_differ_only_in_their_numbers(report):
    for path in (report / "site" / "pairs").rglob("*.html"):
        shapes = [re.sub(r"[\d.,%−–]+", "#", line) for line in page_text(path).splitlines() if len(line) > 90]
        assert len(shapes) == len(set(shapes)), path


def test_names_that_slug_alike_keep_their_own_pages(report):
    titles = {
        page_text(path).strip().split("\n")[0].strip()
        for path in (report / "site" / "pairs" / "f3").iterdir()
    }
    assert titles == {"GA on F3", "Ga on F3"}


def test_the_reproduction_page_holds_only_pairs_with_the_papers_settings(report):
    text = page_text(report / "site" / "reproduction.html")
    assert re.search(r"GA on F3 0\.01 0\.0\d", text) and "GA-tour5 on trap5 33 /" in text
    assert "Ga on F3" not in text and "this report 10" in text


@pytest.mark.parametrize(
    ("figures", "magic", "tables", "name", "words"),
    [
        ("pdf", b"%PDF", "latex", "settling.tex", r"\{\{7{*}7\}\} &"),
        ("svg", b"<svg", "csv", "settling.csv", ",'=1+1,"),
    ],
)
def test_export(report, tmp_path, figures, magic, tables, name, words):
    chosen = ["--problem", "<i>odd</i> | name", "--algorithm", "GA"]
    assert (
        cli(
            "export", "--out", report, "--to", tmp_path, "--figures", figures, "--tables", tables, *chosen
        ).returncode
        == 0
    )
    folder = tmp_path / "pairs" / "i-odd-i-name" / "ga"
    assert (folder / f"credit.{figures}").read_bytes().startswith(magic)
    assert words in (folder / name).read_text(encoding="utf-8")
