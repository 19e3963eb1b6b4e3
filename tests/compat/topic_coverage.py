"""What the registry's topics can produce, and which of it a report lacks."""

import inspect
import re
from collections import defaultdict
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from unittest import mock

from reportgen.narrate.page import FIGURES_TAG, Page
from reportgen.narrate.pages import all_pages
from reportgen.narrate.pair_page import PairPage
from reportgen.present.text import plain

# These have no template of their own, so they are known by what other templates say of their rows.
WORDED_ELSEWHERE = {
    "settling": r"Settled in generation",
    "retests": r"the mean of fresh evaluations of its best solution",
    "study": r"What stands out",
    "reproduction": r"is within .* of the published one",
    "bias": r"final values of \d+ runs",
}
WORDLESS = {"opening", "improvements"}  # the one only sums up the others, and the other feeds runtimes
IN_FULL = ("DE", "peak")  # also drawn as `Explanation.charts` does, which has charts that no page shows
SENTENCE = re.compile(r"(?:\S+ +){4}\S+\.(?:\s|$)")


@dataclass
class Shown:
    """What rendering every page drew and said."""

    charts: dict = field(default_factory=dict)  # their names, by page
    drawn: set = field(default_factory=set)  # the functions whose charts had data
    words: dict = field(default_factory=lambda: defaultdict(str))  # by topic
    text: str = ""


def render(report):
    shown, contained, figure = Shown(), Page._contained, Page.figure

    def noted_figure(page, draw, *arguments, **options):
        if html := figure(page, draw, *arguments, **options):
            shown.drawn.add(draw)
        return html

    def noted_words(page, topic, macro):
        said = contained(page, topic, macro)
        shown.words[topic] += f"{said}\n"
        return said

    with mock.patch.object(Page, "_contained", noted_words), mock.patch.object(Page, "figure", noted_figure):
        for page in all_pages(report):
            shown.charts[page.path] = sorted(page.figures())
            shown.text += page.markdown.partition(FIGURES_TAG)[0]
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
