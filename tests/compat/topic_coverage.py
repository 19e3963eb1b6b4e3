"""What the registry's topics can produce, and which of it a report lacks."""

import inspect
import re
from collections import defaultdict
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from unittest import mock

from reportgen.narrate import page as pages
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.study_pages import all_pages
from reportgen.present.text import plain

# These have no template of their own, so they are known by what other templates say of their rows.
WORDED_ELSEWHERE = {
    "settling": r"Settled in generation",
    "study": r"What stands out",
    "reproduction": r"generation at which each threshold was reached is within",
    "bias": r"final values of \d+ runs",
}
WORDLESS = {"opening"}  # it only orders the others' sentences
IN_FULL = ("DE", "peak")  # also drawn as `Explanation.charts` does, which has charts that no page shows
SENTENCE = re.compile(r"(?:\S+ +){4}\S+\.(?:\s|$)")


@dataclass
class Shown:
    """What rendering every page drew and said."""

    charts: dict = field(default_factory=dict)  # their names, by page
    drawn: set = field(default_factory=set)  # the functions whose charts had data
    words: dict = field(default_factory=lambda: defaultdict(str))  # by topic
    text: str = ""


class _Overheard:
    """A topic's macros, with a note of what they return."""

    def __init__(self, macros, topic, words):
        self._macros, self._topic, self._words = macros, topic, words

    def __getattr__(self, name):
        macro = getattr(self._macros, name)

        def noted(*arguments):
            said = macro(*arguments)
            self._words[self._topic] += f"{said}\n"
            return said

        return noted if callable(macro) else macro


def render(report):
    shown, wording, figure = Shown(), pages.wording, pages.Page.figure

    def noted_figure(page, draw, *arguments, **options):
        if html := figure(page, draw, *arguments, **options):
            shown.drawn.add(draw)
        return html

    with (
        mock.patch.object(pages, "wording", lambda t: _Overheard(wording(t), t.name, shown.words)),
        mock.patch.object(pages.Page, "figure", noted_figure),
    ):
        for page in all_pages(report):
            shown.charts[page.path] = sorted(page.figures())
            shown.text += page.markdown.partition(pages.FIGURES_TAG)[0]
        PairPage(report, IN_FULL, in_full=True).figures()
    return shown


def chart_functions(topic):
    if not find_spec(name := f"{topic.package}.figures"):
        return []
    return [
        function
        for _, function in inspect.getmembers(import_module(name), inspect.isfunction)
        if function.__module__ == name
        and not function.__name__.startswith("_")
        and "Drawing" in str(function.__annotations__.get("return"))
    ]


def _has_sentence(topic, shown):
    if topic.name in WORDED_ELSEWHERE:
        return re.search(WORDED_ELSEWHERE[topic.name], shown.text)
    return topic.name in WORDLESS or SENTENCE.search(plain(shown.words[topic.name]))


def lacking(topic, results, shown):
    """`results` has the fingerprints of the stored rows."""
    stored = [
        *topic.schema,
        *getattr(topic, "fills", {}),
        *(f"{k.topic} findings" for k in topic.finding_types),
    ]
    return [
        *(f"rows of {name}" for name in stored if not results[name]["rows"]),
        *(f"the chart {draw.__name__}" for draw in chart_functions(topic) if draw not in shown.drawn),
        *([] if _has_sentence(topic, shown) else ["a sentence"]),
    ]
