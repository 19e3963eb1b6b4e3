"""The reproduction page's marks follow from its printed numbers, by the cuts that it states."""

import re
from collections.abc import Callable

from claims.claim import Checks, claim, equal
from claims.pages import ReproductionPage
from claims.printed import numbers

Rule = Callable[[float, float], bool]


def _beyond(distance: float, factor: float = 0) -> Rule:
    return lambda a, b: abs(a - b) > distance + 1e-9 and (not factor or max(a, b) > factor * min(a, b))


# A column that tells the table, the cells that hold the published figure and ours, and the cut.
TABLES: list[tuple[str, list[tuple[str, ...]], Rule]] = [
    ("Published gap", [("Published gap", "Our gap")], _beyond(0.05, 2)),
    ("Pair (published / ours)", [("25%",), ("50%",), ("75%",), ("99%",)], _beyond(1, 1.5)),
    ("Component 1", [("Component 1",), ("Component 2",), ("Component 3",)], _beyond(3)),
    ("Our Spearman", [("Published Spearman", "Our Spearman")], _beyond(0.2)),
]
TALLIES = {
    "Published gap": r"median gap .*? in (\d+) of (\d+)",
    "Pair (published / ours)": r"mean generation .*? in (\d+) of (\d+)",
    "Component 1": r"share of variance .*? in (\d+) of (\d+)",
    "Our Spearman": r"rank correlation .*? in (\d+) of (\d+)",
}


def _rows(page: ReproductionPage, column: str) -> list[dict[str, str]]:
    return [row for table in page.tables(column) for row in table]


@claim(ReproductionPage)
def marks(page: ReproductionPage) -> Checks:
    for column, comparisons, differs in TABLES:
        for row in _rows(page, column):
            for cells in comparisons:
                printed = " / ".join(row[cell] for cell in cells)
                if len(figures := numbers(printed)) == 2:
                    yield equal(f"the mark on '{printed}' in {row}", "≠" in printed, differs(*figures))
    for row in _rows(page, "In common"):
        common = len(set(row["Published"].split(", ")) & set(row["Ours"].split(", ")))
        yield equal(f"what {row['Pair']} has in common", row["In common"], f"{common}{' ≠' * (common < 3)}")


@claim(ReproductionPage)
def reversed_signs(page: ReproductionPage) -> Checks:
    if rows := _rows(page, "Our Spearman"):
        pairs = [numbers(f"{row['Published Spearman']} {row['Our Spearman']}") for row in rows]
        true = sum(theirs * ours < 0 and abs(theirs - ours) > 0.2 + 1e-9 for theirs, ours in pairs)
        stated = sum(map(int, re.findall(r"In (\d+), our sign is the reverse", page.text)))
        yield equal("the reversed signs", stated, true)


@claim(ReproductionPage)
def tallies(page: ReproductionPage) -> Checks:
    for column, pattern in TALLIES.items():
        if rows := _rows(page, column):
            agreeing = sum("≠" not in "".join(row.values()) for row in rows)
            found = re.search(pattern, page.text)
            yield equal(f"the tally of '{column}'", found and found.groups(), (str(agreeing), str(len(rows))))
