import copy
import dataclasses

import fingerprints
import pytest
import topic_results
from sample_report import make_warehouse
from topic_coverage import Shown, lacking
from topic_results import RENEW, lost_sql_names, observe, read_pin, refusals, renew

from reportgen.topics.registry import TOPICS

# One worker takes them all, so the report is made once.
pytestmark = pytest.mark.xdist_group("topic results")


@pytest.fixture(scope="session")
def seen(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("pinned")
    return observe(make_warehouse(scratch / "out", scratch))


@pytest.fixture
def altered(seen, tmp_path, monkeypatch):
    """A copy to change, whose pins are renewed in a temporary folder."""
    monkeypatch.setattr(topic_results, "PINS", tmp_path)
    for name, pin in seen.pins.items():
        topic_results.write_pin(name, pin)
    return dataclasses.replace(seen, pins=copy.deepcopy(seen.pins))


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.name)
def test_every_topic_gives_rows_findings_a_sentence_and_its_charts(seen, topic):
    assert lacking(topic, seen.pins["results"], seen.shown) == [], "Extend tests/compat/sample"


def test_no_pin_is_empty():
    assert fingerprints.empty(read_pin("results")) == []


def test_stored_results_are_as_pinned(seen):
    different = fingerprints.differences(read_pin("results"), seen.pins["results"])
    lines = [f"{name}: {how}" for name, how in different.items()]
    assert not lines, "\n".join([*lines, f"Undo that, or raise the topic's version and run {RENEW}"])


def test_every_version_is_pinned(seen):
    assert seen.pins["versions"] == read_pin("versions"), f"Run {RENEW}"


@pytest.mark.parametrize("name", ["openings", "charts"])
def test_the_pages_show_what_they_showed(seen, name):
    assert seen.pins[name] == read_pin(name), f"If the change is meant, run {RENEW}"


def test_released_tables_keep_their_columns(seen):
    assert lost_sql_names(read_pin("sql_names"), seen.pins["sql_names"]) == []


def test_a_topic_that_shows_nothing_lacks_its_sentence_and_charts(seen):
    (credit,) = (topic for topic in TOPICS if "credit" in topic.schema)
    assert {"the chart credit", "a sentence"} <= set(lacking(credit, seen.pins["results"], Shown()))


def test_a_changed_result_is_named_and_renewed_only_with_a_raised_version(altered):
    altered.pins["results"]["credit"]["columns"]["low"][1] *= 1.001
    with pytest.raises(SystemExit, match=r"^credit: changed in low\."):
        renew(altered)
    assert refusals(altered, ["credit"]) == []
    altered.pins["versions"][topic_results.writers()["credit"][0]] += 1
    renew(altered)
    assert read_pin("results") == altered.pins["results"]


def test_an_empty_result_is_never_pinned(altered):
    altered.pins["results"]["bias"] = {"rows": 0, "columns": {}}
    with pytest.raises(SystemExit, match="lacks rows of bias"):
        renew(altered, ["all"])
    assert read_pin("results")["bias"]["rows"]


@pytest.mark.parametrize(
    ("values", "is_same"),
    [
        ([0.2500001, -2.0, None, 1e-17, "a"], True),
        ([0.2501, -2.0, None, 0.0, "a"], False),
        ([0.25, 2.0, None, 0.0, "a"], False),
        ([-2.0, 0.25, None, 0.0, "a"], False),
        ([0.25, -2.0, 0.0, None, "a"], False),
        ([0.25, -2.0, None, float("nan"), "a"], False),
        ([0.25, -2.0, None, 0.0, "b"], False),
    ],
)
def test_a_fingerprint_overlooks_last_digits_and_nothing_else(values, is_same):
    def pin(column):
        return {"table": {"rows": len(column), "columns": {"c": fingerprints.fingerprint(column)}}}

    assert (not fingerprints.differences(pin([0.25, -2.0, None, 0.0, "a"]), pin(values))) == is_same
