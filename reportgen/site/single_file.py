"""A pair's page, or a small report, as one HTML file that needs no other file and no network."""

import base64
import gzip
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import markdown  # type: ignore[import-untyped]
from mkdocs.utils import get_theme_dir
from mkdocs.utils.meta import get_data

from reportgen.core.errors import InputError, suggestion
from reportgen.core.runs import Names
from reportgen.narrate.page import FIGURES_TAG, Page, environment
from reportgen.narrate.pages import overviews, pair_page
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.reference import DataPage, glossary_for
from reportgen.present.cache import SITE_SOURCES
from reportgen.present.report import Report
from reportgen.site.sources import shared_settings
from reportgen.site.vega import vega_bundle
from reportgen.store.atomic import write_bytes

MOST_BYTES = 3_000_000
MOST_PAIRS = 40  # more never fit, and would take long to render
_ONE_PAIR = (
    "Choose one pair, with --pair ALGORITHM PROBLEM or in Python pair=, or send the site's folder as a zip."
)
_LINK = re.compile(r'<a ([^>]*?)href="([^"#]*)#?([^"]*)"([^>]*)>(.*?)</a>', re.S)
_ID = re.compile(r'(<\w+ (?:[^>]* )?id=")([^"]+)"')


@dataclass(frozen=True)
class _Part:
    title: str
    html: str
    figures: str = ""  # JSON


def write_single_file(report: Report, target: Path, pair: Names | None = None) -> int:
    """Returns its size in bytes."""
    if pair is not None and pair not in report.pairs:
        known = [" on ".join(names) for names in report.pairs]
        raise InputError(
            f"The report holds no pair {' on '.join(pair)!r}. {suggestion(' on '.join(pair), known)}"
        )
    if pair is None and len(report.pairs) > MOST_PAIRS:
        raise InputError(f"One file holds at most {MOST_PAIRS} pairs, not {len(report.pairs):,}. {_ONE_PAIR}")
    remedy = _ONE_PAIR if pair is None and len(report.pairs) > 1 else "Send the site's folder as a zip."
    return write_pages(_pages(report, pair), target, remedy)


def write_pages(pages: list[Page], target: Path, remedy: str) -> int:
    """`remedy` is for a file that would be too large."""
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"{target}: name a file that ends in .html, such as report.html.")
    parts = _parts(pages)
    # Mail filters distrust a file that unpacks itself, so only one that would be too large does.
    for script in (_script, _packed_script):
        if len(content := _document(parts, script).encode()) < MOST_BYTES:
            try:
                write_bytes(target, content)
            except OSError as error:
                raise InputError(
                    f"{target}: cannot write here ({error.strerror}). Name another file."
                ) from None
            return len(content)
    raise InputError(f"The file would take {len(content) / 1e6:.1f} MB, and the limit is 3 MB. {remedy}")


def _pages(report: Report, pair: Names | None) -> list[Page]:
    """The page about the warehouse is of no use without it."""
    pages: list[Page] = [pair_page(report, names) for names in ([pair] if pair else report.pairs)]
    if len(pages) > 1:
        pages += (ProblemPage(report, name) for name in report.problems)
        pages[:0] = (page for page in overviews(report) if not isinstance(page, DataPage))
    choosing = [page for page in pages if page.offers_designs]
    for page in choosing:
        page.room //= len(choosing)
    return pages


def _parts(pages: list[Page]) -> dict[str, _Part]:
    """By their paths in the site."""
    extensions = shared_settings()["markdown_extensions"]
    converter = markdown.Markdown(extensions=list(extensions), extension_configs=extensions)

    def part(title: str, source: str) -> _Part:
        prose, _, figures = get_data(source)[0].partition(FIGURES_TAG)
        return _Part(title, converter.reset().convert(prose), figures.partition("</script>")[0])

    parts = {page.path: part(page.title, page.markdown) for page in pages}
    glossary = part("Glossary", glossary_for(each.html for each in parts.values()))
    return parts | ({"glossary.md": glossary} if _ID.search(glossary.html.partition("</h1>")[2]) else {})


def _document(parts: dict[str, _Part], script: Callable[[str, str], str]) -> str:
    places = {path: {"", *(found[2] for found in _ID.finditer(part.html))} for path, part in parts.items()}
    articles = [
        {"id": _anchor(path), "title": part.title, "html": _relinked(path, part.html, places)}
        | {"figures": script(part.figures, "application/json") if part.figures else ""}
        for path, part in parts.items()
    ]
    theme = Path(get_theme_dir(shared_settings()["theme"]["name"]), "assets", "stylesheets")
    sheets = [*sorted(theme.glob("*.min.css")), SITE_SOURCES / "assets" / "report.css"]
    scripts = (SITE_SOURCES / "assets" / name for name in ("report.js", "chooser.js"))
    code = (vega_bundle().decode(), *(path.read_text(encoding="utf-8") for path in scripts))
    return (
        environment()
        .get_template("single_file.html.j2")
        .render(
            articles=articles,
            styles="\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
            scripts="".join(script(each, "text/javascript") for each in code),
            is_packed=script is _packed_script,
        )
    )


def _anchor(path: str, place: str = "") -> str:
    return path.removesuffix(".md") + (f":{place}" if place else "")


def _relinked(path: str, html: str, places: dict[str, set[str]]) -> str:
    """With ids that no other page has. A link to what the file does not hold becomes plain text."""

    def relink(link: re.Match[str]) -> str:
        before, file, place, after, words = link.groups()
        to = posixpath.normpath(posixpath.join(posixpath.dirname(path), file)) if file else path
        if place in places.get(to, ()):
            return f'<a {before}href="#{_anchor(to, place)}"{after}>{words}</a>'
        return f"<span {before}{after}>{words}</span>"

    return _LINK.sub(relink, _ID.sub(lambda found: f'{found[1]}{_anchor(path, found[2])}"', html))


def _script(text: str, kind: str) -> str:
    return f'<script type="{kind}">{text}</script>'


def _packed_script(text: str, kind: str) -> str:
    packed = base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()
    return f'<script type="application/gzip" data-type="{kind}">{packed}</script>'
