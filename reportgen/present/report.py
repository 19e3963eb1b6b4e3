"""The warehouse as the pages see it, and the names and colours that they share."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from reportgen.core.names import distinct_slugs
from reportgen.core.privacy import kind_of_error, without_places
from reportgen.present.notation import Notation
from reportgen.present.style import algorithm_colours
from reportgen.warehouse.connection import Connection, Row, fetch


def natural(name: str) -> tuple[list[str], str]:
    """Sorts F2 before F10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def best_informed(pairs: Iterable[Row]) -> Row:
    """The pair that speaks for a problem: imported runs know neither its function nor its optimum."""
    return min(pairs, key=lambda pair: pair["optimum"] is None)


def _publishable(pair: Row) -> Row:
    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(cleaned, value))
        return without_places(value) if isinstance(value, str) else value

    return pair | {key: cleaned(pair[key]) for key in ("study", "command", "notes", "function", "settings")}


class Report:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        (self.meta,) = self.rows("FROM meta")
        pairs = sorted(
            map(_publishable, self.rows("FROM pairs")),
            key=lambda p: (p["suite"] == "bits", natural(p["problem"]), natural(p["algorithm"])),
        )
        self.pairs = {(pair["algorithm"], pair["problem"]): pair for pair in pairs}
        self.problems = _grouped(pairs, "problem")
        self.algorithms = _grouped(
            sorted(pairs, key=lambda p: (p["suite"] == "bits", natural(p["algorithm"]))), "algorithm"
        )
        self.colours = algorithm_colours(
            [[pair["algorithm"] for pair in group] for group in self.problems.values()]
        )
        self._problem_slugs, self._algorithm_slugs = (
            distinct_slugs(self.problems),
            distinct_slugs(self.algorithms),
        )

    def rows(self, query: str) -> list[Row]:
        return fetch(self.connection, query)

    @functools.cached_property
    def failures(self) -> list[Row]:
        rows = self.rows("FROM failures ORDER BY ALL")
        if self.meta["format_version"] < 3:  # it holds exceptions' own words
            rows = [row | {"message": kind_of_error(row["message"])} for row in rows]
        return [row | {"message": row["message"].removesuffix(".")} for row in rows]

    @functools.cached_property
    def _variables(self) -> dict[tuple[str, str], list[Row]]:
        by_pair = defaultdict(list)
        for row in self.rows(
            """SELECT v.*, printed_value FROM variables AS v
            LEFT JOIN settling USING (algorithm, problem, variable) ORDER BY position"""
        ):
            by_pair[row["algorithm"], row["problem"]].append(row)
        return by_pair

    @functools.cached_property
    def rivals(self) -> dict[str, list[Row]]:
        """By problem, the pairs that were ranked against each other, the best first."""
        ranked = self.rows("SELECT algorithm, problem FROM rankings ORDER BY position")
        pairs = (self.pairs[row["algorithm"], row["problem"]] for row in ranked)
        return self.problems | _grouped(pairs, "problem")  # the ranking may have failed

    def notation(self, algorithm: str, problem: str) -> Notation:
        return Notation(self.pairs[algorithm, problem], self._variables[algorithm, problem])

    def pair_path(self, algorithm: str, problem: str) -> str:
        return f"pairs/{self._problem_slugs[problem]}/{self._algorithm_slugs[algorithm]}.md"

    def problem_path(self, problem: str) -> str:
        return f"problems/{self._problem_slugs[problem]}.md"

    def algorithm_path(self, algorithm: str) -> str:
        return f"algorithms/{self._algorithm_slugs[algorithm]}.md"


def _grouped(pairs: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair[key]].append(pair)
    return dict(groups)
