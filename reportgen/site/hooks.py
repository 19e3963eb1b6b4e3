"""MkDocs' hooks. They only save time: the sources give the same site without them."""

import re
from typing import Any

from jinja2 import Environment
from mkdocs.plugins import event_priority
from mkdocs.structure.pages import Page

from reportgen.present.cache import bytecode_cache

# Figures' queries and data are most of a page, and hold nothing for Markdown or for the search.
_FINISHED = re.compile(
    r'(</summary>\s*<pre><code class="rg-sql">|<script type="application/json" id="rg-figures">)([^<]*)'
)
_ASIDE = "set_aside"


def on_env(env: Environment, **context: Any) -> Environment:
    env.bytecode_cache = bytecode_cache()
    return env


def on_page_markdown(markdown: str, page: Page, **context: Any) -> str:
    parts: list[str] = page.meta.setdefault(_ASIDE, [])

    def set_aside(found: re.Match[str]) -> str:
        parts.append(found[2])
        return f"{found[1]}{len(parts) - 1}"

    return _FINISHED.sub(set_aside, markdown)


@event_priority(-50)  # after the search has read the page
def on_page_context(context: Any, page: Page, **others: Any) -> None:
    parts = page.meta.pop(_ASIDE)
    page.content = _FINISHED.sub(lambda found: found[1] + parts[int(found[2])], page.content or "")
