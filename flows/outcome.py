"""What a command says at its end."""

from collections.abc import Sequence

from reportgen.core.containment import log
from reportgen.core.runs import Names
from reportgen.core.words import listing
from reportgen.store.error_log import logging_errors
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure

from .progress import say, show

MOST_ANSWERS = 4


def print_answers(folder: Folder, pairs: Sequence[Names], is_titled: bool = False) -> None:
    show(f"\n{answers(folder, pairs, is_titled)}")


def answers(folder: Folder, pairs: Sequence[Names], is_titled: bool = False) -> str:
    """Each pair's; or, where those are too many to read, the whole report's."""
    from reportgen.narrate.pages import answer_pages, answering_page, as_text
    from reportgen.present.report import Report
    from reportgen.warehouse.connection import open_warehouse

    with open_warehouse(folder.warehouse) as connection:
        report = Report(connection)
        pages = answer_pages(report, pairs)
        if len(pages) > MOST_ANSWERS:
            pages, is_titled = [answering_page(report)], True
        return as_text(pages, is_titled)


def report_failures(failures: Sequence[Failure], folder: Folder) -> int:
    """Returns the exit status."""
    by_message: dict[str, list[str]] = {}
    for failure in failures:
        pairs = [f"{failure.algorithm} on {failure.problem}"] if failure.algorithm else []
        by_message.setdefault(failure.message, []).extend(pairs)
    with logging_errors(folder.error_log):
        for message, pairs in by_message.items():
            log.error("%s", f"{', '.join(pairs)} failed: {message}" if pairs else message)
    listed = folder.incomplete_pages
    if incomplete := listed.read_text(encoding="utf-8").splitlines() if listed.exists() else []:
        say(
            f"reportgen: a part is missing from {listing(incomplete, 4)}, through a fault of reportgen's. "
            f"The rest was built, and {folder.error_log} has the details."
        )
        return 1
    if not failures:
        return 0
    return 2 if all(failure.is_bad_input for failure in failures) else 1
