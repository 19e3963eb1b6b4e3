"""The glossary, the methods and the data page, each with only what a report uses."""

import re
from collections.abc import Collection, Iterable

from reportgen.narrate import outline
from reportgen.narrate.page import Page
from reportgen.narrate.pair_page import PairPage
from reportgen.present.cache import SITE_SOURCES
from reportgen.present.report import Report
from reportgen.topics.registry import TOPICS, schema
from reportgen.topics.topic import Topic

_TOPICS_LINE = re.compile(r"^<!-- topics:(.*?)-->\n", re.MULTILINE)


def glossary_for(texts: Iterable[str]) -> str:
    """The entries that these pages, in Markdown or HTML, link to, and those that the entries link to."""
    intro, *entries = re.split(r"(?m)^(?=### )", (SITE_SOURCES / "glossary.md").read_text(encoding="utf-8"))
    return intro + _linked(entries, _anchors("glossary", texts))


def methods_for(report: Report, texts: Iterable[str] = ()) -> str:
    """The sections that name no topics or one that the report uses, and those that these pages link to."""
    intro, *sections = re.split(r"(?m)^(?=## )", (SITE_SOURCES / "methods.md").read_text(encoding="utf-8"))
    used, wanted = {topic.name for topic in topics_used(report)}, _anchors("methods", texts)
    for section in sections:
        if not (line := _TOPICS_LINE.search(section)) or used & set(line[1].split()):
            wanted.add(_anchor(section))
    return _TOPICS_LINE.sub("", intro + _linked(sections, wanted | _anchors("", [intro])))


def _anchors(page: str, texts: Iterable[str]) -> set[str]:
    """Those that the texts link to on that page, or with no name, on their own."""
    link = re.compile(rf"{page}\.(?:md|html)#([\w-]+)" if page else r"\]\(#([\w-]+)")
    return {anchor for text in texts for anchor in link.findall(text)}


def _anchor(section: str) -> str:
    heading = section.partition("\n")[0]
    stated = re.search(r"\{ *#([\w-]+)", heading)
    return stated[1] if stated else "-".join(re.findall(r"[\w-]+", heading.lower()))


def _linked(sections: Collection[str], wanted: set[str]) -> str:
    kept = "".join(section for section in sections if _anchor(section) in wanted)
    further = _anchors("", [kept]) - wanted
    return _linked(sections, wanted | further) if further else kept


def topics_used(report: Report) -> list[Topic]:
    """Those with results, but for the ones that a report of one page has no place for."""
    found = {
        row["topic"]
        for row in report.rows("SELECT topic FROM findings UNION SELECT topic FROM problem_findings")
    }
    unshown = _unshown(report)
    return [
        topic
        for topic in TOPICS
        if topic not in unshown
        and (report.filled_tables & set(topic.schema) or found & {kind.topic for kind in topic.finding_types})
    ]


def _unshown(report: Report) -> set[Topic | str]:
    if not report.is_one_page:
        return set()
    page = PairPage(report, next(iter(report.pairs)))
    own = (*page.outline.chart, *page.outline.sections, *page.outline.detail)
    possible = (*outline.PAPER.sections, *outline.PAPER.detail, *outline.BENCHMARK_PROBLEM.sections)
    return {section.source for section in possible} - {each.source for each in own if page.holds(each)}


class DataPage(Page):
    template = "data.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "data.md", "Data")
        pairs, used = report.pairs.values(), topics_used(report)
        unused = {name for topic in TOPICS if topic not in used for name in topic.schema}
        has = {
            "generation|population": not all(pair["by_trial"] for pair in pairs),
            "bbob|paper": any(pair["suite"] for pair in pairs),
            "rank": len(report.algorithms) > 1,
        }
        lacks = [re.compile(rf"(?<![a-z])({words})", re.IGNORECASE) for words in has if not has[words]]

        def applies(name: str, comment: str) -> bool:
            return not any(words.search(f"{name} {comment}") for words in lacks)

        self.listed = {
            name: (
                table.comment,
                [column for column in table.columns if applies(column.name, column.comment)],
            )
            for name, table in schema().items()
            if name in report.filled_tables - unused and applies(name, table.comment)
        }
        self.studies = sorted({(pair["command"], pair["study"]) for pair in pairs if pair["study"]})
        self.is_general = not self.studies
