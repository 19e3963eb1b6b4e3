"""The warehouse as the pages see it, and the names and colours that they share."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from reportgen.core.names import distinct_slugs
from reportgen.core.privacy import kind_of_error, without_places
from reportgen.core.runs import Names, pair_label
from reportgen.present.axes import BBOB_SUITES, least_gap
from reportgen.present.notation import Notation
from reportgen.present.precision import LEAST_DIGITS, digits_by_problem
from reportgen.present.style import algorithm_colours
from reportgen.store.heading import Heading
from reportgen.warehouse.connection import Connection, Row, fetch
from reportgen.warehouse.schema import literal, quoted

_INSTANCE = re.compile(r"-(i|optimum)\d+(?=$|-d\d+$)")  # as studies and readers name problems


def natural(name: str) -> tuple[list[str], str]:
    """Sorts F2 before F10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def best_informed(pairs: Iterable[Row]) -> Row:
    """The pair that speaks for a problem: imported runs know neither its function nor its optimum."""
    return min(pairs, key=lambda pair: pair["optimum"] is None)


def dimension_of(pair: Row) -> int:
    """Also of a benchmark's log that holds no positions."""
    return int((pair.get("benchmark") or pair)["dimension"])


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
        self._fetch: Callable[[str], list[Row]] = functools.partial(fetch, connection)
        (self.meta,) = self.rows("FROM meta")
        self.against: str | None = self.meta.get("against")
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
        return self._fetch(query)

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Each query is run once. Nothing may write to the warehouse meanwhile."""
        plain, once = self._fetch, functools.cache(self._fetch)
        self._fetch = lambda query: [dict(row) for row in once(query)]
        try:
            yield
        finally:
            self._fetch = plain

    @property
    def title(self) -> str:
        """The study's own, or else the name of the only pair or problem."""
        if self.meta["title"] != Heading().title or len(self.problems) != 1:
            return str(self.meta["title"])
        return self.label(next(iter(self.pairs))) if len(self.pairs) == 1 else next(iter(self.problems))

    def label(self, names: Names) -> str:
        """A lone log whose algorithm nobody named goes by its own name."""
        return names[1] if len(self.pairs) == 1 and names[0] == "optimiser" else pair_label(names)

    @property
    def is_one_page(self) -> bool:
        """Its only pair's page says everything. A test of bias is told on the algorithm's."""
        return len(self.pairs) == 1 and "bias" not in self.filled_tables

    @functools.cached_property
    def filled_tables(self) -> set[str]:
        """Those with rows. The view of solutions is not asked, since it would open every file."""
        tables = self.rows(
            """SELECT table_name AS name FROM duckdb_tables()
            WHERE database_name = current_database() AND schema_name = 'main'"""
        )
        asked = (f"(SELECT {literal(t['name'])} AS name FROM {quoted(t['name'])} LIMIT 1)" for t in tables)
        filled = {row["name"] for row in self.rows(" UNION ALL ".join(asked))}
        return filled | {"solutions"} if "trajectory_files" in filled else filled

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
        pair = self.pairs[algorithm, problem]
        places = range(len(pair["objectives"] or [None]))
        digits = tuple(self._digits[problem].get(index, LEAST_DIGITS) for index in places)
        names = self._trial_names[algorithm, problem] if pair["by_trial"] else {}
        notation = Notation(pair, self._variables[algorithm, problem], digits, trial_names=names)
        informed = best_informed([pair, *self.rivals[problem]] if pair in self.rivals[problem] else [pair])
        if informed["suite"] not in BBOB_SUITES:
            return notation
        return replace(notation, optimum=informed["optimum"], least_gap=least_gap(informed))

    @functools.cached_property
    def _trial_names(self) -> dict[Names, dict[tuple[int, int], str]]:
        by_pair: dict[Names, dict[tuple[int, int], str]] = defaultdict(dict)
        for row in self.rows("FROM trial_names"):
            by_pair[row["algorithm"], row["problem"]][row["run"], row["trial"]] = row["name"]
        return by_pair

    @functools.cached_property
    def _digits(self) -> dict[str, dict[int, int]]:
        return digits_by_problem(self.connection)

    @functools.cached_property
    def instances(self) -> dict[str, list[str]]:
        """By function, the problems that are its instances. Any other problem stands for itself."""
        by_function = defaultdict(list)
        for problem in self.problems:
            by_function[_INSTANCE.sub("", problem)].append(problem)
        return dict(by_function)

    @functools.cached_property
    def functions(self) -> dict[str, list[str]]:
        """Those with several instances."""
        return {name: problems for name, problems in self.instances.items() if len(problems) > 1}

    def function_path(self, function: str) -> str:
        return f"functions/{distinct_slugs(self.functions)[function]}/index.md"

    def has_page(self, algorithm: str, problem: str) -> bool:
        """The problem's page says all that there is to say of ranked final results."""
        return len(self.pairs) == 1 or problem not in self._tabulated

    @functools.cached_property
    def _tabulated(self) -> set[str]:
        return {
            problem
            for problem, pairs in self.problems.items()
            if all(pair["data"] == "final_results" and pair["direction_known"] for pair in pairs)
            and len(self.rivals[problem]) == len(pairs)
        }

    def pair_path(self, algorithm: str, problem: str) -> str:
        """Of the page that tells of the pair."""
        if not self.has_page(algorithm, problem):
            return self.problem_path(problem)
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
