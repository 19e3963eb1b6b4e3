"""What changed since an earlier report, as the home page and the summaries tell it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.core.runs import Names
from reportgen.core.words import listing
from reportgen.narrate import change_figures
from reportgen.narrate.page import Page
from reportgen.present import text
from reportgen.present.report import Report, natural
from reportgen.warehouse.connection import Row

MOST_HISTORIES = 30


@dataclass(frozen=True)
class Shift:
    """An algorithm, or with None the whole study, that got better or worse."""

    algorithm: str | None
    way: str
    pairs: list[Row]  # that did so by themselves
    overall: Row | None  # the test of its pairs together, if that shows it
    leaning: int  # pairs whose runs went that way, however slightly
    compared: int


class Changes:
    is_of_two_folders = False

    def __init__(self, report: Report) -> None:
        self.report = report
        (dates,) = report.rows("FROM last_change") or [report.meta]
        self.since, self.made_at = dates["previous_made_at"], dates["made_at"]
        self.is_compared = dates is not report.meta  # releases before format 3 compared only findings
        self.differences = report.rows("FROM differences ORDER BY position")
        self.overall = {row["algorithm"]: row for row in report.rows("FROM overall_differences")}
        self.findings = report.rows("FROM changes ORDER BY problem, algorithm, topic")
        self._recounted = self._pairs("causes WHERE kind = 'runs'")
        self.shifts = [shift for way in ("worse", "better") for shift in self._shifts(way)]

    @property
    def is_regression(self) -> bool:
        return any(shift.way == "worse" for shift in self.shifts)

    def _shifts(self, way: str) -> list[Shift]:
        def shift(algorithm: str | None) -> Shift:
            own = [row for row in self.on("tested", "same_runs") if algorithm in (None, row["algorithm"])]
            whole = self.overall.get(algorithm)
            return Shift(
                algorithm,
                way,
                [row for row in own if row["outcome"] == way],
                whole if whole and whole["outcome"] == way else None,
                self.leaning(own, way),
                len(own),
            )

        found = [each for each in map(shift, self.report.algorithms) if each.pairs or each.overall]
        if not any(each.overall for each in found) and (everything := shift(None)).overall:
            found.append(everything)
        return sorted(found, key=lambda each: (not each.overall, -len(each.pairs)))

    @staticmethod
    def leaning(rows: list[Row], way: str) -> int:
        effects = (row["effect"] for row in rows if row["effect"] is not None)
        return sum(effect < 0.5 if way == "worse" else effect > 0.5 for effect in effects)

    def on(self, *bases: str) -> list[Row]:
        return [row for row in self.differences if row["basis"] in bases]

    def that(self, change: str) -> list[Row]:
        return [row for row in self.findings if row["change"] == change]

    @property
    def rebudgeted(self) -> list[Row]:
        """The pairs whose result moved with their budget, which a comparison at equal budgets hides."""
        own = (row for row in self.differences if row["budget"] or row["basis"] == "unequal_budgets")
        return [row for row in own if row["final_before"] != row["final_after"]]

    def measure(self, row: Row) -> str:
        notation = self.report.notation(row["algorithm"], row["problem"])
        if notation.pair["objectives"]:
            return "median share of the hypervolume"
        is_single = notation.pair["runs"] == 1 and (row["algorithm"], row["problem"]) not in self._recounted
        return f"{'best' if is_single else 'median'} {notation.result_name}"

    def values(self, row: Row, prefix: str = "") -> list[str]:
        """Before and after, in enough digits to tell them apart."""
        notation = self.report.notation(row["algorithm"], row["problem"])
        old, new = both = row[f"{prefix}before"], row[f"{prefix}after"]
        is_front = bool(notation.pair["objectives"])
        said = [
            "infeasible" if value is None else f"{value:.2%}" if is_front else notation.result(value)
            for value in both
        ]
        if said[0] != said[1] or old == new or is_front or notation.shows_gap:
            return said
        digits = text.digits_to_show(new, abs(new - old))
        return [text.no_better(value, notation.pair["maximise"], None, digits) for value in both]

    def causes(self) -> Iterator[tuple[str, list[Row]]]:
        """Each group of pairs, in words, with the causes that they share."""
        pairs: dict[tuple[str, ...], list[Names]] = defaultdict(list)
        for row in self.report.rows("FROM causes"):
            cause: tuple[str, ...] = row["kind"], row["name"], row["before"], row["after"]
            pairs[cause].append((row["algorithm"], row["problem"]))
        groups = defaultdict(list)
        for cause, own in pairs.items():
            groups[tuple(own)].append(dict(zip(("kind", "name", "before", "after"), cause, strict=True)))
        for group, rows in groups.items():
            yield self._subject(set(group)), rows

    def _subject(self, pairs: set[Names]) -> str:
        report = self.report
        if len(pairs) > 1:
            if pairs == report.pairs.keys():
                return "Every pair"
            for place in (0, 1):
                names = {each[place] for each in pairs}
                if pairs == {each for each in report.pairs if each[place] in names}:
                    return listing(sorted(names, key=natural), 4)
        return listing((report.label(each) for each in report.pairs if each in pairs), 4)

    @property
    def has_other_objective(self) -> bool:
        return bool(self.report.rows("FROM causes WHERE kind = 'objective' LIMIT 1"))

    @property
    def drawn(self) -> list[Names]:
        kept = self._pairs("earlier_convergence")
        return [names for row in self.differences if (names := (row["algorithm"], row["problem"])) in kept]

    def _pairs(self, source: str) -> set[Names]:
        rows = self.report.rows(f"SELECT DISTINCT algorithm, problem FROM {source}")
        return {(row["algorithm"], row["problem"]) for row in rows}

    @property
    def tracked(self) -> list[str]:
        """The problems whose results have moved, those of the last change first."""
        rows = self.report.rows(
            """SELECT DISTINCT problem FROM history SEMI JOIN pairs USING (algorithm, problem)
            GROUP BY algorithm, problem HAVING count(DISTINCT median) > 1"""
        )
        known = {row["problem"] for row in rows}
        ordered = dict.fromkeys([*(row["problem"] for row in self.differences), *self.report.problems])
        return [problem for problem in ordered if problem in known][:MOST_HISTORIES]


def lead_with_changes(page: Page) -> None:
    """Make a page the one that tells what changed."""
    page.changes, page.draw_changes = Changes(page.report), change_figures


class ChangesPage(Page):
    """Nothing but what changed, between two folders."""

    template = "changes.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "index.md", report.title)
        lead_with_changes(self)
        self.changes.is_of_two_folders = True
        self.failures = self.say_failures(report.failures)
