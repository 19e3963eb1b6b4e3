"""Building the static site from the warehouse."""

import dataclasses
import html
import re
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from reportgen.present.cache import SITE_SOURCES
from reportgen.present.report import Report
from reportgen.present.text import escape
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import SITE_STAMP, Folder
from reportgen.store.site_files import install_site
from reportgen.warehouse.connection import open_warehouse

VEGA_LITE = "6.4"
WHOLE_WORD_BOOST = 1.3
# A host serves this at any depth, under a path that is unknown here, so it can load no other file.
_NOT_FOUND = r"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Page not found</title>
<body style="font-family: system-ui, sans-serif; margin: 3em 1.5em">
<article>
<h1>Page not found</h1>
<p>The report has no such page. Try its <a id="home" href="index.html">home page</a>.</p>
</article>
<script>
const page = /[/]((pairs|functions)[/][^/]+[/]|problems[/]|algorithms[/])?[^/]*$/;
document.getElementById("home").pathname = location.pathname.replace(page, "/index.html");
</script>
</html>
"""


def build_site(
    folder: Folder, afresh: bool = False, say: Callable[[str], None] = lambda message: None
) -> None:
    """The old site stays until the new one is whole. The caller holds the folder.

    Unless `afresh`, only the pages whose data has changed are rendered.
    """
    from reportgen.site.rendering import render_sheets, sheets_folder
    from reportgen.site.sheets import Sheet
    from reportgen.site.theme import assemble

    work = folder.scratch / uuid.uuid4().hex
    docs, site = work / "docs", work / "site"
    _copy_assets(docs / "assets")
    if afresh:
        shutil.rmtree(sheets_folder(folder), ignore_errors=True)
    with open_warehouse(folder.warehouse) as connection:
        report = Report(connection)
        sheets = render_sheets(folder, report, work)
    for path in sheets.paths:
        (docs / path).parent.mkdir(parents=True, exist_ok=True)
        (docs / path).touch()
    shadowed = _shadowed_words([*report.problems, *report.algorithms])
    incomplete: set[str] = set()
    repeated = _repeats_home(report)

    def sheet_at(path: str) -> Sheet:
        sheet = sheets[path]
        if sheet.meta.get("incomplete"):
            incomplete.add(path.removesuffix(".md") + ".html")
        if path == "index.md":  # the theme would put the site's name, which is the same, after its title
            return dataclasses.replace(sheet, meta={})
        if path == repeated:
            return dataclasses.replace(sheet, search=[])
        is_shadowed = shadowed & _words(html.unescape(sheet.meta.get("title", "")))
        return sheet.boosted(WHOLE_WORD_BOOST) if is_shadowed else sheet

    assemble(
        sheet_at,
        docs_dir=str(docs),
        site_dir=str(site),
        site_name=str(escape(report.title)),
        nav=_navigation(report, set(sheets.paths) - {repeated}),
    )
    (site / "404.html").write_text(_NOT_FOUND, encoding="utf-8")
    (site / SITE_STAMP).write_text(report.meta["revision"], encoding="utf-8")
    write_bytes(folder.incomplete_pages, "\n".join(sorted(incomplete)).encode())
    for moved in install_site(site, folder):
        say(f"A file of yours stood where the site needs one of its own. It is now {moved}.")
    shutil.rmtree(work)


def _copy_assets(target: Path) -> None:
    shutil.copytree(SITE_SOURCES / "assets", target, copy_function=shutil.copyfile)
    target.chmod(0o755)  # the installed copies may be read-only
    (target / "vega.js").write_bytes(vega_bundle())


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w+", title.casefold()))


def _shadowed_words(names: list[str]) -> set[str]:
    """The search matches the starts of words, so without a boost F10 is as good an answer to "F1" as F1."""
    words = _words(" ".join(names))
    return words & {word[:end] for word in words for end in range(2, len(word))}


def _repeats_home(report: Report) -> str | None:
    """The usual address of a page that is the home page. It stays, so that links to it last."""
    if len(report.pairs) == 1:
        return report.pair_path(*next(iter(report.pairs)))
    return report.problem_path(next(iter(report.problems))) if len(report.problems) == 1 else None


def _navigation(report: Report, paths: set[str]) -> list[Any]:
    """Pairs are reached through links: listing them here would bloat every page."""

    def existing(*wanted: str) -> list[Any]:
        return [path for path in wanted if path in paths]

    problems = existing("problems/index.md")
    for name, instances in report.instances.items():
        own = existing(*map(report.problem_path, instances))
        problems += [{str(escape(name)): [report.function_path(name), *own]}] if len(own) > 1 else own
    algorithms = existing("algorithms/index.md", *map(report.algorithm_path, report.algorithms))
    return [
        {"Home": "index.md"},
        *({title: pages} for title, pages in (("Problems", problems), ("Algorithms", algorithms)) if pages),
        *existing("settings.md", "reproduction.md", "glossary.md", "methods.md", "data.md"),
    ]


def vega_bundle() -> bytes:
    """Vega, Vega-Lite and vega-embed, so that the site needs no network. Making it takes seconds."""
    cached = user_cache_path("reportgen") / f"vega-{VEGA_LITE}-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return cached.read_bytes()

    import vl_convert

    bundle = vl_convert.javascript_bundle(vl_version=VEGA_LITE).encode()  # type: ignore[call-arg]
    with suppress(OSError):
        write_bytes(cached, bundle)
    return bundle
