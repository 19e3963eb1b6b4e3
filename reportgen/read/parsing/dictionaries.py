"""A column of dictionaries, spread into a column for each key. The text is parsed, and never executed."""

import ast
import json
import re
import warnings
from collections.abc import Callable

import pyarrow as pa

from reportgen.read import names
from reportgen.read.limits import MAX_COLUMNS
from reportgen.read.parsing.columns import CellError, Column, ColumnBuilder, ListColumn, Use, trimmed

_SETTINGS = names.words(
    "param parameters hyperparameters hyperparams hparams config configuration settings args kwargs "
    "variables vals inputs point"
)
_LONGEST = 1 << 20


def holds_settings(title: str) -> bool:
    key = names.key(title)
    return key in _SETTINGS | names.POSITION | names.MEMBER or key.endswith(
        ("params", "parameters", "config")
    )


def holds_dictionaries(cells: pa.Array) -> bool:
    if pa.types.is_struct(cells.type):
        return True
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return False
    first = trimmed(cells.drop_null()[:20]).drop_null().to_pylist()
    return 2 * sum(bool(re.match(r"""\{\s*(['"]|\}$)""", cell)) for cell in first) > len(first)


class DictionaryBuilder:
    def __init__(self, name: str, rows: int, use_of: Callable[[str], Use]) -> None:
        self.name, self.rows, self.use_of = name, rows, use_of
        self.keys: dict[str, ColumnBuilder] = {}

    def add(self, cells: pa.Array) -> None:
        rows = []
        for row, cell in enumerate(cells.to_pylist(), self.rows):
            found = _dictionary(cell)
            if found is None and holds_settings(self.name):
                raise CellError(row, f"{str(cell)[:40]!r} is not a dictionary like the rest")
            rows.append(found or {})
            for key in rows[-1]:
                if key not in self.keys:
                    use = self.use_of(key) or ("setting" if holds_settings(self.name) else None)
                    self.keys[key] = ColumnBuilder(key, ".", labels_only=False, use=use)
                    self.keys[key].rows = self.rows
            if len(self.keys) > MAX_COLUMNS:
                raise CellError(row, f"the dictionaries have more than {MAX_COLUMNS:,} keys")
        for key, builder in self.keys.items():
            texts = [found.get(key) for found in rows]
            if not any(text and text.startswith("[") for text in texts):
                builder.shape = builder.shape or "scalar"
            builder.add(pa.array(texts, pa.string()))
        self.rows += len(cells)

    def finish(self) -> dict[str, Column | ListColumn]:
        return {key: builder.finish() for key, builder in self.keys.items()}


def _dictionary(cell: object) -> dict[str, str] | None:
    if isinstance(cell, dict):
        # Arrow fills the keys that a row lacks with null.
        return _flat({key: value for key, value in cell.items() if value is not None})
    text = "" if cell is None else str(cell).strip()
    if not text:
        return {}
    try:
        value = _parsed(text) if len(text) <= _LONGEST else None
        return _flat(value) if isinstance(value, dict) else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about odd escapes
            return _literal(ast.parse(text, mode="eval").body)


def _literal(node: ast.expr) -> object:
    """Whatever is no literal, such as an estimator or nan, stays as its text."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(_literal(key)): _literal(value) for key, value in pairs if key}
    if isinstance(node, ast.Call) and len(node.args) == 1 and ast.unparse(node.func).startswith("np."):
        return _literal(node.args[0])
    try:
        return ast.literal_eval(node)
    except ValueError:
        return ast.unparse(node)


def _flat(values: dict[str, object], prefix: str = "") -> dict[str, str]:
    flat = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat.update(_flat(value, f"{prefix}{key}."))
        else:
            # JSON can spell half a surrogate pair, which Arrow cannot hold.
            name, text = (part.encode(errors="replace").decode() for part in (prefix + key, str(value)))
            flat[name] = text
    return flat
