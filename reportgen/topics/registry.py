"""Every topic, in the order in which they are worked out."""

import functools
from importlib import import_module
from typing import Any

from reportgen.topics.finding import Finding
from reportgen.topics.topic import PairTopic, ProblemTopic, Topic
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import OWN_TABLES, Schema, read_schema

# A new topic goes last: it then spends only what the others left, and cannot change their results.
NAMES = (
    "convergence.progress",
    "trajectory.path",
    "attribution.credit",
    "solution.settling",
    "influence",
    "trajectory.learning",
    "trajectory.windows",
    "solution.endings",
    "solution.landscape",
    "comparison.ranking",
    "opening",
    "comparison.searches",
    "study",
    "convergence.trials",
    "attribution.importance",
    "trajectory.reproduction",
    "solution.limits",
    "solution.trade_offs",
    "convergence.diagnosis",
    "comparison.losses",
    "advice.changes",
    "comparison.settings",
    "advice.bias",
    "fronts.front",
    "fronts.rules",
    "attribution.front_credit",
    "comparison.attainment",
    "attribution.parts",
    "comparison.anatomy",
    "convergence.endgame",
    "permutations.links",
)
TOPICS: tuple[Topic, ...] = tuple(import_module(f"reportgen.topics.{name}").TOPIC for name in NAMES)
PAIR_TOPICS: tuple[PairTopic[Any], ...] = tuple(topic for topic in TOPICS if isinstance(topic, PairTopic))
PROBLEM_TOPICS: tuple[ProblemTopic[Any], ...] = tuple(t for t in TOPICS if isinstance(t, ProblemTopic))
OWNERS = {kind.topic: topic for topic in TOPICS for kind in topic.finding_types}
_FINDING_TYPES = {kind.topic: kind for topic in TOPICS for kind in topic.finding_types}


@functools.cache
def schema() -> Schema:
    """Every table of the warehouse."""
    return read_schema(OWN_TABLES) | {name: table for t in TOPICS for name, table in t.schema.items()}


def read_finding(row: Row) -> Finding:
    return _FINDING_TYPES[row["topic"]].from_row(row)
