"""What all generated pages have in common."""

import functools
import json
import posixpath
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

import jinja2
from markupsafe import Markup

from reportgen.core.containment import Contained
from reportgen.core.words import count, listing
from reportgen.narrate.exhibits import Figure, Table, tidy_sql
from reportgen.numerics.resampling import Estimate
from reportgen.optimise.registry import description
from reportgen.present import text
from reportgen.present.bytecode import KeptBytecode
from reportgen.present.cache import TEMPLATES
from reportgen.present.chart_context import Drawing
from reportgen.present.notation import Notation
from reportgen.present.report import Report
from reportgen.present.style import filled
from reportgen.topics.finding import Finding
from reportgen.topics.registry import OWNERS, TOPICS
from reportgen.topics.subject import Shape
from reportgen.topics.topic import Topic
from reportgen.warehouse.connection import Row

FIGURES_TAG = '<script type="application/json" id="rg-figures">'
_MISSING = "parts/missing.md.j2"
_FILTERS: dict[str, Callable[..., Any]] = {
    name: getattr(text, name)
    for name in (
        "squash",
        "spelled",
        "percent",
        "small_percent",
        "cell",
        "fold",
        "no_better",
        "chance",
        "threshold",
        "fixed",
        "number",
        "digits_to_show",
        "p_value",
        "upper_first",
        "stretches",
    )
} | {"count": count, "listing": listing, "share": text.share_with_interval}


@functools.cache
def environment() -> jinja2.Environment:
    result = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(TEMPLATES)),
        autoescape=True,
        finalize=text.escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=KeptBytecode(),
        extensions=["jinja2.ext.do"],
    )
    result.filters.update(_FILTERS)
    result.globals.update(generations=text.generations, Estimate=Estimate, describe_algorithm=description)
    return result


@functools.cache
def wording(topic: Topic) -> Any:
    """The macros of a topic's template; None if it has no words of its own."""
    name = topic.package.removeprefix("reportgen.").replace(".", "/") + ".md.j2"
    return environment().get_template(name).module if (TEMPLATES / name).is_file() else None


@functools.cache
def _figures_of(topic: Topic) -> ModuleType | None:
    return import_module(f"{topic.package}.figures") if (topic.folder / "figures.py").is_file() else None


class Page:
    template: ClassVar[str]

    def __init__(self, report: Report, path: str, title: str) -> None:
        self.report, self.path, self.title = report, path, title
        self.context: Any = None  # what the functions that draw its figures are given
        self.shape: Shape = "plain"
        self.is_general = False  # it shows nothing of the user's
        self.missing: set[str] = set()  # the topics whose part of it failed
        self._figures: dict[str, Figure] = {}
        self._tables: dict[str, Table] = {}

    @functools.cached_property
    def markdown(self) -> str:
        body = f"# {text.escape(self.title)}\n\n"
        with Contained(f"the page {self.title}") as whole:
            body = environment().get_template(self.template).render(page=self, report=self.report)
        if is_incomplete := whole.failed or bool(self.missing):
            heading, _, rest = body.lstrip().partition("\n")
            missing = [] if whole.failed else sorted(self.missing)
            body = f"{heading}\n\n{environment().get_template(_MISSING).render(missing=missing)}\n{rest}"
        # MkDocs writes a front-matter title into the HTML as it is.
        title = json.dumps(str(text.escape(self.title)), ensure_ascii=False)
        front = f"---\ntitle: {title}\nincomplete: {json.dumps(is_incomplete)}\n---\n\n"
        if not self._figures or whole.failed:
            return front + body + "\n"
        data = json.dumps(
            {name: f.for_page() for name, f in self._figures.items()}, separators=(",", ":"), allow_nan=False
        )
        safe = data.replace("<", "\\u003c").replace("&", "\\u0026")
        return f"{front}{body}\n\n{FIGURES_TAG}{safe}</script>\n"

    def figures(self) -> dict[str, Figure]:
        _ = self.markdown
        return self._figures

    def tables(self) -> dict[str, Table]:
        _ = self.markdown
        return self._tables

    def topics(self) -> Sequence[Topic]:
        return [topic for topic in TOPICS if self.shape in topic.shapes]

    @property
    def has_several(self) -> bool:
        """Objectives."""
        return self.shape == "front"

    def parts(self, macro: str) -> list[Markup]:
        """What each topic has to say under the name `macro`, in the order of their places."""
        return [
            self._part(topic, macro, _figures_of(topic))
            for topic in sorted(self.topics(), key=lambda topic: topic.place)
            if hasattr(wording(topic), macro)
        ]

    def sentences(self, notation: Notation, finding: Finding) -> Markup:
        """A finding as it opens a page, with a line for each sentence."""
        return self._part(OWNERS[finding.topic], "sentences", notation, finding)

    def _part(self, topic: Topic, macro: str, *arguments: object) -> Markup:
        with Contained(f"the topic {topic.name} on the page {self.title}"):
            return Markup(getattr(wording(topic), macro)(self, *arguments))
        self.missing.add(topic.name)
        return Markup("")

    @staticmethod
    def anchor(finding: Finding) -> str:
        """Of the section that tells it."""
        return str(wording(OWNERS[finding.topic]).anchor)

    def link(self, path: str) -> Markup:
        """Paths are made of slugs, so they need no escaping."""
        return Markup(posixpath.relpath(path, posixpath.dirname(self.path) or "."))

    def figure(
        self,
        draw: Callable[..., Drawing | None],
        title: str,
        *of: Any,
        name: str = "",
        caller: Callable[[], Markup],
    ) -> Markup:
        """For a template's call block, whose body says how to read the figure. Nothing if it has no data."""
        name, drawing = name or draw.__name__, draw(self.context, *of)
        rows = self.report.rows(drawing.sql) if drawing else []
        if not drawing or not rows:
            return Markup("")
        description = text.plain(text.squash(caller()))
        spec = filled(drawing.chart, drawing.slots_for(rows))
        shows_gap = drawing.slots.get("fitness_is_gap", False)
        figure = Figure(
            text.plain(title), description, tidy_sql(drawing.sql), rows, spec, self.title, shows_gap
        )
        json.dumps(rows, allow_nan=False)  # here, so that a bad value costs only its own topic
        self._figures[name] = figure
        html = environment().get_template("parts/figure.html.j2")
        return Markup(html.render(name=Markup(name), figure=figure, sql=self.verbatim(figure.sql)))

    @staticmethod
    def verbatim(code: str) -> Markup:
        """For a <pre> block, in which Markdown is inert and line breaks are kept."""
        return Markup.escape(code.strip()).replace("\n", Markup("&#10;"))

    def code(self, code: str) -> Markup:
        return Markup('<pre class="rg-copy"><code>{}</code></pre>').format(self.verbatim(code))

    def table(
        self, name: str, header: Sequence[str], rows: list[Row], caller: Callable[[Row], Markup]
    ) -> Markup:
        """For a template's call block, whose body gives one row's cells with a bar between each two."""
        if not rows:
            return Markup("")
        lines = [text.squash(caller(row)) for row in rows]
        self._tables[name] = Table(
            rows, list(header), [[text.plain(cell) for cell in line.split("|")] for line in lines]
        )
        head = [" | ".join(map(text.escape, header)), " | ".join("---" for _ in header)]
        body = "".join(f"| {line} |\n" for line in (*head, *lines))
        return Markup(f'\n<div class="rg-table" markdown="1">\n\n{body}\n</div>\n\n')
