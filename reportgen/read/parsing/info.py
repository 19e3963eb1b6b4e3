"""The .info index of COCO, which IOHprofiler's older layout took over."""

import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.errors import InputError

_FIELD = re.compile(r"""(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,\s]*))""")


@dataclass(frozen=True)
class Entry:
    fields: dict[str, str]
    data: Path
    dimension: int
    instances: list[int]  # one for each finished run
    budgets: list[int]  # the evaluations of each; 0 where they are not given


def read_info(path: Path, tool: str) -> list[Entry]:
    """An entry for each data file."""
    entries: dict[Path, Entry] = {}
    fields: dict[str, str] = {}
    for line in path.read_text("utf-8-sig", "replace").splitlines():
        if re.match(r"\s*\w+\s*=", line):
            fields = {found[0]: "".join(found[1:]) for found in _FIELD.findall(line)}
        elif (name := re.match(r"([^%,\0][^,\0]*\.dat)\s*(,|$)", line)) and re.fullmatch(
            "[1-9][0-9]{0,8}", fields.get("DIM", "")
        ):
            data = path.parent / name[1].strip().replace("\\", "/")
            entry = entries.setdefault(data, Entry(fields, data, int(fields["DIM"]), [], []))
            for instance, budget in re.findall(r",\s*([0-9]{1,9}):([0-9]{0,17})", line):
                entry.instances.append(int(instance))
                entry.budgets.append(int(budget or 0))
    if not entries:
        raise InputError(f"{path.name} is not a whole index of {tool}. Copy the folder once the runs end.")
    for entry in entries.values():
        if not entry.data.is_file():
            raise InputError(
                f"{path.name} (from {tool}) refers to {entry.data.name}, which is missing. "
                "Copy the whole folder."
            )
    return list(entries.values())


def data_files(path: Path, tool: str) -> list[Path]:
    """The files of every trigger. A damaged index has none, and is refused when it is read."""
    try:
        entries = read_info(path, tool)
    except InputError:
        return []
    endings = (".dat", ".tdat", ".mdat", ".rdat", ".cdat", ".idat")
    return [entry.data.with_suffix(ending) for entry in entries for ending in endings]
