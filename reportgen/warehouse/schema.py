"""The description of tables, as `schema.toml` and the topics' `tables.toml` give it."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OWN_TABLES = Path(__file__).with_suffix(".toml")
_NAME_COLUMNS = {"pair": ["algorithm", "problem"], "view": ["algorithm", "problem"], "problem": ["problem"]}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    scope: str
    columns: tuple[Column, ...]


Schema = Mapping[str, Table]


@functools.cache
def _entries(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def read_schema(path: Path) -> dict[str, Table]:
    common, result = _entries(OWN_TABLES)["_common"], {}
    for name, entry in _entries(path).items():
        if name != "_common":
            scope = entry.get("_scope", "pair")
            texts = dict.fromkeys(_NAME_COLUMNS.get(scope, []), "") | entry
            columns = (
                Column(key, *(text or common[key]).split(": ", 1))
                for key, text in texts.items()
                if not key.startswith("_")
            )
            result[name] = Table(name, entry["_"], scope, tuple(columns))
    return result


def in_scope(schema: Schema, *scopes: str) -> list[str]:
    return [table.name for table in schema.values() if table.scope in scopes]


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def quoted(name: str) -> str:
    """`name` as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def comment_statements(table: Table) -> list[str]:
    kind = "VIEW" if table.scope == "view" else "TABLE"
    return [
        f"COMMENT ON {kind} {table.name} IS {literal(table.comment)}",
        *(f'COMMENT ON COLUMN {table.name}."{c.name}" IS {literal(c.comment)}' for c in table.columns),
    ]
