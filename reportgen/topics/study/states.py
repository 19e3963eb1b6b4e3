"""A pair as one report holds it: what a comparison with another report needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from reportgen.core.runs import Names
from reportgen.topics.comparison.ranking.standing import budget_of
from reportgen.warehouse.connection import Connection, Row, connect, fetch, where_pair
from reportgen.warehouse.schema import literal

MOST_RUNS = 1_000


@dataclass(frozen=True)
class PairState:
    pair: Row
    variables: list[Row]
    runs: list[Row]  # by number
    curve: list[Row]
    files: list[Path]

    @property
    def sign(self) -> float:
        return -1.0 if self.pair["maximise"] else 1.0

    @property
    def budget(self) -> int:
        return budget_of(self.pair, max((run["evaluations"] or 0 for run in self.runs), default=0))

    def runs_at(self, budget: int) -> list[Row] | None:
        """As if they had been stopped there. None if that is not known of each."""
        if all((run["evaluations"] or 0) <= budget for run in self.runs):
            return self.runs
        if self.pair["objectives"] or self.pair["data"] not in ("search", "curve", None):
            return None
        files = ", ".join(literal(str(path)) for path in self.files)
        try:
            with connect(threads=1) as connection:
                rows = fetch(
                    connection,
                    f"""SELECT run, min(violation::DOUBLE) FILTER (isfinite(fitness)) AS least_violation,
                      {"max" if self.pair["maximise"] else "min"}(fitness::DOUBLE)
                        FILTER (isfinite(fitness) AND coalesce(violation, 0) = 0) AS best_fitness
                    FROM read_parquet([{files}], hive_partitioning = false, union_by_name = true)
                    WHERE evaluations <= {budget} GROUP BY run""",
                )
        except duckdb.Error:  # a file is lost, which is reported elsewhere
            return None
        found = {row["run"]: row for row in rows}
        is_whole = all(run["run"] in found for run in self.runs)
        return [found[run["run"]] for run in self.runs] if is_whole else None


def read_states(connection: Connection, root: Path, pairs: Iterable[Names]) -> dict[Names, PairState]:
    """Of those among `pairs` that the warehouse holds. `root` is its folder."""
    held = {(row["algorithm"], row["problem"]): row for row in fetch(connection, "FROM pairs")}
    return {names: _state(connection, root, held[names]) for names in pairs if names in held}


def _state(connection: Connection, root: Path, pair: Row) -> PairState:
    where = f"WHERE {where_pair(pair['algorithm'], pair['problem'])}"
    front = f"(SELECT flatten(list(objectives ORDER BY objectives)) FROM front {where} AND run = runs.run)"
    return PairState(
        pair,
        fetch(connection, f"FROM variables {where} ORDER BY position"),
        fetch(
            connection,
            f"""SELECT run, best_fitness, least_violation, evaluations,
              {front if pair["objectives"] else "NULL"} AS front
            FROM runs {where} ORDER BY run LIMIT {MOST_RUNS}""",
        ),
        fetch(
            connection,
            f"""SELECT evaluations, median, lower_quartile, upper_quartile FROM convergence
            {where} AND sampled AND median IS NOT NULL ORDER BY generation""",
        ),
        [root / row["path"] for row in fetch(connection, f"SELECT path FROM trajectory_files {where}")],
    )
