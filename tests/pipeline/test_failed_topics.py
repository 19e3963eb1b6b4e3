"""A fault in one topic costs that topic, and the page says so."""

import dataclasses
import json

import duckdb
import numpy as np
import pytest
from reportgen.flows.cli import run_command
from support import page_text, query

from reportgen.core.containment import STRICT, Contained
from reportgen.core.errors import ObjectiveError
from reportgen.narrate import page
from reportgen.numerics.resampling import Estimate
from reportgen.problems.supervised import StartAgain
from reportgen.topics.finding import Finding
from reportgen.topics.registry import TOPICS

BY_NAME = {topic.name: topic for topic in TOPICS}


@pytest.fixture
def explain(tmp_path, monkeypatch):
    """Imports two logs, of which only `second` has 31 rows."""
    monkeypatch.delenv(STRICT)
    for name, rows in (("first", 30), ("second", 31)):
        x = np.random.default_rng(rows).random((rows, 2))
        table = np.column_stack([x, (x[:, 0] - 0.3) ** 2])
        np.savetxt(tmp_path / f"{name}.csv", table, delimiter=",", header="a,b,loss", comments="")
    logs = [str(tmp_path / name) for name in ("first.csv", "second.csv")]
    return lambda: run_command(["explain", *logs, "--out", str(tmp_path / "out")])


def break_topic(monkeypatch, name, fault):
    compute = BY_NAME[name].compute
    monkeypatch.setitem(vars(BY_NAME[name]), "compute", lambda given: fault(given) or compute(given))


def on_second(inputs):
    if inputs.summaries.facts[0].evaluations == 31:
        raise np.linalg.LinAlgError("hunter2")


def failed(out):
    rows = query(out, "FROM topic_versions WHERE state = 'failed'")
    return {(row["problem"], row["topic"]) for row in rows}


def test_the_rest_is_built_and_a_later_run_fills_the_gap(explain, tmp_path, monkeypatch, capsys):
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        break_topic(patch, "importance", on_second)
        assert [explain(), explain()] == [1, 1]
    assert "LinAlgError: hunter2" in capsys.readouterr().err
    assert "Traceback" in (out / ".reportgen" / "errors.log").read_text()
    assert failed(out) == {
        ("second", topic) for topic in ("importance", "endings", "landscape", "next_search")
    }  # they need it
    assert query(out, "SELECT DISTINCT problem FROM importance") == [{"problem": "first"}]
    assert len(query(out, "FROM trials WHERE problem = 'second'")) == 31
    first, second = (page_text(out / f"site/pairs/{name}/optimiser.html") for name in ("first", "second"))
    assert "missing: endings, importance, landscape and next search" in second and "missing" not in first
    assert not any("hunter2" in path.read_text() for path in (out / "site").rglob("*.html"))

    assert explain() == 0
    assert not failed(out) and "missing" not in page_text(out / "site/pairs/second/optimiser.html")


def test_a_failed_query_costs_only_its_topic(explain, tmp_path, monkeypatch):
    break_topic(monkeypatch, "comparison", lambda given: given.rows("SELECT error('spoilt')"))
    assert explain() == 1
    assert {("first", "comparison"), ("second", "comparison")} <= failed(tmp_path / "out")
    assert len(query(tmp_path / "out", "FROM answers")) == 2
    assert "missing: comparison" in page_text(tmp_path / "out/site/problems/first.html")


def test_a_chart_that_cannot_be_drawn_costs_only_its_topic(explain, tmp_path, monkeypatch):
    monkeypatch.setattr(page._figures_of(BY_NAME["importance"]), "effect", lambda *given: 1 / 0)
    assert [explain(), explain()] == [1, 1]
    text = page_text(tmp_path / "out/site/pairs/first/optimiser.html")
    assert "missing: importance" in text and "How this page was made" in text


def test_strict_mode_raises(explain, monkeypatch):
    monkeypatch.setenv(STRICT, "1")
    break_topic(monkeypatch, "importance", on_second)
    with pytest.raises(np.linalg.LinAlgError):
        explain()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sample(Finding):
    topic = "sample"

    count: int
    shares: tuple[Estimate, ...] = ()

    @property
    def is_many(self):
        return np.int64(self.count) > 2


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_finding_holds_plain_numbers_of_its_own_types():
    found = Sample(kind=np.str_("a"), count=np.int64(3), shares=[Estimate(np.float32(0.5), None, None)])
    facts = {"count": 3, "shares": [{"value": 0.5, "low": None, "high": None}], "is_many": True}
    assert json.loads(json.dumps(found.checked().as_row()))["facts"] == facts
    for wrong in ({"count": "many"}, {"count": 1, "shares": (Estimate(np.nan, None, None),)}):
        with pytest.raises(ValueError):
            Sample(kind="a", **wrong).checked()


@pytest.mark.parametrize(
    "signal",
    [
        StartAgain(),
        ObjectiveError("it raised"),
        OSError("the disk is full"),
        duckdb.IOException("Corrupt database file"),
    ],
)
def test_what_is_no_fault_of_a_topic_passes_through(signal, monkeypatch):
    monkeypatch.delenv(STRICT)
    with pytest.raises(type(signal)), Contained("a topic"):
        raise signal
