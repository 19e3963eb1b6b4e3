"""A reading that the user has confirmed, kept beside its log."""

import dataclasses
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.fields import Fields
from reportgen.core.read_options import ReadOptions

# Options that speak of the same thing, so that giving one sets aside what was saved for the others.
_ROLES = ("fitness", "objectives", "variables", "results", "context", "repeats", "constraints", "ignore")


def saved_path(log: Path) -> Path:
    log = log.expanduser().resolve()
    return log.with_name(f"{log.name}.reading.toml")


def given(options: ReadOptions) -> dict[str, Any]:
    return {name: value for name, value in dataclasses.asdict(options).items() if value not in (None, ())}


def save(paths: Sequence[Path], options: ReadOptions) -> list[Path]:
    lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in given(options).items()]
    heading = (
        "# How reportgen reads the log beside this file. The keys are the flags of `reportgen explain`.\n"
    )
    for path in map(saved_path, paths):
        path.write_text(heading + "".join(lines), encoding="utf-8")
    return list(map(saved_path, paths))


def with_saved(paths: Sequence[Path], options: ReadOptions) -> ReadOptions:
    """The options, over what was saved for these logs."""
    files = [
        file for path in paths if path.expanduser().resolve().name and (file := saved_path(path)).is_file()
    ]
    if not files:
        return options
    kept, asked = _load(files[0]), given(options)
    if other := next((file for file in files[1:] if _load(file) != kept), None):
        raise InputError(
            f"{files[0].name} and {other.name} differ, and one command reads all its logs alike. Read the "
            "logs separately, or delete one of these files."
        )
    if asked.keys() & {"fitness", "objectives"} and any(asked.get(k) != kept.get(k) for k in _ROLES[:2]):
        kept = {
            name: value for name, value in kept.items() if name not in ("fitness", "objectives", "maximise")
        }
    named = {column for role in _ROLES for column in _listed(asked.get(role, ()))}
    for role in kept.keys() & set(_ROLES[2:]):
        kept[role] = [column for column in _listed(kept[role]) if column not in named]
    return ReadOptions(**kept | asked)


def _listed(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value


def _load(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        Fields(values, file.name).allow(field.name for field in dataclasses.fields(ReadOptions))
        return given(ReadOptions(**values))
    except (ValueError, TypeError) as error:
        cause = str(error).removeprefix(f"{file.name}: ").rstrip(".")
        raise InputError(f"{file}: {cause}. Correct the file, or delete it.") from None
