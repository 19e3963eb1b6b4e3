"""The tables that set a problem's algorithms side by side, computed from its pairs' rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from reportgen.analyse.compare import Comparison, compare, shared_projection
from reportgen.analyse.problem_findings import Entrant, choose_problem_findings
from reportgen.analyse.resampling import Estimate
from reportgen.warehouse.arrow import from_rows, insert
from reportgen.warehouse.connection import Connection, Row, fetch
from reportgen.warehouse.schema import in_scope, literal

TARGETS = 51
BUDGETS = np.unique(np.round(10 ** np.arange(0, 12, 0.1)).astype(np.int64))


def rebuild_problem(connection: Connection, problem: str) -> None:
    where = f"problem = {literal(problem)}"
    for table in in_scope("problem"):
        connection.execute(f"DELETE FROM {table} WHERE {where}")
    pairs = _comparable(
        fetch(connection, f"FROM pairs WHERE {where} ORDER BY listed DESC, problem_key, algorithm")
    )
    if not pairs:
        return
    where += f" AND algorithm IN ({', '.join(literal(pair['algorithm']) for pair in pairs)})"
    sign = -1.0 if pairs[0]["maximise"] else 1.0
    finals = _by_algorithm(
        connection, f"SELECT algorithm, best_fitness FROM runs WHERE {where} ORDER BY algorithm, run"
    )
    costs = {
        name: np.array(
            [np.inf if run["best_fitness"] is None else sign * run["best_fitness"] for run in runs]
        )
        for name, runs in finals.items()
    }
    mean_ranks, comparisons = compare(costs)
    entrants = _entrants(
        connection, where, sorted(pairs, key=lambda p: list(mean_ranks).index(p["algorithm"]))
    )
    findings = choose_problem_findings(entrants, comparisons)
    tables = {
        "rankings": _rankings(mean_ranks, comparisons),
        "comparisons": map(asdict, comparisons),
        "shared_paths": _shared_paths(connection, where),
        "targets": _targets(connection, where, pairs, sign),
        "problem_findings": (vars(finding) | {"position": n} for n, finding in enumerate(findings, 1)),
    }
    for name, rows in tables.items():
        insert(connection, name, from_rows(name, rows, problem=problem))


def _comparable(pairs: list[Row]) -> list[Row]:
    """Those on the same definition of the problem as the first. Imported runs are taken at their word."""
    return [
        pair
        for pair in pairs
        if pair["problem_key"] in (pairs[0]["problem_key"], None)
        and (pair["maximise"], pair["dimension"]) == (pairs[0]["maximise"], pairs[0]["dimension"])
    ]


def _by_algorithm(connection: Connection, query: str) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in fetch(connection, query):
        grouped[row["algorithm"]].append(row)
    return grouped


def _rankings(mean_ranks: dict[str, float], comparisons: list[Comparison]) -> Iterator[Row]:
    for position, (name, mean_rank) in enumerate(mean_ranks.items(), 1):
        beaten_by = sum(
            c.winner is not None and c.winner != name for c in comparisons if name in (c.algorithm, c.other)
        )
        yield {"algorithm": name, "rank": 1 + beaten_by, "position": position, "mean_rank": mean_rank}


def _entrants(connection: Connection, where: str, pairs: list[Row]) -> list[Entrant]:
    whole = f"{where} AND from_threshold = 0 AND threshold = 1"
    verdicts = _by_algorithm(connection, f"FROM verdicts WHERE {whole}")
    credit = _by_algorithm(
        connection,
        f"FROM credit JOIN variables USING (algorithm, problem, variable) WHERE {whole} ORDER BY position",
    )
    leaders = _by_algorithm(connection, f"FROM leaders WHERE {where} AND component = 1 ORDER BY threshold")
    windows = _by_algorithm(connection, f"FROM windows WHERE {where} ORDER BY threshold DESC")
    budgets = _by_algorithm(
        connection,
        f"""SELECT algorithm, max(evaluations) AS most, count(best_fitness) AS feasible
        FROM runs WHERE {where} GROUP BY ALL""",
    )
    entrants = []
    for pair in pairs:
        name = pair["algorithm"]
        verdict: Row = (
            verdicts[name][0] if verdicts[name] else {"verdict": "unclear", "drivers": [], "contributors": []}
        )
        last = windows[name][0] if windows[name] else None
        entrants.append(
            Entrant(
                name=name,
                runs=pair["runs"],
                budget=budgets[name][0]["most"] if pair["kind"] != "cma-es" else _planned_evaluations(pair),
                has_results=budgets[name][0]["feasible"] > 0,
                family=pair["kind"] if "selection" in pair["settings"].get("algorithm", {}) else None,
                verdict=verdict["verdict"],
                earners=(*verdict["drivers"], *verdict["contributors"]),
                leaders=tuple(leaders[name][0]["variables"]) if leaders[name] else (),
                shares={
                    row["variable"]: Estimate(row["share"], row["low"], row["high"]) for row in credit[name]
                },
                last_window=Estimate(last["generation"], last["low"], last["high"]) if last else None,
            )
        )
    return entrants


def _planned_evaluations(pair: Row) -> int:
    """CMA-ES stops by itself once it has converged, which is no smaller budget."""
    return int(pair["population"] * pair["planned_generations"])


def _shared_paths(connection: Connection, where: str) -> Iterator[Row]:
    columns = fetch(
        connection,
        "SELECT algorithm, list([variable] || coalesce(choices, "
        "[]) || [log_scaled::VARCHAR] ORDER BY position) AS layout "
        f"FROM variables WHERE {where} GROUP BY ALL ORDER BY algorithm",
    )
    alike = {row["algorithm"] for row in columns if row["layout"] == columns[0]["layout"]}
    rows = fetch(connection, f"FROM centroids WHERE {where} ORDER BY algorithm, run, generation")
    if rows := [row for row in rows if row["algorithm"] in alike]:
        scores = shared_projection(np.array([row["coordinates"] for row in rows]))
        for row, (pc1, pc2) in zip(rows, scores, strict=True):
            yield {key: row[key] for key in ("algorithm", "run", "generation")} | {"pc1": pc1, "pc2": pc2}


def _targets(connection: Connection, where: str, pairs: list[Row], sign: float) -> Iterator[Row]:
    curves = fetch(
        connection,
        f"SELECT algorithm, list(evaluations ORDER BY generation) AS spent, "
        f"list(coalesce({sign} * best_fitness, 'inf') ORDER BY generation) AS cost "
        f"FROM progress WHERE {where} GROUP BY algorithm, run ORDER BY algorithm, run",
    )
    feasible = [known for curve in curves if (known := [cost for cost in curve["cost"] if cost < np.inf])]
    if not feasible:
        return
    optimum = pairs[0]["optimum"]
    if pairs[0]["suite"] in ("bbobtorch", "bbob"):
        targets = optimum + np.logspace(-8, 2, TARGETS)
    else:
        best = min(costs[-1] for costs in feasible) if optimum is None else sign * optimum
        targets = np.linspace(best, np.median([costs[0] for costs in feasible]), TARGETS)
    for pair in pairs:
        own = [curve for curve in curves if curve["algorithm"] == pair["algorithm"]]
        if not own:
            continue
        least, most = min(c["spent"][0] for c in own), max(c["spent"][-1] for c in own)
        budgets = BUDGETS[np.searchsorted(BUDGETS, least) : np.searchsorted(BUDGETS, most) + 1]
        reached = np.zeros(len(budgets))
        for curve in own:
            cost = np.array([np.inf, *curve["cost"]])[np.searchsorted(curve["spent"], budgets, side="right")]
            reached += (cost[:, None] <= targets).mean(axis=1)
        for budget, share in zip(budgets.tolist(), reached / pair["runs"], strict=True):
            yield {"algorithm": pair["algorithm"], "evaluations": budget, "share": share}
