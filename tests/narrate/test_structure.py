"""The outline owns the pages, and topics know nothing of each other's place."""

import re

import pytest

from reportgen.narrate import outline
from reportgen.narrate.answer import LABELS
from reportgen.narrate.layout import Outline
from reportgen.narrate.page import environment
from reportgen.present.cache import TEMPLATES
from reportgen.topics.budget import WEIGHTS
from reportgen.topics.registry import PAIR_TOPICS, TOPICS

OUTLINES = [value for value in vars(outline).values() if isinstance(value, Outline)]
# Where a finding or a topic is asked for by its stored name.
LOOKUP = re.compile(r"""findings?\(([^)]*)\)|topic *(?:==?|!=|in|IN) *(\([^)]*\)|["'][^"']*["'])""")


def template_of(source):
    name = f"overview/{source}" if isinstance(source, str) else source.package.removeprefix("reportgen.")
    return f"{name.replace('.', '/')}.md.j2"


def macros(template):
    return {
        name for name, value in vars(environment().get_template(template).module).items() if callable(value)
    }


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.name)
def test_no_topic_names_another_by_a_string(topic):
    own = {topic.name, *(kind.topic for kind in topic.finding_types)}
    others = {name for each in TOPICS for name in (each.name, *(k.topic for k in each.finding_types))} - own
    paths = [*topic.folder.glob("*.py"), *topic.folder.glob("*.sql"), TEMPLATES / template_of(topic)]
    for path in (path for path in paths if path.exists()):
        asked = " ".join(match[0] for match in LOOKUP.finditer(path.read_text(encoding="utf-8")))
        assert not others & set(re.findall(r"""["'](\w+)["']""", asked)), path


def test_sections_do_not_look_at_the_answer():
    for path in (TEMPLATES / "topics").rglob("*.j2"):
        assert not re.search(r"page\.(answer|opening|outline)", path.read_text(encoding="utf-8")), path


@pytest.mark.parametrize("line", LABELS)
def test_the_outline_names_every_sentence_and_no_other(line):
    named = {say.macro for each in OUTLINES for slot in getattr(each, line) for say in slot}
    source = (TEMPLATES / "answers" / f"{line}.md.j2").read_text(encoding="utf-8")
    assert named == set(re.findall(r"macro (\w+)\(a, v, f\)", source))


@pytest.mark.parametrize("line", LABELS)
def test_a_sentence_reads_only_what_its_finding_has(line):
    """A rare sentence would otherwise fail first on a user's page."""
    source = (TEMPLATES / "answers" / f"{line}.md.j2").read_text(encoding="utf-8")
    bodies = dict(re.findall(r"macro (\w+)\(a, v, f\)(.*?)endmacro", source, re.DOTALL))
    for say in (say for each in OUTLINES for slot in getattr(each, line) for say in slot):
        held = {*dir(say.about), *getattr(say.about, "__dataclass_fields__", ())} if say.about else set()
        assert set(re.findall(r"\bf\.(\w+)", bodies[say.macro])) <= held, say.macro


def test_every_section_of_the_outline_exists():
    for section in (s for each in OUTLINES for s in (*each.chart, *each.sections, *each.detail)):
        assert section.macro in macros(template_of(section.source)), section


def test_the_budget_is_shared_among_real_topics():
    assert set(WEIGHTS) <= {topic.name for topic in PAIR_TOPICS}
