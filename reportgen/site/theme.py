"""Having MkDocs put finished sheets into its theme, with the navigation and the search index."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.commands.build import build
from mkdocs.config.base import LegacyConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.toc import get_toc

from reportgen.present.bytecode import KeptBytecode
from reportgen.site.sheets import Sheet, configuration, strictly


class _Sheets(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """MkDocs reads empty files. Each page is filled on its way into the theme, and emptied afterwards."""

    def __init__(self, sheet_at: Callable[[str], Sheet]) -> None:
        self._sheet_at = sheet_at

    def on_nav(self, nav: Any, /, *, config: Any, files: Any) -> Any:
        for page in nav.pages:
            page.title = page.title or self._sheet_at(page.file.src_uri).title
        return nav

    @event_priority(-50)  # after the search plugin, which would parse the content again
    def on_page_context(self, context: Any, /, *, page: Any, config: Any, nav: Any) -> Any:
        sheet = self._sheet_at(page.file.src_uri)
        page.meta, page.content, page.toc = sheet.meta, sheet.content, get_toc(sheet.headings)
        config.plugins["material/search"].search_index.entries += sheet.search
        return context

    def on_post_page(self, output: str, /, *, page: Any, config: Any) -> str:
        page.content = ""
        return output


class _Loader(jinja2.FileSystemLoader):
    def list_templates(self) -> list[str]:
        """Without the theme's ten thousand icons, which MkDocs would list only to pass over them."""
        found = set()
        for root in self.searchpath:
            for folder, inner, names in os.walk(root):
                inner[:] = [name for name in inner if not name.startswith(".")]
                found |= {Path(folder, name).relative_to(root).as_posix() for name in names}
        return sorted(found)


def assemble(sheet_at: Callable[[str], Sheet], **overrides: Any) -> None:
    with strictly():
        config = configuration(**overrides)
        config.plugins["sheets"] = _Sheets(sheet_at)
        environment = config.theme.get_env()
        environment.loader, environment.bytecode_cache = _Loader(config.theme.dirs), KeptBytecode()
        # Plugins each ask for an environment, and would load the same templates into it.
        config.theme.get_env = lambda: environment  # type: ignore[method-assign]
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
