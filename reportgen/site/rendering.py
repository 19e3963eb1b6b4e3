"""Rendering the sheets that an output folder does not hold yet, on all cores if there are enough of them."""

import json
import re
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reportgen.narrate.pages import overviews
from reportgen.narrate.reference import glossary_for, methods_for
from reportgen.present.cache import key_of, read_kept, remembered
from reportgen.present.report import Report
from reportgen.site.helpers import helping, spare_cores
from reportgen.site.plan import Planned, fingerprints, local_pages
from reportgen.site.sheets import Sheet, Typesetter
from reportgen.store.atomic import partial_file
from reportgen.store.error_log import logging_errors
from reportgen.store.folder import Folder
from reportgen.warehouse.connection import open_warehouse

PAGES_PER_HELPER = 16  # fewer are rendered before a helper has loaded its libraries
MOST_HELPERS = 15
_REFERENCE = re.compile(r'href="([^"#]*#[^"]*)')


def sheets_folder(folder: Folder) -> Path:
    return folder.state / "sheets"


class Sheets:
    """A site's sheets, by their pages' paths."""

    def __init__(self, folder: Folder, paths: list[str]) -> None:
        self.paths, self._typesetter = paths, Typesetter(paths)
        self._kept, self._scratch = sheets_folder(folder), folder.scratch
        self._keys: dict[str, str] = {}
        self.general: dict[str, str] = {}  # the Markdown of pages that other reports have too

    def __getitem__(self, path: str) -> Sheet:
        if path in self._keys:
            return Sheet.from_text(zlib.decompress((self._kept / self._keys[path]).read_bytes()).decode())
        markdown = self.general[path]
        return Sheet.from_text(remembered(lambda: self._typesetter.sheet(path, markdown).as_text(), markdown))

    def lacks(self, page: Planned) -> bool:
        self._keys[page.path] = page.key
        return read_kept(self._kept / page.key) is None

    def render(self, page: Planned) -> None:
        sheet = self._typesetter.sheet(page.path, page.make().markdown)
        self._kept.mkdir(exist_ok=True)
        with partial_file(self._scratch) as draft:
            draft.write_bytes(zlib.compress(sheet.as_text().encode(), 1))
            try:
                draft.replace(self._kept / page.key)
            except PermissionError:  # Windows, while another process has its own copy of the sheet open
                if self.lacks(page):
                    raise

    def render_unclaimed(self, pages: Iterable[Planned], claims: Path) -> None:
        for page in pages:
            try:
                (claims / page.key).touch(exist_ok=False)
            except FileExistsError:
                continue
            self.render(page)

    def sweep(self) -> None:
        wanted = set(self._keys.values())
        for path in self._kept.iterdir():
            if path.name not in wanted:
                path.unlink()


def render_sheets(folder: Folder, report: Report, work: Path) -> Sheets:
    with report.connection.cursor() as other, ThreadPoolExecutor(1) as pool:  # joined before it is closed
        hashing = pool.submit(fingerprints, other.execute("USE warehouse"))
        wide = list(overviews(report))
        local = local_pages(report, hashing.result())
    generated = [*(page.path for page in wide), *(page.path for page in local)]
    sheets = Sheets(folder, ["glossary.md", "methods.md", *generated])
    due = [page for page in local if sheets.lacks(page)]
    claims = work / "claims"
    claims.mkdir()
    (claims / "order").write_text(json.dumps([sheets.paths, [page.key for page in due]]), encoding="utf-8")
    count = min(spare_cores(), len(due) // PAGES_PER_HELPER, MOST_HELPERS)
    with helping(count, __name__, root=str(folder.root), claims=str(claims)):
        while wide:  # they draw on every problem, so only their text tells whether they have changed
            page = wide.pop()
            planned = Planned(page.path, key_of(page.path, page.markdown), lambda page=page: page)  # type: ignore[misc]
            if page.is_general:
                sheets.general[page.path] = page.markdown
            elif sheets.lacks(planned):
                sheets.render(planned)
        sheets.render_unclaimed(due, claims)
        for planned in filter(sheets.lacks, due):  # waiting for a helper's last page would be no quicker
            sheets.render(planned)
    links = [link for path in generated for link in _REFERENCE.findall(sheets[path].content)]
    sheets.general["methods.md"] = methods = methods_for(report, links)
    sheets.general["glossary.md"] = glossary_for([*links, methods])
    sheets.sweep()
    return sheets


def help_out(root: str, claims: str) -> None:
    folder = Folder(Path(root))
    paths, due = json.loads(Path(claims, "order").read_bytes())
    with open_warehouse(folder.warehouse) as connection, logging_errors(folder.error_log):
        by_key = {page.key: page for page in local_pages(Report(connection), fingerprints(connection))}
        Sheets(folder, paths).render_unclaimed((by_key[key] for key in due), Path(claims))
