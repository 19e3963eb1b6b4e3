"""What all generated pages have in common."""

import functools
import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

import jinja2
import yaml  # type: ignore[import-untyped, unused-ignore]
from markupsafe import Markup

from reportgen.core.containment import Contained
from reportgen.core.words import count, listing
from reportgen.narrate.answer import LABELS, Answer, Phrases, compose
from reportgen.narrate.chooser import Chooser
from reportgen.narrate.exhibits import Figure, Table, tidy_sql
from reportgen.narrate.layout import Outline, Say, Section
from reportgen.narrate.solutions import Solutions, expanded, holds_solutions
from reportgen.numerics.resampling import Estimate
from reportgen.optimise.registry import description
from reportgen.present import text
from reportgen.present.cache import TEMPLATES, bytecode_cache
from reportgen.present.chart_context import Drawing
from reportgen.present.notation import Notation
from reportgen.present.report import Report
from reportgen.present.style import filled
from reportgen.topics.budget import enough_evaluations
from reportgen.topics.finding import Finding
from reportgen.topics.registry import OWNERS
from reportgen.topics.solution.shortlist.compute import Offer
from reportgen.topics.solution.shortlist.selection import MOST_VALUES
from reportgen.topics.subject import Shape
from reportgen.topics.topic import Topic
from reportgen.warehouse.connection import Row

F = TypeVar("F", bound=Finding)
FIGURES_TAG = '<script type="application/json" id="rg-figures">'
# For a page that is sent without the site's style sheet, where the theme's icons would fill the screen.
_ICON_SIZE = "<style>:where(svg[viewBox='0 0 24 24']){width:24px}</style>"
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
        "pass_rate",
        "is_nearly_certain",
        "pass_estimate",
        "fail_rate",
        "unless_negligible",
        "pass_interval",
        "threshold",
        "fixed",
        "exact",
        "number",
        "digits_to_show",
        "p_value",
        "upper_first",
        "lower_first",
        "portion",
        "ordinal",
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
        bytecode_cache=bytecode_cache(),
        extensions=["jinja2.ext.do"],
    )
    result.filters.update(_FILTERS)
    result.globals.update(
        generations=text.generations,
        Estimate=Estimate,
        LABELS=LABELS,
        describe_algorithm=description,
        enough_evaluations=enough_evaluations,
    )
    return result


@functools.cache
def _macros(template: str) -> Any:
    return environment().get_template(f"{template}.md.j2").module


@functools.cache
def _figures_of(topic: Topic) -> ModuleType | None:
    return import_module(f"{topic.package}.figures") if (topic.folder / "figures.py").is_file() else None


def _as_json(value: Any) -> str:
    """For a <script> element. It raises on a number that is not finite."""
    data = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return data.replace("<", "\\u003c").replace("&", "\\u0026")


