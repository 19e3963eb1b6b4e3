"""Does each page agree with its own data?

Reads the findings, sentences, tables and charts' queries of a built report, and works their claims out
again with none of the analysis's code. The claims are in `claims/`, a file for each topic.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from claims.pages import Page, built_pages
from claims.registry import CLAIMS

from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.warehouse.connection import open_warehouse


def check(page: Page) -> Iterator[tuple[str, bool, str]]:
    """Each claim on a page: its kind, whether it holds, and the complaint if it does not."""
    for claim in CLAIMS:
        if isinstance(page, claim.page_type):
            yield from ((claim.name, bool(holds), complaint) for holds, complaint in claim.check(page))


def audit(out: Path) -> tuple[Counter[str], list[tuple[str, str, str]]]:
    """How many claims of each kind were checked, and the disagreements as (kind, page, complaint)."""
    with open_warehouse(Folder(out).warehouse) as connection:
        results = [(page.path, *r) for page in built_pages(Report(connection), out) for r in check(page)]
    faults = [(kind, path, complaint) for path, kind, holds, complaint in results if not holds]
    return Counter(kind for _, kind, *_ in results), faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="an output folder with its site built")
    checked, faults = audit(parser.parse_args().out)
    for kind, path, complaint in faults:
        print(f"{path}: {kind}: {complaint}")
    print(f"{len(faults)} disagreements in {checked.total()} claims: {dict(checked)}")
    sys.exit(bool(faults))
