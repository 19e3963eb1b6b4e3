"""Building the static site from the warehouse."""

import logging
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.present.report import Report
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import SITE_STAMP, Folder
from reportgen.store.site_files import install_site
from reportgen.warehouse.connection import open_warehouse


def build_site(
    folder: Folder, afresh: bool = False, say: Callable[[str], None] = lambda message: None
) -> None:
    """The old site stays until the new one is whole. The caller holds the folder.

    Unless `afresh`, Markdown is written anew only for the pages whose data has changed.
    """
    from reportgen.site.pages import generated_pages
    from reportgen.site.sources import write_sources

    work = folder.scratch / uuid.uuid4().hex
    if afresh:
        shutil.rmtree(folder.kept_pages, ignore_errors=True)
    with open_warehouse(folder.warehouse) as connection:
        report = Report(connection)
        incomplete = write_sources(report, generated_pages(report, folder.kept_pages), work)
    site = run_mkdocs(work)
    (site / SITE_STAMP).write_text(report.meta["revision"], encoding="utf-8")
    addresses = sorted(path.removesuffix(".md") + ".html" for path in incomplete)
    write_bytes(folder.incomplete_pages, "\n".join(addresses).encode())
    for moved in install_site(site, folder):
        say(f"A file of yours stood where the site needs one of its own. It is now {moved}.")
    shutil.rmtree(work)


def run_mkdocs(project: Path) -> Path:
    """As `mkdocs build` does there. Returns the site's folder."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    with _hearing_warnings():
        config = load_config(str(project / "mkdocs.yml"), hooks=[str(Path(__file__).with_name("hooks.py"))])
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
    return Path(config.site_dir)


@contextmanager
def _hearing_warnings() -> Iterator[None]:
    """A strict build counts the warnings that it logs, so the caller's level must not silence them."""
    logger, handler = logging.getLogger("mkdocs"), logging.StreamHandler()
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.WARNING)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        logger.propagate = propagate