class Page:
    template: str
    context: Any = None  # what the functions that draw its figures are given
    best_settings: Any = None
    failures: Sequence[Markup] = ()
    changes: Any = None  # on the home page, with the functions that draw them
    draw_changes: Any = None
    room = MOST_VALUES  # for the designs that it offers

    def __init__(self, report: Report, path: str, title: str) -> None:
        self.report, self.path, self.title = report, path, title
        self.notation: Any = None  # on a page about one problem
        self.all_findings: dict[int, Finding] = {}  # by position
        self.shape: Shape = "plain"
        self.is_general = False  # it shows nothing of the user's
        self.missing: set[str] = set()  # the topics whose part of it failed
        self._figures: dict[str, Figure] = {}
        self._figure_data: dict[str, str] = {}
        self._tables: dict[str, Table] = {}
        self._solutions, self._notations = Solutions(), functools.cache(report.notation)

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
        meta = {"title": str(text.escape(self.title)), "incomplete": is_incomplete}
        front = f"---\n{yaml.safe_dump(meta)}---\n\n"
        shown = ({} if whole.failed else self._figure_data) | {
            "$solutions": _as_json(self._solutions.for_page())
        }
        data = ",".join(f"{_as_json(name)}:{each}" for name, each in shown.items())
        return f"{front}{body}\n\n{FIGURES_TAG}{{{data}}}</script>{_ICON_SIZE}\n"

    def figures(self) -> dict[str, Figure]:
        _ = self.markdown
        return self._figures

    def tables(self) -> dict[str, Table]:
        _ = self.markdown
        return self._tables

    @property
    def has_several(self) -> bool:
        """Objectives."""
        return self.shape == "front"

    @property
    def offers_designs(self) -> bool:
        return self.has_several or self.first(Offer) is not None

    def chooser(self) -> tuple[Chooser, Table] | None:
        """Adds the designs to the page's data and to its tables. None if there is nothing to choose from."""
        if (chooser := Chooser(self.context, self.room)).count < 2:
            return None
        table = self._tables["front" if self.has_several else "designs"] = chooser.table()
        self._solutions.offer = chooser.for_page()
        return chooser, table

    def say_failures(self, failures: Iterable[Row]) -> list[Markup]:
        return [_macros("parts/failures").failure(self, failure) for failure in failures]

    @property
    def outline(self) -> Outline:
        raise NotImplementedError

    @functools.cached_property
    def answer(self) -> Answer:
        return compose(self, self.outline)

    def of_type(self, kind: type[F]) -> list[F]:
        return [finding for finding in self.all_findings.values() if type(finding) is kind]

    def first(self, kind: type[F]) -> F | None:
        return next(iter(self.of_type(kind)), None)

    def findings(self, *topics: str) -> list[Finding]:
        """For a topic's template, which asks only for its own."""
        return [finding for finding in self.all_findings.values() if finding.topic in topics]

    def finding(
        self, topic: str, from_threshold: float = 0, threshold: float | None = None
    ) -> Finding | None:
        matches = (f for f in self.findings(topic) if f.from_threshold == from_threshold)
        return next((f for f in matches if threshold in (None, f.threshold)), None)

    def sentence(self, line: str, say: Say, phrases: Phrases, finding: Finding | None) -> Markup:
        source = OWNERS[say.about].name if say.about else "the answer"
        macro = getattr(_macros(f"answers/{line}"), say.macro)
        return text.squash(self._contained(source, lambda: macro(phrases, self.notation, finding)))

    def what_changed(self) -> Markup:
        return self._section(Section("changes")) if self.changes else Markup("")

    def chart(self) -> Markup:
        return next(self.sections(self.outline.chart), Markup(""))

    def sections(self, sections: Iterable[Section]) -> Iterator[Markup]:
        """Those that have something to say here."""
        for section in sections:
            if self.holds(section) and (body := self._section(section)).strip():
                yield (
                    _macros("parts/words").fold(section.fold, caller=lambda body=body: body)
                    if section.fold
                    else body
                )

    def holds(self, section: Section) -> bool:
        is_suited = isinstance(section.source, str) or self.shape in section.source.shapes
        return is_suited and bool(section.when(self))

    def _section(self, section: Section) -> Markup:
        source = section.source
        if isinstance(source, str):
            return self._contained(
                section.macro, lambda: getattr(_macros(f"overview/{source}"), section.macro)(self)
            )
        macros = _macros(source.package.removeprefix("reportgen.").replace(".", "/"))
        return self._contained(source.name, lambda: getattr(macros, section.macro)(self, _figures_of(source)))

    def _contained(self, part: str, render: Callable[[], str]) -> Markup:
        with Contained(f"the topic {part} on the page {self.title}"):
            return Markup(render())
        self.missing.add(part)
        return Markup("")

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
        """For a template's call block, whose body says how to read the figure.

        Nothing if it has no data, or if the page has drawn it already.
        """
        name = name or draw.__name__
        drawing = None if name in self._figures else draw(self.context, *of)
        rows = self.report.rows(drawing.sql) if drawing else []
        if not drawing or not rows:
            return Markup("")
        description = text.plain(text.squash(caller()))
        spec = filled(drawing.chart, drawing.slots_for(rows))
        shows_gap = drawing.slots.get("fitness_is_gap", False)
        cards = self._cards(rows, shows_gap) if holds_solutions(rows) else None
        figure = Figure(
            text.plain(title), description, tidy_sql(drawing.sql), rows, spec, self.title, shows_gap, cards
        )
        self._figure_data[name] = _as_json(
            figure.for_page()
        )  # here, so that a bad value costs only its topic
        self._figures[name] = figure
        html = environment().get_template("parts/figure.html.j2")
        return Markup(html.render(name=Markup(name), figure=figure, sql=self.verbatim(figure.sql)))

    def _notation_of(self, row: Row) -> Notation:
        """Each algorithm numbers a variable's choices in its own way."""
        notation: Notation = self.notation
        if row.get("algorithm") is None:
            return notation
        return self._notations(row["algorithm"], row.get("problem") or notation.pair["problem"])

    def _cards(self, rows: list[Row], shows_gap: bool = False) -> list[int | None]:
        return [self._solutions.card(self._notation_of(row), row, shows_gap) for row in rows]

    @staticmethod
    def verbatim(code: str) -> Markup:
        """For a <pre> block, in which Markdown is inert and line breaks are kept."""
        return Markup.escape(code.strip()).replace("\n", Markup("&#10;"))

    def code(self, code: str) -> Markup:
        return Markup('<pre class="rg-copy"><code>{}</code></pre>').format(self.verbatim(code))

    def table(
        self,
        name: str,
        header: Sequence[str],
        rows: list[Row],
        caller: Callable[[Row], Markup],
        for_paper: bool = False,
    ) -> Markup:
        """For a template's call block, whose body gives one row's cells with a bar between each two."""
        if not rows:
            return Markup("")
        lines = [text.squash(caller(row)) for row in rows]
        cards = ""
        if holds_solutions(rows):
            cards = f' data-cards="{json.dumps(self._cards(rows))}"'
            rows = [expanded(self._notation_of(row), row) for row in rows]
        cells = [line.split("|") for line in lines]
        bold = {
            (row, column): text.plain(cell.split("**")[1])
            for row, line in enumerate(cells)
            for column, cell in enumerate(line)
            if for_paper and "**" in cell
        }
        plain = [list(map(text.plain, line)) for line in cells]
        self._tables[name] = Table(rows, list(header), plain, for_paper, bold)
        head = [" | ".join(map(text.escape, header)), " | ".join("---" for _ in header)]
        body = "".join(f"| {line} |\n" for line in (*head, *lines))
        return Markup(f'\n<div class="rg-table"{cards} markdown="1">\n\n{body}\n</div>\n\n')
