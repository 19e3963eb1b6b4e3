"""A page's body as HTML, ready for the theme. Making it is the slow part of a site, so it is kept."""

import dataclasses
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils import CountHandler

from reportgen.narrate.page import FIGURES_TAG
from reportgen.present.cache import MKDOCS_CONFIG, SITE_SOURCES


@dataclass(frozen=True)
class Sheet:
    title: str  # as HTML
    meta: dict[str, Any]
    content: str
    headings: list[Any]  # as Python-Markdown gives them
    search: list[dict[str, Any]]

    def as_text(self) -> str:
        """The content is most of a sheet, and would be slow to read as JSON."""
        return f"{json.dumps(vars(self) | {'content': None})}\n{self.content}"

    @classmethod
    def from_text(cls, text: str) -> "Sheet":
        head, _, content = text.partition("\n")
        return cls(**json.loads(head) | {"content": content})

    def boosted(self, boost: float) -> "Sheet":
        return dataclasses.replace(self, search=[entry | {"boost": boost} for entry in self.search])


def configuration(**overrides: Any) -> MkDocsConfig:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    return load_config(str(MKDOCS_CONFIG), **overrides)


class Typesetter:
    """Turns Markdown into sheets as a MkDocs build does, on a site that has the pages at `paths`."""

    def __init__(self, paths: Iterable[str]) -> None:
        # No folder is read or written, but MkDocs wants two that are apart and do not hold its configuration.
        nowhere = str(SITE_SOURCES.parent / "unwritten")
        self._config = configuration(docs_dir=str(SITE_SOURCES / "assets"), site_dir=nowhere)
        self._files = Files([File(path, None, nowhere, use_directory_urls=False) for path in paths])

    def sheet(self, path: str, markdown: str) -> Sheet:
        from material.plugins.search.plugin import SearchIndex

        # The figures' data is most of a page, and neither Markdown nor the search has any use for it.
        prose, tag, figures = markdown.partition(FIGURES_TAG)
        file = self._files.src_uris[path]
        file.content_string = prose
        page, index = Page(None, file, self._config), SearchIndex()
        with strictly():
            page.read_source(self._config)
            page.render(self._config, self._files)
        index.add_entry_from_context(page)
        content = re.sub(r'\s?data-search-\w+="[^"]+"', "", page.content or "")
        content += f"\n{tag}{figures.rstrip()}" if tag else ""
        return Sheet(str(page.title), dict(page.meta), content, _headings(page.toc), index.entries)


def _headings(links: Iterable[Any]) -> list[Any]:
    return [
        {"name": link.title, "id": link.id, "level": link.level, "children": _headings(link.children)}
        for link in links
    ]


@contextmanager
def strictly() -> Iterator[None]:
    """MkDocs tells of a broken link by logging a warning, which must count whatever the caller has set."""
    logger, counter = logging.getLogger("mkdocs"), CountHandler()
    level, propagate, handlers = logger.level, logger.propagate, logger.handlers
    logger.setLevel(logging.WARNING)
    logger.propagate, logger.handlers = False, [logging.StreamHandler(), counter]
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.propagate, logger.handlers = propagate, handlers
    if counter.get_counts():
        raise Abort("MkDocs found faults in a page.")
