"""The pages that a report has, and its answers as plain text."""

import re
from collections.abc import Iterator, Sequence

from reportgen.core.runs import Names
from reportgen.narrate.algorithm_page import AlgorithmPage
from reportgen.narrate.changes import ChangesPage, lead_with_changes
from reportgen.narrate.page import Page, environment
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.reference import DataPage
from reportgen.narrate.reproduction_page import ReproductionPage
from reportgen.narrate.settings_page import SettingsPage
from reportgen.narrate.study_pages import AlgorithmIndex, FunctionPage, HomePage, ProblemIndex
from reportgen.present.report import Report
from reportgen.present.text import unlinked


def pair_page(report: Report, names: Names) -> PairPage:
    page = PairPage(report, names)
    page.title = report.label(names)
    return page


def answering_page(report: Report) -> Page:
    """The page whose answer is the whole report's."""
    if len(report.pairs) == 1:
        return pair_page(report, next(iter(report.pairs)))
    return ProblemPage(report, next(iter(report.problems))) if len(report.problems) == 1 else HomePage(report)


def home_page(report: Report) -> Page:
    """The answering page, with the report's title, failures and changes."""
    page = answering_page(report)
    if not isinstance(page, HomePage):
        home = HomePage(report)
        page.path, page.title, page.failures = home.path, report.title, home.failures
        lead_with_changes(page)
    return page


def _appendices(report: Report) -> Iterator[Page]:
    yield DataPage(report)
    yield from (FunctionPage(report, name) for name in report.functions)
    if any(pair["paper"] for pair in report.pairs.values()):
        yield ReproductionPage(report)
    if (settings := SettingsPage(report)).grids:
        yield settings


def overviews(report: Report) -> Iterator[Page]:
    """The site's pages, besides those of each problem and pair. An index of one name is left out."""
    yield home_page(report)
    yield from _appendices(report)
    if len(report.problems) > 1:
        yield ProblemIndex(report)
    if len(report.algorithms) > 1:
        yield AlgorithmIndex(report)
    if not report.is_one_page:
        yield from (AlgorithmPage(report, name) for name in report.algorithms)


def all_pages(report: Report, algorithm: str | None = None, problem: str | None = None) -> Iterator[Page]:
    """Every page at its usual address, even where a small site leaves it out; or those of one name."""
    if algorithm is None and problem is None:
        yield from (page(report) for page in (HomePage, ProblemIndex, AlgorithmIndex))
        yield from _appendices(report)
    if algorithm is None:
        yield from (ProblemPage(report, name) for name in report.problems if problem in (None, name))
    if problem is None:
        yield from (AlgorithmPage(report, name) for name in report.algorithms if algorithm in (None, name))
    yield from (
        pair_page(report, names)
        for names in report.pairs
        if algorithm in (None, names[0])
        and problem in (None, names[1])
        and (report.has_page(*names) or names == (algorithm, problem))
    )


def answer_pages(report: Report, pairs: Sequence[Names]) -> list[Page]:
    """One for each of these pairs, but one for all the instances of a function, or for all final results."""
    known = [names for names in pairs if names in report.pairs]
    if len(known) > 1 and all(report.pairs[names]["data"] == "final_results" for names in known):
        problems = list(dict.fromkeys(problem for _, problem in known))
        return [HomePage(report, problems) if len(problems) > 1 else ProblemPage(report, problems[0])]
    function_of = {problem: name for name, problems in report.functions.items() for problem in problems}
    subjects = dict.fromkeys(function_of.get(names[1], names) for names in known)
    return [
        FunctionPage(report, each) if isinstance(each, str) else pair_page(report, each) for each in subjects
    ]


def as_text(pages: Sequence[Page], is_titled: bool = False) -> str:
    titles = is_titled or len(pages) > 1
    return "\n\n".join("\n".join([*[page.title] * titles, *page.answer.plain()]) for page in pages)


def summary_of(report: Report, with_changes: bool = True) -> str:
    """What changed and the report's answer, as Markdown without links, for a CI job or a Prefect artifact."""
    return _summary(HomePage(report), answering_page(report), with_changes)


def comparison_of(page: ChangesPage) -> str:
    """What changed between two folders, in the same form."""
    return _summary(page, None, with_changes=True)


def _summary(home: Page, answering: Page | None, with_changes: bool) -> str:
    template = environment().get_template("summary.md.j2")
    markdown = template.render(page=answering, home=home, report=home.report, with_changes=with_changes)
    markdown = re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^</?div.*", "", markdown)).lstrip()
    # It is also read raw, in logs. Once no link is left, spaces, quotes, round brackets and = are inert, as
    # is an underscore inside a word and a colon inside a time.
    markdown = re.sub(r"(?<=[^\W_])&#95;(?=[^\W_])", "_", unlinked(markdown))
    markdown = re.sub(r"(?<=\d)&#58;(?=\d)", ":", markdown)
    markdown = markdown.replace("&#60; ", "< ")  # before a space it starts no tag
    return re.sub(r"&#(32|39|40|41|61);", lambda match: chr(int(match[1])), markdown)
