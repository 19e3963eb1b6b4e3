"""The pair that holds a problem's best solution, judged as the pairs' own pages judge it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.present.axes import sql_list
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.basis import IS_FRESH
from reportgen.topics.registry import read_finding
from reportgen.topics.solution.candidates.calls import Race
from reportgen.topics.solution.candidates.findings import Recommended
from reportgen.warehouse.schema import literal


@dataclass(frozen=True)
class BestPair:
    algorithm: str
    fitness: float  # as its page quotes it
    recommended: Recommended | None
    race: Race | None

    @property
    def breaks_constraint(self) -> bool:
        return self.race is not None and self.race.kind == "infeasible"

    @property
    def is_noisy(self) -> bool:
        """A model's noise may be only roughness, so it counts only where it changes the recommendation."""
        found = self.recommended
        return found is not None and (found.replaces_best or found.source != "model")


def best_pair(report: Report, problem: str, algorithms: Sequence[str]) -> BestPair | None:
    """Under noise, by what to expect: the best value seen is the luckiest. The first wins a tie."""
    where = f"problem = {literal(problem)} AND algorithm IN ({sql_list(algorithms)})"
    sign = -1 if report.pairs[algorithms[0], problem]["maximise"] else 1
    rows = report.rows(
        f"""SELECT algorithm, {"max" if sign < 0 else "min"}(best_fitness) AS best
        FROM runs WHERE {where} AND best_fitness IS NOT NULL GROUP BY algorithm"""
    )
    seen = {row["algorithm"]: row["best"] for row in rows}
    rows = report.rows(
        f"FROM findings WHERE {where} AND topic IN ({sql_list([Recommended.topic, Race.topic])})"
    )
    findings = [(row["algorithm"], read_finding(row)) for row in rows]
    chosen = {name: f for name, f in findings if isinstance(f, Recommended)}
    races = {name: f for name, f in findings if isinstance(f, Race)}
    pairs = [
        BestPair(
            name, chosen[name].observed if name in chosen else seen[name], chosen.get(name), races.get(name)
        )
        for name in algorithms
        if name in seen
    ]
    if not chosen and (ranked := _ranked_afresh(report, where)):
        return next((pair for name in ranked for pair in pairs if pair.algorithm == name), None)
    is_noisy = any(pair.is_noisy for pair in pairs)
    # A single result with no estimate keeps its luck, so it must lead by more than the rivals' scatter.
    luck = max((f.high - f.low) / 2 for f in chosen.values()) if is_noisy else 0

    def order(pair: BestPair) -> tuple[bool, float]:
        found = pair.recommended if is_noisy else None
        return pair.breaks_constraint, sign * found.expected if found else sign * pair.fitness + luck

    return min(pairs, key=order, default=None)


def _ranked_afresh(report: Report, where: str) -> list[str]:
    """The algorithms in order, if fresh evaluations ranked them."""
    rows = report.rows(f"FROM rankings WHERE {where} AND {IS_FRESH} ORDER BY position")
    return [row["algorithm"] for row in rows]
