"""Keeping a report's last change, and each pair's results over time, in the store and the warehouse."""

import dataclasses
from collections.abc import Collection
from datetime import datetime

from reportgen.core.containment import Contained
from reportgen.core.names import digest
from reportgen.core.runs import Names
from reportgen.store.folder import Folder
from reportgen.store.history import History, read_history, write_history
from reportgen.topics.registry import schema
from reportgen.topics.study.changes import TABLES, Side, compare
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import Connection, Row, fetch, where_pair

MOST_REPORTS = 30
_KEPT = (*TABLES, "history")


class Revision:
    """One change to a draft. It is made before the `touched` pairs are replaced, and recorded after."""

    def __init__(self, connection: Connection, folder: Folder, touched: Collection[Names]) -> None:
        self._connection, self._folder, self._touched = connection, folder, touched
        self._stored = read_history(folder)
        for name, rows in self._stored.tables.items() if self._stored else ():
            replace_rows(connection, schema()[name], _with_times(name, rows))
        self._old = Side.read(connection, folder.root, touched)
        self._old_state, self._old_results = self._state(), self._results()

    def record(self, now: datetime) -> bool:
        """Returns whether a result or a main finding changed. If none did, the last change stays."""
        state, is_news = self._state(), False
        last = self._stored.state if self._stored else self._old_state
        if self._old.made_at and self._old_results:
            new = Side.read(self._connection, self._folder.root, self._touched)
            with Contained("the comparison with the report before") as block:
                tables = compare(self._old, dataclasses.replace(new, made_at=now))
            if block.failed:  # an older change must not pass for this one
                tables = {name: [] for name in TABLES}
            has_other_runs = bool(tables["differences"])
            kinds = {row["change"] for row in tables["changes"]}
            is_news = block.failed or has_other_runs or bool(kinds - {"recomputed"})
            is_recorded = last == state != self._old_state  # by a command that then failed to publish
            if is_news and not is_recorded:
                for name, rows in tables.items():
                    replace_rows(self._connection, schema()[name], rows)
                if has_other_runs or "added" in kinds:
                    self._extend(self._old.made_at, now, tables["differences"])
        elif last != state:  # the store has moved on, and nothing is left to compare it with
            for name in TABLES:
                self._connection.execute(f"DELETE FROM {name}")
        history = History(state, {name: self._plain_rows(name) for name in _KEPT})
        if history != self._stored and (self._stored or any(history.tables.values())):
            write_history(self._folder, history)
        return is_news

    def _state(self) -> str:
        query = "SELECT algorithm, problem, result_key, runs, maximise FROM pairs ORDER BY ALL"
        return digest(self._connection.execute(query).fetchall())

    def _results(self) -> list[Row]:
        return fetch(
            self._connection,
            """SELECT algorithm, problem, any_value(pairs.runs) AS runs,
              median(best_fitness) FILTER (objectives IS NULL AND direction_known IS NOT false) AS median
            FROM pairs LEFT JOIN runs USING (algorithm, problem) GROUP BY ALL ORDER BY ALL""",
        )

    def _extend(self, then: datetime, now: datetime, differences: list[Row]) -> None:
        table = schema()["history"]
        rows = fetch(self._connection, f"SELECT {_columns('history')} FROM history")
        rows = rows or [row | {"report": 1, "made_at": then} for row in self._old_results]
        number = max(row["report"] for row in rows) + 1
        rows += [row | {"report": number, "made_at": now} for row in self._results()]
        replace_rows(self._connection, table, (row for row in rows if row["report"] > number - MOST_REPORTS))
        for row in (row for row in differences if row["basis"] == "other_problem"):
            where = where_pair(row["algorithm"], row["problem"])
            self._connection.execute(f"DELETE FROM history WHERE {where} AND report < {number}")

    def _plain_rows(self, name: str) -> list[Row]:
        rows = fetch(self._connection, f"SELECT {_columns(name)} FROM {name}")
        return [{k: v.isoformat() if isinstance(v, datetime) else v for k, v in row.items()} for row in rows]


def _columns(name: str) -> str:
    """Not those that a user has added."""
    return ", ".join(f'"{column.name}"' for column in schema()[name].columns)


def _with_times(name: str, rows: list[Row]) -> list[Row]:
    times = [column.name for column in schema()[name].columns if column.type == "TIMESTAMP"]
    return [row | {key: datetime.fromisoformat(row[key]) for key in times} for row in rows]
