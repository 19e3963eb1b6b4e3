"""The tables that say how a report differs from an earlier one."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from reportgen.core.runs import Names
from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.convergence.progress.findings import Outcome
from reportgen.topics.study.causes import causes
from reportgen.topics.study.differences import differences
from reportgen.topics.study.states import PairState, read_states
from reportgen.topics.trajectory.learning.findings import StructureFinding
from reportgen.topics.trajectory.windows.findings import PathFinding
from reportgen.warehouse.connection import Connection, Row, fetch

TABLES = ("last_change", "differences", "overall_differences", "changes", "causes", "earlier_convergence")
MOST_CURVES = 6
_ALIKE = {"same_end": "none", "many_variables": "few_trials"}  # kinds that claim the same


@dataclass(frozen=True)
class Side:
    """Some pairs of one report."""

    made_at: datetime | None
    states: dict[Names, PairState]
    findings: dict[Names, dict[str, Row]]  # the main ones, by topic

    @classmethod
    def read(cls, connection: Connection, root: Path, pairs: Collection[Names]) -> "Side":
        (made_at,) = [row["made_at"] for row in fetch(connection, "SELECT made_at FROM meta")] or [None]
        states = read_states(connection, root, pairs)
        return cls(made_at, states, _main_findings(connection) if states else {})

    def renamed(self, names: Names) -> "Side":
        """Of one pair."""
        ((old, state),) = self.states.items()
        return Side(self.made_at, {names: state}, {names: self.findings.get(old, {})})


def compare(old: Side, new: Side) -> dict[str, list[Row]]:
    """The rows of each of `TABLES`."""
    both = {names: (old.states[names], state) for names, state in new.states.items() if names in old.states}
    each, overall = differences(both)
    changes = list(_changes(old, new))
    altered = {_names(row) for row in (*each, *(row for row in changes if row["change"] == "changed"))}
    drawn = [
        _names(row)
        for row in each
        if row["basis"] not in ("other_problem", "unknown_direction")
        and all(len(state.curve) > 1 for state in both[_names(row)])
    ]
    return {
        "last_change": [{"made_at": new.made_at, "previous_made_at": old.made_at}],
        "differences": each,
        "overall_differences": overall,
        "changes": changes,
        "causes": [_pair(names) | row for names in sorted(altered) for row in causes(*both[names])],
        "earlier_convergence": [
            _pair(names) | row for names in drawn[:MOST_CURVES] for row in old.states[names].curve
        ],
    }


def _names(row: Row) -> Names:
    return row["algorithm"], row["problem"]


def _pair(names: Names) -> Row:
    return {"algorithm": names[0], "problem": names[1]}


def _main_findings(connection: Connection) -> dict[Names, dict[str, Row]]:
    found: dict[Names, dict[str, Row]] = defaultdict(dict)
    for row in fetch(
        connection,
        f"""SELECT algorithm, problem, topic, kind, f.variables
        FROM findings AS f LEFT JOIN answers USING (algorithm, problem)
        WHERE from_threshold = 0 AND (topic = '{Outcome.topic}' OR if(by_importance,
          topic = '{ImportanceFinding.topic}', topic IN ('{PathFinding.topic}', '{StructureFinding.topic}')
            OR (topic = '{CreditFinding.topic}' AND threshold = 1)))
        ORDER BY position""",
    ):
        found[_names(row)][row["topic"]] = row
    return dict(found)


def _claim(finding: Row) -> tuple[str, set[str]]:
    kind: str = finding["kind"]
    return _ALIKE.get(kind, kind), set(finding["variables"])


def _changes(before: Side, after: Side) -> Iterator[Row]:
    """A finding of a topic that the pair did not have before is no change."""
    for names in sorted(before.states.keys() | after.states.keys()):
        pair = _pair(names)
        if names not in before.states or names not in after.states:
            yield pair | {"change": "added" if names in after.states else "removed"}
            continue
        changed = [
            pair
            | {"change": "changed", "topic": topic, "old_kind": old["kind"], "new_kind": new["kind"]}
            | {"old_variables": old["variables"], "new_variables": new["variables"]}
            for topic, new in after.findings.get(names, {}).items()
            if (old := before.findings.get(names, {}).get(topic)) and _claim(old) != _claim(new)
        ]
        yield from changed or [pair | {"change": "recomputed"}]
