"""What each algorithm's search credited, and the populations' paths in one projection."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.numerics.projection import shared_projection
from reportgen.numerics.resampling import Estimate
from reportgen.topics.topic import ProblemInputs, Rows, Tables


@dataclass(frozen=True)
class Search:
    algorithm: str
    is_beaten: bool  # by the best
    verdict: str
    earners: tuple[str, ...]
    leaders: tuple[str, ...]  # of the first window's path
    shares: Mapping[str, Estimate]


def compute(inputs: ProblemInputs) -> tuple[Search, ...]:
    """Best first. Only algorithms whose variables are named like the best one's can be set beside it."""
    if inputs.rivals[0]["permutation"]:
        return ()
    where, whole = inputs.where, f"{inputs.where} AND from_threshold = 0 AND threshold = 1"
    ranked = inputs.rows(
        f"""SELECT algorithm, list_sort(list(variable)) AS names FROM rankings AS r JOIN variables
        USING (algorithm, problem) WHERE {where} GROUP BY algorithm, r.position ORDER BY r.position"""
    )
    duels = inputs.by_algorithm(
        f"FROM comparisons WHERE {where} AND effect != 'not significant' AND a12 > 0.5"
    )
    beaten = {duel["other"] for duel in duels[ranked[0]["algorithm"]]}
    answers = inputs.by_algorithm(
        f"""SELECT algorithm, a.verdict, a.variables || if(by_importance, [], contributors) AS earners
        FROM answers AS a LEFT JOIN (FROM verdicts WHERE {whole}) USING (algorithm, problem) WHERE {where}"""
    )
    credit = inputs.by_algorithm(
        f"FROM credit JOIN variables USING (algorithm, problem, variable) WHERE {whole} ORDER BY position"
    )
    leaders = inputs.by_algorithm(
        f"FROM leaders SEMI JOIN (FROM answers WHERE NOT by_importance) USING (algorithm, problem) "
        f"WHERE {where} AND component = 1 ORDER BY threshold"
    )
    searches = []
    for name in (row["algorithm"] for row in ranked if row["names"] == ranked[0]["names"]):
        searches.append(
            Search(
                algorithm=name,
                is_beaten=name in beaten,
                verdict=answers[name][0]["verdict"],
                earners=tuple(answers[name][0]["earners"] or ()),
                leaders=tuple(leaders[name][0]["variables"]) if leaders[name] else (),
                shares={r["variable"]: Estimate(r["share"], r["low"], r["high"]) for r in credit[name]},
            )
        )
    return tuple(searches)


def tables(searches: tuple[Search, ...], inputs: ProblemInputs) -> Tables:
    if not searches:
        return
    columns = inputs.rows(
        f"""SELECT algorithm,
          list([variable] || coalesce(choices, []) || [log_scaled::VARCHAR] ORDER BY position) AS layout
        FROM variables WHERE {inputs.where} GROUP BY ALL ORDER BY algorithm"""
    )
    alike = {row["algorithm"] for row in columns if row["layout"] == columns[0]["layout"]}
    rows = inputs.rows(f"FROM centroids WHERE {inputs.where} ORDER BY algorithm, run, generation")
    if rows := [row for row in rows if row["algorithm"] in alike]:
        scores = shared_projection(np.array([row["coordinates"] for row in rows], np.float64))
        yield Rows(
            "shared_paths",
            (
                {key: row[key] for key in ("algorithm", "run", "generation")} | {"pc1": pc1, "pc2": pc2}
                for row, (pc1, pc2) in zip(rows, scores, strict=True)
            ),
        )
