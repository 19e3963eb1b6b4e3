"""Every topic, in the order in which they are worked out."""

import functools
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from reportgen.topics.finding import Finding
from reportgen.topics.topic import PairTopic, ProblemTopic, Topic
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import OWN_TABLES, Schema, read_schema

# Each comes after those that it needs.
NAMES = (
    "convergence.progress",
    "trajectory.path",
    "convergence.trials",
    "convergence.pruning",
    "comparison.retests",
    "comparison.improvements",
    "attribution.credit",
    "attribution.importance",
    "solution.settling",
    "solution.limits",
    "solution.candidates",
    "convergence.diagnosis",
    "trajectory.learning",
    "trajectory.windows",
    "solution.endings",
    "solution.trade_offs",
    "attribution.parts",
    "solution.landscape",
    "convergence.endgame",
    "trajectory.reproduction",
    "solution.shortlist",
    "fronts.front",
    "fronts.rules",
    "attribution.front_credit",
    "permutations.links",
    "solution.robustness",
    "convergence.forecast",
    "advice.next_search",
    "advice.changes",
    "advice.bias",
    "comparison.ranking",
    "comparison.runtimes",
    "opening",
    "comparison.searches",
    "comparison.settings",
    "comparison.spaces",
    "comparison.attainment",
    "study",
)
# Users' folders may still hold results under these names.
RETIRED = (
    "influence",
    "losses",
    "anatomy",
)
TOPICS: tuple[Topic, ...] = tuple(import_module(f"reportgen.topics.{name}").TOPIC for name in NAMES)
PAIR_TOPICS: tuple[PairTopic[Any], ...] = tuple(topic for topic in TOPICS if isinstance(topic, PairTopic))
PROBLEM_TOPICS: tuple[ProblemTopic[Any], ...] = tuple(t for t in TOPICS if isinstance(t, ProblemTopic))
OWNERS = {kind: topic for topic in TOPICS for kind in topic.finding_types}
_FINDING_TYPES = {kind.topic: kind for topic in TOPICS for kind in topic.finding_types}


@functools.cache
def schema() -> Schema:
    """Every table of the warehouse."""
    return read_schema(OWN_TABLES) | {name: table for t in TOPICS for name, table in t.schema.items()}


def read_findings(rows: Iterable[Row]) -> dict[int, Finding]:
    """By position, without those of retired topics."""
    return {row["position"]: read_finding(row) for row in rows if row["topic"] in _FINDING_TYPES}


def read_finding(row: Row) -> Finding:
    return _FINDING_TYPES[row["topic"]].from_row(row)
