"""Building the static site from the warehouse."""

import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from reportgen.narrate.study_pages import all_pages
from reportgen.present.report import Report
from reportgen.present.text import escape
from reportgen.store.atomic import replace_folder, write_bytes
from reportgen.store.folder import SITE_STAMP, Folder
from reportgen.warehouse.connection import open_warehouse

SOURCES = Path(str(files("reportgen.site_src")))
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
const page = /[/](pairs[/][^/]+[/]|problems[/]|algorithms[/])?[^/]*$/;
document.getElementById("home").pathname = location.pathname.replace(page, "/index.html");
</script>
</html>
"""


def build_site(folder: Folder) -> None:
    """The old site stays until the new one is whole. The caller holds the folder."""
    work = folder.scratch / uuid.uuid4().hex
    docs, site = work / "docs", work / "site"
    shutil.copytree(
        SOURCES,
        docs,
        ignore=shutil.ignore_patterns("*.py", "__pycache__", "*.yml"),
        copy_function=shutil.copyfile,
    )
    for directory in (docs, docs / "assets"):
        directory.chmod(0o755)  # the installed copies may be read-only
    (docs / "assets" / "vega.js").write_bytes(_vega_bundle())
    with open_warehouse(folder.warehouse) as connection:
        report = Report(connection)
        shadowed = _shadowed_words([*report.problems, *report.algorithms])
        for page in all_pages(report):
            (docs / page.path).parent.mkdir(parents=True, exist_ok=True)
            markdown = page.markdown
            if shadowed & _words(page.title):
                markdown = markdown.replace("---\n", f"---\nsearch:\n  boost: {WHOLE_WORD_BOOST}\n", 1)
            (docs / page.path).write_text(markdown, encoding="utf-8")
    _run_mkdocs(
        docs_dir=str(docs),
        site_dir=str(site),
        site_name=str(escape(report.meta["title"])),
        nav=_navigation(
            report, [name for name in ("settings.md", "reproduction.md") if (docs / name).exists()]
        ),
    )
    (site / "404.html").write_text(_NOT_FOUND, encoding="utf-8")
    (site / SITE_STAMP).write_text(report.meta["revision"], encoding="utf-8")
    replace_folder(site, folder.site, folder.retired_site)
    shutil.rmtree(work)


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w+", title.casefold()))


def _shadowed_words(names: list[str]) -> set[str]:
    """The search matches the starts of words, so without a boost F10 is as good an answer to "F1" as F1."""
    words = _words(" ".join(names))
    return words & {word[:end] for word in words for end in range(2, len(word))}


def _navigation(report: Report, optional: list[str]) -> list[Any]:
    """Pairs are reached through links: listing them here would bloat every page."""
    return [
        {"Home": "index.md"},
        {"Problems": ["problems/index.md", *map(report.problem_path, report.problems)]},
        {"Algorithms": ["algorithms/index.md", *map(report.algorithm_path, report.algorithms)]},
        *optional,
        "reading.md",
        "glossary.md",
        "methods.md",
        "data.md",
    ]


def _vega_bundle() -> bytes:
    """Vega, Vega-Lite and vega-embed, so that the site needs no network. Making it takes seconds."""
    cached = user_cache_path("reportgen") / f"vega-{VEGA_LITE}-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return cached.read_bytes()

    import vl_convert

    bundle = vl_convert.javascript_bundle(vl_version=VEGA_LITE).encode()  # type: ignore[call-arg]
    with suppress(OSError):
        write_bytes(cached, bundle)
    return bundle


def _run_mkdocs(**overrides: Any) -> None:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    # In a wheel the configuration lies among the sources; in a checkout, at its top.
    path = next(path for path in (SOURCES / "mkdocs.yml", SOURCES.parent / "mkdocs.yml") if path.exists())
    with _warnings_only():
        config = load_config(str(path), **overrides)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()


@contextmanager
def _warnings_only() -> Iterator[None]:
    """Strict mode counts warnings through the logger, so they must pass whatever the caller has set."""
    logger, handler = logging.getLogger("mkdocs"), logging.StreamHandler()
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.WARNING)
    logger.propagate = False
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate
