"""What the runs are ranked by: their best values, or under noise fresh evaluations."""

from typing import Literal

from reportgen.topics.fronts.front.findings import FrontFinding
from reportgen.topics.topic import ProblemInputs

# Best values that are not known to be noisy; fresh evaluations; or best values that are partly luck.
Basis = Literal["seen", "fresh", "lucky"]


def basis_of(inputs: ProblemInputs) -> Basis:
    """Fresh values are used for all the rivals or for none, since the others would keep their luck."""
    (runs,) = inputs.rows(
        f"""SELECT count(calls) AS noisy, count(*) > 0 AND bool_and(coalesce(calls, 0) > 0) AS is_whole
        FROM runs LEFT JOIN retests USING (algorithm, problem, run)
        WHERE {inputs.where} AND best_fitness IS NOT NULL"""
    )
    if runs["is_whole"]:
        return "fresh"
    # A model's noise may be only roughness.
    is_measured = inputs.rows(f"FROM noise WHERE {inputs.where} AND source != 'model' AND sd > 0")
    findings = (f for pair in inputs.rivals for f in inputs.findings.get(pair["algorithm"], {}).values())
    has_noisy_front = any(isinstance(f, FrontFinding) and f.noise for f in findings)
    return "lucky" if runs["noisy"] or is_measured or has_noisy_front else "seen"


def ranked_runs(is_fresh: str) -> str:
    """The table `runs` with the results that are ranked. `is_fresh` is an SQL condition."""
    return f"""(SELECT runs.* REPLACE (
          if(fresh, if(violation > 0, NULL, retests.fitness), best_fitness) AS best_fitness,
          if(fresh, violation, least_violation) AS least_violation)
        FROM runs LEFT JOIN (SELECT *, {is_fresh} AS fresh FROM retests) AS retests
          USING (algorithm, problem, run))"""


IS_FRESH = (
    "problem IN (SELECT problem FROM problem_findings WHERE topic = 'ranking' "
    "AND (facts ->> 'basis') = 'fresh')"
)
RANKED_RUNS = ranked_runs(IS_FRESH)
