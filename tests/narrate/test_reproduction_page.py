import re
from types import SimpleNamespace

import duckdb
import pytest

from reportgen.narrate.page import environment
from reportgen.narrate.reproduction_page import CORRELATIONS, ReproductionPage
from reportgen.warehouse.connection import fetch


def rendered(published, spearman, pearson):
    connection = duckdb.connect()
    connection.execute(
        f"""CREATE TABLE pairs AS SELECT 'PBIL' AS algorithm, 'trap5' AS problem, 'bits' AS paper;
        CREATE TABLE published AS SELECT *, 'correlations' AS source, 'local_vs_step_angle' AS measure,
          {published}::DOUBLE AS value FROM pairs;
        CREATE TABLE correlations AS SELECT algorithm, problem, measure AS features,
          {spearman}::DOUBLE AS spearman, {pearson}::DOUBLE AS pearson FROM published"""
    )
    report = SimpleNamespace(
        rows=lambda sql: fetch(connection, sql) if sql.startswith(CORRELATIONS) else [],
        pairs={},
        notation=print,
        pair_path=lambda *names: "pair.md",
        label=lambda *names: "PBIL on trap5",
    )
    return environment().get_template("reproduction.md.j2").render(page=ReproductionPage(report))


@pytest.mark.parametrize(
    ("figures", "is_reversed", "is_linear"),
    [((-0.8, 0.45, 0.6), True, False), ((0.95, 0.3, 0.98), False, True), ((0.9, 0.3, 0.3), False, False)],
)
def test_a_difference_is_in_the_open_with_no_cause_that_does_not_fit(figures, is_reversed, is_linear):
    text = re.sub(r"(?s)<details.*?</details>", "", rendered(*figures))
    assert f"**{figures[1]:.2f} ≠**" in text and "0 of 1 case" in text and "nois" not in text
    assert ("our sign is the reverse" in text, "Pearson's coefficient is within" in text) == (
        is_reversed,
        is_linear,
    )
