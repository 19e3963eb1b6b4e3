"""The problems whose runtimes may be pooled: one dimension, one kind of target, and the same algorithms."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from reportgen.present.axes import BBOB_GROUP_ENDS, BBOB_SUITES, sql_list
from reportgen.present.report import Report, dimension_of, natural
from reportgen.topics.comparison.ranking.figures import has_curve
from reportgen.topics.comparison.runtimes.compute import coco_optimum
from reportgen.warehouse.connection import Row

# The levels that a table shows, which leave it narrow enough for a paper's column.
GAP_LEVELS = {5: "10", 15: "0.1", 30: "1e−4", 50: "1e−8"}
SHARE_LEVELS = {25: "50%", 45: "90%", 49: "98%", 50: "100%"}


@dataclass(frozen=True)
class Function:
    name: str
    problems: list[str]  # its instances
    bbob: int | None  # its number

    @property
    def group(self) -> int | None:
        return None if self.bbob is None else sum(self.bbob > end for end in BBOB_GROUP_ENDS)


@dataclass(frozen=True)
class Suite:
    dimension: int  # 0 where it is not known
    has_gaps: bool  # its targets are COCO's
    algorithms: tuple[str, ...]
    functions: list[Function]

    @property
    def problems(self) -> list[str]:
        return [problem for function in self.functions for problem in function.problems]

    @property
    def groups(self) -> set[int]:
        return {function.group for function in self.functions if function.group is not None}

    @property
    def levels(self) -> dict[int, str]:
        return GAP_LEVELS if self.has_gaps else SHARE_LEVELS

    def label(self, function: Function) -> str:
        is_distinct = sum(other.bbob == function.bbob for other in self.functions) == 1
        return f"f{function.bbob}" if function.bbob and is_distinct else function.name


def suites(report: Report, problems: Collection[str]) -> list[Suite]:
    """The largest first. One algorithm on one problem makes none."""
    if "runtimes" not in report.filled_tables:
        return []
    timed = {tuple(row.values()) for row in report.rows("SELECT DISTINCT algorithm, problem FROM runtimes")}
    found: dict[tuple[int, bool, tuple[str, ...]], dict[str, list[str]]] = defaultdict(dict)
    for function, instances in report.instances.items():
        for problem in (problem for problem in instances if problem in problems):
            pairs = [
                pair
                for pair in report.rivals[problem]
                if (pair["algorithm"], problem) in timed and (has_curve(pair, False) or pair.get("benchmark"))
            ]
            if names := tuple(sorted((pair["algorithm"] for pair in pairs), key=natural)):
                key = dimension_of(pairs[0]), coco_optimum(report.rivals[problem]) is not None, names
                found[key].setdefault(function, []).append(problem)
    every = (
        Suite(*key, [Function(name, own, _bbob(report.rivals[own[0]])) for name, own in functions.items()])
        for key, functions in found.items()
    )
    pooled = [suite for suite in every if len(suite.algorithms) * len(suite.problems) > 1]
    return sorted(pooled, key=lambda suite: (-len(suite.algorithms) * len(suite.functions), suite.dimension))


def _bbob(pairs: list[Row]) -> int | None:
    built_in = (int(pair["function"]) for pair in pairs if pair["suite"] in BBOB_SUITES)
    stated = ((pair.get("benchmark") or {}).get("bbob_function") for pair in pairs)
    return next(filter(None, (*built_in, *stated)), None)


def expected_runtimes(report: Report, suite: Suite) -> list[Row]:
    """A row for each function and algorithm, over all the runs on the function's instances."""
    stored = report.rows(
        f"""FROM runtimes WHERE problem IN ({sql_list(suite.problems)})
        AND level IN ({", ".join(map(str, suite.levels))})"""
    )
    at = {(row["algorithm"], row["problem"], row["level"]): row for row in stored}
    rows = []
    for function in sorted(suite.functions, key=lambda function: function.bbob or 0):
        for algorithm in suite.algorithms:
            row: Row = {"function": suite.label(function), "algorithm": algorithm}
            for level, heading in suite.levels.items():
                own = [at[algorithm, problem, level] for problem in function.problems]
                spent, hits, runs = (sum(r[key] for r in own) for key in ("evaluations", "successes", "runs"))
                row[f"ert to {heading}"] = spent / hits if hits else None
            rows.append(row | {"successes": hits, "runs": runs})
    return rows


def is_lowest(row: Row, column: str, rows: list[Row]) -> bool:
    """Among several algorithms on its function."""
    rivals = [other[column] for other in rows if other["function"] == row["function"]]
    return len(rivals) > 1 and row[column] == min(filter(None, rivals), default=0)
