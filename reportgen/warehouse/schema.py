"""The warehouse's tables, as `schema.toml` describes them."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path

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


@functools.cache
def tables() -> dict[str, Table]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    common = entries.pop("_common")
    result = {}
    for name, entry in entries.items():
        comment, scope = entry.pop("_"), entry.pop("_scope", "pair")
        described = dict.fromkeys(_NAME_COLUMNS.get(scope, []), "") | entry
        columns = tuple(Column(key, *(text or common[key]).split(": ", 1)) for key, text in described.items())
        result[name] = Table(name, comment, scope, columns)
    return result


def in_scope(scope: str) -> list[str]:
    return [table.name for table in tables().values() if table.scope == scope]


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def comment_statements(table: Table) -> list[str]:
    kind = "VIEW" if table.scope == "view" else "TABLE"
    return [
        f"COMMENT ON {kind} {table.name} IS {literal(table.comment)}",
        *(f'COMMENT ON COLUMN {table.name}."{c.name}" IS {literal(c.comment)}' for c in table.columns),
    ]


def creation_statements() -> list[str]:
    statements = []
    for table in tables().values():
        if table.scope != "view":
            columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
            statements += [f"CREATE TABLE {table.name} ({columns})", *comment_statements(table)]
    return statements
