import pytest
from topic_results import RENEW, changed_without_version, lost_sql_names, make_report, observe, read_pin

pytestmark = pytest.mark.xdist_group("topic results")


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return observe(make_report(tmp_path_factory.mktemp("pinned")))


def test_no_topics_results_change_without_its_version(seen):
    assert changed_without_version(read_pin("topics"), seen["topics"]) == []


def test_every_version_is_pinned_and_new_topics_come_last(seen):
    def versions(topics):
        return [(name, topic["version"]) for name, topic in topics.items()]

    assert versions(seen["topics"]) == versions(read_pin("topics")), f"Run {RENEW}"


def test_the_openings_say_what_they_said(seen):
    assert seen["openings"] == read_pin("openings"), f"If the new wording is meant, run {RENEW}"


def test_released_tables_keep_their_columns(seen):
    assert lost_sql_names(read_pin("sql_names"), seen["sql_names"]) == []


def test_the_pin_notices_a_changed_figure_unless_the_version_is_raised(seen):
    credit = seen["topics"]["credit"]
    moved = credit | {"credit": [credit["credit"][0], *(1.001 * value for value in credit["credit"][1:])]}
    assert changed_without_version({"credit": credit}, {"credit": moved}) == ["credit: credit"]
    assert changed_without_version({"credit": credit}, {"credit": moved | {"version": 99}}) == []
