"""The four lines that open a page."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import query, run_here, write_study

import reportgen
from reportgen.narrate.pages import answering_page, summary_of
from reportgen.pipeline.reading import open_report
from reportgen.present.precision import _to_tell
from reportgen.store.folder import Folder

LABELS = ["Result", "Why", "How sure", "Next"]


@pytest.fixture(autouse=True)
def no_site(monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.refresh_site", lambda *given: False)


def lines(sentences):
    assert len(" ".join(sentences).split()) <= 80
    found = dict(line.split(": ", 1) for line in sentences)
    assert list(found) == LABELS and all(found.values())
    return SimpleNamespace(
        result=found["Result"], why=found["Why"], sure=found["How sure"], next=found["Next"]
    )


def random_table(names, rows=80):
    x = np.random.default_rng(0).random((rows, len(names)))
    return pd.DataFrame(x, columns=names).assign(loss=((x[:, :3] - 0.4) ** 2).sum(axis=1))


def test_a_design_gives_its_best_and_its_reason_and_no_story_of_a_search(tmp_path):
    table = random_table(["rate", "idle"]).assign(loss=lambda t: (t.rate - 0.4) ** 2 + 1)
    result = reportgen.explain(table, out=tmp_path)
    said = lines(result.sentences())
    assert f"at trial {table.loss.argmin() + 1} (80 trials in all)" in said.result
    assert said.why.startswith("rate mattered most") and "idle" not in said.why
    assert not {"improving", "converged", "longer"} & set(str(result).replace(".", "").split())
    assert query(tmp_path, "SELECT data, direction_known FROM pairs") == [
        {"data": "design", "direction_known": True}
    ]
    told = query(tmp_path, "FROM opening o LEFT JOIN findings f ON finding = f.position ORDER BY o.position")
    assert [*dict.fromkeys(row["line"] for row in told)] == ["result", "why", "sure", "next"]
    assert [row["topic"] for row in told if row["line"] == "why"][:1] == ["importance"]
    with open_report(Folder(tmp_path)) as report:
        assert all(line in summary_of(report).replace("**", "") for line in result.sentences()[:1])


def test_long_names_are_listed_more_briefly():
    names = [f"the setting on dial {n} of the second control panel by the door" for n in "abcde"]
    assert "the setting on dial" in lines(reportgen.explain(random_table(names)).sentences()).why


def test_an_assumed_direction_is_the_doubt_and_the_next_step():
    table = random_table(["a", "b", "c"]).rename(columns={"loss": "fitness"})
    said = lines(reportgen.explain(table).sentences())
    assert "not known" in said.sure and f"trial {table.fitness.argmax() + 1}" in said.result
    assert "--maximise" in said.next


def test_runs_that_split_into_two_large_groups_are_both_named():
    generator = np.random.default_rng(0)
    ends = np.array([[-2.0, -2]] * 6 + [[2.0, 2]] * 4)[:, None, None]
    x = ends + generator.normal(size=(10, 30, 12, 2)) * 0.7 ** np.arange(30)[:, None, None]
    cost = np.minimum(((x + 2) ** 2).sum(axis=-1) + 1, ((x - 2) ** 2).sum(axis=-1) + 3)
    said = lines(reportgen.explain(x, cost, maximise=False).sentences())
    assert "The runs split: 6 ended near 1.001, and 4 near 3.001" in said.result
    assert said.sure.startswith("6 of 10 runs came within")


def test_many_instances_of_a_function_get_one_answer():
    tables = (
        random_table(["a", "b"], 30).assign(instance=n, loss=lambda t, n=n: t.a**2 + n) for n in range(5)
    )
    result = reportgen.explain(pd.concat(tables))
    said = lines(str(result).splitlines())
    assert len(result.pairs) == 5 and said.result.startswith("Over 5 instances")
    assert said.why == "a mattered on 5 of the 5 instances."


def test_a_problems_answer_gives_the_best_design_of_all_its_algorithms(tmp_path):
    study = "runs = 5\ngenerations = 12\npopulation = 8\nextra_evaluations = 0\n"
    study += '[[algorithms]]\nkind = "de"\n[[algorithms]]\nkind = "pso"\n[[problems]]\nname = "bowl"\n'
    study += 'objective = "own.py:cost"\nvariables = { a = { bounds = [-1, 2], unit = "mm" }, b = [-1, 2] }\n'
    run_here(write_study(tmp_path, study, own="def cost(x): return 5 + x @ x"), tmp_path / "out")
    (best,) = query(tmp_path / "out", "FROM runs ORDER BY best_fitness LIMIT 1")
    with open_report(Folder(tmp_path / "out")) as report:
        page = answering_page(report)
        printed = float(lines(page.answer.plain()).result.split()[5].rstrip("."))
        assert 0 <= printed - best["best_fitness"] < 1e-3
        assert page.best_settings.rows[0][1].endswith(" mm")
        assert list(json.loads(page.best_settings.json).values()) == pytest.approx(best["best_x"], abs=1e-3)


@pytest.mark.parametrize(
    ("values", "digits"),
    [
        ([12.2, 13.0], 4),
        ([1.724852, 1.724855, 1.74], 7),
        ([0.86241, 0.86252], 4),
        ([1e6, 1e6 + 2], 7),
        ([], 4),
    ],
)
def test_there_are_enough_digits_to_tell_rivals_apart(values, digits):
    assert _to_tell(values, 7) == digits
    assert len({f"{value:.{digits}g}" for value in values}) == len(values)
